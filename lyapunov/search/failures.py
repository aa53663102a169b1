"""The three ways in which a search says no. None of them shows that a method diverges."""

from ..language.errors import Rejected

NOT_DIVERGENCE = "This does not mean that the method diverges."


class Infeasible(Rejected):
    """No potential made of the terms that were tried follows from the facts that were tried."""


class SolverFailed(Rejected):
    """The numerical solver gave no usable answer, so nothing was learnt about whether a proof exists."""


class NotSearched(Rejected):
    """The question is of a kind for which the search has no terms or no facts."""
