"""The symbolic function that updates, potentials and facts are applied to."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .algebra import Atom, Form, Value, Vector, squared
from .domains import Number
from .errors import InputError


class Space:
    """The atoms of one step. Asking twice for the same thing gives the same atom."""

    def __init__(self, blocks: tuple[str, ...], batch: Number) -> None:
        self.blocks = blocks
        self.batch = batch
        self.atoms: dict[Any, Atom] = {}
        self.values: dict[Any, Value] = {}
        # The optimum is an unknown and not the origin, so that shrinking x to zero proves nothing.
        self.optimum = {block: self.atom("optimum", block) for block in blocks}

    def atom(self, kind: str, block: str, at: tuple[Vector, ...] = (), sample: int = 0, name: str = "") -> Vector:
        key = (kind, block, tuple(v.key for v in at), sample, name)
        if key not in self.atoms:
            time = sample or max((v.time for v in at), default=0)
            self.atoms[key] = Atom(len(self.atoms), kind, block, time, sample > 0, at, name)
        return Vector(block, {self.atoms[key]: 1})

    def value(self, kind: str, at: tuple[Vector, ...] = ()) -> Form:
        if at and (kind == "gap") != (len(self.blocks) == 1):
            raise InputError("gap(x) is for minimisation, and primal_gap(x) and dual_gap(x, y) are for minimax")
        if at and tuple(getattr(v, "block", None) for v in at) != self.blocks[: len(at)]:
            raise InputError("a gap takes its points in the order x, y")
        if at and self._is_optimum(at):
            return Form({})
        return Form({self.values.setdefault((kind, tuple(v.key for v in at)), Value(kind, at)): 1})

    def gradient(self, block: str, at: tuple[Vector, ...]) -> Vector:
        if tuple(getattr(v, "block", None) for v in at) != self.blocks:
            wanted = "grad(x)" if len(self.blocks) == 1 else "grad_x(x, y) and grad_y(x, y)"
            raise InputError(f"the gradients of this method are {wanted}")
        return Vector(block, {}) if self._is_optimum(at) else self.atom("gradient", block, at)

    def _is_optimum(self, at: tuple[Vector, ...]) -> bool:
        return all(v.key == self.optimum[v.block].key for v in at)


class Gradients:
    def _gradient(self, block: str, at: tuple[Vector, ...]) -> Vector:
        raise NotImplementedError

    def grad(self, x: Vector) -> Vector:
        return self._gradient("x", (x,))

    def grad_x(self, x: Vector, y: Vector) -> Vector:
        return self._gradient("x", (x, y))

    def grad_y(self, x: Vector, y: Vector) -> Vector:
        return self._gradient("y", (x, y))


class Component(Gradients):
    """The mean of `batch` components, drawn independently at time `time`, which is fixed on first use."""

    def __init__(self, space: Space, draw: Callable[[], int], used: set[Any] | None = None) -> None:
        self._space, self._draw, self._used = space, draw, set() if used is None else used
        self._time = 0

    @property
    def time(self) -> int:
        self._time = self._time or self._draw()
        return self._time

    def _gradient(self, block: str, at: tuple[Vector, ...]) -> Vector:
        mean = self._space.gradient(block, at)
        if any(v.time >= self.time for v in at):
            raise InputError("a component cannot be used at a point computed from its own draw, or after it")
        noise = self._space.atom("noise", block, at, sample=self.time)
        self._used.add(noise.key)
        return mean + noise


class Measures(Gradients):
    """The function as a potential sees it, with its optimum and gaps. An update never gets one.

    It has no components: a term that could name the step's own sample could cancel the step's noise.
    """

    def __init__(self, space: Space) -> None:
        self._space = space
        self.optimum = space.optimum["x"] if len(space.blocks) == 1 else tuple(space.optimum.values())
        self.one = space.value("one")

    def _gradient(self, block: str, at: tuple[Vector, ...]) -> Vector:
        return self._space.gradient(block, at)

    def gap(self, x: Vector) -> Form:
        """f(x) − min f."""
        return self._space.value("gap", (x,))

    def primal_gap(self, x: Vector) -> Form:
        """A = g(x) − min g, where g(x) = max_y f(x, y)."""
        return self._space.value("primal-gap", (x,))

    def dual_gap(self, x: Vector, y: Vector) -> Form:
        """B = g(x) − f(x, y)."""
        return self._space.value("dual-gap", (x, y))

    def primal_grad(self, x: Vector) -> Vector:
        """∇g(x)."""
        return self._space.atom("primal-gradient", "x", (x,))

    def variance(self, a: Vector, b: Vector) -> Form:
        """The variance of ∇f_i(a) − ∇f_i(b) over one component i."""
        fi = Analysis(self._space).component(max(a.time, b.time) + 1)
        return squared(fi.grad(a) - self.grad(a) - fi.grad(b) + self.grad(b)) * self._space.batch


class Analysis(Measures):
    """The function as a proof sees it."""

    def component(self, time: int) -> Component:
        return Component(self._space, lambda: time)


class StoredGradients:
    """A table, fixed before the step's samples are drawn. Its entries are arbitrary: nothing is assumed of them."""

    def __init__(self, space: Space, name: str, n: Number, shift: Number, filled_at: Vector | None = None) -> None:
        if space.batch != 1:
            raise InputError("a method with a table takes no mini-batch")
        self._space, self._name, self._n, self._shift, self._filled_at = space, name, n, shift, filled_at
        self._stored: tuple[Component, Vector] | None = None

    def _entry_at(self, oracle: Gradients, x: Vector) -> Vector:
        return oracle.grad(x) - x * self._shift

    def _excess(self, oracle: Gradients) -> Vector:
        """A component's old entry, or for f their mean, less what would be stored at the optimum."""
        if self._filled_at is not None:
            return self._entry_at(oracle, self._filled_at) - self._entry_at(oracle, self._space.optimum["x"])
        mean = self._space.atom("table-mean", "x", name=self._name)
        if not isinstance(oracle, Component):
            return mean
        return mean + self._space.atom("table-noise", "x", sample=oracle.time, name=self._name)

    def _old(self, oracle: Gradients) -> Vector:
        return self._entry_at(_uncounted(self._space, oracle), self._space.optimum["x"]) + self._excess(oracle)

    def __getitem__(self, fi: Component) -> Vector:
        if self._stored or not isinstance(fi, Component):
            raise InputError("a table is read at a sample, before anything is stored in it")
        return self._old(fi)

    def mean(self) -> Vector:
        old = self._old(Analysis(self._space))
        return old + (self._stored[1] - self._old(self._stored[0])) / self._n if self._stored else old

    def store(self, fi: Component, x: Vector) -> StoredGradients:
        if self._stored or not isinstance(fi, Component):
            raise InputError("a table takes one new entry in a step, at a sample")
        table = StoredGradients(self._space, self._name, self._n, self._shift, self._filled_at)
        table._stored = (fi, self._entry_at(fi, x))
        return table

    def spread(self) -> Form:
        """The mean squared distance of the entries from what would be stored at the optimum."""
        old = squared(self._excess(Analysis(self._space).component(1)))
        if not self._stored:
            return old
        fi, entry = self._stored
        new = squared(entry - self._entry_at(_uncounted(self._space, fi), self._space.optimum["x"]))
        return old + (new - old) / self._n


def _uncounted(space: Space, oracle: Gradients) -> Gradients:
    return Analysis(space).component(oracle.time) if isinstance(oracle, Component) else oracle
