"""Tries each proof that a question allows, and returns the best that passes the check."""

import pkgutil
from dataclasses import replace

from ..certificates.certificate import Certificate
from ..checker.check import parameter_names
from ..guarantees.claim import Claim, Proof
from ..language.declarations import Step
from ..language.errors import Rejected
from ..methods.registry import registration
from .finishing import NOT_DIVERGENCE, log_cost
from .question import Question, SolverFailed

_TITLES = {"sdp": "Searched proof", "recursion": "Hand proof"}


def best_certificate(question: Question) -> Certificate:
    claims, failures = [], {}
    for proof in question.proofs:
        try:
            claims.append(_claim(question, proof))
        except Rejected as error:
            failures[proof.name] = error
    notes: tuple[str, ...] = ()
    if "sdp" in failures:
        cause = "the SDP solver failed" if isinstance(failures["sdp"], SolverFailed) else "the SDP found no proof"
        notes = (f"{cause}, so this falls back to the hand proof (recursion)",)
    for claim in sorted(claims, key=_rank):
        try:
            return Certificate(claim, notes)
        except Rejected as error:
            failures[claim.proof.name] = error
    reasons = [f"{_TITLES[proof]}: {str(error).rstrip('.')}." for proof, error in failures.items()]
    kind = SolverFailed if all(isinstance(error, SolverFailed) for error in failures.values()) else Rejected
    raise kind(" ".join(["no certificate found.", *reasons, NOT_DIVERGENCE]))


def _claim(question: Question, proof: Proof) -> Claim:
    reference = (
        registration(question.method).tuner if proof.name == "recursion" else "lyapunov.search.tuning:searched_claim"
    )
    try:
        claim = pkgutil.resolve_name(reference or "")(question)
    except ArithmeticError as error:
        raise SolverFailed("the numbers are beyond the range in which the search works") from error
    order = [*parameter_names(claim.method, claim.setting, claim.guarantee, proof), "batch"]
    parameters = {name: claim.parameters[name] for name in order if name in claim.parameters}
    return replace(claim, parameters=parameters, target=question.target, data=question.data)


def _rank(claim: Claim) -> tuple[float, ...]:
    if claim.guarantee.rate != "theta":
        return (log_cost(claim),)
    steps = [float(claim.parameters[name]) for name, kind in claim.method.parameters.items() if isinstance(kind, Step)]
    return float(claim.bounds["factor"]), -sum(steps), float(claim.bounds["theta"])
