"""Tries each proof that a question allows, and returns the best that passes the check."""

import math
import pkgutil
from collections.abc import Callable
from dataclasses import replace

from ..certificates.certificate import Certificate
from ..checker.check import parameter_names
from ..guarantees.claim import Claim, Proof
from ..language.errors import Rejected
from ..methods.registry import registration
from ..proofs.recursion import Recursion
from ..proofs.searched import Searched
from ..proofs.spectral.proof import Spectral
from .aims import aim_of
from .failures import SolverFailed
from .question import Question
from .searched import searched_claim

NOT_DIVERGENCE = "This does not mean that the method diverges."


# A finder is given the ln(cost) of the best proof so far, and may give up early if it cannot beat that.
Finder = Callable[[Question, float], Claim]


def _searched(question: Question, rival: float) -> Claim:
    return searched_claim(question)


def _by_hand(question: Question, rival: float) -> Claim:
    tuner: Finder = pkgutil.resolve_name(registration(question.method).tuner or "")
    return tuner(question, rival)


def _spectral(question: Question, rival: float) -> Claim:
    from .spectral.tuning import spectral_claim

    if question.short and rival < math.inf:
        raise Rejected("it has no short form")
    return spectral_claim(question, rival)


# For each kind of proof, its name in a message, and what finds one.
FINDERS: dict[type[Proof], tuple[str, Finder]] = {
    Searched: ("Searched proof", _searched),
    Recursion: ("Hand proof", _by_hand),
    Spectral: ("Spectral proof", _spectral),
}


def best_certificate(question: Question) -> Certificate:
    claims: list[Claim] = []
    failures: dict[type[Proof], Rejected] = {}
    for proof in question.proofs:
        try:
            claims.append(_claim(question, proof, min((aim_of(c).log_cost() for c in claims), default=math.inf)))
        except Rejected as error:
            failures[type(proof)] = error
    for claim in sorted(claims, key=lambda claim: aim_of(claim).rank()):
        try:
            return Certificate(claim, _notes(claim, failures.get(Searched)))
        except Rejected as error:
            failures[type(claim.proof)] = error
    reasons = [f"{FINDERS[kind][0]}: {str(error).rstrip('.')}." for kind, error in failures.items()]
    kinds = {type(error) for error in failures.values()}
    raise (kinds.pop() if len(kinds) == 1 else Rejected)(" ".join(["no certificate found.", *reasons, NOT_DIVERGENCE]))


def _notes(claim: Claim, search_failure: Rejected | None) -> tuple[str, ...]:
    if search_failure is None or not isinstance(claim.proof, Recursion):
        return ()
    cause = "the SDP solver failed" if isinstance(search_failure, SolverFailed) else "the SDP found no proof"
    return (f"{cause}, so this falls back to {claim.proof.title}",)


def _claim(question: Question, proof: Proof, rival: float) -> Claim:
    try:
        claim = FINDERS[type(proof)][1](question.with_proofs((proof,)), rival)
    except ArithmeticError as error:
        raise SolverFailed("the numbers are beyond the range in which the search works") from error
    order = [*parameter_names(claim.method, claim.setting, claim.guarantee, proof), "batch"]
    parameters = {name: claim.parameters[name] for name in order if name in claim.parameters}
    return replace(claim, parameters=parameters, target=question.target, data=question.data)
