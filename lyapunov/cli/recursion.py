from typing import TYPE_CHECKING, Annotated

import typer

from .options import Json, OwnMethod
from .output import emit_json, labelled

if TYPE_CHECKING:
    from ..api.recursion import Formulas

EXAMPLE = "lyapunov recursion --per-block"

PerBlock = Annotated[bool, typer.Option("--per-block", help="Write the formulas in the per-block constants.")]
KSteps = Annotated[bool, typer.Option("--k-steps", help="Write the steps α and β through k1 and k2.")]


def command(
    source: Annotated[
        str, typer.Argument(metavar="[METHOD|FILE]", help="A method with a hand proof, or a certificate.")
    ] = "vr-agda",
    method: OwnMethod = None,
    per_block: PerBlock = False,
    k_steps: KSteps = False,
    fixed_lambdas: Annotated[bool, typer.Option("--fixed-lambdas", help="Put λ1 = 1/α and λ2 = 1/β.")] = False,
    as_json: Json = False,
) -> int:
    """Print c_k, d_k, φ1–φ3 and m_k as formulas or, for a certificate, as a table over k."""
    from ..api.recursion import Rows, recursion

    found = recursion(source, method=method, per_block=per_block, k_steps=k_steps, fixed_lambdas=fixed_lambdas)
    if isinstance(found, Rows) and as_json:
        emit_json({"status": "derived", "rows": found, "terms": found.terms})
    elif isinstance(found, Rows):
        _print_rows(found, found.terms)
    elif as_json:
        emit_json({"status": "derived", "formulas": {name: str(formula) for name, formula in found.items()}})
    else:
        _print_formulas(found)
    return 0


def _print_formulas(formulas: "Formulas") -> None:
    from sympy import Symbol

    from ..documents.printer.text import formula_text

    lines = [f"  {formula_text(Symbol(name)):<3} = {formula_text(formula)}" for name, formula in formulas.items()]
    print("\n".join([*formulas.remarks[:1], *lines, *formulas.remarks[1:]]))


def _print_rows(rows: list[dict[str, float]], terms: dict[str, str]) -> None:
    columns = list(rows[0]) if rows[1:] else list(rows[0])[1:]
    cells = [[f"{row[c]}" if c == "k" else f"{row[c]:.6g}" if c in row else "" for c in columns] for row in rows]
    widths = [max(map(len, column)) for column in zip(columns, *cells, strict=True)]
    for line in (columns, *cells):
        print("  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
    for name, term in terms.items():
        print(labelled(name, f"weighs {term}"))
    print("Values are rounded to 6 digits" + ("." if rows[1:] else ", and are the same at every step."))
