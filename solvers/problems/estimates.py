"""Minima and gaps of a function that is known only by its value and gradient."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy import optimize

from ..arrays import Array
from ..errors import InputError

# The relative error allowed to a user's function and to what is estimated from it.
ROUNDING = 1e-9
MAX_POLISHED = 500


def descend(value: Callable[[Array], float], grad: Callable[[Array], Array], start: Array, what: str) -> Array:
    with np.errstate(all="ignore"):
        options = {"ftol": 0, "gtol": 0, "maxiter": 5000, "maxcor": 30}
        x = optimize.minimize(value, start, jac=grad, method="L-BFGS-B", options=options).x
        # Values pin the minimiser down to half the digits. Solving for a zero of the gradient gets the rest.
        method = "hybr" if len(x) <= MAX_POLISHED else "df-sane"
        polished = optimize.root(grad, x, method=method, tol=1e-14).x
        if np.linalg.norm(grad(polished)) < np.linalg.norm(grad(x)):
            x = polished
        scale = max(np.linalg.norm(grad(start)), np.linalg.norm(grad(start + 1)))
        if not np.linalg.norm(grad(x)) <= 1e-6 * scale:
            raise InputError(f"{what} was not found: it may not exist, or the gradient may not match the value")
    return x


def rise(value: Callable[[Array], float], grad: Callable[[Array], Array], low: Array, x: Array) -> float:
    """value(x) − value(low). Where subtracting would lose the digits, Simpson's rule integrates the gradient."""
    floor = value(low)
    difference = value(x) - floor
    if not abs(difference) < 1e-7 * abs(floor):
        return difference
    integral = float((grad(low) + 4 * grad((low + x) / 2) + grad(x)) @ (x - low) / 6)
    return integral if abs(integral - difference) < 1e-13 * abs(floor) else difference
