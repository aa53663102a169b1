"""The problem min f + h, and what can be assumed of it."""

from dataclasses import dataclass
from fractions import Fraction

from ..language.oracle import H
from . import minimisation_rules as rules
from .setting import IMPORTANCE, Assumption, ProblemClass, Setting

_COMPONENTS = "f is the {{mean}} of components f_i that are {}L-smooth, drawn {{drawn}}"
_ASSUMPTIONS = {
    "smooth": Assumption(
        "smooth",
        "f has a minimiser x*, and its gradient is L-Lipschitz (L_f-Lipschitz, where L_f is given)",
        (rules.descent, rules.gradient_bound, rules.interpolation),
        needs=("L",),
        takes=("L_f",),
    ),
    "nonconvex": Assumption("function", "f need not be convex"),
    "convex": Assumption("function", "f is convex", (rules.convexity,)),
    "strongly-convex": Assumption(
        "function", "f is μ-strongly convex", (rules.strong_convexity,), implies=("convex", "pl")
    ),
    "pl": Assumption("function", "‖∇f‖² ≥ 2μ(f − min f)", (rules.pl,), needs=("mu",)),
    "nonconvex-components": Assumption(
        "sampling", _COMPONENTS.format(""), (rules.component_interpolation, rules.table_spread)
    ),
    "convex-components": Assumption(
        "sampling", _COMPONENTS.format("convex and "), implies=("nonconvex-components", "convex")
    ),
    "strongly-convex-components": Assumption(
        "sampling", _COMPONENTS.format("μ-strongly convex and "), implies=("convex-components", "strongly-convex")
    ),
    "variance": Assumption(
        "sampling",
        "sampled gradients are unbiased and independent, with variance at most σ² + v_A·(f − min f)",
        (rules.noise,),
        needs=("sigma2",),
        takes=("v_A",),
    ),
    "composite": Assumption(
        "extra",
        "what is minimised is f + h, for a closed convex h that may be infinite outside a constraint; "
        "x* and every gap are those of f + h, and f itself need not have a minimiser",
        (rules.subgradient,),
        keeps=(
            rules.descent,
            rules.interpolation,
            rules.convexity,
            rules.strong_convexity,
            rules.component_interpolation,
            rules.table_spread,
            rules.noise,
        ),
        operators=(H,),
    ),
    "importance": IMPORTANCE,
    "least-squares": Assumption(
        "extra",
        "f is mean_i (a_i·x − b_i)²/2 + ridge·‖x‖²/2; the non-zero eigenvalues of its Hessian lie between sigma_min "
        "and sigma_max; and ‖a_i‖²/(n·q_i) + ridge ≤ R, where q_i is the chance of row i; component i is "
        "(a_i·x − b_i)²/(2n·q_i) + ridge·‖x‖²/2, with q_i = 1/n unless draws are by importance",
        needs=("sigma_min", "sigma_max", "R"),
        takes=("ridge",),
    ),
}


@dataclass(frozen=True)
class Minimisation(ProblemClass):
    name = "minimisation"
    blocks = ("x",)
    gap_name = "f − min f"
    assumptions = _ASSUMPTIONS
    linear, convex, strongest = "pl", "convex", "strongly-convex"
    ordered = (("mu", "L"), ("mu", "L_f"), ("L_f", "L"))

    def expand(self, setting: Setting, k: dict[str, Fraction]) -> dict[str, Fraction]:
        k.setdefault("L_f", k["L"])
        return k | {
            "m": _least_curvature(setting, "", k["L_f"]),
            "m_i": _least_curvature(setting, "-components", k["L"]),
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
