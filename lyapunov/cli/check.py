from typing import Annotated, Any

import typer

from ..api.options import Group
from .options import Json, with_options
from .output import check_lines, reply
from .progress import progress_bar

EXAMPLE = 'lyapunov check lemma.py:descent --assume nonconvex --where "0 < eta <= 1/L"'


@with_options(Group.CONSTANT, "assume", "pin", "eta", "alpha", "beta", "p", "momentum", "batch")
def command(
    lemma: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE.py:NAME|METHOD]", help="Your proof, or a built-in one; both of those unless given."
        ),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITIONS", help='Ranges and side conditions: "0 < eta <= 1/L, c >= 0".'),
    ] = None,
    point: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An argument that is a point, and begins with neither x nor y."),
    ] = None,
    misprint: Annotated[
        str | None, typer.Option(metavar="NAME", help="Put this misprint into a built-in proof.")
    ] = None,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Save the first counterexample.")] = None,
    as_json: Json = False,
    **options: Any,
) -> int:
    """Prove or refute each line of a proof, for all values of its numbers."""
    from ..api.check import check
    from ..language.declarations import Point

    options |= dict.fromkeys(point or (), Point())
    with progress_bar("checking") as show:
        result = check(lemma, misprint, where=where, out=out, progress=show, **options)
    return reply(as_json, result.to_json(), check_lines(result), bool(result))
