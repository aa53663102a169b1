"""Advice for games: monotone ones by their distance to the saddle point, and the rest by the gaps A and B."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import inf, sqrt

from ...classes import minimax_rules as rules
from ...classes.minimisation_rules import subgradient
from ...classes.rules import Rule
from ...language.oracle import F
from .advice import Advice, Candidate, Sampling, Scales
from .visits import GRADIENTS, Place, Visits

_PAIRS = ("xx", "xy", "yx", "yy")


class MinimaxAdvice(Advice):
    table_rule = rules.table_spread

    def gradient(self, block: str, at: Place) -> str:
        return f"grad_{block}({','.join(at)})"

    def values(self, home: Place, others: Sequence[Place]) -> list[str]:
        return [] if self.setting.convex else ["A", "B"]

    @property
    def looks_ahead(self) -> bool:
        """Without monotonicity, two places are compared one block at a time, through a third."""
        return self.setting.convex

    @property
    def common_quantity(self) -> str:
        return "distance" if self.setting.linear and self.setting.convex else super().common_quantity

    def facts(self, visits: Visits) -> Iterator[Candidate]:
        yield from self.gap_facts(visits)
        for block, rule in ("x", subgradient), ("y", rules.y_subgradient):
            yield from ((rule, pair, 0) for pair in visits.proximal_pairs(block))
        for block, noise, variance in ("x", rules.x_noise, rules.x_variance), ("y", rules.y_noise, rules.y_variance):
            for sample in visits.samples:
                noisy = visits.places(F.drawn, block=block, sample=sample)
                yield from ((noise, a, sample) for a in noisy)
                bounded = [a for a in noisy if self.setting.convex or a != visits.optimum]
                yield from ((variance, a + b, sample) for a, b in visits.pairs(bounded))

    def gap_facts(self, visits: Visits) -> Iterator[Candidate]:
        if self.setting.convex:
            yield from _monotone(visits)
        if not self.setting.convex or len(visits.places("dual-gap")) > 1:
            yield from _two_sided(visits)

    def scales(self) -> Scales:
        k = self.constants
        lipschitz = {"xx": k["L_xx"], "xy": k["L_xy"], "yx": k["L_xy"], "yy": k["L_yy"]}
        variance = {pair: k.get(f"v_{pair}", 0.0) for pair in _PAIRS}
        curvature = {"x": max(k.get("L_g", 0.0), k["L_xx"]), "y": k["L_yy"]}
        if self.setting.convex:
            values = dict.fromkeys(("primal-gap", "dual-gap"), curvature["x"]) | {"penalty-gap": k["L"]}
            return Scales({"x": 1.0, "y": 1.0}, {"x": k["L"], "y": k["L"]}, values, curvature, lipschitz, variance)
        mu = self.growth()["x"]
        distance = {"x": 1 / mu, "y": 1 / k["L_xy"]}
        values = {"primal-gap": 1 / (2 * mu), "dual-gap": k["mu_y"] / (2 * k["L_xy"] ** 2)}
        return Scales(distance, {"x": 1.0, "y": k["mu_y"] / k["L_xy"]}, values, curvature, lipschitz, variance)

    def growth(self) -> dict[str, float]:
        k = self.constants
        if self.setting.linear:
            return {"x": k["mu_g"], "y": k["mu_y"]}
        return {"x": k["L"], "y": k["L"]} if self.setting.convex else {"x": k["L_xx"], "y": k["mu_y"]}

    def epoch_length(self, last_iterate: bool) -> float:
        return self.constants.get("n", 1) / 4

    def steps(self, sampling: Sampling, pinned: Mapping[str, float]) -> dict[str, float]:
        """Each step is at most the reciprocal of the curvature, and of what the noise adds to it."""
        k, mu, stale, batch = self.constants, self.growth(), sampling.stale, sampling.batch
        curvature, coupling = self.scales().curvature, (mu["y"] / k["L_xy"]) ** 2
        load = dict(curvature)
        if self.setting.noisy:
            load["x"] += curvature["x"] * (k["v_A"] / mu["x"] + k["v_B"] / mu["y"] * coupling) / batch
            load["y"] += curvature["y"] * (k["v_B_y"] / mu["y"] + k["v_A_y"] / mu["x"] / coupling) / batch
        elif stale:
            for block, weight in ("x", 2), ("y", 1.5):
                noise = sqrt(k[f"v_{block}{block}"] / batch)
                load[block] += weight * stale**sampling.drift * (noise**2 * curvature[block]) ** (1 / 3)
        if self.setting.convex:
            step = min(0.5 / k["L"], 1 / load["y"], 1 / (k["L"] * sqrt(stale or 1)))
            return {"x": step, "y": step}
        beta = pinned.get("y") or min(1 / load["y"], 4 * pinned.get("x", inf) / coupling)
        share = 0.6 if stale > 1 and not self.setting.noisy and sampling.drift > 1 / 2 else 0.3
        return {"x": min(1 / load["x"], share * beta * coupling), "y": beta}


def _monotone(visits: Visits) -> Iterator[Candidate]:
    for a, b in visits.pairs([*visits.places(*GRADIENTS, "dual-gap"), visits.optimum]):
        yield rules.monotone, a + b, 0
        yield rules.lipschitz, a + b, 0
    yield from ((rules.primal_height, a, 0) for a in visits.places("primal-gap"))
    yield from ((rules.y_pl, a, 0) for a in visits.places("dual-gap"))


def _two_sided(visits: Visits) -> Iterator[Candidate]:
    """Values are carried from (x, y) to each other place by a move in x and then a move in y."""
    x, y = visits.home
    in_x, in_y = visits.places(*GRADIENTS, block="x"), visits.places(*GRADIENTS, block="y")
    for x2, y2 in dict.fromkeys([*visits.places("dual-gap"), *((a, y) for (a,) in visits.places("primal-gap"))]):
        if x2 != x:
            yield rules.primal_descent, (x, x2), 0
            yield rules.x_smooth, (x, x2, y), 0
            in_x.append((x, y))
        if y2 != y:
            yield rules.y_smooth, (x2, y, y2), 0
            in_y.append((x2, y))
    for a in in_x:
        yield rules.primal_pl, a[:1], 0
        yield rules.growth, a, 0
    yield from ((rules.y_pl, a, 0) for a in in_y)
    yield from lipschitz_facts(in_x, in_y)


def lipschitz_facts(in_x: Sequence[Place], in_y: Sequence[Place]) -> Iterator[Candidate]:
    """Between the places at which the gradient in each block is taken."""
    yield from _lipschitz(in_x, rules.lipschitz_xx, rules.lipschitz_xy)
    yield from _lipschitz(in_y, rules.lipschitz_yx, rules.lipschitz_yy)


def _lipschitz(places: Sequence[Place], along_x: Rule, along_y: Rule) -> Iterator[Candidate]:
    for (x1, y1), (x2, y2) in combinations(dict.fromkeys(places), 2):
        if x1 != x2:
            yield along_x, (x1, x2, y1), 0
        if y1 != y2:
            yield along_y, (x2, y1, y2), 0
