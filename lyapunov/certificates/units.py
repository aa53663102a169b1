"""The paper's names k1 and k2 for the steps of a game, which are only for giving and reading them."""

from fractions import Fraction

from ..classes.setting import Setting
from ..language.method import Method


def step_units(method: Method, setting: Setting) -> dict[str, tuple[str, Fraction]]:
    """Other names for steps, each with the step that it names and the size of that step where it is 1."""
    if (method.steps.get("alpha"), method.steps.get("beta")) != ("x", "y") or not setting.linear:
        return {}
    k = setting.namespace()
    return {"k1": ("alpha", k.mu_y**2 / (k.L_xy**2 * k.L_yy)), "k2": ("beta", 1 / k.L_yy)}
