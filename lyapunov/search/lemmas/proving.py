"""Searches for the proof of each line of an argument."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from ...classes.rules import Fact
from ...kernel.algebra import Atom, Form, Value, Vector
from ...kernel.bernstein import factorised
from ...kernel.prover import Squares
from ...language.errors import Rejected
from ...language.numbers import Number
from ...proofs.lemmas.argument import Argument
from .facts import facts_about
from .multipliers import Cancelling, Columns, Multipliers
from .program import CLEAR
from .quotients import Point, fraction
from .signs import MAX_TRIES, Signs
from .squares import Remainder, matrices, squares_of

Prices = dict[Hashable, float]
FIRST_POINTS, PROBES, PROBED_FACTS = 3, 12, 40
ROUNDS = 5  # each adds a point at which the last formulas failed
MAX_FACTS = 200
MAX_SIGN_WORK = 8 * MAX_TRIES  # for one line
# Interpolation implies the other rules, but with multipliers that no paper has.
PRICES = {"interpolation": 3.0, "gradient-bound": 1.5, "component-interpolation": 1.9}


class LineProof(NamedTuple):
    multipliers: dict[Hashable, Number]
    squares: Sequence[Squares[Vector]]


class LineSearch:
    """`forms` holds the slack of each line and of each fact. A line is added before it is searched for."""

    def __init__(self, argument: Argument, signs: Signs) -> None:
        self.argument, self.signs = argument, signs
        self.slacks: dict[Hashable, Form] = {}
        self.forms = ChainMap(self.slacks, argument.facts)  # type: ignore[arg-type]
        self.columns = Columns(signs.field, self.forms)

    def offers(self, name: Hashable, earlier: Sequence[Hashable], hints: Collection[str] = ()) -> Iterator[Prices]:
        """Ever larger choices of facts and earlier lines, each with its price."""
        trace, setting = self.argument.trace, self.argument.setting
        lines = {line: 0.3 for line in earlier if any(key for key in self.forms[line].terms if _is_varying(key))}
        if hints:
            hinted = [line for line in lines if line in hints]
            facts = facts_about(trace, setting, [self.forms[each] for each in (name, *hinted)])
            yield dict.fromkeys(hinted, 0.3) | self._priced(
                [fact for fact in facts if {fact.rule, str(fact)} & {*hints}]
            )
        yield lines
        for about in ([name], [name, *lines])[: 1 + bool(lines)]:
            forms = [self.forms[each] for each in about]
            priced = self._priced(list(facts_about(trace, setting, forms)))
            known = _atoms(*forms)
            known |= {atom for seen in known for point in seen.at for atom in point.terms}
            near = {fact: price for fact, price in priced.items() if _new_atoms(fact, self.forms[fact]) <= known}
            yield lines | {fact: price for fact, price in near.items() if price < 2}
            yield lines | near
            yield lines | priced

    def _priced(self, facts: Sequence[Fact]) -> Prices:
        priced: Prices = {}
        for fact in facts[:MAX_FACTS]:
            with suppress(Rejected):  # a component at a point that depends on it
                if self.forms[fact].terms:
                    priced[fact] = PRICES.get(fact.rule, 1.0)
        return priced

    def candidates(
        self, search: Cancelling, offers: Iterator[Prices], points: Sequence[Point]
    ) -> Iterator[Multipliers]:
        """Multipliers that give a proof, in exact arithmetic, at every one of the points."""
        tried, chosen, search.work = [], list(points[:FIRST_POINTS]), 0
        probes = points[FIRST_POINTS :: 1 + len(points) // PROBES]
        for prices in offers:
            is_worth_trying = prices.keys() not in tried and not _clearly_fails(search, prices, [*chosen, *probes])
            for _ in range(ROUNDS if is_worth_trying else 0):
                failures = []
                for names, multipliers in search.solutions_among(prices, chosen):
                    if (failure := self._failure(search, multipliers, points)) is None:
                        yield multipliers
                        continue
                    failures.append(failure)
                    if failure not in chosen and (failures[2:] or not search.holds(names, [failure])):
                        break
                if not (new := [point for point in failures if point not in chosen]):
                    break
                chosen.insert(0, new[-1])
            tried.append(prices.keys())

    def _failure(self, search: Cancelling, multipliers: Multipliers, points: Sequence[Point]) -> Point | None:
        rest = search.remainder(multipliers)
        signed = [m for name, m in multipliers.items() if name not in search.free]
        signed += [c for key, c in rest.items() if isinstance(key, Value)]
        layers = [matrix for _, matrix in matrices(rest)]
        for point in points:
            at = self.signs.field.coordinates(point)
            with suppress(ZeroDivisionError):
                exact = (
                    [[fraction(row[b].at(at)) if b in row else 0 for b in m] for row in m.values()] for m in layers
                )
                if all(number.at(at) >= 0 for number in signed) and all(factorised(m) is not None for m in exact):
                    continue
            return point
        return None

    def witness(self, multipliers: Multipliers, rest: Remainder) -> LineProof:
        """Raises Rejected if a divisor may vanish."""
        # In the order of their names, since floats chose the order in which they come.
        formulas = {
            name: m.formula(self.signs.domain) for name in sorted(multipliers, key=str) if (m := multipliers[name])
        }
        return LineProof(dict(formulas), squares_of(self.signs, rest))

    def prove(self, name: Hashable, offers: Iterator[Prices], sign_work: float) -> bool:
        """Whether the argument has accepted the line."""
        search, limit = Cancelling(self.columns, name), self.signs.work + sign_work
        for multipliers in self.candidates(search, offers, self.signs.points):
            with suppress(Rejected):
                self.argument.accept(name, self.slacks[name], *self.witness(multipliers, search.remainder(multipliers)))
                return True
            if self.signs.work > limit:
                break
        return False


def _clearly_fails(search: Cancelling, prices: Prices, points: Sequence[Point]) -> bool:
    """A few small programs cost less than a vain search for formulas."""
    fits = (search.program(list(prices), point).fit() for point in points)
    return len(prices) <= PROBED_FACTS and any(fit and fit.violation > CLEAR for fit in fits)


def _is_varying(key: object) -> bool:
    return isinstance(key, tuple) or bool(key.at)  # type: ignore[attr-defined]


def _atoms(*forms: Form) -> set[Atom]:
    return {atom for form in forms for key in form.terms if isinstance(key, tuple) for atom in key}


def _new_atoms(fact: Hashable, form: Form) -> set[Atom]:
    """A fact about a sample brings the full gradients too, which may have cancelled in the line."""
    return {atom for atom in _atoms(form) if atom.centred or not cast(Fact, fact).sample}
