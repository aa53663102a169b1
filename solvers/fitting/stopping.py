"""When a fit bounds its gap, where, and with which bound. This decides only its time, never what is claimed."""

from __future__ import annotations

import math

import numpy as np

from ..arrays import Array
from .duality import Fitted, active, gap_bound
from .rounds import Rounds

# However slow the progress, the gap is bounded once the rounds have doubled and grown by this many.
PATIENCE = 50
# About how many digits of the gap the rounds have gained by the time that it is first bounded.
DIGITS = 7


class Stopping:
    """The cheap bound corrects only the intercepts. The tight one, at most twice the gap, needs the Hessian."""

    def __init__(self, problem: Fitted, tolerance: float, max_rounds: int, rank: int | None) -> None:
        self._problem, self._tolerance, self._max_rounds, self._rank = problem, tolerance, max_rounds, rank
        # What each bound waits for: the cheap one a rough value of itself, and the tight one a round that gains little.
        self.rough_goal, self._gain_goal = 0.9 * tolerance, tolerance
        self.latest = min(PATIENCE, max_rounds)

    def is_due(self, rounds: Rounds, taken: int) -> bool:
        rough = rounds.rough_bound
        if taken >= self.latest or rough < self.rough_goal or not rounds.residual:
            return True
        return abs(rounds.gain) < self._gain_goal and self._pays(rounds, rough, taken)

    def bound(self, rounds: Rounds, x: Array, taken: int) -> float:
        problem, rough = self._problem, rounds.rough_bound
        bound = rough
        if is_cheap := rough <= self._tolerance or not self._pays(rounds, rough, taken):
            bound = gap_bound(problem, x, problem.intercepts)
        # A bound so far above its rough value is all allowance for rounding, which no number of rounds would lower.
        is_stuck = bound > max(self._tolerance, 100 * rough)
        if not is_cheap or self._pays(rounds, math.inf if is_stuck else bound, taken):
            bound = min(bound if is_cheap else np.inf, gap_bound(problem, x, active(problem, x), self._rank))
        shortfall = np.clip(self._tolerance / bound, 1e-4, 0.5) if bound else 1.0
        self.rough_goal = min(self.rough_goal, rough * shortfall)
        self._gain_goal = min(self._gain_goal, abs(rounds.gain) * shortfall)
        self.latest = min(2 * taken + PATIENCE, self._max_rounds)
        return bound

    def _pays(self, rounds: Rounds, cheap: float, taken: int) -> bool:
        """Whether the tight bound costs less than the rounds that the cheap one would still need."""
        if cheap <= self._tolerance:
            return False
        digits = math.log10(cheap / self._tolerance) if self._tolerance else math.inf
        return rounds.hessian_cost() <= max(taken, DIGITS) * min(digits / DIGITS, 20)
