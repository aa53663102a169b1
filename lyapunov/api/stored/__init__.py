"""Theorems that ship with the package, each checked when read. `python -m lyapunov.api.stored` finds them again."""

from functools import cache
from pathlib import Path
from typing import Any

from ...certificates.files import read_json
from ...certificates.theorem import Theorem
from ...language.errors import InputError, did_you_mean

_SAGA = {"method": "saga", "eta": "1/(3*L)"}
_L_SVRG = {"method": "l-svrg", "eta": "1/(6*L)", "range": "p<=1"}
_COMPOSITE = {"assume": "composite", "quantity": "distance"}
# The arguments of `prove` for each.
RECIPES: dict[str, dict[str, Any]] = {
    "gd": {"method": "gd", "eta": "1/L"},
    "saga": _SAGA,
    "saga-composite": _SAGA | _COMPOSITE,
    "saga-convex": _SAGA | {"assume": "convex"},
    "saga-convex-composite": _SAGA | {"assume": "convex,composite"},
    "l-svrg": _L_SVRG,
    "l-svrg-composite": _L_SVRG | _COMPOSITE,
    "l-svrg-long-step": _L_SVRG | _COMPOSITE | {"eta": "4/(9*L)"},
    **{name: {"method": name} for name in ("agda", "vr-agda", "page-gda")},
}


def path_of(name: str) -> Path:
    if name not in RECIPES:
        hint = did_you_mean(name, RECIPES)
        raise InputError(f"no theorem is stored as {name!r}{hint}; there are {', '.join(RECIPES)}")
    return Path(__file__).with_name(f"{name}.json")


@cache
def stored_theorem(name: str) -> Theorem:
    return Theorem(read_json(path_of(name)))
