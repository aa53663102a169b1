"""Vectors and expectations as LaTeX, with the arithmetic that the kernel's have."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import sympy

from ...language.arithmetic import Scalable
from ...language.numbers import Number
from ...language.step import V
from .expressions import to_sympy
from .formulas import Pieces, bracketed, product, signed_sum
from .text import abs_term


class _Term(NamedTuple):
    negative: bool
    coefficient: sympy.Expr
    body: tuple[str, ...]


class TexSum(Scalable):
    """A sum that keeps the order and the brackets in which it was written."""

    def __init__(self, terms: Sequence[_Term] = ()) -> None:
        self.terms = tuple(terms)

    @staticmethod
    def of(*body: str) -> TexSum:
        return TexSum([_Term(False, sympy.S.One, body)])

    @property
    def pieces(self) -> Pieces:
        return signed_sum((term.negative, product(term.coefficient, term.body)) for term in self.terms)

    @property
    def tex(self) -> str:
        return " ".join(self.pieces)

    def __add__(self, other: TexSum | int) -> TexSum:
        return TexSum(self.terms + (other if isinstance(other, TexSum) else TexSum.of() * other).terms)

    def __neg__(self) -> TexSum:
        return TexSum([term._replace(negative=not term.negative) for term in self.terms])

    def __mul__(self, number: Number) -> TexSum:
        factor = to_sympy(number)
        if factor.is_zero or not self.terms:
            return TexSum()
        if abs_term(factor) != factor:
            return -(self * -factor)
        if factor == 1:
            return self
        if len(self.terms) > 1:
            return TexSum([_Term(False, factor, tuple(bracketed(self.pieces)))])
        return TexSum([term._replace(coefficient=term.coefficient * factor) for term in self.terms])

    def __truediv__(self, divisor: Number) -> TexSum:
        return self * (1 / to_sympy(divisor))

    def __matmul__(self, other: TexSum) -> TexSum:
        if not self.terms or not other.terms:
            return TexSum()
        if self.terms == other.terms:
            return self.norm("^{2}")
        *first, last = self.pieces
        return TexSum.of(*bracketed([*first, last + ",", *other.pieces], r"\langle", r"\rangle"))

    def norm(self, scripts: str) -> TexSum:
        vector = -self if self.terms[0].negative else self
        return TexSum.of(*bracketed(vector.pieces, r"\Vert", r"\Vert", scripts))

    def mean(self) -> TexSum:
        """Over the nodes."""
        return TexSum.of(*bracketed(self.pieces)).after(r"\mathrm{mean}", "") if self.terms else self

    def expected(self, is_random: object = True) -> TexSum:
        return self.after(r"\mathbb{E}") if is_random and self.terms else self

    def after(self, factor: str, space: str = r"\,") -> TexSum:
        """The sum with LaTeX before it, such as a power or an expectation, and with brackets if it needs them."""
        term = self.terms[0] if len(self.terms) == 1 else _Term(False, sympy.S.One, tuple(bracketed(self.pieces)))
        return TexSum([term._replace(body=(factor + space + term.body[0], *term.body[1:]))])


def by_coefficient(parts: Iterable[tuple[V, Any]]) -> dict[Any, V]:
    """Vectors that share a coefficient, up to its sign, are gathered, as in x − η(u − v + w)."""
    groups: dict[Any, Any] = {}
    for vector, coefficient in parts:
        if -coefficient in groups:
            groups[-coefficient] -= vector
        elif coefficient != 0:
            groups[coefficient] = groups.get(coefficient, 0) + vector
    return groups


def grouped(parts: Mapping[str, sympy.Expr]) -> TexSum:
    """From the coefficient of each vector, by its LaTeX."""
    groups = by_coefficient((TexSum.of(tex), coefficient) for tex, coefficient in parts.items())
    terms = [group * factor for factor, group in groups.items()]
    if terms and terms[0].terms[0].negative:
        terms.sort(key=lambda term: term.terms[0].negative)
    return sum(terms, TexSum())
