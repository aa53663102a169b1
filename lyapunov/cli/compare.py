from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..certificates.numbers import write_number
from ..certificates.symbols import legend, plain_symbols, renamed
from ..certificates.wording import counting
from ..guarantees.guarantee import Chaining
from ..language.declarations import Table
from .options import CONSTANTS, PROBLEM, Data, Json, with_options
from .output import assignments, data_lines, labelled, note, reply, section

if TYPE_CHECKING:
    from ..api.compare import Comparison, RankedMethod

EXAMPLE = "lyapunov compare --L 1 --mu 0.01 --n 1000 --eps 1e-6"


@with_options(*CONSTANTS, "batch", *PROBLEM)
def command(
    data: Data = None,
    eps: Annotated[str, typer.Option(metavar="X", help="Shrink the gap by this factor.")] = "1e-6",
    methods: Annotated[
        list[str] | None, typer.Option("--method", metavar="METHOD", help="Rank this too. Repeat it for more.")
    ] = None,
    only: Annotated[bool, typer.Option("--only", help="Rank only the methods given with --method.")] = False,
    minimax: Annotated[bool, typer.Option("--minimax", help="Rank the methods for minimax problems.")] = False,
    delta0: Annotated[
        str | None, typer.Option(metavar="X", help="The size of the start, for methods with noise.")
    ] = None,
    as_json: Json = False,
    **options: Any,
) -> int:
    """Rank methods by the certified gradients that they need to reach --eps."""
    from ..api.compare import compare

    found = compare(
        data, eps=eps, methods=methods or (), only=only, minimax=minimax, delta0=delta0, progress=note, **options
    )
    return reply(as_json, found.to_json(), _lines(found), bool(found.ranking))


def _lines(found: Comparison) -> Iterator[str]:
    goal = f"bring the mean of {found.quantity} to {float(found.eps):g} times the first {found.start}"
    if found.start == found.quantity:
        goal = f"shrink {found.quantity} by a factor of {float(found.eps):g}"
    yield f"certified gradients to {goal}, in expectation"
    methods = (entry.certificate.checked.claim.method for entry in found.ranking)
    yield from section("counting", dict.fromkeys(text for method in methods for text in counting(method)))
    if found.data:
        yield from data_lines(found.data)
    yield f"  {'method':<19}{'gradients':>10}{'passes':>11}{'conversion':>12}  parameters"
    for entry in found.ranking:
        certificate = entry.certificate
        claim = certificate.checked.claim
        unused = "k1", "k2", "lam", *(() if entry.period == "restart" else ("T",))
        shown = {
            name: x for name, x in certificate.parameters.items() if name not in unused and (name, x) != ("batch", 1)
        }
        plan = renamed(assignments(shown), plain_symbols(claim.method))
        length = assignments({"m0": entry.first_epoch, f"{entry.period}s": entry.periods})
        passes = entry.gradients / certificate.constants.get("n", 1)
        figures = f"{entry.gradients:>10.4g}{passes:>11.4g}{entry.conversion:>12.3g}"
        yield f"  {entry.method:<19}{figures}  {plan}  {length}"
        yield from (f"  {'':<19}{text}" for text in _remarks(entry, found))
    for method, reason in found.left_out.items():
        yield labelled("left out", f"{method}: {reason}")


def _remarks(entry: RankedMethod, found: Comparison) -> Iterator[str]:
    """All else that one must know to follow the plan."""
    claim = entry.certificate.checked.claim
    yield from legend(claim.method)
    if read := {name: claim.numbers[name] for name in claim.method.constants if name != "n"}:
        yield f"its update reads {assignments(read)}"
    if claim.guarantee.diminishing:
        yield f"with the steps scaled by 2/(2 + γk) at step k, for γ = {write_number(claim.bounds['gamma'])}"
    if claim.method.named(Table) and claim.parameters.get("batch", 1) != 1:
        yield "with distinct rows in each batch"
    if claim.guarantee.chaining is Chaining.AVERAGE:
        yield "for the last snapshot"
    elif claim.guarantee.iterates:
        yield f"for the mean over the iterates {'after' if claim.guarantee.iterates == 'new' else 'before'} each step"
    if entry.least_start:
        start, reached = write_number(entry.least_start), write_number(entry.least_start * found.eps)
        yield f"if the first {found.start} is at least {start}; from a smaller one, it reaches {reached}"
    yield f"assuming {', '.join(entry.certificate.assumptions)}"
