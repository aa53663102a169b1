"""An oracle whose vectors and gaps are LaTeX. Rules, terms and the steps of a hand proof print by running on it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from ...hand_proofs.wording import abs_term
from ...kernel.algebra import Value
from ...kernel.trace import SAMPLE_NAMES, Trace
from ...language.declarations import Table
from ...language.numbers import Number
from ...language.oracle import Gradients
from .names import name_tex, point_tex
from .tex import Pieces, bracketed, product, signed_sum, to_sympy


@dataclass(frozen=True)
class _Term:
    negative: bool
    coefficient: Number
    body: tuple[str, ...]


class Written:
    """A sum that keeps the order and the brackets in which it was written."""

    def __init__(self, terms: Sequence[_Term] = ()) -> None:
        self.terms = tuple(terms)

    @staticmethod
    def of(*body: str) -> Written:
        return Written([_Term(False, sympy.S.One, body)])

    @property
    def pieces(self) -> Pieces:
        return signed_sum((term.negative, product(term.coefficient, term.body)) for term in self.terms)

    @property
    def tex(self) -> str:
        return " ".join(self.pieces)

    def __add__(self, other: Any) -> Written:
        return Written(self.terms + other.terms) if isinstance(other, Written) else self

    def __radd__(self, zero: int) -> Written:
        return self

    def __neg__(self) -> Written:
        return Written([_Term(not term.negative, term.coefficient, term.body) for term in self.terms])

    def __sub__(self, other: Written) -> Written:
        return self + -other

    def __mul__(self, factor: Number) -> Written:
        factor = to_sympy(factor)
        if factor.is_zero or not self.terms:
            return Written()
        if abs_term(factor) != factor:
            return -(self * -factor)
        if factor == 1:
            return self
        if len(self.terms) > 1:
            return Written([_Term(False, factor, tuple(bracketed(self.pieces)))])
        (term,) = self.terms
        return Written([_Term(term.negative, term.coefficient * factor, term.body)])

    __rmul__ = __mul__

    def __truediv__(self, divisor: Number) -> Written:
        return self * (1 / to_sympy(divisor))

    def __matmul__(self, other: Written) -> Written:
        if not self.terms or not other.terms:
            return Written()
        if self.terms == other.terms:
            return self.norm("^{2}")
        *first, last = self.pieces
        return Written.of(*bracketed([*first, last + ",", *other.pieces], r"\langle", r"\rangle"))

    def norm(self, scripts: str) -> Written:
        vector = -self if self.terms[0].negative else self
        return Written.of(*bracketed(vector.pieces, r"\Vert", r"\Vert", scripts))


class _Gradients(Gradients):
    def __init__(self, minimax: bool, sample: int = 0) -> None:
        self._minimax, self.time = minimax, sample

    def gradient(self, block: str, at: Any) -> Any:
        if not self.time and _is_optimum(at):
            return Written()
        sample = f"_{{{SAMPLE_NAMES[self.time - 1]}}}" if self.time else ""
        return _applied((rf"\nabla_{{{block}}}" if self._minimax else r"\nabla") + f" f{sample}", at)


class Printing(_Gradients):
    """Stands in for the kernel's `Analysis`. `points` holds the labelled points of a trace."""

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace.method.minimax)
        self.trace = trace
        self.points = {label: Written.of(point_tex(label)) for label in trace.points}
        self.optimum = (self.points["x*"], self.points["y*"]) if self._minimax else self.points["x*"]
        self.optima = tuple(self.points[f"{block}*"] for block in trace.method.iterates)
        self.one = Written.of()

    def state(self) -> Mapping[str, Any]:
        kinds = self.trace.method.state
        return {name: Stored(name) if isinstance(kinds[name], Table) else self.points[name] for name in kinds}

    def component(self, time: int) -> _Gradients:
        return _Gradients(self._minimax, time)

    def gap(self, x: Written) -> Written:
        return _gap(r"\Delta", x)

    smooth_value = gap

    def penalty_value(self, point: Written) -> Written:
        return _applied("h", (point,)) - Written.of(r"h^{*}")

    def subgradient(self, point: Written) -> Written:
        return _applied(r"\partial h", (point,))

    def primal_gap(self, x: Written) -> Written:
        return _gap("A", x)

    def dual_gap(self, x: Written, y: Written) -> Written:
        return _gap("B", x, y)

    def primal_grad(self, x: Written) -> Written:
        return _applied(r"\nabla g", (x,))

    def variance(self, a: Written, b: Written) -> Written:
        fi = self.component(1)
        return Written.of(
            *bracketed((fi.gradient("x", (a,)) - fi.gradient("x", (b,))).pieces, r"\mathrm{Var}_{i}(", ")")
        )

    def at(self, item: Any) -> tuple[Written, ...]:
        """The points at which an atom or a value of the kernel is taken."""
        return tuple(Written.of(point_tex(self.trace.label(vector))) for vector in item.at)

    def value(self, value: Value) -> Written:
        return self.one if value.kind == "one" else getattr(self, value.kind.replace("-", "_"))(*self.at(value))


class Stored:
    """Stands in for a table of gradients."""

    def __init__(self, name: str) -> None:
        self._tex = f"{{{name_tex(name)}}}"

    def __getitem__(self, fi: Any) -> Written:
        return Written.of(f"{self._tex}[{SAMPLE_NAMES[fi.time - 1]}]")

    def mean(self) -> Written:
        return Written.of(rf"\mathrm{{mean}}({self._tex})")

    def entry_at(self, fi: Any, *at: Written) -> Written:
        return _applied(rf"\mathrm{{entry}}_{{{SAMPLE_NAMES[fi.time - 1]}}}", at)

    def spread(self, *at: Written) -> Written:
        return _applied(r"\mathrm{spread}", (Written.of(self._tex), *at))


def _applied(function: str, at: Sequence[Written]) -> Written:
    return Written.of(f"{function}({', '.join(point.tex for point in at)})")


def _gap(function: str, *at: Written) -> Written:
    return Written() if _is_optimum(at) else _applied(function, at)


def _is_optimum(at: Sequence[Written]) -> bool:
    return all(point.tex in (point_tex("x*"), point_tex("y*")) for point in at)
