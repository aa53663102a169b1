"""A claim that has passed the check, and how it is saved."""

from __future__ import annotations

import json
import pkgutil
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import InitVar, dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from ..checker.check import check
from ..checker.probing import fingerprint
from ..checker.reading import FORMAT, read_claim
from ..guarantees.claim import Checked, Claim
from ..guarantees.guarantee import Chaining
from ..language.errors import InputError
from ..language.fields import Fields
from ..language.method import Method
from ..language.numbers import Exact, read_input, read_number
from ..methods.registry import is_built_in
from .accounts import Account
from .files import PathLike, write_atomically
from .numbers import float_above, write_number
from .plans import TARGET, plan
from .units import step_units
from .wording import statement_text
from .writing import proof_parts

Json = dict[str, Any]  # a JSON object, or one with Fractions for its exact numbers


@dataclass(frozen=True, eq=False)
class Certificate:
    """Parameters with a proved rate. `certify` and `verify` make these; making one runs the check.

    Each dict is a fresh copy, so editing it changes nothing here. Exact numbers are Fractions and integers. The floats
    (k1, k2, NTgamma, cost, floor) are only for reading.
    """

    claim: InitVar[Claim]
    notes: tuple[str, ...] = ()
    checked: Checked = field(init=False)
    _document: Json = field(init=False)

    def __post_init__(self, claim: Claim) -> None:
        # Traced anew, so that each point has the label that `verify` will give it.
        claim = replace(claim, data=deepcopy(claim.data), traces={})
        vars(self).update(checked=check(claim), _document=_document(claim))

    @property
    def method(self) -> str:
        return self.checked.claim.method.name

    @property
    def proof(self) -> str:
        return self.checked.claim.proof.name

    @property
    def statement(self) -> str:
        return self._document["statement"]

    @property
    def assumptions(self) -> dict[str, str]:
        return self.checked.claim.setting.statements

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
        return Account(self.checked.claim).gradients(0)

    @property
    def plan(self) -> dict[str, Exact] | None:
        return deepcopy(self._document.get("plan"))

    @property
    def data(self) -> Json | None:
        return deepcopy(self._document.get("data"))

    def bound(self, k: int, start: object = 1) -> float:
        """The proved bound on the expected quantity after k periods, as a multiple of the start, rounded up.

        The start is the quantity at x_0; for a 1/K rate, the first gap or squared distance; and for growing epochs, the
        first V. A floor of noise does not scale with it, so with noise give its size as `start`.
        """
        periods, size = read_number(k, "k"), read_number(start, "start")
        least = 1 if self.checked.claim.guarantee.iterates else 0  # a mean is over one step or more
        if periods.denominator != 1 or periods < least or size < 0:
            raise InputError(f"k must be a whole number, {least} or more, and the start cannot be negative")
        return float_above(self._account.quantity_bound(size, int(periods)))

    @cached_property
    def _account(self) -> Account:
        """Where the file has no bound on V_0, one is searched for and checked. By name, so `verify` loads no solver."""
        bounded = pkgutil.resolve_name("lyapunov.search.start:with_upper")(self.checked.claim)
        return Account(bounded if bounded is self.checked.claim else Certificate(bounded).checked.claim)

    def to_json(self) -> Json:
        return as_text(self._document)

    def save(self, path: PathLike) -> None:
        write_atomically(path, json.dumps(self.to_json(), indent=2, ensure_ascii=False) + "\n")

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds the file, which is checked again when it is loaded."""
        method = self.checked.claim.method
        return _reopened, (self.to_json(), None if is_built_in(method) else method, self.notes)

    def __repr__(self) -> str:
        numbers = ", ".join(f"{name}={write_number(value)}" for name, value in self.checked.claim.parameters.items())
        return f"<Certificate for {self.method}: {numbers}>"

    def _repr_markdown_(self) -> str:
        # By name, so that `verify` does not import the documents.
        return pkgutil.resolve_name("lyapunov.documents.notebook:certificate_markdown")(self)


def open_claim(content: object, method: Method | None = None) -> Claim:
    """The claim of a file, with the target of its plan and the record of its data, neither of which a check reads."""
    claim, document = read_claim(content, method), Fields(content, "certificate")
    if "plan" in document:
        target = document.numbers("plan", read_input, document.get("plan", dict).keys() - TARGET)
        of_potential = document.get("format", int) < 3 or "plan_of_potential" in document
        claim = replace(claim, target=target, plans_potential=of_potential)
    if "data" in document:
        document.part("data").get("preprocessing", list)
        claim = replace(claim, data=document.get("data", dict))
    return claim


def _reopened(document: Json, method: Method | None, notes: tuple[str, ...]) -> Certificate:
    return Certificate(open_claim(document, method), notes)


def _document(claim: Claim) -> Json:
    method, setting, account = claim.method, claim.setting, Account(claim)
    try:
        units = step_units(method, setting)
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
    document |= {
        "constants": dict(setting.constants),
        "parameters": named | dict(claim.parameters),
        "guarantee": {"factor": None, **claim.bounds, **labels, **readings},
        "statement": statement_text(claim),
        "assumptions": [{"name": name, "statement": text} for name, text in setting.statements.items()],
    }
    if claim.target:
        document["plan"] = {**claim.target, **plan(claim)}
        if claim.plans_potential and (claim.guarantee.chaining is Chaining.CONTRACT or claim.guarantee.noisy):
            document["plan_of_potential"] = True
    if claim.data:
        document["data"] = claim.data
    return document | deepcopy(proof_parts(claim.proof))


def as_text(item: Any) -> Any:
    """A copy that JSON can hold, with each Fraction written as an exact string."""
    if isinstance(item, Mapping):
        return {str(key): as_text(value) for key, value in item.items()}
    if isinstance(item, list | tuple):
        return [as_text(value) for value in item]
    return write_number(item) if isinstance(item, Fraction) else item
