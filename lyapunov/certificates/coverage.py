"""What the falsifier and the export to Coq, which have their own models of a problem, do not cover."""

from ..guarantees.claim import Claim
from ..language.declarations import Table
from ..language.errors import InputError
from ..language.oracle import COMPONENT


def require_covered(claim: Claim, by: str, follows_runs: bool = False) -> None:
    lacking = {
        "named functions or operators": claim.method.parts,
        "a bound for every k, or of a horizon": claim.guarantee.follows_a_run and not follows_runs,
        "the residual": claim.quantity == "residual",
        "the prox of a component": claim.step.uses(COMPONENT),
        "nodes": claim.step.has_nodes,
        "a table with a mini-batch": claim.method.named(Table) and claim.parameters.get("batch", 1) != 1,
        "the gradient mapping": claim.quantity == "gradient-mapping",
    }
    for what in filter(lacking.get, lacking):
        raise InputError(f"{by} does not cover {what}")
