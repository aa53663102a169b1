"""Whether a function is in a class, decided exactly from what the assumptions state and from none of their rules.

For a quadratic each condition is necessary and sufficient. For the other families it is sufficient.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from ..classes.minimax import MINIMAX
from ..classes.setting import Setting
from .functions import Loss, Quadratic, Wave
from .matrices import Array, diagonal, identity, semidefinite, solve, zeros

Conditions = Iterator[tuple[str, bool]]
# The constants of a Wave of height 1.
WAVE: dict[str, Any] = {"L": 8, "mu": Fraction(1, 16)}
WAVE_GAME = WAVE | {"L": 28, "mu_g": 2, "mu_y": 1, "L_g": 2, "L_xx": 8, "L_xy": 3, "L_yy": 28}
_WAVE_LEAST_CURVATURE = -4


def objection(f: Quadratic, setting: Setting) -> str | None:
    """The name of an assumption that f is not shown to meet, or None if it is in the class."""
    return next((name for name, holds in _conditions(f, setting) if not holds), None)


def _conditions(f: Quadratic, setting: Setting) -> Conditions:
    n = sum(f.counts)
    yield (
        "the kind of problem",
        f.minimax == (setting.problem_class == MINIMAX) and not (f.minimax and isinstance(f, Loss)),
    )
    yield "the number of components", n == setting.constants.get("n", n)
    yield "symmetric Hessians", (f.hessians == f.hessians.transpose(0, 2, 1)).all()
    yield "the stated optimum", not np.any(f.whole.slope)
    if isinstance(f, Loss | Wave):
        yield "heights of zero or more", min(f.heights) >= 0
    if isinstance(f, Wave):
        yield "the form of a wave", len(f.centre) == len(f.blocks) and not f.hessian.any()
    if not f.minimax:
        yield from _minimisation(f, setting)
    else:
        yield from _wave_game(f, setting) if isinstance(f, Wave) else _quadratic_game(f, setting)
        if "nonconvex-components" in setting.implied:
            yield from (("nonconvex-components", holds) for holds in _mean_square_smooth(f, setting))
    if "variance" in setting.implied:
        yield from (("variance", holds) for holds in _bounded_variance(f, setting))


def _at_least(matrix: Array, number: Any) -> bool:
    return semidefinite(matrix - diagonal([number] * len(matrix)))


def _at_most(matrix: Array, number: Any) -> bool:
    return _at_least(-matrix, -number)


def _norm_at_most(matrix: Array, number: Fraction) -> bool:
    return _at_most(matrix.T.dot(matrix), number**2)


def _is_pl(hessian: Array, mu: Any) -> bool:
    """Each eigenvalue is zero, or μ or more."""
    return semidefinite(hessian) and semidefinite(hessian.dot(hessian) - mu * hessian)


def _mean(f: Quadratic, parts: Any) -> Array:
    return sum(share * part for share, part in zip(f.shares, parts, strict=True))


def _curvatures(f: Quadratic) -> tuple[Array, Array]:
    """For each component, matrices below and above its Hessian at every point."""
    if isinstance(f, Wave):
        return f.hessians + _WAVE_LEAST_CURVATURE * f.heights[0], f.hessians + WAVE["L"] * f.heights[0]
    if isinstance(f, Loss):
        return f.hessians, f.steepest.hessians
    return f.hessians, f.hessians


def _minimisation(f: Quadratic, setting: Setting) -> Conditions:
    k, assumed = setting.constants, setting.implied
    lowest, highest = _curvatures(f)
    low = _mean(f, lowest)
    yield "smooth", _at_most(_mean(f, highest), k.get("L_f", k["L"])) and (isinstance(f, Wave) or semidefinite(low))
    if "convex" in assumed:
        yield "convex", semidefinite(low)
    if "strongly-convex" in assumed:
        yield "strongly-convex", _at_least(low, k["mu"])
    elif "pl" in assumed and isinstance(f, Wave):
        yield "pl", WAVE["mu"] * f.heights[0] >= k["mu"]
    elif "pl" in assumed:
        yield "pl", _at_least(low, k["mu"]) if isinstance(f, Loss) else _is_pl(low, k["mu"])
    for name, least in (("nonconvex", -k["L"]), ("convex", 0), ("strongly-convex", k.get("mu"))):
        if f"{name}-components" in assumed:
            holds = all(_at_least(h, least) for h in lowest) and all(_at_most(h, k["L"]) for h in highest)
            yield f"{name}-components", holds


def _quadratic_game(f: Quadratic, setting: Setting) -> Conditions:
    k, (x, y), H = setting.constants, f.blocks, f.hessian
    yield "a saddle point", semidefinite(-H[y, y]) and f.response is not None and semidefinite(f.primal_hessian)
    if setting.per_block:
        blocks = {"L_xx": H[x, x], "L_xy": H[x, y], "L_yy": H[y, y]}
        yield "smooth", all(_norm_at_most(block, k[name]) for name, block in blocks.items())
        g = f.primal_hessian
        yield "two-sided-pl", _is_pl(-H[y, y], k["mu_y"]) and _is_pl(g, k["mu_g"]) and _at_most(g, k["L_g"])
        return
    yield "smooth", _norm_at_most(H[x].T, k["L"]) and _norm_at_most(H[y].T, k["L"])
    yield "two-sided-pl", _is_pl(H[x, x], k["mu"]) and _is_pl(-H[y, y], k["mu"]) and solve(H[x, x], H[x, y]) is not None
    if "strongly-convex-strongly-concave" in setting.implied:
        holds = _at_least(H[x, x], k["mu"]) and _at_least(-H[y, y], k["mu"]) and _norm_at_most(H, k["L"])
        yield "strongly-convex-strongly-concave", holds


def _wave_game(f: Wave, setting: Setting) -> Conditions:
    yield "strongly-convex-strongly-concave", "strongly-convex-strongly-concave" not in setting.implied
    for name in WAVE_GAME.keys() & setting.constants.keys():
        own, allowed = WAVE_GAME[name] * f.heights[0], setting.constants[name]
        yield ("two-sided-pl", own >= allowed) if name.startswith("mu") else ("smooth", own <= allowed)


def _covariance(f: Quadratic, rows: slice) -> Array:
    """The variance of these rows of a component's gradient, as a quadratic form in (e, 1)."""
    noises = (np.column_stack([h - f.hessian, slope])[rows] for h, slope in zip(f.hessians, f.slopes, strict=True))
    return _mean(f, [noise.T.dot(noise) for noise in noises])


def _mean_square_smooth(f: Quadratic, setting: Setting) -> Iterator[bool]:
    k, size = setting.constants, len(f.centre)
    for block, rows in zip("xy", f.blocks, strict=True):
        variance = _covariance(f, rows)[:-1, :-1]
        if setting.per_block:
            limits = [k[f"v_{block}x"]] * f.x_size + [k[f"v_{block}y"]] * (size - f.x_size)
            yield semidefinite(diagonal(limits) - variance)
        elif isinstance(f, Wave):
            yield _at_most(variance + (WAVE_GAME["L"] * f.heights[0]) ** 2 * identity(size), k["L"] ** 2)
        else:
            yield _at_most(variance + f.hessian[rows].T.dot(f.hessian[rows]), k["L"] ** 2)


def _least_gaps(f: Quadratic) -> tuple[Array, Array]:
    """Quadratic forms in e that lie below A (or f − min f) and below B."""
    size = len(f.centre)
    primal = zeros(size, size)
    if f.minimax:
        primal[f.blocks[0], f.blocks[0]] = f.primal_hessian / 2
        return primal, diagonal([0, 4 * f.heights[0]]) if isinstance(f, Wave) else primal - f.hessian / 2
    return diagonal(f.heights) if isinstance(f, Wave) else f.hessian / 2, primal


def _bounded_variance(f: Quadratic, setting: Setting) -> Iterator[bool]:
    if isinstance(f, Loss):  # A loss that the components share adds no variance.
        yield all((part == part[0]).all() for part in (f.heights, f.rows, f.offsets))
    k, (primal, dual) = setting.constants, _least_gaps(f)
    for suffix, rows in zip(("", "_y"), f.blocks, strict=False):
        sigma2, v_A, v_B = (k.get(name + suffix, k.get(name, 0)) for name in ("sigma2", "v_A", "v_B"))
        allowed = diagonal([0] * len(f.centre) + [sigma2])
        allowed[:-1, :-1] = v_A * primal + v_B * dual
        yield semidefinite(allowed - _covariance(f, rows))
