"""Bounds the potential at the start of a run by the first gap and the first squared distance.

Gradients, noise and gaps are removed from V_0 one at a time, the latest first. Each has a fact that bounds it by what
came before it, and the kernel checks the resulting identity as it does any other.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import cast

from ...certificates.numbers import shorten
from ...classes.rules import Rule, fact_name
from ...guarantees.claim import Claim
from ...guarantees.obligations import START, Weights, weighted
from ...kernel.algebra import Atom, Form, Key, Value, Vector, combine, squared
from ...kernel.domains import Rationals
from ...kernel.prover import Prover, Theorem
from ...kernel.terms import quantity
from ...language.errors import Rejected
from ..printer.formulas import length

Unknown = Atom | Value
_DIGITS = 3


@dataclass(frozen=True)
class StartBound:
    """V_0 ≤ Σ weight·quantity, with the weights of the "gap" and the squared "distance" that are not zero."""

    weights: dict[str, Fraction]
    theorem: Theorem


def round_up(number: Fraction) -> Fraction:
    return number if length(number) <= _DIGITS + 1 else shorten(number, _DIGITS, 1)


def bound_start(claim: Claim, weights: Weights) -> StartBound | None:
    """None where the kernel accepts no such bound, as for a subgradient of h at the start."""
    trace, facts = claim.ledger.trace, claim.setting.facts(claim.trace)
    defined = claim.setting.problem_class.quantities(claim.setting)
    measures = {
        name: quantity(claim.method, name)(trace.f, trace.state) for name in ("gap", "distance") if name in defined
    }
    covered = {key[0] if isinstance(key, tuple) else key for form in measures.values() for key in form.terms}
    first = combine(weighted(weights, claim.ledger.start))
    rest, multipliers, done = -first, {}, set(covered)
    while waiting := _unknowns(rest) - done:
        latest = max(waiting, key=_order)
        done.add(latest)
        name = next((name for name in _candidates(claim, latest) if _bounds(facts[name], latest, covered)), None)
        if name and (multiplier := _multiplier(claim, rest, facts[name], latest)) > 0:
            multipliers[name] = multipliers.get(name, 0) + round_up(multiplier)
            rest -= facts[name] * round_up(multiplier)
        rest = _without(rest, latest)
    needed = {name: round_up(max(-_at(rest, key) for key in form.terms)) for name, form in measures.items()}
    needed = {name: weight for name, weight in needed.items() if weight > 0}
    slack = combine([*((weight, measures[name]) for name, weight in needed.items()), (-1, first)])
    try:
        return StartBound(needed, Prover(Rationals(), facts).prove(START.name, slack, multipliers)) if needed else None
    except Rejected:
        return None


def _at(form: Form, key: Key) -> Fraction:
    return Fraction(cast(Fraction, form.terms.get(key, 0)))


def _size(form: Form, unknown: Unknown) -> Fraction:
    """The coefficient of a value, or of the square of an atom."""
    return _at(form, (unknown, unknown) if isinstance(unknown, Atom) else unknown)


def _row(form: Form, unknown: Unknown) -> dict[Atom, Fraction]:
    """Half the coefficient of the inner product with each other atom."""
    pairs = [key for key in form.terms if isinstance(key, tuple) and unknown in key and key[0] is not key[1]]
    return {pair[pair[0] is unknown]: _at(form, pair) / 2 for pair in pairs}


def _unknowns(form: Form) -> set[Unknown]:
    return {unknown for key in form.terms for unknown in (key if isinstance(key, tuple) else (key,))}


def _order(unknown: Unknown) -> tuple[int, int, int, str]:
    """By how late its point is known. At one point, a noise comes after the gradient, and that after the value."""
    latest = max((atom.index for point in unknown.at for atom in point.terms), default=-1)
    if isinstance(unknown, Value):
        return latest, 0, 0, unknown.kind
    return latest, 1 + unknown.centred, unknown.index, unknown.kind


def _candidates(claim: Claim, unknown: Unknown) -> Iterator[str]:
    """The facts that compare the point of an unknown with the optimum, those at fewer points first."""
    trace = claim.trace
    labels = {point.block: [trace.label(point), f"{point.block}*"] for point in unknown.at}
    rules: list[Rule] = sorted(claim.setting.rules.values(), key=lambda rule: len(rule.blocks))
    sample = unknown.time if isinstance(unknown, Atom) and unknown.centred else 0
    for rule in rules:
        if rule.sampled == bool(sample):
            for at in product(*(labels.get(block, []) for block in rule.blocks)):
                yield fact_name(rule, at, sample)


def _bounds(fact: Form, unknown: Unknown, covered: set[Unknown]) -> bool:
    earlier = [other for other in _unknowns(fact) - covered - {unknown} if _order(other) < _order(unknown)]
    later = _unknowns(fact) - covered - {unknown, *earlier}
    return _size(fact, unknown) < 0 and all(_size(fact, other) <= 0 for other in later)


def _multiplier(claim: Claim, form: Form, fact: Form, unknown: Unknown) -> Fraction:
    """Enough of the fact to leave the square of an atom as much weight as its inner products have."""
    size, strength = _size(form, unknown), -_size(fact, unknown)
    row, fact_row = _row(form, unknown), _row(fact, unknown)
    constants = claim.setting.expanded
    smoothness = constants.get("L") or constants["L_xx"]
    spare = Fraction(0)
    for atom in row | fact_row:
        # The part of the inner product that the fact's own square does not take up.
        inner = row.get(atom, 0) + size * fact_row.get(atom, 0) / strength
        spare += abs(inner) / (smoothness if atom.kind == "state" else 1)
    return (spare - size) / strength


def _without(form: Form, unknown: Unknown) -> Form:
    """What is left once the square of an atom is completed, or a value with a positive weight is dropped."""
    size = _size(form, unknown)
    if isinstance(unknown, Value):
        return form - Form({unknown: size})
    if size <= 0:
        return form
    completed = Vector(unknown.block, {unknown: size, **_row(form, unknown)})
    return form - squared(completed) / size
