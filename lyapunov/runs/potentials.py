"""A proof's potential, as a function of a run's state."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from solvers import Problem
from solvers.arrays import Array
from solvers.gradients import ArrayOracle, recall

from ..guarantees.claim import Claim
from ..kernel.terms import State, Term, quantity
from ..language.method import Method
from ..language.numbers import Exact
from ..language.oracle import Named, Operator
from ..language.step import StepDescription


class ArrayMeasures(ArrayOracle):
    """A problem as the terms of a potential see it."""

    one = 1.0

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.optimum, self.optima = problem.optimum, problem.points(problem.optimum)
        self._found: dict[tuple[str, bytes], Array] = {}  # the vector of a part at each result of its prox

    def backward(self, operator: Operator, block: str, point: Array, step: Any) -> Array:
        result = super().backward(operator, block, point, step)
        self._found[operator.symbol, result.tobytes()] = (point - result) / float(step)
        return result

    def apply(self, operator: Operator, block: str, at: tuple[Array, ...]) -> Array:
        found = self._found.get((operator.symbol, at[0].tobytes())) if self.problem.parts else None
        return super().apply(operator, block, at) if found is None else found

    def part(self, name: str) -> Named:
        return Named(self, Operator(name))

    def __getattr__(self, name: str) -> Callable[..., object]:
        """The gaps, `primal_grad` and `variance` are the problem's own."""
        function = getattr(self.problem, name)
        return lambda *at, **named: function(*at, **named) if named else recall(self.known, name, function, *at)


def at_start(method: Method, name: str, problem: Problem, others: State | None = None) -> float:
    """A quantity, or a measure of the method's. `others` has any state and numbers that it reads but the iterates."""
    start = dict(zip(method.iterates.values(), problem.points(problem.start), strict=True))
    return float(quantity(method, name)(ArrayMeasures(problem), {**start, **(others or {})}))


Measure = Callable[[ArrayMeasures, State], float]


@dataclass(frozen=True)
class WeightedSum:
    terms: tuple[tuple[float, Term], ...]
    numbers: Mapping[str, float]  # the parameters and constants, which a user's term may take

    def __call__(self, f: ArrayMeasures, state: State) -> float:
        known = {**self.numbers, **state}
        return float(sum(weight * term(f, known) for weight, term in self.terms))


class RunPotential:
    """That of a proof that weighs named terms. Its measures are sent to other processes, so they hold no claim."""

    extra_passes = 0  # passes over the data that one measurement makes, other than through its `f`

    def __init__(self, claim: Claim, problem: Problem) -> None:
        self.claim, self.problem = claim, problem

    def at(self, k: int) -> Measure:
        """R_k, at step k of an epoch. With no epochs, k is 0."""
        return self._weighted(self.claim.weights(k))

    def promised_drop(self, k: int, now: float, f: ArrayMeasures, state: State) -> float:
        """The least value of R_k − E R_(k+1) that the proof shows where R_k is `now`, before any noise is taken off."""
        return self.claim.bounds["gamma"] * now

    def _weighted(self, weights: Mapping[str, Exact | float], step: StepDescription | None = None) -> WeightedSum:
        """`step` is the one that the terms look ahead by, in floats, where it is not the same at every k."""
        claim = self.claim
        terms = claim.read_terms(claim.proof.terms, step or (claim.step.map(float) if claim.trace.lookaheads else None))
        used = tuple((float(weight), terms[name]) for name, weight in weights.items() if weight)
        return WeightedSum(used, {name: float(value) for name, value in claim.numbers.items()})


class OfRecursion(RunPotential):
    def promised_drop(self, k: int, now: float, f: ArrayMeasures, state: State) -> float:
        """For a restart that is γ·V, where V has the weights of the end of an epoch."""
        falling = self.at(self.claim.length)(f, state) if self.claim.guarantee.has_restarts else now
        return super().promised_drop(k, falling, f, state)
