"""Proofs for a pencil: named facts, Young's inequality for each inner product, and signs that show term by term.

Such a proof is stored as any other, and the checker decides it as any other. This reads its shape back, and writes it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, cast

from ..classes.rules import Fact
from ..guarantees.obligations import Kind, Obligation
from ..kernel.algebra import Atom, Form, Key, Value, Vector, combine
from ..kernel.polynomials import Monomial, Polynomial
from ..kernel.prover import Identity, Squares
from ..language.numbers import Number
from ..proofs.ranged.evidence import Evidence, atom_name
from ..proofs.ranged.formulas import SMOOTHNESS, VARIANCE, Formula
from ..proofs.ranged.statement import FIRST, LAST_STEP, Part, Statement

LEFT = "#s"  # the variable for the share of an epoch that is left after a step
ANY_STEP, _FIRST, _LAST = (Obligation(Kind.STEP, k) for k in ("k", FIRST, LAST_STEP))
Pair = tuple[Atom, Atom]
Basis = Mapping[Atom, Atom]  # an atom here stands for itself less the other


class NotForAPencilError(ArithmeticError):
    """Some formula is no polynomial, or some sign takes more than a comparison of terms."""


def polynomial(number: Number) -> Polynomial:
    if isinstance(number, Formula) and number.below:
        raise NotForAPencilError
    return number.above if isinstance(number, Formula) else Polynomial.of(cast(Polynomial, number))


def outweighs(large: Monomial, small: Monomial) -> bool:
    """Whether it is at least the other everywhere. L and σ² have no bound, and every other variable is at most 1."""
    first, second = dict(large), dict(small)
    gaps = {name: second.get(name, 0) - first.get(name, 0) for name in first | second}
    return all(gap == 0 if name in (SMOOTHNESS, VARIANCE) else gap >= 0 for name, gap in gaps.items())


def is_plainly_nonnegative(total: Polynomial) -> bool:
    """Whether each negative term can be paid for by positive terms that outweigh it. The least of those pay first."""
    by_size = sorted(total.terms, key=lambda key: sum(power for _, power in key))
    funds = {key: total.terms[key] for key in reversed(by_size) if total.terms[key] > 0}
    for key in by_size:
        debt = max(-total.terms[key], 0)
        for payer in (payer for payer in funds if outweighs(payer, key)):
            paid = min(debt, funds[payer])
            debt, funds[payer] = debt - paid, funds[payer] - paid
        if debt:
            return False
    return True


def _chain(atom: Atom, basis: Basis) -> list[Atom]:
    return [atom, *(_chain(basis[atom], basis) if atom in basis else [])]


def coordinates(vector: Vector, basis: Basis) -> Vector:
    """With each atom standing for its vector of the basis."""
    parts = (Vector(vector.block, dict.fromkeys(_chain(atom, basis), c)) for atom, c in vector.terms.items())
    return sum(parts, Vector(vector.block, {}))


def in_basis(form: Form, basis: Basis) -> Form:
    """With polynomials for its coefficients."""

    def term(key: Key) -> Form:
        if isinstance(key, Value):
            return Form({key: 1})
        first, second = (coordinates(Vector(atom.block, {atom: 1}), basis) for atom in key)
        return first @ second

    return combine((polynomial(c), term(key)) for key, c in form.terms.items())


def vector_of(atom: Atom, basis: Basis) -> Vector:
    return Vector(atom.block, {atom: 1, basis[atom]: -1} if atom in basis else {atom: 1})


def basis_of(differences: Iterable[Pair]) -> Basis:
    """Those that are independent. Both atoms of one are known at the same time, so they are orthogonal to the same."""
    basis: dict[Atom, Atom] = {}
    for a, b in differences:
        if (a.time, a.centred, a.deviation) == (b.time, b.centred, b.deviation) and a not in _chain(b, basis):
            basis.setdefault(a, b)
    return basis


def slacks(statement: Statement, parts: Sequence[Part], bounds: Mapping[str, Formula]) -> dict[Obligation, Form]:
    """Those of the obligations, with one step for all of an epoch."""
    if statement.skips_steps or any(top > 1 for top in statement.range.region.tops.values()):
        raise NotForAPencilError
    found = {key: combine(summands).map(polynomial) for key, summands in statement.obligations(parts, bounds).items()}
    if _LAST not in found:
        return found
    # The slack is affine in the share that is left, which is 0 after the last step and 1 a step before the first.
    earlier = [replace(part, weights=part.at(-1)) for part in parts]
    before, last = combine(statement.obligations(earlier, bounds)[_FIRST]).map(polynomial), found.pop(_LAST)
    del found[_FIRST]
    return {ANY_STEP: last + (before - last) * Polynomial.variable(LEFT), **found}


class Young(NamedTuple):
    """c⟨a, b⟩ ≥ −bound·(weight·‖a‖² + ‖b‖²/weight)/2, wherever |c| ≤ bound."""

    bound: Polynomial
    weight: Polynomial


@dataclass(frozen=True)
class Tally:
    """The proof of one obligation. `rest` is its slack less Σ multiplier·fact, in the basis."""

    multipliers: Mapping[Fact, Formula]
    rest: Form
    youngs: Mapping[Pair, Young]

    @cached_property
    def left(self) -> Form:
        """What remains once Young's inequality has taken each inner product away."""
        taken = []
        for (a, b), (bound, weight) in self.youngs.items():
            taken += [(self.rest.terms.get((a, b), 0), Form({(a, b): 1}))]
            taken += [(bound * weight / 2, Form({(a, a): 1})), (bound / weight / 2, Form({(b, b): 1}))]
        return self.rest - combine(taken)

    def check(self) -> Tally:
        signs = [*self.multipliers.values(), *self.left.terms.values(), *(w for _, w in self.youngs.values())]
        signs += [y.bound + self.rest.terms.get(pair, 0) * sign for pair, y in self.youngs.items() for sign in (1, -1)]
        has_product = any(isinstance(key, tuple) and key[0] is not key[1] for key in self.left.terms)
        if has_product or not all(is_plainly_nonnegative(polynomial(number)) for number in signs):
            raise NotForAPencilError
        return self


def tally(
    statement: Statement, slack: Form, multipliers: Mapping[Fact, Formula], basis: Basis, youngs: Mapping[Pair, Young]
) -> Tally:
    used = ((-polynomial(m), statement.claim.facts[fact].map(polynomial)) for fact, m in multipliers.items())
    return Tally(multipliers, in_basis(combine([(1, slack), *used]), basis), youngs).check()


def evidence_of(statement: Statement, tallies: Mapping[Obligation, Tally], basis: Basis) -> dict[Obligation, Evidence]:
    """As a file has it. Each use of Young's inequality is the two squares of weight·a ± b."""
    formula, ends = statement.range.region.formula, {}
    if statement.horizon is not None:
        ends = {_FIRST: 1 - 1 / statement.horizon, _LAST: formula(0)}

    def named(atom: Atom, factor: Number = 1) -> dict[str, Formula]:
        shares = (vector_of(atom, basis) * factor).terms
        return {atom_name(statement.claim.trace, each): formula(share) for each, share in shares.items()}

    def squares(proof: Tally, left: Number) -> Iterator[Squares]:
        def at_end(number: Number) -> Formula:
            constant, slope = (formula(polynomial(number).coefficient(LEFT, power)) for power in (0, 1))
            return constant + slope * left

        one, pairs = formula(1), [key for key in proof.rest.terms if isinstance(key, tuple)]
        for atom in sorted({atom for pair in pairs for atom in pair}, key=lambda atom: atom.index):
            yield Squares(at_end(proof.left.terms.get((atom, atom), 0)), [named(atom)], [[one]])
        for (a, b), (bound, weight) in proof.youngs.items():
            for sign in one, -one:
                scale = (formula(bound) + at_end(proof.rest.terms.get((a, b), 0)) * sign) / formula(4 * weight)
                yield Squares(scale, [named(a, weight), named(b)], [[one, sign], [sign, one]])

    return {
        stored: Evidence(proof.multipliers, list(squares(proof, left)))
        for obligation, proof in tallies.items()
        for stored, left in (ends if obligation == ANY_STEP else {obligation: 0}).items()
    }


def read_tallies(
    statement: Statement, identities: Mapping[Obligation, Identity]
) -> tuple[dict[Obligation, Tally], Basis]:
    """Raises NotForAPencilError unless the checked proof has that shape."""
    vectors = [block.vectors[0] for each in identities.values() for block in each.squares if len(block.vectors) == 1]
    basis, tallies = basis_of(cast(Pair, tuple(vector.terms)) for vector in vectors if len(vector.terms) == 2), {}
    for obligation, slack in slacks(statement, statement.parts, statement.bounds).items():
        identity, youngs = identities[_LAST if obligation == ANY_STEP else obligation], dict[Pair, Young]()
        for block in (block for block in identity.squares if len(block.vectors) == 2):
            a, b = (next(iter(vector.terms)) for vector in block.vectors)
            if len((weight := polynomial(block.vectors[0].terms[a])).terms) != 1 or a.index >= b.index:
                raise NotForAPencilError
            earlier = youngs[a, b].bound if (a, b) in youngs else 0
            youngs[a, b] = Young(2 * weight * polynomial(block.scale) + earlier, weight)
        used = {fact: m for fact, m in identity.multipliers.items() if m != 0}
        tallies[obligation] = tally(statement, slack, used, basis, youngs)
    return tallies, basis
