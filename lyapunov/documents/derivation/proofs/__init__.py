"""One writer for each kind of proof."""

from ....certificates.certificate import Certificate
from ....guarantees.claim import Proof
from ....proofs.every_step import EveryStep
from ....proofs.horizon import Horizon
from ....proofs.recursion import Backward
from ....proofs.searched import Searched
from ....proofs.spectral.proof import Spectral
from .recursion import RecursionWriter
from .sdp import SearchedWriter
from .spectral import SpectralWriter
from .steps import EveryStepWriter, HorizonWriter
from .writer import ProofWriter

WRITERS: dict[type[Proof], type[ProofWriter]] = {
    Searched: SearchedWriter,
    Backward: RecursionWriter,
    Spectral: SpectralWriter,
    EveryStep: EveryStepWriter,
    Horizon: HorizonWriter,
}


def writer_of(certificate: Certificate) -> ProofWriter:
    return WRITERS[type(certificate.checked.claim.proof)](certificate.checked)
