"""Rules for min f, where f = mean_i f_i.

The curvature of f lies between k.m and k.L_f, and that of each component between k.m_i and k.L.
"""

from typing import Any

from ..kernel.algebra import squared
from .rules import Sides, rule


def _excess(f: Any, x1: Any, x2: Any) -> Any:
    """How far f(x1) lies above the tangent at x2."""
    return f.gap(x1) - f.gap(x2) - f.grad(x2) @ (x1 - x2)


def _cocoercive(f: Any, low: Any, high: Any, x1: Any, x2: Any) -> Sides:
    tilted = f.grad(x1) - f.grad(x2) - low * (x1 - x2)
    return squared(tilted), (high - low) * (2 * _excess(f, x1, x2) - low * squared(x1 - x2))


@rule
def descent(f: Any, k: Any, x1: Any, x2: Any) -> Sides:
    """A smooth function lies below a parabola on its tangent."""
    return _excess(f, x1, x2), k.L_f * squared(x1 - x2) / 2


@rule
def gradient_bound(f: Any, k: Any, x: Any) -> Sides:
    """A gradient step on a smooth function cannot go below the minimum."""
    return squared(f.grad(x)), 2 * k.L_f * f.gap(x)


@rule
def interpolation(f: Any, k: Any, x1: Any, x2: Any) -> Sides:
    """Less its least curvature, f is convex and smooth, so its gradient is cocoercive."""
    return _cocoercive(f, k.m, k.L_f, x1, x2)


@rule
def convexity(f: Any, k: Any, x1: Any, x2: Any) -> Sides:
    """A convex function lies above its tangent."""
    return f.gap(x2) - f.gap(x1), f.grad(x2) @ (x2 - x1)


@rule
def pl(f: Any, k: Any, x: Any) -> Sides:
    """This is the PL inequality."""
    return 2 * k.mu * f.gap(x), squared(f.grad(x))


@rule
def component_interpolation(f: Any, k: Any, fi: Any, x1: Any, x2: Any) -> Sides:
    """Less its least curvature, each component has a cocoercive gradient; take the mean over the components."""
    smaller, larger = _cocoercive(f, k.m_i, k.L, x1, x2)
    return smaller + k.batch * squared(fi.grad(x1) - f.grad(x1) - (fi.grad(x2) - f.grad(x2))), larger


@rule
def noise(f: Any, k: Any, fi: Any, x: Any) -> Sides:
    """This is the assumed bound on the variance of a sampled gradient."""
    return k.batch * squared(fi.grad(x) - f.grad(x)), k.sigma2 * f.one + k.v_A * f.gap(x)
