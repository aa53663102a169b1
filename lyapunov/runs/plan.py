"""How long a run will be, decided before it starts and without a clock, so that it can be repeated."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from solvers.catalogue import Description
from solvers.costs import measure_nanoseconds

from ..certificates.certificate import Certificate
from ..certificates.numbers import shorten
from .experiment import Experiment

DEFAULT_SEEDS = 8
# The estimated time of a default run, search aside. The constants and the optimum take about this many passes of it.
DEFAULT_NANOSECONDS, SETUP_PASSES = 12e9, 80
# The share of a seed's time that may go to measuring the potential.
MEASURING_SHARE = 0.25
CHECKPOINTS, FEWEST_READINGS = 60, 2
# A start that is not this far above the rounding floor leaves no room to see the potential fall.
ROOM = 100


@dataclass(frozen=True)
class Wishes:
    seeds: int = DEFAULT_SEEDS
    seed: int = 0
    eps: float = 1e-3
    budget: float | None = None


@dataclass(frozen=True)
class Plan:
    """What is about to be run. `passes` and `budget` are for each seed. `refusal` says why there is no certificate."""

    method: str
    data: Description
    certificate: Certificate | None
    refusal: str | None
    seeds: int
    seed: int
    eps: float
    period: str
    periods: int
    passes: float
    budget: float
    notes: tuple[str, ...]
    readings: float = field(repr=False)  # how often there is time to measure one seed
    checkpoints: tuple[int, ...] = field(repr=False)  # the periods after which the seeds are measured

    @property
    def work(self) -> str:
        """A run may end sooner, as at the rounding floor, and coins make its passes vary."""
        runs = f"each of {self.seeds} seeds" if self.seeds > 1 else "one run"
        periods = self.period if self.periods == 1 else f"{self.period}s"
        return f"at most {self.periods:,} {periods} for {runs}, planned as {self.passes:,.0f} passes"


def starts_at_optimum(experiment: Experiment) -> bool:
    return experiment.start <= ROOM * experiment.floor


def make_plan(
    experiment: Experiment,
    wishes: Wishes,
    data: Description,
    certificate: Certificate | None = None,
    refusal: str | None = None,
) -> Plan:
    notes, eps, idle = [], wishes.eps, starts_at_optimum(experiment)
    if not idle and eps < (least := 10 * experiment.floor / experiment.start):
        eps = least
        notes.append(f"--eps is raised to {eps:.1g}, to stop above the rounding floor")
    allowed = _nanoseconds_for_a_seed(experiment)
    budget = wishes.budget or _default_budget(experiment, allowed)
    periods = 0 if idle else experiment.periods_within(budget)
    if experiment.certified and periods:
        wanted = experiment.periods_to_shrink(eps)
        if wanted > periods:
            notes.append(f"the bound needs --budget {experiment.budget_for(wanted)} to reach --eps")
        periods = min(periods, wanted)
    measuring = MEASURING_SHARE * max(allowed, experiment.passes(periods) * experiment.pass_nanoseconds)
    readings = max(FEWEST_READINGS, measuring / experiment.reading_nanoseconds)
    return Plan(
        method=experiment.claim.method.name,
        data=data,
        certificate=certificate,
        refusal=refusal,
        seeds=wishes.seeds if experiment.random else 1,
        seed=wishes.seed,
        eps=eps,
        period=experiment.claim.guarantee.period,
        periods=periods,
        passes=experiment.passes(periods),
        budget=budget,
        notes=tuple(notes),
        readings=readings,
        checkpoints=_checkpoints(experiment, periods, readings),
    )


def _nanoseconds_for_a_seed(experiment: Experiment) -> float:
    """This does not depend on --seeds, so that asking for more seeds does not shorten them."""
    left = max(DEFAULT_NANOSECONDS - SETUP_PASSES * measure_nanoseconds(experiment.problem), DEFAULT_NANOSECONDS / 4)
    return left / (DEFAULT_SEEDS if experiment.random else 1)


def _default_budget(experiment: Experiment, allowed: float) -> float:
    reading = experiment.reading_nanoseconds
    measuring = max(FEWEST_READINGS * reading, min(MEASURING_SHARE * allowed, 2 * CHECKPOINTS * reading))
    return float(shorten(max(allowed - measuring, allowed / 2) / experiment.pass_nanoseconds, 2))


def _checkpoints(experiment: Experiment, periods: int, readings: float) -> tuple[int, ...]:
    """They start close together, because a run may converge or diverge long before its plan ends."""
    longest = max(1, periods // CHECKPOINTS)
    shortest = min(longest, max(1, experiment.periods_within(1)))
    stops = [0]
    while stops[-1] < periods:
        stops.append(min(periods, stops[-1] + min(longest, max(shortest, stops[-1] // 6))))
    spacing = max(1, math.ceil((len(stops) - 1) / int(readings)))
    return tuple(reversed(stops[:0:-spacing]))
