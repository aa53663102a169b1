from pathlib import Path
from typing import Any

from ..assumptions.setting import flag
from ..certificates.files import PathLike
from ..documents.derivation.derivation import Derivation, certificate_document, method_document, require_format
from ..documents.derivation.notation import Notation
from ..kernel.errors import InputError
from ..methods.registry import registration
from .certify import certify
from .inputs import CertificateLike, MethodLike, load_method, names_method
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
    form = {"per_block": per_block, "k_steps": k_steps}
    asked = {name: value for name, value in options.items() if value is not None} | (
        {} if data is None else {"data": data}
    )
    subject: Any = source
    if not is_method(source):
        refuse_options(form | {"fixed_lambdas": fixed_lambdas} | dict.fromkeys(asked, True), "a certificate")
        document = certificate_document(verify(subject, method))
    else:
        refuse_options({"method": method}, "a method")
        defined = load_method(subject)
        if registration(defined).hand_proof and not asked:
            document = method_document(Notation.of_method(defined, per_block, k_steps, fixed_lambdas))
        else:
            refuse_options(form, "a method that is certified first")
            document = certificate_document(certify(defined, data, fixed_lambdas=fixed_lambdas, **options))
    derivation = Derivation(document)
    if out is not None:
        derivation.save(out)
    return derivation


def is_method(source: Any) -> bool:
    """A bare word that is no file is taken for a method, so that a misspelt name gets the list of names."""
    bare = isinstance(source, str) and not set(source) & set("./\\") and not Path(source).exists()
    return names_method(source) or bare


def refuse_options(options: dict[str, Any], subject: str) -> None:
    for name, value in options.items():
        if value:
            raise InputError(f"{'a data file' if name == 'data' else flag(name)} does not apply to {subject}")
