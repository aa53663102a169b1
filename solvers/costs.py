"""Rough times on one core of a modest server, from the size of a problem. They let a run be planned without a clock."""

from __future__ import annotations

from .problems.base import Problem

# One call from Python into numpy, a user's function or a compiled loop, with the work that surrounds it.
PYTHON_CALL = 20_000
# Past this many entries the data has left the nearer caches, and a random row takes longer to arrive.
CACHED_ENTRIES = 100_000
# Likewise for a method's vectors.
CACHED_WIDTH = 10_000


def widths(problem: Problem) -> list[int]:
    """The length of each block."""
    return [len(part) for part in problem.points(problem.start)]


def gradient_nanoseconds(problem: Problem) -> float:
    """For one component."""
    if problem.entries is None:
        return PYTHON_CALL
    entries, width = problem.entries / problem.n, widths(problem)[0]
    if entries >= width:
        return 10 + 1.2 * entries
    return 10 + (3 if width < CACHED_WIDTH else 5) * entries  # A sparse row jumps about in the vectors.


def draw_nanoseconds(problem: Problem) -> float:
    """For drawing a component, and waiting for its row."""
    return 40 if (problem.entries or 0) < CACHED_ENTRIES else 180


def measure_nanoseconds(problem: Problem) -> float:
    """For a gap or a full gradient in numpy, where the loss takes many operations on vectors of length n."""
    return 2 * PYTHON_CALL + problem.n * (gradient_nanoseconds(problem) + 40) + 2 * sum(widths(problem))
