from ..certificates.certificate import Certificate, verify_document
from ..certificates.theorem import Theorem, is_theorem
from .inputs import CertificateLike, MethodLike, load_document


def verify(
    certificate: CertificateLike, method: MethodLike | None = None, *, coq: bool = False
) -> Certificate | Theorem:
    """Recheck a certificate or a theorem from scratch: a file, its JSON or the object. Give `method` if it is your own.

    With `coq`, your Coq or Rocq checks the exported proof as well. The notes then give the theorem that it proved, with
    any hypothesis added and any claim left out.
    Raises Rejected if the claim does not follow, and InputError if the file is malformed.
    """
    content, defined = load_document(certificate, method)
    verified = Theorem(content, defined) if is_theorem(content) else verify_document(content, defined)
    if not coq:
        return verified
    from ..documents.coq import check_in_coq

    notes = (*verified.notes, *check_in_coq(verified))
    return Theorem(content, defined, notes) if is_theorem(content) else Certificate(verified.checked.claim, notes)
