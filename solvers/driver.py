"""The plain driver: takes a method's steps in Python, through the problem's own gradients."""

from __future__ import annotations

from functools import partial

import numpy as np

from lyapunov.language.loops import Loop
from lyapunov.language.step import Replay, StepDescription

from .description import State, choose, end_epoch, follow, value_at
from .gradients import ArrayOracle, NodeArray, Point, SampleOracle, protected
from .problems.base import Array, Problem
from .runner import Parameters, Runner, Seed
from .sampling import RowSampler
from .tables import VectorTable


class RandomOracle(ArrayOracle):
    """The `f` of an update, with its samples and its coins."""

    def __init__(self, problem: Problem, sampler: RowSampler, batch: int, coins: np.random.Generator) -> None:
        super().__init__(problem)
        self._sampler, self._batch, self._coins, self.has_tables = sampler, batch, coins, False

    def sample(self) -> SampleOracle[Array]:
        rows = self._sampler.distinct(self._batch) if self.has_tables else self._sampler.draw(self._batch)
        return SampleOracle(self.computed, rows, [] if self.has_tables else None)

    def coin(self, p: object) -> bool:
        return self._coins.random() < value_at(p)


class Driver(Runner):
    """Runs a description on any problem."""

    _chunk, _batches_tables = 64, True

    def __init__(self, problem: Problem, parameters: Parameters, seed: Seed, step: StepDescription, loop: Loop) -> None:
        self.loop = loop
        super().__init__(problem, parameters, seed)
        self._description = step if self._decay else step.map(value_at)
        self._f = self._oracle()
        self._state: State = {}
        self._move(Replay(step.start, self._f, self._starts(step)).changed(self._filled))
        self._totals: State = dict.fromkeys(self._averaged(step), 0.0)
        self._checked = self._point()

    def _oracle(self) -> RandomOracle:
        return RandomOracle(self.problem, self._sampler, self.batch, self._coins)

    @property
    def state(self) -> State:
        return {
            name: v.copy() if isinstance(v, VectorTable | NodeArray) else np.array(v) for name, v in self._state.items()
        }

    @property
    def gradients(self) -> int:
        return self._f.work // len(self._description.iterates)

    def _take(self, count: int) -> None:
        for step in range(self.steps, self.steps + count):
            self._move(self._step(self._scale(step)))
            self._totals = {name: total + self._state[name] for name, total in self._totals.items()}
            if step & (step + 1) == 0:  # After 1, 2, 4, … steps, so that checking costs a vanishing share of the run.
                before, self._checked = self._checked, self._point()
                self.problem.spot_check(before, self._checked)

    def _step(self, scale: float) -> State:
        """The state that changes."""
        step = self._description.map(partial(value_at, scale=scale)) if self._decay else self._description
        (chosen,) = choose(step, self._coins, np.array([scale]))
        return self._follow(step, chosen)

    def _follow(self, step: StepDescription, path: int) -> State:
        return follow(step.paths[path], self._f, self._state)

    def _move(self, changed: State) -> None:
        """A full gradient is kept for as long as the arrays at which it was taken are in the state."""
        for name, value in changed.items():
            self._state[name] = value.settled() if isinstance(value, VectorTable) else protected(value)
        alive = set(map(id, self._state.values()))
        self._f.known = [entry for entry in self._f.known if alive.issuperset(map(id, entry[1]))]

    def _filled(self, name: str, at: Point) -> VectorTable:
        self._f.work, self._f.has_tables = self._f.work + self.problem.n, True
        slot = self._description.state[name]
        return VectorTable(self.problem, slot.block, value_at(slot.shift), at)

    def _point(self) -> Point:
        return tuple(np.asarray(self._f.mean(self._state[name])) for name in self._description.iterates.values())

    def _end_epoch(self) -> None:
        means = {name: total / self.epoch_length for name, total in self._totals.items()}
        self._move(end_epoch(self._description, self.loop, self._f, self._state, means))
        self._totals = dict.fromkeys(means, 0.0)

    def _restart(self, point: Point) -> None:
        iterates = dict(zip(self._description.iterates.values(), point, strict=True))
        self._move(Replay(self._description.start, self._f, iterates).changed())
