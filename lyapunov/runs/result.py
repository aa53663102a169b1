"""An experiment from its plan to its verdict."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from ..certificates.certificate import Certificate
from ..certificates.numbers import write_number
from .experiment import Experiment
from .one_step import StepCheck, check_steps
from .plan import Plan
from .seeds import run_seeds
from .verdict import judge, observed_cost

Verdict = Literal["holds", "violated", "inconclusive", "uncertified"]


@dataclass(frozen=True)
class Run:
    """The lists have one entry for each checkpoint. Nothing is divided by its value at the start.

    `potential` is the mean over the seeds, which range from `lowest` to `highest`. `quantity` is the mean of what the
    potential bounds, such as f − min f. `observed_cost` is in passes for each factor e. `solution` is the last x of
    the first seed, as `x` and in the units of the data; it is None if the run diverged.
    """

    method: str
    verdict: Verdict
    reason: str
    data: dict[str, Any] = field(repr=False)
    certificate: Certificate | None = field(repr=False)
    parameters: dict[str, Any] = field(repr=False)
    passes: list[float] = field(repr=False)
    potential: list[float] = field(repr=False)
    bound: list[float] | None = field(repr=False)
    lowest: list[float] = field(repr=False)
    highest: list[float] = field(repr=False)
    quantity_name: str = field(repr=False)
    quantity: list[float] = field(repr=False)
    observed_cost: float | None = field(repr=False)
    diverged: bool = field(repr=False)
    step_check: StepCheck | None = field(repr=False)
    solution: dict[str, Any] | None = field(repr=False)
    plan: Plan = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        shown = ("seeds", "seed", "eps", "period", "periods", "passes", "budget", "refusal", "notes")
        return vars(self) | {
            "certificate": self.certificate and self.certificate.to_json(),
            "parameters": {name: write_number(value) for name, value in self.parameters.items()},
            "step_check": self.step_check and asdict(self.step_check),
            "plan": {name: getattr(self.plan, name) for name in shown},
        }


def carry_out(experiment: Experiment, plan: Plan, workers: int | None, progress: Callable[[float], None]) -> Run:
    curves = run_seeds(experiment, plan, workers, progress)
    verdict: Any
    verdict, reason = judge(experiment, plan, curves)
    ran = experiment.certified and plan.periods
    step_check = check_steps(experiment, curves.periods[-1], plan.seed) if ran else None
    if step_check and not step_check.passed and verdict != "violated":
        verdict, reason = "violated", f"the one-step check {step_check.summary}"
    diverged = curves.end == "diverged"
    solution = None if diverged else {"x": curves.x.tolist()} | experiment.problem.in_user_units(curves.x)
    return Run(
        method=plan.method,
        verdict=verdict,
        reason=reason,
        data=plan.data,
        certificate=plan.certificate,
        parameters=plan.parameters,
        passes=curves.passes.tolist(),
        potential=curves.potential.mean(axis=1).tolist(),
        bound=[experiment.bound(period) for period in curves.periods] if experiment.certified else None,
        lowest=curves.potential.min(axis=1).tolist(),
        highest=curves.potential.max(axis=1).tolist(),
        quantity_name=experiment.quantity_name,
        quantity=curves.quantity.mean(axis=1).tolist(),
        observed_cost=observed_cost(curves),
        diverged=diverged,
        step_check=step_check,
        solution=solution,
        plan=plan,
    )
