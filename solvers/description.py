"""A step as plain data: linear combinations and oracle calls, once for each way in which its coins can fall.

`lyapunov` proves its theorems about tuples with these same fields, so running them is running what was proved.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from numpy.polynomial.polynomial import polyval

from .problems.base import Array

# A tuple holds the coefficients of 1, t, t², …, where t is the scale of diminishing steps.
Coefficient = float | tuple[float, ...]
# Pairs of an earlier operation's index and its coefficient.
Combination = tuple[tuple[int, Coefficient], ...]


class Slot(NamedTuple):
    """A "point", "direction", "snapshot" of the point `source`, "estimate" of the gradient, or "table".

    The first point of a block is its iterate. A table's entry is ∇f_i − shift·(the point of its block).
    """

    kind: str
    block: str
    source: str | None = None
    shift: Coefficient = 0.0


class Operation(NamedTuple):
    """One vector: the "state" `name`, a "gradient", a "sampled" one, a table's "entry" or "mean", or a "prox"."""

    kind: str
    block: str
    at: tuple[Combination, ...] = ()
    sample: int = 0  # which draw of the step, from 1
    name: str = ""
    step: Coefficient = 0.0


class Store(NamedTuple):
    sample: int
    at: tuple[Combination, ...]
    entry: Combination


class Path(NamedTuple):
    coins: tuple[tuple[Coefficient, bool], ...]  # each coin's chance of heads, and how it fell
    probability: Coefficient
    samples: int
    operations: tuple[Operation, ...]
    result: Mapping[str, Combination]
    stores: Mapping[str, Store]


class StepDescription(NamedTuple):
    state: Mapping[str, Slot]
    paths: tuple[Path, ...]

    @property
    def most_coins(self) -> int:
        """Every step flips this many, whatever its path, so that the flips can be drawn in advance."""
        return max(len(path.coins) for path in self.paths)

    def choose(self, flips: Array, scales: Array) -> Array:
        """The index of each step's path. Its coin j is heads if flips[step, j] is below that coin's chance."""
        chosen = np.zeros(len(flips), dtype=np.int64)
        for index, path in enumerate(self.paths[1:], start=1):
            taken = np.ones(len(flips), dtype=bool)
            for j, (chance, heads) in enumerate(path.coins):
                taken &= (flips[:, j] < polyval(scales, chance)) == heads
            chosen[taken] = index
        return chosen


class Linear(Protocol):
    def __add__(self, other: Self, /) -> Self: ...


Vector = TypeVar("Vector", bound=Linear)
Draw = TypeVar("Draw")


class Machine(Protocol, Generic[Vector, Draw]):
    """What carries out the operations: on arrays, or by writing instructions for the compiled loop."""

    def state(self, name: str) -> Vector: ...
    def zero(self, block: str) -> Vector: ...
    def times(self, coefficient: Coefficient, vector: Vector) -> Vector: ...
    def gradient(self, block: str, at: tuple[Vector, ...]) -> Vector: ...
    def draw(self) -> Draw: ...
    def sampled(self, draw: Draw, block: str, at: tuple[Vector, ...]) -> Vector: ...
    def prox(self, block: str, vector: Vector, step: Coefficient) -> Vector: ...
    def entry(self, table: str, draw: Draw) -> Vector: ...
    def mean(self, table: str) -> Vector: ...
    def store(self, table: str, draw: Draw, entry: Vector) -> None: ...


def value_at(coefficient: Coefficient, scale: float) -> float:
    return float(polyval(scale, coefficient)) if isinstance(coefficient, tuple) else coefficient


def follow(path: Path, slots: Mapping[str, Slot], machine: Machine[Vector, Draw]) -> dict[str, Vector]:
    """Take one step along a path, and return the vectors that change.

    Equal combinations give one object, and an unchanged vector stays the same object, so a machine can tell by
    identity when it already has a full gradient.
    """
    draws = dict(enumerate((machine.draw() for _ in range(path.samples)), start=1))
    vectors: list[Vector] = []
    known: dict[Combination, Vector] = {}

    def combine(combination: Combination, block: str) -> Vector:
        if not combination:
            return machine.zero(block)
        if combination not in known:
            first, *rest = (vectors[k] if c == 1 else machine.times(c, vectors[k]) for k, c in combination)
            known[combination] = sum(rest, first)
        return known[combination]

    def point(operation: Operation) -> tuple[Vector, ...]:
        return tuple(map(combine, operation.at, "xy"))

    carry_out: dict[str, Callable[[Operation], Vector]] = {
        "state": lambda op: machine.state(op.name),
        "gradient": lambda op: machine.gradient(op.block, point(op)),
        "sampled": lambda op: machine.sampled(draws[op.sample], op.block, point(op)),
        "entry": lambda op: machine.entry(op.name, draws[op.sample]),
        "mean": lambda op: machine.mean(op.name),
        "prox": lambda op: machine.prox(op.block, combine(op.at[0], op.block), op.step),
    }
    for operation in path.operations:
        vectors.append(carry_out[operation.kind](operation))
    for name, store in path.stores.items():
        machine.store(name, draws[store.sample], combine(store.entry, slots[name].block))
    return {name: combine(combination, slots[name].block) for name, combination in path.result.items()}
