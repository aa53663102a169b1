"""Vectors and expectations as LaTeX, with the arithmetic that the kernel's have."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sympy

from ...language.numbers import Number
from .formulas import Pieces, bracketed, product, signed_sum, to_sympy
from .text import abs_term


@dataclass(frozen=True)
class _Term:
    negative: bool
    coefficient: sympy.Expr
    body: tuple[str, ...]


class Sum:
    """A sum that keeps the order and the brackets in which it was written."""

    def __init__(self, terms: Sequence[_Term] = ()) -> None:
        self.terms = tuple(terms)

    @staticmethod
    def of(*body: str) -> Sum:
        return Sum([_Term(False, sympy.S.One, body)])

    @property
    def pieces(self) -> Pieces:
        return signed_sum((term.negative, product(term.coefficient, term.body)) for term in self.terms)

    @property
    def tex(self) -> str:
        return " ".join(self.pieces)

    def __add__(self, other: Sum | int) -> Sum:
        return Sum(self.terms + other.terms) if isinstance(other, Sum) else self

    def __radd__(self, zero: int) -> Sum:
        return self

    def __neg__(self) -> Sum:
        return Sum([_Term(not term.negative, term.coefficient, term.body) for term in self.terms])

    def __sub__(self, other: Sum) -> Sum:
        return self + -other

    def __mul__(self, number: Number) -> Sum:
        factor = to_sympy(number)
        if factor.is_zero or not self.terms:
            return Sum()
        if abs_term(factor) != factor:
            return -(self * -factor)
        if factor == 1:
            return self
        if len(self.terms) > 1:
            return Sum([_Term(False, factor, tuple(bracketed(self.pieces)))])
        (term,) = self.terms
        return Sum([_Term(term.negative, term.coefficient * factor, term.body)])

    __rmul__ = __mul__

    def __truediv__(self, divisor: Number) -> Sum:
        return self * (1 / to_sympy(divisor))

    def __matmul__(self, other: Sum) -> Sum:
        if not self.terms or not other.terms:
            return Sum()
        if self.terms == other.terms:
            return self.norm("^{2}")
        *first, last = self.pieces
        return Sum.of(*bracketed([*first, last + ",", *other.pieces], r"\langle", r"\rangle"))

    def norm(self, scripts: str) -> Sum:
        vector = -self if self.terms[0].negative else self
        return Sum.of(*bracketed(vector.pieces, r"\Vert", r"\Vert", scripts))

    def after(self, factor: str) -> Sum:
        """The sum with LaTeX before it, such as a power or an expectation, and with brackets if it needs them."""
        if len(self.terms) == 1:
            (term,) = self.terms
            return Sum([_Term(term.negative, term.coefficient, _led_by(factor, term.body))])
        return Sum.of(*_led_by(factor, bracketed(self.pieces)))


def _led_by(factor: str, pieces: Sequence[str]) -> tuple[str, ...]:
    return (rf"{factor}\,{pieces[0]}", *pieces[1:])


def grouped(parts: Mapping[str, sympy.Expr]) -> Sum:
    """From the coefficient of each vector, by its LaTeX. Those that agree up to sign share a bracket."""
    groups: dict[sympy.Expr, Sum] = {}
    for tex, coefficient in parts.items():
        factor = -coefficient if -coefficient in groups else coefficient
        groups[factor] = groups.get(factor, Sum()) + Sum.of(tex) * (1 if factor == coefficient else -1)
    terms = [group * factor for factor, group in groups.items() if factor != 0]
    if terms and terms[0].terms[0].negative:
        terms.sort(key=lambda term: term.terms[0].negative)
    return sum(terms, Sum())
