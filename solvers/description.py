"""Follows the description of a step, which is the one that `lyapunov` proves its theorems about."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Generic, Protocol, Self, TypeVar, cast

import numpy as np
from numpy.polynomial.polynomial import polyval

from lyapunov.language.oracle import STATE, TABLE, F, H, Operator, Shape, unsupported
from lyapunov.language.step import Combination, Operation, Path, Slot, StepDescription

from .errors import InputError
from .problems.base import Array

# A float, or a tuple of the coefficients of 1, t, t², …, where t is the scale of diminishing steps.
Coefficient = Any
FORWARD, DRAWN, BACKWARD = Shape.FORWARD, Shape.DRAWN, Shape.BACKWARD
RUNNABLE = {(FORWARD, STATE), (FORWARD, F), (DRAWN, F), (FORWARD, TABLE), (DRAWN, TABLE), (BACKWARD, H)}


def require_runnable(step: StepDescription, name: str) -> None:
    for shape, operator, *_ in (operation for path in step.paths for operation in path.operations):
        if (shape, operator) not in RUNNABLE:
            raise InputError(f"{name} cannot be run: the solvers have no {shape.value} operation of {operator.symbol}")


def most_coins(step: StepDescription) -> int:
    """Every step flips this many, whatever its path, so that the flips can be drawn in advance."""
    return max(len(path.coins) for path in step.paths)


def choose(step: StepDescription, flips: Array, scales: Array) -> Array:
    """The index of each step's path. Its coin j is heads if flips[step, j] is below that coin's chance."""
    chosen = np.zeros(len(flips), dtype=np.int64)
    for index, path in enumerate(step.paths[1:], start=1):
        taken = np.ones(len(flips), dtype=bool)
        for j, (chance, heads) in enumerate(path.coins):
            taken &= (flips[:, j] < polyval(scales, cast(Coefficient, chance))) == heads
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
    return float(polyval(scale, coefficient)) if isinstance(coefficient, tuple) else float(coefficient)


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

    carry_out: dict[tuple[Shape, Operator], Callable[[Operation], Vector]] = {
        (Shape.FORWARD, STATE): lambda op: machine.state(op.name),
        (Shape.FORWARD, F): lambda op: machine.gradient(op.block, point(op)),
        (Shape.DRAWN, F): lambda op: machine.sampled(draws[op.sample], op.block, point(op)),
        (Shape.DRAWN, TABLE): lambda op: machine.entry(op.name, draws[op.sample]),
        (Shape.FORWARD, TABLE): lambda op: machine.mean(op.name),
        (Shape.BACKWARD, H): lambda op: machine.prox(op.block, combine(op.at[0], op.block), op.step),
    }
    for operation in path.operations:
        if (operation.shape, operation.operator) not in carry_out:
            raise unsupported(operation.operator, operation.shape)
        vectors.append(carry_out[operation.shape, operation.operator](operation))
    for name, store in path.stores.items():
        machine.store(name, draws[store.sample], combine(store.entry, slots[name].block))
    return {name: combine(combination, slots[name].block) for name, combination in path.result.items()}
