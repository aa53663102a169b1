"""Proofs with no margin, which rounding cannot find.

In such a proof some entries and pivots of the remainder vanish on the whole range. Each is a linear equation in the
weights and the multipliers, so the search for a lemma's proof can find them, and solve them in formulas.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import islice, product
from random import Random
from typing import cast

from ...guarantees.obligations import Obligation
from ...kernel.algebra import Atom, Form, Key, Value, combine
from ...kernel.prover import Squares
from ...language.errors import Rejected
from ...language.numbers import Number
from ...proofs.ranged.evidence import atom_name
from ...proofs.ranged.formulas import SMOOTHNESS, Formula, Region
from ..lemmas.candidates import PRICES, Prices, candidates
from ..lemmas.multipliers import Cancelling, Columns, Multipliers
from ..lemmas.quotients import Field, Point, Poly, Quotient
from ..lemmas.squares import squares_of
from ..unknowns import LOWER, ONE, Column, Multiplier
from .covering import Covered, checked
from .potentials import Forms, OpenTheorem
from .symbols import simplified

MAX_COLUMNS, MAX_CANDIDATES = 200, 6
# Where along its interval a variable is tried. The first points choose the facts, so they are far from every edge.
INSIDE = Fraction(3, 7), Fraction(2, 11), Fraction(10, 13)
ALONG = Fraction(1, 1000), Fraction(1, 17), Fraction(1, 2), Fraction(19, 20), Fraction(1)


def with_no_margin(theorem: OpenTheorem, rates: Sequence[Formula]) -> Covered | None:
    """A proof of just these rates. The steps must have no unknown factor."""
    forms, scope = theorem.forms(rates), theorem.statement.range
    joined, field = _side_by_side(forms), Field([SMOOTHNESS, *scope.sizes, *scope.free])
    fixed = ONE if ONE in joined else LOWER
    if len(joined) > MAX_COLUMNS:
        return None
    # A weight that may have either sign is the difference of two that are not negative.
    signed = [(c, sign) for c in joined if c != fixed for sign in ((1, -1) if c in theorem.signed else (1,))]
    search = Cancelling(Columns(field, {fixed: joined[fixed]} | {(c, s): joined[c] * -s for c, s in signed}), fixed)
    points = list(_points(scope.region, field.variables[1:]))
    for found in islice(candidates(search, _offers(theorem, signed), points), MAX_CANDIDATES):
        with suppress(Rejected):
            values = _values(theorem, field, fixed, found)
            return checked(theorem, values, rates, {}, partial(_squares, theorem, field, forms, values))
    return None


def _side_by_side(forms: Forms) -> dict[Column, Form]:
    """What each unknown adds to all the obligations, as one form. Each obligation has its own copy of every atom."""

    @cache
    def copy(obligation: Obligation, item: Atom | Value) -> Atom | Value:
        return replace(item, block=f"{item.block}, {obligation}") if isinstance(item, Atom) else replace(item)

    joined: dict[Column, Form] = {}
    for obligation, found in forms.items():
        own = partial(copy, obligation)
        for column, form in found.items():
            terms = {own(k) if isinstance(k, Value) else (own(k[0]), own(k[1])): c for k, c in form.terms.items()}
            joined[column] = joined.get(column, Form({})) + Form(cast(dict[Key, Number], terms))
    return joined


def _offers(theorem: OpenTheorem, signed: Sequence[tuple[Column, int]]) -> Iterator[Prices]:
    """First the facts of a textbook, and then all. A later term of the potential is dearer."""
    ranks = {column: 0.1 + index / len(theorem.shapes) for index, column in enumerate(theorem.shapes)}
    prices: Prices = {
        (c, sign): PRICES.get(c.fact.rule, 1.0) if isinstance(c, Multiplier) else ranks.get(c, 1.0)
        for c, sign in signed
    }
    yield {name: price for name, price in prices.items() if price < 2}
    yield prices


def _points(region: Region, names: Sequence[str]) -> Iterator[Point]:
    random = Random(0)
    columns = [random.sample(INSIDE, len(INSIDE)) if index else INSIDE for index in range(len(names))]
    for shares in (*zip(*columns, strict=True), *product(ALONG, repeat=len(names))):
        yield {SMOOTHNESS: 1} | {name: region.along(name, share) for name, share in zip(names, shares, strict=True)}


def _values(theorem: OpenTheorem, field: Field, fixed: Column, found: Multipliers) -> dict[Column, Formula]:
    """Where the scale is free, the first weight that is positive becomes 1."""
    region, total = theorem.statement.range.region, {fixed: field.of(1)}
    for (column, sign), value in cast(dict[tuple[Column, int], Quotient], found).items():
        total[column] = value * sign + total.get(column, 0)
    leading = (total[c] for c in theorem.shapes if total.get(c) and _is_positive(region, total[c]))
    unit = next(leading, 1) if fixed == LOWER else 1
    return {column: (value / unit).formula(region) for column, value in total.items() if value}


def _is_positive(region: Region, number: Quotient) -> bool:
    with suppress(Rejected):
        return region.is_positive(number.formula(region))
    return False


def _squares(
    theorem: OpenTheorem, field: Field, forms: Forms, values: dict[Hashable, Formula], obligation: Obligation
) -> list[Squares]:
    region, name = theorem.statement.range.region, partial(atom_name, theorem.statement.claim.trace)

    def is_nonzero(poly: Poly) -> bool:
        return _is_positive(region, Quotient(field, poly * poly, field.one))

    rest = combine((values[column], form) for column, form in forms[obligation].items() if column in values)

    def written(block: Squares) -> Squares:
        vectors = [{name(a): simplified(region.formula(c)) for a, c in v.terms.items()} for v in block.vectors]
        matrix = [list(map(region.formula, row)) for row in block.matrix]
        return Squares(region.formula(block.scale), vectors, matrix, block.layer)

    return list(map(written, squares_of(region, {key: field.of(c) for key, c in rest.terms.items()}, is_nonzero)))
