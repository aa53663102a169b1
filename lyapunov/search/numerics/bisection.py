"""Finds by halving how far a number can go, and how many unknowns can be left out, while a proof still exists."""

from collections.abc import Callable, Collection, Hashable, Sequence
from math import log, sqrt


def last_good(holds: Callable[[float], object], good: float, bad: float, within: float) -> float:
    """The positive number nearest to `bad` that holds, to within a factor."""
    while abs(log(bad / good)) > log(within):
        middle = sqrt(good * bad)
        good, bad = (middle, bad) if holds(middle) else (good, middle)
    return good


def dispensable(
    groups: Sequence[Collection[Hashable]], holds_without: Callable[[frozenset[Hashable]], object]
) -> frozenset[Hashable]:
    """The unknowns of as many groups as can go, the earliest first. A run of groups is halved if it cannot all go."""
    dropped, waiting = frozenset[Hashable](), [groups]
    while waiting:
        run = waiting.pop()
        if run and holds_without(more := dropped.union(*run)):
            dropped = more
        elif len(run) > 1:
            half = (len(run) + 1) // 2
            waiting += [run[half:], run[:half]]
    return dropped
