from dataclasses import replace

from ..certificates.certificate import Certificate
from ..certificates.verifying import verify_document
from .inputs import CertificateLike, MethodLike, load_document


def verify(certificate: CertificateLike, method: MethodLike | None = None, *, coq: bool = False) -> Certificate:
    """Recheck a certificate from scratch: a file, its JSON or a Certificate. Give `method` if it is your own.

    With `coq`, your `coqc` checks the exported proof as well, and a note gives the axioms that it used.
    Raises Rejected if the claim does not follow, and InputError if the certificate is malformed.
    """
    verified = verify_document(*load_document(certificate, method))
    if not coq:
        return verified
    from ..documents.coq import check_in_coq

    return replace(verified, notes=(*verified.notes, str(check_in_coq(verified))))
