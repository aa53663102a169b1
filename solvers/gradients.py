"""A problem's gradients by block, so that one piece of code serves minimisation and minimax."""

from __future__ import annotations

from typing import TypeVar

from .problems.base import Array, Index, Problem

# One array for each block: (x,) or (x, y).
Point = tuple[Array, ...]
Part = TypeVar("Part")


def part(point: tuple[Part, ...], block: str) -> Part:
    return point["xy".index(block)]


def full_gradient(problem: Problem, block: str, at: Point) -> Array:
    return getattr(problem, _name(block, at))(*at)


def component_gradient(problem: Problem, block: str, rows: Index, at: Point) -> Array:
    return getattr(problem, f"component_{_name(block, at)}")(rows, *at)


def _name(block: str, at: Point) -> str:
    return "grad" if len(at) == 1 else f"grad_{block}"
