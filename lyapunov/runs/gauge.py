"""Measures a potential, and the quantity that it bounds, on arrays."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import SupportsFloat, cast

import numpy as np

from solvers import Problem
from solvers.arrays import Array
from solvers.gradients import full_gradient

from ..kernel.terms import State, Term
from ..language.numbers import Number
from ..language.oracle import Proximal


class Measures(Proximal[Array]):
    """A problem as the terms of a potential see it. Each answer is kept, since it costs a pass over the data."""

    one = 1.0

    def __init__(self, problem: Problem) -> None:
        self.problem, self.optimum, self.optima = problem, problem.optimum, problem.points(problem.optimum)
        self._answers: dict[Hashable, tuple[object, tuple[Array, ...]]] = {}

    @property
    def passes(self) -> int:
        return len(self._answers)

    def gradient(self, block: str, at: tuple[Array, ...]) -> Array:
        return cast(Array, self._kept(block, lambda *at: full_gradient(self.problem, block, at), *at))

    def proximal(self, block: str, point: Array, step: Number) -> Array:
        penalty = self.problem.penalty
        return point if penalty is None else penalty.prox(point, float(cast(SupportsFloat, step)))

    def __getattr__(self, name: str) -> Callable[..., object]:
        """The gaps, `primal_grad` and `variance` are the problem's own."""
        return partial(self._kept, name, getattr(self.problem, name))

    def _kept(self, name: str, function: Callable[..., object], *at: Array) -> object:
        key = name, *map(id, at)
        if key not in self._answers:
            self._answers[key] = function(*at), at  # Holding the arrays keeps their ids from being used again.
        return self._answers[key][0]


Measure = Callable[[Measures, State], float]


@dataclass(frozen=True)
class Gauge:
    """With no `potential`, that is the quantity. `reported` maps each iterate to the state that is the answer."""

    problem: Problem
    quantity: Term
    reported: Mapping[str, str]
    potential: Measure | None = None

    def answer(self, state: State) -> dict[str, Array]:
        return {iterate: state[name] for iterate, name in self.reported.items()}

    def read(self, state: State, f: Measures | None = None) -> tuple[float, float]:
        """The potential and the quantity. Both are infinite after an overflow."""
        f, answer = f or Measures(self.problem), self.answer(state)
        if not all(np.isfinite(part).all() for part in answer.values()):
            return math.inf, math.inf
        with np.errstate(over="ignore", invalid="ignore"):
            quantity = float(self.quantity(f, answer))
            potential = self.potential(f, state) if self.potential else quantity
        return (potential, quantity) if math.isfinite(potential + quantity) else (math.inf, math.inf)
