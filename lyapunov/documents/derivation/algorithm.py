"""The algorithm, printed from the description of its step, with the labels that the proof gives its points."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import cast

import sympy

from ...guarantees.claim import Claim
from ...kernel.algebra import Vector
from ...kernel.domains import Domain
from ...kernel.recording import describe
from ...kernel.trace import SAMPLE_NAMES
from ...language.declarations import Direction, Estimate, Given, Point, Table
from ...language.errors import InputError
from ...language.method import NAMED_CONSTANTS
from ...language.numbers import Number
from ...language.oracle import STATE, TABLE, H, Shape, unsupported
from ...language.step import Combination, Operation, Path, Replay, StepDescription
from ..blocks import Block, Display, paragraph
from ..printer.atoms import written_out
from ..printer.combinations import Coefficients, NamedPoint, factored, shortest, through_names
from ..printer.formulas import Pieces, definitions, listed, relation, tex, to_sympy
from ..printer.names import parameter_name, point_tex
from ..printer.oracle import PrintedTable, PrintingOracle
from ..printer.sums import Sum
from .guarantees import Wording, assigned
from .notation import Notation


class _AnySign(Domain):
    """Lets a step be described in symbols, for printing. It checks nothing."""

    def is_zero(self, number: Number) -> bool:
        return True

    is_nonnegative = is_positive = is_zero


def step_in_symbols(claim: Claim, notation: Notation) -> StepDescription:
    """The checked step with the names of its parameters, unless at their values it is a different step."""
    method = claim.method
    symbols = {name: sympy.Symbol(parameter_name(name)) for name in method.parameters}
    symbols |= {name: sympy.Symbol(name) for name in NAMED_CONSTANTS}
    symbols |= notation.steps
    symbols |= {name: symbols[name] * to_sympy(claim.guarantee.scale) for name in method.steps}
    symbols |= {name: 0 for name in method.named(Given) if claim.parameters[name] == 0}
    try:
        step = describe(method, symbols, claim.setting.operators, _AnySign())
    except InputError:  # the update compares its parameters
        step = claim.step
    calls, checked_calls = ([len(path.operations) for path in each.paths] for each in (step, claim.step))
    return (step if calls == checked_calls else claim.step).map(lambda number: sympy.cancel(to_sympy(number)))


class _Case:
    """One fall of the coins. `lines` defines each point by its label, and `moves` is what the state becomes."""

    def __init__(self, f: PrintingOracle, path: Path, checked: Path) -> None:
        self._f, self.path = f, path
        samples = [f.trace.f.component(time + 1) for time in range(checked.samples)]
        self._kernel = Replay(checked, f.trace.f, f.trace.state, samples)
        self._outputs: list[str] = []
        self._named: list[NamedPoint] = []
        self.combinations: dict[str, Combination] = {}
        self.lines: dict[str, Pieces] = {}
        for operation, checked_operation in zip(path.operations, checked.operations, strict=True):
            self._outputs.append(self._output(operation, checked_operation).tex)
        labels = {name: self._label(parts, f.trace.step.state[name].block) for name, parts in checked.result.items()}
        waiting = {label: path.result[name] for name, label in labels.items()}
        while waiting:  # the shortest first, since the others may be written through it
            label = min(waiting, key=lambda label: sum(map(sympy.count_ops, self._shortened(waiting[label]).values())))
            self._define(label, waiting.pop(label))
        self.moves = {point_tex(name): point_tex(label) for name, label in labels.items() if label != name}
        for name, store in path.stores.items():
            self.moves[PrintedTable(f, name)[f.component(store.sample)].tex] = self._as_sum(store.entry).tex

    def _label(self, checked: Combination, block: str) -> str:
        return self._f.trace.label(self._kernel.vector(checked, block))

    def _coefficients(self, parts: Combination) -> Coefficients:
        return {self._outputs[index]: coefficient for index, coefficient in parts if coefficient != 0}

    def _shortened(self, parts: Combination) -> Coefficients:
        return through_names(self._coefficients(parts), self._named)

    def _as_sum(self, parts: Combination) -> Sum:
        return shortest(self._shortened(parts))

    def _define(self, label: str, parts: Combination) -> Sum:
        if label not in self.lines and label not in self._f.trace.state:
            self.lines[label] = relation([point_tex(label)], "=", self._as_sum(parts).pieces)
            if indices := [index for index, coefficient in parts if coefficient != 0]:
                self._named.append(NamedPoint(point_tex(label), self._coefficients(parts), self._outputs[max(indices)]))
        self.combinations.setdefault(label, parts)
        return self._f.point(label)

    def _output(self, operation: Operation, checked: Operation) -> Sum:
        f, (shape, operator, block, at, sample, name, step) = self._f, operation
        if operator == STATE:
            return f.point(name)
        if (shape, operator) == (Shape.FORWARD, TABLE):
            return PrintedTable(f, name).mean()
        if (shape, operator) == (Shape.DRAWN, TABLE):
            return PrintedTable(f, name)[f.component(sample)]
        if (shape, operator) == (Shape.BACKWARD, H):
            label = f.trace.label(self._kernel.output(len(self._outputs)))
            self.lines[label] = relation([point_tex(label)], "=", f.proximal(block, self._as_sum(at[0]), step).pieces)
            return f.point(label)
        if not operation.is_gradient:
            raise unsupported(operator, shape)
        labels = map(self._label, checked.at, "xy")
        return f.component(sample).gradient(block, tuple(map(self._define, labels, at)))


def _cases(claim: Claim, notation: Notation) -> dict[int, _Case]:
    """Those that can happen, by the number of the path."""
    f, paths = (
        PrintingOracle(claim.ledger.trace),
        zip(step_in_symbols(claim, notation).paths, claim.step.paths, strict=True),
    )
    return {i: _Case(f, path, checked) for i, (path, checked) in enumerate(paths) if checked.probability != 0}


def algorithm(wording: Wording, notation: Notation) -> Iterator[Block]:
    claim, cases = wording.claim, list(_cases(wording.claim, notation).values())
    in_step = zip(*(case.lines.values() for case in cases), strict=False)
    shared = [lines[0] for lines in takewhile(lambda lines: all(line == lines[0] for line in lines), in_step)]
    draws = ", ".join(SAMPLE_NAMES[: claim.step.samples])
    drawn = f"the components ${draws}$ independently, in that order" if draws[1:] else "a component $i$"
    batch = " (an index stands for the mean of $b$ independent draws)" if notation.batches else ""
    if not claim.setting.uniform:
        drawn += " by importance"
        drawn += " for a gradient in $x$ and uniformly for one in $y$" if claim.method.minimax else ""
    first = f"One step draws {drawn}{batch}, and" if draws else "One step"
    yield paragraph(first + (" computes" if shared else " goes as follows."), "Algorithm.")
    if shared:
        yield Display(listed(shared))
    sentences: list[str] = []
    for case in cases:
        chance = tex(factored(case.path.probability))
        subject = f"With probability ${chance}$ it" if cases[1:] else "It"
        if own := list(case.lines.values())[len(shared) :]:
            yield paragraph(" ".join([*sentences, f"{subject} computes"]))
            yield Display(listed(own))
            sentences, subject = [], "and"
        then = "then " if case.lines else ""
        sentences.append(
            f"{subject} {then}" + (f"sets ${assigned(case.moves)}$." if case.moves else "changes nothing.")
        )
    yield paragraph(" ".join([*sentences, wording.runs, *_state_at_start(claim)]))
    if notation.steps:
        yield paragraph("This document uses")
        yield Display(listed(definitions(notation.steps)))


def _state_at_start(claim: Claim) -> Iterator[str]:
    method, f = claim.method, PrintingOracle(claim.trace)
    iterates = tuple(map(f.point, method.iterates.values()))
    start = {name: iterates["xy".index(method.block(name))].tex for name in method.named(Point)}
    start |= dict.fromkeys(method.named(Direction), "0")
    start |= {name: f.gradient(method.block(name), iterates).tex for name in method.named(Estimate)}
    equations = [f"${point_tex(name)} = {at}$" for name, at in start.items() if name not in method.iterates.values()]
    for name in method.named(Table):
        table, fi = PrintedTable(f, name), f.component(1)
        equations.append(f"${table[fi].tex} = {table.entry_at(fi, *iterates).tex}$ for every $i$")
    if equations:
        yield f"At the start, {' and '.join(equations)}."


def other_points(claim: Claim, notation: Notation, f: PrintingOracle) -> Iterator[Block]:
    """Define the points that `f` has printed and that are no part of a step."""
    cases, trace = _cases(claim, notation), f.trace
    defined = {*trace.state, *(f"{block}*" for block in trace.space.blocks)}
    defined.update(*(case.lines for case in cases.values()))
    repeated = _repeated_formulas(f, cases)
    lines: dict[str, Pieces] = {}
    while waiting := sorted(f.mentioned - defined - lines.keys()):
        for label in waiting:
            meaning = _at_state(f, *repeated[label]) if label in repeated else _meaning(f, trace.points[label])
            lines[label] = relation([point_tex(label)], "=", meaning.pieces)
    if lines:
        yield paragraph("Beside the points of a step, the proof uses")
        yield Display(listed([lines[label] for label in trace.points if label in lines]))


def _meaning(f: PrintingOracle, point: Vector) -> Sum:
    if point.key not in f.trace.space.pairs:
        return written_out(f, point)
    atom = next(atom for atom in f.trace.space.pairs[point.key][1].terms if atom.at)
    return f.proximal(point.block, written_out(f, atom.at[0]), -point.terms[atom])


_Repeated = tuple[Path, Combination, Mapping[str, object]]


def _repeated_formulas(f: PrintingOracle, cases: Mapping[int, _Case]) -> dict[str, _Repeated]:
    """The points that are a formula of the step at another state: the next one, an epoch's first, or a run's."""
    trace = f.trace
    found: dict[str, _Repeated] = {}
    for label, ahead in trace.lookaheads.items():
        if ahead.path in cases:
            case = cases[ahead.path]
            for state in (*(outcome.state for outcome in trace.outcomes), trace.reset(), trace.start()):
                vector = ahead.at(trace.step, trace.f, state)
                found.setdefault(trace.label(vector), (case.path, case.combinations[label], state))
    return found


def _at_state(f: PrintingOracle, path: Path, parts: Combination, state: Mapping[str, object]) -> Sum:
    trace, printed = f.trace, {}
    labels = {point.key: label for label, point in trace.points.items()}
    tables = {id(table): label for label, table in trace.tables.items()}
    for name, piece in state.items():
        if not isinstance(piece, Vector):
            printed[name] = cast(Sum, f.labelled(tables.get(id(piece), name)))
        else:
            printed[name] = f.point(labels[piece.key]) if piece.key in labels else written_out(f, piece)
    replay, total = Replay(path, f, printed), Coefficients()
    for index, coefficient in parts:
        vector = replay.output(index)
        if vector.terms:
            written = f"({vector.tex})" if vector.terms[1:] else vector.tex
            total[written] = total.get(written, 0) + coefficient
    return shortest(total)
