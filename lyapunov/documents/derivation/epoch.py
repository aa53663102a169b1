"""The weights of a certificate over the steps of an epoch, as numbers for reading."""

from __future__ import annotations

from dataclasses import dataclass

from ...guarantees.claim import Claim
from ...hand_proofs.checking import hand_proof_of
from ...proofs.searched import Searched

ROWS = 21


@dataclass(frozen=True)
class Epoch:
    """Each row maps "k" and some of the columns to numbers. `terms` says what each searched weight multiplies."""

    rows: list[dict[str, float]]
    terms: dict[str, str]


def weight_names(claim: Claim) -> dict[str, str]:
    """The column of each term that has a weight: c_k and d_k as in the hand proof, and a1, a2, … for the rest."""
    assert isinstance(claim.proof, Searched)
    method = claim.method
    weighed = [term for term in claim.terms if any(weights[term] for weights in claim.proof.potential)]
    names = {}
    if method.minimax and method.potential is None:
        for snapshot, point in method.snapshots.items():
            if point == method.iterates[method.block(point)]:
                names[{"x": "c_k", "y": "d_k"}[method.block(point)]] = f"|{snapshot}-{point}|^2"
    others = {f"a{i}": term for i, term in enumerate((term for term in weighed if term not in names.values()), 1)}
    return others | {name: term for name, term in names.items() if term in weighed}


def epoch_of(claim: Claim, count: int = ROWS) -> Epoch:
    """Every step of a short epoch, and of a long one about `count`, with the knots and both ends."""
    N = int(claim.parameters.get("N", 0))
    spread = {N * i // (count - 1) for i in range(count)}
    if not isinstance(claim.proof, Searched):
        row = hand_proof_of(claim.method)[1].row
        return Epoch([{"k": k, **row(claim.known, k)} for k in sorted(spread | {max(N - 1, 0)})], {})
    terms, rows = weight_names(claim), []
    for k in sorted(spread | set(claim.proof.knots)):
        weights = claim.weights(k)
        rate = {"m_k": float(claim.bounds["gamma"])} if k < N else {}
        rows.append({"k": k, **{name: float(weights[term]) for name, term in terms.items()}, **rate})
    return Epoch(rows, terms)
