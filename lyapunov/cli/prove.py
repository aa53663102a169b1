from typing import Annotated

import typer

from .options import Json, MethodName
from .output import note, reply, theorem_lines

EXAMPLE = 'lyapunov prove l-svrg --pin "eta=1/(6*L)" --out theorem.json'
Texts = list[str] | None


def command(
    method: MethodName,
    pin: Annotated[
        Texts, typer.Option(metavar="NAME=FORMULA", help="Pin a parameter, as arithmetic on L, mu, kappa and n.")
    ] = None,
    assume: Annotated[Texts, typer.Option(metavar="NAME", help="An assumption, such as pl or composite.")] = None,
    quantity: Annotated[
        str | None, typer.Option(metavar="Q", help="What is bounded: gap, distance or gradient.")
    ] = None,
    ranges: Annotated[
        Texts, typer.Option("--range", metavar="BOUND", help="Narrow it (kappa>=2, n>=8), or free a parameter (p<=1).")
    ] = None,
    rate: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="Check this rate, or min of two; with no μ, this constant.")
    ] = None,
    weight: Annotated[
        Texts, typer.Option(metavar="TERM=FORMULA", help="Use this term of a potential. Repeat it for each.")
    ] = None,
    short: Annotated[bool, typer.Option("--short", help="Give up 5% of the rate for a simpler proof.")] = False,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Save the theorem.")] = None,
    as_json: Json = False,
) -> int:
    """Find a theorem for every L, μ and n: formulas for the steps, the potential, the rate and the cost."""
    from ..api.prove import prove

    theorem = prove(
        method,
        pin=pin or (),
        assume=assume or (),
        quantity=quantity,
        range=ranges or (),
        rate=rate,
        weight=weight or (),
        short=short,
        out=out,
        progress=lambda stage: note(f"prove: {stage}"),
    )
    return reply(as_json, theorem.to_json(), theorem_lines(theorem, "proved"))
