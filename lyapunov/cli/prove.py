from typing import Annotated, Any

import typer

from ..language.errors import Rejected
from .options import Json, MethodName, with_options
from .output import check_lines, note, reply, theorem_lines

EXAMPLE = 'lyapunov prove l-svrg --pin "eta=1/(6*L)" --out theorem.json'
Texts = list[str] | None


@with_options("assume", "quantity", "short", "variant", "horizon", "initial")
def command(
    method: MethodName,
    pin: Annotated[
        Texts, typer.Option(metavar="NAME=FORMULA", help="Pin a parameter, as a formula in L, mu, kappa and n.")
    ] = None,
    ranges: Annotated[
        Texts, typer.Option("--range", metavar="BOUND", help="Narrow it (n>=kappa), or free a parameter (p<=1).")
    ] = None,
    rate: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="Check this rate, or min of two; with no μ, this constant.")
    ] = None,
    weight: Annotated[
        Texts, typer.Option(metavar="TERM=FORMULA", help="Use this term of a potential. Repeat it for each.")
    ] = None,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Save the theorem.")] = None,
    as_json: Json = False,
    **options: Any,
) -> int:
    """Find a theorem for every L, μ and n: formulas for the steps, the potential, the rate and the cost."""
    from ..api.prove import prove

    options |= {"pin": pin or (), "range": ranges or (), "weight": weight or ()}
    try:
        theorem = prove(method, rate=rate, out=out, progress=lambda stage: note(f"prove: {stage}"), **options)
    except Rejected as error:
        if (found := getattr(error, "check", None)) is None:
            raise
        answer = {"status": "not certified", "reason": error.reason, "check": found.to_json()}
        return reply(as_json, answer, [f"not certified: {error.reason}", *check_lines(found)], False)
    return reply(as_json, theorem.to_json(), theorem_lines(theorem, "proved"))
