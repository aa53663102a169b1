"""Stretches of a run, from one step to a restart, and all the outcomes of a short one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from ..errors import OutOfReach
from .stepping import Outcomes, State, Stepper

MAX_OUTCOMES = 32
# The entry of the state that sums x − x* over the iterates so far, where a loop takes their mean.
TOTAL = "sum of iterates"


@dataclass(frozen=True)
class Transition:
    outcomes: Callable[[Stepper, State], Outcomes]
    length = 1

    def moves(self) -> Iterator[Transition]:
        yield self

    def listed(self, run: Stepper, outcomes: Outcomes) -> Outcomes:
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

    def moves(self) -> Iterator[Transition]:
        for stage in self.stages:
            yield from stage.moves()

    def listed(self, run: Stepper, outcomes: Outcomes) -> Outcomes:
        visited = list(outcomes)
        for _ in range(self.count - 1 if self.anywhere else self.count):
            for stage in self.stages:
                outcomes = stage.listed(run, outcomes)
            visited += outcomes
        return [(p / self.count, state) for p, state in visited] if self.anywhere else outcomes


def certain(change: Callable[[Stepper, State], State]) -> Transition:
    return Transition(lambda run, state: [(Fraction(1), change(run, state))])


def _add_iterate(run: Stepper, state: State) -> State:
    return state | {TOTAL: state[TOTAL] + state[run.method.iterates["x"]] - run.f.centres[0]}


Stage = Transition | Repeat
STEP, RESET, ADD = Transition(Stepper.step), certain(Stepper.reset), certain(_add_iterate)


def epoch(N: int) -> Stage:
    return Repeat((Repeat((STEP,), N), RESET))


def restart(N: int, T: int) -> Stage:
    return Repeat((Repeat((epoch(N),), T, anywhere=True), Repeat((STEP,), N, anywhere=True), RESET))


def averaged_epoch(N: int) -> Stage:
    """N steps, and then a fresh start at the mean of the new iterates."""

    def start_at_mean(run: Stepper, state: State) -> State:
        return run.start({run.method.iterates["x"]: run.f.centres[0] + state[TOTAL] / N}) | {TOTAL: state[TOTAL] * 0}

    return Repeat((Repeat((STEP, ADD), N), certain(start_at_mean)))
