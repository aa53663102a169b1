"""A hand proof in symbols. Its lines run once on the kernel, and once more on the printing oracle."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

import sympy

from ....certificates.symbols import in_letters
from ....classes.rules import Fact
from ....guarantees.claim import Claim
from ....guarantees.obligations import Kind, Obligation
from ....hand_proofs.paper import Paper
from ....hand_proofs.recursion import Measured, Recursion, sides_of
from ....kernel.algebra import Vector
from ....kernel.prover import Identity
from ....language.errors import InputError
from ....language.numbers import Number
from ....proofs.lemmas.argument import name_of
from ....proofs.lemmas.scope import SAMPLES, Line, filled, lines_of
from ....search.lemmas.attempt import Attempt, proof_of
from ....search.lemmas.writing import expanded, expression
from ...blocks import Block, Bullets, Display, Heading, Paragraph, as_text, environment, paragraph, say
from ...printer.expressions import in_symbols, plain_numbers
from ...printer.formulas import Pieces, definitions, formula, listed, relation, tex
from ...printer.names import point_tex, prose, unmarked
from ...printer.oracle import PrintingOracle
from ...printer.sums import TexSum
from ..guarantees import Wording
from ..identities import Identities, slack_of
from ..notation import OF_THE_DOCUMENT, Notation
from ..writer import Writer

_NAME = re.compile(r"[^\W\d]\w*[+']*")


def potential_sum(f: PrintingOracle, notation: Notation, index: str = "") -> TexSum:
    """R_k, or with an index what is left of the potential at the start."""
    backward, total = notation.backward, TexSum()
    at_k = {notation.named(name): sympy.S.Zero if index else notation.named(name + "_k") for name in backward.varying}
    numbers = {name: notation.named(name) for name in f.trace.values} | plain_numbers(f.trace.values)
    # In a formula c is c_(k+1), and here it is c_k, so these are written out.
    varying: dict[sympy.Expr, sympy.Expr] = {}
    for name, meaning in notation.formulas().items():
        if meaning.has(*at_k, *varying):
            varying[notation.named(name)] = meaning.xreplace(varying)
    for term, text in backward.potential.items():
        total += f.term(term, numbers, index) * notation.read(text).xreplace(varying).xreplace(at_k)
    return total


def recursion_blocks(notation: Notation) -> Iterator[Block]:
    weights = [tex(notation.named(name)) for name in notation.backward.varying]
    if notation.paper:
        yield paragraph(notation.paper.potential)
    if weights:
        following = ", ".join(weights)
        yield paragraph(
            f"The weights come from a backward recursion, and are zero at $k = N$. For $k = N - 1, \\dots, 0$, write "
            f"${following}$ for their values at $k + 1$, and"
        )
    elif notation.backward.formulas:
        yield paragraph("The weights are the same at every step, with")
    if notation.backward.formulas:
        yield Display(
            [relation(formula(notation.named(name)), "=", formula(x)) for name, x in notation.formulas().items()]
        )
    for name, symbol in notation.hats.items():
        yield Paragraph([f"The proof's own {name} is written ", *say(f"${tex(symbol)}$.")])


def recursion_sides(wording: Wording, obligation: Obligation, rate: sympy.Expr) -> tuple[TexSum, TexSum]:
    """A step that gains a multiple of Q, or of V, is written with that `rate`."""
    if obligation.kind is not Kind.STEP or wording.guarantee.grows:
        return wording.sides(obligation)
    k = sympy.Symbol(str(obligation.k))
    now, after = TexSum.of(wording.potential(k)), wording.after_a_step(wording.potential(k + 1))
    at = Measured(now, after, None, TexSum.of("V"), TexSum.of("Q"), wording.after_a_step("Q"), None)
    return sides_of(obligation, wording.guarantee, at, rate, None)


class HandProof(Writer):
    """For all values of the constants and the parameters. Its `proofs` are by the names of its lines."""

    title = "Convergence of"

    def __init__(self, notation: Notation) -> None:
        self._attempt = attempt = proof_of(cast(Recursion, notation.recursion))
        super().__init__(cast(Claim, attempt.argument.claim), attempt.argument.proved, notation)
        self._named: list[Pieces] = []
        # A name that has a meaning already abbreviates nothing.
        in_use = *OF_THE_DOCUMENT, "R+", "Q+", *attempt.argument.numbers, *self.claim.trace.points
        self._taken = set() if notation.paper else {form for each in in_use for form in _forms(each)}
        self._rate = notation.named(attempt.lemma.bounds["rate"])
        self.wording.symbols["constant"] = 1 / self._rate
        self._lines = [*_printed(attempt, notation, self.f, self._let), *map(self._added, attempt.added)]

    def _let(self, name: str, meaning: Any) -> Any:
        if not _NAME.fullmatch(name):
            raise InputError(f"let takes a name such as u, xi or A+, and not {name[:40]!r}")
        if not isinstance(meaning, TexSum) or _forms(name) & self._taken:
            return meaning
        self._taken |= _forms(name)
        if self.f.depends_on_a_draw(meaning):
            self.f.drawn_names.append(point_tex(name))
        self._named.append(relation([point_tex(name)], "=", meaning.pieces))
        return TexSum.of(point_tex(name))

    def _added(self, name: str) -> Line:
        asked = self._attempt.added[name]
        return (
            Line(name, *self.sides(asked))
            if isinstance(asked, Obligation)
            else Line(name, 0, self.notation.named(asked))
        )

    def sides(self, obligation: Obligation) -> tuple[TexSum, TexSum]:
        return recursion_sides(self.wording, obligation, self._rate)

    def lemma(self) -> list[Obligation]:
        return [asked for asked in self._attempt.added.values() if isinstance(asked, Obligation)]

    def theorem(self) -> Iterator[Block]:
        notation, wording, has_lower = self.notation, self.wording, "lower" in self._attempt.lemma.bounds
        every = " at every step" if notation.backward.varying else ""
        own = [notation.named(name) for name in notation.backward.parameters(notation.method, notation.setting)]
        own += [sympy.Symbol("ell")] if has_lower else []
        numbers = ", ".join(tex(symbol) for symbol in (*own, self._rate) if symbol.is_Symbol)
        yield paragraph(
            f"Let the assumptions below hold, and let the method's parameters and the proof's own ${numbers}$ meet "
            f"the side conditions of the proof{every}. From any start, {wording.when},"
        )
        start = potential_sum(self.f, notation, "0")
        yield Display(wording.conclusion(start / sympy.Symbol("ell") if has_lower else start))

    def potential(self) -> Iterator[Block]:
        whole = relation([self.wording.potential()], "=", potential_sum(self.f, self.notation).pieces)
        yield from self.wording.potential_blocks([whole])
        yield from recursion_blocks(self.notation)
        yield paragraph("The lemma below was checked symbolically, for all values that meet these side conditions:")
        yield Display(listed(_conditions(self._attempt, self.notation)))

    def argument(self, labels: Mapping[Fact, str]) -> Iterator[Block]:
        numbered = {line.name: f"S{i}" for i, line in enumerate(self._lines, 1)}
        identities = {name: self._in_notation(self.proofs[name]) for name in numbered}
        writer = Identities(self.f, {**numbered, **labels}, identities.values())
        yield from writer.preamble([paragraph("Write"), Display(listed(self._named))] if self._named else [])
        for line in self._lines:
            yield from _line_blocks(line, numbered[line.name], self.notation.paper)
            yield from writer.slack(identities[line.name], slack_of(numbered[line.name])) if _has_vectors(line) else ()

    def _in_notation(self, checked: Identity) -> Identity:
        def written(number: Number) -> sympy.Expr:
            return self.notation(expression(self._attempt.signs.field.of(number), self._attempt.abbreviations))

        def each(numbers: Mapping[Any, Number]) -> dict[Any, sympy.Expr]:
            return {key: written(number) for key, number in numbers.items()}

        squares = [
            replace(
                square,
                scale=written(square.scale),
                vectors=[Vector(vector.block, each(vector.terms)) for vector in square.vectors],
                matrix=square.matrix
                if len(square.matrix) == 1 == square.matrix[0][0]
                else [list(map(written, row)) for row in square.matrix],
            )
            for square in checked.squares
        ]
        return Identity(checked.slack, each(checked.multipliers), each(checked.values), squares)


def _printed(attempt: Attempt, notation: Notation, f: PrintingOracle, let: Any) -> list[Line]:
    if (function := attempt.lemma.function) is None:
        return []
    state = {name: f.labelled(name) for name in f.trace.state}
    samples = {name: f.component(time) for time, name in enumerate(SAMPLES, 1)}
    numbers = {name: notation.named(name) for name in attempt.argument.numbers}
    numbers |= {} if notation.paper else plain_numbers(attempt.argument.numbers)
    result = function(f, **filled(function, numbers, {**state, **samples, "let": let}))
    lines = lines_of(result if isinstance(result, tuple | list) else list(result), name_of(function))

    def expected(side: Any) -> Any:
        return f.expected(side) if isinstance(side, TexSum) else side

    return [line._replace(smaller=expected(line.smaller), larger=expected(line.larger)) for line in lines]


def _forms(name: str) -> set[str]:
    """Two names are one if they share either, as w1 and w_1 do."""
    return {in_letters(name), unmarked(point_tex(name))}


def _has_vectors(line: Line) -> bool:
    return isinstance(line.smaller, TexSum) or isinstance(line.larger, TexSum)


def _line_blocks(line: Line, label: str, paper: Paper | None) -> Iterator[Block]:
    """Only our own names are read as mathematics."""
    name = prose(line.name) if paper else [as_text(line.name, 120)]
    yield Paragraph(say(paper.reasons.get(line.name, "") if paper else ""), [f"{label}. " if label else "", *name, "."])
    smaller, larger = (side.pieces if isinstance(side, TexSum) else formula(side) for side in line[1:3])
    yield Display([relation(smaller, "≤", larger)])


def _conditions(attempt: Attempt, notation: Notation) -> list[Pieces]:
    """Those that say something in this notation, and that each divisor is positive."""
    signs, pins = attempt.signs, attempt.lemma.stated["constants"].items()
    written = [relation(formula(notation.named(name)), "=", formula(number)) for name, number in pins]
    sides = [
        (in_symbols(each.smaller), in_symbols(each.larger), each.strict) for each in attempt.lemma.scope.conditions
    ]
    sides += [(sympy.S.Zero, expanded(signs.field, signs.field.poly(each)), True) for each in signs.domain.divisors]
    constants = {sympy.Symbol(name): sympy.Dummy(positive=True) for name in (*notation.setting.constants, "L_prime")}
    for smaller, larger, strict in dict.fromkeys((notation(a), notation(b), strict) for a, b, strict in sides):
        margin = (larger - smaller).xreplace(constants if smaller == 0 and not strict else {})
        if not (margin.is_positive if strict else margin.is_nonnegative):
            written.append(relation(formula(smaller), "<" if strict else "≤", formula(larger)))
    return written


def complexity(paper: Paper) -> Iterator[Block]:
    attempt, theorem, plain = proof_of(paper), paper.complexity, Notation.of_recursion(paper.recursion)
    chosen = {name: in_symbols(text) for name, text in theorem.choices.items() if name != "batch"}
    ranges = [_range(name, ends) for name, ends in theorem.ranges.items()]
    yield Heading("Complexity")
    yield from environment("theorem", [paragraph(theorem.statement)])
    yield paragraph("It is proved in the plain form with no mini-batch, for these choices, which are not tuned:")
    yield Display(listed(definitions(chosen | plain.abbreviations)))
    yield paragraph("Each line below compares two rational functions, and the kernel checked it wherever")
    yield Display(listed(ranges))
    for line in _printed(attempt, plain, PrintingOracle(attempt.argument.trace), None):
        yield from _line_blocks(line, "", paper)
    yield paragraph("Taken as known, and not checked by the machine:")
    yield Bullets([say(known) for known in theorem.known])


def _range(name: str, ends: tuple[object, object]) -> Pieces:
    pieces, *rest = (formula(in_symbols(str(end))) for end in (ends[0], name, ends[1]) if end is not None)
    for side in rest:
        pieces = relation(pieces, "≤", side)
    return pieces
