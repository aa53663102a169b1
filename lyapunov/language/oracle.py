"""All that an update can ask of a problem. Symbolic vectors, arrays and printed formulas each implement this."""

from __future__ import annotations

from typing import Generic, Protocol, Self, TypeVar

from .numbers import Number

V = TypeVar("V")


class Linear(Protocol):
    """All that an update can do with a vector."""

    def __add__(self, other: Self, /) -> Self: ...
    def __sub__(self, other: Self, /) -> Self: ...
    def __mul__(self, factor: Number, /) -> Self: ...
    def __rmul__(self, factor: Number, /) -> Self: ...


class Gradients(Generic[V]):
    """The function f, or the mean of the components in one sample."""

    def gradient(self, block: str, at: tuple[V, ...]) -> V:
        raise NotImplementedError

    def grad(self, x: V) -> V:
        return self.gradient("x", (x,))

    def grad_x(self, x: V, y: V) -> V:
        return self.gradient("x", (x, y))

    def grad_y(self, x: V, y: V) -> V:
        return self.gradient("y", (x, y))


class Proximal(Gradients[V]):
    """The problem is min f + h, or the game f + h_x − h_y. Where there is no h, each prox is the identity."""

    def proximal(self, block: str, point: V, step: Number) -> V:
        """The u that minimises step·h(u) + ‖u − point‖²/2."""
        return point

    def prox(self, x: V, step: Number) -> V:
        return self.proximal("x", x, step)

    prox_x = prox

    def prox_y(self, y: V, step: Number) -> V:
        return self.proximal("y", y, step)


class Oracle(Proximal[V]):
    """The `f` of an update."""

    def sample(self) -> Gradients[V]:
        raise NotImplementedError

    def coin(self, p: Number) -> bool:
        raise NotImplementedError


class Stored(Protocol[V]):
    """A table of gradients, as an update sees it."""

    def __getitem__(self, fi: Gradients[V], /) -> V: ...
    def mean(self) -> V: ...
    def store(self, fi: Gradients[V], /, *at: V) -> Stored[V]: ...
