"""Bounds the potential at the start of a run by the first gap and the first squared distance."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

from ...certificates.numbers import shorten
from ...classes.minimax_rules import growth, primal_descent, y_smooth
from ...classes.rules import fact_name
from ...guarantees.claim import Claim
from ...guarantees.obligations import START, Obligations, Weights, weighted
from ...kernel.algebra import Form, Key, combine
from ...kernel.domains import Rationals
from ...kernel.prover import Prover, Theorem
from ...kernel.terms import quantity
from ...language.errors import Rejected
from ...language.numbers import Exact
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
    """None if no bound is found."""
    first, trace, facts = first_potential(claim), claim.trace, claim.setting.facts(claim.trace)
    defined = claim.setting.problem_class.quantities(claim.setting)
    measures = {name: quantity(claim.method, name)(trace.f, trace.state) for name in defined if name != "gradient"}

    def checked(multipliers: Mapping[str, Fraction], weights: Mapping[str, Fraction] | None = None) -> StartBound:
        """Unless they are given, the weights are the least that cover what the facts leave."""
        left = cast(Mapping[Key, Fraction], combine([(1, first), *weighted(multipliers, facts)]).terms)
        least = {name: max(left.get(key, Fraction(0)) for key in form.terms) for name, form in measures.items()}
        weights = weights or {name: round_up(weight) for name, weight in least.items() if weight > 0}
        slack = combine([*weighted(weights, measures), (-1, first)])
        return StartBound(weights, Prover(Rationals(), facts).prove(START.name, slack, multipliers))

    with suppress(Rejected):  # V_0 is often made of the gap and the distance alone
        return checked({})
    alone = [[name] for name in sorted(measures, key=lambda name: name != claim.quantity)]
    if growth.name in claim.setting.rules and not claim.setting.convex:
        with suppress(Rejected):
            return checked(_gradients_of_a_game(claim, first))
    for names in [*alone, list(measures)] if alone[1:] else alone:
        with suppress(Rejected):
            multiple, multipliers = _least_multiple(claim, first, combine((1, measures[name]) for name in names))
            return checked(multipliers, dict.fromkeys(names, multiple))
    return None


def _gradients_of_a_game(claim: Claim, first: Form) -> dict[str, Fraction]:
    """Multipliers that bound the gradients by the gaps, through two points that no search visits.

    A gradient step cannot pass the optimum, so ‖∇g‖² ≤ 2L_g·A and ‖∇y f‖² ≤ 2L_yy·B. And ∇x f is near ∇g.
    """
    trace, k = claim.trace, claim.setting.namespace()
    x, y = trace.iterates(trace.state)
    descended, ascended = x - trace.f.primal_grad(x) / k.L_g, y + trace.f.grad_y(x, y) / k.L_yy
    size = dict.fromkeys("xy", Fraction(0))
    for key, coefficient in first.terms.items():
        if isinstance(key, tuple):
            size[key[0].block] += abs(cast(Fraction, coefficient))
    uses = (
        (growth, (x, y), 2 * size["x"]),
        (primal_descent, (x, descended), 4 * k.L_g * size["x"]),
        (y_smooth, (x, y, ascended), 2 * k.L_yy * size["y"]),
    )
    return {fact_name(rule, tuple(map(trace.label, at))): round_up(multiplier) for rule, at, multiplier in uses}


def _least_multiple(claim: Claim, first: Form, measure: Form) -> tuple[Fraction, Mapping[str, Fraction]]:
    from ...search.sdp.brevity import brief_proof, simplest_between
    from ...search.sdp.goal import Goal

    def build(multiple: Exact, _: object) -> Obligations:
        return {START: [(-1, first), (multiple, measure)]}

    goal = Goal(claim, build, -1)
    proved = goal.prove(max(abs(float(weight)) for weight in claim.weights().values()), _DIGITS)
    if proved is None:
        raise Rejected("no multiple of this quantity bounds the potential")
    simpler = simplest_between(proved.number * (1 + _ROOM) / 2, proved.number * _ROOM)
    proved = brief_proof(goal, goal.program(float(simpler)), simpler) or proved
    return proved.number, proved.multipliers.get(START.name, {})
