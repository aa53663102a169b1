"""Each class of problems in words: what is solved, how progress is measured, and what is assumed."""

from collections.abc import Iterator

from ...classes.minimisation import MINIMISATION
from ...classes.setting import Setting
from ...classes.splitting import Splitting
from ...language.declarations import Function, LinearMap
from ...language.method import MAPS, Method
from ..blocks import Block, Bullets, Display, paragraph
from ..printer.formulas import definitions
from ..printer.names import name_tex, prose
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


def _of_parts(method: Method) -> str:
    sentences = ["The problem is to find the point $x^*$ of the first assumption below."]
    for name, part in method.parts.items():
        A = name_tex(name)
        if isinstance(part, Function):
            gap = (
                r"$\Delta$ is its gap"
                if len(method.parts) == 1
                else f"$D_{{{A}}}$ is its height above the tangent at the solution"
            )
            sentences.append(
                f"${A}'$ is the subgradient of ${A}$ that the method or the solution has at a point, and {gap}."
            )
        elif isinstance(part, LinearMap):
            sentences.append(
                f"$D_{{{A}}}$ and $D_{{{{{A}}}^{{\\top}}}}$ are the defects of ${A}$ and of its transpose."
            )
        elif set(part.classes) & set(MAPS):
            sentences.append(f"$R_{{{A}}}(x) = x - {A}(x)$ is the residual of ${A}$.")
    if len(method.parts) > 1 and all(isinstance(part, Function | LinearMap) for part in method.parts.values()):
        sentences.append(r"$\Delta$ is the gap of the sum.")
    return " ".join([*sentences, "A star marks the value of a piece of the state when the method is at rest there."])


def _words(setting: Setting) -> tuple[str, list[Block]]:
    """The problem, and what follows its assumptions."""
    if isinstance(setting.problem_class, Splitting):
        return _of_parts(setting.problem_class.method), []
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
