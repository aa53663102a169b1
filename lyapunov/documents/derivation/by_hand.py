"""The derivation of a hand proof: its steps run once on the kernel, and once more on the printing oracle."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import sympy

from ...checker.probing import arbitrary_values
from ...guarantees.claim import Claim
from ...hand_proofs.argument import Chain, Lemma, Step
from ...hand_proofs.checking import Record, check_complexity, check_proof, hand_proof_of
from ...kernel.prover import Theorem
from ...kernel.trace import Trace
from ...language.method import Method
from . import opening
from .blocks import Block, Bullets, Display, Heading, Paragraph, paragraph, say
from .loops import loop_of
from .names import name_tex, prose
from .notation import Notation
from .tex import Pieces, chain_pieces, formula, listed, relation
from .written import Printing, Written


def hand_sections(notation: Notation, certified: Claim | None = None) -> Iterator[Block]:
    record = _passed(check_proof, notation.method)
    _, argument = hand_proof_of(notation.method)
    f = Printing(record.claim.ledger.trace)
    steps, _ = _written_steps(f, notation)
    labels = {step.name: f"S{i}" for i, step in enumerate(steps, 1)}
    facts = opening.fact_labels(name for step in steps for name in step.uses if name not in labels)
    labels |= facts

    yield from opening.problem(notation)
    yield from opening.algorithm(certified or record.claim, notation)
    yield from opening.facts(record.claim, notation, facts)
    yield Heading("The potential and its weights")
    yield from hand_potential(notation)
    yield paragraph("The side conditions are that the parameters are positive, and")
    yield Display(_conditions(notation))
    for lemma in record.lemmas:
        yield from _lemma(lemma, notation)
    yield Heading("The proof of one step")
    yield opening.slack_rule(
        rf"facts and earlier steps, written ${opening.slack_of('F1')}$ or ${opening.slack_of('S1')}$"
    )
    for step in steps:
        yield Paragraph(say(step.why), [f"{labels[step.name]}. ", *prose(step.name), "."])
        slack = _slack(f, step, record.theorems[step.name], labels, notation)
        yield Display([*_chains(step.signs, notation), relation(_side(step.smaller), "≤", _side(step.larger)), slack])
    loop = loop_of(record.claim)
    yield Heading("The theorem")
    yield Paragraph(say(loop.chaining), [argument.conclusion + "."])
    yield paragraph(f"Let the assumptions and the side conditions hold. {argument.premise} {loop.theorem}", "Theorem.")
    yield Display(listed([[guarantee] for guarantee in loop.guarantees]))


def hand_potential(notation: Notation) -> Iterator[Block]:
    _, argument = hand_proof_of(notation.method)
    yield paragraph(argument.potential)
    yield Display(
        listed(_written_steps(Printing(Trace(notation.method, arbitrary_values(notation.method))), notation)[1])
    )
    yield paragraph(argument.recursion)
    yield Display(opening.definitions(notation.formulas()))


def _written_steps(f: Printing, notation: Notation) -> tuple[list[Step], list[Pieces]]:
    """The steps, and the definitions of the names in them."""
    named = []

    def let(name: str, meaning: Written) -> Written:
        named.append(relation([name], "=", meaning.pieces))
        return Written.of(name)

    return list(hand_proof_of(notation.method)[1].steps(f, notation.names, f.points, let)), named


@cache
def _passed(check: Callable[[Method], Record], method: Method) -> Record:
    record = check(method)
    if record.failure:
        raise record.failure
    return record


def _side(side: Any) -> Pieces:
    return side.pieces if isinstance(side, Written) else formula(side)


def _conditions(notation: Notation) -> list[Pieces]:
    loads = dict.fromkeys(load(notation.names) for load in hand_proof_of(notation.method)[0].conditions.values())
    return listed([relation(formula(load), "≤", ["1"]) for load in loads])


def _chains(chains: Sequence[Chain], notation: Notation) -> list[Pieces]:
    return listed([chain_pieces(chain, [notation(number) for number in chain.numbers]) for chain in chains])


def _lemma(lemma: Lemma, notation: Notation) -> Iterator[Block]:
    yield Paragraph(say(lemma.why), [*prose(lemma.name), "."])
    yield Display(_chains(lemma.chains, notation))
    if lemma.hence:
        yield paragraph(lemma.hence)


def _slack(f: Printing, step: Step, checked: Theorem, labels: dict[str, str], notation: Notation) -> Pieces:
    total = Written()
    for name, multiplier in step.uses.items():
        total += Written.of(opening.slack_of(labels[name])) * multiplier
    for weight, vector in step.squares:
        total += (vector @ vector) * weight
    for value, coefficient in checked.remainders[0].values.items():
        total += f.value(value) * notation(sympy.factor(coefficient))
    return relation([opening.slack_of(labels[step.name])], "=", total.pieces)


def complexity(method: Method) -> Iterator[Block]:
    plain = Notation.of_method(method)
    record, theorem = _passed(check_complexity, method), hand_proof_of(method)[1].complexity
    meanings = {symbol.name: number for symbol, number in record.domain.definitions.items()}
    chosen = [name for name in theorem.choices if sympy.Symbol(name) not in plain.substitution]
    yield Heading("Complexity")
    yield paragraph(theorem.statement, "Theorem.")
    yield paragraph("It is proved in the plain form with no mini-batch, for these choices, which are not tuned:")
    yield Display(listed(opening.definitions({name: meanings[name] for name in chosen} | plain.abbreviations)))
    free = ", ".join(map(name_tex, theorem.nonnegative))
    yield paragraph(
        rf"To cover every case at once, write each quantity that has a range through ${free} \ge 0$. Each inequality "
        "below then compares two rational functions, and the kernel checks that their difference is a ratio of "
        "polynomials with no negative coefficient, or a square times such a ratio."
    )
    yield Display(listed(opening.definitions({name: meanings[name] for name in theorem.ranges})))
    for lemma in record.lemmas:
        yield from _lemma(lemma, plain)
    yield paragraph("Taken as known, and not checked by the machine:")
    yield Bullets([say(known) for known in theorem.known])
