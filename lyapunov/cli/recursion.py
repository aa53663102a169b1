from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from .options import Json, OwnMethod, with_options
from .output import labelled, reply

if TYPE_CHECKING:
    from ..api.recursion import Formulas, Rows

EXAMPLE = "lyapunov recursion --per-block"

PerBlock = Annotated[bool, typer.Option("--per-block", help="Write the formulas in the per-block constants.")]
KSteps = Annotated[bool, typer.Option("--k-steps", help="Write the steps α and β through k1 and k2.")]


@with_options("fixed_lambdas")
def command(
    source: Annotated[
        str, typer.Argument(metavar="[METHOD|FILE]", help="A method with a hand proof, or a certificate.")
    ] = "vr-agda",
    method: OwnMethod = None,
    per_block: PerBlock = False,
    k_steps: KSteps = False,
    as_json: Json = False,
    **options: bool,
) -> int:
    """Print c_k, d_k, φ1–φ3 and m_k as formulas or, for a certificate, as a table over k."""
    from ..api.recursion import Rows, recursion

    found = recursion(source, method=method, per_block=per_block, k_steps=k_steps, **options)
    if isinstance(found, Rows):
        return reply(as_json, {"status": "derived", "rows": found, "terms": found.terms}, _row_lines(found))
    formulas = {name: str(formula) for name, formula in found.items()}
    return reply(as_json, {"status": "derived", "formulas": formulas}, _formula_lines(found))


def _formula_lines(formulas: "Formulas") -> list[str]:
    from sympy import Symbol

    from ..documents.printer.text import formula_text

    lines = [f"  {formula_text(Symbol(name)):<3} = {formula_text(formula)}" for name, formula in formulas.items()]
    return [*formulas.remarks[:1], *lines, *formulas.remarks[1:]]


def _row_lines(rows: "Rows") -> Iterator[str]:
    columns = list(rows[0]) if rows[1:] else list(rows[0])[1:]
    cells = [[f"{row[c]}" if c == "k" else f"{row[c]:.6g}" if c in row else "" for c in columns] for row in rows]
    widths = [max(map(len, column)) for column in zip(columns, *cells, strict=True)]
    for line in (columns, *cells):
        yield "  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
    for name, term in rows.terms.items():
        yield labelled(name, f"weighs {term}")
    yield "Values are rounded to 6 digits" + ("." if rows[1:] else ", and are the same at every step.")
