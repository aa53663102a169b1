"""A potential, measured on arrays."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..kernel.terms import State, Term


class ArrayAnalysis:
    """A problem as the terms of a potential see it. The problem has all that they ask for but these two."""

    one = 1.0

    def __init__(self, problem: Any) -> None:
        self._problem = problem

    def __getattr__(self, name: str) -> Any:
        return getattr(self._problem, name)

    def variance(self, a: np.ndarray, b: np.ndarray) -> float:
        """The variance of ∇f_i(a) − ∇f_i(b) over one component i."""
        problem = self._problem
        if hasattr(problem, "slopes"):  # A linear model, whose ridge is the same in every component.
            change = problem.slopes(a) - problem.slopes(b)
            mean = change @ problem.rows / problem.n
            return float(change**2 @ problem.row_norms / problem.n - mean @ mean)
        mean = problem.grad(a) - problem.grad(b)
        centred = (problem.component_grad(i, a) - problem.component_grad(i, b) - mean for i in range(problem.n))
        return float(sum(part @ part for part in centred) / problem.n)


def floats(numbers: Mapping[str, Any]) -> dict[str, float]:
    return {name: float(value) for name, value in numbers.items()}


@dataclass(frozen=True)
class Gauge:
    """Measures the quantity that is reported, and a potential, which with no `weights` is that quantity.

    With `theta` the epochs grow, and the potential is the quantity plus the weighted terms over θ·(epoch length).
    `reported` maps the name of each block's iterate to the state that is the method's answer.
    """

    quantity: Term
    reported: Mapping[str, str]
    parameters: Mapping[str, float]
    terms: Mapping[str, Term] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    theta: float | None = None

    def weigh(self, problem: Any, weights: Mapping[str, Any], state: State) -> float:
        f, known = ArrayAnalysis(problem), {**self.parameters, **state}
        return float(sum(float(weight) * self.terms[name](f, known) for name, weight in weights.items() if weight))

    def answer(self, state: State) -> dict[str, np.ndarray]:
        return {iterate: state[name] for iterate, name in self.reported.items()}

    def quantity_at(self, problem: Any, answer: State) -> float:
        return float(self.quantity(ArrayAnalysis(problem), answer))

    def read(self, runner: Any) -> tuple[float, float]:
        """The potential and the quantity, at the end of a period. Both are infinite after an overflow."""
        state = runner.state
        if not all(np.isfinite(part).all() for part in self.answer(state).values()):
            return np.inf, np.inf
        with np.errstate(over="ignore", invalid="ignore"):
            quantity = self.quantity_at(runner.problem, self.answer(state))
            potential = self.weigh(runner.problem, self.weights, state) if self.weights else quantity
        if self.theta:
            potential = quantity + potential / (self.theta * runner.epoch_length)
        return (potential, quantity) if np.isfinite(potential + quantity) else (np.inf, np.inf)
