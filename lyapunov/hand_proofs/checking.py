"""Puts a hand proof, with or without a misprint, through the kernel."""

from ..classes.catalogue import class_of
from ..classes.setting import Setting
from ..guarantees.claim import Claim
from ..language.errors import InputError, Rejected
from ..language.method import Method
from ..methods import family
from ..methods.registry import HAND_PROOFS
from ..proofs.recursion import Recursion
from . import svrg_plus, vr_agda
from .argument import HandArgument, Misprint, Record
from .domain import Symbols

NO_MISPRINT = Misprint("none")


def hand_proof_of(method: Method) -> tuple[Recursion, HandArgument]:
    if method not in HAND_PROOFS:
        proved = " and ".join(other.name for other in HAND_PROOFS)
        raise InputError(f"{method.name} has no hand proof; {proved} have one. Use certify to search for a proof")
    return HAND_PROOFS[method], {family.vr_agda: vr_agda, family.svrg_plus: svrg_plus}[method].ARGUMENT


def check_proof(method: Method, misprint: Misprint = NO_MISPRINT) -> Record:
    """Check the steps for every value of the constants and parameters that meets the side conditions."""
    hand, argument = hand_proof_of(method)
    formulas = {**hand.formulas, **argument.loop_formulas, **misprint.formulas}
    domain = Symbols(argument.positive, argument.nonnegative, formulas)
    record, v = _begin(method, domain, misprint), domain.names
    try:
        for name, load in hand.conditions.items():
            if name != misprint.dropped:
                domain.suppose(1 - load(v))
        record.accept(argument.lemmas(domain, formulas))
        for hypothesis in argument.hypotheses(v):
            domain.suppose(hypothesis)
        for step in argument.steps(record.claim.trace.f, v, record.claim.trace.points, lambda _, value: value):
            for chain in step.signs:
                chain.check(domain, step.name)
            record.prove(step.name, step.larger + -step.smaller, step.uses, step.squares)
            record.passed.append(step.name)
        argument.conclude(record, v)
        record.passed.append(argument.conclusion)
    except Rejected as failure:
        record.failure = failure
    return record


def check_complexity(method: Method) -> Record:
    hand, argument = hand_proof_of(method)
    theorem = argument.complexity
    domain = Symbols(theorem.positive, theorem.nonnegative, theorem.ranges, theorem.choices, hand.formulas)
    record = _begin(method, domain, NO_MISPRINT)
    try:
        record.accept(theorem.lemmas(domain.names, record.claim))
    except Rejected as failure:
        record.failure = failure
    return record


def _begin(method: Method, domain: Symbols, misprint: Misprint) -> Record:
    """Its claim is the same object that `verify` builds, with symbols for its numbers."""
    (hand, argument), symbols = hand_proof_of(method), vars(domain.names)
    constants = {name: symbols[name] for name in (*argument.constants, "n") if name in symbols}
    setting = Setting(class_of(method), misprint.assumptions or hand.assumptions, constants)
    parameters = {name: symbols[name] for name in (*method.parameters, "batch")}
    return Record(domain, Claim(misprint.method or method, setting, parameters, hand.guarantee, hand))
