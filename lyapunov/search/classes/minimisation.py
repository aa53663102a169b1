"""Advice for min f + h."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import sqrt

from ...classes import minimisation_rules as rules
from ...classes import node_rules
from ...kernel.nodes import GAP as NODE_GAP
from ...kernel.trace import Trace
from ...language.declarations import Table
from ...language.oracle import COMPONENT, GOSSIP, NONCONVEX_F, TABLE, F, H
from ..substitution import Substitution
from .advice import Advice, Candidate, Sampling, Scales
from .visits import GRADIENTS, NODE_GRADIENTS, Place, Visits


class MinimisationAdvice(Advice):
    table_rule = rules.table_spread

    def gradient(self, block: str, at: Place) -> str:
        return f"grad({at[0]})"

    def values(self, home: Place, others: Sequence[Place]) -> list[str]:
        gaps = [operator.value.replace("-", "_") for operator in self.setting.operators if operator.value]
        # One for each term of the objective, if each has a sign.
        parts = gaps if gaps[1:] and self.setting.convex else ["gap"]
        return [f"{part}({x})" for (x,) in dict.fromkeys([home, *others]) for part in parts]

    def variances(self, points: Sequence[str]) -> list[str]:
        bounded = "nonconvex-components" in self.setting.implied and self.setting.convex
        return [f"variance({point})" for point in points if bounded]

    def substitution(self, trace: Trace) -> Substitution:
        """Without convexity, nothing bounds ∇f or a subgradient of h but their sum."""
        if NONCONVEX_F not in self.setting.operators:
            return Substitution()
        slope = trace.f.grad(trace.f.mean(trace.points[trace.method.iterates["x"]]))
        sums = [pair.vector + slope for pair in trace.space.pairs.values() if pair.operator == H]
        sums += [trace.tables[name].mean() - slope for name in trace.method.named(Table)]
        return Substitution({atom: v for v in sums for atom in v.terms if atom.kind in (H.backward, TABLE.forward)})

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
        is_shared = visits.trace.points[visits.home[0]].is_shared
        if self.setting.noisy:  # interpolation implies these, but not in a way that holds for a range of steps
            yield from ((rules.descent, a + visits.home, 0) for a in places if a != visits.home and is_shared)
        yield from ((rules.subgradient, pair, 0) for pair in visits.proximal_pairs("x"))
        yield from ((rules.component_monotonicity, a, 1) for a in visits.places(COMPONENT.backward))
        for sample in visits.samples:
            noisy = visits.places(F.drawn, sample=sample)
            yield from ((rule, a, sample) for a in noisy for rule in (rules.noise, rules.strong_growth))
            yield from [(rules.noise_at_optimum, (), sample)] if noisy else ()
            for a, b in visits.pairs(noisy + optimum):
                yield from ((rules.component_interpolation, pair, sample) for pair in (a + b, b + a))
        if "nodes" in self.setting.implied:
            yield from self._node_facts(visits, places, optimum)

    def _node_facts(self, visits: Visits, shared: list[Place], optimum: list[Place]) -> Iterator[Candidate]:
        """Where the nodes differ, only facts about each f_i tie them to the points that they share."""
        held, is_convex = visits.places(*NODE_GRADIENTS, NODE_GAP), "convex-components" in self.setting.implied
        apart = [at for at in held if not visits.trace.points[at[0]].is_shared]
        bounded = optimum or ([visits.optimum] if self.setting.bounds_noise else [])
        for a, b in visits.pairs([*held, *(shared if apart else ()), *bounded]) if held else ():
            if is_convex or not {a, b} & {*apart}:
                yield from ((node_rules.node_interpolation, pair, 0) for pair in (a + b, b + a))
            else:
                yield node_rules.node_monotonicity, a + b, 0
        yield from ((rule, (), 0) for rule in (node_rules.nodes_at_optimum, node_rules.nodes_interpolate) if held)
        mixed = visits.places(GOSSIP.forward)
        for rule in node_rules.ASSUMPTIONS["gossip"].rules:
            pairs = combinations if "symmetry" in rule.name else combinations_with_replacement
            yield from ((rule, a + b, 0) for a, b in pairs(mixed, 2))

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
            values=dict.fromkeys(("gap", "smooth-gap", "penalty-gap", NODE_GAP), mu),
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
        if "strong_growth" in k:
            return {"x": 1 / (k["L_f"] * (1 + (k["strong_growth"] - 1) / sampling.batch))}
        if "nodes" in self.setting.implied or self.setting.implied & {"compression", "contraction"}:
            load = 1 + 2 * k.get("omega", 0) / (k.get("n", 1) if "nodes" in self.setting.implied else 1)
            return {"x": k.get("contraction", 2) * (1 - k.get("mixing", 0)) ** 2 / (2.5 * k["L"] * load)}
        if self.setting.noisy and "variance" in self.setting.names:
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
