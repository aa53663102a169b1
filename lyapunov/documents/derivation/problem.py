"""Each class of problems in words: what is solved, how progress is measured, and what is assumed."""

from collections.abc import Iterator

from ...classes.minimisation import MINIMISATION
from ...classes.setting import Setting
from ..blocks import Block, Bullets, Display, paragraph
from ..printer.formulas import definitions
from ..printer.names import prose
from .notation import Notation


def problem(notation: Notation) -> Iterator[Block]:
    yield paragraph(_words(notation.setting)[0])


def assumptions(notation: Notation) -> Iterator[Block]:
    yield paragraph("", "Assumptions.")
    yield Bullets([[f"{name}: ", *prose(statement), "."] for name, statement in notation.setting.statements.items()])
    yield from _words(notation.setting)[1]
    if notation.abbreviations:
        yield paragraph(r"The assumptions imply that $g$ is $\mu$-PL and $L'$-smooth, where")
        yield Display(definitions(notation.abbreviations))


def _words(setting: Setting) -> tuple[str, list[Block]]:
    """The problem, and what follows its assumptions."""
    match setting.problem_class == MINIMISATION, setting.composite:
        case True, False:
            return r"The problem is $\min_x f(x)$, with a minimiser $x^*$ and the gap $\Delta = f - \min f$.", []
        case True, True:
            smooth = r"D_f(x) = f(x) - f(x^*) - \langle\nabla f(x^*), x - x^*\rangle"
            return r"The problem is to minimise $F = f + h$, with a minimiser $x^*$ and gap $\Delta = F - \min F$.", [
                paragraph("The gap is the sum of two parts that are never negative, since $f$ and $h$ are convex:"),
                Display([[smooth], [r"D_h(x) = h(x) - h(x^*) + \langle\nabla f(x^*), x - x^*\rangle"]]),
            ]
        case False, True:
            return r"The problem is $\min_x \max_y f(x, y) + h_x(x) - h_y(y)$, with the solution $(x^*, y^*)$.", [
                paragraph(
                    r"$D_h$ is the height of $h$ above its tangent at the solution, whose slope is "
                    r"$-\nabla_x f(x^*, y^*)$ for $h_x$ and $\nabla_y f(x^*, y^*)$ for $h_y$."
                )
            ]
    game = r"The problem is $\min_x \max_y f(x, y)$, with a solution $(x^*, y^*)$."
    gaps = r"With $g(x) = \max_y f(x, y)$, its two gaps are $A(x) = g(x) - \min g$ and $B(x, y) = g(x) - f(x, y)$."
    pl = r"PL is the Polyak–Łojasiewicz condition $\Vert\nabla\psi\Vert^2 \ge 2\mu(\psi - \min\psi)$."
    return (f"{game} {gaps} Neither is ever negative.", [paragraph(pl)]) if setting.linear else (game, [])
