"""The parts of a certificate that hold its proof. Each kind of proof reads its own back."""

from ..guarantees.claim import Proof
from ..proofs.searched import Searched
from ..proofs.spectral.forms import Entry, triangle
from ..proofs.spectral.proof import Spectral
from ..proofs.spectral.recursion import Curve


def proof_parts(proof: Proof) -> dict[str, object]:
    """A hand proof has none, since its formulas are built in."""
    if isinstance(proof, Searched):
        knots = [{"k": k, "weights": weights} for k, weights in zip(proof.knots, proof.potential, strict=True)]
        return {"potential": knots, "multipliers": proof.multipliers}
    if not isinstance(proof, Spectral):
        return {}
    witness, bands = proof.numbers, []
    for weights in witness.bands:
        pieces = [list(map(_triangles, piece)) for piece in weights.pieces]
        bands.append({"potential": _triangles(weights.potential), "pieces": pieces})
    numbers = {"contraction": witness.contraction, "edges": witness.edges, **witness.schedule._asdict()}
    return {"spectral": {"constants": proof.constants, **numbers, "bands": bands}}


def _triangles(curve: Curve) -> list[list[Entry]]:
    return [[matrix[i][j] for i, j in triangle(len(matrix))] for matrix in curve]
