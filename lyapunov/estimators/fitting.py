"""A method at a certified step, run until the gap is known to be small."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from solvers.arrays import Array
from solvers.loops import LSvrg, Saga
from solvers.problems.duality import gap_bound
from solvers.problems.model import LinearModel
from solvers.problems.widening import up

from ..api.stored import stored_theorem
from ..certificates.certificate import Certificate

LOOPS = {"saga": Saga, "l-svrg": LSvrg}
# SAGA gains at most a factor e for each pass, however well conditioned the problem is. L-SVRG has no such limit, and is
# the faster of the two where there are this many times L/μ rows.
MANY_ROWS = 10
FIRST_ROUNDS = 4


class Fit(NamedTuple):
    x: Array
    gap_bound: float
    passes: int


def certificate_for(problem: LinearModel) -> Certificate:
    """The constants that it needs are the ridge and the longest row."""
    L = problem.component_smoothness or Fraction(1)  # Any L is true of rows of zeros.
    mu, n, kind = problem.ridge, problem.n, "-composite" if problem.composite else ""
    if not mu:
        return stored_theorem(f"saga-convex{kind}").at(L=L, n=n)
    if n * mu >= MANY_ROWS * L:
        return stored_theorem(f"l-svrg{kind}").at(L=L, mu=mu, n=n, p=up(mu / (3 * L)))
    return stored_theorem(f"saga{kind}").at(L=L, mu=mu, n=n, ridge=mu)


def run(problem: LinearModel, certificate: Certificate, tolerance: float, max_passes: int, seed: int) -> Fit:
    parameters = certificate.parameters
    runner = LOOPS[certificate.method](problem, parameters, seed)
    # A round is the time in which the stored gradients are renewed about once: 1/p steps, or n for a table.
    steps = math.ceil(1 / parameters["p"]) if "p" in parameters else problem.n
    rounds, previous = FIRST_ROUNDS, math.inf
    while True:
        for _ in range(rounds):
            runner.advance(steps)
            if runner.gradients >= max_passes * problem.n:
                break
        x, passes = runner.state["x"], runner.gradients // problem.n
        bound = gap_bound(problem, x)
        if bound <= tolerance or passes >= max_passes:
            return Fit(x, bound, passes)
        rounds = min(runner.steps // steps, _rounds_left(previous, bound, tolerance, rounds))
        previous = bound


def _rounds_left(previous: float, bound: float, tolerance: float, rounds: int) -> int:
    """A bound costs as much as a pass, so the next waits until the rate just seen would reach the tolerance."""
    if not 0 < tolerance < bound < previous < math.inf:
        return rounds
    return math.ceil(rounds * math.log(bound / tolerance) / math.log(previous / bound))
