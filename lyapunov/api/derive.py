from dataclasses import replace
from pathlib import Path
from typing import cast

from ..certificates.certificate import Certificate
from ..certificates.files import PathLike, write_atomically
from ..certificates.theorem import Theorem
from ..documents.derivation.derivation import SUFFIXES, Derivation, document_for, require_format
from ..documents.derivation.notation import Notation
from ..documents.derivation.rechecking import rechecking
from ..hand_proofs.catalogue import PAPERS
from ..hand_proofs.recursion import Recursion
from ..language.errors import InputError
from ..language.method import Method
from .certify import certify
from .inputs import CertificateLike, MethodLike, file_of, load_with_recursion, names_method, refuse
from .outputs import require_outputs
from .verify import verify

COQ = ".v"


def derive(
    source: MethodLike | CertificateLike,
    data: object = None,
    *,
    out: PathLike | None = None,
    method: MethodLike | None = None,
    fragment: bool = False,
    per_block: bool = False,
    k_steps: bool = False,
    fixed_lambdas: bool = False,
    **options: object,
) -> Derivation:
    """Write out the proof of a method, certificate or theorem; `out` may end in .md, .tex, .html, .pdf, or .v for Coq.

    A method alone gives its hand proof, in the form that `per_block`, `k_steps` and `fixed_lambdas` choose. With
    `certify`'s data or options, it is certified first. A certificate is verified first; give `method` for your own.
    A `fragment` is LaTeX with no preamble, for a paper to input.
    """
    if out is not None or fragment:
        require_format(out or "", (*SUFFIXES, COQ), fragment)
    require_outputs([out], source, method, data)
    for_coq = out is not None and Path(out).suffix.lower() == COQ
    form = {"per_block": per_block, "k_steps": k_steps}
    asked = {name: value for name, value in {**options, "data": data}.items() if value is not None}
    subject: Certificate | Theorem | Recursion | Method
    if names_method(source):
        refuse("a method", method=method)
        defined, own = load_with_recursion(cast(MethodLike, source))
        subject = own or (PAPERS[defined].recursion if defined in PAPERS else defined)
        if asked or isinstance(subject, Method):
            refuse("a method that is certified first", **form)
            if for_coq and options.get("proof") is None and not (fixed_lambdas or own):
                options["proof"] = "sdp"  # the kind that the export is made from
            subject = certify(
                own or defined, data, out=None, plot=None, worst_case=None, fixed_lambdas=fixed_lambdas, **options
            )
    else:
        refuse("a certificate", **form, fixed_lambdas=fixed_lambdas, **asked)
        subject = verify(cast(CertificateLike, source), method)
    if isinstance(subject, Certificate | Theorem):
        document = document_for(subject)
        file = Path(file_of(source)) if isinstance(source, str | Path) and not names_method(source) else None
        own_method = next(
            (Path(each).name for each in (method, source) if isinstance(each, str) and ".py:" in each), None
        )
        blocks = [*document.blocks, *rechecking(subject, file, own_method)]
        derivation = Derivation(replace(document, blocks=blocks))
        if out and for_coq:
            from ..documents.coq import coq_source

            write_atomically(out, coq_source(subject))
            derivation.files.append(str(out))
            return derivation
    elif for_coq:
        raise InputError("the export to Coq is of a certificate or a theorem; give constants, or the file from `prove`")
    else:
        derivation = Derivation(document_for(Notation.of_recursion(subject, per_block, k_steps, fixed_lambdas)))
    if out:
        derivation.save(out, fragment)
    return derivation
