"""Any described method, compiled, on any built-in problem."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lyapunov.language.step import Slot, StepDescription

from .. import costs, epochs
from ..description import choose, follow, most_coins, value_at
from ..gradients import Point, part
from ..problems.base import Array, Problem
from ..problems.multinomial import Multinomial
from ..runner import Parameters, Seed, State
from .assembler import Assembler
from .compiled import CompiledLoop
from .interpreter import interpret
from .models import MODELS
from .tables import StoredGradients

# The coefficient t. The routine that ends an epoch is run with t = 1/(the epoch's length).
SCALE = (0.0, 1.0)


class Interpreted(CompiledLoop):
    """A step costs a few passes over the method's vectors, even where its row is sparse."""

    problems = tuple(kind for kind in MODELS if kind is not Multinomial)  # Its registers hold one slope for a row.
    _spans_epochs = True

    def __init__(self, problem: Problem, parameters: Parameters, seed: Seed, step: StepDescription, loop: str) -> None:
        self.loop, self._description = loop, step
        super().__init__(problem, parameters, seed)
        slots, starts = step.state, self._starts(step.state)
        # The sums from which an epoch's means are taken are state too, under names that no argument can have.
        self._totals = {name: f"sum of {name}" for name in epochs.averaged(slots, self.outer)}
        sums = {total: Slot("direction", slots[name].block) for name, total in self._totals.items()}
        widths = {block: len(start) for block, start in starts.items()}
        assembler = Assembler({**slots, **sums}, widths, self._model, problem.penalty is not None)
        self._assemble(assembler)
        self._program, self._memory = assembler.program(), assembler.memory(self.batch)
        self._registers, self._tables = assembler.registers, assembler.tables
        self._keeps_slopes = {name: assembler.keeps_slopes(name) for name in self._tables}
        for name, slot in epochs.of_kind(slots, "point").items():
            self._vector(self._registers[name])[:] = starts[slot.block]
        # An entry with a slope of zero is the tilt, and so at first is the mean of such entries.
        for register in (assembler.tilt, *(self._registers[name] for name in self._tables if self._keeps_slopes[name])):
            self._vector(register)[: len(self._model.tilt)] = self._model.tilt
        self._run([self._reset])
        if self._tables:
            every_row = np.arange(problem.n).reshape(-1, 1)
            self._run(np.full(problem.n, self._fill), rows=np.stack([every_row, every_row]))
        self._set_chunk(self._step_work(sum(widths.values())))

    @classmethod
    def step_nanoseconds(cls, problem: Problem, parameters: Parameters) -> float:
        return super().step_nanoseconds(problem, parameters) + 150 + 2 * sum(costs.widths(problem))

    def _assemble(self, assembler: Assembler) -> None:
        """Path k is routine k. Three more begin a run, end an epoch and fill the tables at one row."""
        slots = self._description.state
        for path in self._description.paths:
            changed = follow(path, slots, assembler)
            for name, total in self._totals.items():
                changed[total] = assembler.state(total) + changed.get(name, assembler.state(name))
            assembler.end_routine(changed)
        self._reset = assembler.end_routine(epochs.reset(slots, assembler, {}))

        means = {name: assembler.times(SCALE, assembler.state(total)) for name, total in self._totals.items()}
        emptied = {total: assembler.zero(slots[name].block) for name, total in self._totals.items()}
        self._next_epoch = assembler.end_routine(epochs.end_epoch(slots, self.outer, assembler, means) | emptied)

        draw = assembler.draw()
        point = tuple(map(assembler.state, epochs.iterates(slots).values()))
        for name, slot in epochs.of_kind(slots, "table").items():
            shifted = assembler.times(-value_at(slot.shift, 1), part(point, slot.block))
            assembler.store(name, draw, assembler.sampled(draw, slot.block, point) + shifted)
        self._fill = assembler.end_routine({})

    def _step_work(self, width: int) -> float:
        """Multiplications in a step, roughly. Only a gradient at a snapshot is sure to be cached."""
        slots, full = self._description.state, 1 / (self.epoch_length or np.inf)
        for path in self._description.paths:
            resting = {((k, 1),) for k, op in enumerate(path.operations) if op.name in epochs.sources(slots)}
            moving = [
                op for op in path.operations if op.is_gradient and not op.sample and not resting.issuperset(op.at)
            ]
            full += value_at(path.probability, 1) * len(moving)
        return width + full * (self.problem.entries or 0)

    @property
    def state(self) -> State:
        state: State = {name: self._vector(self._registers[name]).copy() for name in self._description.state}
        for name, register in self._tables.items():
            slot, entries = self._description.state[name], self._vector(register).copy()
            if not self._keeps_slopes[name]:
                entries = entries.reshape(self.problem.n, -1)
            state[name] = StoredGradients(self.problem, slot.block, value_at(slot.shift, 1), entries, state[name])
        return state

    def _take(self, count: int) -> None:
        scales = self._scale(np.arange(self.steps, self.steps + count))
        schedule = choose(self._description, self._coins.random((count, most_coins(self._description))), scales)
        if self.epoch_length:
            ends = np.arange(self.epoch_length - self._position, count + 1, self.epoch_length)
            schedule, scales = (
                np.insert(schedule, ends, self._next_epoch),
                np.insert(scales, ends, 1 / self.epoch_length),
            )
        self._run(schedule, scales)

    def _run(self, routines: Array | Sequence[int], scales: Array | None = None, rows: Array | None = None) -> None:
        schedule = np.asarray(routines)
        if rows is None:
            drawn = self._sampler.draw(self._program.routines["samples"][schedule].sum(), self.batch)
            rows = np.stack([drawn["x"], drawn["y"]])
        scales = np.ones(len(schedule)) if scales is None else scales
        self._work += interpret(self._program, self._memory, self._model, self._penalty, schedule, scales, rows)

    def _vector(self, register: int) -> Array:
        start, end, _ = self._memory.registers[register]
        return self._memory.numbers[start:end]

    def _iterates(self) -> list[int]:
        return [self._registers[name] for name in epochs.iterates(self._description.state).values()]

    def _point(self) -> Point:
        return tuple(self._vector(register).copy() for register in self._iterates())

    def _restart(self, point: Point) -> None:
        self._memory.clock[0] += 1
        for register, vector in zip(self._iterates(), point, strict=True):
            self._vector(register)[:] = vector
            self._memory.registers["stamp"][register] = self._memory.clock[0]
        self._run([self._reset])
