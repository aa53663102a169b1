from typing import Annotated, Any

import typer

from ..api.options import Group
from .options import Data, Json, with_options
from .output import certificate_lines, note, reply

EXAMPLE = "lyapunov certify vr-agda --L 1 --mu 0.1 --n 1000 --out certificate.json"


@with_options(*Group)
def command(
    source: Annotated[
        str, typer.Argument(metavar="METHOD", help="A built-in method, FILE.py:NAME, or a theorem's file.")
    ],
    data: Data = None,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Save the certificate.")] = None,
    method: Annotated[
        str | None, typer.Option(metavar="FILE.py:NAME", help="Your own method, if a theorem is for one.")
    ] = None,
    as_json: Json = False,
    **options: Any,
) -> int:
    """Find parameters and prove their rate, from constants or from data."""
    from ..api.certify import certify
    from ..api.inputs import names_method, refuse
    from ..api.instances import load_theorem
    from ..api.outputs import require_outputs

    if names_method(source):
        refuse("a method", method=method)
    require_outputs([out], source, method)
    certificate = certify(load_theorem(source, method) if method else source, data, out=out, **options)
    if as_json:
        for text in certificate.notes:
            note(text)
    return reply(as_json, certificate.to_json(), certificate_lines(certificate))
