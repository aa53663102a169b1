"""How long a run will be, decided before it starts and without a clock, so that it can be repeated."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..certificates.certificate import Certificate
from .experiment import Experiment

# The default budget for one seed, and what things cost, in units of about one multiplication.
WORK = 1e10
UNCERTIFIED_SHARE = 0.2
COMPILED_GRADIENT, INTERPRETED_GRADIENT = 5, 2e4
COMPILED_STEP, INTERPRETED_STEP = 250, 1.5e5


@dataclass(frozen=True)
class Plan:
    """What is about to be run. `passes` and `budget` are for each seed. `refusal` says why there is no certificate."""

    method: str
    data: dict[str, Any]
    certificate: Certificate | None
    refusal: str | None
    parameters: dict[str, Any]
    seeds: int
    seed: int
    eps: float
    period: str
    periods: int
    passes: float
    budget: float
    notes: tuple[str, ...]

    @property
    def work(self) -> str:
        runs = f"each of {self.seeds} seeds" if self.seeds > 1 else "one run"
        length = f"{self.periods:,} {self.period}{'s' * (self.periods != 1)} ({self.passes:,.0f} passes) for {runs}"
        return length if self.certificate else f"at most {length}"


def default_budget(experiment: Experiment) -> float:
    """The passes that take one seed a few seconds."""
    problem = experiment.problem
    gradient: float = COMPILED_GRADIENT + (problem.rows.size / problem.n if hasattr(problem, "rows") else 0)
    if problem.provenance["constants"] == "declared":
        gradient = INTERPRETED_GRADIENT
    step = COMPILED_STEP if experiment.compiled else INTERPRETED_STEP
    one_pass = gradient * problem.n + step * experiment.steps_per_pass
    return float(f"{WORK * (1 if experiment.certified else UNCERTIFIED_SHARE) / one_pass:.1g}")


def make_plan(
    experiment: Experiment, data: dict[str, Any], seeds: int, seed: int, eps: float, budget: float | None
) -> Plan:
    notes = []
    if experiment.floor < experiment.start and eps < (least := 10 * experiment.floor / experiment.start):
        eps = min(least, 0.5)
        notes.append(f"--eps is raised to {eps:.1g}, to stop above the rounding floor")
    budget = default_budget(experiment) if budget is None else budget
    periods = experiment.periods_within(budget) if experiment.floor < experiment.start else 0
    if experiment.certified and periods:
        wanted = experiment.periods_to_shrink(eps)
        if wanted > periods:
            notes.append(f"the budget ends the run early; --budget {experiment.budget_for(wanted)} would reach --eps")
        periods = min(periods, wanted)
    return Plan(
        method=experiment.claim.method.name,
        data=data,
        certificate=experiment.certificate,
        refusal=experiment.refusal,
        parameters=experiment.parameters,
        seeds=seeds if experiment.random else 1,
        seed=seed,
        eps=eps,
        period=experiment.claim.guarantee.period,
        periods=periods,
        passes=experiment.passes(periods),
        budget=budget,
        notes=tuple(notes),
    )
