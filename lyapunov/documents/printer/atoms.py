"""The kernel's vectors, written as a reader would write them: through points and gradients, not errors and noise."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import cast

import sympy

from ...kernel import envelope, nodes
from ...kernel.algebra import Atom, Form, Value, Vector
from ...language.errors import InputError
from ...language.numbers import Number
from ...language.oracle import COMPONENT, MASKS, STATE, TABLE, F
from .expressions import to_sympy
from .oracle import PrintedTable, PrintingOracle
from .sums import TexSum, grouped


def written_out(f: PrintingOracle, vector: Vector) -> TexSum:
    """Points come first, then what was drawn, and then the rest."""

    def place(atom: Atom) -> int:
        is_point = atom.kind == STATE.forward or atom in f.trace.space.optimum[atom.block].terms
        return 0 if is_point else 1 if atom.centred else 2

    total: dict[str, sympy.Expr] = defaultdict(int)
    for _, written, coefficient in sorted(_parts(f, vector), key=lambda part: place(part[0])):
        total[written.tex] += to_sympy(coefficient)
    return grouped({tex: sympy.cancel(coefficient) for tex, coefficient in total.items()})


def meaning_of(f: PrintingOracle, point: Vector) -> TexSum:
    if pair := f.trace.space.pairs.get(point.key):
        return f.backward(pair.operator, point.block, written_out(f, pair.argument), pair.step)
    return written_out(f, point)


def form_written_out(f: PrintingOracle, form: Form) -> TexSum:
    total = TexSum()
    for key, coefficient in form.terms.items():
        if isinstance(key, Value):
            total += f.value(key) * coefficient
        else:
            first, second = (written_out(f, Vector(atom.block, {atom: 1})) for atom in key)
            total += (first @ second) * coefficient
    return total


def _parts(f: PrintingOracle, vector: Vector) -> Iterator[tuple[Atom, TexSum, Number]]:
    """An atom is the vector that brought it in, less the earlier atoms of that vector."""
    for atom, coefficient in vector.terms.items():
        written, whole = _source(f, atom)
        if not (atom.deviation or whole.is_shared):  # it came in with the mean of a family
            written, whole = written.mean(), whole.shared_part
        yield atom, written, coefficient
        yield from _parts(f, (Vector(atom.block, {atom: 1}) - whole) * coefficient)


def _source(f: PrintingOracle, atom: Atom) -> tuple[TexSum, Vector]:
    """The vector that brought in an atom, as it is printed and as the kernel has it."""
    trace, block, alone = f.trace, atom.block, Vector(atom.block, {atom: 1})
    is_drawn = atom.centred or any(atom.kind == operator.drawn for operator in f.operators)
    printer, kernel = (f.component(atom.time), trace.f.component(atom.time)) if is_drawn else (f, trace.f)
    if atom in trace.space.optimum[block].terms:
        return f.point(block + "*"), alone
    if atom.kind == STATE.forward:
        return f.point(atom.name), cast(Vector, trace.state[atom.name])
    if atom.kind == TABLE.forward:
        return PrintedTable(f, atom.name).mean(), trace.tables[atom.name].mean()
    if atom.kind == TABLE.drawn:
        label = next(label for label, table in trace.tables.items() if atom in table[kernel].terms)
        return cast(PrintedTable, f.labelled(label))[printer], trace.tables[label][kernel]
    for pair in trace.space.pairs.values():
        if atom.kind == pair.operator.backward and atom in pair.vector.terms:
            printer, operator = (f.component(1), F) if pair.operator == COMPONENT else (f, pair.operator)
            return printer.apply(operator, block, (f.point(trace.label(pair.result)),)), pair.vector
    if atom.kind == nodes.OPTIMAL:
        return f.grads(f.optima[0]), trace.f.grads(trace.f.optima[0])
    for operator in f.operators:
        if atom.kind == operator.drawn and operator in MASKS.values():
            share = trace.space.masks[atom.time][1]
            return printer.apply(operator, block, f.at(atom)), kernel.masked(operator, atom.at[0], share)
        if atom.kind in (operator.forward, operator.drawn):
            return printer.apply(operator, block, f.at(atom)), kernel.apply(operator, block, atom.at)
        if atom.kind == f"optimal-{operator.forward or operator.backward}":
            return f.optimal(operator.symbol) if trace.method.parts else f.apply(operator, block, f.optima), alone
    if atom.kind == envelope.LAG:
        return f.envelope.response(*f.at(atom)), trace.f.envelope.response(*atom.at)
    of_rules: dict[str, Callable[..., TexSum]] = {"primal-gradient": f.primal_grad, envelope.GRADIENT: f.envelope.grad}
    of_rules |= {"defect": partial(f.defect, atom.name), "gossip-defect": f.gossip_defect}
    if atom.kind in of_rules:
        return of_rules[atom.kind](*f.at(atom)), alone
    raise InputError(f"a derivation cannot print a vector of the kind {atom.kind!r}")
