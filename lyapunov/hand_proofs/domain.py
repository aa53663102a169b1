"""Rational functions of non-negative symbols, as a number domain for the kernel."""

from collections.abc import Iterable
from math import prod
from types import SimpleNamespace

import sympy
from sympy.polys.fields import FracElement
from sympy.polys.rings import PolyElement

from ..kernel.domains import Domain
from ..language.errors import Rejected
from ..language.numbers import Number
from ..proofs.recursion import Formulas


class _Undefined(Exception):
    """A float, an undeclared symbol, a root, or a division by something not shown to be positive."""


class Symbols(Domain):
    """Each answer holds for every value of the symbols that meets the hypotheses. No number is ever tried.

    A number is zero if it cancels as a rational function. It has a sign if it is a hypothesis, or a sum, product or
    power of numbers with signs, or a ratio of polynomials with no negative coefficient. `names` holds the symbols.
    """

    def __init__(self, positive: Iterable[str], nonnegative: Iterable[str] = (), *abbreviations: Formulas) -> None:
        positive = list(positive)
        free = [sympy.Symbol(name) for name in (*positive, *nonnegative)]
        self.names = SimpleNamespace(**{symbol.name: symbol for symbol in free})
        self.definitions: dict[sympy.Symbol, sympy.Expr] = {}
        self._field, *generators = sympy.field(free, sympy.ZZ)
        self._positive_count = len(positive)
        self._values: dict[sympy.Expr, FracElement] = dict(zip(free, generators, strict=True))
        self._supposed: set[tuple[tuple[PolyElement, ...], bool]] = set()
        self._answers: dict[tuple[sympy.Expr, bool], bool] = {}
        for formulas in abbreviations:
            for name, formula in formulas.items():
                self.define(name, formula(self.names))

    def define(self, name: str, number: Number) -> sympy.Expr:
        """A new symbol that stands for `number`."""
        if hasattr(self.names, name):
            raise Rejected(f"{name} is defined twice")
        symbol = sympy.Symbol(name)
        self.definitions[symbol] = sympy.sympify(number, strict=True)
        setattr(self.names, name, symbol)
        return symbol

    def suppose(self, number: Number, strict: bool = False) -> None:
        try:
            key = self._up_to_scale(self._value(sympy.sympify(number, strict=True)))
        except _Undefined:
            raise Rejected("a hypothesis is not shown to be well defined", leftover=number) from None
        self._supposed |= {(key, False), (key, strict)}
        self._answers.clear()

    def is_zero(self, number: Number) -> bool:
        try:
            return not self._value(sympy.sympify(number, strict=True))
        except _Undefined:
            return False

    def is_nonnegative(self, number: Number) -> bool:
        return self._has_sign(sympy.sympify(number, strict=True), strict=False)

    def is_positive(self, number: Number) -> bool:
        return self._has_sign(sympy.sympify(number, strict=True), strict=True)

    def unfold(self, number: sympy.Expr) -> sympy.Expr | None:
        """The number with its latest abbreviation written out, or None if it has none."""
        present = number.free_symbols
        latest = next((symbol for symbol in reversed(self.definitions) if symbol in present), None)
        return None if latest is None else number.xreplace({latest: self.definitions[latest]})

    def _value(self, number: sympy.Expr) -> FracElement:
        if number not in self._values:
            if number in self.definitions:
                value = self._value(self.definitions[number])
            elif number.is_Rational:
                value = self._field(number.p) / number.q
            elif number.is_Add or number.is_Mul:
                value = (sum if number.is_Add else prod)([self._value(part) for part in number.args])
            elif number.is_Pow and number.exp.is_Integer and (number.exp > 0 or self.is_positive(number.base)):
                value = self._value(number.base) ** int(number.exp)
            else:
                raise _Undefined
            self._values[number] = value
        return self._values[number]

    def _has_sign(self, number: sympy.Expr, strict: bool) -> bool:
        if (number, strict) not in self._answers:
            try:
                value = self._value(number)
            except _Undefined:
                return False
            self._answers[number, strict] = (
                self._by_coefficients(value, strict)
                or (self._up_to_scale(value), strict) in self._supposed
                or self._by_parts(number, strict)
            )
        return self._answers[number, strict]

    def _by_coefficients(self, value: FracElement, strict: bool) -> bool:
        if any(coefficient < 0 for part in (value.numer, value.denom) for coefficient in part.values()):
            return False
        return not strict or any(not any(powers[self._positive_count :]) for powers in value.numer)

    def _by_parts(self, number: sympy.Expr, strict: bool) -> bool:
        if number.is_Pow:
            return (number.exp.is_even and not strict) or self._has_sign(number.base, strict)
        if number.is_Mul:
            return all(self._has_sign(part, strict) for part in number.args)
        summed = number.is_Add and all(self._has_sign(part, False) for part in number.args)
        if summed and any(self._has_sign(part, strict) for part in number.args):
            return True
        unfolded = self.unfold(number)
        return unfolded is not None and self._has_sign(unfolded, strict)

    def _up_to_scale(self, value: FracElement) -> tuple[PolyElement, ...]:
        """Less its factors that are positive constants or symbols, so that a multiple of a hypothesis is recognised."""
        key = []
        for part in (value.numer, value.denom) if value else ():
            least = [min(powers) for powers in zip(*part, strict=True)]
            common = tuple(power if i < self._positive_count else 0 for i, power in enumerate(least))
            key.append(part.quo_term((common, abs(part.content()))))
        return tuple(key)
