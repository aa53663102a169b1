from typing import Annotated

import typer

from ..certificates.theorem import Theorem
from .options import Json, OwnMethod
from .output import certificate_text, emit_json
from .prove import theorem_text

EXAMPLE = "lyapunov verify certificate.json"


def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A certificate or a theorem.")],
    method: OwnMethod = None,
    coq: Annotated[bool, typer.Option("--coq", help="Also check it with Coq, and print what Coq proved.")] = False,
    as_json: Json = False,
) -> int:
    """Recheck a certificate or a theorem from scratch."""
    from ..api.verify import verify

    certificate = verify(file, method, coq=coq)
    if as_json:
        kind = "theorem" if isinstance(certificate, Theorem) else "certificate"
        emit_json({"status": "verified", "notes": certificate.notes, kind: certificate.to_json()})
    elif isinstance(certificate, Theorem):
        print(theorem_text(certificate, "verified"))
    else:
        print(certificate_text(certificate, "verified"))
    return 0
