"""All that an update can ask of a problem. Symbolic vectors, arrays and printed formulas each implement this.

Every call is an operator in one of three shapes. An oracle that handles any operator implements `apply` and `backward`.
One that knows only f and h implements `gradient` and `proximal`, and then refuses the rest. Each pair gives the other.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from .errors import InputError
from .numbers import Number

V = TypeVar("V")


class Shape(Enum):
    FORWARD = "forward"  # the operator's vector at some points
    BACKWARD = "backward"  # v − step·s, where s is the operator's vector at the result
    DRAWN = "drawn"  # that of `FORWARD`, or for an operator with none the point itself, plus noise of mean zero


class Role(Enum):
    """Where an operator stands in the condition 0 = Σ terms(x*) + Mᵀ·Σ inner terms(Mx*)."""

    TERM = "term"
    MAP = "map"  # the term x − T(x), which vanishes at a fixed point of T
    INNER = "inner"
    LINEAR = "linear"
    ADJOINT = "adjoint"


class Operator(NamedTuple):
    """Each shape that it has gives unknowns of the kind named here. Files store those names.

    One with a `value` is a term of the objective, and the vectors of all such terms sum to zero at the optimum.
    """

    symbol: str
    forward: str = ""
    backward: str = ""
    drawn: str = ""
    value: str = ""
    role: Role = Role.TERM
    normal: bool = False  # whether it is the normal cone of a set
    set_valued: bool = False  # whether it is a named part that may have several vectors at a point
    gapless: bool = False  # whether it is a named part that need not be a convex function
    nodewise: bool = False  # whether it takes a family, which is one vector for each node
    spreads: bool = False  # whether it gives a family even for a vector that all nodes share
    biased: bool = False  # whether the error of its draw may have any mean


F = Operator("f", forward="gradient", backward="implicit-gradient", drawn="noise", value="smooth-gap")
H = Operator("h", backward="subgradient", value="penalty-gap")
COMPONENT = Operator("f_i", backward="component-gradient")  # the one that a sample has drawn
COMPRESSOR = Operator("C", drawn="compression-error")
CONTRACTOR = Operator("T", drawn="contraction-error", biased=True)
NODES = Operator("f_i", forward="node-gradient", backward="node-implicit-gradient", nodewise=True, spreads=True)
MEAN = Operator("mean", forward="mean", nodewise=True)
GOSSIP = Operator("W", forward="gossip", nodewise=True)
NODE_NOISE = Operator("N", drawn="node-noise", nodewise=True, spreads=True)
# What each stands for when it is given a family: every node then has a draw of its own.
AT_EACH_NODE = {o: o._replace(drawn=f"node-{o.drawn}", nodewise=True, spreads=True) for o in (COMPRESSOR, CONTRACTOR)}
# The error of a mask is measured from the share of its vector that it keeps on average.
CHOSEN_NODES = Operator("S", drawn="choice-error", nodewise=True, spreads=True)
TOSSED_NODES = Operator("S", drawn="coin-error", nodewise=True, spreads=True)
COORDINATES = Operator("S", drawn="coordinate-error", nodewise=True)
MASKS = {"nodes": CHOSEN_NODES, "coins": TOSSED_NODES, "coordinates": COORDINATES}
# These are never called. Among the operators of a problem, they say which gaps are not negative.
CONVEX_NODES, NONCONVEX_F = Operator("convex f_i"), Operator("nonconvex f")
# These two read the piece of state that an operation names: a vector, or a table's mean or a drawn entry.
STATE = Operator("state", forward="state")
TABLE = Operator("table", forward="table-mean", drawn="table-noise")


def unsupported(operator: Operator, shape: object) -> InputError:
    what = f"{getattr(shape, 'value', shape)} operation of {operator.symbol}"
    return InputError(f"the method uses a {what}, which cannot be carried out here")


class Linear(Protocol):
    """All that an update can do with a vector."""

    def __add__(self, other: Self, /) -> Self: ...
    def __sub__(self, other: Self, /) -> Self: ...
    def __mul__(self, factor: Number, /) -> Self: ...
    def __rmul__(self, factor: Number, /) -> Self: ...


class Gradients(Generic[V]):
    """The problem, or one draw from it: for f, the mean of the components in a sample."""

    def gradient(self, block: str, at: tuple[V, ...]) -> V:
        return self.apply(F, block, at)

    def apply(self, operator: Operator, block: str, at: tuple[V, ...]) -> V:
        if operator != F:
            raise unsupported(operator, "forward or drawn")
        return self.gradient(block, at)

    def backward(self, operator: Operator, block: str, point: V, step: Number) -> V:
        raise unsupported(operator, Shape.BACKWARD)

    def masked(self, operator: Operator, vector: V, share: Number) -> V:
        raise unsupported(operator, Shape.DRAWN)

    def resolvent(self, x: V, step: Number) -> V:
        """For a sample, the prox of its component: the u with u = x − step·∇f_i(u)."""
        return self.backward(COMPONENT, "x", x, step)

    def own_gradient(self, block: str, at: tuple[V, ...]) -> V:
        """The gradient of a sample, even at the result of its own prox, where its mean is no gradient of f."""
        return self.gradient(block, at)

    def grad(self, x: V) -> V:
        return self.apply(F, "x", (x,))

    def grad_x(self, x: V, y: V) -> V:
        return self.apply(F, "x", (x, y))

    def grad_y(self, x: V, y: V) -> V:
        return self.apply(F, "y", (x, y))


class Proximal(Gradients[V]):
    """The problem is min f + h, or the game f + h_x − h_y. Where there is no h, each prox is the identity."""

    def proximal(self, block: str, point: V, step: Number) -> V:
        """The u that minimises step·h(u) + ‖u − point‖²/2."""
        return self.backward(H, block, point, step)

    def backward(self, operator: Operator, block: str, point: V, step: Number) -> V:
        if operator != H:
            raise unsupported(operator, Shape.BACKWARD)
        return self.proximal(block, point, step)

    def prox(self, x: V, step: Number) -> V:
        return self.backward(H, "x", x, step)

    prox_x = prox

    def resolvent(self, x: V, step: Number) -> V:
        """The prox of f itself: a minimiser u of step·f(u) + ‖u − x‖²/2, so that u = x − step·∇f(u)."""
        return self.backward(F, "x", x, step)

    def prox_y(self, y: V, step: Number) -> V:
        return self.backward(H, "y", y, step)

    def grads(self, x: V) -> V:
        """The family of the ∇f_i, each at its own node's x."""
        return self.apply(NODES, "x", (x,))

    def proxes(self, x: V, step: Number) -> V:
        """The family u with u_i = x_i − step·∇f_i(u_i)."""
        return self.backward(NODES, "x", x, step)

    def mean(self, family: V) -> V:
        return self.apply(MEAN, "x", (family,))

    def mix(self, family: V) -> V:
        """One round of gossip: each node takes a weighted mean of its neighbours' vectors."""
        return self.apply(GOSSIP, "x", (family,))


class Named:
    """A named function, operator or linear map, as an update, a term or a rule calls it on the oracle `f`."""

    def __init__(self, f: Any, operator: Operator, can_be_called: bool = True) -> None:
        self._f, self._operator, self._can_be_called = f, operator, can_be_called

    def vector(self, x: Any) -> Any:
        """What it adds to the sum that vanishes at a solution."""
        return self._f.apply(self._operator, "x", (x,))

    def __call__(self, x: Any) -> Any:
        if not self._can_be_called:
            raise InputError(f"{self._operator.symbol} may have several values at a point, so a term cannot call it")
        return x - self.vector(x) if self._operator.role is Role.MAP else self.vector(x)

    grad = __call__

    def prox(self, x: Any, step: Any) -> Any:
        """The u with u + step·vector(u) = x."""
        return self._f.backward(self._operator, "x", x, step)

    resolvent = prox

    def conjugate_prox(self, y: Any, step: Any) -> Any:
        """That of the conjugate function, or of the inverse operator, by Moreau's identity."""
        return y - self.prox(y / step, step**-1) * step

    def T(self, y: Any) -> Any:
        if self._operator.role is not Role.LINEAR:
            raise InputError("only a LinearMap has a transpose")
        return self._f.apply(adjoint_of(self._operator), "x", (y,))


def adjoint_of(linear: Operator) -> Operator:
    return Operator(f"{linear.symbol}.T", forward=f"{linear.symbol}.transposed", role=Role.ADJOINT)


class Oracle(Proximal[V]):
    """The `f` of an update."""

    def sample(self) -> Gradients[V]:
        raise NotImplementedError

    def coin(self, p: Number) -> bool:
        raise NotImplementedError

    def compress(self, v: V) -> V:
        """A random vector whose mean is v. Each call makes a draw of its own."""
        return self.sample().apply(COMPRESSOR, "x", (v,))

    def contract(self, v: V) -> V:
        """A vector that is nearer to v than zero is, such as its largest coordinates. It need not be unbiased."""
        return self.sample().apply(CONTRACTOR, "x", (v,))

    def noisy(self, v: V) -> V:
        """With noise of mean zero, which each node draws on its own."""
        return self.sample().apply(NODE_NOISE, "x", (v,))

    def mask(self, share: Number, over: str = "nodes") -> Callable[[V], V]:
        """One draw of a projection that keeps that share of the nodes or of the coordinates, and zeroes the rest."""
        if over not in MASKS:
            raise InputError(f"a mask is over {' or '.join(map(repr, MASKS))}")
        draw = self.sample()
        return lambda v: draw.masked(MASKS[over], v, share)


class Stored(Protocol[V]):
    """A table of gradients, as an update sees it."""

    def __getitem__(self, fi: Gradients[V], /) -> V: ...
    def mean(self) -> V: ...
    def store(self, fi: Gradients[V], /, *at: V) -> Stored[V]: ...
