"""SVRG, SVRG++, L-SVRG and SAGA on least squares and logistic regression."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import InputError, exact
from ..problems.base import Array, Problem
from ..problems.linear import LeastSquares, Logistic
from ..tables import SlopeTable
from .compiled import CompiledLoop, layout
from .linear_kernels import fill, take_steps


class LinearLoop(CompiledLoop):
    problems = (LeastSquares, Logistic)
    _stores = False

    def __init__(self, problem: Any, parameters: Mapping[str, Any], seed: Any = 0) -> None:
        super().__init__(problem, parameters, seed)
        if self._decay:
            raise InputError("the compiled loops for minimisation take constant steps; use the plain driver for decay")
        self._eta = self._step_size("eta")
        self._z, self._mean, self._total = problem.start.copy(), *np.zeros((2, len(problem.start)))
        self._slopes, self._scales = np.empty(problem.n), np.array([1.0, 0.0, 0.0, 0.0])
        self._set_snapshot(problem.start.copy())
        self._set_chunk(problem.rows.size / problem.n)

    @classmethod
    def supports(cls, problem: Problem, parameters: Mapping[str, Any] | None = None) -> bool:
        return super().supports(problem) and not (parameters or {}).get("decay")

    @property
    def state(self) -> dict[str, Any]:
        return {"x": self._x(), "x_snap": self._snapshot.copy()}

    @property
    def _model(self) -> tuple[Any, ...]:
        problem = self.problem
        return layout(problem.rows), problem.targets, problem.weights, isinstance(problem, Logistic)

    def _x(self) -> Array:
        return self._scales[0] * self._z + self._scales[1] * self._mean

    def _point(self) -> tuple[Array, ...]:
        return (self._x(),)

    def _set_snapshot(self, snapshot: Array) -> None:
        self._snapshot, self._stale = snapshot, True

    def _refresh(self) -> None:
        """A snapshot's gradient is computed, and counted, when the first step needs it."""
        if self._stale:
            self._hold(self._x())
            fill(self._model, self._snapshot, self._slopes, self._mean)
            self._stale = False
            self._work += self.problem.n

    def _hold(self, x: Array) -> None:
        self._z[:], self._total[:], self._scales[:] = x, 0.0, (1.0, 0.0, 0.0, 0.0)

    def _take(self, count: int) -> None:
        self._refresh()
        state = self._z, self._mean, self._slopes, self._total, self._scales
        ridge, average = float(self.problem.ridge), self.loop == "growing-epochs"
        take_steps(self._model, state, self._draw(count), self._eta, ridge, self._stores, average)
        self._work += count * self.batch * (1 if self._stores else 2)


class Svrg(LinearLoop):
    """Parameters eta and N, and optionally T and batch."""

    loop = "epochs"

    def _end_epoch(self) -> None:
        self._set_snapshot(self._x())

    def _restart(self, point: tuple[Array, ...]) -> None:
        self._hold(point[0])
        self._end_epoch()


class SvrgPlusPlus(LinearLoop):
    """Parameters eta, m0 and growth, and optionally batch."""

    loop = "growing-epochs"

    def _end_epoch(self) -> None:
        total = self._total + self._scales[2] * self._z + self._scales[3] * self._mean
        self._set_snapshot(total / self.epoch_length)


class LSvrg(LinearLoop):
    """Parameters eta and p, and optionally batch."""

    loop = "steps"

    def __init__(self, problem: Any, parameters: Mapping[str, Any], seed: Any = 0) -> None:
        super().__init__(problem, parameters, seed)
        self._p = self._step_size("p")
        if self._p > 1:
            raise InputError(f"p is a probability, so at most 1, not {self._p}")

    @property
    def state(self) -> dict[str, Any]:
        return {"x": self._x(), "w": self._snapshot.copy()}

    def _take(self, count: int) -> None:
        done = 0
        for head in np.flatnonzero(self._coins.random(count) < self._p).tolist():
            if head > done:
                super()._take(head - done)
            old = self._x()
            super()._take(1)
            self._set_snapshot(old)
            done = head + 1
        if count > done:
            super()._take(count - done)


class Saga(LinearLoop):
    """Parameter eta. The table's shift, `ridge`, is the problem's ridge."""

    loop = "steps"
    _stores = True

    def __init__(self, problem: Any, parameters: Mapping[str, Any], seed: Any = 0) -> None:
        super().__init__(problem, parameters, seed)
        if self.batch != 1:
            raise InputError("a method with a table takes no mini-batch")
        if not self.supports(problem, self.parameters):
            raise InputError(f"compiled SAGA shifts its table by the problem's own ridge, {problem.ridge}")
        self._refresh()

    @classmethod
    def supports(cls, problem: Any, parameters: Mapping[str, Any] | None = None) -> bool:
        shift = (parameters or {}).get("ridge")
        return super().supports(problem, parameters) and (
            shift is None or float(exact("ridge", shift)) == float(problem.ridge)
        )

    @property
    def state(self) -> dict[str, Any]:
        return {"x": self._x(), "table": SlopeTable(self.problem, self._slopes.copy(), self._mean.copy())}
