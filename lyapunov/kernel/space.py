"""The symbolic function that steps, potentials and rules are applied to."""

from __future__ import annotations

from collections.abc import Hashable

from ..language.errors import InputError
from ..language.numbers import Number
from ..language.oracle import Gradients, Proximal
from .algebra import Atom, Form, Value, Vector, squared
from .domains import Domain, exact

Points = tuple[Vector, ...]


class Space:
    """The atoms of one step. Asking twice for the same thing gives the same atom.

    A point, a gradient and a subgradient are each their value at the optimum plus an atom. A `composite` problem has a
    convex h, and its optimality condition is that a subgradient of h cancels the gradient, which need not be zero.
    """

    def __init__(self, blocks: tuple[str, ...], batch: Number, composite: bool, domain: Domain) -> None:
        self.blocks, self.batch, self.composite, self._domain = blocks, batch, composite, domain
        self.atoms: dict[Hashable, Atom] = {}
        self.values: dict[Hashable, Value] = {}
        # The optimum is an unknown and not the origin, so that shrinking x to zero proves nothing.
        self.optimum = {block: self.atom("optimum", block) for block in blocks}
        self.optimal_gradient = {b: self.atom("optimal-gradient", b) if composite else Vector(b, {}) for b in blocks}
        # The player y maximises f − h_y, so there the two are equal and not opposite.
        self.optimal_subgradient = {b: -g if b == "x" else g for b, g in self.optimal_gradient.items()}
        self.subgradients: dict[Hashable, tuple[Vector, Vector]] = {}  # each result of a prox, and one at that point

    def atom(
        self, kind: str, block: str, at: Points = (), sample: int = 0, name: str = "", detail: Hashable = None
    ) -> Vector:
        key = (kind, block, tuple(v.key for v in at), sample, name, detail)
        if key not in self.atoms:
            time = sample or max((v.time for v in at), default=0)
            self.atoms[key] = Atom(len(self.atoms), kind, block, time, sample > 0, at, name)
        return Vector(block, {self.atoms[key]: 1})

    def value(self, kind: str, at: Points = ()) -> Form:
        if at and self._is_optimum(at):
            return Form({})
        return Form({self.values.setdefault((kind, tuple(v.key for v in at)), Value(kind, at)): 1})

    def gradient(self, block: str, at: Points) -> Vector:
        if _blocks_of(at) != self.blocks:
            wanted = "grad(x)" if len(self.blocks) == 1 else "grad_x(x, y) and grad_y(x, y)"
            raise InputError(f"the gradients of this method are {wanted}")
        return self.optimal_gradient[block] + (0 if self._is_optimum(at) else self.atom("gradient", block, at))

    def proximal(self, point: Vector, step: Number) -> Vector:
        """prox(v) = v − step·s, for a subgradient s of h at prox(v). It is determined as soon as v is."""
        if not self._domain.is_positive(step):
            raise InputError("a prox needs a step that is shown to be positive")
        block = point.block
        subgradient = self.optimal_subgradient[block] + self.atom("subgradient", block, (point,), detail=step)
        result = point - subgradient * step
        self.subgradients[result.key] = result, subgradient
        return result

    def _is_optimum(self, at: Points) -> bool:
        return all(v.key == self.optimum[v.block].key for v in at)


def _blocks_of(at: Points) -> tuple[str | None, ...]:
    return tuple(v.block if isinstance(v, Vector) else None for v in at)


class Component(Gradients[Vector]):
    """The mean of `batch` components, drawn independently at `time`."""

    def __init__(self, space: Space, time: int) -> None:
        self._space, self.time = space, time

    def gradient(self, block: str, at: Points) -> Vector:
        mean = self._space.gradient(block, at)
        if any(v.time >= self.time for v in at):
            raise InputError("a component cannot be used at a point computed from its own draw, or after it")
        return mean + self._space.atom("noise", block, at, sample=self.time)


class Measures(Proximal[Vector]):
    """The function as a potential sees it, with its optimum and gaps. An update never gets one.

    It has no components: a term that could name the step's own sample could cancel the step's noise.
    """

    def __init__(self, space: Space) -> None:
        self._space = space
        self.optima = tuple(space.optimum.values())
        self.optimum = self.optima[0] if len(self.optima) == 1 else self.optima
        self.one = space.value("one")

    def gradient(self, block: str, at: Points) -> Vector:
        return self._space.gradient(block, at)

    def proximal(self, block: str, point: Vector, step: Number) -> Vector:
        return self._space.proximal(point, exact(step)) if self._space.composite else point

    def _value(self, kind: str, blocks: str, *at: Vector) -> Form:
        """A value that is defined for problems with these blocks."""
        if tuple(blocks) != self._space.blocks:
            raise InputError("gap(x) is for minimisation, and primal_gap(x) and dual_gap(x, y) are for minimax")
        if _blocks_of(at) != self._space.blocks[: len(at)]:
            raise InputError("a gap takes its points in the order x, y")
        return self._space.value(kind, at)

    def gap(self, x: Vector) -> Form:
        """(f + h)(x) − min (f + h)."""
        return self.smooth_gap(x) + self.penalty_gap(x)

    def smooth_gap(self, x: Vector) -> Form:
        """f(x) less its tangent at x*. This is not negative, because with an h, f must be convex."""
        return self._value("smooth-gap" if self._space.composite else "gap", "x", x)

    def penalty_gap(self, point: Vector) -> Form:
        """h less its tangent at the optimum, in the block of the point."""
        return self._space.value("penalty-gap", (point,)) if self._space.composite else Form({})

    def primal_gap(self, x: Vector) -> Form:
        """A = g(x) − min g, where g(x) = max_y f(x, y)."""
        return self._value("primal-gap", "xy", x)

    def dual_gap(self, x: Vector, y: Vector) -> Form:
        """B = g(x) − f(x, y)."""
        return self._value("dual-gap", "xy", x, y)

    def primal_grad(self, x: Vector) -> Vector:
        """∇g(x)."""
        return self._space.atom("primal-gradient", "x", (x,))

    def variance(self, a: Vector, b: Vector) -> Form:
        """The variance of ∇f_i(a) − ∇f_i(b) over one component i."""
        fi = Component(self._space, max(a.time, b.time) + 1)
        return squared(fi.grad(a) - self.grad(a) - fi.grad(b) + self.grad(b)) * self._space.batch


class Analysis(Measures):
    """The function as a rule sees it."""

    def component(self, time: int) -> Component:
        return Component(self._space, time)

    def smooth_value(self, x: Vector) -> Form:
        """f(x) − f(x*). With an h it may be negative."""
        return self.smooth_gap(x) + self._space.optimal_gradient["x"] @ (x - self.optima[0])

    def penalty_value(self, point: Vector) -> Form:
        """h at the point, less h at the optimum."""
        space, block = self._space, point.block
        return self.penalty_gap(point) + space.optimal_subgradient[block] @ (point - space.optimum[block])

    def subgradient(self, point: Vector) -> Vector:
        if point.key not in self._space.subgradients:
            raise InputError("a subgradient of h is known only at the result of a prox")
        return self._space.subgradients[point.key][1]
