"""The constants for which a theorem is stated, and the variables that map them into a box."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from ...kernel.polynomials import Polynomial
from ...language.errors import InputError
from ...language.numbers import Exact
from .formulas import SMOOTHNESS, VARIANCE, Formula, Region
from .parsing import parse, root_above

MAX_ROOT = 12
# Each of these constants is given by a size of its own, which is 1 or more and has no other limit.
OMEGA, INVERSE_CONTRACTION = "(1 + omega)", "(1/contraction)"
OWN_SIZES = {"omega": OMEGA, "contraction": INVERSE_CONTRACTION, "strong_growth": "strong_growth"}
SIZES = ("kappa", "n", "batch", *OWN_SIZES.values())


def constants_of(sizes: Mapping[str, Any], L: Any) -> dict[str, Any]:
    """From the sizes, as numbers or as formulas."""
    found = {SMOOTHNESS: L} | {name: sizes[name] for name in ("n", "strong_growth") if name in sizes}
    found |= {"mu": L / sizes["kappa"]} if "kappa" in sizes else {}
    found |= {"omega": sizes[OMEGA] - 1} if OMEGA in sizes else {}
    return found | ({"contraction": Fraction(1) / sizes[INVERSE_CONTRACTION]} if INVERSE_CONTRACTION in sizes else {})


class Extent(NamedTuple):
    """A size whose ratio to `per`, a product of powers of earlier sizes, is at least `least` and below any `most`.

    Its variable is (ratio/scale)^(−1/root), so that n^(2/3), or √(2n/(3κ)), is a rational multiple of a power of it.
    """

    least: Exact = 1
    root: int = 1
    per: str = "1"
    most: Exact | None = None
    scale: Exact = 1


class Free(NamedTuple):
    """A parameter that takes every value up to the formula `most`. Its variable is its share of that."""

    most: str
    with_zero: bool = False


@dataclass(frozen=True)
class Range:
    """Every L > 0, with those of the `SIZES` and σ² that it has; "kappa" is L/μ. A variable has its size's name."""

    sizes: Mapping[str, Extent]
    free: Mapping[str, Free] = field(default_factory=dict)
    noisy: bool = False

    def __post_init__(self) -> None:
        for name, (least, root, per, most, scale) in self.sizes.items():
            if name not in SIZES or least < 1 or not 1 <= root <= MAX_ROOT:
                raise InputError(f"a range takes kappa, n and batch from 1 or more, with roots up to the {MAX_ROOT}th")
            if name in OWN_SIZES.values() and (least, per, most, scale) != (1, "1", None, 1):
                raise InputError(f"the range of {name} cannot be narrowed")
            if scale <= 0 or (most is not None and most <= least):
                raise InputError(f"the scale of {name} must be positive, and its most must be above its least")
        if taken := self.free.keys() & {SMOOTHNESS, VARIANCE, "mu", *SIZES, *OWN_SIZES}:
            raise InputError(f"{min(taken)} is a constant, and has a least value only")

    @cached_property
    def region(self) -> Region:
        """The ends of each interval are rounded outward."""
        tops = {name: root_above(Fraction(e.scale, e.least), e.root, 2) for name, e in self.sizes.items()}
        bottoms = {
            name: 1 / root_above(Fraction(e.most, e.scale), e.root, 2) for name, e in self.sizes.items() if e.most
        }
        with_zero = frozenset(name for name, free in self.free.items() if free.with_zero)
        return Region(tops | dict.fromkeys(self.free, Fraction(1)), with_zero | {VARIANCE}, bottoms)

    def variable(self, name: str) -> Formula:
        return self.region.formula(Polynomial.variable(name))

    @cached_property
    def symbols(self) -> dict[str, Formula]:
        """What each name stands for in a formula."""
        found: dict[str, Formula] = {}
        for name, extent in self.sizes.items():
            terms = list((unit := parse(extent.per, self.region, found)).above.terms.items())
            is_product = not unit.below and len(terms) == 1 and unit.free_symbols.isdisjoint(OWN_SIZES.values())
            if not is_product or terms[0][1] != 1 or any(power > 0 for _, power in terms[0][0]):
                raise InputError(f"the least {name} must be a number times powers of other sizes, as in 2*sqrt(n)")
            if any(self.sizes[other].scale != 1 for other in unit.free_symbols):
                raise InputError(f"the least {name} cannot be given in a size that has a scale")
            found[name] = unit * extent.scale * self.variable(name) ** -extent.root
        found |= constants_of(found, self.variable(SMOOTHNESS))
        for name, free in self.free.items():
            most = parse(free.most, self.region, found)
            if len(most.above.terms) != 1 or most.below or not self.region.is_positive(most):
                raise InputError(f"the greatest value of {name} must be a positive product of powers, such as 1/(6*L)")
            found[name] = most * self.variable(name)
        return found | ({VARIANCE: self.variable(VARIANCE)} if self.noisy else {})

    def unit(self, name: str) -> Formula:
        """What the variable of a size or of a free parameter is relative to."""
        return self.parse(self.sizes[name].per if name in self.sizes else self.free[name].most)

    @property
    def constants(self) -> dict[str, Formula]:
        return {name: self.symbols[name] for name in ("L", "mu", "n", VARIANCE, *OWN_SIZES) if name in self.symbols}

    def parse(self, text: str) -> Formula:
        return parse(text, self.region, self.symbols)

    def is_whole(self, formula: Formula) -> bool:
        """Whether it is a polynomial in n with integer coefficients."""
        extent = self.sizes.get("n", Extent())
        if formula.below or not formula.free_symbols <= ({"n"} if (extent.per, extent.scale) == ("1", 1) else set()):
            return False
        whole_powers = all(power <= 0 and power % extent.root == 0 for power in formula.above.powers("n"))
        return whole_powers and all(c.denominator == 1 for c in formula.above.terms.values())
