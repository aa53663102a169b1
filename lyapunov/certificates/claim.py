"""What a certificate asserts, before anything is checked."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from ..assumptions.rules import Facts
from ..assumptions.setting import Setting
from ..kernel.algebra import Form
from ..kernel.chains import Ledger
from ..kernel.domains import SCALE, Number
from ..kernel.errors import InputError
from ..kernel.method import Method, Step
from ..kernel.trace import Trace
from ..methods import potentials
from ..methods.hand import HandProof
from ..methods.registry import registration
from .numbers import Exact

# A proof for diminishing steps may scale a fact by any of these, which are non-negative for 0 ≤ t ≤ 1.
RANGES = {"(1-t)^2 ": (1 - SCALE) * (1 - SCALE), "t(1-t) ": SCALE * (1 - SCALE), "t^2 ": SCALE * SCALE}


@dataclass(frozen=True)
class Witness:
    """A searched proof: the weights of the potential at each knot, and each obligation's multipliers by fact."""

    knots: tuple[int, ...]
    weights: tuple[dict[str, Fraction], ...]
    multipliers: dict[str, dict[str, Fraction]]


@dataclass(frozen=True)
class Claim:
    """`bounds` holds the exact fields of the guarantee. With no witness, the proof is the method's hand proof."""

    method: Method
    setting: Setting
    parameters: dict[str, Exact]
    variant: str
    bounds: dict[str, Fraction] = field(default_factory=dict)
    witness: Witness | None = None
    target: dict[str, Exact] = field(default_factory=dict)  # eps, and for growing epochs delta0 and Theta
    data: dict[str, Any] | None = None

    @property
    def proof(self) -> str:
        return "sdp" if self.witness else "recursion"

    @property
    def hand_proof(self) -> HandProof:
        proof = registration(self.method).hand_proof
        if proof is None:
            raise InputError(f"{self.method.name} has no hand proof; its proof is searched for (sdp)")
        return proof

    @property
    def known(self) -> dict[str, Number]:
        """All that a formula may read."""
        return {"batch": 1} | self.setting.expanded | self.parameters

    @property
    def lower(self) -> Exact:
        """The potential is at least this multiple of the quantity reported."""
        return self.bounds.get("lower", min(1, self.parameters.get("lam", 1)))

    @cached_property
    def terms(self) -> dict[str, potentials.Term]:
        every = potentials.terms(self.method, self.setting)
        return {name: term for name, term in every.items() if not self.witness or name in self.witness.weights[0]}

    @cached_property
    def trace(self) -> Trace:
        values = {name: value for name, value in self.setting.constants.items() if name == "n"} | self.parameters
        if self.variant == "diminishing":
            values |= {
                name: values[name] * SCALE for name, kind in self.method.parameters.items() if isinstance(kind, Step)
            }
        return Trace(self.method, values)

    @cached_property
    def ledger(self) -> Ledger:
        evaluate = {name: term.evaluate for name, term in self.terms.items()}
        return Ledger(self.trace, evaluate, potentials.quantity(self.method), self.parameters)

    @cached_property
    def facts(self) -> Mapping[str, Form]:
        facts = self.setting.facts(self.ledger.trace)
        return _RangedFacts(facts) if self.variant == "diminishing" else facts

    def weights(self, k: int = 0) -> dict[str, Number]:
        """The weights of the potential's terms at step k of an epoch."""
        if not self.witness:
            return self.hand_proof.weights(self.known, k)
        knots, weights = self.witness.knots, self.witness.weights
        piece = bisect_right(knots, k) - 1
        if piece == len(knots) - 1:
            return dict(weights[piece])
        along = Fraction(k - knots[piece], knots[piece + 1] - knots[piece])
        return {term: first + along * (weights[piece + 1][term] - first) for term, first in weights[piece].items()}


class _RangedFacts(Mapping[str, Form]):
    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    def __getitem__(self, name: str) -> Form:
        for prefix, scale in RANGES.items():
            if name.startswith(prefix):
                return self._facts[name.removeprefix(prefix)] * scale
        return self._facts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._facts)

    def __len__(self) -> int:
        return len(self._facts)
