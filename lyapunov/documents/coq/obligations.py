"""A guarantee's obligations as lemmas about every state s. Each function gives the name or the term of its proof."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise
from typing import Any, cast

from ...certificates.numbers import shorten
from ...guarantees.guarantee import ABSENT, Chaining
from ...guarantees.obligations import Kind, Obligation
from ...search.start import bound_start
from .exporter import Exporter, Potential, total
from .syntax import SCALE, ZERO, Coefficient, CoqForm


def rounded_up(number: Fraction) -> Fraction:
    return shorten(number, 3, 1)


def stale_gap(a: Exporter) -> Potential:
    (snapshot,) = a.claim.method.snapshots
    return Potential(f"(fun s => gap ({a.markers[snapshot]} s))", lambda state: a.f.gap(cast(Any, state[snapshot])))


def step_inequality(a: Exporter, before: Potential, after: Potential, k: int | None = None, name: str = "") -> str:
    """With only the terms that the guarantee has. The library's lemmas for a mean take a noise, be it zero."""
    guarantee = a.claim.guarantee
    numbers: Any = guarantee.inequality({**a.claim.parameters, **a.bounds}, cast(Any, SCALE) if a.varying else 1)
    smaller, larger, text = after, before.at(a.state), f"{before.name} s"
    if numbers.ahead is not ABSENT:
        smaller = Potential(f"(fun s => {after.name} s + error s)", lambda state: after.at(state) + a.error(state))
    if numbers.gain is not ABSENT:
        larger, text = larger * (1 - numbers.gain), f"{(1 - numbers.gain).text} * {text}"
    if numbers.now is not ABSENT:
        larger, text = larger - a.error(a.state), f"{text} - error s"
    if numbers.stale is not ABSENT:
        stale = stale_gap(a)
        larger, text = larger + stale.at(a.state) * numbers.stale, f"{text} + {numbers.stale.text} * {stale.name} s"
    if numbers.noise is not ABSENT or guarantee.chaining is Chaining.TELESCOPE:
        noise = CoqForm.constant(numbers.noise)
        larger, text = larger + noise, f"{text} + {noise.text.source}"
    statement = f"step {'t s' if a.varying else 's'} {smaller.name} <= {text}"
    return a.prove(Obligation(Kind.STEP, k), statement, a.after_step(smaller.at), larger, name)


def lower_bound(a: Exporter, lower: Coefficient | None = None) -> str:
    """The first potential is at least `lower` times the error, or else is not negative."""
    obligation, potential = Obligation(Kind.BOUND, 0 if a.claim.guarantee.varies else None), a.potential()
    smaller, text, name = (a.error(a.state) * lower, "lower * error s", "bound") if lower else (ZERO, "0", "sign")
    return a.prove(obligation, f"{text} <= {potential.name} s", smaller, potential.at(a.state), name)


def first_potential(a: Exporter, divisor: Coefficient) -> str:
    """Define `initial`, so that the potential starts at no more than `divisor` times that.

    For a contraction it is a multiple of the first error, if one can be found. Otherwise it is the potential itself.
    """
    claim, printer, potential = a.claim, a.printer, a.potential()
    found = bound_start(claim, [claim.quantity]) if claim.guarantee.chaining is Chaining.CONTRACT else None
    if found:
        multiple = rounded_up(found.weights[claim.quantity] / claim.lower)
        initial, shown = a.error(a.state) * multiple, a.first(claim.quantity) * multiple
    else:
        weights = a.proof.potential[0]
        terms = {name: form for name, form in a.weighed(weights, a.started, a.f).items() if form.parts}
        shown = total(a.weighed({name: weights[name] for name in terms}, printer.started, printer.f)) / divisor
        initial = total(terms) / divisor
    a.declare.define(f"initial {a.origin} := {shown.raw.source}")
    statement = f"{potential.name} (start {a.iterates}) <= {divisor.text} * initial {a.iterates}"
    multipliers = a.multipliers(found.identity.multipliers if found else {})
    return a.inequalities.prove("start", statement, potential.at(a.started), initial * divisor, multipliers)


def descent(a: Exporter, rho: str, paid: str, pays: str) -> str:
    """An epoch leads from the first potential back to it, one linear piece at a time.

    Each step shrinks it by `rho` and pays `paid`, as the lemma `pays` gets from the step inequality.
    """
    knots, throughout = a.proof.knots, a.claim.guarantee.period == "restart"
    potentials = [a.potential(place) for place in range(len(knots))]
    renewed = potentials[0].at(a.update.begun(a.update.step.renewal, a.f, a.state))

    def covers(place: int) -> str:
        name, potential = potentials[place]
        statement = f"potential0 (renew s) <= {name} s"
        return a.prove(Obligation(Kind.HANDOVER, knots[place]), statement, renewed, potential(a.state))

    proof = covers(len(knots) - 1)
    for place, (begin, end) in reversed(list(enumerate(pairwise(knots)))):
        first, last, steps = potentials[place], potentials[place + 1], Coefficient.of(end - begin)
        opening = step_inequality(a, first, _mixed(Coefficient.of(1) / steps, first, last), begin, f"first_{begin}")
        closing = step_inequality(a, _mixed((steps - 1) / steps, first, last), last, end - 1, f"last_{end - 1}")
        proof = (
            f"(linear_piece step_within {rho} {paid} (fun s => potential0 (renew s)) {str(throughout).lower()}\n"
            f"    {end - begin} {knots[-1] - end} {knots[-1] - begin} {first.name} {last.name} eq_refl "
            f"{covers(place) if throughout else 'I'} ({pays} {opening}) ({pays} {closing})\n  {proof})"
        )
    a.declare.define("epoch s := last <- run N step s ;; surely (renew last)")
    return proof


def _mixed(share: Coefficient, first: Potential, last: Potential) -> Potential:
    name = f"(mix {share.text} {first.name} {last.name})"
    return Potential(name, lambda state: first.at(state) * (1 - share) + last.at(state) * share)
