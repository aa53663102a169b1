"""Checks one inequality: its slack less Σ multiplier·fact must be a sum of squares and of non-negative values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import comb
from typing import Any, Generic, TypeVar, cast

from ..language.errors import InputError, Rejected
from ..language.numbers import Exact, Number
from .algebra import Atom, Form, Key, Value, Vector, combine
from .bernstein import coefficients, factorised, is_clearly_definite
from .domains import Domain, scale_basis
from .polynomials import Polynomial

V = TypeVar("V", covariant=True)
DEGREE = 4  # in the scale t of diminishing steps
LARGE = 20  # vectors; with more, the fractions of an exact elimination grow too long


@dataclass(frozen=True)
class Squares(Generic[V]):
    """scale·Σ matrix[i][j]·E⟨v_i, v_j⟩. With a `layer` t, only the part of each vector that draw t reveals is meant."""

    scale: Any
    vectors: Sequence[V]
    matrix: Sequence[Sequence[Any]] = ((1,),)
    layer: int | None = None


@dataclass(frozen=True)
class Identity:
    """slack = Σ multiplier·fact + Σ coefficient·value + the squares, and no part of that is negative."""

    slack: Form
    multipliers: Mapping[Any, Any]
    values: Mapping[Value, Number]
    squares: Sequence[Squares[Vector]]


def prove(
    domain: Domain,
    slack: Form,
    multipliers: Mapping[Any, Number],
    facts: Mapping[Any, Form],
    squares: Sequence[Squares[Vector]] | None = None,
    step: str | None = None,
) -> Identity:
    """Raise Rejected, naming the `step`, unless slack ≥ 0. Squares that are not given are found by elimination."""
    try:
        for fact, multiplier in multipliers.items():
            if fact not in facts:
                raise Rejected(f"{str(fact)!r} is not a fact of these assumptions")
            domain.require_sign(multiplier, f"the multiplier of {fact}")
        rest = combine([(1, slack), *((-multiplier, facts[fact]) for fact, multiplier in multipliers.items())])
        if squares is not None:
            _match(domain, rest, squares)
        parts = by_scale(rest) if squares is None else [(1, rest)]
        for _, form in parts:
            values = {key: c for key, c in form.terms.items() if isinstance(key, Value)}
            if short := {cast(Key, key): c for key, c in values.items() if not domain.is_nonnegative(c)}:
                raise Rejected("a function value is left over, not shown to be non-negative", leftover=Form(short))
        if squares is None:
            squares = [square for weight, form in parts for square in _eliminate(form, weight)]
    except Rejected as error:
        raise Rejected(error.reason, error.step or step, error.leftover) from None
    values = {key: c for key, c in rest.terms.items() if isinstance(key, Value) and not domain.is_zero(c)}
    return Identity(slack, dict(multipliers), values, squares)


def _match(domain: Domain, rest: Form, squares: Sequence[Squares[Vector]]) -> None:
    """A quadratic form is the sum of its restrictions to the layers, so it is enough to match each of those."""
    forms = []
    for block in squares:
        if [len(row) for row in block.matrix] != [len(block.vectors)] * len(block.vectors):
            raise Rejected("a matrix must have one row and one column for each of its vectors")
        domain.require_sign(block.scale, "the weight of a square")
        if not domain.is_semidefinite(block.matrix):
            raise Rejected("a matrix is not shown to be a symmetric, positive semidefinite one of polynomials")
        pairs = product(enumerate(block.vectors), repeat=2)
        forms.append((block.layer, combine((block.matrix[i][j], u @ v) for (i, u), (j, v) in pairs) * block.scale))
    whole = combine([(1, rest), *((-1, form) for layer, form in forms if layer is None)])
    for time, members in layers(_atoms(rest, *(form for _, form in forms))):
        left = combine([(1, whole), *((-1, form) for layer, form in forms if layer == time)]).terms
        if any(not domain.is_zero(left[pair]) for pair in product(members, repeat=2) if pair in left):
            differing = {key: c for key, c in left.items() if isinstance(key, tuple) and not domain.is_zero(c)}
            raise Rejected("the two sides differ", leftover=Form(cast(dict[Key, Number], differing)))


def _eliminate(form: Form, weight: Number) -> Iterator[Squares[Vector]]:
    if not all(isinstance(coefficient, Exact) for coefficient in form.terms.values()):
        raise Rejected("squares are found only for numbers, and a proof in symbols must give its own")
    for time, members in layers(_atoms(form)):
        matrix = [[_entry(form, a, b) for b in members] for a in members]
        if len(members) > LARGE and is_clearly_definite(matrix):
            yield Squares(weight, [Vector(atom.block, {atom: 1}) for atom in members], matrix, time)
            continue
        pivots = factorised(matrix)
        if pivots is None:
            raise Rejected("the remainder is not a sum of squares")
        for pivot, ratios in pivots:
            vector = Vector(members[0].block, {members[j]: ratio for j, ratio in ratios.items()})
            yield Squares(weight * pivot, [vector], layer=time)


def _atoms(*forms: Form) -> list[Atom]:
    found = {atom for form in forms for key in form.terms if isinstance(key, tuple) for atom in key}
    return sorted(found, key=lambda atom: atom.index)


def _entry(form: Form, a: Atom, b: Atom) -> Exact:
    coefficient = cast(Exact, form.terms.get((a, b) if a.index <= b.index else (b, a), 0))
    return coefficient if a is b or not coefficient else Fraction(coefficient, 2)


def layers(atoms: Sequence[Atom]) -> list[tuple[int, list[Atom]]]:
    """For each block and time t, the atoms a whose increment E_t a − E_(t−1) a can differ from zero.

    Increments of different times are orthogonal, and an atom is the sum of its increments. So a quadratic form is the
    sum of its restrictions to the layers, and is non-negative if each of them is.
    """
    found = []
    for group in apart(atoms):
        for time in range(max(a.time for a in atoms) + 1):
            if members := [a for a in group if (a.time == time if a.centred else a.time >= time)]:
                found.append((time, members))
    return found


def apart(atoms: Sequence[Atom]) -> list[list[Atom]]:
    """In groups that share no inner product: by block, and with the deviations of nodes on their own."""
    groups = sorted({(a.block, a.deviation) for a in atoms})
    return [[a for a in atoms if (a.block, a.deviation) == group] for group in groups]


def by_scale(form: Form, always: bool = False) -> list[tuple[Number, Form]]:
    """The form as Σ weight·form, with the weights t^j·(1 − t)^(DEGREE − j) if it has a t, or `always`."""
    if not always and not any(isinstance(coefficient, Polynomial) for coefficient in form.terms.values()):
        return [(1, form)]
    found: list[dict[Key, Number]] = [{} for _ in range(DEGREE + 1)]
    for key, coefficient in form.terms.items():
        polynomial = Polynomial.of(cast(Polynomial, coefficient))
        if not polynomial.powers("t") <= set(range(DEGREE + 1)):
            raise InputError("diminishing steps need an update that is linear in its step sizes")
        for (j,), number in coefficients(polynomial, {"t": (0, 1)}, (DEGREE,)).items():
            found[j][key] = number * comb(DEGREE, j)
    return [(scale_basis(j, DEGREE), combine([(1, Form(terms))])) for j, terms in enumerate(found)]
