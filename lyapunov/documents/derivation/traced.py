"""The kernel's vectors, written as a reader would write them: through points and gradients, not errors and noise."""

from __future__ import annotations

from collections.abc import Mapping

import sympy

from ...kernel.algebra import Atom, Vector
from ...language.declarations import Direction
from ...language.numbers import Number
from .tex import to_sympy
from .written import Printing, Stored, Written

Parts = dict[str, Number]  # the coefficient of each point or gradient, by its LaTeX


def parts_of(f: Printing, vector: Vector) -> Parts:
    total: Parts = {}
    for atom, coefficient in vector.terms.items():
        for factor, part in _meaning(f, atom):
            if part.terms:
                total[part.tex] = total.get(part.tex, 0) + to_sympy(coefficient) * to_sympy(factor)
    expanded = {tex: sympy.expand(coefficient) for tex, coefficient in total.items()}
    return {tex: expanded[tex] for tex in sorted(expanded, key=_rank) if expanded[tex] != 0}


def _meaning(f: Printing, atom: Atom) -> list[tuple[Number, Written]]:
    optimum, at, fi = f.points[atom.block + "*"], f.at(atom), f.component(atom.time)
    kind = f.trace.method.state.get(atom.name)
    match atom.kind:
        case "optimum":
            return [(1, optimum)]
        case "state":
            return [(1, f.points[atom.name]), (0 if isinstance(kind, Direction) else -1, optimum)]
        case "gradient":
            return [(1, f.gradient(atom.block, at))]
        case "noise":
            return [(1, fi.gradient(atom.block, at)), (-1, f.gradient(atom.block, at))]
        case "primal-gradient":
            return [(1, f.primal_grad(*at))]
        case "table-mean":
            shift = getattr(kind, "shift", None)
            return [(1, Stored(atom.name).mean()), (f.trace.values[shift] if shift else 0, optimum)]
    table = Stored(atom.name)
    return [(1, table[fi]), (-1, fi.gradient("x", (optimum,))), (-1, table.mean())]


def _rank(tex: str) -> int:
    """Points, then what is sampled, then the means."""
    if "f_{" in tex or tex.endswith("]"):
        return 1
    return 2 if tex.startswith((r"\nabla", r"\mathrm{mean}(")) else 0


def grouped(parts: Mapping[str, Number]) -> Written:
    """Parts whose coefficients agree up to sign share a bracket."""
    groups: dict[Number, Written] = {}
    for tex, coefficient in parts.items():
        factor = -coefficient if -coefficient in groups else coefficient
        groups[factor] = groups.get(factor, Written()) + Written.of(tex) * (1 if factor == coefficient else -1)
    terms = [group * factor for factor, group in groups.items()]
    if terms and terms[0].terms[0].negative:
        terms.sort(key=lambda term: term.terms[0].negative)
    return sum(terms, Written())
