"""What a built-in proof has beside its recursion: words for its documents, a theorem on its cost, and misprints."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .lemma import Function, Lemma, lemma_of
from .recursion import Recursion


class Misprint(NamedTuple):
    summary: str
    recursion: Recursion


class Complexity(NamedTuple):
    """`lines` compare numbers only, at these `choices` of the parameters, over the `ranges`."""

    statement: str
    ranges: Mapping[str, tuple[object, object]]
    choices: Mapping[str, str]
    lines: Function
    known: tuple[str, ...]  # elementary facts that are used and not checked


@dataclass(frozen=True, eq=False)
class Paper:
    """Its sentences hold mathematics as $LaTeX$. `reasons` has one for some of the lines, by their names."""

    recursion: Recursion
    potential: str  # introduces the names in the lines
    reasons: Mapping[str, str]
    complexity: Complexity
    misprints: Mapping[str, Misprint]

    @property
    def complexity_lemma(self) -> Lemma:
        theorem, recursion = self.complexity, self.recursion
        return lemma_of(
            theorem.lines, recursion.assumptions, {**theorem.ranges, **theorem.choices, **recursion.formulas}
        )
