from typing import Annotated

import typer

from .options import Json
from .output import emit_json, labelled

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
    if as_json:
        emit_json(result.to_json())
        return 0 if result else 1
    for part in result.parts:
        print(f"{part.method}: {_HEADINGS[part.part]}")
        if part.misprint:
            print(labelled("misprint", part.misprint))
        for step in part.passed:
            print(labelled("ok", step))
        if part.failure:
            print(labelled("FAILS", f"{part.failure.step}: {part.failure.reason}"))
            for i, term in enumerate(part.failure.leftover[:_TERMS_SHOWN]):
                print(labelled("" if i else "leftover", term))
            if hidden := part.failure.leftover[_TERMS_SHOWN:]:
                print(labelled("", f"and {len(hidden)} more terms, which --json lists"))
    print("proved: every step passed" if result else "rejected: the proof does not go through")
    return 0 if result else 1
