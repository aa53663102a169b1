"""The constants for which a theorem is stated, and the variables that map them into a box."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from ...kernel.polynomials import Polynomial
from ...language.errors import InputError
from ...language.numbers import Exact
from .formulas import SMOOTHNESS, Formula, Region
from .parsing import parse, root_above

MAX_ROOT = 12


class Unbounded(NamedTuple):
    """kappa or n: every value from `least` up. Its variable is value^(−1/root), so that n^(2/3) is a power of it."""

    least: Exact = 1
    root: int = 1


class Free(NamedTuple):
    """A parameter that takes every value up to the formula `most`. Its variable is its share of that."""

    most: str
    with_zero: bool = False


@dataclass(frozen=True)
class Range:
    """Every L > 0, with "kappa" = L/μ and "n" where the problem has them. Each variable is named for what it maps."""

    unbounded: Mapping[str, Unbounded]
    free: Mapping[str, Free] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, (least, root) in self.unbounded.items():
            if name not in ("kappa", "n") or least < 1 or not 1 <= root <= MAX_ROOT:
                raise InputError(f"a range takes kappa and n from 1 or more, with roots up to the {MAX_ROOT}th")
        if taken := self.free.keys() & {SMOOTHNESS, "mu", "kappa", "n"}:
            raise InputError(f"{min(taken)} is a constant, and has a least value only")

    @cached_property
    def region(self) -> Region:
        tops = {name: root_above(1 / Fraction(least), root, 2) for name, (least, root) in self.unbounded.items()}
        with_zero = frozenset(name for name, free in self.free.items() if free.with_zero)
        return Region(tops | dict.fromkeys(self.free, Fraction(1)), with_zero)

    def variable(self, name: str) -> Formula:
        return self.region.formula(Polynomial.variable(name))

    @cached_property
    def symbols(self) -> dict[str, Formula]:
        """What each name stands for in a formula."""
        found = {SMOOTHNESS: self.variable(SMOOTHNESS)}
        found |= {name: self.variable(name) ** -root for name, (_, root) in self.unbounded.items()}
        if "kappa" in found:
            found["mu"] = found[SMOOTHNESS] / found["kappa"]
        for name, free in self.free.items():
            most = parse(free.most, self.region, found)
            if len(most.above.terms) != 1 or most.below or not self.region.is_positive(most):
                raise InputError(f"the greatest value of {name} must be a positive product of powers, such as 1/(6*L)")
            found[name] = most * self.variable(name)
        return found

    @property
    def constants(self) -> dict[str, Formula]:
        return {name: self.symbols[name] for name in ("L", "mu", "n") if name in self.symbols}

    def parse(self, text: str) -> Formula:
        return parse(text, self.region, self.symbols)

    def is_whole(self, formula: Formula) -> bool:
        """Whether it is a polynomial in n with integer coefficients."""
        if formula.below or not formula.free_symbols <= {"n"}:
            return False
        root = self.unbounded.get("n", Unbounded()).root
        whole_powers = all(power <= 0 and power % root == 0 for power in formula.above.powers("n"))
        return whole_powers and all(c.denominator == 1 for c in formula.above.terms.values())
