"""What can be assumed of min_x max_y f, and the rules that follow. g(x) = max_y f, A = g − min g and B = g − f."""

from dataclasses import replace

from ..kernel.algebra import Vector, squared
from ..kernel.tables import StoredGradients
from ..kernel.views import Analysis, Component
from ..language.oracle import H
from .envelope_rules import ENVELOPE
from .minimisation_rules import entry_error, subgradient
from .rules import Constants, Sides, rule
from .setting import IMPORTANCE, NOISE_CONSTANTS, Assumption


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
    """Follow the gradient in y upward, in continuous time. By PL, B^(1/2) falls at least (μ/2)^(1/2) times as fast as y
    moves, for the μ of that block. So y reaches a maximiser within the squared distance 2B/μ. There the gradient in x
    is that of g, and it is Lipschitz in y.
    """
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
    """A variance is at most the mean square, and in x the components are smooth in mean square."""
    change = fi.grad_x(x1, y1) - f.grad_x(x1, y1) - (fi.grad_x(x2, y2) - f.grad_x(x2, y2))
    return k.batch * squared(change), k.v_xx * squared(x1 - x2) + k.v_xy * squared(y1 - y2)


@rule
def y_variance(f: Analysis, k: Constants, fi: Component, x1: Vector, y1: Vector, x2: Vector, y2: Vector) -> Sides:
    """A variance is at most the mean square, and in y the components are smooth in mean square."""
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
    return k.least_curvature * (squared(x1 - x2) + squared(y1 - y2)), in_x @ (x1 - x2) - in_y @ (y1 - y2)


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
    return entry_error(f, k, fi, table, x, y), table.spread(x, y)


_LIPSCHITZ = (lipschitz_xx, lipschitz_xy, lipschitz_yx, lipschitz_yy)
_COMPONENTS = (x_variance, y_variance, table_spread)
# Every rule about A or B needs PL in y, since without it they may be infinite.
_OF_GAPS = (x_smooth, y_smooth, primal_descent, y_pl, growth, primal_height, primal_gradient_bound, y_gradient_bound)
ASSUMPTIONS = {
    "smooth": Assumption(
        "smooth",
        "∇x f and ∇y f are each L-Lipschitz in (x, y)",
        _LIPSCHITZ,
        per_block="∇x f is L_xx-Lipschitz in x and L_xy-Lipschitz in y, and ∇y f is L_yy-Lipschitz in y",
        needs=("L",),
    ),
    "two-sided-pl": Assumption(
        "function",
        "f is μ-PL in x and −f is μ-PL in y, with the inner optima attained",
        (*_OF_GAPS, primal_pl),
        per_block="−f is μ_y-PL in y, and g = max_y f is μ_g-PL and L_g-smooth, with both optima attained",
        needs=("mu",),
    ),
    "pl-in-y": Assumption(
        "function",
        "−f is μ-PL in y, its maximum g = max_y f is attained, and g has a minimiser; nothing more is assumed in x",
        _OF_GAPS,
        per_block="−f is μ_y-PL in y, and g = max_y f is L_g-smooth, with both optima attained",
        needs=("mu",),
    ),
    "strongly-concave-in-y": Assumption(
        "function",
        "f is μ-strongly concave in y, and g = max_y f has a minimiser; nothing more is assumed in x",
        implies=("pl-in-y",),
        per_block="f is μ_y-strongly concave in y, and g = max_y f is L_g-smooth and has a minimiser",
    ),
    "convex-concave": Assumption(
        "function",
        "f is convex in x and concave in y, there is a saddle point, and the whole gradient of f is L-Lipschitz",
        (monotone, lipschitz),
    ),
    "strongly-convex-strongly-concave": Assumption(
        "function",
        "f is μ-strongly convex in x and μ-strongly concave in y, and its whole gradient is L-Lipschitz",
        implies=("two-sided-pl", "convex-concave"),
    ),
    "nonconvex-components": Assumption(
        "sampling",
        "f is the {mean} of components drawn {drawn}, and for each block w, "
        "{mean}_i ‖∇w f_i(z) − ∇w f_i(z′)‖² ≤ L²‖z − z′‖²",
        _COMPONENTS,
        per_block="f is the {mean} of components drawn {drawn}; the variance of "
        "∇x f_i(z) − ∇x f_i(z′) is at most v_xx‖Δx‖² + v_xy‖Δy‖², and that in y at most v_yx‖Δx‖² + v_yy‖Δy‖²",
    ),
    "variance": Assumption(
        "sampling",
        "sampled gradients are unbiased and independent, with variance at most σ² + v_A·A + v_B·B in each block "
        "(in y with sigma2_y, v_A_y and v_B_y, where those are given)",
        (x_noise, y_noise),
        needs=NOISE_CONSTANTS[:1],
        takes=NOISE_CONSTANTS[1:],
    ),
    "composite": Assumption(
        "extra",
        "the game is f + h_x(x) − h_y(y), for closed convex h_x and h_y that may be infinite outside constraints; "
        "(x*, y*) is its saddle point",
        (subgradient, y_subgradient),
        keeps=(*_LIPSCHITZ, *_COMPONENTS, monotone, lipschitz, x_noise, y_noise),
        operators=(H,),
    ),
    "envelope": ENVELOPE,
    "importance": replace(
        IMPORTANCE, statement=f"a gradient in y draws its row uniformly; for one in x, {IMPORTANCE.statement}"
    ),
    "least-squares": Assumption(
        "extra",
        "row i's function is (a_i·x − y_i)² − ρ·(y_i − b_i)²; the non-zero eigenvalues of mean_i a_i·a_iᵀ lie between "
        "sigma_min and sigma_max; ‖a_i‖²/(n·q_i) ≤ R, where q_i is the chance of row i in a gradient in x; and a "
        "gradient in y draws its row uniformly",
        needs=("sigma_min", "sigma_max", "R", "rho"),
    ),
}
