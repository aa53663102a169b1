"""Finds a term whose weight is too small for a line to hold. None is offered unless the kernel then proves the line."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, starmap, takewhile
from typing import NamedTuple

from ...classes.catalogue import CONSTANTS
from ...kernel.algebra import ONE, Form, Value, Vector
from ...language.errors import Rejected
from .attempt import Mended
from .diagnosis import Diagnosis
from .multipliers import FEW_TRIES, Cancelling, Multipliers
from .quotients import Quotient, terms_of
from .signs import MAX_TRIES

TERMS_TRIED, MOST_MENDS = 6, 2
SHORT, LONGEST_AMOUNT = 3, 12  # terms
SIGN_WORK = 4 * MAX_TRIES  # for all the mends of a line
Term = Value | tuple[Vector, Vector] | None  # None is the whole of the larger side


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


class Shortfalls:
    def __init__(self, diagnosis: Diagnosis) -> None:
        self._attempt, self._line, self._points = diagnosis.attempt, diagnosis.line, diagnosis.typical_failures
        self._offers, self._facts = diagnosis.offers, diagnosis.facts
        self._search, self._signs = self._attempt.search, self._attempt.signs
        self._limit = self._signs.work + SIGN_WORK

    def found(self) -> list[Shortfall]:
        """Each mends the line alone, and the line so mended is accepted, for later ones to use."""
        terms = [(index, term, form) for index, (term, form) in enumerate(self._terms())]
        short = [(index, term, form) for index, term, form in terms if len(form.terms) <= SHORT]
        long = [(index, term, form) for index, term, form in terms if len(form.terms) > SHORT]
        # A term that takes many words to write is offered only if no other will do.
        for group in (short, long, [(len(terms), None, self._line.larger)]) if self._points else ():
            proposals = islice(filter(None, starmap(self._proposal, group)), TERMS_TRIED)
            ranked = sorted(proposals, key=self._rank)
            # One that needs more facts than the first is a roundabout way to say the same.
            ranked = [each for each in ranked if len(each.multipliers) <= len(ranked[0].multipliers)]
            if found := list(islice(filter(None, map(self._confirmed, ranked)), MOST_MENDS)):
                return found
        return []

    def _rank(self, proposal: _Proposal) -> tuple[int, ...]:
        return len(proposal.amounts[0]), len(proposal.multipliers), *_plainness(proposal.amounts[0])

    def _proposal(self, index: int, term: Term, form: Form) -> _Proposal | None:
        name, points = self._line.name, self._points
        self._search.slacks[key := (name, index)] = -form
        search = Cancelling(self._search.columns, name, key, FEW_TRIES)
        solutions = (each for prices in self._offers for each in search.solutions_among(prices, points))
        for _, multipliers in islice(solutions, 1) if search.holds(self._facts, points) else ():
            if not self._strikes_out(form, multipliers[key]) and (amounts := list(self._rounded_up(multipliers[key]))):
                return _Proposal(term, key, multipliers, amounts)
        return None

    def _strikes_out(self, form: Form, amount: Quotient) -> bool:
        """To take the whole of a gap or of the smaller side away is no mend."""
        key, smaller = next(iter(form.terms), ONE), self._line.smaller.terms or (-self._line.larger).terms
        if key is ONE or not (key in smaller if isinstance(key, Value) else smaller.keys() == form.terms.keys()):
            return False
        field = self._signs.field
        weight, at = field.of(smaller[key]) / form.terms[key], field.coordinates(self._points[0])
        return bool(0 < weight.at(at) <= amount.at(at))

    def _confirmed(self, proposal: _Proposal) -> Shortfall | None:
        (term, key, multipliers, amounts), name, slacks = proposal, self._line.name, self._search.slacks
        for amount in takewhile(lambda _: self._signs.work < self._limit, amounts):
            with suppress(Rejected):
                mended = Mended(name, f"{amount!r} of {key}")
                slacks[mended] = slacks[name] - slacks[key] * amount.formula(self._signs.domain)
                if self._search.prove(mended, iter([{used: 1.0 for used in multipliers if used != key}]), MAX_TRIES):
                    return Shortfall(term, amount, amount is multipliers[key])
        return None

    def _terms(self) -> Iterator[tuple[Term, Form]]:
        """Those that the user wrote, and that have a part in this line."""
        slack = self._search.slacks[self._line.name]
        near = [self._line.smaller, self._line.larger, *(self._search.forms[name] for name in self._facts)]
        keys = {key for form in near for key in form.terms}
        own = dict.fromkeys(key for form in near[:2] for key in form.terms if isinstance(key, Value))
        if slack.terms.keys() == {ONE}:
            own, keys = {ONE: None}, set()
        yield from ((value, Form({value: 1})) for value in own)
        products = {frozenset((a @ b).terms.items()): (a, b) for a, b in self._attempt.products[::-1]}
        for first, second in products.values():
            if (form := first @ second).terms and form.terms.keys() <= keys and self._is_of_this_line(form):
                yield (first, second), form
                if first.key != second.key:
                    yield (-first, second), -form

    def _is_of_this_line(self, form: Form) -> bool:
        """Another line's product may have a step that this one lacks."""
        own = self._variables(self._line.smaller) | self._variables(self._line.larger)
        return self._variables(form) <= {*own, *CONSTANTS}

    def _variables(self, form: Form) -> set[str]:
        return {name for number in form.terms.values() for name in _degrees(self._signs.field.of(number))}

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
                if any(_parameters_in(term / other) == 0 for other in kept) and is_enough([*kept, term]):
                    kept = [*kept, term]
            found += [sum(kept[1:], kept[0])] if 0 < len(kept) <= SHORT else []
        found = list({repr(each): each for each in found}.values())[:12]
        least = [x for x in found if not any(all(x.at(at) > other.at(at) for at in places) for other in found)]
        yield from sorted(least, key=_plainness)[:2]
        yield from [amount] if len(amount) <= LONGEST_AMOUNT or self._attempt.abbreviations else []


def _degrees(number: Quotient) -> dict[str, int]:
    """Of the variables that occur, above and below together."""
    degrees = zip(number.field.variables, (number.above * number.below).degrees(), strict=False)
    return {name: int(degree) for name, degree in degrees if degree}


def _parameters_in(number: Quotient) -> int:
    """Its degree in the variables that are not constants of the class."""
    return sum(degree for name, degree in _degrees(number).items() if name not in CONSTANTS)


def _plainness(amount: Quotient) -> tuple[int, int]:
    """Its digits and its degree in the constants of the class. Of two as plain, c·η·β is likelier lost than c."""
    whole = amount.above * amount.below
    digits = sum(len(str(abs(coefficient))) for coefficient in whole.coeffs())
    return digits + int(whole.total_degree()) - _parameters_in(amount), -_parameters_in(amount)


def _is_plus(term: Quotient) -> bool:
    return bool(term.above.leading_coefficient() > 0)
