"""How large each vector and value naturally is in a proof.

Measured in these units, the entries of the program are all near 1. Unscaled they span κ³n, and a solver reports
success on false statements.
"""

from math import sqrt

from ..guarantees.claim import Claim
from ..kernel.algebra import Atom, Value, Vector
from ..kernel.domains import Polynomial
from ..language.declarations import Direction, Step
from ..language.numbers import Number


def magnitude(number: Number) -> float:
    """For a range of steps, that at the largest."""
    return abs(float(sum(number.powers) if isinstance(number, Polynomial) else number))


class Sizes:
    def __init__(self, claim: Claim) -> None:
        self._claim, self._trace = claim, claim.trace
        k = {name: float(value) for name, value in claim.known.items()}
        self._capped = False
        self._variance: dict[str, float]
        if claim.method.minimax:
            self._for_minimax(k)
        else:
            self._for_minimisation(k)
        self._variance = {pair: v / k["batch"] for pair, v in self._variance.items()}
        # Noise of this size costs as much in a step as the gradient gains.
        self._tolerable = {b: g / sqrt(min(1, self._step(b) * self._curvature[b])) for b, g in self.gradient.items()}
        sigma2 = {"x": k["sigma2"] / k["batch"], "y": k["sigma2_y"] / k["batch"]}
        self._values["one"] = min((t**2 / sigma2[b] for b, t in self._tolerable.items() if sigma2[b]), default=1.0)
        self._lags: dict[str, float] = {}

    def _for_minimisation(self, k: dict[str, float]) -> None:
        mu, L = k.get("mu", k["L_f"]), k["L_f"]
        self.distance, self.gradient = {"x": 1.0}, {"x": sqrt(mu * L)}
        self._values, self._curvature = {"gap": mu}, {"x": L}
        self._lipschitz, self._variance = {"xx": L}, {"xx": k["L"] ** 2}
        # The noise of convex components is bounded by the gap, however far apart the points are.
        self._capped = k["m_i"] >= 0
        self._convex_noise = sqrt(mu * k["L"] / k["batch"])

    def _for_minimax(self, k: dict[str, float]) -> None:
        if "strongly-convex-strongly-concave" in self._claim.setting.names:
            self.distance, self.gradient = {"x": 1.0, "y": 1.0}, {"x": k["L"], "y": k["L"]}
            self._values = {"primal-gap": k["L_g"], "dual-gap": k["L_g"]}
        else:
            self.gradient = {"x": 1.0, "y": k["mu_y"] / k["L_xy"]}
            self.distance = {"x": 1 / k["mu_g"], "y": 1 / k["L_xy"]}
            self._values = {"primal-gap": 1 / (2 * k["mu_g"]), "dual-gap": k["mu_y"] / (2 * k["L_xy"] ** 2)}
        self._curvature = {"x": max(k["L_g"], k["L_xx"]), "y": k["L_yy"]}
        self._lipschitz = {"xx": k["L_xx"], "xy": k["L_xy"], "yx": k["L_xy"], "yy": k["L_yy"]}
        self._variance = {pair: k.get(f"v_{pair}", 0.0) for pair in self._lipschitz}

    def _step(self, block: str) -> float:
        steps = [
            float(self._claim.parameters[p]) for p, kind in self._claim.method.parameters.items() if kind == Step(block)
        ]
        return max(steps, default=1 / self._curvature[block])

    def whole(self, item: Atom | Value) -> float:
        """The size of something that is not measured from a neighbour."""
        if isinstance(item, Value):
            return self._values[item.kind]
        if item.kind == "state" and isinstance(self._claim.method.state[item.name], Direction):
            return self.lag(item.name)
        if item.kind in ("state", "optimum"):
            return self.distance[item.block]
        if item.kind == "noise" and "variance" in self._claim.setting.names:
            return self._tolerable[item.block]
        return self._convex_noise if self._capped and item.centred else self.gradient[item.block]

    def lag(self, name: str) -> float:
        """How far a snapshot or a second point trails the iterate, or how large a direction grows."""
        if name not in self._lags:
            method, trace = self._claim.method, self._trace
            block, direction = method.block(name), isinstance(method.state[name], Direction)
            own, push, kept = trace.space.atom("state", block, name=name), 0.0, 0.0
            for outcome in trace.outcomes:
                after = outcome.state[name] - (0 if direction else outcome.state[method.iterates[block]])
                push += float(outcome.probability) * self._drift(after)
                kept += float(outcome.probability) * magnitude(after.terms.get(next(iter(own.terms)), 0))
            size = push / max(1 - kept, 1 / self._claim.parameters.get("N", 1e18)) or self.distance[block]
            if not direction and not self._capped:
                rates = {b: sqrt(self._variance[b + block]) for b in self.gradient if trace.samples}
                size = min([size, *(self._tolerable[b] / rate for b, rate in rates.items() if rate)])
            self._lags[name] = size if direction else min(size, self.distance[block])
        return self._lags[name]

    def _drift(self, vector: Vector) -> float:
        return (
            sum(magnitude(c) for atom, c in vector.terms.items() if atom.kind == "gradient")
            * self.gradient[vector.block]
        )

    def change(self, item: Atom | Value, moves: dict[str, tuple[float, float]]) -> float:
        """How much a gradient, a noise or a value changes when each block moves by (mean, root mean square)."""
        if isinstance(item, Value):
            return sum(self.gradient[b] * mean + self._curvature[b] * rms**2 for b, (mean, rms) in moves.items())
        if item.kind == "primal-gradient":
            return self._curvature["x"] * moves["x"][1]
        if not item.centred:
            return sum(self._lipschitz[item.block + b] * rms for b, (_, rms) in moves.items())
        size = sqrt(sum(self._variance[item.block + b] * rms**2 for b, (_, rms) in moves.items()))
        return min(size, self._convex_noise) if self._capped else size or self._tolerable[item.block]
