"""Proposes a formula for each parameter that is not pinned, from the exponents of tuned solutions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import log

from ...language.declarations import Ratio
from ...language.numbers import Exact
from ..failures import Infeasible
from ..question import Question
from ..tuning.tuner import tuned_parameters

# With κ far above n the rate depends on every step, so a tuned step is not arbitrary.
BASE = {"kappa": 10**5, "n": 64}
OTHER = {"kappa": 10**4, "n": 4096}
QuestionAt = Callable[[Mapping[str, Exact]], Question]


@dataclass(frozen=True)
class Proposal:
    """A step is factor·κ^a·n^b/L, and a ratio is 1 − factor·κ^a·n^b. Any other parameter has no L."""

    factor: float
    exponents: Mapping[str, Fraction]


def propose(names: list[str], sizes: list[str], question_at: QuestionAt) -> dict[str, Proposal]:
    """`sizes` lists which of kappa and n the problem has."""
    base = {size: BASE[size] for size in sizes}
    tuned = _tuned(names, base, question_at)
    exponents: dict[str, dict[str, Fraction]] = {name: {} for name in names}
    for size in sizes:
        moved = _tuned(names, base | {size: OTHER[size]}, question_at)
        for name in names:
            exponents[name][size] = _plain(log(moved[name] / tuned[name]) / log(OTHER[size] / BASE[size]))
    found = {}
    for name in names:
        factor = tuned[name]
        for size, exponent in exponents[name].items():
            factor /= base[size] ** float(exponent)
        found[name] = Proposal(factor, exponents[name])
    return found


def _tuned(names: list[str], sizes: Mapping[str, int], question_at: QuestionAt) -> dict[str, float]:
    question = question_at(sizes)
    tuned = tuned_parameters(question)
    if tuned is None:
        place = ", ".join(f"{size} = {value}" for size, value in sizes.items()) or "L = 1"
        raise Infeasible(f"no theorem found: no values of {', '.join(names)} were found to have a proof at {place}")
    is_ratio = {name: isinstance(question.method.parameters.get(name), Ratio) for name in names}
    return {name: float(1 - tuned[name] if is_ratio[name] else tuned[name]) for name in names}


def _plain(exponent: float) -> Fraction:
    """The nearest half or third that is not positive, with a preference for whole numbers."""
    candidates = [Fraction(-k, d) for d in (1, 2, 3) for k in range(6 * d)]
    return min(candidates, key=lambda c: abs(c - exponent) + 0.06 * (c.denominator > 1))
