"""A bound Q_k ≤ C·start/w(k) for every k: the highest order, then the least constant, then the largest offset."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise, product
from math import comb, log10
from typing import Any, NamedTuple, cast

from flint import fmpq, fmpq_poly
from threadpoolctl import threadpool_limits

from ...certificates.numbers import shorten, write_number
from ...classes.rules import Fact
from ...guarantees.claim import Claim
from ...guarantees.meaning import check_step
from ...guarantees.obligations import START, start_of
from ...kernel.algebra import Atom, Form, Vector
from ...language.numbers import Exact
from ...language.oracle import STATE
from ...proofs.every_step import COUNTS, REGION, EveryStep, bounded_count, step_obligations
from ...proofs.ranged.evidence import atom_name
from ..classes.visits import Visits, taken_at
from ..facts import visited_facts
from ..failures import Infeasible, SolverFailed
from ..numerics.rounding import from_flint, to_flint
from ..question import Question
from ..terms import calls, products, visited_terms, visited_values
from ..unknowns import LOWER, Column, LinearSum, Weight
from .parameters import choices
from .reduction import ReducedProgram, Stuck, reduced
from .remainders import SHIFT, Remainder
from .units import unit_of, usual_curvature

ORDERS, POWERS = (2, 1), (2, 1, 0, -1)  # the last power gives ‖x − x*‖² a margin
DEGREES = {"k": 4, "theta": 6}  # of a multiplier, beside that of its divisor
OFFSETS = [Fraction(halves, 2) for halves in range(7)]
GIVEN_UP = (7e-5, 5e-4, 3e-3)  # of the constant, for a margin
FOR_THE_USUAL_OFFSET = 0.05  # the share of the constant that is given up to have k + 1, which is far better at first
CONSTANT: Column = "constant"
RESCALINGS = 1, 2  # of the unit of a gradient, since facial reduction can stall in one unit and not in another
FREE = 3e-4  # constants that differ by less than this share are alike


class _Search:
    def __init__(self, claim: Claim, order: int, curvature: Fraction) -> None:
        trace, setting = claim.trace, claim.setting
        terms = claim.method.potential or [
            *visited_values(trace, setting),
            *(term for vectors in visited_terms(trace, setting).values() for term in products(vectors)),
        ]
        self.claim = claim = replace(claim, proof=EveryStep({"potential": dict.fromkeys(terms), "inequalities": {}}))
        self._order, self._counter = order, str(claim.guarantee.counter)
        self._unit = partial(unit_of, claim, curvature)
        self._sizes = {term: self._size(form) for term, form in claim.ledger.now.items()}
        self._scale, self._start = self._size(claim.ledger.quantity), self._size(start_of(claim.guarantee, claim.trace))
        self._has_offset = self._counter == "k"  # and its weights are in powers of k + 1, which is never zero
        weights = [
            {t: LinearSum({Weight(t, p): count**p / self._sizes[t] for p in POWERS}) for t in claim.terms}
            for count in (count + 1 if self._has_offset else count for count in COUNTS[self._counter])
        ]
        self._powers = range(0 if self._has_offset else order, order + 1)
        lower = LinearSum({(LOWER, p): bounded_count(claim.guarantee) ** p / self._scale for p in self._powers})
        bounds = {"constant": LinearSum({CONSTANT: 1 / self._start}), "lower": lower}
        self._obligations = step_obligations(claim, bounds, weights)

    def _size(self, form: Form) -> Fraction:
        """A power of ten. Divided by it, a form is near 1, and so is its weight, whatever the scale of the problem."""
        sizes = (abs(REGION.at_arbitrary_point(c)) * self._unit(key) for key, c in form.terms.items())
        return Fraction(10) ** round(log10(max(sizes, default=1)))

    def program(self) -> ReducedProgram | None:
        remainders = []
        for obligation, parts in self._obligations.items():
            named = visited_facts(self.claim.trace, self.claim.setting, [form for _, form in parts])
            facts = {fact: self.claim.facts[fact] for fact in named}
            degree = None if obligation == START else DEGREES[self._counter]
            remainders.append(remainder := Remainder(obligation, parts, facts, self._unit, degree))
            for terms, atom in _increments(self.claim, remainder.atoms) if degree else ():
                remainder.adopt(terms, atom)
        return reduced(remainders, [(LOWER, self._order), CONSTANT])

    def _lower(self, offset: Fraction) -> dict[Column, Fraction]:
        return {(LOWER, p): comb(self._order, p) * offset ** (self._order - p) for p in self._powers}

    def constants(self, program: ReducedProgram) -> Iterator[tuple[Fraction, float]]:
        """The least constant at each offset, for as long as it is not much more than the first."""
        first = 0.0
        for offset in OFFSETS if self._has_offset else OFFSETS[:1]:
            found = program.least(CONSTANT, self._lower(offset))
            allowance = 1 + (FOR_THE_USUAL_OFFSET if offset <= 1 else FREE)
            if found is None or found > (first := first or found) * allowance:
                return
            first = max(first, found) if offset == 1 else first
            yield offset, found

    def claims(self, program: ReducedProgram, offset: Fraction, constant: float) -> Iterator[Claim]:
        for share in GIVEN_UP:
            fixed = self._lower(offset) | {CONSTANT: shorten(constant * (1 + share), 5, 1)}
            if (widest := program.widest(fixed)) is None or widest.point[-1] <= 0:
                continue
            for decimals in range(3, 16):
                values = program.rounded(widest.point, decimals, fixed)
                if all(values[column] == to_flint(c) for column, c in fixed.items()) and program.holds(values):
                    bounds = {"constant": fixed[CONSTANT] * self._scale / self._start, "order": Fraction(self._order)}
                    bounds |= {"offset": offset} if self._has_offset else {}
                    yield replace(self.claim, bounds=bounds, proof=self._proof(program, values))
                    break

    def _proof(self, program: ReducedProgram, found: Mapping[Column, fmpq]) -> EveryStep:
        values = {column: value * to_flint(self._scale) for column, value in found.items()}
        count = "(k + 1)" if self._has_offset else "theta"
        potential = {
            term: _sum({p: values.get(Weight(term, p), 0) / to_flint(size) for p in POWERS}, count)
            for term, size in self._sizes.items()
        }
        proofs = zip(program.remainders, program.entries, strict=True)
        inequalities = {str(each.obligation): self._evidence(each, entries, values) for each, entries in proofs}
        return EveryStep({"potential": potential, "inequalities": inequalities})

    def _evidence(self, remainder: Remainder, entries: Mapping[Any, Any], values: Mapping[Column, fmpq]) -> object:
        multipliers, squares, trace = {}, [], self.claim.trace
        for fact in (name for name in remainder.multiplied if isinstance(name, Fact)):
            if above := sum(factor * values[column] for column, factor in remainder.multiples(fact).items()):
                text = _polynomial(above * remainder.scales[fact], remainder.orders[fact])
                multipliers[str(fact)] = f"({text}){_divided(remainder.multiplier_divisor)}"
        matrix: dict[tuple[int, int], dict[int, fmpq]] = {}
        for (a, b, power), row in entries.items():
            if c := sum(values[column] * c for column, c in row.items()):
                matrix.setdefault((a, b), {})[power] = matrix.setdefault((b, a), {})[power] = c
        for block in sorted({atom.block for atom in remainder.atoms}):
            members = [a for a, atom in enumerate(remainder.atoms) if atom.block == block and (a, a) in matrix]
            rows = []
            for a in members:
                shares = zip(remainder.atoms, remainder.basis[a], strict=True)
                power = remainder.orders[a] // 2 - SHIFT
                vector = {
                    atom_name(trace, atom): _polynomial(share / to_flint(self._unit(atom)), power)
                    for atom, share in shares
                    if share
                }
                rows.append({"vector": vector, "entries": [_sum(matrix.get((a, b), {}), "s") for b in members]})
            squares += [{"scale": f"1{_divided(remainder.divisor)}", "rows": rows}] if rows else []
        return {"multipliers": multipliers, "squares": squares}


class _Bound(NamedTuple):
    offset: Fraction
    constant: float
    search: _Search
    program: ReducedProgram


def _increments(claim: Claim, atoms: Sequence[Atom]) -> Iterator[tuple[Mapping[Atom, Any], Atom]]:
    """Vectors that are likely to be small for large k, each with the atom that it can stand for.

    They are the lags of the state, the changes of each operator's vector, and the first move.
    """
    trace, method = claim.trace, claim.method
    state = {atom.name: atom for atom in atoms if atom.kind == STATE.forward}
    for name, atom in state.items():
        iterate = method.iterates[atom.block]
        is_moved_point = name in trace.step.paths[0].result and trace.step.state[name].is_position
        if is_moved_point and name != iterate and iterate in state:
            yield {atom: 1, state[iterate]: -1}, atom
    for kind, block in dict.fromkeys((atom.kind, atom.block) for atom in atoms if atom.at):
        alike = [atom for atom in atoms if (atom.kind, atom.block) == (kind, block)]
        yield from (({later: 1, earlier: -1}, later) for earlier, later in reversed(list(pairwise(alike))))
    for block, name in method.iterates.items():
        index = "xy".index(block)
        points = [trace.points[at[index]] for _, at in calls(trace) if len(at) > index]
        points.append(cast(Vector, trace.outcomes[0].state[name]))
        first = next((atom for atom in atoms if atom.at and atom.block == block), None)
        for before, after in pairwise(points):
            if first in (move := (after - before).terms):
                yield move, first
                break


def _sum(coefficients: Mapping[int, Any], base: str) -> str:
    """Of powers of the base, as a formula."""
    numbers = {power: write_number(from_flint(c)) for power, c in sorted(coefficients.items()) if c}
    return " + ".join(f"{c}*{base}^({power})" if power else str(c) for power, c in numbers.items()) or "0"


def _polynomial(polynomial: fmpq_poly, first_power: int) -> str:
    return _sum(dict(enumerate(polynomial.coeffs(), first_power)), "s")


def _divided(divisor: fmpq_poly) -> str:
    """By each factor in turn, so that the checker finds common denominators."""
    factors = [factor / factor[0] for factor, power in divisor.factor()[1] for _ in range(power)]
    return "".join(f"/({_polynomial(factor, 0)})" for factor in factors)


def _claims(question: Question, parameters: Mapping[str, Exact]) -> list[Claim]:
    """One for each iterate that the potential may bound. It can bound the old one only if the step measures that."""
    claims = [replace(question, guarantees=(guarantee,)).claim(parameters) for guarantee in question.guarantees]
    trace = claims[0].trace
    check_step(claims[0], trace.step)
    measured = (point for item in Visits(trace, [claims[0].ledger.quantity]).items for point in taken_at(item, trace))
    is_visited = {*map(trace.label, measured)} <= {label for _, at in calls(trace) for label in at}
    return claims if is_visited else claims[-1:]


def _curvatures(claim: Claim) -> list[Fraction]:
    """Directions are rounded to simple fractions, so gradients are measured in L, and then in one over the step."""
    steps = [1 / Fraction(claim.parameters[name]) for name in claim.method.steps]
    return list(dict.fromkeys([shorten(usual_curvature(claim), 12), *steps[:1]]))


def _offers(claims: Sequence[Claim], order: int, curvature: Fraction) -> Iterator[_Bound]:
    for claim in claims:
        search = _Search(claim, order, curvature)
        if (program := search.program()) is None:
            return  # the other iterate has the same order
        yield from (_Bound(*found, search, program) for found in search.constants(program))


def _best_first(offers: Sequence[_Bound]) -> list[_Bound]:
    least = min(offer.constant for offer in offers)
    usual = [
        each.constant for each in offers if each.offset == 1 and each.constant < least * (1 + FOR_THE_USUAL_OFFSET)
    ]
    most = min(usual, default=least) * (1 + FREE)
    return sorted(offers, key=lambda offer: (max(offer.constant, most), -offer.offset))


def every_step_claims(question: Question, rival: float) -> Iterator[Claim]:
    was_stuck = False
    for order, parameters in product(ORDERS, choices(question)):
        claims = _claims(question, parameters)
        for curvature in _curvatures(claims[0]):
            offers: list[_Bound] = []
            for scale in RESCALINGS:
                with suppress(Stuck), threadpool_limits(1):
                    offers.extend(_offers(claims, order, curvature * scale))
                    break
                was_stuck = True
            for offset, constant, search, program in _best_first(offers)[:3] if offers else ():
                yield from search.claims(program, offset, constant)
    if was_stuck:
        raise SolverFailed("the search for a bound for every k found no margin, so nothing was learnt; --horizon K may")
    raise Infeasible(
        f"no potential of the shape searched gives a bound of order 1/k on the {question.quantity}. Smaller steps or "
        "another --quantity may give one, and --horizon K gives the worst case after K steps"
    )
