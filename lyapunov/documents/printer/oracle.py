"""An oracle whose vectors and gaps are LaTeX. Rules, terms and the steps of a hand proof print by running on it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import cast

from sympy import Symbol

from ...kernel.algebra import Atom, Value
from ...kernel.terms import Term, Terms, quantity
from ...kernel.trace import SAMPLE_NAMES, Trace
from ...language.declarations import Estimate, Table
from ...language.numbers import Number
from ...language.oracle import Gradients, Proximal
from .formulas import bracketed, product, to_sympy
from .names import indexed, parameter_name, point_tex
from .sums import Sum


class PrintedComponent(Gradients[Sum]):
    """The component drawn at `time`; at time 0, f itself."""

    def __init__(self, trace: Trace, time: int = 0) -> None:
        self.trace, self.time = trace, time

    def gradient(self, block: str, at: tuple[Sum, ...]) -> Sum:
        if not self.time and _is_optimum(at) and not self.trace.space.objective[1:]:
            return Sum()
        function = indexed("f", SAMPLE_NAMES[self.time - 1]) if self.time else "f"
        return _applied(self._of_block(r"\nabla", block) + " " + function, at)

    def _of_block(self, tex: str, block: str) -> str:
        """With one block there is no need to name it."""
        return indexed(tex, block) if self.trace.space.blocks[1:] else tex


class PrintingOracle(PrintedComponent, Proximal[Sum]):
    """Stands in for the kernel's `Analysis`. `mentioned` holds the label of each point that it has printed."""

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self.mentioned: set[str] = set()
        self._blocks: dict[str, str] = {}  # of each point, by its LaTeX
        self.optima = tuple(self.point(f"{block}*") for block in trace.space.blocks)
        self.optimum = self.optima if self.optima[1:] else self.optima[0]
        self.one = Sum.of()

    def point(self, label: str, block: str | None = None) -> Sum:
        """A point that is not of the trace needs its block."""
        self.mentioned.add(label)
        self._blocks[point_tex(label)] = block or self.trace.points[label].block
        return Sum.of(point_tex(label))

    def labelled(self, label: str) -> Sum | PrintedTable:
        """A point or a table, as a fact names it."""
        tables = self.trace.tables
        return PrintedTable(self, tables[label].name, label) if label in tables else self.point(label)

    def term(self, name: str, numbers: Mapping[str, Number] | None = None, index: str = "") -> Sum:
        """A term of a potential. A user's own may take `numbers`, which are those of the trace unless given."""
        return _LabelledTerms(self.trace)[name](self, {**(numbers or self.trace.values), **self._state(index)})

    def quantity(self, name: str, index: str = "") -> Sum:
        """The "gap", "distance" or "gradient"."""
        return quantity(self.trace.method, name)(self, self._state(index))

    def _state(self, index: str) -> dict[str, Sum | PrintedTable]:
        """With an `index`, the iterates have it as a subscript."""
        iterates = self.trace.method.iterates.values() if index else ()
        state = {label: self.labelled(label) for label in self.trace.state}
        return state | {label: Sum.of(indexed(point_tex(label), index)) for label in iterates}

    @property
    def is_random(self) -> bool:
        return bool(self.trace.step.samples or self.trace.step.paths[1:])

    def renewal(self) -> dict[str, str]:
        method = self.trace.method
        iterates = tuple(map(self.point, method.iterates.values()))
        moves = {point_tex(name): point_tex(source) for name, source in method.snapshots.items()}
        return moves | {point_tex(n): self.gradient(method.block(n), iterates).tex for n in method.named(Estimate)}

    def component(self, time: int) -> PrintedComponent:
        return PrintedComponent(self.trace, time)

    def proximal(self, block: str, point: Sum, step: Number) -> Sum:
        if not self.trace.space.objective[1:]:
            return point
        scaled = " ".join(product(to_sympy(step), [self._of_block("h", block)]))
        return Sum.of(*bracketed(point.pieces)).after(rf"\mathrm{{prox}}_{{{scaled}}}")

    def gap(self, x: Sum) -> Sum:
        return _gap(r"\Delta", x)

    def smooth_gap(self, x: Sum) -> Sum:
        return _gap("D_{f}", x) if self.trace.space.objective[1:] else self.gap(x)

    def penalty_gap(self, point: Sum) -> Sum:
        return _gap(indexed("D", self._penalty(point)), point) if self.trace.space.objective[1:] else Sum()

    def smooth_value(self, x: Sum) -> Sum:
        """Rules take only differences of these, so f(x*) is left out."""
        return _applied("f", (x,)) if self.trace.space.objective[1:] else self.gap(x)

    def penalty_value(self, point: Sum) -> Sum:
        return _applied(self._penalty(point), (point,))

    def subgradient(self, point: Sum) -> Sum:
        return _applied(self._penalty(point) + "'", (point,))

    def _penalty(self, point: Sum) -> str:
        return self._of_block("h", self._blocks.get(point.tex, "x"))

    def primal_gap(self, x: Sum) -> Sum:
        return _gap("A", x)

    def dual_gap(self, x: Sum, y: Sum) -> Sum:
        return _gap("B", x, y)

    def primal_grad(self, x: Sum) -> Sum:
        return _applied(r"\nabla g", (x,))

    def variance(self, a: Sum, b: Sum) -> Sum:
        fi = self.component(1)
        return Sum.of(*bracketed((fi.grad(a) - fi.grad(b)).pieces, r"\mathrm{Var}_{i}(", ")"))

    def at(self, item: Atom | Value) -> tuple[Sum, ...]:
        """The points at which an atom or a value of the kernel is taken."""
        return tuple(self.point(self.trace.label(vector)) for vector in item.at)

    def value(self, value: Value) -> Sum:
        return self.one if value.kind == "one" else getattr(self, value.kind.replace("-", "_"))(*self.at(value))


class PrintedTable:
    """Stands in for a table of gradients. Its label has a + once the step has stored in it."""

    def __init__(self, f: PrintingOracle, name: str, label: str = "") -> None:
        declared, slot = f.trace.method.state.get(name), f.trace.step.state.get(name)
        self._tex = f"{{{point_tex(label or name)}}}"
        self._block = slot.block if slot else "x"
        shift = declared.shift if isinstance(declared, Table) and slot and slot.shift != 0 else None
        self._shift = Symbol(parameter_name(shift)) if shift else 0

    def __getitem__(self, fi: Gradients[Sum]) -> Sum:
        return Sum.of(f"{self._tex}[{SAMPLE_NAMES[cast(PrintedComponent, fi).time - 1]}]")

    def mean(self) -> Sum:
        return Sum.of(rf"\mathrm{{mean}}({self._tex})")

    def entry_at(self, fi: Gradients[Sum], *at: Sum) -> Sum:
        return fi.gradient(self._block, at) - at["xy".index(self._block)] * self._shift

    def spread(self, *at: Sum) -> Sum:
        return _applied(r"\mathrm{spread}", (Sum.of(self._tex), *(() if _is_optimum(at) else at)))


class _LabelledTerms(Terms):
    """Shows a point that the step computes by its label, and not by its formula."""

    def _point(self, label: str) -> tuple[Term, str]:
        point, block = super()._point(label)
        return (lambda f, state: f.point(label)) if label in self._lookaheads else point, block


def _applied(function: str, at: Sequence[Sum]) -> Sum:
    return Sum.of(f"{function}({', '.join(point.tex for point in at)})")


def _gap(function: str, *at: Sum) -> Sum:
    return Sum() if _is_optimum(at) else _applied(function, at)


def _is_optimum(at: Sequence[Sum]) -> bool:
    return all(point.tex in (point_tex("x*"), point_tex("y*")) for point in at)
