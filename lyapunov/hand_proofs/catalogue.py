"""The built-in hand proofs."""

from ..language.errors import InputError
from ..language.method import Method
from . import svrg_plus, vr_agda
from .paper import Misprint, Paper

PAPERS = {paper.recursion.defined: paper for paper in (vr_agda.PAPER, svrg_plus.PAPER)}


def paper_of(method: Method) -> Paper:
    if method not in PAPERS:
        proved = " and ".join(other.name for other in PAPERS)
        raise InputError(f"{method.name} has no hand proof; {proved} have one. Use certify to search for a proof")
    return PAPERS[method]


def misprint_of(method: Method | None, name: str) -> Misprint:
    papers = [paper_of(method)] if method else PAPERS.values()
    known = {each: misprint for paper in papers for each, misprint in paper.misprints.items()}
    if name.lower() not in known:
        owner = f"{method.name} has no" if method else "unknown"
        raise InputError(f"{owner} misprint {name!r}; choose from {', '.join(known)}")
    return known[name.lower()]
