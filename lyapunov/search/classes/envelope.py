"""Advice for a game whose method is smoothed, so that its potential is made of the gaps of a Moreau envelope."""

from collections.abc import Iterator, Mapping
from math import sqrt

from ...classes import envelope_rules as rules
from ...classes import minimax_rules
from ...kernel import envelope
from ...kernel.trace import Trace, Unrolled
from ...language.declarations import Point
from ..substitution import Substitution
from .advice import Candidate, Sampling, Scales
from .minimax import MinimaxAdvice, lipschitz_facts
from .visits import GRADIENTS, Visits, read_places

PULL = 3.5  # about the best 1/τ, in units of L


def centre(trace: Trace) -> str:
    """The point towards which x is pulled: one at which no gradient is taken."""
    method, read = trace.method, {label for place in read_places(trace) for label in place}
    points = [name for name in method.named(Point) if method.block(name) == "x"]
    return next((name for name in points[1:] if name not in read), points[-1])


class EnvelopeAdvice(MinimaxAdvice):
    refreshes = 2

    def progress(self, trace: Trace) -> tuple[list[str], list[str]]:
        (x, y), z = trace.method.iterates.values(), centre(trace)
        return [f"P({z})", f"E({z},{y})", f"D({z},{y},{x})"], [z]

    def gap_facts(self, visits: Visits) -> Iterator[Candidate]:
        """Each gap is carried from the first place at which they are taken to every other."""
        if isinstance(visits.trace, Unrolled):  # a horizon has no potential, and so no use for the envelope
            yield from super().gap_facts(visits)
            return
        places = visits.places(envelope.INNER_GAP) or [(centre(visits.trace), *visits.home[::-1])]
        home = next((at for at in places if at[:0:-1] == visits.home), places[0])
        (z, y, x), others = home, [at for at in places if at != home]
        yield rules.envelope_gradient_bound, (z,), 0
        yield rules.envelope_growth, (z, y), 0
        yield rules.inner_growth, home, 0
        if not others:
            yield from _comparison(visits, z, y, x)
            return
        yield rules.envelope_pl, (z,), 0
        yield rules.envelope_dual_pl, (z, y), 0
        yield from ((rule, home, 0) for rule in (rules.envelope_response, rules.inner_slope))
        if (x,) in visits.places("primal-gradient"):
            yield from ((rule, (x, y), 0) for rule in (minimax_rules.growth, minimax_rules.y_pl))
        for other in others:
            yield rules.envelope_descent, (z, other[0]), 0
            yield rules.envelope_ascent, (z, y, *other[:2]), 0
            yield rules.inner_descent, home + other, 0
        yield from lipschitz_facts(*([(x, y), *visits.places(*GRADIENTS, block=block)] for block in "xy"))

    def substitution(self, trace: Trace) -> Substitution:
        """In a step, x is far nearer to the response than to the centre, and the pull nearly cancels its gradient."""
        z, x, y = (trace.points[name] for name in (centre(trace), *trace.method.iterates.values()))
        f, (own,) = trace.f, (z - trace.space.optimum["x"]).terms
        (slope,) = f.grad_x(x, y).terms
        return Substitution({own: x - f.envelope.response(z, y), slope: f.grad_x(x, y) + (x - z) / f.envelope.tau})

    @property
    def _coupling(self) -> float:
        """The share of the pull that the answer of y leaves to x."""
        k = self.constants
        return min(1.0, k["mu_y"] * k["L_xx"] / k["L_xy"] ** 2)

    def scales(self) -> Scales:
        k, plain, L, mu = self.constants, super().scales(), self.constants["L_xx"], self.growth()["x"]
        far = sqrt(mu) / L  # how far the centre is from x, where P − min g is 1
        near = far * sqrt(self._coupling)
        gaps = {envelope.GAP: 1.0, envelope.DUAL_GAP: L * far**2, envelope.INNER_GAP: L * near**2}
        gaps |= {"primal-gap": 1.0, "dual-gap": 1.0}
        distance, gradient = {"x": far, "y": near * L / k["L_xy"]}, {"x": L * near, "y": k["L_xy"] * near}
        curvature = {"x": PULL * L, "y": k["L_yy"]}
        vectors = {envelope.LAG: far, envelope.GRADIENT: far * curvature["x"]}
        return Scales(distance, gradient, gaps, curvature, plain.lipschitz, plain.variance, vectors=vectors)

    def steps(self, sampling: Sampling, pinned: Mapping[str, float]) -> dict[str, float]:
        """These are near the best, which sit on a cliff that the tuner follows only slowly."""
        k, noise = self.constants, 1.1 * sampling.stale**sampling.drift / sqrt(sampling.batch)
        L, L_y = k["L_xx"], k["L_yy"] + k["L_xy"] ** 2 / k["L_xx"]
        x = 1 / (12 * L + noise * sqrt(max(k.get("v_xx", 0), k.get("v_yx", 0) * 2 * L / L_y)))
        y = min(0.93 * x * (L / k["L_xy"]) ** 2, 1 / (6 * L_y + noise * sqrt(k.get("v_yy", 0))))
        tau = 1 / (L * (PULL + 2 * sqrt(self._coupling)))
        return {"x": x, "y": y, "centre": 0.75 * y * k["mu_y"] * tau, "smoothing": tau}


def _comparison(visits: Visits, z: str, y: str, x: str) -> Iterator[Candidate]:
    """Sets the gaps beside A and B. A fact about a gradient that nothing else bounds would leave no margin."""
    in_y = visits.places(*GRADIENTS, block="y")
    if visits.places("primal-gap") or in_y:
        yield from ((rule, (z, y, x), 0) for rule in rules.PAYOFF)
        yield from ((rule, (z, x), 0) for rule in (rules.envelope_above, rules.envelope_below))
        yield from ((minimax_rules.y_gradient_bound, at, 0) for at in in_y)
    if z == x:  # as a run begins
        yield rules.inner_slope, (z, y, x), 0
        yield minimax_rules.primal_gradient_bound, (x,), 0
        yield minimax_rules.growth, (x, y), 0
