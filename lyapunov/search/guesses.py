"""Where the tuning starts: the orders of magnitude that the theory suggests."""

from fractions import Fraction
from typing import cast

from ..certificates.numbers import shorten
from ..checker.probing import arbitrary_values, probe
from ..guarantees.claim import Claim
from ..guarantees.guarantee import Chaining
from ..kernel.algebra import Vector
from ..kernel.domains import at_full_scale
from ..kernel.recording import describe
from ..language.declarations import Direction, Estimate, Probability, Ratio, Table
from ..language.method import Method
from ..language.numbers import Exact, Number
from .classes import advice_for
from .classes.advice import Sampling
from .classes.visits import GRADIENTS
from .question import Question

_POWERS_OF_L = {"distance": 0, "residual": 0, "gap": 1, "gradient": 2, "primal-gradient": 2, "gradient-mapping": 2}


def magnitude(number: Number) -> float:
    """For a range of steps, that at the largest."""
    return abs(float(at_full_scale(number)))


def first_guess(question: Question, always_noisy: bool = False) -> dict[str, Exact]:
    """The pins, and a value for each other parameter of the method and for N or the growth.

    A method that refreshes at every step has no noise, but a proof that is `always_noisy` pays for it even then.
    """
    method, guess, advice = question.method, dict(question.pins), advice_for(question.setting)
    n, batch = advice.constants.get("n", 1.0), float(guess.get("batch", 1))
    last_iterate = question.guarantee.varies
    length = max(1, round(shorten(advice.epoch_length(last_iterate) / batch, 3)))
    of_loop: dict[str, Exact] = {"growth": Fraction(2), "N": length}
    for name in of_loop.keys() & question.guarantee.loop_parameters:
        guess.setdefault(name, of_loop[name])
    for name in method.named(Probability):
        guess.setdefault(name, shorten(min(0.5, advice.refreshes * batch / n), 3))
    rarest = min((float(guess[name]) for name in method.named(Probability)), default=1 / n)
    period = float(guess.get("N", 1 / rarest))
    stale = period if probe(method).samples and (period > 1 or always_noisy) else 0.0
    # An estimate is corrected at every step, a snapshot is not, and a table does not record where it was filled.
    drift = 1 / 2 if method.named(Estimate) else 1 if method.named(Table) else 2 / 3
    sampling = Sampling(stale, batch, drift, last_iterate)
    steps = advice.steps(sampling, {block: float(guess[name]) for name, block in method.steps.items() if name in guess})
    for name in method.steps:
        guess.setdefault(name, shorten(steps[_role(method, name)], 3))
    for name in method.named(Ratio):
        moves_centre = method.smoothing and _role(method, name) == "centre"
        guess.setdefault(name, shorten(steps["centre"] / steps["smoothing"], 3) if moves_centre else Fraction(1, 4))
    return guess


def _role(method: Method, step: str) -> str:
    """The block of a step. In a smoothed method it may be the smoothing, or move only the centre."""
    if not method.smoothing or step == method.smoothing:
        return "smoothing" if method.smoothing else method.steps[step]
    values = arbitrary_values(method)
    paths = (describe(method, values | {step: values[step] * times}).paths[0] for times in (1, 2))
    before, after = ([path.result.get(name) for name in method.iterates.values()] for path in paths)
    return "centre" if before == after else method.steps.get(step, "")


def effective_steps(claim: Claim) -> dict[str, float]:
    """How far each block's iterate moves along a gradient, whatever the update calls its parameters."""
    method, trace, steps = claim.method, claim.trace, {}
    directions, curvature = method.named(Direction), advice_for(claim.setting).scales().curvature
    for block, name in method.iterates.items():
        moves = [cast(Vector, outcome.state[name]).terms for outcome in trace.outcomes]
        along = [c for move in moves for atom, c in move.items() if atom.kind in GRADIENTS or atom.name in directions]
        steps[block] = max(map(magnitude, along), default=1 / curvature[block])
    return steps


def step_rate(claim: Claim) -> float:
    """The least product of a step and its block's μ, which no rate without momentum can much exceed."""
    growth = advice_for(claim.setting).growth()
    return min(0.5, *(step * growth[block] for block, step in effective_steps(claim).items()))


def number_guess(claim: Claim) -> float:
    """Roughly the rate, or the constant of a mean, that these parameters might give."""
    guarantee, k = claim.guarantee, claim.known
    if guarantee.chaining is Chaining.AVERAGE:
        return 0.5 if guarantee.grows else 0.3
    if guarantee.chaining is Chaining.TELESCOPE:
        power = _POWERS_OF_L[claim.quantity] - _POWERS_OF_L[claim.start]
        if "mu_y" in k and not claim.setting.convex:  # y must follow x, which it does κ times more slowly
            return (
                2 * float(k["L_xy"] / k["mu_y"]) ** (3 if claim.method.smoothing else 2) / effective_steps(claim)["y"]
            )
        return 2 * advice_for(claim.setting).growth()["x"] ** power / step_rate(claim) ** max(1, power)
    if claim.method.smoothing:
        return step_rate(claim) * min(1, float(k["mu_g"] / k["L_xx"])) / 4
    # Nor can a rate exceed that at which the stalest part of the state is renewed.
    chances = [float(k[name]) / 2 for name in claim.method.named(Probability)]
    return min(step_rate(claim), 1 / claim.length, *chances, *(float(1 / k["n"]) for _ in claim.method.named(Table)))
