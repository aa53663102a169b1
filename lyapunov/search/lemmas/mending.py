"""What can be said of a line that is not proved: where it fails, and what would mend it.

Nothing is offered as a mend unless the kernel has then proved the line.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from ...classes.catalogue import CONSTANTS
from ...kernel.algebra import ONE, Form, Value, Vector
from ...kernel.domains import POINT
from ...kernel.prover import prove
from ...language.errors import InputError, Rejected
from ...proofs.lemmas.scope import Condition, Line
from .attempt import Attempt, Mended
from .multipliers import Cancelling, Multipliers
from .program import Fit
from .proving import Prices
from .quotients import Place, Point, Poly, Quotient, fraction, terms_of
from .squares import matrices, pivots
from .writing import expanded

POINTS_TRIED, POINTS_PROVED = 30, 10
MOST_FACTS = 60
TERMS_TRIED, MOST_MENDS = 6, 2
SHORT = 3  # terms in an amount
LONGEST_AMOUNT, LONGEST_CONDITIONS = 12, 5
CLEAR = 1e-3  # a violation at unit scale
Term = Value | tuple[Vector, Vector]
Failure = tuple[Point, Fit]


class Shortfall(NamedTuple):
    """The line is proved with amount·term added to its larger side. If not `exact`, less might do."""

    term: Term
    amount: Quotient
    exact: bool


class _Proposal(NamedTuple):
    """Among the multipliers, that of `key` is the least amount of the term that they need."""

    term: Term
    key: Hashable
    multipliers: Multipliers
    amounts: list[Quotient]


class Diagnosis:
    def __init__(self, attempt: Attempt, line: Line) -> None:
        self._attempt, self._line, self._search, self._signs = attempt, line, attempt.search, attempt.signs
        self._earlier = list(attempt.argument.proved)
        self._offers = self._small(self._search.offers(line.name, self._earlier, line.hints))
        self._cancelling = Cancelling(self._search.columns, line.name)

    @staticmethod
    def _small(offers: Iterator[Prices]) -> list[Prices]:
        """Ever larger, up to a size at which many programs can be solved."""
        found = [next(offers)]
        return found + list(takewhile(lambda prices: len(prices) <= MOST_FACTS, offers))

    @cached_property
    def _all(self) -> list[Hashable]:
        return list({name: None for prices in self._offers for name in prices})

    @cached_property
    def _fits(self) -> list[tuple[Point, Fit]]:
        tried = self._signs.points[:: max(1, len(self._signs.points) // POINTS_TRIED)]
        return [(point, fit) for point in tried if (fit := self._cancelling.program(self._all, point).fit())]

    @cached_property
    def failures(self) -> list[Failure]:
        """Points at which the facts cannot give the line, the worst first, with the solver's dual."""
        return sorted((pair for pair in self._fits if not pair[1].holds), key=lambda pair: -pair[1].violation)

    @property
    def _typical_failures(self) -> list[Point]:
        """Inside the range, where no term vanishes by accident."""
        failing = [point for point, fit in self._fits if not fit.holds]
        clear = [point for point, fit in self._fits if fit.violation > CLEAR and all(point.values())]
        return (clear or failing)[:2]

    def follows_from(self, failed: Sequence[str]) -> list[str]:
        """The earlier lines that are not proved, and that would give this one."""
        name, search = self._line.name, self._search
        offers = iter(self._small(search.offers(name, [*self._earlier, *failed], self._line.hints)))
        for multipliers in search.candidates(self._cancelling, offers, self._signs.points) if failed else ():
            with suppress(Rejected):
                witness = search.witness(multipliers, self._cancelling.remainder(multipliers))
                prove(self._signs.domain, search.slacks[name], witness.multipliers, search.forms, witness.squares)
                return [line for line in failed if line in witness.multipliers]
        return []

    def points_proved(self) -> tuple[int, int]:
        """At how many points the kernel proves it, and how many were tried."""
        points = self._signs.points
        tried = points[:: max(1, len(points) // POINTS_PROVED)][:POINTS_PROVED]
        return sum(map(self._is_proved_at, tried)), len(tried)

    def _is_proved_at(self, point: Point) -> bool:
        field, at = self._signs.field, self._signs.field.coordinates(point)

        def there(name: Hashable) -> Form:
            return self._search.forms[name].map(lambda number: fraction(field.of(number).at(at)))

        for multipliers in self._search.candidates(self._cancelling, iter(self._offers), [point]):
            with suppress(Rejected):
                numbers = {name: fraction(multiplier.at(at)) for name, multiplier in multipliers.items()}
                return bool(prove(POINT, there(self._line.name), numbers, {name: there(name) for name in numbers}))
        return False

    def shortfalls(self) -> list[Shortfall]:
        """Each mends the line alone, and the line so mended is accepted, for later ones to use."""
        terms = list(enumerate(self._terms())) if self.failures else []
        # A term that takes many words to write is offered only if no other will do.
        for group in ([each for each in terms if (len(each[1][1].terms) > SHORT) == long] for long in (False, True)):
            proposals = islice(filter(None, (self._proposal(index, *term) for index, term in group)), TERMS_TRIED)
            ranked = sorted(proposals, key=self._rank)
            # One that needs more facts than the first is a roundabout way to say the same.
            ranked = [each for each in ranked if len(each.multipliers) <= len(ranked[0].multipliers)]
            if found := list(islice(filter(None, map(self._confirmed, ranked)), MOST_MENDS)):
                return found
        return []

    def _rank(self, proposal: _Proposal) -> tuple[int, ...]:
        return len(proposal.amounts[0]), len(proposal.multipliers), self._plainness(proposal.amounts[0])

    def _proposal(self, index: int, term: Term, form: Form) -> _Proposal | None:
        name, points = self._line.name, self._typical_failures
        self._search.slacks[key := (name, index)] = -form
        search = Cancelling(self._search.columns, name, key)
        solutions = (each for prices in self._offers for each in search.solutions_among(prices, points))
        for _, multipliers in islice(solutions, 1) if search.holds(self._all, points) else ():
            if not self._strikes_out(form, multipliers[key]) and (amounts := list(self._rounded_up(multipliers[key]))):
                return _Proposal(term, key, multipliers, amounts)
        return None

    def _strikes_out(self, form: Form, amount: Quotient) -> bool:
        """To take the whole of a gap or of the smaller side away is no mend."""
        key, smaller = next(iter(form.terms)), self._line.smaller.terms
        if key is ONE or not (key in smaller if isinstance(key, Value) else smaller.keys() == form.terms.keys()):
            return False
        field = self._signs.field
        weight, at = field.of(smaller[key]) / form.terms[key], field.coordinates(self._typical_failures[0])
        return bool(0 < weight.at(at) <= amount.at(at))

    def _confirmed(self, proposal: _Proposal) -> Shortfall | None:
        (term, key, multipliers, amounts), name, slacks = proposal, self._line.name, self._search.slacks
        for amount in amounts:
            with suppress(Rejected):
                mended = Mended(name, f"{amount!r} of {key}")
                slacks[mended] = slacks[name] - slacks[key] * amount.formula(self._signs.domain)
                if self._search.prove(mended, iter([{used: 1.0 for used in multipliers if used != key}])):
                    return Shortfall(term, amount, amount is multipliers[key])
        return None

    def _terms(self) -> Iterator[tuple[Term, Form]]:
        """Those that the user wrote, and that have a part in this line."""
        slack = self._search.slacks[self._line.name]
        near = [self._line.smaller, self._line.larger, *(self._search.forms[name] for name in self._all)]
        keys = {key for form in near for key in form.terms}
        own = dict.fromkeys(key for form in near[:2] for key in form.terms if isinstance(key, Value))
        if slack.terms.keys() == {ONE}:
            own, keys = {ONE: None}, set()
        yield from ((value, Form({value: 1})) for value in own)
        for first, second in {
            frozenset((a @ b).terms.items()): (a, b) for a, b in self._attempt.products[::-1]
        }.values():
            if (form := first @ second).terms and form.terms.keys() <= keys:
                yield (first, second), form
                if first.key != second.key:
                    yield (-first, second), -form

    def _rounded_up(self, amount: Quotient) -> Iterator[Quotient]:
        """Short formulas that seem to be no less, and then the amount itself if it can be read."""
        field, found = amount.field, []
        places = [field.coordinates(point) for point in self._signs.points[:40] if all(point.values())]

        def is_enough(terms: Sequence[Quotient]) -> bool:
            excess = sum(terms, -amount)
            return self._signs.seems(excess.above * excess.below)

        divisors = terms_of(amount.below)[:12] if len(amount) > SHORT else []
        ratios = [[Quotient(field, term, divisor) for term in terms_of(amount.above)[:40]] for divisor in divisors]
        ratios = [[term for term in terms if self._signs.is_nonzero(term.below)] for terms in ratios]
        pool = {repr(term): term for terms in ratios for term in terms}.values()
        starts = [[term] for term in pool if _is_plus(term)] + [list(filter(_is_plus, terms)) for terms in ratios]
        for kept in filter(is_enough, starts):
            for term in list(kept):
                kept = fewer if is_enough(fewer := [other for other in kept if other is not term]) else kept
            for term in (term for term in pool if not _is_plus(term) and len(kept) < SHORT):
                if any(self._parameters_in(term / other) == 0 for other in kept) and is_enough([*kept, term]):
                    kept = [*kept, term]
            found += [sum(kept[1:], kept[0])] if 0 < len(kept) <= SHORT else []
        found = list({repr(each): each for each in found}.values())[:12]
        least = [x for x in found if not any(all(x.at(at) > other.at(at) for at in places) for other in found)]
        yield from sorted(least, key=self._plainness)[:2]
        yield from [amount] if len(amount) <= LONGEST_AMOUNT or self._attempt.abbreviations else []

    def _parameters_in(self, number: Quotient) -> int:
        """Its degree in the variables that are not constants of the class."""
        degrees = zip(number.field.variables, (number.above * number.below).degrees(), strict=False)
        return sum(int(degree) for name, degree in degrees if name not in CONSTANTS)

    def _plainness(self, amount: Quotient) -> int:
        """Its digits, and its degree in the constants of the class."""
        whole = amount.above * amount.below
        digits = sum(len(str(abs(coefficient))) for coefficient in whole.coeffs())
        return digits + int(whole.total_degree()) - self._parameters_in(amount)

    def missing_conditions(self) -> list[Condition]:
        """Side conditions under which it is proved: those of a proof that works at a few points."""
        holding = [point for point, fit in self._fits if fit.holds and all(point.values())]
        for points in filter(None, [holding[:8], holding[:2], holding[2:4]] if self.failures else [self._signs.points]):
            for multipliers in islice(self._search.candidates(self._cancelling, iter(self._offers), points), 1):
                wanted = dict(self._needs(multipliers, self._signs.field.coordinates(points[0])))
                if 0 < sum(len(poly) for poly, _ in wanted.values()) <= LONGEST_CONDITIONS:
                    conditions = [as_condition(self._attempt, *each) for each in wanted.values()]
                    if is_proved_if(self._attempt, conditions, self._line.name):
                        return conditions
        return []

    def _needs(self, multipliers: Multipliers, at: Place) -> Iterator[tuple[str, tuple[Poly, bool]]]:
        """Each factor that should keep the sign that it has at a point, and whether strictly."""
        signs, rest = self._signs, self._cancelling.remainder(multipliers)
        signed = [*multipliers.values(), *(c for key, c in rest.items() if isinstance(key, Value))]
        signed += [pivot for _, matrix in matrices(rest) for pivot, _ in pivots(matrix, bool)]
        unsigned = (number.above for number in signed if not signs.seems(number.above * number.below))
        needed = [(factor, False) for poly in unsigned for factor, _ in poly.factor()[1] if not self._has_sign(factor)]
        divisors = (factor for multiplier in multipliers.values() for factor, _ in multiplier.below.factor()[1])
        needed += [(factor, True) for factor in divisors if not signs.is_nonzero(factor)]
        return ((str(factor), (factor if factor(*at) >= 0 else -factor, strict)) for factor, strict in needed)

    def _has_sign(self, poly: Poly) -> bool:
        return self._signs.seems(poly) or self._signs.seems(-poly)


def _is_plus(term: Quotient) -> bool:
    return bool(term.above.leading_coefficient() > 0)


def as_condition(attempt: Attempt, poly: Poly, strict: bool) -> Condition:
    """That it is not negative, with no minus sign on either side."""
    field = attempt.signs.field
    larger = sum((term for term in terms_of(poly) if term.leading_coefficient() > 0), 0 * poly)
    left, right = (str(expanded(field, side)).replace("**", "^") for side in (larger - poly, larger))
    return Condition(left, right, strict)


def is_proved_if(attempt: Attempt, conditions: Sequence[Condition], name: str) -> bool:
    with suppress(InputError):  # they may leave no numbers
        return Attempt(attempt.lemma.where(conditions)).proves(name)
    return False
