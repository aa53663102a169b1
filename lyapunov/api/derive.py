from typing import Any

from ..certificates.files import PathLike
from ..documents.derivation.derivation import Derivation, certificate_document, method_document, require_format
from ..documents.derivation.notation import Notation
from ..methods.registry import registration
from .certify import certify
from .inputs import CertificateLike, MethodLike, load_method, names_method, refuse
from .outputs import require_outputs
from .verify import verify


def derive(
    source: MethodLike | CertificateLike,
    data: Any = None,
    *,
    out: PathLike | None = None,
    method: MethodLike | None = None,
    per_block: bool = False,
    k_steps: bool = False,
    fixed_lambdas: bool = False,
    **options: Any,
) -> Derivation:
    """Write out the proof of a method or of a certificate; `out` may end in .md, .tex, .html or .pdf.

    A method alone gives its hand proof, in the form that `per_block`, `k_steps` and `fixed_lambdas` choose. With
    `certify`'s data or options, it is certified first. A certificate is verified first; give `method` for your own.
    """
    if out is not None:
        require_format(out)
    require_outputs([out], source, method, data)
    form = {"per_block": per_block, "k_steps": k_steps}
    asked = {name: value for name, value in {**options, "data": data}.items() if value is not None}
    subject: Any = source
    if not names_method(source):
        refuse("a certificate", **form, fixed_lambdas=fixed_lambdas, **asked)
        document = certificate_document(verify(subject, method))
    else:
        refuse("a method", method=method)
        defined = load_method(subject)
        if registration(defined).hand_proof and not asked:
            document = method_document(Notation.of_method(defined, per_block, k_steps, fixed_lambdas))
        else:
            refuse("a method that is certified first", **form)
            document = certificate_document(certify(defined, data, fixed_lambdas=fixed_lambdas, **options))
    derivation = Derivation(document)
    if out is not None:
        derivation.save(out)
    return derivation
