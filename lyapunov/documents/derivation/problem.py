"""Each class of problems in words: what is solved, how progress is measured, and what is assumed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...classes.minimax import has_gaps
from ...classes.setting import Setting
from ...language.declarations import Function, LinearMap
from ...language.method import MAPS, Method
from ...language.oracle import NONCONVEX_F, H
from ..blocks import Block, Bullets, Display, paragraph
from ..printer.formulas import definitions
from ..printer.names import EFFECTIVE_BATCH, name_tex, parameter_name, point_tex, prose
from .notation import Notation

NODES = (
    r"A bullet stands for the node: $\nabla f_{\bullet}(u)$ holds at each node the gradient of its own component, at "
    r"its own $u$, and $f_{\bullet}(u)$ the value. For one vector at each node, an inner product is the mean over "
    r"the nodes, and so a norm is a root mean square. $\mathrm{mean}(u)$ is the mean over the nodes, and the deviation "
    r"$u - \mathrm{mean}(u)$ is orthogonal to every vector that they share. $D_{\bullet}(u)$ is the mean height of the "
    r"components above their tangents at $x^*$, each at its own $u$."
)
GOSSIP = r"The defect of $W$ is $D_W(u) = (\lambda^2 - W^2)^{1/2}(u - \mathrm{mean}(u))$."
ENVELOPE = (
    r"Let $K(x, y, z) = f(x, y) + \Vert x - z\Vert^2/(2\tau)$. Its minimum over $x$ is reached at the response "
    r"$\xi(z, y)$. The Moreau envelope $P(z) = \min_x \max_y K$ is reached at $z - \tau\nabla P(z)$, the prox of $z$. "
    r"Three gaps are never negative: $\Delta_P(z) = P(z) - \min g$, $E(z, y) = P(z) - \min_x K$ and "
    r"$D(z, y, x) = K - \min_x K$."
)

PRIMAL_SMOOTHNESS = (
    r"Indeed, let $y$ maximise $f(x, \cdot)$, and let $u$ be any move. PL in $y$ gives "
    r"$0 \le B(x + u, y) \le L^2\Vert u\Vert^2/(2\mu)$, and $f(x + u, y)$ is within $L\Vert u\Vert^2/2$ of its "
    r"tangent at $x$. So $g(x + u)$ is within $L'\Vert u\Vert^2/2$ of that tangent, and "
    r"$\nabla g(x) = \nabla_x f(x, y)$."
)
PRIMAL_PL = r" PL in $x$ at that $y$ gives PL of $g$, since $f(\cdot, y) \le g$."
_OPTIONAL = re.compile(r" \([^()]* given\)")


def problem(notation: Notation) -> Iterator[Block]:
    method, implied = notation.method, notation.setting.implied
    yield paragraph(_words(notation)[0])
    if notation.setting.bounds_noise and "nonconvex-components" not in implied:
        yield paragraph("A sampled gradient has the index of its draw, as if it were that of a component $f_i$.")
    if "nodes" in implied:
        own = " and ".join(f"${point_tex(name)}$" for name in method.families)
        sentences = [f"Each node has its own {own}."] if own else []
        sentences += [NODES, GOSSIP] if "gossip" in implied else [NODES]
        yield paragraph(" ".join(sentences), "Nodes.")


def assumptions(notation: Notation) -> Iterator[Block]:
    yield paragraph("", "Assumptions.")
    setting, smoothing = notation.setting, notation.method.smoothing
    # An extra assumption may be worded through one that it implies.
    extras = [name for name, entry in setting.problem_class.assumptions.items() if entry.role == "extra"]
    implied, names = [name for name in extras if name in setting.implied], setting.names
    if set(implied) - set(names):
        names = *(name for name in names if name not in extras), *implied
    statements = replace(setting, names=names).worded(notation.distinct_batches)
    yield Bullets([[f"{name}: ", *prose(text), "."] for name, text in _in_force(setting, statements).items()])
    yield from _words(notation)[1]
    if notation.distinct_batches:
        yield paragraph(
            "A mini-batch of distinct components divides the variance of one "
            f"component by ${name_tex(EFFECTIVE_BATCH)} = b(n - 1)/(n - b)$, and a table stores each in its own entry."
        )
    if smoothing:
        named = "" if smoothing == "tau" else rf" Here $\tau = {name_tex(parameter_name(smoothing))}$."
        yield paragraph(ENVELOPE + named + ("" if setting.linear else " The $K$ of the theorem counts steps."))
    if notation.abbreviations:
        pl = r"$\mu$-PL and " if setting.linear else ""
        (constant,) = (" ".join(pieces) for pieces in definitions(notation.abbreviations))
        proof = PRIMAL_SMOOTHNESS + PRIMAL_PL if setting.linear else PRIMAL_SMOOTHNESS
        yield paragraph(f"The assumptions imply that $g$ is {pl}$L'$-smooth, where ${constant}$. {proof}")


def _in_force(setting: Setting, statements: Mapping[str, str]) -> dict[str, str]:
    """With no assumption that asks nothing more, and no clause on a constant that this problem does not have."""

    def clause(found: re.Match[str]) -> str:
        return found[0] if any(name in setting.constants for name in re.findall(r"\w+_\w+", found[0])) else ""

    entries = setting.problem_class.assumptions
    sampling = replace(setting, names=tuple(name for name in setting.names if entries[name].role == "sampling"))
    idle = {"nonconvex", *(name for name in sampling.implied if entries[name].role == "function")}
    return {name: _OPTIONAL.sub(clause, text) for name, text in statements.items() if name not in idle}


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


def _words(notation: Notation) -> tuple[str, list[Block]]:
    """The problem, and what follows its assumptions."""
    setting, operators = notation.setting, notation.setting.operators
    if notation.method.parts:
        return _of_parts(notation.method), []
    if setting.problem_class.blocks[1:]:
        return _game(notation)
    if H not in operators:
        return r"The problem is $\min_x f(x)$, with a minimiser $x^*$ and the gap $\Delta = f - \min f$.", []
    signs = " that are never negative, since $f$ and $h$ are convex"
    signs = ", of which the second is never negative, since $h$ is convex" if NONCONVEX_F in operators else signs
    smooth = r"D_f(x) = f(x) - f(x^*) - \langle\nabla f(x^*), x - x^*\rangle"
    return r"The problem is to minimise $F = f + h$, with a minimiser $x^*$ and gap $\Delta = F - \min F$.", [
        paragraph(f"The gap is the sum of two parts{signs}:"),
        Display([[smooth], [r"D_h(x) = h(x) - h(x^*) + \langle\nabla f(x^*), x - x^*\rangle"]]),
    ]


def _game(notation: Notation) -> tuple[str, list[Block]]:
    setting = notation.setting
    if H in setting.operators:
        return r"The problem is $\min_x \max_y f(x, y) + h_x(x) - h_y(y)$, with the solution $(x^*, y^*)$.", [
            paragraph(
                r"$D_h$ is the height of $h$ above its tangent at the solution, whose slope is "
                r"$-\nabla_x f(x^*, y^*)$ for $h_x$ and $\nabla_y f(x^*, y^*)$ for $h_y$."
            )
        ]
    solution = "with a solution $(x^*, y^*)$" if setting.convex or not has_gaps(setting) else "and it has a solution"
    game = rf"The problem is $\min_x \max_y f(x, y)$, {solution}."
    gaps = r"With $g(x) = \max_y f(x, y)$, its two gaps are $A(x) = g(x) - \min g$ and $B(x, y) = g(x) - f(x, y)$."
    pl = r"PL is the Polyak–Łojasiewicz condition $\Vert\nabla\psi\Vert^2 \ge 2\mu(\psi - \min\psi)$."
    if has_gaps(setting) and (notation.uses_gaps or not setting.convex):
        return f"{game} {gaps} Neither is ever negative.", [paragraph(pl)]
    return game, []
