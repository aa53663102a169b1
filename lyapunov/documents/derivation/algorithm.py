"""The algorithm, printed from the description of its step, with the labels that the proof gives its points."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import product, takewhile
from typing import Any, cast

import sympy

from ...guarantees.claim import Claim
from ...kernel.algebra import Vector
from ...language.declarations import Given, Table
from ...language.oracle import COMPONENT, MASKS, MEAN, STATE, TABLE, F, H, Operator, Shape, unsupported
from ...language.step import Combination, Operation, Path, Replay, StepDescription
from ..blocks import Block, Display, paragraph
from ..printer.atoms import meaning_of, written_out
from ..printer.combinations import Coefficients, NamedPoint, shortest, through_names
from ..printer.expressions import factored, to_sympy
from ..printer.formulas import Pieces, definitions, listed, relation, tex
from ..printer.names import DRAWS, name_tex, parameter_name, point_tex
from ..printer.oracle import PrintedTable, PrintingOracle
from ..printer.sums import TexSum
from ..symbolic_step import step_in_symbols
from .guarantees import Wording, assigned
from .notation import Notation

_OF_A_ROW = F, TABLE, COMPONENT
_MASKS = {
    MASKS["nodes"]: "a uniform choice of the share {} of the nodes",
    MASKS["coins"]: "each node by its own coin of chance {}",
    MASKS["coordinates"]: "each coordinate with chance {}",
}


def printed_step(claim: Claim, notation: Notation) -> StepDescription:
    """A given parameter that is zero is left out."""
    zeros = {name: 0 for name in claim.method.named(Given) if claim.parameters.get(name) == 0}
    return step_in_symbols(claim, notation.steps | zeros).map(lambda number: sympy.cancel(to_sympy(number)))


class _Case:
    """One fall of the coins. `lines` defines each point by its label, and `moves` is what the state becomes."""

    def __init__(self, f: PrintingOracle, path: Path, checked: Path) -> None:
        self._f, self.path = f, path
        self._kernel = f.trace.replay(checked)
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

    def _as_sum(self, parts: Combination) -> TexSum:
        return shortest(self._shortened(parts))

    def _define(self, label: str, parts: Combination) -> TexSum:
        if label not in self.lines and label not in self._f.trace.state:
            self.lines[label] = relation([point_tex(label)], "=", self._as_sum(parts).pieces)
            if indices := [index for index, coefficient in parts if coefficient != 0]:
                self._named.append(NamedPoint(point_tex(label), self._coefficients(parts), self._outputs[max(indices)]))
        self.combinations.setdefault(label, parts)
        return self._f.point(label)

    def _output(self, operation: Operation, checked: Operation) -> TexSum:
        f, (shape, operator, block, at, sample, name, step) = self._f, operation
        if operator == STATE:
            return f.point(name)
        if operator == TABLE:
            return PrintedTable(f, name)[f.component(sample)] if sample else PrintedTable(f, name).mean()
        if operator == MEAN:
            return self._as_sum(at[0]).mean()
        if shape in (Shape.FORWARD, Shape.DRAWN):
            points = map(self._define, map(self._label, checked.at, "xy"), at)
            return f.component(sample).apply(operator, block, tuple(points))
        if shape is not Shape.BACKWARD:
            raise unsupported(operator, shape)
        label = f.trace.label(self._kernel.output(len(self._outputs)))
        result = f.backward(operator, block, self._as_sum(at[0]), step)
        self.lines[label] = relation([point_tex(label)], "=", result.pieces)
        return f.point(label)


def _cases(claim: Claim, notation: Notation) -> dict[int, _Case]:
    """Those that can happen, by the number of the path."""
    f, symbolic = PrintingOracle(claim.ledger.trace), printed_step(claim, notation).paths
    return {i: _Case(f, symbolic[i], checked) for i, checked in enumerate(claim.step.paths) if checked.probability != 0}


def algorithm(wording: Wording, notation: Notation) -> Iterator[Block]:
    claim, f = wording.claim, PrintingOracle(wording.claim.trace)
    cases = list(_cases(claim, notation).values())
    in_step = zip(*(case.lines.values() for case in cases), strict=False)
    shared = [lines[0] for lines in takewhile(lambda lines: all(line == lines[0] for line in lines), in_step)]
    first = f"One step draws {_draws(f, notation)}, and" if claim.step.draws else "One step"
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
        moves = f"sets ${assigned(case.moves)}$" if case.moves else "changes nothing"
        sentences.append(f"{subject} {then}{moves}.")
    sentences.append(wording.runs)
    if start := [f"${piece} = {first}$" for piece, first in f.beginning(claim.step.start).items()]:
        sentences.append(f"At the start, {' and '.join(start)}{' for every $i$' if f.trace.tables else ''}.")
    sentences += [_table(f, name) for name in claim.method.named(Table)]
    sentences += [f"The mean of ${point_tex(n)}$ stays zero." for n, slot in claim.step.state.items() if slot.mean_zero]
    for o in {o.sample: o for case in cases for o in case.path.operations if o.operator in _MASKS}.values():
        fi = f.component(o.sample)
        kept = _MASKS[o.operator].format(f"${tex(f.mask_of(fi)[1])} = {tex(o.step)}$")
        sentences.append(f"The mask ${fi.symbol(o.operator)}$ keeps {kept}, and sets the rest to zero.")
    sentences += map(partial(_prox, f), dict.fromkeys(o.operator for o in f.operations if o.shape is Shape.BACKWARD))
    yield paragraph(" ".join(sentences))
    if notation.steps:
        yield paragraph("This document uses")
        written = {str(notation.own_symbols.get(name, name)): meaning for name, meaning in notation.steps.items()}
        yield Display(listed(definitions(written)))


def _table(f: PrintingOracle, name: str) -> str:
    table, shift = PrintedTable(f, name), cast(Table, f.trace.method.state[name]).shift
    mean = rf"Here ${table.mean().tex} = \frac{{1}}{{n}}\sum_i {table[f.component(1)].tex}$."
    if not shift or f.trace.step.state[name].shift == 0:
        return mean
    ridge = name_tex(parameter_name(shift))
    return (
        f"{mean} The parameter ${ridge}$ is the weight of a quadratic penalty that the components share, whose "
        f"gradient need not be stored; with ${ridge} = 0$ the table holds whole gradients."
    )


def _draws(f: PrintingOracle, notation: Notation) -> str:
    """The two sides of a coin may give one index to different draws."""
    drawn = sorted((o for o in f.operations if o.sample), key=lambda o: o.sample)
    rows = list(dict.fromkeys(DRAWS[o.sample - 1] for o in drawn if o.operator in _OF_A_ROW))
    maps = dict.fromkeys(f.component(o.sample).symbol(o.operator) for o in drawn if o.operator not in _OF_A_ROW)
    parts = [f"the random map ${symbol}$" for symbol in maps]
    if rows:
        how = "" if notation.setting.uniform else " by importance"
        how += " for a gradient in $x$ and uniformly for one in $y$" if how and f.optima[1:] else ""
        batch = "distinct components" if notation.distinct_batches else "independent draws"
        how += f" (an index stands for the mean of $b$ {batch})" if notation.batches else ""
        parts.insert(0, f"{'the components' if rows[1:] else 'a component'} ${', '.join(rows)}${how}")
    return " and ".join(parts) + (f", independently, with ${DRAWS[0]}$ first" if f.trace.step.draws > 1 else "")


def _prox(f: PrintingOracle, term: Operator) -> str:
    h = f.symbol(term)
    if f.trace.method.parts:
        vector = f.vector_of(term)
        return rf"Here $\mathrm{{prox}}_{{\tau {h}}}(u)$ is the point $u'$ with $u' + \tau {vector}(u') = u$."
    here = "Here, at each node," if term.nodewise else "Here"
    vector, noun = (rf"\nabla {h}", "gradient") if term != H else (f"{h}'", "subgradient")
    return (
        rf"{here} $\mathrm{{prox}}_{{\tau {h}}}(u)$ is the point $u'$ that minimises "
        rf"$\tau {h}(u') + \Vert u' - u\Vert^2/2$, and ${vector}(u') = (u - u')/\tau$ is the {noun} found there."
    )


def other_points(claim: Claim, notation: Notation, f: PrintingOracle) -> Iterator[Block]:
    """Define the points that `f` has printed and that are no part of a step."""
    cases, trace = _cases(claim, notation), f.trace
    defined = {*trace.state, *(f"{block}*" for block in trace.space.blocks)}
    defined.update(*(case.lines for case in cases.values()))
    # A formula of the step may be taken at another state: the next one, an epoch's first, or a run's.
    states, repeated = (
        (*(outcome.state for outcome in trace.outcomes), trace.reset(), trace.start()),
        dict[str, Callable[[], TexSum]](),
    )
    by_subscript = {label for label in trace.points if "@" in label and (trace.others or trace.method.parts)}
    if by_subscript & f.mentioned:
        yield paragraph(
            "A point of a step with the subscript $+$ is that of the next step, and with $0$ that of the first."
        )
    defined |= by_subscript
    for (label, ahead), state in product(
        () if trace.others or trace.method.parts else trace.lookaheads.items(), states
    ):
        if case := cases.get(ahead.path):
            point = ahead.at(trace.step, trace.f, state)
            repeated.setdefault(trace.label(point), partial(_at_state, f, case.path, case.combinations[label], state))
    yield from points_defined(f, defined, repeated)


def points_defined(f: PrintingOracle, known: set[str], formulas: Mapping[str, Callable[[], TexSum]]) -> Iterator[Block]:
    """Each point that `f` has printed and that is not `known`, by its own formula if it has one."""
    trace, lines = f.trace, dict[str, Pieces]()
    while waiting := sorted(f.mentioned - known - lines.keys()):
        for label in waiting:
            meaning = formulas[label]() if label in formulas else meaning_of(f, trace.points[label])
            lines[label] = relation([point_tex(label)], "=", meaning.pieces)
    if lines:
        yield paragraph("Beside the points of a step, the proof uses")
        yield Display(listed([lines[label] for label in trace.points if label in lines]))


def _at_state(f: PrintingOracle, path: Path, parts: Combination, state: Mapping[str, object]) -> TexSum:
    labels = {point.key: label for label, point in f.trace.points.items()}
    tables, printed = {id(table): label for label, table in f.trace.tables.items()}, dict[str, Any]()
    for name, piece in state.items():
        label = labels.get(piece.key) if isinstance(piece, Vector) else tables.get(id(piece), name)
        printed[name] = f.labelled(label) if label else written_out(f, cast(Vector, piece))
    replay, total = Replay(path, f, printed), Coefficients()
    for index, coefficient in parts:
        if (vector := replay.output(index)).terms:
            written = f"({vector.tex})" if vector.terms[1:] else vector.tex
            total[written] = total.get(written, 0) + coefficient
    return shortest(total)
