"""Rechecks a saved certificate: its exact fields from scratch, and then the fields that were derived from them."""

from ..checker.reading import FLOATS
from ..language.errors import InputError, Rejected
from ..language.fields import Fields
from ..language.method import Method
from .accounts import Account
from .certificate import Certificate, open_claim
from .limits import allowance, limited_work
from .plans import TARGET
from .wording import wording_notes

TOLERANCE = 1e-6


def verify_document(content: object, method: Method | None = None) -> Certificate:
    claim, document = open_claim(content, method), Fields(content, "certificate")
    with limited_work("certificate", allowance(claim.proof)):
        certificate = Certificate(claim)
    for part, names in FLOATS.items():
        for name in document.get(part, dict).keys() & set(names):
            stated, true = document.get(part, dict)[name], getattr(certificate, part).get(name)
            if type(stated) not in (int, float) and (stated is not None or part == "parameters"):
                raise InputError(f"{part}.{name} must be a JSON number")
            if name == "floor" and true and document.get("format", int) < 3:  # it was the floor of the potential
                true *= float(Account(certificate.checked.claim).lower)
            close = None not in (stated, true) and true * (1 - TOLERANCE) <= stated <= true * (1 + TOLERANCE)
            if stated != true and not close:
                raise Rejected(f"{name} is stated as {stated}, but the exact fields give {true}")
    for name, stated in document.get("plan", dict).items() if "plan" in document else ():
        if name not in TARGET and stated != (certificate.plan or {}).get(name):
            raise Rejected(f"the {name} of the plan do not follow from the guarantee")
    notes = wording_notes(document, {certificate.statement, *certificate.assumptions.values()})
    return Certificate(certificate.checked.claim, notes) if notes else certificate
