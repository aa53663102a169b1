"""The variables of a theorem, such as L and κ, and every number as a term in them. A certificate has none."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from fractions import Fraction
from functools import reduce
from operator import mul
from typing import Any

import sympy

from ...guarantees.guarantee import Chaining, Guarantee
from ...kernel.domains import Domain, T
from ...kernel.polynomials import Polynomial
from ...proofs.every_step import COUNTS
from ...proofs.ranged.formulas import SMOOTHNESS, VARIANCE, Formula, Region
from ...proofs.ranged.ranges import Extent, Range
from ..printer.expressions import SCALE, evaluated
from .declarations import Declarations, rendered
from .errors import not_covered
from .syntax import CoqNumber, Phrase

_SIZES = {"kappa": "kappa", "n": "rows", "batch": "batch_size"}  # in Coq, n and batch are whole numbers
_T = sympy.Dummy("t")


class CoqScope:
    """`t` is the scale of a diminishing step, or the number of a step. `condition` is what is known of it."""

    def __init__(self, declare: Declarations, domain: Domain, guarantee: Guarantee) -> None:
        self._declare, self._domain = declare, domain
        self._variables: dict[str, tuple[str, str, str]] = {}  # the term, extent and proof of each, by its data
        self._meanings: dict[str, sympy.Expr] = {"t": _T, "s": 1 / (_T + 1)}  # of the kernel's variables
        self._signs: dict[str, str] = {}
        self.symbols: dict[sympy.Expr, CoqNumber] = {}
        self.rates: list[str] = []  # those of which gamma is the least
        counts = guarantee.chaining is Chaining.WEIGH
        self.varying, self.condition = counts or guarantee.diminishing, "0 <= t" if counts else "0 <= t <= 1"
        self.t = CoqNumber.of(1)
        if self.varying:
            extent = "Above true (CInt 0)" if counts else "Between true (CInt 0) true (CInt 1)"
            data = self._variable("t", "t", extent, "H")
            self.t = CoqNumber(Phrase("t"), data, COUNTS["k"][0] if counts else T, self)
            self.symbols = self.at(self.t).symbols

    def at(self, t: CoqNumber) -> CoqScope:
        """The same scope at another step."""
        other = copy(self)
        other.symbols = self.symbols | dict.fromkeys((_T, SCALE, sympy.Symbol("k")), t)
        return other

    def _variable(self, key: str, term: str, extent: str, proof: str) -> str:
        self._variables.setdefault(key, (term, extent, proof))
        return f"(CVar {list(self._variables).index(key)})"

    def inverse(self, divisor: CoqNumber) -> str:
        """The checker has no division but by a constant, so an inverse is one more variable."""
        return self._variable(divisor.data, f"/ {divisor.text}", f"Inverse {divisor.data}", "eq_refl")

    def is_positive(self, number: CoqNumber) -> bool:
        return self._domain.is_positive(number.value)

    def _given(self, name: str, value: Formula, least: Any, closed: bool, most: Any = None) -> sympy.Expr:
        """A field of the problem. Between two ends, a size has only the lower, and a parameter has the upper."""
        low, high, is_size = self.nice(least), most and self.nice(most), bool(least)
        bounds, extent = f"{low.text.source} {'<=' if closed else '<'} {name}", f"{str(closed).lower()} {low.data}"
        if high:
            bounds += f" {'<' if is_size else '<='} {high.text.source}"
            extent += f" {str(not is_size).lower()} {high.data}"
        hypothesis, symbol = f"{name}_range", sympy.Dummy(name)
        self._declare.field(f"{name} : R")
        self._declare.field(f"{hypothesis} : {bounds}")
        data = self._variable(name, name, ("Between " if high else "Above ") + extent, hypothesis)
        self.symbols[symbol] = self.noted(CoqNumber(Phrase(name), data, self._own(value), self))
        return symbol

    def _own(self, formula: Formula) -> Formula:
        assert isinstance(self._domain, Region)
        return Formula(self._domain, formula.above, formula.below)

    def take(self, whole: Range, marker: Callable[[str], str]) -> dict[str, CoqNumber]:
        """Declare the range. Gives its constants and its free parameters, by the names that a theorem has for them."""
        found = {}
        for name in (SMOOTHNESS, VARIANCE) if whole.noisy else (SMOOTHNESS,):
            self._meanings[name] = self._given(name, whole.symbols[name], 0, name == VARIANCE)
            found[name] = self.nice(whole.symbols[name])
        for name, extent in whole.sizes.items():
            is_plain = extent._replace(least=1, most=None) == Extent()
            own = _SIZES[name] if is_plain else f"{name}_{'root' if extent.root > 1 else 'ratio'}"
            bottom, top = whole.region.box[name]
            ends = Fraction(1) / top, True, Fraction(1) / bottom if bottom else None
            self._meanings[name] = 1 / self._given(own, 1 / whole.variable(name), *ends)
            found[name] = self.nice(whole.symbols[name])
            if not is_plain:
                found[name] = self._derived(_SIZES[name], found[name])
        if "kappa" in found:
            found["mu"] = self._derived("mu", found[SMOOTHNESS] / found["kappa"])
            self.noted(found[SMOOTHNESS] - found["mu"])
        for name, free in whole.free.items():
            symbol = self._given(marker(name), whole.symbols[name], 0, free.with_zero, whole.unit(name))
            self._meanings[name], found[name] = symbol / self._in_symbols(whole.unit(name)), self.symbols[symbol]
        return found

    def _derived(self, name: str, number: CoqNumber) -> CoqNumber:
        self._declare.field(f"{name} := {number.text.source}")
        return self.noted(number.named(name))

    def constant(self, name: str, number: Any, remark: str = "") -> CoqNumber:
        return self.noted(self._declare.constant(name, self.nice(number), remark))

    def noted(self, number: CoqNumber) -> CoqNumber:
        """Coq's arithmetic is linear, so it is told the sign of a formula, and whether that is at most 1."""
        for each in (number, 1 - number) if isinstance(number.value, Formula) else ():
            if self._domain.is_nonnegative(each.value):
                strict = self.is_positive(each)
                claim = f"0 {'<' if strict else '<='} {each.text.source}"
                self._signs[claim] = f"sign_ok (in_its_range t H) {str(not strict).lower()} {each.data} ltac:(computed)"
        return number

    def _in_symbols(self, formula: Formula) -> sympy.Expr:
        return evaluated(formula, sympy.Rational, lambda name, power: self._meanings[name] ** power)

    def nice(self, number: Any) -> CoqNumber:
        """In lowest terms, for the statement."""
        if isinstance(number, Formula):
            number = sympy.factor_terms(sympy.cancel(self._in_symbols(number)))
        return self.coefficient(number)

    def coefficient(self, number: Any) -> CoqNumber:
        """Of a number of the kernel's, or of an expression in `symbols`."""
        if isinstance(number, Formula | Polynomial):
            return evaluated(number, CoqNumber.of, self._power)
        if not isinstance(number, sympy.Expr) or number.is_Rational:
            return CoqNumber.of(number)
        if number.is_Symbol:
            return self.symbols[number]
        if number.is_Add:
            total, *others = sorted(number.as_ordered_terms(), key=is_negative)
            total = self.coefficient(total)
            for term in others:
                total = total - self.coefficient(-term) if is_negative(term) else total + self.coefficient(term)
            return total
        if is_negative(number):
            return -self.coefficient(-number)
        top, bottom = sympy.fraction(number)
        if bottom != 1:
            return self.coefficient(top) / self.coefficient(bottom)
        if number.is_Mul:
            return reduce(mul, map(self.coefficient, number.as_ordered_factors()))
        if not (number.is_Pow and number.exp.is_Integer):
            raise not_covered(f"the coefficient {number}")
        return self.coefficient(number.base) ** int(number.exp)

    def _power(self, name: str, power: int) -> CoqNumber:
        """Each variable is inverted on its own, so that there are few divisors."""
        return self.coefficient(self._meanings[name] ** (1 if power > 0 else -1)) ** abs(power)

    def source(self) -> str:
        variables, signs = list(self._variables.values()), self._signs
        return rendered("range", variables=variables, signs=signs, rates=self.rates, condition=self.condition)


def is_negative(number: Any) -> bool:
    if isinstance(number, sympy.Expr):
        return not number.is_Add and bool(number.could_extract_minus_sign())
    return isinstance(number, int | Fraction) and number < 0
