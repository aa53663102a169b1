"""The plain driver: takes a method's steps in Python, through the problem's own gradients."""

from __future__ import annotations

import operator
from abc import abstractmethod
from collections.abc import Mapping

import numpy as np

from lyapunov.language.step import Slot, StepDescription

from . import epochs
from .description import Coefficient, choose, follow, most_coins, value_at
from .gradients import Point, component_gradient, full_gradient
from .problems.base import Array, Problem
from .runner import Parameters, Runner, Seed, State
from .sampling import Rows, Sampler
from .tables import VectorTable

Known = tuple[str, Point, Array]


def recall(known: list[Known], block: str, at: Point) -> Array | None:
    """A gradient that was taken at these very arrays."""
    for its_block, its_point, gradient in known:
        if its_block == block and all(map(operator.is_, at, its_point)):
            return gradient
    return None


class Arrays:
    """A method's state, and the operations of a step on it. `work` counts component gradients, block by block."""

    def __init__(self, problem: Problem, vectors: dict[str, Array], sampler: Sampler, batch: int) -> None:
        self.problem, self.vectors, self._sampler, self._batch = problem, vectors, sampler, batch
        self.tables: dict[str, VectorTable] = {}
        self.scale, self.work = 1.0, 0
        self._starts = dict(zip("xy", problem.points(problem.start), strict=False))
        self._known: list[Known] = []

    def state(self, name: str) -> Array:
        return self.vectors[name]

    def zero(self, block: str) -> Array:
        return np.zeros_like(self._starts[block])

    def times(self, coefficient: Coefficient, vector: Array) -> Array:
        return value_at(coefficient, self.scale) * vector

    def gradient(self, block: str, at: Point) -> Array:
        if (gradient := recall(self._known, block, at)) is None:
            self.work += self.problem.n
            gradient = full_gradient(self.problem, block, plain(at))
            self._known.append((block, at, gradient))
        return gradient

    def draw(self) -> Rows:
        return self._sampler.draw(self._batch)

    def sampled(self, draw: Rows, block: str, at: Point) -> Array:
        self.work += self._batch
        return component_gradient(self.problem, block, draw[block], plain(at))

    def prox(self, block: str, vector: Array, step: Coefficient) -> Array:
        if block != "x" or self.problem.penalty is None:
            return vector
        return self.problem.penalty.prox(np.asarray(vector, dtype=float), value_at(step, self.scale))

    def entry(self, table: str, draw: Rows) -> Array:
        return self.tables[table].entries[self.row(table, draw)].copy()

    def mean(self, table: str) -> Array:
        return self.tables[table].mean()

    def store(self, table: str, draw: Rows, entry: Array) -> None:
        self.tables[table].store(self.row(table, draw), entry)

    def row(self, table: str, draw: Rows) -> int:
        return int(draw[self.tables[table].block][0])

    def move(self, changed: Mapping[str, Array]) -> None:
        """A full gradient is kept for as long as the arrays at which it was taken are in the state."""
        self.vectors.update(changed)
        alive = set(map(id, self.vectors.values()))
        self._known = [entry for entry in self._known if alive.issuperset(map(id, entry[1]))]


def plain(point: Point) -> Point:
    """In a user's update, a Fraction times an array is an array of objects."""
    return tuple(np.asarray(array, dtype=float) for array in point)


class Driver(Runner):
    _chunk = 64

    def __init__(
        self, problem: Problem, parameters: Parameters, seed: Seed, slots: Mapping[str, Slot], loop: str
    ) -> None:
        self.loop, self._slots = loop, slots
        super().__init__(problem, parameters, seed)
        starts = self._starts(slots)
        self._iterates = list(epochs.iterates(slots).values())
        points = {name: starts[slot.block].copy() for name, slot in epochs.of_kind(slots, "point").items()}
        arrays = self._arrays = Arrays(problem, points, self._sampler, self.batch)
        arrays.move({name: arrays.zero(slot.block) for name, slot in epochs.of_kind(slots, "direction").items()})
        arrays.move(epochs.reset(slots, arrays, {}))
        for name, slot in epochs.of_kind(slots, "table").items():
            arrays.tables[name] = VectorTable(problem, slot.block, value_at(slot.shift, 1), self._point())
            arrays.work += problem.n
        self._totals = {name: arrays.zero(slots[name].block) for name in epochs.averaged(slots, self.outer)}
        self._checked = self._point()

    @property
    def state(self) -> State:
        vectors = {name: np.array(vector) for name, vector in self._arrays.vectors.items()}
        return vectors | {name: table.copy() for name, table in self._arrays.tables.items()}

    @property
    def _block_gradients(self) -> int:
        return self._arrays.work

    @abstractmethod
    def _step(self) -> Mapping[str, Array]:
        """Store what the step stores in tables, and return the vectors that change."""

    def _take(self, count: int) -> None:
        for step in range(self.steps, self.steps + count):
            self._arrays.scale = self._scale(step)
            self._arrays.move(self._step())
            for name, total in self._totals.items():
                self._totals[name] = total + self._arrays.state(name)
            if step & (step + 1) == 0:  # After 1, 2, 4, … steps, so that checking costs a vanishing share of the run.
                before, self._checked = self._checked, self._point()
                self.problem.spot_check(before, self._checked)

    def _point(self) -> Point:
        return tuple(np.asarray(self._arrays.state(name)) for name in self._iterates)

    def _end_epoch(self) -> None:
        means = {name: total / self.epoch_length for name, total in self._totals.items()}
        self._arrays.move(epochs.end_epoch(self._slots, self.outer, self._arrays, means))
        self._totals = {name: np.zeros_like(total) for name, total in self._totals.items()}

    def _restart(self, point: Point) -> None:
        self._arrays.move(epochs.reset(self._slots, self._arrays, dict(zip(self._iterates, point, strict=True))))


class DescribedDriver(Driver):
    """Runs a description on any problem."""

    def __init__(self, problem: Problem, parameters: Parameters, seed: Seed, step: StepDescription, loop: str) -> None:
        super().__init__(problem, parameters, seed, step.state, loop)
        self._description = step

    def _step(self) -> Mapping[str, Array]:
        flips = self._coins.random((1, most_coins(self._description)))
        (chosen,) = choose(self._description, flips, np.array([self._arrays.scale]))
        return follow(self._description.paths[chosen], self._slots, self._arrays)
