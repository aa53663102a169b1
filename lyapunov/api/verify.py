from ..certificates.certificate import Certificate
from ..certificates.verifying import verify_document
from .inputs import CertificateLike, MethodLike, load_document


def verify(certificate: CertificateLike, method: MethodLike | None = None) -> Certificate:
    """Recheck a certificate from scratch: a file, its JSON or a Certificate. Give `method` if it is your own.

    Raises Rejected if the claim does not follow, and InputError if the certificate is malformed.
    """
    return verify_document(*load_document(certificate, method))
