"""From a saved certificate back to its claim, and `verify`."""

from collections.abc import Callable
from typing import Any

from ..assumptions.setting import Setting
from ..kernel.errors import InputError, Rejected
from ..kernel.method import Method
from ..methods.registry import built_in, is_built_in
from .certificate import FORMAT, Certificate
from .check import check_shape
from .claim import Claim, Witness
from .guarantees import guarantee_of
from .numbers import read_input, read_number
from .parameters import TARGET
from .probing import fingerprint

_FLOATS = {"parameters": ("k1", "k2"), "guarantee": ("NTgamma", "cost", "floor")}
_KINDS = {dict: "an object", list: "a list", str: "a string", int: "an integer"}


def verify_document(document: Any, method: Method | None = None) -> Certificate:
    """Check the exact fields from scratch, then the fields that were derived from them."""
    certificate = Certificate(read_claim(document, method))
    for part, names in _FLOATS.items():
        for name in document[part].keys() & set(names):
            stated, true = document[part][name], getattr(certificate, part).get(name)
            if type(stated) not in (int, float) and (stated is not None or part == "parameters"):
                raise InputError(f"{part}.{name} must be a JSON number")
            if stated != true and (None in (stated, true) or not true * (1 - 1e-6) <= stated <= true * (1 + 1e-6)):
                raise Rejected(f"{name} is stated as {stated}, but the exact fields give {true}")
    for name, stated in document.get("plan", {}).items():
        if name not in TARGET and stated != (certificate.plan or {}).get(name):
            raise Rejected(f"the {name} of the plan do not follow from the guarantee")
    # Not a rejection, since a later release may word the same claim differently.
    words = [document.get("statement"), *(entry.get("statement") for entry in document["assumptions"])]
    if set(map(str, filter(None, words))) - {certificate.statement, *certificate.assumptions.values()}:
        certificate.notes = ("the file words its claim differently; what was verified is the wording given here",)
    return certificate


def read_claim(document: Any, method: Method | None = None) -> Claim:
    """What the file asserts, true or not. A user's method is only ever the one passed in."""
    if not isinstance(document, dict) or "format" not in document:
        raise InputError("this is not a certificate: it has no format field")
    if "against" in document:
        raise InputError("this is a counterexample, and not a certificate; replay it with `lyapunov falsify`")
    version = _field(document, "format", int)
    if version != FORMAT:
        remedy = ", which is newer; upgrade lyapunov" if version > FORMAT else ""
        raise InputError(
            f"this version reads certificates of format {FORMAT}, and this one has format {version}{remedy}"
        )
    method = _method(document, method)
    names = tuple(_field(entry, "name", str) for entry in _field(document, "assumptions", list))
    setting = Setting(method.minimax, names, _numbers(document, "constants", read_input)).validate()
    proof = _field(document, "proof", str)
    if proof not in ("recursion", "sdp"):
        raise InputError("the proof must be recursion or sdp")
    guarantee, plan = _field(document, "guarantee", dict), _field(document, "plan", dict) if "plan" in document else {}
    unset = [name for name, value in guarantee.items() if value is None]
    claim = Claim(
        method,
        setting,
        _numbers(document, "parameters", read_input, *_FLOATS["parameters"]),
        _field(guarantee, "variant", str),
        _numbers(document, "guarantee", read_number, "variant", *_FLOATS["guarantee"], *unset),
        _witness(document) if proof == "sdp" else None,
        _numbers({"plan": plan}, "plan", read_input, *(plan.keys() - set(TARGET))),
        _data(document),
    )
    check_shape(claim, guarantee_of(method, setting))
    return claim


def _method(document: dict[str, Any], method: Method | None) -> Method:
    name = _field(document, "method", str)
    if "update" not in document:
        if method is not None and not (is_built_in(method) and method.name == name.lower()):
            raise Rejected(f"the certificate is for the built-in method {name!r}, not for the one given")
        return built_in(name)
    if method is None:
        raise InputError(f"the certificate is for a user's method, {name!r}; supply it with --method FILE.py:NAME")
    if fingerprint(method) != _field(document, "update", str) or method.name != name:
        raise Rejected(f"the update of {method.name} is not the one that was certified as {name!r}")
    return method


def _data(document: dict[str, Any]) -> dict[str, Any] | None:
    if "data" not in document:
        return None
    _field(document["data"], "preprocessing", list)
    return document["data"]


def _witness(document: dict[str, Any]) -> Witness:
    knots, multipliers = _field(document, "potential", list), _field(document, "multipliers", dict)
    return Witness(
        tuple(_field(knot, "k", int) for knot in knots),
        tuple(_numbers(knot, "weights", read_number) for knot in knots),
        {name: _numbers(multipliers, name, read_number) for name in multipliers},
    )


def _field(parent: Any, name: str, kind: type) -> Any:
    if not isinstance(parent, dict) or type(parent.get(name)) is not kind:
        raise InputError(f"the certificate is malformed: {name!r} is missing or is not {_KINDS[kind]}")
    return parent[name]


def _numbers(parent: Any, name: str, read: Callable[[Any, str], Any], *skipped: str) -> dict[str, Any]:
    fields = {key: value for key, value in _field(parent, name, dict).items() if key not in skipped}
    for key, value in fields.items():
        if type(value) not in (str, int):
            raise InputError(f'{key!r} in {name} must be exact: an integer, or a string such as "0.1" or "1/10"')
    return {key: read(value, key if key.isprintable() else repr(key)) for key, value in fields.items()}
