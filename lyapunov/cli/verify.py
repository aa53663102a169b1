from typing import Annotated

import typer

from .options import Json, OwnMethod
from .output import certificate_text, emit_json

EXAMPLE = "lyapunov verify certificate.json"


def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A certificate.")],
    method: OwnMethod = None,
    coq: Annotated[bool, typer.Option("--coq", help="Also check it with your coqc, and report the axioms.")] = False,
    as_json: Json = False,
) -> int:
    """Recheck a certificate from scratch."""
    from ..api.verify import verify

    certificate = verify(file, method, coq=coq)
    if as_json:
        emit_json({"status": "verified", "notes": certificate.notes, "certificate": certificate.to_json()})
    else:
        print(certificate_text(certificate, "verified"))
    return 0
