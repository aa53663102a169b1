"""Checks one inequality: claim − Σ multiplier·fact must be a sum of squares and of non-negative values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import cast

from ..language.errors import Rejected
from ..language.numbers import Number
from .algebra import Atom, Form, Key, Value, Vector, combine, squared
from .domains import DEGREE, Domain, ScalePolynomial, bernstein


@dataclass(frozen=True)
class Square:
    """weight·E‖vector‖². With a `layer` t, only the part of the vector that sample t reveals is squared."""

    weight: Number
    vector: Vector
    layer: int | None = None


@dataclass(frozen=True)
class Remainder:
    values: dict[Value, Number]
    squares: list[Square]


@dataclass(frozen=True)
class Theorem:
    """claim ≥ 0. There is one remainder, or one per Bernstein coefficient if the claim is for a range of steps."""

    name: str
    claim: Form
    multipliers: Mapping[str, Number]
    remainders: list[Remainder]


class Prover:
    """Holds forms known to be non-negative: the facts it was given, and the claims it has since checked."""

    def __init__(self, domain: Domain, facts: Mapping[str, Form]) -> None:
        self.domain = domain
        self._facts = facts
        self.theorems: dict[str, Theorem] = {}

    def prove(
        self, name: str, claim: Form, multipliers: Mapping[str, Number], squares: Sequence[Square] | None = None
    ) -> Theorem:
        """Check `claim ≥ 0`. A hand proof gives its squares; otherwise they are found by exact elimination."""
        rest = combine([(1, claim), *((-m, self._known(name, fact)) for fact, m in multipliers.items())])
        for fact, multiplier in multipliers.items():
            self._require_sign(name, multiplier, f"the multiplier of {fact}")
        if squares is None:
            remainders = [Remainder(self._values(name, f), list(self._eliminate(name, f))) for f in coefficients(rest)]
        else:
            remainders = [self._match(name, rest, squares)]
        self.theorems[name] = Theorem(name, claim, dict(multipliers), remainders)
        return self.theorems[name]

    def _known(self, step: str, name: str) -> Form:
        if name in self.theorems:
            return self.theorems[name].claim
        if name not in self._facts:
            raise Rejected(f"{name!r} is not a fact of these assumptions", step)
        return self._facts[name]

    def _require_sign(self, step: str, number: Number, what: str) -> None:
        if not self.domain.is_nonnegative(number):
            raise Rejected(f"{what} is not shown to be non-negative", step, number)

    def _values(self, step: str, rest: Form) -> dict[Value, Number]:
        values = {key: c for key, c in rest.terms.items() if isinstance(key, Value) and not self.domain.is_zero(c)}
        short: dict[Key, Number] = {key: c for key, c in values.items() if not self.domain.is_nonnegative(c)}
        if short:
            raise Rejected("a function value is left over, not shown to be non-negative", step, Form(short))
        return values

    def _match(self, step: str, rest: Form, squares: Sequence[Square]) -> Remainder:
        rest = combine([(1, rest), *((-square.weight, squared(square.vector)) for square in squares)])
        left: dict[Key, Number] = {
            key: c for key, c in rest.terms.items() if isinstance(key, tuple) and not self.domain.is_zero(c)
        }
        if left:
            raise Rejected("the two sides differ", step, Form(left))
        for square in squares:
            self._require_sign(step, square.weight, "the weight of a square")
        return Remainder(self._values(step, rest), [Square(s.weight, s.vector) for s in squares])

    def _eliminate(self, step: str, rest: Form) -> Iterator[Square]:
        """LDLᵀ of each layer, in which a zero pivot needs a zero row."""
        atoms = sorted({a for key in rest.terms if isinstance(key, tuple) for a in key}, key=lambda a: a.index)
        for time, members in layers(atoms):
            matrix = [[_entry(rest, a, b) for b in members] for a in members]
            for i, row in enumerate(matrix):
                if all(self.domain.is_zero(entry) for entry in row[i:]):
                    continue
                if not self.domain.is_positive(row[i]):
                    raise Rejected("the remainder is not a sum of squares", step)
                pivot = cast(Fraction, row[i])
                ratios = {j: row[j] / pivot for j in range(i, len(row)) if row[j] != 0}
                yield Square(row[i], Vector(members[i].block, {members[j]: r for j, r in ratios.items()}), time)
                for j, ratio in ratios.items():
                    if j > i:
                        for k in range(j, len(row)):
                            matrix[j][k] -= ratio * row[k]


def _entry(form: Form, a: Atom, b: Atom) -> Number:
    return form.terms.get((a, b) if a.index <= b.index else (b, a), 0) * Fraction(1, 1 if a is b else 2)


def layers(atoms: Sequence[Atom]) -> list[tuple[int, list[Atom]]]:
    """For each block and time t, the atoms a whose increment E_t a − E_(t−1) a can differ from zero.

    Increments of different times are orthogonal, and an atom is the sum of its increments. So a quadratic form is the
    sum of its restrictions to the layers, and is non-negative if each of them is.
    """
    found = []
    for block in sorted({a.block for a in atoms}):
        for time in range(max(a.time for a in atoms) + 1):
            members = [a for a in atoms if a.block == block and (a.time == time if a.centred else a.time >= time)]
            if members:
                found.append((time, members))
    return found


def coefficients(form: Form, ranged: bool = False) -> list[Form]:
    """Forms whose being non-negative makes `form` so for every scale t in [0, 1] that it may depend on."""
    if not ranged and not any(isinstance(c, ScalePolynomial) for c in form.terms.values()):
        return [form]
    return [form.map(partial(bernstein, j=j)) for j in range(DEGREE + 1)]
