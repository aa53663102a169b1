"""The problem min f + h: its constants and quantities."""

from dataclasses import dataclass, replace
from fractions import Fraction

from ..language.oracle import CONVEX_NODES, NONCONVEX_F, Operator
from . import minimisation_rules, node_rules
from .setting import ProblemClass, Setting

ASSUMPTIONS = minimisation_rules.ASSUMPTIONS | node_rules.ASSUMPTIONS
# No rule about nodes takes ∇f(x*) for zero, so an h leaves them all true.
_OF_NODES = tuple(rule for entry in node_rules.ASSUMPTIONS.values() for rule in entry.rules)
ASSUMPTIONS["composite"] = replace(
    ASSUMPTIONS["composite"], keeps=(*(ASSUMPTIONS["composite"].keeps or ()), *_OF_NODES)
)


@dataclass(frozen=True)
class Minimisation(ProblemClass):
    name = "minimisation"
    blocks = ("x",)
    assumptions = ASSUMPTIONS
    linear, convex, strongest = "pl", "convex", "strongly-convex"
    ordered = (("mu", "L"), ("mu", "L_f"), ("L_f", "L"))

    def expand(self, setting: Setting, k: dict[str, Fraction]) -> dict[str, Fraction]:
        k.setdefault("L_f", k["L"])
        return k | {
            "least_curvature": _least_curvature(setting, "", k["L_f"]),
            "least_curvature_i": _least_curvature(setting, "-components", k["L"]),
        }

    def operators(self, setting: Setting) -> tuple[Operator, ...]:
        signs = [CONVEX_NODES] if {"nodes", "convex-components"} <= setting.implied else []
        return *super().operators(setting), *signs, *([NONCONVEX_F] if setting.composite and not setting.convex else [])

    def quantities(self, setting: Setting) -> tuple[str, ...]:
        if setting.composite:
            return ("gap", "distance", "gradient-mapping") if setting.convex else ("gradient-mapping", "gap")
        return ("gap", "distance", "gradient") if setting.linear or setting.convex else ("gradient", "gap", "distance")

    def contradiction(self, setting: Setting) -> str | None:
        if setting.composite and setting.linear and self.strongest not in setting.implied:
            return "composite cannot be combined with pl, which says nothing of f + h; use strongly-convex or convex"
        if setting.composite and "strong-growth" in setting.names:
            return "strong-growth is for a problem with no h, whose gradient vanishes at the optimum"
        if not setting.uniform and "nodes" in setting.implied:
            return "nodes all count alike, so they cannot be drawn by importance"
        k = setting.constants
        if k.get("strong_growth", 1) < 1:
            return "strong_growth is at least 1, since a mean square is at least the square of the mean"
        if not 0 < k.get("contraction", 1) <= 1 or k.get("mixing", 0) > 1:
            return "contraction must be more than 0 and at most 1, and mixing at most 1"
        return None


def _least_curvature(setting: Setting, of: str, L: Fraction) -> Fraction:
    if "strongly-convex" + of in setting.implied:
        # At μ = L the interpolation inequalities say nothing of function values; a smaller μ is still true.
        mu = setting.constants["mu"] * Fraction(1)
        return L * Fraction(999, 1000) if mu == L else mu
    return Fraction(0) if "convex" + of in setting.implied else -L


MINIMISATION = Minimisation()
