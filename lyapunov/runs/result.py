"""An experiment from its plan to its verdict."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass

from solvers.catalogue import Description
from solvers.units import Solution

from ..certificates.certificate import Certificate, Json, as_text
from ..certificates.wording import quantity_name
from ..language.numbers import Exact
from .experiment import Experiment
from .one_step import StepCheck, check_steps
from .plan import Plan
from .seeds import Ending, run_seeds
from .verdict import Verdict, judge, observed_cost


class Answer(Solution):
    x: list[float]


@dataclass(frozen=True)
class Run:
    """The lists have one entry for each checkpoint. Nothing is divided by its value at the start.

    `potential` is what the bound is on, averaged over the seeds, which range from `lowest` to `highest`. `quantity` is
    the mean of what the potential bounds, such as f − min f. `observed_cost` is in passes for each factor e.
    `solution` is the last x of the first seed, as `x` and in the units of the data; it is None if the run diverged.
    `fit` is its loss and its accuracy or R², and `optimum` is what it converges to. With nodes or a compressor,
    `numbers_sent` counts those that each node has sent, and not the places of a sparse vector.
    """

    method: str
    verdict: Verdict
    reason: str
    data: Description
    certificate: Certificate | None
    parameters: dict[str, Exact]
    passes: list[float]
    numbers_sent: list[float] | None
    potential_name: str
    potential: list[float]
    bound: list[float] | None
    lowest: list[float]
    highest: list[float]
    quantity_name: str
    quantity: list[float]
    observed_cost: float | None
    diverged: bool
    step_check: StepCheck | None
    solution: Answer | None
    optimum: Solution
    fit: dict[str, float]
    plan: Plan

    def __repr__(self) -> str:
        return f"Run(method={self.method!r}, verdict={self.verdict!r}, reason={self.reason!r})"

    @property
    def status(self) -> Verdict:
        """The verdict, under the name that every command's JSON has."""
        return self.verdict

    def to_json(self) -> Json:
        shown = ("seeds", "seed", "eps", "period", "periods", "passes", "budget", "refusal", "notes")
        return {
            "status": self.status,
            **vars(self),
            "certificate": self.certificate and self.certificate.to_json(),
            "parameters": as_text(self.parameters),
            "step_check": self.step_check and asdict(self.step_check),
            "plan": {name: getattr(self.plan, name) for name in shown},
        }


def carry_out(experiment: Experiment, plan: Plan, workers: int | None, progress: Callable[[float], None]) -> Run:
    curves = run_seeds(experiment, plan, workers, progress)
    verdict, reason = judge(experiment, plan, curves)
    ran = experiment.certified and plan.periods
    step_check = check_steps(experiment, curves.periods[-1], plan.seed) if ran else None
    if step_check and not step_check.passed and verdict != "violated":
        verdict, reason = "violated", f"the one-step check {step_check.summary}"
    diverged, problem = curves.end is Ending.DIVERGED, experiment.problem
    return Run(
        method=plan.method,
        verdict=verdict,
        reason=reason,
        data=plan.data,
        certificate=plan.certificate,
        parameters=experiment.parameters,
        passes=curves.passes.tolist(),
        numbers_sent=curves.numbers_sent.tolist() if curves.numbers_sent.any() else None,
        potential_name=experiment.potential_name,
        potential=curves.potential.mean(axis=1).tolist(),
        bound=[experiment.bound(period) for period in curves.periods] if experiment.certified else None,
        lowest=curves.potential.min(axis=1).tolist(),
        highest=curves.potential.max(axis=1).tolist(),
        quantity_name=quantity_name(experiment.claim),
        quantity=curves.quantity.mean(axis=1).tolist(),
        observed_cost=None if experiment.is_mean or experiment.claim.guarantee.counter else observed_cost(curves),
        diverged=diverged,
        step_check=step_check,
        solution=None if diverged else {"x": curves.x.tolist(), **problem.in_user_units(curves.x)},
        optimum=problem.in_user_units(problem.points(problem.optimum)[0]),
        fit={} if diverged else problem.quality(curves.x),
        plan=plan,
    )
