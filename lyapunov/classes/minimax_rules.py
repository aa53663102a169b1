"""Rules for min_x max_y f, with g(x) = max_y f, A = g − min g and B = g − f, so that f − min g = A − B."""

from ..kernel.algebra import Vector, squared
from ..kernel.space import Analysis, Component
from ..kernel.tables import StoredGradients
from .rules import Constants, Sides, rule


@rule
def primal_descent(f: Analysis, k: Constants, x1: Vector, x2: Vector) -> Sides:
    """The function g is smooth, so it lies below a parabola on its tangent."""
    return f.primal_gap(x2) - f.primal_gap(x1) - f.primal_grad(x1) @ (x2 - x1), k.L_g * squared(x2 - x1) / 2


@rule
def x_smooth(f: Analysis, k: Constants, x1: Vector, x2: Vector, y: Vector) -> Sides:
    """The function f is smooth in x, so it lies above a parabola under its tangent."""
    fall = f.primal_gap(x1) - f.dual_gap(x1, y) - (f.primal_gap(x2) - f.dual_gap(x2, y))
    return fall + f.grad_x(x1, y) @ (x2 - x1), k.L_xx * squared(x2 - x1) / 2


@rule
def y_smooth(f: Analysis, k: Constants, x: Vector, y1: Vector, y2: Vector) -> Sides:
    """The function f is smooth in y, so it lies above a parabola under its tangent."""
    return f.dual_gap(x, y2) - f.dual_gap(x, y1) + f.grad_y(x, y1) @ (y2 - y1), k.L_yy * squared(y2 - y1) / 2


@rule
def y_pl(f: Analysis, k: Constants, x: Vector, y: Vector) -> Sides:
    """This is the PL inequality of −f in y."""
    return 2 * k.mu_y * f.dual_gap(x, y), squared(f.grad_y(x, y))


@rule
def primal_pl(f: Analysis, k: Constants, x: Vector) -> Sides:
    """This is the PL inequality of g."""
    return 2 * k.mu_g * f.primal_gap(x), squared(f.primal_grad(x))


@rule
def growth(f: Analysis, k: Constants, x: Vector, y: Vector) -> Sides:
    """PL in y gives quadratic growth, which puts a maximiser near y; there the gradient in x is that of g."""
    return squared(f.grad_x(x, y) - f.primal_grad(x)), 2 * k.L_xy**2 / k.mu_y * f.dual_gap(x, y)


@rule
def lipschitz_xx(f: Analysis, k: Constants, x1: Vector, x2: Vector, y: Vector) -> Sides:
    """The gradient in x is Lipschitz in x."""
    return squared(f.grad_x(x2, y) - f.grad_x(x1, y)), k.L_xx**2 * squared(x2 - x1)


@rule
def lipschitz_xy(f: Analysis, k: Constants, x: Vector, y1: Vector, y2: Vector) -> Sides:
    """The gradient in x is Lipschitz in y."""
    return squared(f.grad_x(x, y2) - f.grad_x(x, y1)), k.L_xy**2 * squared(y2 - y1)


@rule
def lipschitz_yx(f: Analysis, k: Constants, x1: Vector, x2: Vector, y: Vector) -> Sides:
    """The gradient in y is Lipschitz in x, with the same constant as the other way round, by symmetry."""
    return squared(f.grad_y(x2, y) - f.grad_y(x1, y)), k.L_xy**2 * squared(x2 - x1)


@rule
def lipschitz_yy(f: Analysis, k: Constants, x: Vector, y1: Vector, y2: Vector) -> Sides:
    """The gradient in y is Lipschitz in y."""
    return squared(f.grad_y(x, y2) - f.grad_y(x, y1)), k.L_yy**2 * squared(y2 - y1)


@rule
def x_variance(f: Analysis, k: Constants, fi: Component, x1: Vector, y1: Vector, x2: Vector, y2: Vector) -> Sides:
    """The components are smooth in mean square, so the noise in x differs little between nearby points."""
    change = fi.grad_x(x1, y1) - f.grad_x(x1, y1) - (fi.grad_x(x2, y2) - f.grad_x(x2, y2))
    return k.batch * squared(change), k.v_xx * squared(x1 - x2) + k.v_xy * squared(y1 - y2)


@rule
def y_variance(f: Analysis, k: Constants, fi: Component, x1: Vector, y1: Vector, x2: Vector, y2: Vector) -> Sides:
    """The components are smooth in mean square, so the noise in y differs little between nearby points."""
    change = fi.grad_y(x1, y1) - f.grad_y(x1, y1) - (fi.grad_y(x2, y2) - f.grad_y(x2, y2))
    return k.batch * squared(change), k.v_yx * squared(x1 - x2) + k.v_yy * squared(y1 - y2)


@rule
def x_noise(f: Analysis, k: Constants, fi: Component, x: Vector, y: Vector) -> Sides:
    """This is the assumed bound on the variance of a sampled gradient in x."""
    bound = k.sigma2 * f.one + k.v_A * f.primal_gap(x) + k.v_B * f.dual_gap(x, y)
    return k.batch * squared(fi.grad_x(x, y) - f.grad_x(x, y)), bound


@rule
def y_noise(f: Analysis, k: Constants, fi: Component, x: Vector, y: Vector) -> Sides:
    """This is the assumed bound on the variance of a sampled gradient in y."""
    bound = k.sigma2_y * f.one + k.v_A_y * f.primal_gap(x) + k.v_B_y * f.dual_gap(x, y)
    return k.batch * squared(fi.grad_y(x, y) - f.grad_y(x, y)), bound


@rule
def monotone(f: Analysis, k: Constants, x1: Vector, y1: Vector, x2: Vector, y2: Vector) -> Sides:
    """Convexity in x and concavity in y make the descent-ascent field monotone, and strongly so if they are strong."""
    in_x, in_y = f.grad_x(x1, y1) - f.grad_x(x2, y2), f.grad_y(x1, y1) - f.grad_y(x2, y2)
    return k.m * (squared(x1 - x2) + squared(y1 - y2)), in_x @ (x1 - x2) - in_y @ (y1 - y2)


@rule
def lipschitz(f: Analysis, k: Constants, x1: Vector, y1: Vector, x2: Vector, y2: Vector) -> Sides:
    """The whole gradient is Lipschitz."""
    in_x, in_y = f.grad_x(x1, y1) - f.grad_x(x2, y2), f.grad_y(x1, y1) - f.grad_y(x2, y2)
    return squared(in_x) + squared(in_y), k.L**2 * (squared(x1 - x2) + squared(y1 - y2))


@rule
def primal_height(f: Analysis, k: Constants, x: Vector) -> Sides:
    """The function g is smooth, and flat at its minimiser."""
    return f.primal_gap(x), k.L_g * squared(x - f.optima[0]) / 2


@rule
def primal_gradient_bound(f: Analysis, k: Constants, x: Vector) -> Sides:
    """A gradient step on the smooth function g cannot go below its minimum."""
    return squared(f.primal_grad(x)), 2 * k.L_g * f.primal_gap(x)


@rule
def y_gradient_bound(f: Analysis, k: Constants, x: Vector, y: Vector) -> Sides:
    """A gradient step in y cannot go above the maximum."""
    return squared(f.grad_y(x, y)), 2 * k.L_yy * f.dual_gap(x, y)


@rule
def y_subgradient(f: Analysis, k: Constants, y1: Vector, y2: Vector) -> Sides:
    """The convex h_y lies above its tangent at the result of a prox."""
    return f.subgradient(y2) @ (y1 - y2), f.penalty_value(y1) - f.penalty_value(y2)


@rule
def table_spread(f: Analysis, k: Constants, fi: Component, table: StoredGradients, x: Vector, y: Vector) -> Sides:
    """A mean over a table is an expectation over any one draw."""
    return squared(table[fi] - table.entry_at(fi, x, y)), table.spread(x, y)
