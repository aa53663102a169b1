"""The built-in methods by name. Whatever is slow to import is named here and resolved on use."""

from dataclasses import dataclass

from ..kernel.errors import InputError
from ..kernel.method import Method
from . import family
from .hand import HandProof
from .svrg_plus import recursion as svrg_recursion
from .svrg_plus import svrg_plus
from .vr_agda import misprints as vr_misprints
from .vr_agda import recursion as vr_recursion
from .vr_agda import vr_agda


@dataclass(frozen=True)
class Registration:
    """`compiled`, `tuner` and `argument` (the hand proof's steps) are references for `pkgutil.resolve_name`."""

    method: Method
    compiled: str | None = None
    hand_proof: HandProof | None = None
    tuner: str | None = None
    argument: str | None = None


_ENTRIES = (
    Registration(
        vr_agda,
        "solvers.loops:VrAgda",
        HandProof(
            ("smooth", "two-sided-pl", "nonconvex-components"),
            ("lam", "lam1", "lam2"),
            vr_recursion.FORMULAS,
            vr_recursion.CONDITIONS,
            vr_recursion.confirm,
            vr_recursion.weights,
            vr_misprints.MISPRINTS,
            vr_recursion.drop,
        ),
        "lyapunov.search.by_hand:tune_vr_agda",
        "lyapunov.symbolic.vr_agda:ARGUMENT",
    ),
    Registration(
        svrg_plus,
        "solvers.loops:SvrgPlusPlus",
        HandProof(
            ("smooth", "convex", "convex-components"),
            (),
            svrg_recursion.FORMULAS,
            svrg_recursion.CONDITIONS,
            svrg_recursion.confirm,
            svrg_recursion.weights,
            svrg_recursion.MISPRINTS,
        ),
        "lyapunov.search.by_hand:tune_svrg_plus",
        "lyapunov.symbolic.svrg_plus:ARGUMENT",
    ),
    Registration(family.agda),
    Registration(family.stochastic_agda, "solvers.loops:StochasticAgda"),
    Registration(family.svrg, "solvers.loops:Svrg"),
    Registration(family.l_svrg, "solvers.loops:LSvrg"),
    Registration(family.saga, "solvers.loops:Saga"),
    Registration(family.gd),
    Registration(family.heavy_ball),
)
BUILT_IN = {entry.method.name: entry for entry in _ENTRIES}


def built_in(name: str) -> Method:
    if name.lower() not in BUILT_IN:
        raise InputError(f"unknown method {name!r}; choose from {', '.join(BUILT_IN)}, or give FILE.py:NAME")
    return BUILT_IN[name.lower()].method


def is_built_in(method: Method) -> bool:
    return method.name in BUILT_IN and BUILT_IN[method.name].method is method


def registration(method: Method) -> Registration:
    """A user's method gets no hand proof and no compiled loop, whatever it calls itself."""
    return BUILT_IN[method.name] if is_built_in(method) else Registration(method)
