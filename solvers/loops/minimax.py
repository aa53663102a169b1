"""VR-AGDA and stochastic AGDA on robust least squares and on the sin² problem."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..problems.base import Array
from ..problems.nonconvex import NonconvexPL
from ..problems.robust import RobustLeastSquares
from . import minimax_kernels as kernels
from .compiled import CompiledLoop, layout


class MinimaxLoop(CompiledLoop):
    problems = (RobustLeastSquares, NonconvexPL)

    def __init__(self, problem: Any, parameters: Mapping[str, Any], seed: Any = 0) -> None:
        super().__init__(problem, parameters, seed)
        self._alpha, self._beta = self._step_size("alpha"), self._step_size("beta")
        self._robust = isinstance(problem, RobustLeastSquares)
        self._x, self._y = (part.copy() for part in problem.start)
        snapshot_work = problem.rows.size / self.epoch_length if self._robust and self.epoch_length else 0
        self._set_chunk(len(self._x) + snapshot_work)

    @property
    def _model(self) -> tuple[Any, ...]:
        problem = self.problem
        return (layout(problem.rows), problem.targets, float(problem.rho)) if self._robust else (problem.a, problem.b)


class VrAgda(MinimaxLoop):
    """Parameters alpha, beta and N, and optionally T and batch."""

    loop = "epochs"
    _spans_epochs = True

    def __init__(self, problem: Any, parameters: Mapping[str, Any], seed: Any = 0) -> None:
        super().__init__(problem, parameters, seed)
        self._dx, self._full_x = np.zeros((2, len(self._x)))
        self._dy, self._full_y = np.zeros((2, len(self._y)))

    @property
    def state(self) -> dict[str, Any]:
        x, y = self._point()
        return {"x": x, "y": y, "x_snap": self._x.copy(), "y_snap": self._y.copy()}

    def _point(self) -> tuple[Array, ...]:
        return self._x + self._dx, self._y + self._dy + self._position * self._beta * self._full_y

    def _take(self, count: int) -> None:
        model, position, length = self._model, self._position, self.epoch_length
        if self._robust:
            model = (*model, layout(self.problem.columns))
        state = self._x, self._y, self._dx, self._dy, self._full_x, self._full_y
        take = kernels.robust_vr if self._robust else kernels.sine_vr
        take(model, state, self._draw(count, 2), position, length, self._alpha, self._beta)
        snapshots = (position + count - 1) // length - (position - 1) // length
        self._work += 2 * snapshots * self.problem.n + 4 * count * self.batch

    def _restart(self, point: tuple[Array, ...]) -> None:
        self._x[:], self._y[:] = point


class StochasticAgda(MinimaxLoop):
    """Parameters alpha and beta, and optionally decay and batch."""

    loop = "steps"

    @property
    def state(self) -> dict[str, Any]:
        return dict(zip("xy", self._point(), strict=True))

    def _point(self) -> tuple[Array, ...]:
        return self._x.copy(), self._y.copy()

    def _take(self, count: int) -> None:
        scales = self._scale(np.arange(self.steps, self.steps + count))
        take = kernels.robust_stochastic if self._robust else kernels.sine_stochastic
        take(self._model, self._x, self._y, self._draw(count, 2), self._alpha * scales, self._beta * scales)
        self._work += 2 * count * self.batch
