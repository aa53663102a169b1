"""The game min_x max_y f + h_x − h_y, and what can be assumed of it."""

from dataclasses import dataclass, replace
from fractions import Fraction

from ..language.method import Method
from ..language.oracle import H
from . import minimax_rules as rules
from .minimisation_rules import subgradient
from .setting import IMPORTANCE, NOISE_CONSTANTS, VARIANCE_CONSTANTS, Assumption, ProblemClass, Setting

BLOCK_CONSTANTS = ("mu_g", "mu_y", "L_g", "L_xx", "L_xy", "L_yy")
_LIPSCHITZ = (rules.lipschitz_xx, rules.lipschitz_xy, rules.lipschitz_yx, rules.lipschitz_yy)
_COMPONENTS = (rules.x_variance, rules.y_variance, rules.table_spread)
_ASSUMPTIONS = {
    "smooth": Assumption(
        "smooth",
        "∇x f and ∇y f are each L-Lipschitz in (x, y)",
        _LIPSCHITZ,
        per_block="∇x f is L_xx-Lipschitz in x and L_xy-Lipschitz in y, and ∇y f is L_yy-Lipschitz in y",
        needs=("L",),
    ),
    # Every rule about A or B is here, since without this assumption they may be infinite.
    "two-sided-pl": Assumption(
        "function",
        "f is μ-PL in x and −f is μ-PL in y, with the inner optima attained",
        (
            rules.x_smooth,
            rules.y_smooth,
            rules.primal_descent,
            rules.y_pl,
            rules.primal_pl,
            rules.growth,
            rules.primal_height,
            rules.primal_gradient_bound,
            rules.y_gradient_bound,
        ),
        per_block="−f is μ_y-PL in y, and g = max_y f is μ_g-PL and L_g-smooth, with both optima attained",
        needs=("mu",),
    ),
    "convex-concave": Assumption(
        "function",
        "f is convex in x and concave in y, there is a saddle point, and the whole gradient of f is L-Lipschitz",
        (rules.monotone, rules.lipschitz),
    ),
    "strongly-convex-strongly-concave": Assumption(
        "function",
        "f is μ-strongly convex in x and μ-strongly concave in y, and its whole gradient is L-Lipschitz",
        implies=("two-sided-pl", "convex-concave"),
    ),
    "nonconvex-components": Assumption(
        "sampling",
        "f is the {mean} of components drawn {drawn}, and for each block w, "
        "{mean}_i ‖∇w f_i(z) − ∇w f_i(z′)‖² ≤ L²‖z − z′‖²",
        _COMPONENTS,
        per_block="f is the {mean} of components drawn {drawn}; the variance of "
        "∇x f_i(z) − ∇x f_i(z′) is at most v_xx‖Δx‖² + v_xy‖Δy‖², and that in y at most v_yx‖Δx‖² + v_yy‖Δy‖²",
    ),
    "variance": Assumption(
        "sampling",
        "sampled gradients are unbiased and independent, with variance at most σ² + v_A·A + v_B·B in each block "
        "(in y with sigma2_y, v_A_y and v_B_y, where those are given)",
        (rules.x_noise, rules.y_noise),
        needs=NOISE_CONSTANTS[:1],
        takes=NOISE_CONSTANTS[1:],
    ),
    "composite": Assumption(
        "extra",
        "the game is f + h_x(x) − h_y(y), for closed convex h_x and h_y that may be infinite outside constraints; "
        "(x*, y*) is its saddle point",
        (subgradient, rules.y_subgradient),
        keeps=(*_LIPSCHITZ, *_COMPONENTS, rules.monotone, rules.lipschitz, rules.x_noise, rules.y_noise),
        operators=(H,),
    ),
    "importance": replace(
        IMPORTANCE, statement=f"a gradient in y draws its row uniformly; for one in x, {IMPORTANCE.statement}"
    ),
    "least-squares": Assumption(
        "extra",
        "row i's function is (a_i·x − y_i)² − ρ·(y_i − b_i)²; the non-zero eigenvalues of mean_i a_i·a_iᵀ lie between "
        "sigma_min and sigma_max; ‖a_i‖²/(n·q_i) ≤ R, where q_i is the chance of row i in a gradient in x; and a "
        "gradient in y draws its row uniformly",
        needs=("sigma_min", "sigma_max", "R", "rho"),
    ),
}


def plain_form(L: Fraction, mu: Fraction) -> dict[str, Fraction]:
    """The ten per-block constants that L and μ imply."""
    return {"mu_g": mu, "mu_y": mu, "L_g": L + L**2 / mu} | _smoothness(L)


def _smoothness(L: Fraction) -> dict[str, Fraction]:
    return dict.fromkeys(("L_xx", "L_xy", "L_yy"), L) | dict.fromkeys(VARIANCE_CONSTANTS, L**2)


@dataclass(frozen=True)
class Minimax(ProblemClass):
    name = "minimax"
    blocks = ("x", "y")
    gap_name = "A + B"
    assumptions = _ASSUMPTIONS
    linear, convex, strongest = "two-sided-pl", "convex-concave", "strongly-convex-strongly-concave"
    ordered = (("mu", "L"), ("mu_y", "L_yy"), ("mu_g", "L_g"))

    def per_block(self, setting: Setting) -> bool:
        return any(name in setting.constants for name in (*BLOCK_CONSTANTS, *VARIANCE_CONSTANTS))

    def constants_read(self, setting: Setting) -> tuple[list[str], list[str]]:
        needed, optional = super().constants_read(setting)
        if setting.per_block and setting.linear and not setting.convex:
            needed = [*BLOCK_CONSTANTS, *(name for name in needed if name not in ("L", "mu"))]
            (needed if "nonconvex-components" in setting.names else optional).extend(VARIANCE_CONSTANTS)
        return needed, optional

    def expand(self, setting: Setting, k: dict[str, Fraction]) -> dict[str, Fraction]:
        if not setting.per_block:
            k |= plain_form(k["L"], k["mu"]) if setting.linear else _smoothness(k["L"])
        if setting.convex:
            k["m"] = k["mu"] if self.strongest in setting.names else Fraction(0)
        return k

    def quantities(self, setting: Setting) -> tuple[str, ...]:
        if setting.composite:
            return ("distance",)
        return ("gap", "distance", "gradient") if setting.linear else ("gradient", "distance")

    def contradiction(self, setting: Setting) -> str | None:
        k = setting.expanded
        if not setting.linear and not setting.convex:
            return "a game needs one of two-sided-pl, convex-concave and strongly-convex-strongly-concave"
        if setting.per_block and k["mu_g"] > k["L_xx"] + k["L_xy"] ** 2 / k["mu_y"]:
            return (
                "mu_g cannot exceed L_xx + L_xy²/mu_y, which bounds the curvature of g: no function has such constants"
            )
        if setting.composite and self.strongest not in setting.names:
            return f"composite needs {self.strongest}: neither PL nor a 1/K rate is proved for a game with constraints"
        if not setting.linear and any(k[name] for name in NOISE_CONSTANTS if name.startswith("v_")):
            return "without a μ the gaps A and B may be infinite, so the variance must be bounded by sigma2 alone"
        return None

    def gap_weights(self, setting: Setting) -> dict[str, str | None]:
        return {"A": None, "B": "lam"} if setting.linear and not setting.convex else {}

    def step_units(self, method: Method, setting: Setting) -> dict[str, tuple[str, Fraction]]:
        if (method.steps.get("alpha"), method.steps.get("beta")) != ("x", "y") or not setting.linear:
            return {}
        k = setting.namespace()
        return {"k1": ("alpha", k.mu_y**2 / (k.L_xy**2 * k.L_yy)), "k2": ("beta", 1 / k.L_yy)}


MINIMAX = Minimax()
