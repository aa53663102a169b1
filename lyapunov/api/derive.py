from pathlib import Path
from typing import cast

from ..certificates.certificate import Certificate
from ..certificates.files import PathLike, write_atomically
from ..certificates.theorem import Theorem
from ..documents.derivation.derivation import SUFFIXES, Derivation, certificate_document, require_format
from ..documents.derivation.notation import Notation
from ..documents.derivation.proofs.recursion import method_document
from ..documents.derivation.ranged import theorem_document
from ..language.errors import InputError
from ..methods.registry import HAND_PROOFS
from .certify import certify
from .inputs import CertificateLike, MethodLike, load_method, names_method, refuse
from .outputs import require_outputs
from .verify import ONE_CERTIFICATE, verify

COQ = ".v"


def derive(
    source: MethodLike | CertificateLike,
    data: object = None,
    *,
    out: PathLike | None = None,
    method: MethodLike | None = None,
    per_block: bool = False,
    k_steps: bool = False,
    fixed_lambdas: bool = False,
    **options: object,
) -> Derivation:
    """Write out the proof of a method, certificate or theorem; `out` may end in .md, .tex, .html, .pdf, or .v for Coq.

    A method alone gives its hand proof, in the form that `per_block`, `k_steps` and `fixed_lambdas` choose. With
    `certify`'s data or options, it is certified first. A certificate is verified first; give `method` for your own.
    """
    if out is not None:
        require_format(out, (*SUFFIXES, COQ))
    require_outputs([out], source, method, data)
    for_coq = out is not None and Path(out).suffix.lower() == COQ
    form = {"per_block": per_block, "k_steps": k_steps}
    asked = {name: value for name, value in {**options, "data": data}.items() if value is not None}
    if not names_method(source):
        refuse("a certificate", **form, fixed_lambdas=fixed_lambdas, **asked)
        verified = verify(cast(CertificateLike, source), method)
        if not isinstance(verified, Theorem):
            return _of_certificate(verified, out, for_coq)
        if for_coq:
            raise InputError(ONE_CERTIFICATE.format("the export to Coq"))
        return _saved(Derivation(theorem_document(verified)), out)
    refuse("a method", method=method)
    defined = load_method(cast(MethodLike, source))
    if asked or not HAND_PROOFS.get(defined):
        refuse("a method that is certified first", **form)
        if for_coq and options.get("proof") is None and not fixed_lambdas:
            options["proof"] = "sdp"  # the kind that the export is made from
        return _of_certificate(certify(defined, data, out=None, fixed_lambdas=fixed_lambdas, **options), out, for_coq)
    if for_coq:
        raise InputError("the export to Coq is of one certificate; give constants such as --L 1 --mu 0.1 --n 1000")
    return _saved(Derivation(method_document(Notation.of_method(defined, per_block, k_steps, fixed_lambdas))), out)


def _of_certificate(certificate: Certificate, out: PathLike | None, for_coq: bool) -> Derivation:
    derivation = Derivation(certificate_document(certificate))
    if out is None or not for_coq:
        return _saved(derivation, out)
    from ..documents.coq import coq_source

    write_atomically(out, coq_source(certificate))
    derivation.files.append(str(out))
    return derivation


def _saved(derivation: Derivation, out: PathLike | None) -> Derivation:
    if out is not None:
        derivation.save(out)
    return derivation
