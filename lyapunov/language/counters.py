"""The values of k and of Nesterov's θ at one step."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import count, islice
from math import isqrt
from typing import Any

THETA_DECIMALS = 12


def _staying_whole(operation: Callable[..., Any]) -> Callable[..., Any]:
    def apply(self: Count, other: object) -> Any:
        result = operation(self, other)
        return Count(result) if type(other) in (int, Count) else result

    return apply


class Count(Fraction):
    """A k that can index a list of steps, and whose quotients are exact."""

    __add__ = __radd__ = _staying_whole(Fraction.__add__)
    __mul__ = __rmul__ = _staying_whole(Fraction.__mul__)
    __sub__, __rsub__ = _staying_whole(Fraction.__sub__), _staying_whole(Fraction.__rsub__)
    __mod__ = _staying_whole(Fraction.__mod__)

    def __index__(self) -> int:
        return self.numerator


def counters() -> Iterator[dict[str, Fraction]]:
    """At k = 0, 1, … Each θ is irrational, and is rounded down, so these are also lower bounds on the true ones."""
    unit = theta = 10**THETA_DECIMALS
    for k in count():
        following = (unit + isqrt(unit**2 + 4 * theta**2)) // 2
        yield {"k": Count(k), "theta": Fraction(theta, unit), "theta_next": Fraction(following, unit)}
        theta = following


@cache
def _first_thetas() -> list[Fraction]:
    return [counts["theta"] for counts in islice(counters(), 10_000)]


def theta_below(k: int) -> Fraction:
    """A lower bound on θ_k. Each θ is more than 1/2 above the last."""
    known = min(k, len(_first_thetas()) - 1)
    return _first_thetas()[known] + Fraction(k - known, 2)
