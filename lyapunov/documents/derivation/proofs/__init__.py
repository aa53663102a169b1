"""One module for each kind of proof, named as certificates name the kind. Each has a class `Writer`."""

from importlib import import_module

from ....certificates.certificate import Certificate
from .writer import ProofWriter


def writer_class(kind: str) -> type[ProofWriter]:
    return import_module(f"{__name__}.{kind}").Writer


def writer_of(certificate: Certificate) -> ProofWriter:
    return writer_class(certificate.proof)(certificate.checked.claim)
