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
from .formulas import SMOOTHNESS, VARIANCE, Formula, Region
from .parsing import parse, root_above

MAX_ROOT = 12
SIZES = ("kappa", "n", "batch")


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
    """Every L > 0, with "kappa" = L/μ, "n", "batch" and σ² if there are any. A variable is named for what it maps."""

    sizes: Mapping[str, Extent]
    free: Mapping[str, Free] = field(default_factory=dict)
    noisy: bool = False

    def __post_init__(self) -> None:
        for name, (least, root, _, most, scale) in self.sizes.items():
            if name not in SIZES or least < 1 or not 1 <= root <= MAX_ROOT:
                raise InputError(f"a range takes kappa, n and batch from 1 or more, with roots up to the {MAX_ROOT}th")
            if scale <= 0 or (most is not None and most <= least):
                raise InputError(f"the scale of {name} must be positive, and its most must be above its least")
        if taken := self.free.keys() & {SMOOTHNESS, VARIANCE, "mu", *SIZES}:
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
            if unit.below or len(terms) != 1 or terms[0][1] != 1 or any(power > 0 for _, power in terms[0][0]):
                raise InputError(f"the least {name} must be a number times powers of other sizes, as in 2*sqrt(n)")
            if any(self.sizes[other].scale != 1 for other in unit.free_symbols):
                raise InputError(f"the least {name} cannot be given in a size that has a scale")
            found[name] = unit * extent.scale * self.variable(name) ** -extent.root
        found = {SMOOTHNESS: self.variable(SMOOTHNESS), **found}
        if "kappa" in found:
            found["mu"] = found[SMOOTHNESS] / found["kappa"]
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
        return {name: self.symbols[name] for name in ("L", "mu", "n", VARIANCE) if name in self.symbols}

    def parse(self, text: str) -> Formula:
        return parse(text, self.region, self.symbols)

    def is_whole(self, formula: Formula) -> bool:
        """Whether it is a polynomial in n with integer coefficients."""
        extent = self.sizes.get("n", Extent())
        if formula.below or not formula.free_symbols <= ({"n"} if (extent.per, extent.scale) == ("1", 1) else set()):
            return False
        whole_powers = all(power <= 0 and power % extent.root == 0 for power in formula.above.powers("n"))
        return whole_powers and all(c.denominator == 1 for c in formula.above.terms.values())
