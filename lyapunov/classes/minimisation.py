"""The problem min f + h: its constants and quantities."""

from dataclasses import dataclass
from fractions import Fraction

from .minimisation_rules import ASSUMPTIONS
from .setting import ProblemClass, Setting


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

    def quantities(self, setting: Setting) -> tuple[str, ...]:
        if setting.composite:
            return ("gap", "distance")
        return ("gap", "distance", "gradient") if setting.linear or setting.convex else ("gradient", "gap", "distance")

    def contradiction(self, setting: Setting) -> str | None:
        if setting.composite and setting.linear and self.strongest not in setting.implied:
            return "composite cannot be combined with pl, which says nothing of f + h; use strongly-convex or convex"
        if setting.composite and not setting.convex:
            return "composite needs a convex f; use strongly-convex or convex"
        return None


def _least_curvature(setting: Setting, of: str, L: Fraction) -> Fraction:
    if "strongly-convex" + of in setting.implied:
        # At μ = L the interpolation inequalities say nothing of function values; a smaller μ is still true.
        mu = setting.constants["mu"] * Fraction(1)
        return L * Fraction(999, 1000) if mu == L else mu
    return Fraction(0) if "convex" + of in setting.implied else -L


MINIMISATION = Minimisation()
