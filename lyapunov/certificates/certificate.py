"""A claim that has passed the check, and how it is saved."""

from __future__ import annotations

import json
import pkgutil
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from ..checker.check import check
from ..checker.probing import fingerprint
from ..checker.reading import FORMAT, read_claim
from ..guarantees.claim import Claim
from ..guarantees.obligations import Obligation
from ..kernel.prover import Theorem
from ..language.errors import InputError
from ..language.method import Method
from ..language.numbers import Exact
from ..methods.registry import is_built_in
from .accounts import account_of
from .files import PathLike, write_atomically
from .numbers import write_number

Json = dict[str, Any]  # a JSON object, or one with Fractions for its exact numbers


@dataclass(frozen=True, eq=False)
class Certificate:
    """Parameters with a proved rate. `certify` and `verify` make these; making one runs the check.

    Each dict is a fresh copy, so editing it changes nothing here. Exact numbers are Fractions and integers. The floats
    (k1, k2, NTgamma, cost, floor) are only for reading.
    """

    _claim: Claim
    notes: tuple[str, ...] = ()
    _theorems: dict[Obligation, Theorem] = field(init=False)
    _document: Json = field(init=False)

    def __post_init__(self) -> None:
        # Traced anew, so that each point has the label that `verify` will give it.
        claim = replace(self._claim, data=deepcopy(self._claim.data), traces={})
        vars(self).update(_claim=claim, _theorems=check(claim), _document=_document(claim))

    @property
    def method(self) -> str:
        return self._claim.method.name

    @property
    def proof(self) -> str:
        return self._claim.proof.name

    @property
    def statement(self) -> str:
        return self._document["statement"]

    @property
    def assumptions(self) -> dict[str, str]:
        return self._claim.setting.statements

    @property
    def constants(self) -> dict[str, Exact]:
        return dict(self._document["constants"])

    @property
    def parameters(self) -> Json:
        return dict(self._document["parameters"])

    @property
    def guarantee(self) -> Json:
        return dict(self._document["guarantee"])

    @property
    def first_gradients(self) -> Fraction:
        """Those that begin a run, as in filling a table. A plan counts them, and the cost of a factor e does not."""
        return account_of(self._claim).gradients(0)

    @property
    def plan(self) -> dict[str, Exact] | None:
        return deepcopy(self._document.get("plan"))

    @property
    def data(self) -> Json | None:
        return deepcopy(self._document.get("data"))

    def to_json(self) -> Json:
        return as_text(self._document)

    def save(self, path: PathLike) -> None:
        write_atomically(path, json.dumps(self.to_json(), indent=2, ensure_ascii=False) + "\n")

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds the file, which is checked again when it is loaded."""
        method = self._claim.method
        return _reopened, (self.to_json(), None if is_built_in(method) else method, self.notes)

    def __repr__(self) -> str:
        numbers = ", ".join(f"{name}={write_number(value)}" for name, value in self._claim.parameters.items())
        return f"<Certificate for {self.method}: {numbers}>"

    def _repr_markdown_(self) -> str:
        # By name, so that `verify` does not import the documents.
        return pkgutil.resolve_name("lyapunov.documents.notebook:certificate_markdown")(self)


def _reopened(document: Json, method: Method | None, notes: tuple[str, ...]) -> Certificate:
    return Certificate(read_claim(document, method), notes)


def _document(claim: Claim) -> Json:
    method, setting, account = claim.method, claim.setting, account_of(claim)
    try:
        units = setting.problem_class.step_units(method, setting)
        named = {name: float(claim.parameters[step] / unit) for name, (step, unit) in units.items()}
        readings = account.readings()
        json.dumps(readings, allow_nan=False)
    except (ArithmeticError, ValueError) as error:
        raise InputError("the cost of this certificate is too large to be written as a float") from error
    labels = claim.guarantee.labels
    if claim.quantity != method.quantity or "start" in labels:
        labels["quantity"] = claim.quantity
    document: Json = {"format": FORMAT, "method": method.name, "proof": claim.proof.name}
    if not is_built_in(method):
        document["update"] = fingerprint(method)
    given = " It holds given the constants, which come from the problem and are not checked here." * bool(claim.data)
    document |= {
        "constants": dict(setting.constants),
        "parameters": named | dict(claim.parameters),
        "guarantee": {"factor": None, **claim.bounds, **labels, **readings},
        "statement": account.statement() + given,
        "assumptions": [{"name": name, "statement": text} for name, text in setting.statements.items()],
    }
    if claim.target:
        account.check_target(claim.guarantee, claim.target)
        document["plan"] = {**claim.target, **account.plan()}
    if claim.data:
        document["data"] = claim.data
    return document | deepcopy(claim.proof.write())


def as_text(item: Any) -> Any:
    """A copy that JSON can hold, with each Fraction written as an exact string."""
    if isinstance(item, Mapping):
        return {key: as_text(value) for key, value in item.items()}
    if isinstance(item, list | tuple):
        return [as_text(value) for value in item]
    return write_number(item) if isinstance(item, Fraction) else item
