from fractions import Fraction
from typing import Annotated, Any

import typer

from ..api.options import Group
from ..certificates.certificate import Certificate
from ..certificates.numbers import shorten
from ..language.errors import Rejected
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
    plot: Annotated[str | None, typer.Option(metavar="FILE", help="With --horizon: plot the bound against K.")] = None,
    worst_case: Annotated[
        str | None, typer.Option(metavar="FILE", help="With --horizon: save a problem that nearly attains the bound.")
    ] = None,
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
    require_outputs([out, plot, worst_case], source, method)
    options |= {"plot": plot, "worst_case": worst_case}
    certificate = certify(load_theorem(source, method) if method else source, data, out=out, **options)
    if "horizon" in certificate.parameters:
        certificate = certificate.with_note(_attained(certificate))
    if as_json:
        for text in certificate.notes:
            note(text)
    return reply(as_json, certificate.to_json(), certificate_lines(certificate))


def _attained(certificate: Certificate) -> str:
    try:
        case = certificate.worst_case
    except Rejected as error:
        return str(error)
    share = case.quantity / Fraction(certificate.bound(certificate.parameters["horizon"], case.start))
    return f"a problem of this class, checked exactly, attains {float(shorten(100 * share, 6, -1))}% of the bound"
