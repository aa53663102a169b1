"""Shows that the cases of a theorem leave no gap between them."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

from ...language.errors import Rejected
from .ranges import Extent, Range


def whole_range(cases: Sequence[Range]) -> Range:
    """A range of which every point is in some case."""
    if any((case.free, case.noisy) != (cases[0].free, cases[0].noisy) for case in cases):
        raise Rejected("the cases of the theorem differ in more than their ranges of kappa and n")
    left = list(cases)
    while left[1:]:
        for first, second in permutations(left, 2):
            if union := _end_to_end(first, second) or _either_is_larger(first, second):
                left = [
                    *(case for case in left if case is not first and case is not second),
                    replace(first, sizes=union),
                ]
                break
        else:
            raise Rejected("the cases of the theorem are not shown to cover one range")
    return left[0]


def _bounds(case: Range) -> dict[str, Extent]:
    """A root and a scale choose the variable, and not the range."""
    return {name: extent._replace(root=1, scale=1) for name, extent in case.sizes.items()}


def _end_to_end(first: Range, second: Range) -> dict[str, Extent] | None:
    """They differ in one ratio, which ends in the first where it begins in the second."""
    low, high = _bounds(first), _bounds(second)
    differing = [name for name in low if low[name] != high.get(name)]
    if list(low) != list(high) or len(differing) != 1:
        return None
    (name,) = differing
    if low[name].per != high[name].per or low[name].most != high[name].least:
        return None
    return {**first.sizes, name: first.sizes[name]._replace(most=high[name].most)}


def _either_is_larger(first: Range, second: Range) -> dict[str, Extent] | None:
    """One has n ≥ n₀ and κ ≥ n^a, and the other has κ ≥ κ₀ and n ≥ κ^(1/a)."""
    powers = _power(first, "n", "kappa"), _power(second, "kappa", "n")
    if not (powers[0] and powers[1]) or powers[0] * powers[1] != 1:
        return None
    if list(_bounds(first).items())[2:] != list(_bounds(second).items())[2:]:
        return None
    others = {name: extent for name, extent in first.sizes.items() if name != "kappa"}
    return {"kappa": second.sizes["kappa"], **others}


def _power(case: Range, base: str, larger: str) -> Fraction | None:
    """The a for which the case is just base ≥ a number, and larger ≥ base^a."""
    if list(case.sizes)[:2] != [base, larger]:
        return None
    first, second = case.sizes[base], case.sizes[larger]
    if (first.per, first.most, first.scale) != ("1", None, 1) or (second.least, second.most) != (1, None):
        return None
    (power,) = case.unit(larger).above.powers(base)
    return Fraction(-power, first.root)
