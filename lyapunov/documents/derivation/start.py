"""Bounds the potential at the start of a run by the first gap and the first squared distance."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

from ...certificates.numbers import shorten
from ...guarantees.claim import Claim
from ...guarantees.obligations import START, Obligations, Weights, weighted
from ...kernel.algebra import Form, combine
from ...kernel.domains import Rationals
from ...kernel.prover import Prover, Theorem
from ...kernel.terms import quantity
from ...language.errors import Rejected
from ..printer.formulas import length

_DIGITS = 3
_ROOM = Fraction(21, 20)  # what the bound gives up, for few facts with small multipliers


@dataclass(frozen=True)
class StartBound:
    """V_0 ≤ Σ weight·quantity, for the "gap" and the squared "distance", as the kernel checked it."""

    weights: Mapping[str, Fraction]
    theorem: Theorem


def round_up(number: Fraction) -> Fraction:
    return number if length(number) <= _DIGITS + 1 else shorten(number, _DIGITS, 1)


def first_potential(claim: Claim) -> Form:
    return combine(weighted(cast(Weights, claim.weights()), claim.ledger.start))


def bound_start(claim: Claim) -> StartBound | None:
    """None if no bound is found. PL alone, for one, has no rule that bounds a gradient by the gaps."""
    first, trace = first_potential(claim), claim.trace
    defined = claim.setting.problem_class.quantities(claim.setting)
    measures = {name: quantity(claim.method, name)(trace.f, trace.state) for name in defined if name != "gradient"}

    def checked(weights: Mapping[str, Fraction], multipliers: Mapping[str, Fraction]) -> StartBound:
        slack = combine([*((weight, measures[name]) for name, weight in weights.items()), (-1, first)])
        return StartBound(
            weights, Prover(Rationals(), claim.setting.facts(trace)).prove(START.name, slack, multipliers)
        )

    coefficients = cast(Mapping[object, Fraction], first.terms)
    largest = {name: max(coefficients.get(key, Fraction(0)) for key in form.terms) for name, form in measures.items()}
    with suppress(Rejected):  # V_0 is often made of these two alone
        return checked({name: round_up(weight) for name, weight in largest.items() if weight > 0}, {})
    alone = [[name] for name in sorted(measures, key=lambda name: name != claim.quantity)]
    for names in [*alone, list(measures)] if alone[1:] else alone:
        with suppress(Rejected):
            multiple, multipliers = _least_multiple(claim, first, combine((1, measures[name]) for name in names))
            return checked(dict.fromkeys(names, multiple), multipliers)
    return None


def _least_multiple(claim: Claim, first: Form, measure: Form) -> tuple[Fraction, Mapping[str, Fraction]]:
    from ...search.sdp.brevity import brief_proof, simplest_between
    from ...search.sdp.goal import Goal

    def build(multiple: Fraction, _: object) -> Obligations:
        return {START: [(-1, first), (multiple, measure)]}

    goal = Goal(claim, build, -1)
    proved = goal.prove(max(abs(float(weight)) for weight in claim.weights().values()), _DIGITS)
    if proved is None:
        raise Rejected("no multiple of this quantity bounds the potential")
    simpler = simplest_between(proved.number * (1 + _ROOM) / 2, proved.number * _ROOM)
    proved = brief_proof(goal, goal.program(float(simpler)), simpler) or proved
    return proved.number, proved.multipliers.get(START.name, {})
