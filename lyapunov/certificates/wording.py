"""The words for a claim's quantity and potential."""

from ..guarantees.claim import Claim
from .numbers import shorten


def quantity_name(claim: Claim, quantity: str | None = None) -> str:
    """The formula for the claim's own quantity, unless another is named."""
    return {
        "gap": "f + h − min (f + h)" if claim.setting.composite else claim.setting.problem_class.gap_name,
        "distance": " + ".join(f"‖{name} − {block}*‖²" for block, name in claim.method.iterates.items()),
        "gradient": "‖∇f‖²",
    }[quantity or claim.quantity]


def passes_text(passes: float) -> str:
    rounded = f"{passes:.4g}"
    return f"{rounded} pass{'es' * (rounded != '1')}"


def term_list(claim: Claim) -> str:
    return ", ".join(term for term, weight in claim.weights().items() if weight) or "nothing"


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
