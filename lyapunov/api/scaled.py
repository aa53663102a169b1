"""`prove` for a bound for every k, or of a horizon: a certificate at L = 1, and formulas for its steps."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

from ..certificates.numbers import write_number
from ..certificates.theorem import Theorem
from ..certificates.writing import RANGE
from ..checker.scaling import scaling_powers
from ..language.errors import Rejected
from ..language.method import Method
from ..proofs.ranged.ranges import Range
from .certify import answer
from .question import ask
from .request import Request


def scaled_theorem(method: Method, request: Request, formulas: Mapping[str, str]) -> Theorem:
    pins = {name: Range({}).parse(text).at({"L": 1}) for name, text in formulas.items()}
    certificate = answer(ask(method, replace(request, constants={"L": 1}, pins={**request.pins, **pins})))
    claim, document = certificate.checked.claim, certificate.to_json()
    free = {name: write_number(claim.parameters[name]) for name in method.parameters if name not in formulas}
    # Each parameter that is not pinned may be a step, a plain number or a curvature.
    for powers in product(("/L", "", "*L"), repeat=len(free)):
        texts = {**formulas, **{name: f"({free[name]}){power}" for name, power in zip(free, powers, strict=True)}}
        try:
            scaling_powers(claim, texts)
        except Rejected as error:
            refusal = error
        else:
            named = {key: document[key] for key in ("format", "method", "update", "assumptions") if key in document}
            content = named | {"proof": RANGE, "parameters": texts, "certificate": document}
            return Theorem(content, method, certificate.notes)
    raise refusal
