"""Each class of problems in words: what is solved, how progress is measured, and what is assumed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...classes.minimax import Minimax
from ...classes.minimisation import Minimisation
from ...classes.setting import ProblemClass, Setting
from ...language.numbers import Number
from ..blocks import Block, Bullets, Display, paragraph
from ..printer.formulas import definitions
from ..printer.names import prose

if TYPE_CHECKING:
    from .notation import Notation

_PROX = (
    r"Here $\mathrm{prox}_{\tau h}(u)$ is the point $u'$ that minimises $\tau h(u') + \Vert u' - u\Vert^2/2$, and "
    r"$h'(u') = (u - u')/\tau$ is the subgradient of $h$ that it finds there."
)


class ProblemWording:
    """That of a minimisation."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    @property
    def statement(self) -> str:
        if self.setting.composite:
            return r"The problem is to minimise $F = f + h$, with a minimiser $x^*$ and the gap $\Delta = F - \min F$."
        return r"The problem is $\min_x f(x)$, with a minimiser $x^*$ and the gap $\Delta = f - \min f$."

    @property
    def abbreviations(self) -> dict[str, str]:
        """The constants that formulas show under another name, and not through those that were given."""
        return {}

    def remarks(self, abbreviations: dict[str, Number]) -> Iterator[Block]:
        if self.setting.composite:
            yield paragraph(
                _PROX + r" The gap is the sum of two parts that are never negative, since $f$ and $h$ are convex:"
            )
            smooth = r"D_f(x) = f(x) - f(x^*) - \langle\nabla f(x^*), x - x^*\rangle"
            yield Display([[smooth], [r"D_h(x) = h(x) - h(x^*) + \langle\nabla f(x^*), x - x^*\rangle"]])


class _GameWording(ProblemWording):
    @property
    def statement(self) -> str:
        if self.setting.composite:
            return r"The problem is $\min_x \max_y f(x, y) + h_x(x) - h_y(y)$, with the solution $(x^*, y^*)$."
        problem = r"The problem is $\min_x \max_y f(x, y)$, with a solution $(x^*, y^*)$."
        gaps = (
            r" With $g(x) = \max_y f(x, y)$, its two gaps are $A(x) = g(x) - \min g$ and $B(x, y) = g(x) - f(x, y)$. "
            "Neither is ever negative."
        )
        return problem + gaps * self.setting.linear

    @property
    def abbreviations(self) -> dict[str, str]:
        return {"L_g": "L_prime"} if "primal-descent" in self.setting.rules and not self.setting.per_block else {}

    def remarks(self, abbreviations: dict[str, Number]) -> Iterator[Block]:
        if self.setting.composite:
            yield paragraph(
                _PROX + r" $D_h$ is the height of $h$ above its tangent at the solution, whose slope is "
                r"$-\nabla_x f(x^*, y^*)$ for $h_x$ and $\nabla_y f(x^*, y^*)$ for $h_y$."
            )
        elif self.setting.linear:
            meaning = r"PL is the Polyak–Łojasiewicz condition $\Vert\nabla\psi\Vert^2 \ge 2\mu(\psi - \min\psi)$."
            implied = r" The assumptions imply that $g$ is $\mu$-PL and $L'$-smooth, where" * bool(abbreviations)
            yield paragraph(meaning + implied)
        if abbreviations:
            yield Display(definitions(abbreviations))


WORDINGS: dict[type[ProblemClass], type[ProblemWording]] = {Minimisation: ProblemWording, Minimax: _GameWording}


def problem_wording(setting: Setting) -> ProblemWording:
    return WORDINGS[type(setting.problem_class)](setting)


def problem(notation: Notation) -> Iterator[Block]:
    yield paragraph(problem_wording(notation.setting).statement)


def assumptions(notation: Notation) -> Iterator[Block]:
    yield paragraph("", "Assumptions.")
    yield Bullets([[f"{name}: ", *prose(statement), "."] for name, statement in notation.setting.statements.items()])
    yield from problem_wording(notation.setting).remarks(notation.abbreviations)
