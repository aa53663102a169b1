"""A claim that has passed the check, and how it is saved."""

from __future__ import annotations

import json
import pkgutil
from fractions import Fraction
from typing import Any

from ..kernel.errors import InputError
from ..methods.registry import is_built_in
from .check import check
from .claim import Claim
from .files import PathLike, write_atomically
from .guarantees import guarantee_of
from .numbers import write_number
from .parameters import check_target, step_units
from .probing import fingerprint

FORMAT = 1


class Certificate:
    """Parameters with a proved rate. `certify` and `verify` make these; making one runs the check.

    Exact numbers are Fractions and integers. The floats (k1, k2, NTgamma, cost, floor) are only for reading.
    """

    def __init__(self, claim: Claim, notes: tuple[str, ...] = ()) -> None:
        self._theorems = check(claim)
        self._claim = claim
        guarantee = guarantee_of(claim.method, claim.setting)
        self.method: str = claim.method.name
        self.proof: str = claim.proof
        self.constants: dict[str, Any] = dict(claim.setting.constants)
        self.assumptions: dict[str, str] = claim.setting.statements
        self.data = claim.data
        self.notes = notes
        self.statement: str = guarantee.statement(claim)
        if claim.data:
            self.statement += " It holds given the constants, which come from the problem and are not checked here."
        try:
            units = step_units(claim.method, claim.setting)
            named = {name: float(claim.parameters[step] / unit) for name, (step, unit) in units.items()}
            readings = guarantee.readings(claim)
            json.dumps(readings, allow_nan=False)
        except (ArithmeticError, ValueError) as error:
            raise InputError("the cost of this certificate is too large to be written as a float") from error
        self.parameters: dict[str, Any] = named | claim.parameters
        self.guarantee: dict[str, Any] = {"factor": None, **claim.bounds, "variant": claim.variant, **readings}
        self.plan: dict[str, Any] | None = None
        if claim.target:
            check_target(claim.method, claim.target)
            self.plan = claim.target | guarantee.plan(claim)

    def to_json(self) -> dict[str, Any]:
        claim = self._claim
        document: dict[str, Any] = {"format": FORMAT, "method": self.method, "proof": self.proof}
        if not is_built_in(claim.method):
            document["update"] = fingerprint(claim.method)
        document |= {"constants": self.constants, "parameters": self.parameters, "guarantee": self.guarantee}
        document["statement"] = self.statement
        document["assumptions"] = [{"name": name, "statement": text} for name, text in self.assumptions.items()]
        document |= {name: part for name, part in (("plan", self.plan), ("data", self.data)) if part}
        if claim.witness:
            knots = zip(claim.witness.knots, claim.witness.weights, strict=True)
            document["potential"] = [{"k": k, "weights": weights} for k, weights in knots]
            document["multipliers"] = claim.witness.multipliers
        return _as_text(document)

    def save(self, path: PathLike) -> None:
        write_atomically(path, json.dumps(self.to_json(), indent=2, ensure_ascii=False) + "\n")

    def __repr__(self) -> str:
        numbers = ", ".join(f"{name}={write_number(value)}" for name, value in self._claim.parameters.items())
        return f"<Certificate for {self.method}: {numbers}>"

    def _repr_markdown_(self) -> str:
        # By name, so that the checker does not import the documents.
        return pkgutil.resolve_name("lyapunov.documents.notebook:certificate_markdown")(self)


def _as_text(item: Any) -> Any:
    if isinstance(item, dict):
        return {key: _as_text(value) for key, value in item.items()}
    if isinstance(item, list | tuple):
        return [_as_text(value) for value in item]
    return write_number(item) if isinstance(item, Fraction) else item
