from typing import Annotated, Any

import typer

from ..api.options import Group
from .options import Data, Json, OwnMethod, with_options
from .output import reply
from .recursion import KSteps, PerBlock

EXAMPLE = "lyapunov derive vr-agda --out derivation.html"


@with_options(*Group)
def command(
    source: Annotated[str, typer.Argument(metavar="METHOD|FILE", help="A method, FILE.py:NAME, or a proof's file.")],
    data: Data = None,
    out: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Write .md, .tex, .html, .pdf, or .v for Coq; else Markdown is printed."),
    ] = None,
    fragment: Annotated[bool, typer.Option("--fragment", help="Write LaTeX with no preamble, for a paper.")] = False,
    method: OwnMethod = None,
    per_block: PerBlock = False,
    k_steps: KSteps = False,
    as_json: Json = False,
    **options: Any,
) -> int:
    """Write out a hand proof, or the proof of a certificate or a theorem. Given constants or data, certify first."""
    from ..api.derive import derive

    options |= {"fragment": fragment, "per_block": per_block, "k_steps": k_steps}
    derivation = derive(source, data, out=out, method=method, **options)
    markdown = derivation.markdown()
    text = f"wrote {' and '.join(derivation.files)}" if out else markdown.rstrip()
    return reply(as_json, {"status": "derived", "files": derivation.files, "markdown": markdown}, [text])
