"""What every problem offers to the runners and to whoever certifies or checks a run."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ..data.dataset import Units

Array = np.ndarray
Index = int | np.ndarray
BLOCK_CONSTANTS = ("mu_g", "mu_y", "L_g", "L_xx", "L_xy", "L_yy", "v_xx", "v_xy", "v_yx", "v_yy")


class Problem(ABC):
    """The mean of n components. Where a method takes an index i, an array of indices gives the mean over them."""

    kind: str
    n: int
    objective: str
    start: Any
    provenance: Mapping[str, str] = {"constants": "measured", "optimum": "computed"}
    units: Units | None = None

    def points(self, point: Any) -> tuple[Array, ...]:
        """A start or an optimum as one array per block."""
        return (point,) if self.kind == "minimise" else tuple(point)

    def spot_check(self, before: tuple[Array, ...], after: tuple[Array, ...]) -> None:  # noqa: B027
        """Raise InputError if two points of a run contradict a declared constant. Measured ones need no check."""

    def in_user_units(self, x: Array) -> dict[str, Any]:
        """The coefficients by column name, and the intercept, for the data as it was before scaling."""
        from ..data.dataset import Units

        return (self.units or Units()).restore(x)


class Minimisation(Problem):
    kind = "minimise"
    ridge = Fraction(0)

    if TYPE_CHECKING:
        # Subclasses compute these on first use.
        optimum: Any
        component_smoothness: Any
        smoothness: Any
        strong_convexity: Any
        component_strong_convexity: Any
        noise: Any

    @abstractmethod
    def value(self, x: Array) -> float: ...

    @abstractmethod
    def grad(self, x: Array) -> Array: ...

    @abstractmethod
    def component_grad(self, i: Index, x: Array) -> Array: ...

    @abstractmethod
    def gap(self, x: Array) -> float:
        """f(x) − min f."""


class Minimax(Problem):
    """min over x of max over y. `start` and `optimum` are pairs (x, y)."""

    kind = "minimax"

    if TYPE_CHECKING:
        optimum: Any
        constants: Any
        noise: Any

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

    def primal_grad(self, x: Array) -> Array:
        """∇g(x)."""
        return self.grad_x(x, self.best_response(x))
