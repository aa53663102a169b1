"""The built-in methods by name. Whatever is slow to import, or is not trusted, is named here and resolved on use."""

from dataclasses import dataclass

from ..language.errors import InputError, did_you_mean
from ..language.method import Method
from ..proofs.recursion import Recursion
from . import family
from .svrg_plus import recursion as svrg_recursion
from .svrg_plus import svrg_plus
from .vr_agda import recursion as vr_recursion
from .vr_agda import vr_agda


@dataclass(frozen=True)
class Registration:
    """`compiled`, `tuner` and `argument` (the hand proof's steps) are references for `pkgutil.resolve_name`.

    `alternative` is a method to suggest where this one has no certificate.
    """

    method: Method
    compiled: str | None = None
    hand_proof: Recursion | None = None
    tuner: str | None = None
    argument: str | None = None
    alternative: Method | None = None


# Every method in family.py is built in. These have more than their update.
_ENTRIES = (
    Registration(
        vr_agda,
        "solvers.loops:VrAgda",
        vr_recursion.PROOF,
        "lyapunov.search.by_hand:tune_vr_agda",
        "lyapunov.hand_proofs.vr_agda:ARGUMENT",
    ),
    Registration(
        svrg_plus,
        "solvers.loops:SvrgPlusPlus",
        svrg_recursion.PROOF,
        "lyapunov.search.by_hand:tune_svrg_plus",
        "lyapunov.hand_proofs.svrg_plus:ARGUMENT",
    ),
    Registration(family.stochastic_agda, "solvers.loops:StochasticAgda"),
    Registration(family.svrg, "solvers.loops:Svrg", alternative=family.svrg_averaged),
    Registration(family.svrg_averaged, "solvers.loops:SvrgAveraged"),
    Registration(family.l_svrg, "solvers.loops:LSvrg"),
    Registration(family.saga, "solvers.loops:Saga"),
)
_METHODS = (vr_agda, *(item for item in vars(family).values() if isinstance(item, Method)))
BUILT_IN = {method.name: Registration(method) for method in _METHODS} | {entry.method.name: entry for entry in _ENTRIES}


def built_in(name: str) -> Method:
    if name.lower() not in BUILT_IN:
        raise InputError(
            f"unknown method {name!r}{did_you_mean(name, BUILT_IN)}; "
            f"choose from {', '.join(BUILT_IN)}, or give FILE.py:NAME"
        )
    return BUILT_IN[name.lower()].method


def is_built_in(method: Method) -> bool:
    return method.name in BUILT_IN and BUILT_IN[method.name].method is method


def registration(method: Method) -> Registration:
    """A user's method gets no hand proof and no compiled loop, whatever it calls itself."""
    return BUILT_IN[method.name] if is_built_in(method) else Registration(method)
