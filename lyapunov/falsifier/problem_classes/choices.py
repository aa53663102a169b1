"""The choices from which a case is built. Hypothesis makes them, or the falsifier's own search.

The first option and the share 0 are the simplest, and the shares 0 and 1 are edges of the class.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeVar

from ...certificates.numbers import shorten
from ...language.numbers import Exact
from ..arithmetic.matrices import Array, vector

T = TypeVar("T")
Genes = dict[str, Exact]
REACHES = [Fraction(reach) for reach in (1, 1, 1, 3, "1/10", 10, "1/100", 100)]


@dataclass
class Choices:
    """By name: an index for a pick, and a Fraction for a share. Those not inherited are made when first asked for."""

    inherited: Genes = field(default_factory=dict)
    new_index: Callable[[int], int] = lambda count: 0
    new_share: Callable[[], Fraction] = Fraction
    genes: Genes = field(default_factory=dict)

    def _gene(self, name: str, new: Callable[[], Exact]) -> Exact:
        if name not in self.genes:
            self.genes[name] = self.inherited[name] if name in self.inherited else new()
        return self.genes[name]

    def pick(self, name: str, options: Sequence[T]) -> T:
        return options[int(self._gene(name, lambda: self.new_index(len(options)))) % len(options)]

    def share(self, name: str) -> Fraction:
        """A number in [0, 1]."""
        return Fraction(self._gene(name, self.new_share))


def between(choices: Choices, name: str, first: Exact, last: Exact) -> Fraction:
    return first + choices.share(name) * (last - first)


def draw_near(choices: Choices, rest: Mapping[str, Array], knots: tuple[Fraction, ...] = ()) -> dict[str, Array]:
    """Each vector, moved from its place at the optimum. A bound is often worst at the `knots` of a function."""
    reaches = [*REACHES, *knots * len(REACHES)]

    def offset(name: str) -> Fraction:
        return choices.pick(f"±{name}", [1, -1]) * between(choices, name, 1, 0)

    return {
        name: at + choices.pick(f"reach of {name}", reaches) * vector([offset(f"{name}[{i}]") for i in range(len(at))])
        for name, at in rest.items()
    }


def genes_near(name: str, offset: float) -> Genes:
    """With these, `draw_near` moves a scalar by about that much."""
    reach = min((each for each in REACHES if each >= abs(offset)), default=max(REACHES))
    share = 1 - min(shorten(abs(offset) / reach, 3), Fraction(1))
    return {f"reach of {name}": REACHES.index(reach), f"±{name}[0]": int(offset < 0), f"{name}[0]": share}
