"""A problem's gradients by block, so that one piece of code serves minimisation and minimax."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np

from lyapunov.language.oracle import GOSSIP, MEAN, NODES, Gradients, Operator, Oracle

from .problems.base import Array, Index, Minimisation, Problem

# One array for each block: (x,) or (x, y).
Point = tuple[Array, ...]
V = TypeVar("V")
Known = list[tuple[str, tuple[Any, ...], Any]]  # what was asked, at which vectors, and the answer


def part(point: tuple[V, ...], block: str) -> V:
    return point["xy".index(block)]


def gradient_of(problem: Problem, block: str, at: Point, rows: Index | None = None) -> Array:
    """That of the mean of those components, or of all."""
    name = "grad" if len(at) == 1 else f"grad_{block}"
    floats = (np.asarray(vector, dtype=float) for vector in at)  # A Fraction times an array is an array of objects.
    return getattr(problem, name)(*floats) if rows is None else getattr(problem, f"component_{name}")(rows, *floats)


def recall(known: Known, name: str, function: Callable[..., V], *at: object) -> V:
    """The function's value at these very vectors, which is computed only the first time."""
    for its_name, its_point, answer in known:
        if its_name == name and all(map(operator.is_, at, its_point)):
            return answer
    known.append((name, at, function(*at)))
    return known[-1][2]


class ArrayOracle(Oracle[Array]):
    """A problem's full gradients and its prox. Each gradient is kept, since it costs a pass over the data.

    `work` counts component gradients, block by block, and the calls of named parts.
    """

    mixing = 0.0  # the share of a node's deviation from the mean that gossip keeps

    def __init__(self, problem: Problem) -> None:
        self.problem, self.work = problem, 0
        self.known: Known = []

    def apply(self, operator: Operator, block: str, at: Point) -> Array:
        if operator == NODES:
            return recall(self.known, operator.forward, self._at_nodes, *at)
        if operator in (MEAN, GOSSIP):
            mean = at[0].mean() if isinstance(at[0], NodeArray) else at[0]
            return mean if operator == MEAN else mean + (at[0] - mean) * self.mixing
        if operator.symbol in self.problem.parts:
            return self._of_part(operator, "grad", *at)
        return super().apply(operator, block, at)

    def backward(self, operator: Operator, block: str, point: Array, step: Any) -> Array:
        if operator.symbol in self.problem.parts:
            return self._of_part(operator, "prox", point, step)
        return super().backward(operator, block, point, step)

    def gradient(self, block: str, at: Point) -> Array:
        return recall(self.known, block, lambda *at: self.computed(block, at), *at)

    def computed(self, block: str, at: Point, drawn: Mapping[str, Array] | None = None) -> Array:
        """The gradient of the rows that were drawn for that block, or of all."""
        self.work += len(drawn[block]) if drawn else self.problem.n
        return protected(gradient_of(self.problem, block, at, drawn[block] if drawn else None))

    def proximal(self, block: str, point: Array, step: Any) -> Array:
        if self.problem.penalty is not None and block == "x":
            point = self.problem.penalty.prox(np.asarray(point, dtype=float), float(step))
        return protected(point)

    def _at_nodes(self, x: Array) -> Array:
        self.work += self.problem.n
        return family(cast(Minimisation, self.problem).node_grads(np.asarray(x, dtype=float)), self.problem.n)

    def _of_part(self, operator: Operator, name: str, x: Array, *step: Any) -> Array:
        self.work += 1
        return protected(self.problem.parts[operator.symbol].call(name, x, *map(float, step)))


@dataclass
class SampleOracle(Gradients[V]):
    """One draw. With a list as `known`, a gradient that is both used and stored in a table is computed once."""

    compute: Callable[[str, tuple[V, ...], Any], V]
    drawn: Any
    known: Known | None

    def gradient(self, block: str, at: tuple[V, ...]) -> V:
        known = [] if self.known is None else self.known
        return recall(known, block, lambda *at: self.compute(block, at, self.drawn), *at)


class Protected(np.ndarray):
    """An array on which `x -= g` makes a new array, so that it cannot change a snapshot or a cached gradient."""

    __iadd__ = np.ndarray.__add__  # type: ignore[assignment]
    __isub__ = np.ndarray.__sub__  # type: ignore[assignment]
    __imul__ = np.ndarray.__mul__  # type: ignore[assignment]
    __itruediv__ = np.ndarray.__truediv__  # type: ignore[assignment]


class NodeArray(Protected):
    """A row for each node. An inner product is the mean over the nodes."""

    __array_priority__ = 1.0

    def mean(self) -> Array:  # type: ignore[override]
        return protected(np.asarray(self).mean(axis=0))

    def __matmul__(self, other: Array) -> float:  # type: ignore[override]
        return float(np.sum(np.asarray(self) * np.asarray(other)) / len(self))

    def __rmatmul__(self, other: Array) -> float:  # type: ignore[override]
        return self @ other


def family(array: Array, nodes: int) -> Array:
    """A vector is given to every node."""
    if isinstance(array, NodeArray):
        return array
    return np.array(np.broadcast_to(array, (nodes, array.shape[-1])), dtype=float).view(NodeArray)


def protected(array: Array) -> Array:
    """An array that is already protected stays the same object, which is how its gradient is recognised."""
    if isinstance(array, Protected) and array.dtype == float:
        return array
    return np.asarray(array, dtype=float).view(Protected)
