"""The rules about the Moreau envelope of a game, in the notation of kernel/envelope.py.

The least curvature of K in x is m = 1/τ − L_xx, which is positive. A point whose name begins with z is in block x.
"""

from functools import partial

from ..kernel.algebra import Form, Vector, squared
from ..kernel.views import Analysis
from ..language.numbers import Number
from .rules import Constants, Sides, both_ways, rule
from .setting import Assumption


def _curvature(f: Analysis, k: Constants) -> Number:
    return 1 / f.envelope.tau - k.L_xx


def _lower(f: Analysis, z: Vector, y: Vector) -> Form:
    """Ψ − min g."""
    return f.envelope.gap(z) - f.envelope.dual_gap(z, y)


def _payoff(f: Analysis, z: Vector, y: Vector, x: Vector) -> Form:
    """f − min g."""
    return _lower(f, z, y) + f.envelope.inner_gap(z, y, x) - squared(x - z) / (2 * f.envelope.tau)


def _apart(f: Analysis, k: Constants, z: Vector, y: Vector) -> Form:
    return _curvature(f, k) * squared(f.envelope.response(z, y) - f.envelope.prox(z)) / 2


def _inner(f: Analysis, k: Constants, z: Vector, y: Vector, x: Vector) -> tuple[Form, Form]:
    """What interpolation gives K between x and its minimiser; and the slope of K at x, along the way from there."""
    m, offset = _curvature(f, k), x - f.envelope.response(z, y)
    slope = f.grad_x(x, y) + (x - z) / f.envelope.tau
    return m * squared(offset) / 2 + squared(slope - m * offset) / (4 * k.L_xx), slope @ offset


@partial(rule, needs=("two-sided-pl",))
def envelope_pl(f: Analysis, k: Constants, z: Vector) -> Sides:
    """This is the PL inequality of g at the prox of z, where its gradient is that of P."""
    return 2 * f.envelope.gap(z), (1 / k.mu_g + f.envelope.tau) * squared(f.envelope.grad(z))


@rule
def envelope_gradient_bound(f: Analysis, k: Constants, z: Vector) -> Sides:
    """At the prox of z, g is not below its minimum."""
    return f.envelope.tau * squared(f.envelope.grad(z)), 2 * f.envelope.gap(z)


@rule
def envelope_descent(f: Analysis, k: Constants, z1: Vector, z2: Vector) -> Sides:
    """The prox of the first point is a candidate for the second."""
    rise = f.envelope.gap(z2) - f.envelope.gap(z1) - f.envelope.grad(z1) @ (z2 - z1)
    return rise, squared(z2 - z1) / (2 * f.envelope.tau)


@rule
def envelope_growth(f: Analysis, k: Constants, z: Vector, y: Vector) -> Sides:
    """P is at least K at the prox of z, and K is strongly convex in x."""
    return _apart(f, k, z, y), f.envelope.dual_gap(z, y)


@rule
def envelope_dual_pl(f: Analysis, k: Constants, z: Vector, y: Vector) -> Sides:
    """The maximum of K over y is strongly convex in x; then use the PL inequality in y at the response."""
    slope = f.grad_y(f.envelope.response(z, y), y)
    return 2 * k.mu_y * (f.envelope.dual_gap(z, y) + _apart(f, k, z, y)), squared(slope)


@rule
def envelope_ascent(f: Analysis, k: Constants, z1: Vector, y1: Vector, z2: Vector, y2: Vector) -> Sides:
    """Expand f by blocks at the first response. Young's inequality, with half of the curvature of K for each of the two
    products, leaves a bound for every x.
    """
    tau, m, response = f.envelope.tau, _curvature(f, k), f.envelope.response(z1, y1)
    linear = f.grad_y(response, y1) @ (y2 - y1) + (z1 - response) @ (z2 - z1) / tau
    curved = (k.L_yy / 2 + k.L_xy**2 / m) * squared(y2 - y1) + (1 / tau + k.L_xx) / (2 * tau * m) * squared(z2 - z1)
    return _lower(f, z1, y1) - _lower(f, z2, y2) + linear, curved


@rule
def envelope_response(f: Analysis, k: Constants, z: Vector, y: Vector, x: Vector) -> Sides:
    """The gradient in y is Lipschitz in x, between x and the response."""
    response = f.envelope.response(z, y)
    return squared(f.grad_y(x, y) - f.grad_y(response, y)), k.L_xy**2 * squared(x - response)


@rule
def inner_growth(f: Analysis, k: Constants, z: Vector, y: Vector, x: Vector) -> Sides:
    """K is strongly convex and smooth in x. This is interpolation from the response, where it is flat."""
    return _inner(f, k, z, y, x)[0], f.envelope.inner_gap(z, y, x)


@rule
def inner_slope(f: Analysis, k: Constants, z: Vector, y: Vector, x: Vector) -> Sides:
    """K is strongly convex and smooth in x. This is interpolation from x to the response."""
    least, slope = _inner(f, k, z, y, x)
    return least + f.envelope.inner_gap(z, y, x), slope


@rule
def inner_descent(
    f: Analysis, k: Constants, z1: Vector, y1: Vector, x1: Vector, z2: Vector, y2: Vector, x2: Vector
) -> Sides:
    """The function f is smooth in both blocks together, with Young's inequality for the product of the two moves."""
    rise = _payoff(f, z2, y2, x2) - _payoff(f, z1, y1, x1) - f.grad_x(x1, y1) @ (x2 - x1) - f.grad_y(x1, y1) @ (y2 - y1)
    return rise, k.L_xx * squared(x2 - x1) + (k.L_yy + k.L_xy**2 / k.L_xx) * squared(y2 - y1) / 2


@rule
def envelope_payoff(f: Analysis, k: Constants, z: Vector, y: Vector, x: Vector) -> Sides:
    """The two sides are equal, since each is f less the minimum of g."""
    return _payoff(f, z, y, x), f.primal_gap(x) - f.dual_gap(x, y)


def _primal_excess(f: Analysis, z: Vector, x: Vector) -> Form:
    """How far g(x) lies above the tangent at the prox of z."""
    slope = f.envelope.grad(z)
    return f.primal_gap(x) - f.envelope.gap(z) + f.envelope.tau * squared(slope) / 2 - slope @ (x - f.envelope.prox(z))


@rule
def envelope_above(f: Analysis, k: Constants, z: Vector, x: Vector) -> Sides:
    """The function g is smooth, so it lies below a parabola on its tangent at the prox of z."""
    return _primal_excess(f, z, x), k.L_g * squared(x - f.envelope.prox(z)) / 2


@rule
def envelope_below(f: Analysis, k: Constants, z: Vector, x: Vector) -> Sides:
    """As a maximum of functions that are smooth in x, g lies above a parabola under its tangent at the prox of z."""
    return -k.L_xx * squared(x - f.envelope.prox(z)) / 2, _primal_excess(f, z, x)


PAYOFF = both_ways(envelope_payoff)
ENVELOPE = Assumption(
    "extra",
    "the smoothing τ is below 1/L, so that K = f + ‖x − z‖²/(2τ) is strongly convex in x",
    (
        *(envelope_pl, envelope_gradient_bound, envelope_descent, envelope_growth, envelope_dual_pl, envelope_ascent),
        *(envelope_response, inner_growth, inner_slope, inner_descent),
        *(*PAYOFF, envelope_above, envelope_below),
    ),
    per_block="the smoothing τ is below 1/L_xx, so that K = f + ‖x − z‖²/(2τ) is strongly convex in x",
)
