"""Puts a hand proof, with or without a misprint, through the kernel."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from sympy import Expr

from ..classes.catalogue import class_of
from ..classes.setting import Setting
from ..guarantees.claim import Claim
from ..kernel.prover import Identity
from ..language.errors import InputError, Rejected
from ..language.method import Method
from ..methods import family
from ..methods.registry import HAND_PROOFS
from ..proofs.recursion import Recursion
from . import svrg_plus, vr_agda
from .argument import Argument, Lemma, Misprint
from .domain import Symbols
from .steps import Prover


@dataclass
class Record:
    """What the kernel accepted, in order, and the first thing that it did not."""

    domain: Symbols
    claim: Claim
    passed: list[str] = field(default_factory=list)
    lemmas: list[Lemma] = field(default_factory=list)
    identities: dict[str, Identity] = field(default_factory=dict)
    failure: Rejected | None = None

    def accept(self, lemma: Lemma) -> None:
        for chain in lemma.chains:
            chain.check(self.domain, lemma.name)
        self.lemmas.append(lemma)
        self.passed.append(lemma.name)

    @contextmanager
    def until_failure(self) -> Iterator[None]:
        try:
            yield
        except Rejected as failure:
            self.failure = failure


def hand_proof_of(method: Method) -> tuple[Recursion, Argument]:
    if method not in HAND_PROOFS:
        proved = " and ".join(other.name for other in HAND_PROOFS)
        raise InputError(f"{method.name} has no hand proof; {proved} have one. Use certify to search for a proof")
    return HAND_PROOFS[method], {family.vr_agda: vr_agda, family.svrg_plus: svrg_plus}[method].ARGUMENT


def check_proof(method: Method, misprint: Misprint | None = None) -> Record:
    """Check the steps for every value of the constants and parameters that meets the side conditions."""
    hand, argument = hand_proof_of(method)
    misprint = misprint or Misprint("none")
    formulas = {**hand.formulas, **argument.loop_formulas, **misprint.formulas}
    domain = Symbols(argument.positive, argument.nonnegative)
    domain.abbreviate(formulas)
    v = domain.names
    claim = _claim(misprint.method or method, hand, misprint.assumptions or hand.assumptions, argument, vars(v))
    record = Record(domain, claim)
    with record.until_failure():
        for name, load in hand.conditions.items():
            if name != misprint.dropped:
                domain.suppose(1 - load(v))
        for lemma in argument.lemmas(domain, formulas):
            record.accept(lemma)
        for hypothesis in argument.hypotheses(v):
            domain.suppose(hypothesis)
        prover = Prover(domain, claim.facts)
        record.identities = prover.identities
        for step in argument.steps(claim.trace.f, v, claim.trace.points, lambda _, value: value):
            for chain in step.signs:
                chain.check(domain, step.name)
            prover.prove(step.name, step.larger + -step.smaller, step.uses, step.squares)
            record.passed.append(step.name)
        argument.conclude(prover, claim, v)
        record.passed.append(argument.conclusion)
    return record


def check_complexity(method: Method) -> Record:
    hand, argument = hand_proof_of(method)
    theorem = argument.complexity
    domain = Symbols(theorem.positive, theorem.nonnegative)
    for formulas in (theorem.ranges, theorem.choices, hand.formulas):
        domain.abbreviate(formulas)
    record = Record(domain, _claim(method, hand, hand.assumptions, argument, vars(domain.names)))
    with record.until_failure():
        for lemma in theorem.lemmas(domain, record.claim, hand.conditions):
            record.accept(lemma)
    return record


def _claim(
    method: Method, hand: Recursion, assumptions: tuple[str, ...], argument: Argument, symbols: Mapping[str, Expr]
) -> Claim:
    """The same object that `verify` builds, with symbols for its numbers."""
    constants = {name: symbols[name] for name in (*argument.constants, "n") if name in symbols}
    setting = Setting(class_of(method), assumptions, constants)
    parameters = {name: symbols[name] for name in (*method.parameters, "batch")}
    return Claim(method, setting, parameters, hand.guarantee, hand)
