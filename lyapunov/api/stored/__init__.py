"""Theorems that ship with the package, each checked when read. `python -m lyapunov.api.stored` finds them again."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ...certificates.files import read_json
from ...certificates.theorem import Theorem
from ...language.errors import InputError, did_you_mean


@dataclass(frozen=True)
class Recipe:
    """The arguments of `prove`."""

    method: str
    pin: dict[str, str] = field(default_factory=dict)
    assume: tuple[str, ...] = ()
    range: tuple[str, ...] = ()
    quantity: str | None = None


_SAGA, _L_SVRG = {"eta": "1/(3*L)"}, {"eta": "1/(6*L)"}
RECIPES = {
    "gd": Recipe("gd", {"eta": "1/L"}),
    "saga": Recipe("saga", _SAGA),
    "saga-composite": Recipe("saga", _SAGA, ("composite",), quantity="distance"),
    "saga-convex": Recipe("saga", _SAGA, ("convex",)),
    "saga-convex-composite": Recipe("saga", _SAGA, ("convex", "composite")),
    "l-svrg": Recipe("l-svrg", _L_SVRG, range=("p<=1",)),
    "l-svrg-composite": Recipe("l-svrg", _L_SVRG, ("composite",), ("p<=1",), "distance"),
    "agda": Recipe("agda"),
    "vr-agda": Recipe("vr-agda"),
    "page-gda": Recipe("page-gda"),
}


def path_of(name: str) -> Path:
    if name not in RECIPES:
        raise InputError(
            f"no theorem is stored as {name!r}{did_you_mean(name, RECIPES)}; there are {', '.join(RECIPES)}"
        )
    return Path(__file__).with_name(f"{name}.json")


@cache
def stored_theorem(name: str) -> Theorem:
    return Theorem(read_json(path_of(name)))
