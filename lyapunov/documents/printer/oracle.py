"""An oracle whose vectors and gaps are LaTeX. Rules, terms and the steps of a hand proof print by running on it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any, cast

from sympy import Expr, Symbol

from ...kernel import envelope, nodes
from ...kernel.algebra import Atom, Value, squared
from ...kernel.domains import Unknown
from ...kernel.terms import Term, Terms, is_fixed_point, quantity
from ...kernel.trace import Trace
from ...language.declarations import Function, Table
from ...language.numbers import Number
from ...language.oracle import (
    COMPONENT,
    COORDINATES,
    GOSSIP,
    MEAN,
    NODES,
    F,
    Gradients,
    H,
    Named,
    Operator,
    Proximal,
    Role,
)
from ...language.step import Path, Replay
from .expressions import plain_numbers, to_sympy
from .formulas import bracketed, product
from .names import DRAWS, EFFECTIVE_BATCH, indexed, name_tex, parameter_name, point_tex, unmarked
from .sums import TexSum


class PrintedComponent(Gradients[TexSum]):
    """What is drawn at `time`; at time 0, the problem itself. An operator is printed by its symbol and its shape."""

    def __init__(self, trace: Trace, time: int = 0) -> None:
        self.trace, self.time = trace, time
        self.has_one_term = len(trace.space.objective) == 1 and len(trace.method.parts) <= 1

    def apply(self, operator: Operator, block: str, at: tuple[TexSum, ...]) -> TexSum:
        if operator in (MEAN, GOSSIP) and self.is_optimum(at):
            return at[0]
        if operator == MEAN:  # a mask of coordinates has rules about means even where there are no nodes
            present = self.trace.space.operators
            return at[0] if COORDINATES in present and MEAN not in present else at[0].mean()
        if operator.nodewise:
            return _applied((r"\nabla " if operator == NODES else "") + self.symbol(operator), at)
        is_a_term = operator.forward or self.trace.method.parts
        if is_a_term and self.has_one_term and not self.time and self.is_optimum(at):
            return TexSum()
        if self.trace.method.parts:
            return _applied(self.vector_of(operator), at)
        function = name_tex(operator.symbol) if operator.forward else self._of_block(name_tex(operator.symbol), block)
        function = indexed(function, DRAWS[self.time - 1]) if self.time else function
        if operator.forward:
            return _applied(self._of_block(r"\nabla", block) + " " + function, at)
        return _applied(function if self.time else function + "'", at)

    def is_optimum(self, at: Sequence[TexSum]) -> bool:
        """With one block, a y* is only where some state comes to rest."""
        return {point.tex for point in at} <= {point_tex(f"{block}*") for block in self.trace.space.blocks}

    def masked(self, operator: Operator, vector: TexSum, share: Number) -> TexSum:
        return self.apply(operator, "x", (vector,))

    def symbol(self, operator: Operator) -> str:
        """With the index of its draw, and a bullet if each node has its own."""
        index = (DRAWS[self.time - 1] if self.time else "") + (r"\bullet" if operator.spreads else "")
        name = name_tex((F if operator == NODES else operator).symbol)
        return indexed(name, index) if index else name

    def vector_of(self, part: Operator) -> str:
        """The symbol for the vector of a named part: A′ of a function, and for a map T its residual."""
        name = part.symbol.removesuffix(".T")
        if part.role in (Role.ADJOINT, Role.MAP):
            return f"{{{name_tex(name)}}}^{{\\top}}" if part.role is Role.ADJOINT else indexed("R", name_tex(name))
        return name_tex(name) + ("'" if isinstance(self.trace.method.parts[name], Function) else "")

    def _of_block(self, tex: str, block: str) -> str:
        """With one block there is no need to name it."""
        return indexed(tex, block) if self.trace.space.blocks[1:] else tex


class PrintingOracle(PrintedComponent, Proximal[TexSum]):
    """Stands in for the kernel's `Analysis`. `mentioned` holds the label of each point that it has printed."""

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self.mentioned: set[str] = set()
        self._blocks: dict[str, str] = {}  # of each point, by its LaTeX
        self.optima = tuple(self.point(f"{block}*") for block in trace.space.blocks)
        self.optimum = self.optima if self.optima[1:] else self.optima[0]
        self.one = TexSum.of()
        self.operations = [operation for path in trace.step.paths for operation in path.operations]
        self.operators = dict.fromkeys(
            [
                *(trace.space.operators if trace.method.parts else trace.space.objective),
                *(o.operator for o in self.operations),
                *(operator for operator in trace.space.operators if operator.nodewise),
            ]
        )
        self.is_random = trace.step.is_random
        self.drawn_names: list[str] = []  # the LaTeX of abbreviations that depend on a draw

    def depends_on_a_draw(self, total: TexSum) -> bool:
        """Whether it has the index of a draw, or a point or a name that was made from one."""
        labels = [label for label, point in self.trace.points.items() if point.time]
        labels += [label for label, table in self.trace.tables.items() if table.stored]
        names = [re.escape(unmarked(name)) for name in (*map(point_tex, labels), *self.drawn_names)]
        indices = [rf"[{{\[]{re.escape(index)}" for index in DRAWS]
        return bool(re.search(rf"({'|'.join(indices + names)})(?![A-Za-z])", unmarked(total.tex)))

    def expected(self, total: TexSum) -> TexSum:
        return total.expected(self.depends_on_a_draw(total))

    def point(self, label: str, block: str | None = None) -> TexSum:
        """A point that is not of the trace needs its block."""
        self.mentioned.add(label)
        self._blocks[point_tex(label)] = block or self.trace.points[label].block
        return TexSum.of(point_tex(label))

    def labelled(self, label: str) -> TexSum | PrintedTable:
        """A point or a table, as a fact names it."""
        tables = self.trace.tables
        return PrintedTable(self, tables[label].name, label) if label in tables else self.point(label)

    def term(self, name: str, numbers: Mapping[str, Number] | None = None, index: str = "") -> TexSum:
        """A term of a potential. A user's own may take `numbers`, which are those of the trace unless given."""
        given = {key: Unknown(x) if isinstance(x, Expr) else x for key, x in (numbers or self.trace.values).items()}
        return _LabelledTerms(self.trace)[name](self, given | self._state(index))

    def quantity(self, name: str, index: str = "") -> TexSum:
        """The "gap", "distance" or "gradient"."""
        method, state = self.trace.method, self._state(index)
        if name == "residual" and not is_fixed_point(method):
            pieces = [cast(TexSum, state[piece]) for piece in method.leading]
            return sum((squared(piece - TexSum.of(f"{{{piece.tex}}}^{{+}}")) for piece in pieces), TexSum())
        numbers = {n: Symbol(parameter_name(n) if n in method.parameters else n) for n in self.trace.steady}
        numbers |= plain_numbers(self.trace.steady) if name in method.measures else {}
        return quantity(method, name)(self, numbers | state)

    def _state(self, index: str) -> dict[str, TexSum | PrintedTable]:
        """With an `index`, its vectors have it as a subscript."""
        slots = self.trace.step.state.items()
        state = {name: self.labelled(name) if slot.is_table else self.point(name, slot.block) for name, slot in slots}
        return state | {
            label: TexSum.of(indexed(point_tex(label), index)) for label, slot in slots if index and not slot.is_table
        }

    def beginning(self, path: Path) -> dict[str, str]:
        """What the start of a run or of an epoch changes, and to what. A table is shown by its i-th entry."""
        fi = self.component(1)
        replay: Any = Replay(path, self, cast(Any, self._state("")))
        changed = replay.changed(lambda name, at: PrintedTable(self, name).entry_at(fi, *at))
        pieces = {name: PrintedTable(self, name)[fi] if name in path.stores else self.point(name) for name in changed}
        return {pieces[name].tex: new.tex for name, new in changed.items() if new.tex != pieces[name].tex}

    def component(self, time: int) -> PrintedComponent:
        return PrintedComponent(self.trace, time)

    def backward(self, operator: Operator, block: str, point: TexSum, step: Number) -> TexSum:
        if operator not in (*self.trace.space.objective, COMPONENT, NODES):
            return point
        scaled = " ".join(product(to_sympy(step), [self._of_block(self.symbol(operator), block)]))
        return TexSum.of(*bracketed(point.pieces)).after(rf"\mathrm{{prox}}_{{{scaled}}}")

    def part(self, name: str) -> Named:
        return Named(self, self._named(name))

    def _named(self, name: str) -> Operator:
        return next(operator for operator in self.operators if operator.symbol == name)

    def part_gap(self, name: str, x: TexSum) -> TexSum:
        return self._gap_of(self._named(name), x)

    def part_value(self, name: str, x: TexSum) -> TexSum:
        return self.gap(x) if self.has_one_term else _applied(name_tex(name), (x,))

    def rest(self, name: str) -> TexSum:
        return self.point(self.trace.label(self.trace.space.rest[name]))

    def home(self, name: str) -> TexSum:
        return self.point(self.trace.label(self.trace.f.home(name)))

    def optimal(self, name: str) -> TexSum:
        return self.part(name).vector(self.home(name))

    def defect(self, name: str, x: TexSum) -> TexSum:
        return _applied(indexed("D", self.vector_of(self._named(name))), (x - self.home(name),))

    def gap(self, x: TexSum) -> TexSum:
        return self._gap(r"\Delta", x)

    def _gap(self, function: str, *at: TexSum) -> TexSum:
        return TexSum() if self.is_optimum(at) else _applied(function, at)

    def smooth_gap(self, x: TexSum) -> TexSum:
        return self._gap_of(F, x)

    def penalty_gap(self, point: TexSum) -> TexSum:
        return TexSum() if self.has_one_term else self._gap_of(H, point)

    def _gap_of(self, term: Operator, point: TexSum) -> TexSum:
        function = r"\Delta" if self.has_one_term else indexed("D", self._term(term, point))
        return _applied(function, (point,)) if term.role is Role.INNER else self._gap(function, point)

    def smooth_value(self, x: TexSum) -> TexSum:
        """Rules take only differences of these, so f(x*) is left out."""
        return self.gap(x) if self.has_one_term else _applied("f", (x,))

    def penalty_value(self, point: TexSum) -> TexSum:
        return _applied(self._term(H, point), (point,))

    def subgradient(self, point: TexSum) -> TexSum:
        return _applied(self._term(H, point) + "'", (point,))

    def _term(self, term: Operator, point: TexSum) -> str:
        return self._of_block(name_tex(term.symbol), self._blocks.get(point.tex, "x"))

    def node_gap(self, x: TexSum) -> TexSum:
        return self._gap(r"D_{\bullet}", x)

    def node_value(self, x: TexSum) -> TexSum:
        return _applied(self.symbol(NODES), (x,)).mean()

    def mask_of(self, fi: PrintedComponent) -> tuple[Operator, Symbol]:
        return self.trace.space.masks[fi.time][0], Symbol(indexed(r"\pi", DRAWS[fi.time - 1]))

    def gossip_defect(self, x: TexSum) -> TexSum:
        return _applied("D_{W}", (x,))

    def envelope_gap(self, z: TexSum, tau: object = None) -> TexSum:
        return self._gap(r"\Delta_{P}", z)

    def envelope_dual_gap(self, z: TexSum, y: TexSum, tau: object = None) -> TexSum:
        return self._gap("E", z, y)

    def envelope_inner_gap(self, z: TexSum, y: TexSum, x: TexSum, tau: object = None) -> TexSum:
        return self._gap("D", z, y, x)

    @property
    def envelope(self) -> PrintedEnvelope:
        return PrintedEnvelope(self)

    def primal_gap(self, x: TexSum) -> TexSum:
        return self._gap("A", x)

    def dual_gap(self, x: TexSum, y: TexSum) -> TexSum:
        return self._gap("B", x, y)

    def primal_grad(self, x: TexSum) -> TexSum:
        return _applied(r"\nabla g", (x,))

    def variance(self, a: TexSum, b: TexSum) -> TexSum:
        """It is that of one component, and of a draw that the points do not depend on."""
        fi = self.component(len(DRAWS) if self.depends_on_a_draw(a - b) else 1)
        opening = rf"\mathrm{{Var}}_{{{DRAWS[fi.time - 1]}}}("
        batch = Symbol(EFFECTIVE_BATCH if self.trace.tables else "batch") if self.trace.space.batch != 1 else 1
        return TexSum.of(*bracketed((fi.grad(a) - fi.grad(b)).pieces, opening, ")")) * batch

    def at(self, item: Atom | Value) -> tuple[TexSum, ...]:
        """The points at which an atom or a value of the kernel is taken."""
        return tuple(self.point(self.trace.label(vector)) for vector in item.at)

    def value(self, value: Value) -> TexSum:
        gaps: dict[str, Any] = {"gap": self.gap, "primal-gap": self.primal_gap, "dual-gap": self.dual_gap}
        gaps |= {nodes.GAP: self.node_gap, envelope.GAP: self.envelope_gap}
        gaps |= {envelope.DUAL_GAP: self.envelope_dual_gap, envelope.INNER_GAP: self.envelope_inner_gap}
        gaps |= {term.value: partial(self._gap_of, term) for term in self.trace.space.objective}
        return gaps[value.kind](*self.at(value)) if value.at else self.one


class PrintedEnvelope:
    """Stands in for the kernel's `Envelope`."""

    def __init__(self, f: PrintingOracle) -> None:
        self.gap, self.dual_gap, self.inner_gap = f.envelope_gap, f.envelope_dual_gap, f.envelope_inner_gap
        self.tau = Symbol(parameter_name(f.trace.method.smoothing or "tau"))

    def grad(self, z: TexSum) -> TexSum:
        return _applied(r"\nabla P", (z,))

    def prox(self, z: TexSum) -> TexSum:
        return z - self.grad(z) * self.tau

    def response(self, z: TexSum, y: TexSum) -> TexSum:
        return _applied(r"\xi", (z, y))


class PrintedTable:
    """Stands in for a table of gradients. Its label has a + once the step has stored in it."""

    def __init__(self, f: PrintingOracle, name: str, label: str = "") -> None:
        declared, slot = f.trace.method.state.get(name), f.trace.step.state.get(name)
        self._tex = f"{{{point_tex(label or name)}}}"
        self._f, self._block = f, slot.block if slot else "x"
        shift = declared.shift if isinstance(declared, Table) and slot and slot.shift != 0 else None
        self._shift = Symbol(parameter_name(shift)) if shift else 0

    @property
    def whole(self) -> TexSum:
        return TexSum.of(self._tex)

    def __getitem__(self, fi: Gradients[TexSum]) -> TexSum:
        return TexSum.of(f"{self._tex}[{DRAWS[cast(PrintedComponent, fi).time - 1]}]")

    def mean(self) -> TexSum:
        return TexSum.of(rf"\mathrm{{mean}}({self._tex})")

    def store(self, fi: Gradients[TexSum], *at: TexSum) -> PrintedTable:
        stored = copy(self)
        stored._tex = rf"({self[fi].tex} \leftarrow {self.entry_at(fi, *at).tex})"
        return stored

    def entry_at(self, fi: Gradients[TexSum], *at: TexSum) -> TexSum:
        return fi.gradient(self._block, at) - at["xy".index(self._block)] * self._shift

    def spread(self, *at: TexSum) -> TexSum:
        return _applied(r"\mathrm{spread}", (self.whole, *(() if self._f.is_optimum(at) else at)))


class _LabelledTerms(Terms):
    """Shows a point that the step computes by its label, and not by its formula."""

    def _point(self, label: str) -> tuple[Term, str]:
        point, block = super()._point(label)
        return (lambda f, state: f.point(label)) if label in self._lookaheads else point, block


def _applied(function: str, at: Sequence[TexSum]) -> TexSum:
    return TexSum.of(f"{function}({', '.join(point.tex for point in at)})")
