"""Numbers, vectors and forms that remember how they were written.

Each is kept three ways: as Coq source, as data for the library's checker, and multiplied out, to find squares in.
The checker treats a gradient as an unknown, so each point must be spelled in one way. Where a term was written in
another, it carries a proof that the two are equal.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from math import gcd
from typing import TypeVar, cast

from ...certificates.numbers import by_power
from ...kernel import domains
from ...kernel.polynomials import Polynomial
from ...language.numbers import Exact, Number

Value = Fraction | Polynomial
K = TypeVar("K", bound=Hashable)
W = TypeVar("W", bound="Written")

# Coq's levels: the higher, the more loosely it binds.
ATOM, CALL, NEGATION, PRODUCT, SUM = 0, 10, 35, 40, 50
ONE = "1"  # the key of a form's constant term
_LONGEST_DECIMAL = 60


@dataclass(frozen=True)
class Phrase:
    source: str
    level: int = ATOM

    def within(self, level: int) -> str:
        return self.source if self.level <= level else f"({self.source})"

    def __str__(self) -> str:
        return self.within(ATOM)


def call(function: str, *arguments: object) -> Phrase:
    return Phrase(" ".join([function, *map(str, arguments)]), CALL)


def infix(left: Phrase, sign: str, right: Phrase) -> Phrase:
    level = SUM if sign in "+-⊕⊖" else PRODUCT
    return Phrase(f"{left.within(level)} {sign} {right.within(level - 1)}", level)


def decimal_places(number: Fraction) -> int | None:
    """How many places the number has as a decimal, if it ends."""
    places = number.denominator.bit_length()
    if 10**places % number.denominator:
        return None
    while places and 10 ** (places - 1) % number.denominator == 0:
        places -= 1
    return places


def library_number(number: Fraction) -> str:
    """z / (10^e · d), with d as small as it can be. Coq reads hexadecimal much faster than decimal."""
    rest = number.denominator
    while (common := gcd(rest, 10)) > 1:
        rest //= common
    places = decimal_places(number * rest) or 0
    return f"(Number ({hex(int(number * rest * 10**places))}) {places} {hex(rest)})"


def combined(first: Mapping[K, Value], second: Mapping[K, Value], factor: Value | int = 1) -> dict[K, Value]:
    total = dict(first)
    for key, coefficient in second.items():
        total[key] = total.get(key, Fraction(0)) + coefficient * factor
    return {key: coefficient for key, coefficient in total.items() if coefficient}


@dataclass(frozen=True)
class Coefficient:
    text: Phrase
    data: str
    value: Value

    @staticmethod
    def of(number: Scalar) -> Coefficient:
        if isinstance(number, Coefficient):
            return number
        if isinstance(number, domains.Polynomial):
            *lower, highest = map(Coefficient.of, by_power(number))
            return reduce(lambda higher, term: term + SCALE * higher, reversed(lower), highest)
        return Coefficient._of_fraction(Fraction(cast(Exact, number)))

    @staticmethod
    def _of_fraction(number: Fraction) -> Coefficient:
        level = NEGATION if number < 0 else ATOM
        if number.denominator == 1:
            return Coefficient(Phrase(str(number), level), f"(CInt ({number}))", number)
        places = decimal_places(number)
        if places is None or places > _LONGEST_DECIMAL:
            return Coefficient.of(number.numerator) / number.denominator
        whole, part = divmod(int(abs(number) * 10**places), 10**places)
        digits = f"{'-' * (number < 0)}{whole}.{part:0{places}}"
        return Coefficient(Phrase(digits, level), f"(CRat (Qmake ({int(number * 10**places)}) {10**places}))", number)

    def named(self, name: str) -> Coefficient:
        return replace(self, text=Phrase(name))

    def _with(self, sign: str, node: str, other: Coefficient, value: Value) -> Coefficient:
        return Coefficient(infix(self.text, sign, other.text), f"({node} {self.data} {other.data})", value)

    def __add__(self, other: Scalar) -> Coefficient:
        other = Coefficient.of(other)
        return self._with("+", "CAdd", other, self.value + other.value)

    def __sub__(self, other: Scalar) -> Coefficient:
        other = Coefficient.of(other)
        return self._with("-", "CSub", other, self.value - other.value)

    def __rsub__(self, other: Scalar) -> Coefficient:
        return Coefficient.of(other) - self

    def __mul__(self, other: Scalar) -> Coefficient:
        if isinstance(other, int) and other == 1:
            return self
        other = Coefficient.of(other)
        return self._with("*", "CMul", other, self.value * other.value)

    def __truediv__(self, other: Scalar) -> Coefficient:
        other = Coefficient.of(other)
        return self._with("/", "CDiv", other, self.value / other.value)

    def __neg__(self) -> Coefficient:
        return Coefficient(Phrase(f"- {self.text.within(CALL)}", NEGATION), f"(CNeg {self.data})", -self.value)


Scalar = Coefficient | Number
SCALE = Coefficient(Phrase("t"), "CScale", Polynomial.variable("t"))  # of diminishing steps


@dataclass(frozen=True, eq=False)
class Written:
    """A term of Coq's type `sort`: `raw` as it was written, `text` in the one spelling, and a proof of raw = text."""

    sort: str
    raw: Phrase
    text: Phrase
    proof: str | None

    @property
    def equation(self) -> str:
        return self.proof or f"(eq_refl {self.text})"


def spelled(sort: str, source: Phrase) -> Written:
    return Written(sort, source, source, None)


def compose(sort: str, shape: Callable[..., Phrase], *parts: Written) -> Written:
    """Put terms into a shape. If some were respelled, the proof is that equal arguments give equal results."""
    raw, text = shape(*(part.raw for part in parts)), shape(*(part.text for part in parts))
    changed = {f"hole{place}": part for place, part in enumerate(parts) if part.proof}
    if not changed:
        return Written(sort, raw, text, None)
    body = shape(*(Phrase(f"hole{place}") if part.proof else part.text for place, part in enumerate(parts)))
    binders = " ".join(f"({hole} : {part.sort})" for hole, part in changed.items())
    lemma = "f_equal" if len(changed) == 1 else f"f_equal{len(changed)}"
    proofs = " ".join(part.equation for part in changed.values())
    return Written(sort, raw, text, f"({lemma} (fun {binders} => {body.source}) {proofs})")


def standing_for(term: Written, meaning: W, reason: str | None = None) -> W:
    """`meaning`, as the reading of `term`. `reason` proves term.text = meaning.raw, unless they are the same."""
    proof = None
    for step in filter(None, (term.proof, reason, meaning.proof)):
        proof = f"(eq_trans {proof} {step})" if proof else step
    return replace(meaning, raw=term.raw, proof=proof)


def settled(term: W) -> W:
    """The term as if it had been written in the one spelling."""
    return replace(term, raw=term.text, proof=None)


@dataclass(frozen=True, eq=False)
class Vector(Written):
    """`parts` are its coefficients on the oracle's basis, and `time` is the last draw that it depends on."""

    data: str
    parts: Mapping[int, Value]
    time: int

    @staticmethod
    def of(term: Written, data: str, parts: Mapping[int, Value], time: int) -> Vector:
        return Vector(term.sort, term.raw, term.text, term.proof, data, parts, time)

    @staticmethod
    def zero(block: str) -> Vector:
        return Vector.of(spelled(block.upper(), Phrase(f"zero : {block.upper()}", 200)), "VZero", {}, 0)

    @property
    def block(self) -> str:
        return self.sort.lower()

    @property
    def key(self) -> str:
        """The same for two vectors that are written alike."""
        return self.sort + self.data

    def _with(self, sign: str, node: str, other: Vector, factor: int) -> Vector:
        term = compose(self.sort, lambda u, v: infix(u, sign, v), self, other)
        parts = combined(self.parts, other.parts, factor)
        return Vector.of(term, f"({node} {self.data} {other.data})", parts, max(self.time, other.time))

    def __add__(self, other: Vector | int) -> Vector:
        return self._with("⊕", "VAdd", other, 1) if isinstance(other, Vector) else self

    def __sub__(self, other: Vector) -> Vector:
        return self._with("⊖", "VSub", other, -1)

    def __mul__(self, factor: Scalar) -> Vector:
        if isinstance(factor, int | Fraction) and factor == 1:
            return self
        c = Coefficient.of(factor)
        term = compose(self.sort, lambda v: infix(Phrase(c.text.within(NEGATION), NEGATION), "·", v), self)
        return Vector.of(term, f"(VMul {c.data} {self.data})", combined({}, self.parts, c.value), self.time)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Vector:
        return self * -1

    def __truediv__(self, divisor: Scalar) -> Vector:
        return self * (Coefficient.of(1) / divisor)

    def __matmul__(self, other: Vector) -> Form:
        if other is self:
            term = compose("R", lambda u: Phrase(f"‖{u.source}‖²"), self)
        else:
            term = compose("R", lambda u, v: Phrase(f"⟨{u.within(SUM)}, {v.within(SUM)}⟩"), self, other)
        return Form.of(term, f"(FDot In{self.sort} {self.data} {other.data})", product(self.parts, other.parts))


Key = tuple[int, int] | str  # an inner product of two vectors of the basis, or a value by its source


def product(first: Mapping[int, Value], second: Mapping[int, Value]) -> dict[Key, Value]:
    total: dict[Key, Value] = {}
    for a, p in first.items():
        for b, q in second.items():
            pair = (min(a, b), max(a, b))
            total[pair] = total.get(pair, Fraction(0)) + p * q
    return combined(total, {})


@dataclass(frozen=True, eq=False)
class Form(Written):
    """A real number that is linear in values and inner products."""

    data: str
    parts: Mapping[Key, Value]

    @staticmethod
    def of(term: Written, data: str, parts: Mapping[Key, Value]) -> Form:
        return Form(term.sort, term.raw, term.text, term.proof, data, parts)

    @staticmethod
    def constant(number: Scalar) -> Form:
        c = Coefficient.of(number)
        return Form.of(spelled("R", c.text), f"(FConst {c.data})", combined({}, {ONE: c.value}))

    def _with(self, sign: str, node: str, other: Form, factor: int) -> Form:
        term = compose("R", lambda f, g: infix(f, sign, g), self, other)
        return Form.of(term, f"({node} {self.data} {other.data})", combined(self.parts, other.parts, factor))

    def __add__(self, other: Form | int) -> Form:
        return self._with("+", "FAdd", other, 1) if isinstance(other, Form) else self

    def __sub__(self, other: Form) -> Form:
        return self._with("-", "FSub", other, -1)

    def __mul__(self, factor: Scalar) -> Form:
        c = Coefficient.of(factor)
        term = compose("R", lambda f: infix(c.text, "*", f), self)
        return Form.of(term, f"(FMul {c.data} {self.data})", combined({}, self.parts, c.value))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Form:
        return self * -1

    def __truediv__(self, divisor: Scalar) -> Form:
        return self * (Coefficient.of(1) / divisor)


ZERO = Form.constant(0)
