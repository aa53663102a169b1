"""What the compiled loops have in common."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from .. import costs
from ..errors import InputError, whole
from ..problems.base import Array, Problem
from ..runner import Parameters, Runner, Seed
from .models import Model, model_of

# A call into compiled code, which Ctrl-C cannot interrupt, does about this many multiplications at most.
CHUNK_WORK = 2e7
CHUNK_DRAWS = 2**15


class CompiledLoop(Runner):
    # Exact types: a subclass may change a gradient that the compiled code has built in.
    problems: tuple[type, ...]

    def __init__(self, problem: Problem, parameters: Parameters, seed: Seed = 0) -> None:
        if not self.supports(problem):
            wanted = " or ".join(kind.__name__ for kind in self.problems)
            raise InputError(f"{type(self).__name__} runs on {wanted}; use the plain driver for other problems")
        super().__init__(problem, parameters, seed)

    @classmethod
    def supports(cls, problem: Problem, parameters: Parameters | None = None) -> bool:
        """Whether this loop can run the problem and, if they are given, these parameters."""
        return type(problem) in cls.problems

    @classmethod
    def step_nanoseconds(cls, problem: Problem, parameters: Parameters) -> float:
        return whole("batch", parameters.get("batch") or 1) * costs.draw_nanoseconds(problem)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name not in ("_model", "_penalty")}

    def __setstate__(self, attributes: dict[str, object]) -> None:
        # joblib hands large arrays to its workers as read-only maps, and the kernels write in place.
        vars(self).update({name: _writable(value) for name, value in attributes.items()})

    @cached_property
    def _model(self) -> Model:
        return model_of(self.problem)

    @cached_property
    def _penalty(self) -> Array:
        """The l1 weights and the two bounds, as rows."""
        penalty = self.problem.penalty
        return np.empty((3, 0)) if penalty is None else np.stack([penalty.l1, penalty.lower, penalty.upper])

    def _set_chunk(self, step_work: float) -> None:
        # Looking for divergence reads the whole iterate, so a long iterate needs long chunks.
        draws = max(CHUNK_DRAWS, sum(costs.widths(self.problem)))
        self._chunk = max(1, int(min(CHUNK_WORK / max(step_work, 1), draws) / self.batch))


def _writable(value: object) -> object:
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(_writable, value))
    return np.array(value) if isinstance(value, np.ndarray) else value
