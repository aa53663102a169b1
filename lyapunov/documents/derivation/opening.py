"""The sections that every derivation begins with: the problem, the algorithm and the facts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from sympy import Symbol

from ...classes.rules import Rule, parse_fact
from ...guarantees.claim import Claim
from ...kernel.algebra import Vector
from ...kernel.trace import SAMPLE_NAMES, Trace
from ...language.declarations import Direction, Step, Table
from ...language.errors import InputError
from ...language.numbers import Number
from .blocks import Block, Bullets, Display, Heading, Paragraph, paragraph
from .loops import loop_of
from .names import name_tex, point_tex, prose
from .notation import Notation
from .tex import SCALE, Pieces, formula, listed, relation, to_sympy
from .traced import Parts, grouped, parts_of
from .written import Printing, Stored, Written


def definitions(numbers: Mapping[str, Number]) -> list[Pieces]:
    return [relation([name_tex(name)], "=", formula(number)) for name, number in numbers.items()]


def problem(notation: Notation) -> Iterator[Block]:
    yield Heading("Problem and assumptions")
    if notation.method.minimax:
        yield paragraph(
            r"The problem is $\min_x \max_y f(x, y)$, with no constraints. Write $g(x) = \max_y f(x, y)$, and "
            r"$(x^*, y^*)$ for a solution. Progress is "
            r"measured by two gaps, which are never negative:"
        )
        yield Display([[r"A(x) = g(x) - \min g,\qquad B(x, y) = g(x) - f(x, y)"]])
    else:
        yield paragraph(r"The problem is $\min_x f(x)$, with no constraints. Its gap is $\Delta = f - \min f$.")
    yield paragraph("The assumptions are:")
    yield Bullets([[f"{name}: ", *prose(statement), "."] for name, statement in notation.setting.statements.items()])
    if "two-sided-pl" in notation.setting.implied:
        yield paragraph(r"A function $h$ is $\mu$-PL if $\|\nabla h\|^2 \ge 2\mu(h - \min h)$ everywhere.")
    if notation.abbreviations:
        yield paragraph(r"The assumptions imply that $g$ is $\mu$-PL and $L'$-smooth, where")
        yield Display(definitions(notation.abbreviations))


class _Anything:
    """Lets a coin of symbolic probability be traced for printing. It checks nothing."""

    def is_zero(self, number: Number) -> bool:
        return True

    is_nonnegative = is_positive = is_zero


class _Update:
    """The checked step, shown with the names of its parameters wherever a trace on those names agrees with it."""

    def __init__(self, claim: Claim, notation: Notation) -> None:
        method, self.checked = claim.method, claim.ledger.trace
        self._numbers = {Symbol(name): to_sympy(claim.parameters[name]) for name in method.parameters}
        self._steps = {Symbol(name): step for name, step in notation.steps.items()}
        scaled = [
            n
            for n, kind in method.parameters.items()
            if isinstance(kind, Step) and claim.guarantee.variant == "diminishing"
        ]
        names = {name: Symbol(name) * (SCALE if name in scaled else 1) for name in method.parameters}
        self.named = self.checked
        with suppress(InputError):  # an update may compare its parameters, which names do not allow
            named = Trace(method, {**self.checked.values, **names}, _Anything())
            if self._shape(named) == self._shape(self.checked):
                self.named = named

    def _shape(self, trace: Trace) -> list[object]:
        points = [parts_of(Printing(trace), point) for point in self.new_points(trace).values()]
        points += [parts_of(Printing(trace), entry) for entry in _stored_entries(trace)]
        numbers = [{tex: c.xreplace(self._numbers).expand() for tex, c in parts.items()} for parts in points]
        chances = [to_sympy(outcome.probability).xreplace(self._numbers) for outcome in trace.outcomes]
        return [[{tex: c for tex, c in parts.items() if c != 0} for parts in numbers], chances]

    @staticmethod
    def new_points(trace: Trace) -> dict[str, Vector]:
        new = {label: p for label, p in trace.points.items() if label not in trace.state and not label.endswith("*")}
        return dict(sorted(new.items(), key=lambda item: max((atom.index for atom in item[1].terms), default=0)))

    def written(self, vector: Vector) -> Pieces:
        parts: Parts = parts_of(Printing(self.named), vector)
        return grouped({tex: c.xreplace(self._steps) for tex, c in parts.items()}).pieces


def _stored_entries(trace: Trace) -> list[Vector]:
    tables = [new for o in trace.outcomes for new in o.state.values() if not isinstance(new, Vector)]
    return [table.stored[1] for table in tables if table.stored]


def _move(moves: Mapping[str, str]) -> str:
    """All at once, so that each new value is made from the old state."""
    shape = "({})" if len(moves) > 1 else "{}"
    return r" \leftarrow ".join(shape.format(", ".join(side)) for side in (moves, moves.values()))


def algorithm(claim: Claim, notation: Notation) -> Iterator[Block]:
    update = _Update(claim, notation)
    trace = update.named
    yield Heading("Algorithm")
    draws = sorted({SAMPLE_NAMES[atom.time - 1] for atom in trace.space.atoms.values() if atom.centred})
    if not draws:
        yield paragraph("One step computes")
    else:
        batch = " Each stands for the mean of $b$ independent draws." * notation.batches
        each = f"the components ${', '.join(draws)}$ independently, in that order" if draws[1:] else "a component $i$"
        yield paragraph(f"One step draws {each}.{batch} It computes")
    yield Display([relation([point_tex(a)], "=", update.written(p)) for a, p in update.new_points(trace).items()])
    for outcome in trace.outcomes:
        moves = {}
        for name, new in outcome.state.items():
            if isinstance(new, Vector) and trace.label(new) != name:
                moves[name_tex(name)] = point_tex(trace.label(new))
            elif not isinstance(new, Vector) and new.stored:
                moves[Stored(name)[new.stored[0]].tex] = " ".join(update.written(new.stored[1]))
        chance = f"With probability ${' '.join(formula(outcome.probability))}$ it" if trace.outcomes[1:] else "It"
        yield paragraph(f"{chance} then " + (f"sets ${_move(moves)}$." if moves else "changes nothing."))
    for name, kind in claim.method.state.items():
        if isinstance(kind, Direction):
            yield paragraph(f"The vector ${name_tex(name)}$ starts at zero.")
        elif isinstance(kind, Table):
            yield paragraph(
                f"Here ${name_tex(name)}$ holds one vector for each component. Its spread is the mean squared "
                "distance of the entries from those that would be stored at $x^*$."
            )
    copies = {name_tex(name): name_tex(source) for name, source in claim.method.snapshots.items()}
    yield paragraph(loop_of(claim).runs.replace("COPIES", _move(copies)))
    if notation.steps:
        yield paragraph("This document uses")
        yield Display(listed(definitions(notation.steps)))


def fact_labels(names: Iterable[str]) -> dict[str, str]:
    """F1, F2, … in the order of first use, with the facts of one rule together."""
    used = list(dict.fromkeys(names))
    rules = [parse_fact(name)[0] for name in used]
    ordered = sorted(used, key=lambda name: rules.index(parse_fact(name)[0]))
    return {name: f"F{i}" for i, name in enumerate(ordered, 1)}


def facts(claim: Claim, notation: Notation, labels: Mapping[str, str]) -> Iterator[Block]:
    f, rules = Printing(claim.ledger.trace), claim.setting.rules
    yield Heading("Facts")
    averaged = "Every gap, norm and inner product below stands for its expectation over the draws of one step. "
    noise = "The noise of a sample is orthogonal to whatever was known before it was drawn, and to nothing else. "
    yield paragraph(
        (averaged + noise) * claim.trace.samples + "The proof uses only these consequences of the assumptions."
    )
    for rule_name, group in groupby(labels, lambda name: parse_fact(name)[0]):
        rule, formulas = rules[rule_name], []
        for name in group:
            _, sample, at = parse_fact(name)
            first, *rest = rule_pieces(rule, f, notation.names, sample, [f.points[label] for label in at])
            formulas.append([rf"\mathrm{{{labels[name]}{{:}}}}\quad {first}", *rest])
        yield Paragraph(prose(rule.reason), [f"{rule.name}."])
        yield Display(formulas)


def rule_pieces(rule: Rule, f: Printing, k: Any, sample: int, points: Sequence[Written]) -> Pieces:
    smaller, larger = rule.sides(f, k, *[f.component(sample)] * rule.sampled, *points)
    return relation(smaller.pieces, "≤", larger.pieces)


def slack_rule(sources: str) -> Paragraph:
    return paragraph(
        "The slack of an inequality is its larger side less its smaller side. Each inequality below is proved by "
        f"writing its slack as a sum of terms that cannot be negative: squares, gaps, and the slacks of {sources}. "
        "The kernel has checked each of these identities, and the sign of each multiplier."
    )


def slack_of(label: str) -> str:
    return rf"[\mathrm{{{label}}}]"
