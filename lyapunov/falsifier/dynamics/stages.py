"""Stretches of a run, from one step to a restart, and all the outcomes of a short one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from ..errors import OutOfReach
from .stepping import Outcomes, Run, State

MAX_OUTCOMES = 32
# The entry of the state that sums x − x* over the iterates so far, where a loop takes their mean.
TOTAL = "sum of iterates"


@dataclass(frozen=True)
class Move:
    outcomes: Callable[[Run, State], Outcomes]
    length = 1

    def moves(self) -> Iterator[Move]:
        yield self

    def listed(self, run: Run, outcomes: Outcomes) -> Outcomes:
        """Every state that can follow, with its probability."""
        if len(outcomes) > MAX_OUTCOMES:
            raise OutOfReach
        return [(p * q, after) for p, state in outcomes for q, after in self.outcomes(run, state)]


@dataclass(frozen=True)
class Repeat:
    """The stages in turn, `count` times; or with `anywhere`, a number of times drawn from 0 to count − 1."""

    stages: tuple[Stage, ...]
    count: int = 1
    anywhere: bool = False

    @property
    def length(self) -> int:
        return self.count * sum(stage.length for stage in self.stages)

    def moves(self) -> Iterator[Move]:
        for stage in self.stages:
            yield from stage.moves()

    def listed(self, run: Run, outcomes: Outcomes) -> Outcomes:
        visited = list(outcomes)
        for _ in range(self.count - self.anywhere):
            for stage in self.stages:
                outcomes = stage.listed(run, outcomes)
            visited += outcomes
        return [(p / self.count, state) for p, state in visited] if self.anywhere else outcomes


def certain(change: Callable[[Run, State], State]) -> Move:
    return Move(lambda run, state: [(Fraction(1), change(run, state))])


def _add_iterate(run: Run, state: State) -> State:
    vectors = run.vectors(state)
    return state | {TOTAL: vectors[TOTAL] + vectors[run.method.iterates["x"]] - run.f.optima[0]}


Stage = Move | Repeat
STEP, RESET, ADD = Move(Run.step), certain(Run.reset), certain(_add_iterate)


def scaled_step(scale: Fraction) -> Move:
    return Move(lambda run, state: run.step(state, scale))


def epoch(N: int) -> Stage:
    return Repeat((Repeat((STEP,), N), RESET))


def restart(N: int, T: int) -> Stage:
    return Repeat((Repeat((epoch(N),), T, anywhere=True), Repeat((STEP,), N, anywhere=True), RESET))
