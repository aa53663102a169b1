"""What the compiled loops have in common."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import InputError
from ..problems.base import Problem
from ..runner import Runner

# A call into compiled code, which Ctrl-C cannot interrupt, does about this many multiplications at most.
CHUNK_WORK = 2e7
CHUNK_DRAWS = 2**15


class CompiledLoop(Runner):
    # Exact types: a subclass may change a gradient that the compiled code has built in.
    problems: tuple[type, ...]
    problem: Any

    def __init__(self, problem: Problem, parameters: Mapping[str, Any], seed: Any = 0) -> None:
        if not self.supports(problem):
            wanted = " or ".join(kind.__name__ for kind in self.problems)
            raise InputError(f"{type(self).__name__} runs on {wanted}; use the plain driver for other problems")
        super().__init__(problem, parameters, seed)

    @classmethod
    def supports(cls, problem: Problem, parameters: Mapping[str, Any] | None = None) -> bool:
        """Whether this loop can run the problem and, if they are given, these parameters."""
        return type(problem) in cls.problems

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        # joblib hands large arrays to its workers as read-only maps, and the kernels write in place.
        vars(self).update({name: np.array(v) if isinstance(v, np.ndarray) else v for name, v in attributes.items()})

    def _set_chunk(self, step_work: float) -> None:
        # Looking for divergence reads the whole iterate, so a long iterate needs long chunks.
        draws = max(CHUNK_DRAWS, sum(map(len, self.problem.points(self.problem.start))))
        self._chunk = max(1, int(min(CHUNK_WORK / max(step_work, 1), draws) / self.batch))


def layout(matrix: Any) -> Any:
    """Rows as the kernels take them. Unsigned indices spare numba its test for negative ones."""
    if not sparse.issparse(matrix):
        return matrix
    starts, columns = (part.astype(np.int32, copy=False).view(np.uint32) for part in (matrix.indptr, matrix.indices))
    return starts, columns, matrix.data
