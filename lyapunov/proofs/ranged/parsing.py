"""Reads a formula from text. Python's parser gives the tree, and nothing in it is ever run."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Mapping
from fractions import Fraction

from ...kernel.polynomials import Polynomial, counted, monomial
from ...language.errors import InputError
from ...language.numbers import Exact
from .formulas import Formula, Region

MAX_LENGTH = 50_000
MAX_POWER = 200
MAX_TERMS = 1000
MAX_PRODUCTS = 20_000
MAX_BITS = 2000
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")
_SPELLINGS = str.maketrans({"^": "**", "μ": "mu", "µ": "mu", "κ": "kappa", "·": "*", "−": "-"})


def parse(text: str, region: Region, symbols: Mapping[str, Formula]) -> Formula:
    """Arithmetic on the symbols: numbers, + - * /, powers and sqrt."""
    source, tree = syntax(text)
    try:
        return _Reader(source, region, symbols).read(tree)
    except RecursionError:
        raise InputError("a formula is nested too deeply") from None


def syntax(text: str) -> tuple[str, ast.expr]:
    source = " ".join(text.translate(_SPELLINGS).split())
    if len(source) > MAX_LENGTH:
        raise InputError(f"a formula is longer than {MAX_LENGTH} characters")
    try:
        if re.fullmatch(r"[\w .,()*/+-]+", source, re.ASCII):
            return source, ast.parse(source, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        pass
    raise InputError(f"cannot read the formula {text[:60]!r}; write it as in 1/(6*L) or mu^2/(L^3*n^(2/3))")


class _Reader:
    def __init__(self, source: str, region: Region, symbols: Mapping[str, Formula]) -> None:
        self._source, self._region, self._symbols = source, region, symbols

    def read(self, node: ast.expr) -> Formula:
        written = self._source[node.col_offset : node.end_col_offset]
        match node:
            case ast.Constant() if _NUMBER.fullmatch(written) and len(written) < MAX_BITS:
                return self._region.formula(Fraction(written))
            case ast.Name(name) if name in self._symbols:
                return self._symbols[name]
            case ast.Name(name):
                raise InputError(f"a formula names `{name[:40]}`, and here it may name only {', '.join(self._symbols)}")
            case ast.UnaryOp(ast.USub(), operand):
                return -self.read(operand)
            case ast.BinOp(base, ast.Pow(), exponent):
                return self._power(self.read(base), self.read(exponent))
            case ast.Call(ast.Name("sqrt"), [base], []):
                return self._power(self.read(base), self._region.formula(Fraction(1, 2)))
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _apply(type(sign), self.read(left), self.read(right))
        raise InputError(f"a formula has only numbers, names, + - * / ^ and sqrt, and not {written[:40]!r}")

    def _power(self, base: Formula, exponent: Formula) -> Formula:
        if exponent.free_symbols:
            raise InputError("an exponent must be a number")
        power = exponent.at({})
        if max(abs(power.numerator), power.denominator) > MAX_POWER:
            raise InputError(f"an exponent must be a fraction of whole numbers up to {MAX_POWER}")
        root = self._root(base, power.denominator) if power.denominator > 1 else base
        result = self._region.formula(1)
        for _ in range(abs(power.numerator)):
            result = _apply(ast.Mult if power > 0 else ast.Div, result, root)
        return result

    def _root(self, base: Formula, degree: int) -> Formula:
        """No variable is negative, so the root of one term with a positive coefficient is the obvious one."""
        if len(base.above.terms) == 1 and not base.below:
            ((key, coefficient),) = base.above.terms.items()
            powers = monomial({name: power // degree for name, power in key})
            root = Polynomial([(powers, root_above(abs(Fraction(coefficient)), degree))])
            if root**degree == base.above:
                return self._region.formula(root)
        raise InputError("a root must be of a product of powers of kappa and n, as in sqrt(mu/L) or 2*n^(2/3)")


def _apply(sign: type[ast.operator], left: Formula, right: Formula) -> Formula:
    if _length(left) * _length(right) > MAX_PRODUCTS:
        raise InputError("a formula is too large to expand")
    result: Formula = _OPERATORS[sign](left, right)
    terms = result.above.terms
    bits = max((c.numerator.bit_length() + c.denominator.bit_length() for c in terms.values()), default=0)
    degree = max((abs(power) for key in terms for _, power in key), default=0)
    if _length(result) > MAX_TERMS or bits > MAX_BITS or degree > MAX_POWER:
        raise InputError(f"a formula passes a limit: {MAX_TERMS} terms, degree {MAX_POWER}, or {MAX_BITS} bits")
    return result


def _length(formula: Formula) -> int:
    """At least the number of terms, with the denominator multiplied out."""
    below = 1
    for factor, power in formula.below.items():
        below *= (power + 1) ** (len(factor.terms) - 1)
    return len(formula.above.terms) + below


def root_above(number: Exact, degree: int, digits: int = 6) -> Fraction:
    """The root of a positive number if it is rational, and otherwise a fraction just above it, to that many digits."""
    scale = number.denominator * 10**digits
    target = number * scale**degree
    low, high = 0, 2 ** (int(target).bit_length() // degree + 1)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if counted(middle**degree) >= target else (middle, high)
    return Fraction(high, scale)
