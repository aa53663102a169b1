from __future__ import annotations

from itertools import starmap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..api.options import Group
from ..certificates.accounts import Account
from ..certificates.symbols import plain_symbols, renamed
from ..certificates.wording import passes_text
from ..classes.catalogue import OWN_CONSTANTS
from .options import PINS, PROBLEM, Json, MethodName, with_options
from .output import assignments, certificate_lines, data_lines, labelled, note, reply, section
from .progress import Workers, progress_bar

if TYPE_CHECKING:
    from ..certificates.certificate import Certificate
    from ..runs.answer import Column
    from ..runs.plan import Plan
    from ..runs.result import Run

EXAMPLE = "lyapunov run vr-agda data.csv --plot decay.png --report report.html"
TABLE_ROWS, COLUMN_WIDTH = 8, 13
COEFFICIENTS_SHOWN = 15


@with_options(*OWN_CONSTANTS, Group.ASSUME, *PINS, *PROBLEM)
def command(
    method: MethodName,
    data: Annotated[
        str | None, typer.Argument(metavar="[DATA]", help="A CSV or LIBSVM file; bundled data unless given.")
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="K", help="How many runs to average.")] = 8,
    seed: Annotated[int, typer.Option(metavar="S", help="Where the random draws start.")] = 0,
    eps: Annotated[str, typer.Option(metavar="X", help="Run until the bound has shrunk by this factor.")] = "1e-3",
    budget: Annotated[
        str | None,
        typer.Option(metavar="PASSES", help="The work planned for one seed; some seconds' worth unless given."),
    ] = None,
    workers: Workers = -1,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Save the certificate or, as .png, .svg or .pdf, the plot.")
    ] = None,
    plot: Annotated[str | None, typer.Option(metavar="FILE", help="Save the plot, as .png, .svg or .pdf.")] = None,
    report: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Save the plot, the verdict and the derivation: .html, .pdf, .tex or .md."),
    ] = None,
    as_json: Json = False,
    **options: Any,
) -> int:
    """Certify steps for a data set, run them, and compare the potential with its bound."""
    from ..api.outputs import is_plot
    from ..api.run import run

    with progress_bar("running") as show:

        def progress(plan: Plan, share: float) -> None:
            if not share:
                note(f"running {plan.method}: {plan.work}")
            show(share)

        options |= {"seeds": seeds, "seed": seed, "eps": eps, "budget": budget, "workers": workers}
        result = run(method, data, out=out, plot=plot, report=report, progress=progress, **options)
    lines = [*_answer_lines(result), "", *_table_lines(result), "", *_assumption_lines(result)]
    status = reply(as_json, result.to_json(), lines, result.verdict == "holds")
    if out and not is_plot(out) and not result.certificate:
        note(f"{out} is not written, because there is no certificate")
        out = None
    for path in filter(None, (out, plot, report)):
        note(f"saved {path}")
    return status


def _answer_lines(result: Run) -> list[str]:
    lines = [f"{result.verdict}: {result.reason}"]
    if "doubt" in result.data:
        lines.append(labelled("note", result.data["doubt"]))
    symbols = plain_symbols(result.certificate.checked.claim.method) if result.certificate else {}
    lines.append(labelled("steps", renamed(assignments(result.parameters), symbols)))
    if result.certificate:
        lines.append(labelled("rate", _rate_text(result.certificate)))
    if result.observed_cost:
        lines.append(labelled("observed", f"{passes_text(result.observed_cost)} over the data for each factor e"))
    lines += [*_model_lines(result), labelled("work", result.plan.work)]
    if result.numbers_sent:
        lines.append(labelled("sent", f"{result.numbers_sent[-1]:,.0f} numbers by each node"))
    if result.step_check:
        lines.append(labelled("one step", result.step_check.summary))
    return lines + [labelled("note", text) for text in result.plan.notes]


def _model_lines(result: Run) -> list[str]:
    from ..runs.answer import fit_text, solution_columns

    if not result.solution or len(result.passes) == 1:
        return []
    heading = "in the units of the data, to the digits that it shares with the computed optimum"
    columns = starmap(_column_text, solution_columns(result.solution, result.optimum).items())
    return section("fit", [fit_text(result.fit)] if result.fit else []) + section("solution", [heading, *columns])


def _column_text(title: str, column: Column) -> str:
    words = [f"class {title}:"] if title else []
    words += [f"{name}≈{digits}" for name, digits in column[:COEFFICIENTS_SHOWN]]
    if len(column) > COEFFICIENTS_SHOWN:
        words.append(f"and {len(column) - COEFFICIENTS_SHOWN} more, in --json and --report")
    return "  ".join(words)


def _rate_text(certificate: Certificate) -> str:
    if certificate.guarantee["cost"] is not None:
        passes = passes_text(Account(certificate.checked.claim).passes)
        return f"certified: every {passes} over the data shrink the bound by a factor e ≈ 2.72"
    numbers = {name: float(value) for name, value in certificate.checked.claim.bounds.items() if name != "lower"}
    return f"certified: {assignments(numbers)}, as the guarantee below defines them"


def _table_lines(result: Run) -> list[str]:
    columns = {result.potential_name: result.potential, "bound": result.bound} if result.bound else {}
    columns[result.quantity_name] = result.quantity
    widths = {name: max(COLUMN_WIDTH, len(name) + 3) for name in columns}
    lines = ["passes".rjust(COLUMN_WIDTH) + "".join(name.rjust(width) for name, width in widths.items())]
    decimals = 1 if result.passes[-1] < 100 else 0
    for row in _rows_shown(result.passes):
        cells = "".join(f"{columns[name][row]:{width}.3e}" for name, width in widths.items())
        lines.append(f"{result.passes[row]:{COLUMN_WIDTH},.{decimals}f}{cells}")
    return lines


def _rows_shown(passes: list[float]) -> list[int]:
    """Of many checkpoints, those nearest to evenly spaced amounts of work."""
    rows = list(range(len(passes)))
    if len(rows) <= 2 * TABLE_ROWS:
        return rows
    targets = [passes[-1] * row / (TABLE_ROWS - 1) for row in range(TABLE_ROWS)]
    return sorted({min(rows, key=lambda row: abs(passes[row] - target)) for target in targets})


def _assumption_lines(result: Run) -> list[str]:
    origin = labelled("problem", ", ".join(f"{what} {how}" for what, how in result.data["provenance"].items()))
    if result.certificate:
        return [*certificate_lines(result.certificate), origin]
    refusal = labelled("because", str(result.plan.refusal))
    return [f"no certificate: {result.method}", refusal, *data_lines(result.data), origin]
