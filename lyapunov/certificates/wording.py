"""The words for a claim's quantity and potential."""

from collections.abc import Collection
from typing import cast

from ..guarantees.claim import Claim
from ..language.fields import Fields
from ..language.method import Method
from .numbers import shorten
from .symbols import term_text

HALF = "the gradient in one of the two blocks counts a half"


def quantity_name(claim: Claim, quantity: str | None = None) -> str:
    """The formula for the claim's own quantity, unless another is named."""
    distance = " + ".join(f"‖{name} − {block}*‖²" for block, name in claim.method.iterates.items())
    return {
        "gap": "f + h − min (f + h)" if claim.setting.composite else claim.setting.problem_class.gap_name,
        "distance": term_text(claim.method, distance),
        "gradient": "‖∇f‖²",
    }[quantity or claim.quantity]


def passes_text(passes: float) -> str:
    rounded = f"{passes:.4g}"
    return f"{rounded} pass{'es' * (rounded != '1')}"


def cost_text(method: Method, cost: str, first: str | None) -> str:
    """A cost, with the gradients that begin a run, if any, and how they are counted."""
    return cost + (f", plus {first} to begin a run" if first else "") + (f"; {HALF}" if method.minimax else "")


def term_list(claim: Claim) -> str:
    return ", ".join(term_text(claim.method, term) for term, weight in claim.weights().items() if weight) or "nothing"


def is_sum_of_gaps(claim: Claim) -> bool:
    """Whether the potential is A + λB and nothing more; with epochs, as one begins."""
    forms = claim.ledger.reset if claim.guarantee.span(claim.parameters) else claim.ledger.now
    left = {term: weight for term, weight in claim.weights().items() if weight and forms[term].terms}
    return "lam" in claim.parameters and left == {"A": 1, "B": claim.parameters["lam"]}


def potential_text(claim: Claim) -> str:
    if own := claim.proof.potential_text(claim):
        return own
    gaps = "A = g(x) − min g, B = g(x) − f(x, y) and g = max_y f"
    if is_sum_of_gaps(claim) and claim.quantity == "gap":
        return f"V = A + λB, {gaps}"
    lower = float(shorten(claim.lower, 4, -1))
    return f"V weighs {term_list(claim)}, and V ≥ {lower:g}·({quantity_name(claim)})"


def wording_notes(document: Fields, own: Collection[str]) -> tuple[str, ...]:
    """A file's statements are not a reason to reject it, since a later release may word the same claim differently."""
    stated = [cast(dict, part.content).get("statement") for part in (document, *document.parts("assumptions"))]
    if all(str(text) in own for text in stated if text):
        return ()
    return ("the file words its claim differently; what was verified is the wording given here",)
