"""Coq replays searched proofs. A certificate with the hand proof is searched again, at its own steps."""

from __future__ import annotations

from ...guarantees.claim import Checked
from ...language.errors import Rejected
from ...proofs.every_step import EveryStep
from ...proofs.recursion import Backward
from ...proofs.searched import Searched
from .errors import not_covered

_ADVICE = "certify with --proof sdp, and export that"


def with_searched_proof(given: Checked) -> Checked:
    """A claim about the same run, at a rate no worse."""
    claim = given.claim
    if isinstance(claim.proof, Searched | EveryStep):
        return given
    if not isinstance(claim.proof, Backward):
        raise not_covered(claim.proof.title, _ADVICE)
    from ...search.best import best_certificate
    from ...search.question import Question

    of_the_proof = claim.proof.parameters(claim.method, claim.setting)
    pins = {name: value for name, value in claim.parameters.items() if name not in of_the_proof}
    question = Question(claim.method, claim.setting, pins, (claim.guarantee,), (Searched(),), claim.quantity)
    try:
        found = best_certificate(question).checked
    except Rejected:
        found = None
    figure = "factor" if claim.guarantee.factor_period else "constant"
    if found is None or found.claim.bounds[figure] > claim.bounds[figure]:
        raise not_covered("the hand proof, and the search found none as good at these steps", _ADVICE)
    return found
