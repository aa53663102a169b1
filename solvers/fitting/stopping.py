"""When a fit bounds its gap, where, and with which bound. This decides only its time, never what is claimed."""

from __future__ import annotations

import math

import numpy as np

from ..arrays import Array
from .duality import Fitted, active, after_newton_step, gap_bound
from .rounds import Rounds

# However slow the progress, the gap is bounded once the rounds have doubled and grown by this many.
PATIENCE = 50
# The most coordinates in the Newton step of the tight bound.
MAX_STEPPED = 4000
# About how many digits of the gap the rounds have gained by the time that it is first bounded.
DIGITS = 7
# Once a round gains less than this many times the tolerance, one Newton step is likely to gain all the rest.
NEAR = 1000


class Stopping:
    """The cheap bound corrects only the intercepts. The tight one, at most twice the gap, needs the Hessian."""

    def __init__(self, problem: Fitted, tolerance: float, max_rounds: int, rank: int | None) -> None:
        self._problem, self._tolerance, self._max_rounds, self._rank = problem, tolerance, max_rounds, rank
        # What each bound waits for: the cheap one a rough value of itself, and the tight one a round that gains little.
        self._rough_goal, self._gain_goal = 0.9 * tolerance, tolerance
        self.latest = min(PATIENCE, max_rounds)
        self._may_finish = problem.penalty is None  # A Newton step would cross the kinks of an l1 norm.

    def is_due(self, rounds: Rounds, x: Array, taken: int) -> bool:
        rough = rounds.rough_bound
        if taken >= self.latest or rough < self._rough_goal or not rounds.residual:
            return True
        return abs(rounds.gain) < self._gain_goal and self._pays(rounds, x, rough, taken)

    def finish(self, rounds: Rounds, x: Array, taken: int) -> tuple[Array, float] | None:
        """A point within the tolerance and its bound, if one Newton step finds it. That is tried once, where cheap."""
        problem = self._problem
        if self._may_finish and abs(rounds.gain) < NEAR * self._tolerance and 4 * self._cost(rounds, x) <= taken:
            self._may_finish, x = False, after_newton_step(problem, x, self._rank)
            for stepped in (problem.intercepts, active(problem, x)):
                if (bound := gap_bound(problem, x, stepped, self._rank)) <= self._tolerance:
                    return x, bound
        return None

    def bound(self, rounds: Rounds, x: Array, taken: int) -> float:
        problem, rough = self._problem, rounds.rough_bound
        bound = rough
        if is_cheap := rough <= self._tolerance or not self._pays(rounds, x, rough, taken):
            bound = gap_bound(problem, x, problem.intercepts)
        if not is_cheap or self._pays(rounds, x, bound, taken):
            bound = min(bound if is_cheap else np.inf, gap_bound(problem, x, active(problem, x), self._rank))
        shortfall = np.clip(self._tolerance / bound, 1e-4, 0.5) if bound else 1.0
        self._rough_goal = min(self._rough_goal, rough * shortfall)
        self._gain_goal = min(self._gain_goal, abs(rounds.gain) * shortfall)
        self.latest = min(2 * taken + PATIENCE, self._max_rounds)
        return bound

    def _pays(self, rounds: Rounds, x: Array, cheap: float, taken: int) -> bool:
        """Whether the tight bound costs less than the rounds that the cheap one would still need."""
        if cheap <= self._tolerance:
            return False
        digits = math.log10(cheap / self._tolerance) if self._tolerance else math.inf
        return self._cost(rounds, x) <= max(taken, DIGITS) * min(digits / DIGITS, 20)

    def _cost(self, rounds: Rounds, x: Array) -> float:
        """That of the Hessian of the active coordinates, in rounds."""
        problem, rows = self._problem, rounds.rows
        size = problem.outputs * active(problem, x).reshape(problem.outputs, -1).any(axis=0).sum()
        if size > MAX_STEPPED:
            return math.inf
        # In nanoseconds, roughly.
        entries, factorising = problem.outputs * rows.size, size**2 * (size / 25 + 25)
        if isinstance(rows, np.ndarray):
            return float((problem.n * size**2 / 12 + factorising) / (2 * entries + 1e6))
        return float((entries**2 / problem.n + factorising) / (15 * entries + 1e6))
