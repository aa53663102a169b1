"""Bounds the potential at the start of a run, so that the statement need not mention it."""

from __future__ import annotations

from collections.abc import Mapping
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from typing import cast

from ...classes.rules import Fact
from .argument import Argument, total
from .syntax import Coefficient, Form

_DIGITS = 3


def rounded_up(number: Fraction) -> Fraction:
    return Fraction(Context(prec=_DIGITS, rounding=ROUND_CEILING).divide(number.numerator, number.denominator))


def bound_start(a: Argument, divisor: Coefficient, compare: bool = True) -> str:
    """Define `initial`, and prove that the potential starts at no more than `divisor` times that.

    It is a multiple of the first error if `compare` and one can be found, and else the potential itself.
    """
    name, potential = a.potential()
    at_start, weights = potential(a.started), a.proof.potential[0]
    printer = a.printer
    multipliers: Mapping[Fact, Fraction] = {}
    found = _multiple_of_error(a, at_start) if compare else None
    if found:
        multiple = Coefficient.of(rounded_up(found[0] / a.claim.lower))
        shown = a.measure(a.claim.quantity, printer.f)(printer.started) * multiple
        initial, multipliers = a.error(a.state) * multiple, found[1]
        text = shown.raw.source
    else:
        terms = {name: form for name, form in a.weighed(weights, a.started, a.f).items() if form.parts}
        shown_terms = a.weighed({name: weights[name] for name in terms}, printer.started, printer.f)
        initial = total(list(terms.values())) / divisor
        text = (total(list(shown_terms.values())) / divisor).raw.source
    a.declare.define(f"initial {a.origin} := {text}")
    statement = f"{name} (start {a.iterates}) <= {divisor.text} * initial {a.iterates}"
    return a.inequalities.prove("start", statement, at_start, initial * divisor, a.multipliers(multipliers), False)


def _multiple_of_error(a: Argument, at_start: Form) -> tuple[Fraction, Mapping[Fact, Fraction]] | None:
    """With the multipliers that prove it. Where the potential only weighs the parts of the error, it needs none."""
    error = a.error(a.state).parts
    if at_start.parts and at_start.parts.keys() <= error.keys() and not any(isinstance(key, tuple) for key in error):
        return max(cast(Fraction, number / error[key]) for key, number in at_start.parts.items()), {}
    from ...search.start import least_multiple

    return least_multiple(a.claim, [a.claim.quantity])
