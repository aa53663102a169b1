"""For each kind of proof, what measures its potential."""

from solvers import Problem

from ..guarantees.claim import Claim, Proof
from ..proofs.recursion import Recursion
from ..proofs.searched import Searched
from ..proofs.spectral.proof import Spectral
from .potentials import OfRecursion, RunPotential
from .spectral import SpectralPotential

POTENTIALS: dict[type[Proof], type[RunPotential]] = {
    Searched: RunPotential,
    Recursion: OfRecursion,
    Spectral: SpectralPotential,
}


def potential_of(claim: Claim, problem: Problem) -> RunPotential:
    return POTENTIALS[type(claim.proof)](claim, problem)
