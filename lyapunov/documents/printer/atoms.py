"""The kernel's vectors, written as a reader would write them: through points and gradients, not errors and noise."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum

import sympy

from ...kernel.algebra import Atom, Form, Value, Vector
from ...language.declarations import Direction, Estimate
from ...language.numbers import Number
from .formulas import to_sympy
from .oracle import PrintedTable, PrintingOracle
from .sums import Sum, grouped


class _Place(IntEnum):
    """The order of the parts of a sum."""

    POINT = 0
    SAMPLED = 1
    MEAN = 2


Meaning = list[tuple[Number, Sum, _Place]]


def written_out(f: PrintingOracle, vector: Vector) -> Sum:
    total: dict[tuple[_Place, str], sympy.Expr] = {}
    for atom, coefficient in vector.terms.items():
        for factor, part, place in MEANINGS[atom.kind](f, atom):
            if part.terms:
                total[place, part.tex] = total.get((place, part.tex), 0) + to_sympy(coefficient) * to_sympy(factor)
    in_order = sorted(total, key=lambda key: key[0])
    return grouped({tex: sympy.cancel(total[place, tex]) for place, tex in in_order})


def form_written_out(f: PrintingOracle, form: Form) -> Sum:
    total = Sum()
    for key, coefficient in form.terms.items():
        if isinstance(key, Value):
            total += f.value(key) * coefficient
        else:
            first, second = (written_out(f, Vector(atom.block, {atom: 1})) for atom in key)
            total += (first @ second) * coefficient
    return total


def _optimum(f: PrintingOracle, atom: Atom) -> Meaning:
    return [(1, f.point(atom.block + "*"), _Place.POINT)]


def _optimal_gradient(f: PrintingOracle, atom: Atom, sign: int = 1) -> Meaning:
    return [(sign, f.gradient(atom.block, f.optima), _Place.MEAN)]


def _state(f: PrintingOracle, atom: Atom) -> Meaning:
    method, piece = f.trace.method, (1, f.point(atom.name), _Place.POINT)
    if atom.name in method.named(Direction):
        return [piece]
    if atom.name in method.named(Estimate):
        return [piece, (-1, f.gradient(atom.block, tuple(map(f.point, method.iterates.values()))), _Place.MEAN)]
    return [piece, (-1, f.point(atom.block + "*"), _Place.POINT)]


def _gradient(f: PrintingOracle, atom: Atom) -> Meaning:
    return [(1, f.gradient(atom.block, f.at(atom)), _Place.MEAN), *_optimal_gradient(f, atom, -1)]


def _noise(f: PrintingOracle, atom: Atom) -> Meaning:
    sampled = f.component(atom.time).gradient(atom.block, f.at(atom))
    return [(1, sampled, _Place.SAMPLED), (-1, f.gradient(atom.block, f.at(atom)), _Place.MEAN)]


def _primal_gradient(f: PrintingOracle, atom: Atom) -> Meaning:
    return [(1, f.primal_grad(*f.at(atom)), _Place.MEAN)]


def _subgradient(f: PrintingOracle, atom: Atom) -> Meaning:
    """Less the one at the optimum, which is −∇f in x and ∇f in y."""
    result = next(point for point, subgradient, *_ in f.trace.space.pairs.values() if atom in subgradient.terms)
    subgradient = f.subgradient(f.point(f.trace.label(result)))
    return [(1, subgradient, _Place.MEAN), *_optimal_gradient(f, atom, 1 if atom.block == "x" else -1)]


def _table_mean(f: PrintingOracle, atom: Atom) -> Meaning:
    shift = (f.trace.step.state[atom.name].shift, f.point(atom.block + "*"), _Place.POINT)
    return [(1, PrintedTable(f, atom.name).mean(), _Place.MEAN), *_optimal_gradient(f, atom, -1), shift]


def _table_noise(f: PrintingOracle, atom: Atom) -> Meaning:
    """That of the table before the step is measured from the noise at the optimum."""
    trace, fi = f.trace, f.component(atom.time)
    drawn = trace.f.component(atom.time)
    label = next(label for label, table in trace.tables.items() if atom in table[drawn].terms)
    table = PrintedTable(f, trace.tables[label].name, label)
    centred: Meaning = [(1, table[fi], _Place.SAMPLED), (-1, table.mean(), _Place.MEAN)]
    if trace.tables[label].stored:
        return centred
    return [*centred, (-1, fi.gradient(atom.block, f.optima), _Place.SAMPLED), *_optimal_gradient(f, atom)]


# What each kind of atom in kernel/space.py and kernel/tables.py stands for.
MEANINGS: dict[str, Callable[[PrintingOracle, Atom], Meaning]] = {
    "optimum": _optimum,
    "optimal-gradient": _optimal_gradient,
    "state": _state,
    "gradient": _gradient,
    "noise": _noise,
    "primal-gradient": _primal_gradient,
    "subgradient": _subgradient,
    "table-mean": _table_mean,
    "table-noise": _table_noise,
}
