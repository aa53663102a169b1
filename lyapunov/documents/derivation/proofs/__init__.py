"""One writer for each kind of proof."""

from ....certificates.certificate import Certificate
from ....certificates.theorem import Case, ScaledCase, Theorem
from ....guarantees.claim import Proof
from ....proofs.every_step import EveryStep
from ....proofs.horizon import Horizon
from ....proofs.recursion import Backward
from ....proofs.searched import Searched
from ....proofs.spectral.proof import Spectral
from ..notation import Notation
from ..writer import Writer
from .certificate import CertificateWriter
from .lines import HandProof
from .ranged import CaseWriter, ScaledWriter
from .recursion import RecursionWriter
from .sdp import SearchedWriter
from .spectral import SpectralWriter
from .steps import EveryStepWriter, HorizonWriter

WRITERS: dict[type[Proof], type[CertificateWriter]] = {
    Searched: SearchedWriter,
    Backward: RecursionWriter,
    Spectral: SpectralWriter,
    EveryStep: EveryStepWriter,
    Horizon: HorizonWriter,
}


def writer_of(certificate: Certificate) -> CertificateWriter:
    return WRITERS[type(certificate.checked.claim.proof)](certificate.checked)


def writers_of(subject: Certificate | Theorem | Case | Notation) -> list[Writer]:
    """One for each case. A notation stands for its hand proof."""
    if isinstance(subject, Certificate | Notation):
        return [writer_of(subject) if isinstance(subject, Certificate) else HandProof(subject)]
    cases = subject.cases if isinstance(subject, Theorem) else (subject,)
    return [
        ScaledWriter(case.asserted, writer_of(case.certificate))
        if isinstance(case, ScaledCase)
        else CaseWriter(case, cases)
        for case in cases
    ]
