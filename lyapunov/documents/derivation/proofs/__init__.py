"""One writer for each kind of proof."""

from ....certificates.certificate import Certificate
from .recursion import RecursionWriter
from .sdp import SearchedWriter
from .spectral import SpectralWriter
from .writer import ProofWriter

WRITERS: dict[str, type[ProofWriter]] = {
    "sdp": SearchedWriter,
    "recursion": RecursionWriter,
    "spectral": SpectralWriter,
}


def writer_of(certificate: Certificate) -> ProofWriter:
    return WRITERS[certificate.proof](certificate.checked)
