"""Which parameters a claim has, and their ranges."""

from collections.abc import Mapping
from fractions import Fraction

from ..assumptions.setting import Setting
from ..kernel.errors import InputError
from ..kernel.method import Given, GrowingEpochs, Method, Probability, Ratio, Step
from ..methods import potentials
from ..methods.registry import registration
from .guarantees import guarantee_of
from .numbers import Exact
from .probing import probe

TARGET = ("eps", "delta0", "Theta")


def parameter_names(method: Method, setting: Setting, proof: str) -> list[str]:
    """All but `batch`, which is optional."""
    hand_proof = registration(method).hand_proof
    if proof == "recursion" and hand_proof:
        of_proof = hand_proof.parameters
    else:
        of_proof = ("lam",) if method.potential is None and "B" in potentials.terms(method, setting) else ()
    return [*method.parameters, *of_proof, *guarantee_of(method, setting).loop_parameters]


def check_ranges(method: Method, parameters: Mapping[str, Exact]) -> None:
    for name, value in parameters.items():
        kind = method.parameters.get(name)
        if isinstance(kind, Ratio):
            fits, wanted = 0 <= value < 1, "at least 0 and less than 1"
        elif isinstance(kind, Probability):
            fits, wanted = 0 < value <= 1, "more than 0 and at most 1"
        elif isinstance(kind, Given):
            fits, wanted = value >= 0, "zero or more"
        elif name == "growth":
            fits, wanted = value > 1, "more than 1"
        else:
            fits, wanted = value > 0, "positive"
        if not fits:
            raise InputError(f"{name} must be {wanted}")


def check_size_is_given(method: Method, setting: Setting) -> None:
    """A method that samples needs n, unless it takes no full gradient and assumes only a variance."""
    trace = probe(method)
    needed = "variance" not in setting.names or any(outcome.full_calls for outcome in trace.outcomes)
    if trace.samples and needed and "n" not in setting.constants:
        raise InputError(f"{method.name} needs the number of components: give --n")


def check_target(method: Method, target: Mapping[str, Exact]) -> None:
    growing = isinstance(method.loop, GrowingEpochs)
    wanted = TARGET if growing else TARGET[:1]
    if target.keys() != set(wanted):
        raise InputError(f"a plan for {method.name} takes {', '.join('--' + name for name in wanted)}, and no more")
    if min(target.values()) <= 0 or (not growing and target["eps"] >= 1):
        raise InputError("eps, delta0 and Theta must be positive" if growing else "eps must lie between 0 and 1")


def step_units(method: Method, setting: Setting) -> dict[str, tuple[str, Fraction]]:
    """k1 and k2, each with the step that it names and the size of that step at k = 1."""
    if (method.parameters.get("alpha"), method.parameters.get("beta")) != (Step("x"), Step("y")):
        return {}
    k = setting.namespace()
    return {"k1": ("alpha", k.mu_y**2 / (k.L_xy**2 * k.L_yy)), "k2": ("beta", 1 / k.L_yy)}
