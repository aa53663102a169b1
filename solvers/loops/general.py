"""Any described method, compiled, on any built-in problem."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lyapunov.language.calls import full_gradients
from lyapunov.language.declarations import Direction
from lyapunov.language.loops import Loop
from lyapunov.language.step import Replay, Slot, StepDescription

from .. import costs
from ..description import State, choose, end_epoch, follow, value_at
from ..gradients import Point
from ..problems.base import Array, Problem
from ..problems.multinomial import Multinomial
from ..runner import Parameters, Seed
from .assembler import Assembler
from .compiled import CompiledLoop
from .interpreter import interpret
from .models import MODELS
from .tables import CompiledTable

# The coefficient t. The routine that ends an epoch is run with t = 1/(the epoch's length).
SCALE = (0.0, 1.0)


class Interpreted(CompiledLoop):
    """A step costs a few passes over the method's vectors, even where its row is sparse."""

    problems = tuple(kind for kind in MODELS if kind is not Multinomial)  # Its registers hold one slope for a row.
    _spans_epochs = True

    def __init__(self, problem: Problem, parameters: Parameters, seed: Seed, step: StepDescription, loop: Loop) -> None:
        self.loop, self._description = loop, step
        super().__init__(problem, parameters, seed)
        starts = self._starts(step)
        widths = {block: len(starts[name]) for block, name in step.iterates.items()}
        # The sums from which an epoch's means are taken are state too, under names that no argument can have.
        totals = {name: f"sum of {name}" for name in self._averaged(step)}
        sums = {total: Slot(Direction.kind, step.state[name].block) for name, total in totals.items()}
        assembler = Assembler({**step.state, **sums}, widths, self._model, problem.penalty is not None)
        self._assemble(assembler, totals)
        self._program, self._memory = assembler.program(), assembler.memory(self.batch)
        self._registers = assembler.registers
        self._tables = {name: (table.register, table.keeps_slopes) for name, table in assembler.tables.items()}
        # An entry with a slope of zero is the tilt, and so at first is the mean of such entries.
        means = (self._registers[name] for name, table in assembler.tables.items() if table.keeps_slopes)
        for register in (assembler.tilt, *means):
            self._vector(register)[: len(self._model.tilt)] = self._model.tilt
        self._restart(tuple(starts.values()))
        if self._tables:
            every_row = np.arange(problem.n).reshape(-1, 1)
            self._run(np.full(problem.n, self._fill), rows=np.stack([every_row, every_row]))
        passes = sum(min(map(value_at, chances)) for chances in full_gradients(step.map(value_at)))
        self._set_chunk(sum(widths.values()) + (passes + 1 / (self.epoch_length or np.inf)) * (problem.entries or 0))

    @classmethod
    def step_nanoseconds(cls, problem: Problem, parameters: Parameters) -> float:
        return super().step_nanoseconds(problem, parameters) + 150 + 2 * sum(costs.widths(problem))

    def _assemble(self, f: Assembler, totals: dict[str, str]) -> None:
        """Path k is routine k. Three more begin a run, end an epoch and fill the tables at one row."""
        step, state = self._description, f.state
        for path in step.paths:
            new = state | follow(path, f, state)
            f.end_routine(new | {total: state[total] + new[name] for name, total in totals.items()})
        self._start = f.end_routine(Replay(step.start, f, state).changed())

        means = {name: state[total] * SCALE for name, total in totals.items()}
        emptied = {total: state[total] * 0 for total in totals.values()}
        self._next_epoch = f.end_routine(end_epoch(step, self.loop, f, state, means) | emptied)

        fi, point = f.sample(), [state[name] for name in step.iterates.values()]
        self._fill = f.end_routine({name: table.store(fi, *point) for name, table in f.tables.items()})

    @property
    def state(self) -> State:
        state: State = {name: self._vector(self._registers[name]).copy() for name in self._description.state}
        for name, (register, keeps_slopes) in self._tables.items():
            slot, entries = self._description.state[name], self._vector(register).copy()
            if not keeps_slopes:
                entries = entries.reshape(self.problem.n, -1)
            state[name] = CompiledTable(self.problem, slot.block, value_at(slot.shift), entries, state[name])
        return state

    def _take(self, count: int) -> None:
        scales = self._scale(np.arange(self.steps, self.steps + count))
        schedule = choose(self._description, self._coins, scales)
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

    def _iterates(self) -> list[Array]:
        return [self._vector(self._registers[name]) for name in self._description.iterates.values()]

    def _point(self) -> Point:
        return tuple(map(np.copy, self._iterates()))

    def _restart(self, point: Point) -> None:
        """The routine computes all the state anew, so no stamp of the old iterates survives."""
        for iterate, vector in zip(self._iterates(), point, strict=True):
            iterate[:] = vector
        self._run([self._start])
