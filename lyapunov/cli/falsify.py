from typing import Annotated

import typer

from .options import CONSTANTS, PINS, PROBLEM, Data, Json, OwnMethod, with_options
from .output import certificate_lines, labelled, reply
from .progress import progress_bar

EXAMPLE = "lyapunov falsify vr-agda --misprint d-term --out counterexample.json"


@with_options(*CONSTANTS, *PINS, *PROBLEM)
def command(
    source: Annotated[
        str,
        typer.Argument(
            metavar="FILE|METHOD", help="A certificate, a theorem, a counterexample to replay, or a method."
        ),
    ],
    data: Data = None,
    misprint: Annotated[str | None, typer.Option(metavar="NAME", help="Refute the hand proof with this error.")] = None,
    claim: Annotated[
        str | None,
        typer.Option(metavar="FACTOR", help="Prove or refute this factor at your steps; 1 asks whether they diverge."),
    ] = None,
    per: Annotated[str | None, typer.Option(metavar="PERIOD", help="For --claim: step, epoch or restart.")] = None,
    method: OwnMethod = None,
    seed: Annotated[int, typer.Option(metavar="S", help="The seed of the search.")] = 0,
    cases: Annotated[int | None, typer.Option(metavar="K", help="The most cases to try; 300 unless given.")] = None,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Save the counterexample, or the certificate of a proved claim.")
    ] = None,
    as_json: Json = False,
    **options: object,
) -> int:
    """Hunt for a function that breaks a certificate, a theorem, a misprinted proof or a claimed factor."""
    from ..api.falsify import falsify

    with progress_bar("searching") as show:
        finding = falsify(
            source, data, misprint=misprint, claim=claim, per=per, method=method, bound=None, seed=seed, cases=cases,
            out=out, progress=show, **options,
        )  # fmt: skip
    lines = [f"{finding.status}: {finding.subject}", *(labelled(*line) for line in finding.lines())]
    if finding.certificate and finding.status == "proved":
        lines += certificate_lines(finding.certificate)
    return reply(as_json, finding.to_json(), lines, finding.status in ("proved", "not refuted"))
