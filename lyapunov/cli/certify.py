from typing import Annotated, Any

import typer

from ..api.options import Group
from .options import Data, Json, MethodName, with_options
from .output import show_certificate

EXAMPLE = "lyapunov certify vr-agda --L 1 --mu 0.1 --n 1000 --out certificate.json"


@with_options(*Group)
def command(
    method: MethodName,
    data: Data = None,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Save the certificate.")] = None,
    as_json: Json = False,
    **options: Any,
) -> int:
    """Find parameters and prove their rate, from constants or from data."""
    from ..api.certify import certify

    show_certificate(certify(method, data, out=out, **options), as_json, "certified")
    return 0
