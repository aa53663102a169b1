"""Runs an update that is an ordinary Python function, on the plain driver."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import get_args

from lyapunov.language import declarations, loops
from lyapunov.language.step import Slot, StepDescription

from .description import State
from .driver import Driver
from .errors import InputError, exact
from .problems.base import Problem
from .runner import Parameters, Seed, required

KINDS = tuple(declaration.kind for declaration in get_args(declarations.State))
LOOPS: dict[str, loops.Loop] = {
    "steps": loops.Steps(),
    "epochs": loops.Epochs(),
    "growing-epochs": loops.GrowingEpochs(),
    "averaged-epochs": loops.AveragedEpochs(),
}


@dataclass(frozen=True)
class Algorithm:
    """`update(f, **state, **parameters)` returns a dict of the state that changed.

    `state` maps each name to ("point", block), ("direction", block), ("estimate", block), ("snapshot", name of a
    point) or ("table", name of the shift parameter or None). `step_sizes` names the parameters that `decay`
    diminishes. Calling an Algorithm builds a runner, just as calling a compiled loop does.
    """

    update: Callable[..., Mapping[str, object]]
    state: Mapping[str, tuple[str, str | None]]
    loop: str = "steps"
    step_sizes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.loop not in LOOPS or any(kind not in KINDS for kind, _ in self.state.values()):
            raise InputError(f"the loop must be one of {tuple(LOOPS)}, and each state one of {KINDS}")

    def __call__(self, problem: Problem, parameters: Parameters, seed: Seed = 0) -> Driver:
        return UpdateDriver(problem, parameters, seed, self)


class UpdateDriver(Driver):
    """Its description has the state and no paths, since it calls the update itself."""

    def __init__(self, problem: Problem, parameters: Parameters, seed: Seed, algorithm: Algorithm) -> None:
        self._algorithm = algorithm
        _, *names = inspect.signature(algorithm.update).parameters
        wanted = [name for name in names if name not in algorithm.state]
        self._arguments = {name: float(exact(name, required(parameters, name))) for name in wanted}
        step = StepDescription({name: self._slot(name) for name in algorithm.state}, ())
        super().__init__(problem, parameters, seed, step, LOOPS[algorithm.loop])

    def _slot(self, name: str) -> Slot:
        kind, detail = self._algorithm.state[name]
        if kind == declarations.Table.kind:
            return Slot(kind, "x", shift=Fraction(self._arguments[detail]) if detail else 0)
        if kind == declarations.Snapshot.kind:
            return Slot(kind, self._slot(str(detail)).block, detail)
        return Slot(kind, str(detail))

    def _step(self, scale: float) -> State:
        scaled = {name: self._arguments[name] * scale for name in self._algorithm.step_sizes}
        changed = self._algorithm.update(self._f, **self._state, **(self._arguments | scaled))
        if not isinstance(changed, Mapping) or not changed.keys() <= self._state.keys():
            raise InputError(f"an update must return a dict whose keys are among {list(self._state)}")
        return dict(changed)
