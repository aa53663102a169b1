"""What a method with a hand proof declares about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

from ..kernel.domains import Number
from ..kernel.method import Method

Known = Mapping[str, Number]
Formulas = Mapping[str, Callable[[Any], Number]]
Conditions = Mapping[str, Callable[[Any], Number]]


def evaluate(formulas: Formulas, known: Known) -> SimpleNamespace:
    """Work out each formula in turn, in whatever type of number is given."""
    values = SimpleNamespace(**known)
    for name, formula in formulas.items():
        setattr(values, name, formula(values))
    return values


@dataclass(frozen=True)
class Misprint:
    """One error in a proof: changed formulas, a dropped condition, another update or weaker assumptions."""

    summary: str
    formulas: Formulas = field(default_factory=dict)
    dropped: str | None = None
    method: Method | None = None
    assumptions: tuple[str, ...] | None = None


@dataclass(frozen=True)
class HandProof:
    """A proof for all parameter values. `known` is the expanded constants with the parameters and `batch`.

    Each of `conditions` is a number that may be at most 1. `confirm(known, rate)` raises Rejected unless the formulas
    give that γ or θ. `weights(known, k)` are those of the potential at step k of an epoch, and `drop(known, k)`
    weighs the same terms to give the least expected drop in that step, where this is not γ times the potential.
    """

    assumptions: tuple[str, ...]
    parameters: tuple[str, ...]
    formulas: Formulas
    conditions: Conditions
    confirm: Callable[[Known, Fraction], None]
    weights: Callable[[Known, int], dict[str, Number]]
    misprints: Mapping[str, Misprint]
    drop: Callable[[Known, int], dict[str, Number]] | None = None
