from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..api.options import Group
from .options import PINS, PROBLEM, Json, MethodName, with_options
from .output import assignments, certificate_text, data_lines, emit_json, labelled, note
from .progress import Workers, progress_bar

if TYPE_CHECKING:
    from ..runs.plan import Plan
    from ..runs.result import Run

EXAMPLE = "lyapunov run vr-agda data.csv --plot decay.png --report report.html"
TABLE_ROWS = 8
COEFFICIENTS_SHOWN = 15


@with_options(Group.ASSUME, *PINS, *PROBLEM)
def command(
    method: MethodName,
    data: Annotated[
        str | None, typer.Argument(metavar="[DATA]", help="A CSV or LIBSVM file; bundled data unless given.")
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="K", help="How many runs to average.")] = 8,
    seed: Annotated[int, typer.Option(metavar="S", help="Where the random draws start.")] = 0,
    eps: Annotated[str, typer.Option(metavar="X", help="Run until the bound has shrunk by this factor.")] = "1e-3",
    budget: Annotated[
        str | None, typer.Option(metavar="PASSES", help="The most work for one seed; some seconds' worth unless given.")
    ] = None,
    workers: Workers = -1,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Save the certificate or, as .png, .svg or .pdf, the plot.")
    ] = None,
    plot: Annotated[str | None, typer.Option(metavar="FILE", help="Save the plot, as .png, .svg or .pdf.")] = None,
    report: Annotated[str | None, typer.Option(metavar="FILE.html", help="Save a self-contained page.")] = None,
    as_json: Json = False,
    **options: Any,
) -> int:
    """Certify steps for a data set, run them, and compare the potential with its bound."""
    from ..api.outputs import is_plot
    from ..api.run import run

    with progress_bar("running") as show:

        def progress(plan: Plan, share: float) -> None:
            if not share:
                print(_plan_text(plan), file=sys.stderr if as_json else sys.stdout, flush=True)
            show(share)

        effort: dict[str, Any] = {"seeds": seeds, "seed": seed, "eps": eps, "budget": budget, "workers": workers}
        result = run(method, data, out=out, plot=plot, report=report, progress=progress, **(options | effort))
    if as_json:
        emit_json(result.to_json())
    else:
        print(_result_text(result), flush=True)
    if out and not is_plot(out) and not result.certificate:
        note(f"{out} is not written, because there is no certificate")
        out = None
    for path in filter(None, (out, plot, report)):
        note(f"saved {path}")
    return 0 if result.verdict == "holds" else 1


def _plan_text(plan: Plan) -> str:
    if plan.certificate:
        lines = [certificate_text(plan.certificate)]
    else:
        lines = [f"no certificate: {plan.method}", *data_lines(plan.data), labelled("because", str(plan.refusal))]
    origin = ", ".join(f"{what} {how}" for what, how in plan.data["provenance"].items())
    lines += [
        labelled("problem", origin),
        labelled("running", assignments(plan.parameters)),
        labelled("work", plan.work),
    ]
    return "\n".join(lines + [labelled("note", text) for text in plan.notes])


def _result_text(result: Run) -> str:
    columns = {"potential": result.potential, "bound": result.bound} if result.bound else {}
    columns[result.quantity_name] = result.quantity
    last = len(result.passes) - 1
    targets = [result.passes[last] * row / (TABLE_ROWS - 1) for row in range(TABLE_ROWS)]
    rows = list(range(last + 1))
    if last >= 2 * TABLE_ROWS:
        rows = sorted({min(rows, key=lambda row: abs(result.passes[row] - target)) for target in targets})
    lines = ["", "".join(f"{name:>13}" for name in ("passes", *columns))]
    lines += [f"{result.passes[row]:13,.0f}" + "".join(f"{c[row]:13.3e}" for c in columns.values()) for row in rows]
    lines.append("")
    if result.observed_cost:
        lines.append(labelled("observed", f"{result.observed_cost:.4g} passes for each factor e"))
    if result.step_check:
        lines.append(labelled("one step", result.step_check.summary))
    if result.solution and last:
        lines.append(labelled("solution", _solution_text(result.solution)))
    return "\n".join([*lines, f"{result.verdict}: {result.reason}"])


def _solution_text(solution: dict[str, Any]) -> str:
    named = list(solution["coefficients"].items())
    text = assignments(dict(named[:COEFFICIENTS_SHOWN]))
    if len(named) > COEFFICIENTS_SHOWN:
        text += f"  and {len(named) - COEFFICIENTS_SHOWN} more, in --json and --report"
    intercept = assignments({"intercept": solution["intercept"] or None})
    return f"in the units of the data: {intercept}  {text}" if intercept else text
