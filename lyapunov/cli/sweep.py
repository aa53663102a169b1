from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from .options import CONSTANTS, PINS, PROBLEM, Data, Json, MethodName, with_options
from .output import assignments, labelled, note, reply
from .progress import Workers, progress_bar

if TYPE_CHECKING:
    from ..api.sweep import Sweep

EXAMPLE = "lyapunov sweep vr-agda --L 1 --mu 0.1 --n 1000 --over kappa --out costs"


@with_options(*CONSTANTS, *PINS, *PROBLEM)
def command(
    method: MethodName = "vr-agda",
    data: Data = None,
    over: Annotated[str, typer.Option(metavar="WHAT", help="region (of the steps), kappa or n.")] = "region",
    points: Annotated[
        int | None, typer.Option(metavar="K", help="Points on each axis; 7 for a region, and otherwise 4.")
    ] = None,
    span: Annotated[
        list[str] | None, typer.Option(metavar="LOW:HIGH", help="The range of an axis. Repeat it for the second.")
    ] = None,
    workers: Workers = -1,
    out: Annotated[
        str | None, typer.Option(metavar="NAME", help="Save NAME.csv and NAME.png; sweep-WHAT unless given.")
    ] = None,
    as_json: Json = False,
    **options: Any,
) -> int:
    """Map the certified steps and their cost, or fit how the cost grows with κ or n.

    Unless given, L is 1, μ is L/10 where there is one, and n is 1000.
    """
    from ..api.sweep import sweep

    name = f"sweep-{over}" if out is None else out
    with progress_bar("certifying") as show:
        options |= {"over": over, "points": points, "span": span or ()}
        result = sweep(method, data, workers=workers, out=name, progress=show, **options)
    status = reply(as_json, result.to_json(), _lines(result), result.status == "certified")
    for path in result.files:
        note(f"saved {path}")
    return status


def _lines(result: Sweep) -> list[str]:
    across, down = (*result.axes, "" if result.over == "region" else "proof")[:2]
    costs = {(row[across], row.get(down, "cost")): row["cost"] for row in result.rows}
    columns, lines = (list(dict.fromkeys(values)) for values in zip(*costs, strict=True))
    text = [f"{result.method}: {result.cost}; - means that no certificate was found"]
    text.append((f"{down} \\ {across}" if down else across).rjust(16) + "".join(f"{float(x):11.4g}" for x in columns))
    for y in reversed(lines) if result.over == "region" else lines:
        cells = "".join(f"{costs[x, y]:11.3e}" if costs[x, y] else f"{'-':>11}" for x in columns)
        exponent = result.exponents.get(y)
        label = y if isinstance(y, str) else f"{float(y):.4g}"
        text.append(f"{label:>16}{cells}" + ("" if exponent is None else f"   exponent {exponent:.3f}"))
    if result.best:
        text.append(labelled("best", assignments(result.best)))
    elif not any(costs.values()):
        text.append(labelled("for example", result.rows[0]["reason"]))
    return text
