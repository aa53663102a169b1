"""The derivation of a hand proof: its steps run once on the kernel, and once more on the printing oracle."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import cast

import sympy

from ....hand_proofs.argument import Chain, Lemma, Let, ProofStep
from ....hand_proofs.checking import Record, check_complexity, check_proof, hand_proof_of
from ....kernel.algebra import Vector
from ....kernel.prover import Identity, Squares
from ....kernel.space import Analysis
from ....kernel.trace import Trace
from ....language.method import Method
from ....language.numbers import Number
from ....search.start import round_up
from ...blocks import Block, Bullets, Display, Document, Heading, Paragraph, paragraph, say
from ...printer.formulas import DIGITS, Pieces, definitions, formula, listed, relation
from ...printer.names import name_tex, prose
from ...printer.oracle import PrintingOracle
from ...printer.sums import Sum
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
    def start(self) -> Sum:
        weights, terms = self.claim.weights(), hand_proof_of(self.claim.method)[1].start(self.notation.names)
        return _start(self.f, {term: round_up(Fraction(weights[term]) / self.claim.lower) for term in terms})

    def weight_table(self, count: int = ROWS) -> WeightTable:
        argument, steps = hand_proof_of(self.claim.method)[1], self.steps_shown(count)
        steps.add(max(max(steps) - 1, 0))
        return WeightTable([{"k": k, **argument.row(self.claim.known, k)} for k in sorted(steps)], {}, argument.plotted)

    def potential(self) -> Iterator[Block]:
        return _potential(self.claim.trace, self.notation)

    def proof(self) -> Iterator[Block]:
        yield from _general_proof(self.notation)
        yield Heading("The formulas at the certified parameters")
        rows = self.weight_table(11).rows
        if rows[1:]:
            remark = hand_proof_of(self.claim.method)[1].evaluation
            yield paragraph(f"The values are rounded to {DIGITS} digits. {remark}")
            yield from tables(rows)
            yield self.figure()
        else:
            yield assignments({name: value for name, value in rows[0].items() if name != "k"})
        yield from _complexity(self.claim.method)


def method_document(notation: Notation) -> Document:
    """The hand proof for all values of the constants and the parameters."""
    claim, argument = _passed(check_proof, notation.method).claim, hand_proof_of(notation.method)[1]
    wording = Wording(claim)
    start = _start(PrintingOracle(claim.trace), argument.start(notation.names))
    premise = "Let the assumptions and the side conditions below hold, and let the formulas be those of the proof."
    blocks = [
        Heading("Statement"),
        *problem(notation),
        paragraph(f"{premise} {argument.premise} From any start, {wording.when},", "Theorem."),
        Display(wording.conclusion(start)),
        *assumptions(notation),
        *algorithm(wording, notation),
        *_general_proof(notation),
        *_complexity(notation.method),
    ]
    return document_of(f"Convergence of {notation.method.name}", blocks, notation.method)


def _start(f: PrintingOracle, weights: Mapping[str, Number]) -> Sum:
    return sum((f.term(term, index="0") * weight for term, weight in weights.items()), Sum())


def _general_proof(notation: Notation) -> Iterator[Block]:
    record, argument = _passed(check_proof, notation.method), hand_proof_of(notation.method)[1]
    f = PrintingOracle(record.claim.ledger.trace)
    steps, _ = _printed_steps(f, notation)
    labels = {step.name: f"S{i}" for i, step in enumerate(steps, 1)}
    used = fact_labels(
        fact for step in steps for fact in record.identities[step.name].multipliers if fact not in labels
    )
    identities = Identities(f, {**labels, **used})

    yield Heading("Facts")
    yield paragraph("The proof was checked symbolically, for all values of the constants and the parameters.")
    yield from facts(record.claim, notation, used, f)
    yield Heading("The potential and its weights")
    yield from _potential(f.trace, notation)
    yield paragraph("The side conditions are that the parameters are positive, and")
    yield Display(_conditions(notation))
    for lemma in record.lemmas:
        yield from _lemma(lemma, notation)
    yield Heading("The proof of one step")
    yield slack_rule(f"facts and earlier steps, such as ${slack_of('F1')}$ and ${slack_of('S1')}$")
    for step in steps:
        yield Paragraph(say(step.why), [f"{labels[step.name]}. ", *prose(step.name), "."])
        yield Display([*_chains(step.signs, notation), relation(_side(step.smaller), "≤", _side(step.larger))])
        yield from identities.slack(
            _in_notation(record.identities[step.name], step, notation), slack_of(labels[step.name])
        )
    yield Heading("From one step to the theorem")
    yield Paragraph(say(Wording(record.claim).chaining), [argument.conclusion + "."])


def _potential(trace: Trace, notation: Notation) -> Iterator[Block]:
    _, argument = hand_proof_of(notation.method)
    yield paragraph(argument.potential)
    yield Display(listed(_printed_steps(PrintingOracle(trace), notation)[1]))
    yield paragraph(argument.recursion)
    yield Display(definitions(notation.formulas()))


def _printed_steps(f: PrintingOracle, notation: Notation) -> tuple[list[ProofStep], list[Pieces]]:
    """The steps, and the definitions of the names in them. Each vector and form in them is a Sum."""
    named = []

    def let(name: str, meaning: Sum) -> Sum:
        named.append(relation([name], "=", meaning.pieces))
        return Sum.of(name)

    points = {label: cast(Vector, f.point(label)) for label in f.trace.points}
    steps = hand_proof_of(notation.method)[1].steps(cast(Analysis, f), notation.names, points, cast(Let, let))
    return list(steps), named


@cache
def _passed(check: Callable[[Method], Record], method: Method) -> Record:
    record = check(method)
    if record.failure:
        raise record.failure
    return record


def _side(side: object) -> Pieces:
    return side.pieces if isinstance(side, Sum) else formula(cast(Number, side))


def _conditions(notation: Notation) -> list[Pieces]:
    loads = dict.fromkeys(load(notation.names) for load in hand_proof_of(notation.method)[0].conditions.values())
    return listed([relation(formula(load), "≤", ["1"]) for load in loads])


def _chains(chains: Sequence[Chain], notation: Notation) -> list[Pieces]:
    written = []
    for chain in chains:
        pieces, *between, last = (formula(notation(number)) for number in chain.numbers)
        for side in between:
            pieces = relation(pieces, "≤", side)
        written.append(relation(pieces, chain.last, last))
    return listed(written)


def _lemma(lemma: Lemma, notation: Notation) -> Iterator[Block]:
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
    for lemma in record.lemmas:
        yield from _lemma(lemma, plain)
    yield paragraph("Taken as known, and not checked by the machine:")
    yield Bullets([say(known) for known in theorem.known])
