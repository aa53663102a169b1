"""The plain driver: runs any update, written against gradient oracles, on arrays."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .errors import InputError, exact
from .problems.base import Array, Problem
from .runner import LOOPS, Runner
from .tables import Table

KINDS = ("point", "direction", "snapshot", "table")
Known = tuple[str, tuple[Array, ...], Array]


@dataclass(frozen=True)
class Algorithm:
    """`update(f, **state, **parameters)` returns a dict of the state that changed.

    `state` maps each name to ("point", block), ("direction", block), ("snapshot", name of a point) or
    ("table", name of the shift parameter or None). `step_sizes` names the parameters that `decay` diminishes.
    Calling an Algorithm builds a runner, just as calling a compiled loop does.
    """

    update: Callable[..., Mapping[str, Any]]
    state: Mapping[str, tuple[str, Any]]
    loop: str = "steps"
    step_sizes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.loop not in LOOPS or any(kind not in KINDS for kind, _ in self.state.values()):
            raise InputError(f"the loop must be one of {LOOPS}, and each state one of {KINDS}")

    def __call__(self, problem: Problem, parameters: Mapping[str, Any], seed: Any = 0) -> Driver:
        return Driver(problem, parameters, seed, self)

    def named(self, kind: str) -> dict[str, Any]:
        return {name: detail for name, (its_kind, detail) in self.state.items() if its_kind == kind}


class Vector(np.ndarray):
    """An array on which `x -= g` makes a new array, so that it cannot change a snapshot or a cached gradient."""

    __iadd__ = np.ndarray.__add__  # type: ignore[assignment]
    __isub__ = np.ndarray.__sub__  # type: ignore[assignment]
    __imul__ = np.ndarray.__mul__  # type: ignore[assignment]
    __itruediv__ = np.ndarray.__truediv__  # type: ignore[assignment]


def _recall(known: list[Known], name: str, at: tuple[Array, ...]) -> Array | None:
    same = (g for its_name, its_at, g in known if its_name == name and all(map(operator.is_, at, its_at)))
    return next(same, None)


def _floats(arrays: tuple[Array, ...]) -> list[Array]:
    """A Fraction times an array is an array of objects."""
    return [np.asarray(array, dtype=float) for array in arrays]


class Gradients:
    def _gradient(self, name: str, at: tuple[Array, ...]) -> Array:
        raise NotImplementedError

    def grad(self, x: Array) -> Array:
        return self._gradient("grad", (x,))

    def grad_x(self, x: Array, y: Array) -> Array:
        return self._gradient("grad_x", (x, y))

    def grad_y(self, x: Array, y: Array) -> Array:
        return self._gradient("grad_y", (x, y))

    def prox(self, point: Array, step: float) -> Array:
        return point

    prox_x = prox_y = prox


class Sample(Gradients):
    """The mean of a batch of components."""

    def __init__(self, driver: Driver) -> None:
        self._driver, self.indices = driver, driver._draw()
        self._known: list[Known] = []

    def _gradient(self, name: str, at: tuple[Array, ...]) -> Array:
        # A gradient that is both used and stored in a table is paid for once.
        if (gradient := _recall(self._known, name, at)) is None:
            self._driver._work += len(self.indices)
            gradient = getattr(self._driver.problem, f"component_{name}")(self.indices, *_floats(at)).view(Vector)
            self._known += [(name, at, gradient)] if self._driver._tables else []
        return gradient


class Oracle(Gradients):
    """The `f` of an update. A full gradient is kept while the arrays at which it was taken are in the state."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._known: list[Known] = []

    def sample(self) -> Sample:
        return Sample(self._driver)

    def coin(self, p: float) -> bool:
        return bool(self._driver._coins.random() < p)

    def _gradient(self, name: str, at: tuple[Array, ...]) -> Array:
        if (gradient := _recall(self._known, name, at)) is None:
            self._driver._work += self._driver.problem.n
            gradient = getattr(self._driver.problem, name)(*_floats(at)).view(Vector)
            self._known.append((name, at, gradient))
        return gradient

    def _keep(self, state: Mapping[str, Any]) -> None:
        alive = set(map(id, state.values()))
        self._known = [entry for entry in self._known if alive.issuperset(map(id, entry[1]))]


class Driver(Runner):
    _chunk = 64

    def __init__(self, problem: Problem, parameters: Mapping[str, Any], seed: Any, algorithm: Algorithm) -> None:
        self.loop, self._algorithm = algorithm.loop, algorithm
        super().__init__(problem, parameters, seed)
        starts = dict(zip("xy", problem.points(problem.start), strict=False))
        points, self._snapshots = algorithm.named("point"), algorithm.named("snapshot")
        if set(points.values()) != set(starts):
            raise InputError(f"the method's blocks are {sorted(set(points.values()))}, the problem's {list(starts)}")
        self._iterates = [next(name for name in points if points[name] == block) for block in starts]
        names = [
            name for name in list(inspect.signature(algorithm.update).parameters)[1:] if name not in algorithm.state
        ]
        self._arguments = {name: float(exact(name, self._parameter(name))) for name in names}
        self._state: dict[str, Any] = {name: starts[block].copy().view(Vector) for name, block in points.items()}
        self._state |= {
            n: np.zeros_like(starts[block]).view(Vector) for n, block in algorithm.named("direction").items()
        }
        self._state |= {name: self._state[source] for name, source in self._snapshots.items()}
        self._tables = algorithm.named("table")
        for name, shift in self._tables.items():
            if self.batch != 1:
                raise InputError("a method with a table takes no mini-batch")
            self._state[name] = Table(problem, self._arguments[shift] if shift else 0.0, self._state[self._iterates[0]])
            self._work += problem.n
        self._totals: dict[str, Any] = dict.fromkeys(self._snapshots if self.loop == "growing-epochs" else (), 0.0)
        self._oracle, self._checked = Oracle(self), self._point()

    @property
    def state(self) -> dict[str, Any]:
        return {name: value.copy() if name in self._tables else np.array(value) for name, value in self._state.items()}

    def _take(self, count: int) -> None:
        for step in range(self.steps, self.steps + count):
            scaled = {name: self._arguments[name] * self._scale(step) for name in self._algorithm.step_sizes}
            changed = self._algorithm.update(self._oracle, **self._state, **(self._arguments | scaled))
            if not isinstance(changed, Mapping) or not changed.keys() <= self._state.keys():
                raise InputError(f"an update must return a dict whose keys are among {list(self._state)}")
            for name, value in changed.items():
                self._state[name] = value if name in self._tables else value.astype(float, copy=False)
            for name in self._tables:
                self._state[name].commit()
            for name in self._totals:
                self._totals[name] = self._totals[name] + self._state[self._snapshots[name]]
            self._oracle._keep(self._state)
            if step & (step + 1) == 0:  # After 1, 2, 4, … steps, so that checking costs a vanishing share of the run.
                before, self._checked = self._checked, self._point()
                self.problem.spot_check(before, self._checked)

    def _point(self) -> tuple[Array, ...]:
        return tuple(np.asarray(self._state[name]) for name in self._iterates)

    def _end_epoch(self) -> None:
        for name, source in self._snapshots.items():
            self._state[name] = self._totals[name] / self.epoch_length if self._totals else self._state[source]
        self._totals = dict.fromkeys(self._totals, 0.0)

    def _restart(self, point: tuple[Array, ...]) -> None:
        self._state.update({name: part.view(Vector) for name, part in zip(self._iterates, point, strict=True)})
        self._end_epoch()
