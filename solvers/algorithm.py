"""Runs an update that is an ordinary Python function, on the plain driver."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from lyapunov.language.step import Slot

from .driver import Arrays, Driver, Known, recall
from .epochs import OUTER_LOOPS
from .errors import InputError, exact
from .gradients import Point, part
from .problems.base import Array, Problem
from .runner import Parameters, Seed, required

KINDS = ("point", "direction", "estimate", "snapshot", "table")


@dataclass(frozen=True)
class Algorithm:
    """`update(f, **state, **parameters)` returns a dict of the state that changed.

    `state` maps each name to ("point", block), ("direction", block), ("estimate", block), ("snapshot", name of a
    point) or ("table", name of the shift parameter or None). `step_sizes` names the parameters that `decay`
    diminishes. Calling an Algorithm builds a runner, just as calling a compiled loop does.
    """

    update: Callable[..., Mapping[str, Array | TableArgument]]
    state: Mapping[str, tuple[str, str | None]]
    loop: str = "steps"
    step_sizes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.loop not in OUTER_LOOPS or any(kind not in KINDS for kind, _ in self.state.values()):
            raise InputError(f"the loop must be one of {tuple(OUTER_LOOPS)}, and each state one of {KINDS}")

    def __call__(self, problem: Problem, parameters: Parameters, seed: Seed = 0) -> Driver:
        return UpdateDriver(problem, parameters, seed, self)

    def named(self, kind: str) -> dict[str, str | None]:
        return {name: detail for name, (its_kind, detail) in self.state.items() if its_kind == kind}


class Vector(np.ndarray):
    """An array on which `x -= g` makes a new array, so that it cannot change a snapshot or a cached gradient."""

    __iadd__ = np.ndarray.__add__  # type: ignore[assignment]
    __isub__ = np.ndarray.__sub__  # type: ignore[assignment]
    __imul__ = np.ndarray.__mul__  # type: ignore[assignment]
    __itruediv__ = np.ndarray.__truediv__  # type: ignore[assignment]


def protected(array: Array) -> Vector:
    """An array that is already protected stays the same object, which is how its gradient is recognised."""
    return array if isinstance(array, Vector) and array.dtype == float else np.asarray(array, dtype=float).view(Vector)


class Gradients(ABC):
    @abstractmethod
    def gradient(self, block: str, at: Point) -> Array: ...

    def grad(self, x: Array) -> Array:
        return self.gradient("x", (x,))

    def grad_x(self, x: Array, y: Array) -> Array:
        return self.gradient("x", (x, y))

    def grad_y(self, x: Array, y: Array) -> Array:
        return self.gradient("y", (x, y))


class Sample(Gradients):
    """The mean of a batch of components."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays, self.rows = arrays, arrays.draw()
        self.indices = self.rows["x"]
        self._known: list[Known] = []

    def gradient(self, block: str, at: Point) -> Array:
        # A gradient that is both used and stored in a table is paid for once.
        if (gradient := recall(self._known, block, at)) is None:
            gradient = protected(self._arrays.sampled(self.rows, block, at))
            if self._arrays.tables:
                self._known.append((block, at, gradient))
        return gradient


class Oracle(Gradients):
    """The `f` of an update."""

    def __init__(self, arrays: Arrays, coins: np.random.Generator) -> None:
        self._arrays, self._coins = arrays, coins

    def gradient(self, block: str, at: Point) -> Array:
        return protected(self._arrays.gradient(block, at))

    def sample(self) -> Sample:
        return Sample(self._arrays)

    def coin(self, p: float) -> bool:
        return bool(self._coins.random() < p)

    def prox(self, x: Array, step: float) -> Array:
        return protected(self._arrays.prox("x", x, float(step)))

    prox_x = prox

    def prox_y(self, y: Array, step: float) -> Array:
        return protected(self._arrays.prox("y", y, float(step)))


@dataclass(frozen=True)
class TableArgument:
    """A table as an update sees it. `store` leaves it as it was until the step is over, as a proof assumes."""

    arrays: Arrays
    name: str
    pending: tuple[Sample, Array] | None = None

    def __getitem__(self, fi: Sample) -> Array:
        return protected(self.arrays.entry(self.name, fi.rows))

    def mean(self) -> Array:
        if not self.pending:
            return protected(self.arrays.mean(self.name))
        fi, entry = self.pending
        return protected(self.arrays.tables[self.name].mean_with(self.arrays.row(self.name, fi.rows), entry))

    def store(self, fi: Sample, *at: Array) -> TableArgument:
        if self.pending:
            raise InputError("a table takes one new entry in a step")
        table = self.arrays.tables[self.name]
        entry = fi.gradient(table.block, at) - table.shift * part(at, table.block)
        return TableArgument(self.arrays, self.name, (fi, protected(entry)))


class UpdateDriver(Driver):
    def __init__(self, problem: Problem, parameters: Parameters, seed: Seed, algorithm: Algorithm) -> None:
        self._algorithm = algorithm
        _, *names = inspect.signature(algorithm.update).parameters
        wanted = [name for name in names if name not in algorithm.state]
        self._arguments = {name: float(exact(name, required(parameters, name))) for name in wanted}
        super().__init__(
            problem, parameters, seed, {name: self._slot(name) for name in algorithm.state}, algorithm.loop
        )

    def _slot(self, name: str) -> Slot:
        kind, detail = self._algorithm.state[name]
        if kind == "table":
            return Slot(kind, "x", shift=Fraction(self._arguments[detail]) if detail else 0)
        if kind == "snapshot":
            return Slot(kind, self._slot(str(detail)).block, detail)
        return Slot(kind, str(detail))

    def _step(self) -> Mapping[str, Array]:
        arrays = self._arrays
        arrays.vectors.update({name: protected(vector) for name, vector in arrays.vectors.items()})
        state = arrays.vectors | {name: TableArgument(arrays, name) for name in arrays.tables}
        scaled = {name: self._arguments[name] * arrays.scale for name in self._algorithm.step_sizes}
        changed = self._algorithm.update(Oracle(arrays, self._coins), **state, **(self._arguments | scaled))
        if not isinstance(changed, Mapping) or not changed.keys() <= state.keys():
            raise InputError(f"an update must return a dict whose keys are among {list(state)}")
        vectors = {}
        for name, value in changed.items():
            if not isinstance(value, TableArgument):
                vectors[name] = protected(value)
            elif value.pending:
                fi, entry = value.pending
                arrays.store(name, fi.rows, entry)
        return vectors
