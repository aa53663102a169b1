"""Advice for min f + h."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import sqrt

from ...classes import minimisation_rules as rules
from ...language.oracle import COMPONENT, F
from .advice import Advice, Candidate, Sampling, Scales
from .visits import GRADIENTS, Place, Visits


class MinimisationAdvice(Advice):
    table_rule = rules.table_spread

    def gradient(self, block: str, at: Place) -> str:
        return f"grad({at[0]})"

    def values(self, home: Place, others: Sequence[Place]) -> list[str]:
        gaps = [operator.value.replace("-", "_") for operator in self.setting.operators if operator.value]
        parts = gaps if gaps[1:] else ["gap"]  # one for each term of the objective
        return [f"{part}({x})" for (x,) in dict.fromkeys([home, *others]) for part in parts]

    def variances(self, points: Sequence[str]) -> list[str]:
        bounded = "nonconvex-components" in self.setting.implied and self.setting.convex
        return [f"variance({point})" for point in points if bounded]

    def weaker_assumptions(self) -> tuple[str, ...]:
        setting = self.setting
        has_extras = any(setting.problem_class.assumptions[name].role == "extra" for name in setting.names)
        applies = setting.linear and setting.convex and not has_extras
        return ("smooth", "pl", "nonconvex-components") if applies else ()

    def facts(self, visits: Visits) -> Iterator[Candidate]:
        # Without convexity no distance to x* is bounded, so facts that hold one would only cost the proof its margin.
        optimum = [visits.optimum] if self.setting.convex else []
        places = [place for place in visits.places(*GRADIENTS, "gap", F.value, F.drawn) if place != visits.optimum]
        for a, b in visits.pairs(places + optimum):
            yield from ((rules.interpolation, pair, 0) for pair in (a + b, b + a))
        if "strongly-convex" not in self.setting.implied:
            yield from ((rule, a, 0) for a in places for rule in (rules.pl, rules.gradient_bound))
        if self._tries_pl_interpolation(visits):
            for a, b in visits.pairs(places):
                yield from ((rules.pl_interpolation, pair, 0) for pair in (a + b, b + a))
        if self.setting.noisy:  # interpolation implies these, but not in a way that holds for a range of steps
            yield from ((rules.descent, a + visits.home, 0) for a in places if a != visits.home)
        yield from ((rules.subgradient, pair, 0) for pair in visits.proximal_pairs("x"))
        yield from ((rules.component_monotonicity, a, 1) for a in visits.places(COMPONENT.backward))
        for sample in visits.samples:
            noisy = visits.places(F.drawn, sample=sample)
            yield from ((rules.noise, a, sample) for a in noisy)
            for a, b in visits.pairs(noisy + optimum):
                yield from ((rules.component_interpolation, pair, sample) for pair in (a + b, b + a))

    def _tries_pl_interpolation(self, visits: Visits) -> bool:
        """Not with draws, where it costs time for no gain, nor in a theorem, whose formulas it would lengthen.

        As μ nears L it tends to a multiple of interpolation, and the tuner then loses its way.
        """
        k = self.setting.expanded
        if visits.trace.step.draws or self.setting.convex or not isinstance(k.get("mu"), Fraction):
            return False
        return k["mu"] <= Fraction(9, 10) * k["L_f"]

    def scales(self) -> Scales:
        k, mu = self.constants, self.growth()["x"]
        return Scales(
            distance={"x": 1.0},
            gradient={"x": sqrt(mu * k["L_f"])},
            values=dict.fromkeys(("gap", "smooth-gap", "penalty-gap"), mu),
            curvature={"x": k["L_f"]},
            lipschitz={"xx": k["L_f"]},
            variance={"xx": k["L"] ** 2},
            noise_cap=sqrt(mu * k["L"]) if k["least_curvature_i"] >= 0 else None,
        )

    def growth(self) -> dict[str, float]:
        return {"x": self.constants.get("mu", self.constants["L_f"])}

    def epoch_length(self, last_iterate: bool) -> float:
        k = self.constants
        return k.get("n", 1) / 2 if last_iterate or not self.setting.linear else 8 * k["L"] / k["mu"]

    def steps(self, sampling: Sampling, pinned: Mapping[str, float]) -> dict[str, float]:
        k = self.constants
        if self.setting.noisy:
            return {"x": 0.5 / (k["L_f"] + k["v_A"] / (self.growth()["x"] * sampling.batch))}
        if not sampling.stale:
            return {"x": 1 / k["L_f"]}
        noise = 3 if k["least_curvature_i"] >= 0 else 2 * sampling.stale**sampling.drift
        step = 1 / (k["L_f"] + noise * k["L"] / sampling.batch)
        if sampling.last_iterate and k["least_curvature_i"] >= 0:
            # The noise that the last iterate has gathered must be paid for by the next epoch, or be forgotten by then.
            load = k["L"] * k["L_f"] / sampling.batch
            step = min(step, max(0.8 / sqrt(sampling.stale * load), 0.3 * k.get("mu", 0) / load))
        return {"x": step}
