"""The assumptions that can be chosen by name: what each one says, and the rules that it gives."""

from dataclasses import dataclass

from . import minimax as saddle
from . import minimisation as plain
from .rules import Rule


@dataclass(frozen=True)
class Assumption:
    """`role` is "smooth", "function" or "sampling". `per_block` replaces the statement for per-block constants."""

    role: str
    statement: str
    rules: tuple[Rule, ...]
    implies: tuple[str, ...] = ()
    per_block: str = ""


MINIMISATION = {
    "smooth": Assumption(
        "smooth",
        "f has a minimiser x*, and its gradient is L-Lipschitz (L_f-Lipschitz, where L_f is given)",
        (plain.descent, plain.gradient_bound, plain.interpolation),
    ),
    "convex": Assumption("function", "f is convex", (plain.convexity,)),
    "strongly-convex": Assumption("function", "f is μ-strongly convex", (), ("convex", "pl")),
    "pl": Assumption("function", "‖∇f‖² ≥ 2μ(f − min f)", (plain.pl,)),
    "nonconvex-components": Assumption(
        "sampling",
        "f is the mean of components f_i that are L-smooth, drawn uniformly and independently",
        (plain.component_interpolation,),
    ),
    "convex-components": Assumption(
        "sampling",
        "f is the mean of components f_i that are convex and L-smooth, drawn uniformly and independently",
        (),
        ("nonconvex-components", "convex"),
    ),
    "strongly-convex-components": Assumption(
        "sampling",
        "f is the mean of components f_i that are μ-strongly convex and L-smooth, drawn uniformly and independently",
        (),
        ("convex-components", "strongly-convex"),
    ),
    "variance": Assumption(
        "sampling",
        "sampled gradients are unbiased and independent, with variance at most σ² + v_A·(f − min f)",
        (plain.noise,),
    ),
}

MINIMAX = {
    "smooth": Assumption(
        "smooth",
        "∇x f and ∇y f are each L-Lipschitz in (x, y)",
        (
            saddle.x_smooth,
            saddle.y_smooth,
            saddle.lipschitz_xx,
            saddle.lipschitz_xy,
            saddle.lipschitz_yx,
            saddle.lipschitz_yy,
        ),
        per_block="∇x f is L_xx-Lipschitz in x and L_xy-Lipschitz in y, and ∇y f is L_yy-Lipschitz in y",
    ),
    "two-sided-pl": Assumption(
        "function",
        "f is μ-PL in x and −f is μ-PL in y, with the inner optima attained",
        (saddle.primal_descent, saddle.y_pl, saddle.primal_pl, saddle.growth, saddle.primal_height),
        per_block="−f is μ_y-PL in y, and g = max_y f is μ_g-PL and L_g-smooth, with both optima attained",
    ),
    "strongly-convex-strongly-concave": Assumption(
        "function",
        "f is μ-strongly convex in x and μ-strongly concave in y, and its whole gradient is L-Lipschitz",
        (saddle.monotone, saddle.lipschitz),
        ("two-sided-pl",),
    ),
    "nonconvex-components": Assumption(
        "sampling",
        "f is the mean of components drawn uniformly and independently, and for each block w, "
        "mean_i ‖∇w f_i(z) − ∇w f_i(z′)‖² ≤ L²‖z − z′‖²",
        (saddle.x_variance, saddle.y_variance),
        per_block="f is the mean of components drawn uniformly and independently; the variance of "
        "∇x f_i(z) − ∇x f_i(z′) is at most v_xx‖Δx‖² + v_xy‖Δy‖², and that in y at most v_yx‖Δx‖² + v_yy‖Δy‖²",
    ),
    "variance": Assumption(
        "sampling",
        "sampled gradients are unbiased and independent, with variance at most σ² + v_A·A + v_B·B in each block "
        "(in y with sigma2_y, v_A_y and v_B_y, where those are given)",
        (saddle.x_noise, saddle.y_noise),
    ),
}
