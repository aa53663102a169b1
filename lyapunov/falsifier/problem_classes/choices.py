"""The choices from which a case is built. Hypothesis makes them, or the falsifier's own search.

The first option and the share 0 are the simplest, and the shares 0 and 1 are edges of the class.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Protocol, TypeVar

from ...language.numbers import Exact
from ..arithmetic.matrices import Array, vector

T = TypeVar("T")
REACHES = [Fraction(reach) for reach in (1, 1, 1, 3, "1/10", 10, "1/100", 100)]


class Choices(Protocol):
    def pick(self, name: str, options: Sequence[T]) -> T: ...

    def share(self, name: str) -> Fraction:
        """A number in [0, 1]."""


def between(choices: Choices, name: str, first: Exact, last: Exact) -> Fraction:
    return first + choices.share(name) * (last - first)


def draw_offset(choices: Choices, name: str, size: int) -> Array:
    """How far a vector is from its place at the optimum."""
    reach = choices.pick(f"reach of {name}", REACHES)
    return vector(
        [reach * choices.pick(f"±{name}{i}", [1, -1]) * between(choices, f"{name}{i}", 1, 0) for i in range(size)]
    )
