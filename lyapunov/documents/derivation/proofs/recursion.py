"""The derivation of a hand proof: its steps run once on the kernel, and once more on the printing oracle."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, cast

import sympy

from ....hand_proofs.argument import Chain, ProofStep
from ....hand_proofs.checking import Record, check_complexity, check_proof, hand_proof_of
from ....kernel.prover import Identity, Squares
from ....language.method import Method
from ....language.numbers import Number
from ....search.start import round_up
from ...blocks import Block, Bullets, Display, Document, Heading, Paragraph, paragraph, say
from ...printer.formulas import DIGITS, Pieces, definitions, formula, listed, relation
from ...printer.names import name_tex, prose
from ...printer.oracle import PrintingOracle
from ...printer.sums import TexSum
from ..algorithm import algorithm
from ..facts import fact_labels, facts
from ..guarantees import Wording
from ..identities import Identities, slack_of, slack_rule
from ..notation import Notation
from ..numbers import assignments, tables
from ..problem import assumptions, problem
from ..symbols import document_of
from .writer import ROWS, ProofWriter, WeightTable


class RecursionWriter(ProofWriter):
    @cached_property
    def _hand(self) -> _HandProof:
        return _HandProof(self.notation)

    def start(self) -> TexSum:
        weights, terms = self.claim.weights(), self._hand.argument.start(self.notation.names)
        return _start(self.f, {term: round_up(Fraction(weights[term]) / self.claim.lower) for term in terms})

    def weight_table(self, count: int = ROWS) -> WeightTable:
        argument, steps = hand_proof_of(self.claim.method)[1], self.steps_shown(count)
        steps.add(max(max(steps) - 1, 0))
        return WeightTable([{"k": k, **argument.row(self.claim.known, k)} for k in sorted(steps)], {}, argument.plotted)

    def potential(self) -> Iterator[Block]:
        return self._hand.potential()

    def proof(self) -> Iterator[Block]:
        yield from self._hand.proof()
        yield Heading("The formulas at the certified parameters")
        rows = self.weight_table(11).rows
        if rows[1:]:
            yield paragraph(f"The values are rounded to {DIGITS} digits. {self._hand.argument.evaluation}")
            yield from tables(rows)
            yield self.figure()
        else:
            yield assignments({name: value for name, value in rows[0].items() if name != "k"})
        yield from _complexity(self.claim.method)


def method_document(notation: Notation) -> Document:
    """The hand proof for all values of the constants and the parameters."""
    hand = _HandProof(notation)
    premise = "Let the assumptions and the side conditions below hold, and let the formulas be those of the proof."
    theorem = paragraph(f"{premise} {hand.argument.premise} From any start, {hand.wording.when},", "Theorem.")
    conclusion = Display(hand.wording.conclusion(_start(hand.f, hand.argument.start(notation.names))))
    statement = [Heading("Statement"), *problem(notation), theorem, conclusion, *assumptions(notation)]
    blocks = [*statement, *algorithm(hand.wording, notation), *hand.proof(), *_complexity(notation.method)]
    return document_of(f"Convergence of {notation.method.name}", blocks, notation.method)


def _start(f: PrintingOracle, weights: Mapping[str, Number]) -> TexSum:
    return sum((f.term(term, index="0") * weight for term, weight in weights.items()), TexSum())


class _HandProof:
    """Each vector and form in its steps is a TexSum."""

    def __init__(self, notation: Notation) -> None:
        self._notation, self._record = notation, _passed(check_proof, notation.method)
        self._recursion, self.argument = hand_proof_of(notation.method)
        self.wording, self.f = Wording(self._record.claim), PrintingOracle(self._record.claim.ledger.trace)
        self._named: list[Pieces] = []
        points = {label: self.f.point(label) for label in self.f.trace.points}
        self._steps = list(cast(Any, self.argument.steps)(self.f, notation.names, points, self._let))

    def _let(self, name: str, meaning: TexSum) -> TexSum:
        self._named.append(relation([name], "=", meaning.pieces))
        return TexSum.of(name)

    def potential(self) -> Iterator[Block]:
        yield from (paragraph(self.argument.potential), Display(listed(self._named)))
        yield from (paragraph(self.argument.recursion), Display(definitions(self._notation.formulas())))

    def proof(self) -> Iterator[Block]:
        notation, checked = self._notation, self._record.identities
        labels = {step.name: f"S{i}" for i, step in enumerate(self._steps, 1)}
        used = fact_labels(fact for name in labels for fact in checked[name].multipliers if fact not in labels)
        identities = Identities(self.f, {**labels, **used})
        yield Heading("Facts")
        yield paragraph("The proof was checked symbolically, for all values of the constants and the parameters.")
        yield from facts(self._record.claim, notation, used, self.f)
        yield Heading("The potential and its weights")
        yield from self.potential()
        yield paragraph("The side conditions are that the parameters are positive, and")
        loads = dict.fromkeys(load(notation.names) for load in self._recursion.conditions.values())
        yield Display(listed([relation(formula(load), "≤", ["1"]) for load in loads]))
        yield from _lemmas(self._record, notation)
        yield Heading("The proof of one step")
        yield slack_rule(f"facts and earlier steps, such as ${slack_of('F1')}$ and ${slack_of('S1')}$")
        for step in self._steps:
            yield Paragraph(say(step.why), [f"{labels[step.name]}. ", *prose(step.name), "."])
            inequality = relation((TexSum() + step.smaller).pieces, "≤", step.larger.pieces)
            yield Display([*_chains(step.signs, notation), inequality])
            identity = _in_notation(checked[step.name], step, notation)
            yield from identities.slack(identity, slack_of(labels[step.name]))
        yield Heading("From one step to the theorem")
        yield Paragraph(say(self.wording.chaining), [self.argument.conclusion + "."])


@cache
def _passed(check: Callable[[Method], Record], method: Method) -> Record:
    record = check(method)
    if record.failure:
        raise record.failure
    return record


def _chains(chains: Sequence[Chain], notation: Notation) -> list[Pieces]:
    written = []
    for chain in chains:
        pieces, *between, last = (formula(notation(number)) for number in chain.numbers)
        for side in between:
            pieces = relation(pieces, "≤", side)
        written.append(relation(pieces, chain.last, last))
    return listed(written)


def _lemmas(record: Record, notation: Notation) -> Iterator[Block]:
    for lemma in record.lemmas:
        yield Paragraph(say(lemma.why), [*prose(lemma.name), "."])
        yield Display(_chains(lemma.chains, notation))
        if lemma.hence:
            yield paragraph(lemma.hence)


def _in_notation(checked: Identity, step: ProofStep, notation: Notation) -> Identity:
    """With the squares as the step wrote them, through the names that it gave."""
    multipliers = {used: notation(number) for used, number in checked.multipliers.items()}
    values = {value: notation(sympy.factor(number)) for value, number in checked.values.items()}
    return Identity(checked.slack, multipliers, values, [Squares(weight, [vector]) for weight, vector in step.squares])


def _complexity(method: Method) -> Iterator[Block]:
    plain = Notation.of_method(method)
    record, theorem = _passed(check_complexity, method), hand_proof_of(method)[1].complexity
    meanings = {symbol.name: number for symbol, number in record.domain.definitions.items()}
    chosen = [name for name in theorem.choices if sympy.Symbol(name) not in plain.substitution]
    yield Heading("Complexity")
    yield paragraph(theorem.statement, "Theorem.")
    yield paragraph("It is proved in the plain form with no mini-batch, for these choices, which are not tuned:")
    yield Display(listed(definitions({name: meanings[name] for name in chosen} | plain.abbreviations)))
    free = ", ".join(map(name_tex, theorem.nonnegative))
    yield paragraph(
        rf"To cover every case at once, write each quantity that has a range through ${free} \ge 0$. Each inequality "
        "below then compares two rational functions, and the kernel checks that their difference is a ratio of "
        "polynomials with no negative coefficient, or a square times such a ratio."
    )
    yield Display(listed(definitions({name: meanings[name] for name in theorem.ranges})))
    yield from _lemmas(record, plain)
    yield paragraph("Taken as known, and not checked by the machine:")
    yield Bullets([say(known) for known in theorem.known])
