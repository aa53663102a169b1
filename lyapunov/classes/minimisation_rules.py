"""What can be assumed of min f, where f = mean_i f_i, and the rules that follow.

The curvature of f lies between k.least_curvature and k.L_f, and a component's between k.least_curvature_i and k.L.
"""

from fractions import Fraction

from ..kernel.algebra import Form, Vector, squared
from ..kernel.tables import StoredGradients
from ..kernel.views import Analysis, Component
from ..language.oracle import COMPRESSOR, CONTRACTOR, H
from .rules import Constants, Sides, rule
from .setting import IMPORTANCE, Assumption


def _excess(f: Analysis, x1: Vector, x2: Vector) -> Form:
    """How far f(x1) lies above the tangent at x2."""
    return f.smooth_value(x1) - f.smooth_value(x2) - f.grad(x2) @ (x1 - x2)


def cocoercive(f: Analysis, low: Fraction, high: Fraction, x1: Vector, x2: Vector) -> Sides:
    if not low:  # over a long horizon, the square of x1 − x2 has thousands of terms
        return squared(f.grad(x1) - f.grad(x2)), high * (2 * _excess(f, x1, x2))
    tilted = f.grad(x1) - f.grad(x2) - low * (x1 - x2)
    return squared(tilted), (high - low) * (2 * _excess(f, x1, x2) - low * squared(x1 - x2))


@rule
def descent(f: Analysis, k: Constants, x1: Vector, x2: Vector) -> Sides:
    """A smooth function lies below a parabola on its tangent."""
    return _excess(f, x1, x2), k.L_f * squared(x1 - x2) / 2


@rule
def gradient_bound(f: Analysis, k: Constants, x: Vector) -> Sides:
    """A gradient step on a smooth function cannot go below the minimum."""
    return squared(f.grad(x)), 2 * k.L_f * f.gap(x)


@rule
def interpolation(f: Analysis, k: Constants, x1: Vector, x2: Vector) -> Sides:
    """Take from f a parabola of its least curvature, which may be negative. The rest is convex, and so cocoercive."""
    return cocoercive(f, k.least_curvature, k.L_f, x1, x2)


@rule
def convexity(f: Analysis, k: Constants, x1: Vector, x2: Vector) -> Sides:
    """A convex function lies above its tangent."""
    return f.smooth_value(x2) - f.smooth_value(x1), f.grad(x2) @ (x2 - x1)


@rule
def strong_convexity(f: Analysis, k: Constants, x1: Vector, x2: Vector) -> Sides:
    """A strongly convex function lies above a parabola on its tangent."""
    return k.least_curvature * squared(x1 - x2) / 2, _excess(f, x1, x2)


@rule
def pl(f: Analysis, k: Constants, x: Vector) -> Sides:
    """This is the PL inequality."""
    return 2 * k.mu * f.gap(x), squared(f.grad(x))


@rule
def pl_interpolation(f: Analysis, k: Constants, x1: Vector, x2: Vector) -> Sides:
    """PL also holds at a point z that the method need not visit. Here L is L_f, x₂ is the point on the smaller side,
    and x₁ is the other. Let c₁ = 4L − 3μ, c₂ = 4L − μ and c₃ = 16L² − 24Lμ + 10μ², all positive since μ ≤ L.
    With d = L(x₁ − x₂) − ∇f(x₁) − ∇f(x₂), take z = x₂ + ∇f(x₂)/L + c₁(2L − 3μ)d/(c₃L). The slack is c₁/2 times that of
    interpolation at (x₁,z) and c₂/2 times that at (z,x₂), both with least curvature −L, plus 2L times that of PL
    at z, plus 2(L − μ)‖∇f(z) + c₁c₂d/c₃‖².
    """
    L, mu = k.L_f, k.mu
    c1, c2, c3 = 4 * L - 3 * mu, 4 * L - mu, 16 * L**2 - 24 * L * mu + 10 * mu**2
    d = L * (x1 - x2) - f.grad(x1) - f.grad(x2)
    descended = 2 * L * f.gap(x1) - squared(f.grad(x1))
    ascended = 2 * L * f.gap(x2) + squared(f.grad(x2))
    return c2 * ascended, c1 * descended + c1 * c2 * (3 * L - 2 * mu) / c3 * squared(d)


@rule
def component_interpolation(f: Analysis, k: Constants, fi: Component, x1: Vector, x2: Vector) -> Sides:
    """Take from each component a parabola of its least curvature. The rest is convex, and so cocoercive; average."""
    smaller, larger = cocoercive(f, k.least_curvature_i, k.L, x1, x2)
    return smaller + k.batch * squared(fi.grad(x1) - f.grad(x1) - (fi.grad(x2) - f.grad(x2))), larger


@rule
def component_monotonicity(f: Analysis, k: Constants, fi: Component, x: Vector) -> Sides:
    """Cocoercivity both ways round has no values, so it holds for each component, even after its own prox."""
    change, error = fi.own_gradient("x", (x,)) - fi.grad(f.optima[0]), x - f.optima[0]
    return squared(change) + k.least_curvature_i * k.L * squared(error), (k.least_curvature_i + k.L) * (change @ error)


@rule
def noise(f: Analysis, k: Constants, fi: Component, x: Vector) -> Sides:
    """This is the assumed bound on the variance of a sampled gradient."""
    return k.batch * squared(fi.grad(x) - f.grad(x)), k.sigma2 * f.one + k.v_A * f.gap(x)


@rule
def noise_at_optimum(f: Analysis, k: Constants, fi: Component) -> Sides:
    """This is the assumed bound on the variance at the optimum."""
    return k.batch * squared(fi.grad(f.optima[0]) - f.grad(f.optima[0])), k.sigma2 * f.one


@rule
def strong_growth(f: Analysis, k: Constants, fi: Component, x: Vector) -> Sides:
    """This is the assumed growth condition, less the squared mean on each side."""
    return k.batch * squared(fi.grad(x) - f.grad(x)), (k.strong_growth - 1) * squared(f.grad(x))


@rule
def contraction(f: Analysis, k: Constants, fi: Component, x: Vector) -> Sides:
    """This is the assumed bound on the error of the contractive compressor."""
    return squared(fi.apply(CONTRACTOR, "x", (x,)) - x), (1 - k.contraction) * squared(x)


@rule
def compression(f: Analysis, k: Constants, fi: Component, x: Vector) -> Sides:
    """This is the assumed bound on the variance of the compressor."""
    return squared(fi.apply(COMPRESSOR, "x", (x,)) - x), k.omega * squared(x)


@rule
def subgradient(f: Analysis, k: Constants, x1: Vector, x2: Vector) -> Sides:
    """The convex h lies above its tangent at the result of a prox."""
    return f.subgradient(x2) @ (x1 - x2), f.penalty_value(x1) - f.penalty_value(x2)


def entry_error(f: Analysis, k: Constants, fi: Component, table: StoredGradients, *at: Vector) -> Form:
    """The mean square of how far one entry is from the gradient. A mini-batch averages some of that away."""
    drawn = table[fi] - table.entry_at(fi, *at)
    if k.batch == 1:
        return squared(drawn)
    return squared(drawn) + (k.batch - 1) * squared(drawn - (table.mean() - table.entry_at(f, *at)))


@rule
def table_spread(f: Analysis, k: Constants, fi: Component, table: StoredGradients, x: Vector) -> Sides:
    """A mean over a table is an expectation over any one draw."""
    return entry_error(f, k, fi, table, x), table.spread(x)


_COMPONENTS = "f is the {{mean}} of components f_i that are {}L-smooth, drawn {{drawn}}"
ASSUMPTIONS = {
    "smooth": Assumption(
        "smooth",
        "f has a minimiser x*, and its gradient is L-Lipschitz (L_f-Lipschitz, where L_f is given)",
        (descent, gradient_bound, interpolation),
        composite="f + h has a minimiser x*, and ∇f is L-Lipschitz (L_f-Lipschitz, where L_f is given)",
        needs=("L",),
        takes=("L_f",),
    ),
    "nonconvex": Assumption("function", "f need not be convex"),
    "convex": Assumption("function", "f is convex", (convexity,)),
    "strongly-convex": Assumption("function", "f is μ-strongly convex", (strong_convexity,), implies=("convex", "pl")),
    "pl": Assumption("function", "‖∇f‖² ≥ 2μ(f − min f)", (pl, pl_interpolation), needs=("mu",)),
    "nonconvex-components": Assumption(
        "sampling", _COMPONENTS.format(""), (component_interpolation, component_monotonicity, table_spread)
    ),
    "convex-components": Assumption(
        "sampling", _COMPONENTS.format("convex and "), implies=("nonconvex-components", "convex")
    ),
    "strongly-convex-components": Assumption(
        "sampling", _COMPONENTS.format("μ-strongly convex and "), implies=("convex-components", "strongly-convex")
    ),
    "variance": Assumption(
        "sampling",
        "sampled gradients are unbiased and independent, with variance at most σ² + v_A·(f − min f)",
        (noise,),
        needs=("sigma2",),
        takes=("v_A",),
    ),
    "strong-growth": Assumption(
        "sampling",
        "sampled gradients are unbiased and independent, with E‖∇f_i‖² ≤ ρ‖∇f‖² at every point, for ρ = strong_growth",
        (strong_growth,),
        own={"strong_growth": "A sampled gradient has mean square at most this many times ‖∇f‖²."},
    ),
    "noise-at-optimum": Assumption(
        "extra", "the variance of a sampled gradient at x* is at most σ²", (noise_at_optimum,), needs=("sigma2",)
    ),
    "interpolation": Assumption("extra", "every component has the same gradient at x*", (noise_at_optimum,)),
    "composite": Assumption(
        "extra",
        "what is minimised is f + h, for a closed convex h that may be infinite outside a constraint; "
        "x* and every gap are those of f + h, and f itself need not have a minimiser",
        (subgradient,),
        keeps=(
            descent,
            interpolation,
            convexity,
            strong_convexity,
            component_interpolation,
            table_spread,
            noise,
            noise_at_optimum,
            compression,
            contraction,
        ),
        operators=(H,),
    ),
    "compression": Assumption(
        "extra",
        "the compressor C is unbiased and drawn afresh at each call, with E‖C(v) − v‖² ≤ ω‖v‖²",
        (compression,),
        operators=(COMPRESSOR,),
        own={"omega": "f.compress(v) has mean v, and variance at most omega·‖v‖²."},
    ),
    "contraction": Assumption(
        "extra",
        "the compressor T may be biased, and E‖T(v) − v‖² ≤ (1 − α)‖v‖² for α = contraction",
        (contraction,),
        operators=(CONTRACTOR,),
        own={"contraction": "f.contract(v) is within (1 − contraction)·‖v‖² of v, in mean square."},
    ),
    "importance": IMPORTANCE,
    "least-squares": Assumption(
        "extra",
        "f is mean_i (a_i·x − b_i)²/2 + ridge·‖x‖²/2; the non-zero eigenvalues of its Hessian lie between sigma_min "
        "and sigma_max; and ‖a_i‖²/(n·q_i) + ridge ≤ R, where q_i is the chance of row i; component i is "
        "(a_i·x − b_i)²/(2n·q_i) + ridge·‖x‖²/2, with q_i = 1/n unless draws are by importance",
        needs=("sigma_min", "sigma_max", "R"),
        takes=("ridge",),
    ),
}
