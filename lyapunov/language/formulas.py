"""Reads arithmetic from text. Python's parser gives the tree, and nothing in it is ever run."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any

from .errors import InputError

MAX_LENGTH = 50_000
MAX_POWER = 200
MAX_DIGITS = 2000
_TOO_LONG = 10 ** (2 * MAX_DIGITS)
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")
_SPELLINGS = str.maketrans({"^": "**", "μ": "mu", "µ": "mu", "κ": "kappa", "·": "*", "−": "-"})


@lru_cache(maxsize=256)
def syntax(text: str) -> tuple[bytes, ast.expr]:
    """The source to which the offsets of the tree refer, and the tree."""
    source = " ".join(text.translate(_SPELLINGS).split())
    if len(source) > MAX_LENGTH:
        raise InputError(f"a formula is longer than {MAX_LENGTH} characters")
    try:
        if re.fullmatch(r"[\w .,()*/+-]+", source):
            return source.encode(), ast.parse(source, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        pass
    raise InputError(f"cannot read the formula {text[:60]!r}; write it as in 1/(6*L) or mu^2/(L^3*n^(2/3))")


def names_in(text: str) -> list[str]:
    nodes = sorted((n for n in ast.walk(syntax(text)[1]) if isinstance(n, ast.Name)), key=lambda n: n.col_offset)
    return list(dict.fromkeys(node.id for node in nodes if node.id != "sqrt"))


class Reader:
    """Works out + - * / and whole powers, in the type of its `symbols`. `number` takes a Fraction to that type."""

    def __init__(self, symbols: Mapping[str, Any], number: Callable[[Fraction], Any] = Fraction) -> None:
        self.symbols, self.number = symbols, number

    def __call__(self, text: str) -> Any:
        try:
            return self._read(*syntax(text))
        except RecursionError:
            raise InputError("a formula is nested too deeply") from None

    def _read(self, source: bytes, node: ast.expr) -> Any:
        written = source[node.col_offset : node.end_col_offset].decode()
        match node:
            case ast.Constant() if _NUMBER.fullmatch(written) and len(written) < MAX_DIGITS:
                return self.number(Fraction(written))
            case ast.Name(name) if name in self.symbols:
                return self.symbols[name]
            case ast.Name(name):
                raise InputError(f"a formula names `{name[:40]}`, and here it may name only {', '.join(self.symbols)}")
            case ast.UnaryOp(ast.USub(), operand):
                return -self._read(source, operand)
            case ast.BinOp(base, ast.Pow(), exponent):
                return self.power(self._read(source, base), _exponent(source, exponent))
            case ast.Call(ast.Name("sqrt"), [base], []):
                return self.power(self._read(source, base), Fraction(1, 2))
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return self.apply(_OPERATORS[type(sign)], self._read(source, left), self._read(source, right))
        raise InputError(f"a formula has only numbers, names, + - * / ^ and sqrt, and not {written[:40]!r}")

    def apply(self, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        result = operation(left, right)
        if isinstance(result, Rational) and max(abs(int(result.numerator)), int(result.denominator)) >= _TOO_LONG:
            raise InputError(f"a formula gives a number of more than {2 * MAX_DIGITS} digits")
        return result

    def power(self, base: Any, exponent: Fraction) -> Any:
        root = self.root(base, exponent.denominator) if exponent.denominator > 1 else base
        result = self.number(Fraction(1))
        for _ in range(abs(exponent.numerator)):
            result = self.apply(operator.mul if exponent > 0 else operator.truediv, result, root)
        return result

    def root(self, base: Any, degree: int) -> Any:
        raise InputError('a formula here takes no root; name the root, as in r=(1, None) with n="r^3"')


def _exponent(source: bytes, node: ast.expr) -> Fraction:
    if any(isinstance(part, ast.Name | ast.Pow) for part in ast.walk(node)):
        raise InputError("an exponent must be a number")
    try:
        power: Fraction = Reader({})._read(source, node)
    except ZeroDivisionError:
        raise InputError("an exponent must be a number") from None
    if max(abs(power.numerator), power.denominator) > MAX_POWER:
        raise InputError(f"an exponent must be a fraction of whole numbers up to {MAX_POWER}")
    return power
