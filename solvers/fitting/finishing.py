"""When a fit takes a Newton step in place of a round, and with how much work. This decides only its time."""

from __future__ import annotations

import math

from ..problems.quadratic import Operations, Solver
from .duality import Fitted
from .rounds import Rounds
from .sparse_kernels import fast_columns, fast_gram, fast_hessian_times

OPERATIONS = Operations(fast_columns, fast_gram, fast_hessian_times)
# A step may cost this share of the work so far, where a round costs about this many products with the Hessian.
SHARE, PRODUCTS = 1 / 2, 6
# Under an l1 norm a step takes about this many factorisations, as coefficients reach zero.
FACES = 8
# Another step follows at once if this one divided the bound by so much.
PRODUCTIVE = 10
# The quadratic model is seldom good enough to make a more accurate solution worth its cost.
ACCURACY = 1e-3


class Finishing:
    """A round gains about a digit of the gap. Near the minimiser, a Newton step doubles the digits."""

    def __init__(self, problem: Fitted) -> None:
        self._next = self._failures = 0
        # The bound grows as the square of the slope under a ridge, and in proportion to it under an l1 norm alone.
        self._power = 1 / 2 if problem.ridge else 1
        self._factorisations = 1 if problem.penalty is None else FACES

    def advance(self, rounds: Rounds, taken: int, goal: float) -> None:
        """Take one round or one Newton step towards a rough bound of `goal`."""
        # One Newton step about squares the relative gap.
        if taken < self._next or not rounds.rough_gap**2 < 4 * goal * rounds.value:
            return rounds.advance()
        before, budget, cost = rounds.rough_bound, SHARE * taken, rounds.hessian_cost(self._factorisations)
        solver = Solver(math.inf, operations=OPERATIONS)
        if cost > budget:
            # One short solve first takes to zero the small coefficients that are only the noise of the last round.
            iterations = (1, math.ceil(PRODUCTS * budget))
            needed = 0.8 * (goal / max(before, goal)) ** self._power
            solver = Solver(0, iterations, max(needed, ACCURACY), operations=OPERATIONS)
        rounds.take_newton_step(solver)
        if not rounds.rough_bound < before / PRODUCTIVE:
            self._failures += 1
            self._next = taken + 1 + math.ceil(self._failures * max(min(cost, budget), 1))
