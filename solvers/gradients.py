"""A problem's gradients by block, so that one piece of code serves minimisation and minimax."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeVar

from lyapunov.language.oracle import Oracle

from .problems.base import Array, Index, Problem

# One array for each block: (x,) or (x, y).
Point = tuple[Array, ...]
Part = TypeVar("Part")
Known = list[tuple[str, tuple[Any, ...], Any]]  # what was asked, at which vectors, and the answer


def part(point: tuple[Part, ...], block: str) -> Part:
    return point["xy".index(block)]


def full_gradient(problem: Problem, block: str, at: Point) -> Array:
    return getattr(problem, _name(block, at))(*at)


def component_gradient(problem: Problem, block: str, rows: Index, at: Point) -> Array:
    return getattr(problem, f"component_{_name(block, at)}")(rows, *at)


def _name(block: str, at: Point) -> str:
    return "grad" if len(at) == 1 else f"grad_{block}"


def recall(known: Known, name: str, function: Callable[..., Part], *at: object) -> Part:
    """The function's value at these very vectors, which is computed only the first time."""
    for its_name, its_point, answer in known:
        if its_name == name and all(map(operator.is_, at, its_point)):
            return answer
    known.append((name, at, function(*at)))
    return known[-1][2]


class ArrayOracle(Oracle[Array]):
    """A problem's full gradients and its prox. Each gradient is kept, since it costs a pass over the data."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.known: Known = []

    def gradient(self, block: str, at: Point) -> Array:
        return recall(self.known, block, lambda *at: full_gradient(self.problem, block, at), *at)

    def proximal(self, block: str, point: Array, step: Any) -> Array:
        penalty = self.problem.penalty
        return point if penalty is None or block != "x" else penalty.prox(point, float(step))
