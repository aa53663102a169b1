"""Rational functions of non-negative symbols, as a number domain for the kernel."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum
from math import prod
from types import SimpleNamespace
from typing import Any

import sympy

from ..kernel.domains import Number
from ..kernel.errors import Rejected
from ..methods.hand import Formulas


class Sign(IntEnum):
    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


class _Undefined(Exception):
    """A float, an undeclared symbol, a root, or a division by something not shown to be positive."""


class Symbols:
    """Each answer holds for every value of the symbols that meets the hypotheses. No number is ever tried.

    A number is zero if it cancels as a rational function. It has a sign if it is a hypothesis, or a sum, product or
    power of numbers with signs, or a ratio of polynomials with no negative coefficient. `names` holds the symbols.
    """

    def __init__(self, positive: Iterable[str], nonnegative: Iterable[str] = ()) -> None:
        positive = list(positive)
        free = [sympy.Symbol(name) for name in (*positive, *nonnegative)]
        self.names = SimpleNamespace(**{symbol.name: symbol for symbol in free})
        self.definitions: dict[sympy.Symbol, Number] = {}
        self._field, *generators = sympy.field(free, sympy.QQ)
        self._positive_count = len(positive)
        self._values: dict[Number, Any] = dict(zip(free, generators, strict=True))
        self._supposed: dict[Any, Sign] = {}
        self._signs: dict[Number, Sign] = {}

    def define(self, name: str, number: Number) -> Number:
        """A new symbol that stands for `number`."""
        if hasattr(self.names, name):
            raise Rejected(f"{name} is defined twice")
        symbol = sympy.Symbol(name)
        self.definitions[symbol] = sympy.sympify(number, strict=True)
        setattr(self.names, name, symbol)
        return symbol

    def abbreviate(self, formulas: Formulas) -> None:
        for name, formula in formulas.items():
            self.define(name, formula(self.names))

    def suppose(self, number: Number, sign: Sign = Sign.NONNEGATIVE) -> None:
        try:
            key = self._up_to_scale(self._value(sympy.sympify(number, strict=True)))
        except _Undefined:
            raise Rejected("a hypothesis is not shown to be well defined", leftover=number) from None
        self._supposed[key] = max(sign, self._supposed.get(key, sign))
        self._signs.clear()

    def is_zero(self, number: Number) -> bool:
        try:
            return not self._value(sympy.sympify(number, strict=True))
        except _Undefined:
            return False

    def is_nonnegative(self, number: Number) -> bool:
        return self.sign(number) >= Sign.NONNEGATIVE

    def is_positive(self, number: Number) -> bool:
        return self.sign(number) == Sign.POSITIVE

    def sign(self, number: Number) -> Sign:
        number = sympy.sympify(number, strict=True)
        if number not in self._signs:
            try:
                value = self._value(number)
            except _Undefined:
                return Sign.UNKNOWN
            found = max(self._supposed.get(self._up_to_scale(value), Sign.UNKNOWN), self._by_coefficients(value))
            self._signs[number] = found if found == Sign.POSITIVE else max(found, self._by_parts(number))
        return self._signs[number]

    def unfold(self, number: Number) -> Number | None:
        """The number with its latest abbreviation written out, or None if it has none."""
        latest = next((symbol for symbol in reversed(self.definitions) if symbol in number.free_symbols), None)
        return None if latest is None else number.xreplace({latest: self.definitions[latest]})

    def _value(self, number: Number) -> Any:
        if number not in self._values:
            if number in self.definitions:
                value = self._value(self.definitions[number])
            elif number.is_Rational:
                value = self._field(number)
            elif number.is_Add or number.is_Mul:
                value = (sum if number.is_Add else prod)([self._value(part) for part in number.args])
            elif number.is_Pow and number.exp.is_Integer and (number.exp > 0 or self.is_positive(number.base)):
                value = self._value(number.base) ** int(number.exp)
            else:
                raise _Undefined
            self._values[number] = value
        return self._values[number]

    def _up_to_scale(self, value: Any) -> tuple[Any, ...]:
        """Less its positive constant and its factors that are positive symbols, so that a multiple is recognised."""
        key = []
        for part in (value.numer, value.denom) if value else ():
            common = [
                min(powers) if i < self._positive_count else 0 for i, powers in enumerate(zip(*part, strict=True))
            ]
            key.append(part.quo_term((tuple(common), abs(part.LC))))
        return tuple(key)

    def _by_coefficients(self, value: Any) -> Sign:
        if any(coefficient < 0 for part in (value.numer, value.denom) for coefficient in part.values()):
            return Sign.UNKNOWN
        surely = any(not any(powers[self._positive_count :]) for powers in value.numer)
        return Sign.POSITIVE if surely else Sign.NONNEGATIVE

    def _by_parts(self, number: Number) -> Sign:
        if number.is_Pow:
            return max(self.sign(number.base), Sign.NONNEGATIVE if number.exp.is_even else Sign.UNKNOWN)
        if number.is_Add or number.is_Mul:
            signs = [self.sign(part) for part in number.args]
            if min(signs) > Sign.UNKNOWN:
                return max(signs) if number.is_Add else min(signs)
        unfolded = None if number.is_Mul else self.unfold(number)
        return Sign.UNKNOWN if unfolded is None else self.sign(unfolded)
