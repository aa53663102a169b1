"""The outer loops and the random draws, which the plain driver and the compiled loops share."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from lyapunov.language.loops import AveragedEpochs, Epochs, GrowingEpochs, Loop, Steps
from lyapunov.language.step import StepDescription

from . import costs
from .description import State
from .errors import InputError, Numeral, exact, whole
from .gradients import Point
from .problems.base import Array, Problem
from .sampling import RowSampler

Parameters = Mapping[str, Numeral | None]
Seed = int | Sequence[int] | np.random.SeedSequence | None
Count = TypeVar("Count", float, Array)

# Past this size a run has diverged. Squares of smaller numbers are still finite.
DIVERGED = 1e100


def required(parameters: Parameters, name: str) -> Numeral:
    if (value := parameters.get(name)) is None:
        raise InputError(f"the parameter {name} is missing")
    return value


class Runner(ABC):
    """A seeded run that can be advanced, pickled and advanced again, with the same result as in one go.

    `parameters` may hold more than the method needs. A run of epochs restarts if, and only if, it holds a `T`.
    """

    loop: Loop
    # The most steps taken before control returns to Python and divergence is looked for.
    _chunk: int
    # Whether `_take` ends epochs itself, which pays when they are only a few steps long.
    _spans_epochs = False
    _batches_tables = False  # whether it can store a whole mini-batch in a table
    numbers_sent = 0.0  # by each node, where there are nodes or a compressor

    def __init__(self, problem: Problem, parameters: Parameters, seed: Seed = 0) -> None:
        self.problem = problem
        self.parameters = {name: value for name, value in parameters.items() if value is not None}
        self.batch = whole("batch", self.parameters.get("batch", 1))
        self.steps = self.periods = self.epoch_length = self._position = self._restart_every = 0
        self._work = 0  # component gradients, counting each block's part as one
        self.diverged = False
        self._decay = float(exact("decay", self.parameters.get("decay", 0)))
        # Whether the next snapshot is the mean of the new iterates, and not the last of them.
        self.averages = isinstance(self.loop, GrowingEpochs | AveragedEpochs)
        grows = self.loop == GrowingEpochs()
        if self.loop != Steps():
            if self._decay:
                raise InputError("diminishing steps (decay) are for methods without epochs")
            length = "m0" if grows else "N"
            self.epoch_length = whole(length, required(parameters, length))
        if isinstance(self.loop, Epochs) and "T" in self.parameters:
            self._restart_every = whole("N·T", self.epoch_length * whole("T", self.parameters["T"]))
        self._growth = exact("growth", required(parameters, "growth"), positive=True) if grows else 0
        try:
            # One stream for each kind of draw, so that drawing a block of one kind does not shift the others.
            rows, self._coins, self._restarts = np.random.default_rng(seed).spawn(3)
        except (TypeError, ValueError):
            raise InputError(f"the seed must be a non-negative whole number, not {seed!r}") from None
        self._sampler = RowSampler(problem, rows)

    @classmethod
    def step_nanoseconds(cls, problem: Problem, parameters: Parameters) -> float:
        """Roughly what a step takes, beyond its gradients. This is for a step in Python."""
        return 5 * costs.PYTHON_CALL + 5 * sum(costs.widths(problem))

    @property
    @abstractmethod
    def state(self) -> State:
        """A copy of the state, by the names of the update's arguments. A table has `mean()` and `spread(*point)`."""

    @property
    def gradients(self) -> int:
        """Component gradients so far. The x and y parts of one are a half each, and a full gradient is n."""
        return self._work // len(self.problem.points(self.problem.start))

    def advance(self, periods: int = 1) -> None:
        """Run that many more steps, epochs or restarts, whichever is outermost. It stops early if `diverged`."""
        periods = whole("the number of periods", periods, least=0)
        with np.errstate(over="ignore", invalid="ignore"):
            if self._restart_every or self._growth:
                take_period = self._restart_period if self._restart_every else self._growing_epoch
                goal = self.periods + periods
                while self.periods < goal and not self.diverged:
                    take_period()
                    self.periods += 1
            else:
                length = self.epoch_length or 1
                self.take_steps(periods * length - self._position)
                self.periods = self.steps // length

    def _restart_period(self) -> None:
        chosen = int(self._restarts.integers(self._restart_every))
        self.take_steps(chosen)
        point = self._point()
        self.take_steps(self._restart_every - chosen)
        if not self.diverged:
            self._restart(point)

    def _growing_epoch(self) -> None:
        self.take_steps(self.epoch_length - self._position)
        self.epoch_length = math.ceil(self._growth * self.epoch_length)

    def take_steps(self, steps: int) -> None:
        """Single steps, to look inside an epoch. They make no restart, and do not lengthen a growing epoch."""
        while steps > 0 and not self.diverged:
            count = min(steps, self._chunk)
            ends_epochs = self.epoch_length and not self._spans_epochs
            if ends_epochs:
                count = min(count, self.epoch_length - self._position)
            self._take(count)
            steps -= count
            self.steps += count
            if self.epoch_length:
                self._position = (self._position + count) % self.epoch_length
            if ends_epochs and not self._position:
                self._end_epoch()
            self.diverged = not all(np.abs(part).max() < DIVERGED for part in self._point())

    def _starts(self, step: StepDescription) -> dict[str, Array]:
        """The start of each iterate, if a method with this step can run here."""
        starts = dict(zip("xy", self.problem.points(self.problem.start), strict=False))
        if step.iterates.keys() != starts.keys():
            raise InputError(f"the method's blocks are {list(step.iterates)}, the problem's {list(starts)}")
        if step.start.stores:
            self._allow_table()
        return {name: starts[block] for block, name in step.iterates.items()}

    def _averaged(self, step: StepDescription) -> list[str]:
        """The points whose mean over an epoch is needed."""
        sources = (slot.source for slot in step.state.values() if slot.source)
        return sorted({*step.iterates.values(), *sources}) if self.averages else []

    def _allow_table(self) -> None:
        if self.batch > (self.problem.n if self._batches_tables else 1):
            raise InputError("with a table, a mini-batch is of distinct rows, and a compiled loop takes none")
        if self.problem.chances is not None:
            raise InputError("a method with a table takes no importance sampling")

    def _step_size(self, name: str) -> float:
        return float(exact(name, required(self.parameters, name), positive=True))

    def _scale(self, step: Count) -> Count:
        """t_k, by which diminishing step sizes are multiplied at step k = 0, 1, …"""
        return 2 / (2 + self._decay * step)

    @abstractmethod
    def _take(self, count: int) -> None: ...

    @abstractmethod
    def _point(self) -> Point:
        """The current iterate of each block, which later steps leave alone."""

    def _end_epoch(self) -> None:
        raise NotImplementedError

    def _restart(self, point: Point) -> None:
        raise NotImplementedError
