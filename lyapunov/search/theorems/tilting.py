"""Changes of the unknown vectors in which a proof over a range keeps a margin, and the way back from them."""

from dataclasses import replace

from ...guarantees.obligations import Kind, Obligation
from ...kernel.algebra import Vector
from ...kernel.prover import Squares
from ...kernel.trace import Trace
from ...language.oracle import F
from ...proofs.ranged.evidence import atom_name
from ...proofs.ranged.statement import Statement
from ..classes import advice_for
from ..substitution import Substitution
from .symbols import expanded


def usual(statement: Statement, obligation: Obligation) -> Substitution:
    """That in which the ordinary search works."""
    is_step = obligation.kind is Kind.STEP
    return advice_for(statement.setting).substitution(statement.claim.trace) if is_step else Substitution()


def tilts(statement: Statement) -> list[Substitution]:
    """First the one that changes nothing, and then that which measures each gradient from μ(x − x*).

    At κ = 1 interpolation says only that this difference vanishes, and a tight proof often leaves just its square.
    Neither has a margin in the original vectors.
    """
    space, meanings = statement.claim.trace.space, {}
    for atom in space.atoms.values() if "strongly-convex" in statement.setting.implied else ():
        if atom.kind == F.forward and list((error := atom.at[0] - space.optimum["x"]).terms.values()) == [1]:
            meanings[atom] = Vector(atom.block, {atom: 1}) - error * statement.range.symbols["mu"]
    return [Substitution(), Substitution(meanings)] if meanings else [Substitution()]


def undone(substitution: Substitution, trace: Trace, block: Squares) -> Squares:
    """Squares whose vectors are given by the names of the new unknowns, in those of the old."""
    meanings = {
        atom_name(trace, atom): {atom_name(trace, old): share for old, share in meaning.terms.items()}
        for atom, meaning in substitution.meanings.items()
    }
    return replace(block, vectors=[expanded(vector, meanings) for vector in block.vectors])
