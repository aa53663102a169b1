"""What every problem offers to the runners and to whoever certifies or checks a run."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

from ..arrays import Array, Index
from ..units import Solution, Units
from .penalty import Penalty
from .widening import up

if TYPE_CHECKING:
    from .parts import DeclaredPart

__all__ = ["BLOCK_CONSTANTS", "Array", "Constants", "Index", "Minimax", "Minimisation", "Pair", "Problem"]

BLOCK_CONSTANTS = ("mu_g", "mu_y", "L_g", "L_xx", "L_xy", "L_yy", "v_xx", "v_xy", "v_yx", "v_yy")
QUADRATURE_POINTS = 12
ENVELOPE_ACCURACY, MAX_ENVELOPE_STEPS = 1e-13, 100_000

Constants = dict[str, Fraction]
Pair = tuple[Array, Array]
Point = TypeVar("Point", Array, Pair)


class Problem(ABC, Generic[Point]):
    """The mean of n components. Where a method takes an index i, an array of indices gives the mean over them.

    Component i is drawn with probability `chances[i]`, or uniformly if that is None. The components' gradients are
    scaled so that a draw is unbiased either way.
    """

    kind: str
    n: int
    objective: str
    start: Point
    provenance: Mapping[str, str] = {"constants": "measured", "optimum": "computed"}
    units = Units()
    sampling = "uniform"
    chances: Array | None = None
    entries: int | None = None  # How many numbers a full gradient reads, where that is known.
    penalty: Penalty | None = None
    parts: Mapping[str, DeclaredPart] = {}  # by name, where the problem is a sum of such
    outputs = 1  # How many coefficients a column of the data has in x: one for each class of a multinomial model.

    if TYPE_CHECKING:
        # Subclasses compute these on first use.
        @cached_property
        def optimum(self) -> Point: ...

        @cached_property
        def noise(self) -> Constants | None: ...

    @property
    def composite(self) -> bool:
        """Whether the objective is f + h, with a non-smooth h that methods reach through its prox."""
        return self.penalty is not None

    @cached_property
    def strong_convexity(self) -> Fraction | None:
        """A μ for f, which is 0 if f is only convex."""
        return None

    @cached_property
    def noise_at_optimum(self) -> Fraction | None:
        """A bound on the variance of a sampled gradient at the minimiser."""
        return None

    @property
    def spectrum(self) -> Constants | None:
        """For a quadratic problem, bounds on its non-zero eigenvalues and on the size of a drawn component."""
        return None

    def points(self, point: Array | tuple[Array, ...]) -> tuple[Array, ...]:
        """A start or an optimum as one array per block."""
        return (np.asarray(point),)

    def spot_check(self, before: tuple[Array, ...], after: tuple[Array, ...]) -> None:
        """Raise InputError if two points of a run contradict a declared constant. Measured ones need no check."""

    def notes(self) -> list[str]:
        """What measuring the data showed, and a user should know."""
        return []

    def in_user_units(self, x: Array) -> Solution:
        """The coefficients by column name, and the intercept, for the data as it was before scaling."""
        return self.units.restore(x)

    def quality(self, x: Array) -> dict[str, float]:
        """The mean `loss`, without penalties and in the units of the data, and any `accuracy` or `r2`, by weight."""
        return {}


class Minimisation(Problem[Array]):
    """min f + h. `value` and the gradients are those of the smooth part f; the optimum and the gap are of the sum."""

    kind = "minimise"
    ridge = Fraction(0)

    if TYPE_CHECKING:

        @cached_property
        def component_smoothness(self) -> Fraction: ...

        @cached_property
        def smoothness(self) -> Fraction: ...

        @cached_property
        def component_strong_convexity(self) -> Fraction | None: ...

    @abstractmethod
    def value(self, x: Array) -> float: ...

    @abstractmethod
    def grad(self, x: Array) -> Array: ...

    @abstractmethod
    def component_grad(self, i: Index, x: Array) -> Array: ...

    @abstractmethod
    def gap(self, x: Array) -> float:
        """How far f + h is above its minimum. It is the sum of the next two."""

    def smooth_gap(self, x: Array) -> float:
        """f(x) − f(x*) − ⟨∇f(x*), x − x*⟩."""
        return self.gap(x)

    def penalty_gap(self, x: Array) -> float:
        """h(x) − h(x*) + ⟨∇f(x*), x − x*⟩."""
        return 0.0

    def prox(self, v: Array, step: float) -> Array:
        """The minimiser of step·h(x) + ‖x − v‖²/2."""
        return v if self.penalty is None else self.penalty.prox(v, step)

    def stationarity(self, x: Array) -> float:
        """The length of the shortest subgradient of f + h. It is zero only at a minimiser."""
        gradient = self.grad(x)
        return float(np.linalg.norm(gradient if self.penalty is None else self.penalty.least_subgradient(x, gradient)))

    def variance(self, a: Array, b: Array) -> float:
        """The variance of ∇f_i(a) − ∇f_i(b) over one draw of i."""
        changes = [self.component_grad(i, a) - self.component_grad(i, b) for i in range(self.n)]
        return float(np.var(changes, axis=0).sum())

    def node_grads(self, x: Array) -> Array:
        """A row for each component: its gradient at its own row of x, or at x if that is one vector."""
        return np.array([self.component_grad(i, x if x.ndim == 1 else x[i]) for i in range(self.n)])

    def node_gap(self, x: Array) -> float:
        """The mean of each f_i less its tangent at the optimum. It is the integral of the slope along the way there."""
        offset, first = np.asarray(x) - self.optimum, self.node_grads(self.optimum)
        places, weights = np.polynomial.legendre.leggauss(QUADRATURE_POINTS)
        slopes = [np.sum((self.node_grads(self.optimum + (1 + t) / 2 * offset) - first) * offset) for t in places]
        return float(weights @ slopes / (2 * self.n))

    def quality(self, x: Array) -> dict[str, float]:
        return {"loss": self.value(x)}

    @cached_property
    def noise_at_optimum(self) -> Fraction | None:
        return self.noise["sigma2"] if self.noise else None

    def require_minimiser(self) -> None:
        """Raise InputError if the data shows that the minimum is not attained."""


class Minimax(Problem[Pair]):
    """min over x of max over y. `start` and `optimum` are pairs (x, y).

    `chances` is the law of the component whose gradient in x is taken. For the gradient in y it is always uniform.
    """

    kind = "minimax"

    if TYPE_CHECKING:

        @cached_property
        def constants(self) -> Constants: ...

    def points(self, point: Array | tuple[Array, ...]) -> tuple[Array, ...]:
        return tuple(point)

    @abstractmethod
    def value(self, x: Array, y: Array) -> float: ...

    @abstractmethod
    def grad_x(self, x: Array, y: Array) -> Array: ...

    @abstractmethod
    def grad_y(self, x: Array, y: Array) -> Array: ...

    @abstractmethod
    def component_grad_x(self, i: Index, x: Array, y: Array) -> Array: ...

    @abstractmethod
    def component_grad_y(self, i: Index, x: Array, y: Array) -> Array: ...

    @abstractmethod
    def best_response(self, x: Array) -> Array:
        """A y that maximises f(x, ·)."""

    @abstractmethod
    def primal_gap(self, x: Array) -> float:
        """A = g(x) − min g, where g(x) = max_y f(x, y)."""

    @abstractmethod
    def dual_gap(self, x: Array, y: Array) -> float:
        """B = g(x) − f(x, y)."""

    def gap(self, x: Array, y: Array) -> float:
        return self.primal_gap(x) + self.dual_gap(x, y)

    def stationarity(self, x: Array, y: Array) -> float:
        """The length of the gradient."""
        return float(np.linalg.norm(np.concatenate([self.grad_x(x, y), self.grad_y(x, y)])))

    @property
    def monotonicity(self) -> Fraction | None:
        """A μ ≥ 0 for which f is μ-strongly convex in x and μ-strongly concave in y, if one is known."""
        return None

    def lipschitz_constant(self, *, of_components: bool) -> Fraction:
        """One L for the whole gradient of f and, if asked, for each block of the components' in mean square."""
        c = self.constants
        of_mean = max(c["L_xx"], c["L_yy"]) + c["L_xy"]
        variance = max(c["v_xx"], c["v_xy"], c["v_yx"], c["v_yy"])
        return up(math.sqrt(of_mean**2 + variance) if of_components else of_mean)

    def primal_grad(self, x: Array) -> Array:
        """∇g(x)."""
        return self.grad_x(x, self.best_response(x))

    def envelope_gap(self, z: Array, tau: float) -> float:
        """P(z) − min g, where P is the Moreau envelope of g.

        With K = f + ‖x − z‖²/(2τ), the next two are P − min_x K and K − min_x K.
        """
        x = self._prox_of(self.primal_grad, float(self.constants["L_g"]), z, tau)
        return self.primal_gap(x) + float((x - z) @ (x - z)) / (2 * tau)

    def envelope_dual_gap(self, z: Array, y: Array, tau: float) -> float:
        return self.envelope_gap(z, tau) - self._height(z, y, self._response(z, y, tau), tau)

    def envelope_inner_gap(self, z: Array, y: Array, x: Array, tau: float) -> float:
        return self._height(z, y, x, tau) - self._height(z, y, self._response(z, y, tau), tau)

    def _height(self, z: Array, y: Array, x: Array, tau: float) -> float:
        """K − min g."""
        return self.primal_gap(x) - self.dual_gap(x, y) + float((x - z) @ (x - z)) / (2 * tau)

    def _response(self, z: Array, y: Array, tau: float) -> Array:
        """The x that minimises K."""
        return self._prox_of(lambda x: self.grad_x(x, y), float(self.constants["L_xx"]), z, tau)

    def _prox_of(self, slope: Callable[[Array], Array], smoothness: float, z: Array, tau: float) -> Array:
        """The function with that slope, plus ‖x − z‖²/(2τ), is strongly convex, so gradient descent minimises it."""
        low, high, x = 1 / tau - float(self.constants["L_xx"]), 1 / tau + smoothness, z
        steps = math.ceil(math.log(ENVELOPE_ACCURACY) / math.log((high - low) / (high + low)))
        for _ in range(min(MAX_ENVELOPE_STEPS, steps)):
            x = x - (slope(x) + (x - z) / tau) * (2 / (low + high))
        return x
