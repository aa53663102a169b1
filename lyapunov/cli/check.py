from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from .options import Json
from .output import labelled, reply, section

if TYPE_CHECKING:
    from ..api.check import Check

EXAMPLE = "lyapunov check vr-agda --misprint d-term"
_HEADINGS = {"proof": "the hand proof, for all parameter values", "complexity": "the complexity theorem"}
_TERMS_SHOWN = 6


def command(
    method: Annotated[
        str | None, typer.Argument(metavar="[METHOD]", help="A method with a hand proof; all of them unless given.")
    ] = None,
    misprint: Annotated[str | None, typer.Option(metavar="NAME", help="Put this misprint into the proof.")] = None,
    as_json: Json = False,
) -> int:
    """Check the hand proofs and the complexity theorems symbolically."""
    from ..api.check import check

    result = check(method, misprint)
    return reply(as_json, result.to_json(), _lines(result), bool(result))


def _lines(result: "Check") -> Iterator[str]:
    for part in result.parts:
        yield f"{part.method}: {_HEADINGS[part.part]}"
        if part.misprint:
            yield labelled("misprint", part.misprint)
        yield from (labelled("ok", step) for step in part.passed)
        if part.failure:
            yield labelled("FAILS", f"{part.failure.step}: {part.failure.reason}")
            yield from section("leftover", part.failure.leftover[:_TERMS_SHOWN])
            if hidden := part.failure.leftover[_TERMS_SHOWN:]:
                yield labelled("", f"and {len(hidden)} more terms, which --json lists")
    yield "proved: every step passed" if result else "rejected: the proof does not go through"
