"""A user's own functions. Their constants are declared, not measured, and are spot-checked along each run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import SupportsFloat

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Index, as_vector
from ..errors import InputError, Numeral, exact, whole
from .base import BLOCK_CONSTANTS, Constants, Minimax, Minimisation, Pair
from .estimates import ROUNDING, descend, rise

Function = Callable[..., ArrayLike]
NOISE = ("sigma2", "v_A")
NOISE_MINIMAX = ("sigma2", "v_A", "v_B", "sigma2_y", "v_A_y", "v_B_y")


class DeclaredMinimisation(Minimisation):
    """The mean over i < n of `value(i, x)`, whose gradient is `grad(i, x)`.

    Only what is given is declared. `strong_convexity=0` says that f is convex, and `component_strong_convexity=0` that
    each component is.
    """

    def __init__(
        self,
        value: Function,
        grad: Function,
        *,
        n: int,
        start: ArrayLike,
        component_smoothness: Numeral,
        smoothness: Numeral | None = None,
        strong_convexity: Numeral | None = None,
        component_strong_convexity: Numeral | None = None,
        noise: Mapping[str, Numeral] | None = None,
        optimum: ArrayLike | None = None,
        objective: str = "the mean of the user's functions",
    ) -> None:
        self._value, self._grad, self.n, self.objective = value, grad, whole("n", n), objective
        self.start = as_vector("the start", start)
        largest = self.component_smoothness = exact("component_smoothness", component_smoothness, positive=True)
        self.smoothness = largest if smoothness is None else exact("smoothness", smoothness, positive=True)
        least = component_strong_convexity
        self.component_strong_convexity = None if least is None else exact("component_strong_convexity", least)
        whole_least = least if strong_convexity is None else strong_convexity
        self.strong_convexity = None if whole_least is None else exact("strong_convexity", whole_least)
        if max(self.strong_convexity or 0, self.component_strong_convexity or 0) > min(self.smoothness, largest):
            raise InputError("a strong convexity constant cannot exceed a smoothness constant")
        self.noise = None if noise is None else _exactly(noise, NOISE)
        self.provenance = _provenance({"optimum": optimum})
        if optimum is not None:
            self.optimum = as_vector("the optimum", optimum, len(self.start))

    @cached_property
    def optimum(self) -> Array:
        return descend(self.value, self.grad, self.start, "the minimum")

    def require_minimiser(self) -> None:
        if not self.strong_convexity:
            _ = self.optimum

    def notes(self) -> list[str]:
        if self.strong_convexity is not None or self.provenance["optimum"] == "declared":
            return []
        return ["f is not declared convex, so a run measures gaps from the local minimum that a search found"]

    def value(self, x: Array) -> float:
        return float(_each(self._value, range(self.n), (x,), 1).mean())

    def grad(self, x: Array) -> Array:
        return self.component_grad(np.arange(self.n), x)

    def component_grad(self, i: Index, x: Array) -> Array:
        return _each(self._grad, i, (x,), len(x)).mean(axis=0)

    def gap(self, x: Array) -> float:
        return rise(self.value, self.grad, self.optimum, x)

    def spot_check(self, before: tuple[Array, ...], after: tuple[Array, ...]) -> None:
        (a,), (b,) = before, after
        if not apart(before, after):
            return
        at_a, at_b = (_each(self._grad, range(self.n), point, len(a)) for point in (before, after))
        changes, move, distance = at_b - at_a, b - a, float(np.linalg.norm(b - a))
        slack = ROUNDING * np.linalg.norm(at_b, axis=1).max()
        largest = np.linalg.norm(changes, axis=1).max()
        require_declared("component_smoothness", largest, self.component_smoothness * distance, slack)
        require_declared("smoothness", np.linalg.norm(changes.mean(axis=0)), self.smoothness * distance, slack)
        curving = changes @ move / distance
        if self.strong_convexity is not None:
            require_declared("strong_convexity", self.strong_convexity * distance, curving.mean(), slack)
        if self.component_strong_convexity is not None:
            require_declared(
                "component_strong_convexity", self.component_strong_convexity * distance, curving.min(), slack
            )
        _check_slope(self.value(a), self.value(b), (at_a + at_b).mean(axis=0) @ move / 2, self.smoothness * distance**2)
        gap, gap_slack = self.gap(b), slack * np.linalg.norm(b - self.optimum)
        if gap < -gap_slack and self.provenance["optimum"] == "estimated":
            raise InputError("the run went below the local minimum that a search found; give the problem its `optimum`")
        require_declared("the optimum", 0, gap, gap_slack)
        if self.noise:
            require_declared("noise", _variance(at_b), self.noise["sigma2"] + self.noise["v_A"] * gap, slack**2)


class DeclaredMinimax(Minimax):
    """The mean over i < n of `value(i, x, y)`. `best_response(x)` maximises that mean over y."""

    def __init__(
        self,
        value: Function,
        grad_x: Function,
        grad_y: Function,
        *,
        n: int,
        start: tuple[ArrayLike, ArrayLike],
        constants: Mapping[str, Numeral],
        noise: Mapping[str, Numeral] | None = None,
        optimum: tuple[ArrayLike, ArrayLike] | None = None,
        best_response: Function | None = None,
        objective: str = "min_x max_y of the mean of the user's functions",
    ) -> None:
        self._value, self._grads, self._best_response = value, (grad_x, grad_y), best_response
        self.n, self.objective = whole("n", n), objective
        if len(start) != 2 or (optimum is not None and len(optimum) != 2):
            raise InputError("the start and the optimum of a minimax problem are pairs (x, y)")
        self.start = as_vector("the start", start[0]), as_vector("the start", start[1])
        self.constants = _exactly(constants, BLOCK_CONSTANTS)
        for least, largest in (("mu_g", "L_g"), ("mu_y", "L_yy")):
            if not 0 < self.constants[least] <= self.constants[largest]:
                raise InputError(f"{least} must be positive and at most {largest}")
        self.noise = None if noise is None else _exactly(noise, NOISE_MINIMAX)
        self.provenance = _provenance({"optimum": optimum, "inner maximum": best_response})
        if optimum is not None:
            x, y = (as_vector("the optimum", a, len(b)) for a, b in zip(optimum, self.start, strict=True))
            self.optimum = x, y

    @cached_property
    def optimum(self) -> Pair:
        x = descend(self._primal, self.primal_grad, self.start[0], "the minimum over x")
        return x, self.best_response(x)

    def value(self, x: Array, y: Array) -> float:
        return float(_each(self._value, range(self.n), (x, y), 1).mean())

    def grad_x(self, x: Array, y: Array) -> Array:
        return self.component_grad_x(np.arange(self.n), x, y)

    def grad_y(self, x: Array, y: Array) -> Array:
        return self.component_grad_y(np.arange(self.n), x, y)

    def component_grad_x(self, i: Index, x: Array, y: Array) -> Array:
        return _each(self._grads[0], i, (x, y), len(x)).mean(axis=0)

    def component_grad_y(self, i: Index, x: Array, y: Array) -> Array:
        return _each(self._grads[1], i, (x, y), len(y)).mean(axis=0)

    def best_response(self, x: Array) -> Array:
        if self._best_response:
            return as_vector("the best response", self._best_response(x), len(self.start[1]))
        return descend(*self._inner(x), self.start[1], "the maximum over y")

    def primal_gap(self, x: Array) -> float:
        return rise(self._primal, self.primal_grad, self.optimum[0], x)

    def dual_gap(self, x: Array, y: Array) -> float:
        return rise(*self._inner(x), self.best_response(x), y)

    def _primal(self, x: Array) -> float:
        return self.value(x, self.best_response(x))

    def _inner(self, x: Array) -> tuple[Callable[[Array], float], Callable[[Array], Array]]:
        return (lambda y: -self.value(x, y)), (lambda y: -self.grad_y(x, y))

    def spot_check(self, before: tuple[Array, ...], after: tuple[Array, ...]) -> None:
        if not apart(before, after):
            return
        (x0, y0), (x, y), c, norm = before, after, self.constants, np.linalg.norm
        dx, dy = float(norm(x - x0)), float(norm(y - y0))
        # By way of the corner (x, y0), so that one block moves at a time.
        gx, gy = (
            [_each(grad, range(self.n), point, len(block)) for point in (before, (x, y0), after)]
            for grad, block in zip(self._grads, after, strict=True)
        )
        slack = ROUNDING * max(norm(gx[2], axis=1).max(), norm(gy[2], axis=1).max())
        require_declared("L_xx", norm((gx[1] - gx[0]).mean(axis=0)), c["L_xx"] * dx, slack)
        require_declared("L_xy", norm((gx[2] - gx[1]).mean(axis=0)), c["L_xy"] * dy, slack)
        require_declared("L_yy", norm((gy[2] - gy[1]).mean(axis=0)), c["L_yy"] * dy, slack)
        corner = self.value(x, y0)
        _check_slope(self.value(x0, y0), corner, (gx[0] + gx[1]).mean(axis=0) @ (x - x0) / 2, c["L_xx"] * dx**2)
        _check_slope(corner, self.value(x, y), (gy[1] + gy[2]).mean(axis=0) @ (y - y0) / 2, c["L_yy"] * dy**2)
        slope, primal, dual = self.primal_grad(x), self.primal_gap(x), self.dual_gap(x, y)
        require_declared("the optimum", 0, primal, slack * norm(x - self.optimum[0]))
        require_declared("the best response", 0, dual, slack * norm(y - self.best_response(x)))
        require_declared("L_g", norm(slope - self.primal_grad(x0)), c["L_g"] * dx, slack)
        require_declared("mu_g", np.sqrt(2 * c["mu_g"] * max(primal, 0.0)), norm(slope), slack)
        require_declared("mu_y", np.sqrt(2 * c["mu_y"] * max(dual, 0.0)), norm(gy[2].mean(axis=0)), slack)
        for block, g, suffix in (("x", gx, ""), ("y", gy, "_y")):
            allowed = c[f"v_{block}x"] * dx**2 + c[f"v_{block}y"] * dy**2
            require_declared(f"v_{block}x or v_{block}y", _variance(g[2] - g[0]) ** 0.5, allowed**0.5, slack)
            if self.noise:
                floor, v_a, v_b = (self.noise[name + suffix] for name in NOISE_MINIMAX[:3])
                require_declared("noise", _variance(g[2]), floor + v_a * primal + v_b * dual, slack**2)


def _provenance(given: Mapping[str, object]) -> dict[str, str]:
    return {"constants": "declared"} | {name: "estimated" if given[name] is None else "declared" for name in given}


def _exactly(given: Mapping[str, Numeral], names: tuple[str, ...]) -> Constants:
    if set(given) != set(names):
        raise InputError(f"give exactly {', '.join(names)}; these differ: {sorted(set(given) ^ set(names))}")
    return {name: exact(name, given[name]) for name in names}


def _each(function: Function, indices: Index | range, at: tuple[Array, ...], length: int) -> Array:
    """One row per component."""
    rows = [np.array(function(i, *at), dtype=float).ravel() for i in np.atleast_1d(indices).tolist()]
    if any(len(row) != length for row in rows):
        raise InputError(f"{getattr(function, '__name__', 'a function')} must return {length} numbers for each i")
    return np.array(rows)


def apart(before: tuple[Array, ...], after: tuple[Array, ...]) -> bool:
    """Whether the points differ by more than rounding, and have not blown up."""
    a, b = np.concatenate(before), np.concatenate(after)
    return bool(1e-6 * np.linalg.norm(b) < np.linalg.norm(b - a) < 1e30)


def _variance(rows: Array) -> float:
    return float(rows.var(axis=0).sum())


def require_declared(name: str, smaller: SupportsFloat, larger: SupportsFloat, slack: SupportsFloat) -> None:
    smaller, larger = float(smaller), float(larger)
    if smaller > larger + 1e-6 * abs(larger) + float(slack):
        raise InputError(f"the run contradicts what was declared for {name}: it needs {smaller:.6g} ≤ {larger:.6g}")


def _check_slope(old: float, new: float, predicted: float, curvature: float) -> None:
    """The trapezoid rule is within L·‖move‖²/4 of the change of an L-smooth function."""
    if abs(new - old - predicted) > curvature / 4 + ROUNDING * (abs(old) + abs(new)):
        raise InputError(
            f"the gradient does not match the value: it predicts a change of {predicted:.6g}, not {new - old:.6g}"
        )
