"""The game min_x max_y f + h_x − h_y: its constants and quantities."""

from dataclasses import dataclass
from fractions import Fraction

from .minimax_rules import ASSUMPTIONS
from .setting import BLOCK_CONSTANTS, NOISE_CONSTANTS, VARIANCE_CONSTANTS, ProblemClass, Setting


def plain_form(L: Fraction, mu: Fraction) -> dict[str, Fraction]:
    """The ten per-block constants that L and μ imply."""
    return {"mu_g": mu, "mu_y": mu, "L_g": L + L**2 / mu} | _smoothness(L)


def _smoothness(L: Fraction) -> dict[str, Fraction]:
    return dict.fromkeys(("L_xx", "L_xy", "L_yy"), L) | dict.fromkeys(VARIANCE_CONSTANTS, L**2)


def has_gaps(setting: Setting) -> bool:
    """Whether A and B are finite, which PL in y ensures."""
    return setting.linear or "pl-in-y" in setting.implied


@dataclass(frozen=True)
class Minimax(ProblemClass):
    name = "minimax"
    blocks = ("x", "y")
    assumptions = ASSUMPTIONS
    linear, convex, strongest = "two-sided-pl", "convex-concave", "strongly-convex-strongly-concave"
    ordered = (("mu", "L"), ("mu_y", "L_yy"), ("mu_g", "L_g"))

    def constants_read(self, setting: Setting) -> tuple[list[str], list[str]]:
        needed, optional = super().constants_read(setting)
        if setting.per_block and has_gaps(setting) and not setting.convex:
            needed = [
                *BLOCK_CONSTANTS[0 if setting.linear else 1 :],
                *(name for name in needed if name not in ("L", "mu")),
            ]
            (needed if "nonconvex-components" in setting.names else optional).extend(VARIANCE_CONSTANTS)
        return needed, optional

    def expand(self, setting: Setting, k: dict[str, Fraction]) -> dict[str, Fraction]:
        if not setting.per_block:
            k |= plain_form(k["L"], k["mu"]) if has_gaps(setting) else _smoothness(k["L"])
        if setting.convex:
            k["least_curvature"] = k["mu"] if self.strongest in setting.names else Fraction(0)
        return k

    def quantities(self, setting: Setting) -> tuple[str, ...]:
        if setting.composite:
            return ("distance",)
        if setting.linear:
            return ("gap", "distance", "gradient")
        return ("primal-gradient", "gradient", "gap", "distance") if has_gaps(setting) else ("gradient", "distance")

    def contradiction(self, setting: Setting) -> str | None:
        k = setting.expanded
        if not has_gaps(setting) and not setting.convex:
            return "a game needs one of two-sided-pl, pl-in-y, convex-concave and strongly-convex-strongly-concave"
        if "envelope" in setting.names and (setting.composite or not has_gaps(setting)):
            return "a Moreau envelope needs two-sided-pl or pl-in-y, and no h"
        if setting.per_block and setting.linear and k["mu_g"] > k["L_xx"] + k["L_xy"] ** 2 / k["mu_y"]:
            return (
                "mu_g cannot exceed L_xx + L_xy²/mu_y, which bounds the curvature of g: no function has such constants"
            )
        if setting.composite and self.strongest not in setting.names:
            return f"composite needs {self.strongest}: neither PL nor a 1/K rate is proved for a game with constraints"
        if not has_gaps(setting) and any(k[name] for name in NOISE_CONSTANTS if name.startswith("v_")):
            return "without a μ the gaps A and B may be infinite, so the variance must be bounded by sigma2 alone"
        return None

    def gap_weights(self, setting: Setting) -> dict[str, str | None]:
        is_plain = setting.linear and not setting.convex and "envelope" not in setting.names
        return {"A": None, "B": "lam"} if is_plain else {}


MINIMAX = Minimax()
