"""Which of the solvers runs a claim's step."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import SupportsFloat

from solvers import Problem, Runner, description
from solvers.driver import DescribedDriver
from solvers.loops.compiled import CompiledLoop
from solvers.loops.general import Interpreted
from solvers.runner import Parameters, Seed

from ..guarantees.claim import Claim
from ..kernel.domains import by_power
from ..kernel.polynomials import Polynomial
from ..language.step import StepDescription
from ..methods.registry import registration

# A method's own loop gives way to the interpreter only where its steps are this much slower, as in very short epochs.
MUCH_SLOWER = 3


@dataclass(frozen=True)
class Solver:
    kind: type[Runner]
    build: Callable[[Problem, Parameters, Seed], Runner]

    @property
    def compiled(self) -> bool:
        return issubclass(self.kind, CompiledLoop)


def choose_solver(claim: Claim, problem: Problem, parameters: Parameters) -> Solver:
    general = Interpreted if Interpreted.supports(problem) else DescribedDriver
    if reference := registration(claim.method).compiled:
        own = pkgutil.resolve_name(reference)
        limit = MUCH_SLOWER * general.step_nanoseconds(problem, parameters)
        if own.supports(problem, parameters) and own.step_nanoseconds(problem, parameters) < limit:
            return Solver(own, own)
    return Solver(general, partial(general, step=for_solvers(claim.step), loop=claim.method.loop.name))


def for_solvers(step: StepDescription) -> StepDescription:
    """The step that was proved, in floats."""
    return step.map(_coefficient)


def _coefficient(number: Polynomial | SupportsFloat) -> description.Coefficient:
    if isinstance(number, Polynomial):
        return tuple(map(float, by_power(number)))
    return float(number)
