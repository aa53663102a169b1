"""Errors in the version of the proof that circulates."""

from collections.abc import Mapping
from dataclasses import replace

from ...language.numbers import Number
from ...language.oracle import Linear as Vec
from ...language.oracle import Oracle
from ...methods.family import vr_agda
from ..argument import Example, Misprint


def _descending(
    f: Oracle[Vec], x: Vec, y: Vec, x_snap: Vec, y_snap: Vec, alpha: Number, beta: Number
) -> Mapping[str, object]:
    return vr_agda.update(f, x, y, x_snap, y_snap, alpha, -beta)


def _example(components: str, numbers: str, at: tuple[int, ...]) -> Example:
    names = ("L", "mu", "alpha", "beta", "lam", "lam1", "lam2", "N", "k")
    return Example(
        [component.split() for component in components.split(";")],
        dict(zip(names, numbers.split(), strict=True)),
        dict(zip(vr_agda.state, at, strict=True)),
    )


MISPRINTS = {
    "phi1-factor": Misprint(
        "φ1 has μd/λ for 2μd/λ",
        {"phi1": lambda v: 1 - v.mu_y * v.beta + v.mu_y * v.d / v.lam * (v.beta**2 + v.beta / v.lam2)},
        example=_example("1 0 1; 1 0 1", "1 1 1/1000 9/10 1/10 10 100 2 0", (0, 1, 0, 1)),
    ),
    "m1-mu": Misprint(
        "m1 lacks its factor μ",
        {"m1": lambda v: v.alpha * (1 + v.lam * v.phi1) - 4 * v.phi2},
        example=_example("1/4 0 1; 1/4 0 1", "1 1/4 1/1000 1/2 1/10 10 1 1 0", (1, 0, 1, 0)),
    ),
    "m2-lambda": Misprint(
        "the last term of m2 is not divided by λ",
        {"m2": lambda v: 1 - v.phi1 - v.L_xy**2 / v.mu_y * (v.alpha * (1 + v.lam * v.phi1) + 4 * v.phi2)},
        example=_example("1/2 1/2 1/2; 1/2 1/2 1/2", "1 1/2 1/10 1/2 1/1000 1 1 1 0", (0, 1, 0, 1)),
    ),
    "d-term": Misprint(
        "d_k lacks λβ²L³/2",
        {"d_k": lambda v: v.d * (1 + v.beta * v.lam2) + (v.d * v.beta**2 * v.v_yy + v.phi3 * v.v_xy) / v.batch},
        example=_example("1 0 1; 1 0 -4/5", "1 1/10 1/100000 1 1/100 10 1 8 7", (0, 0, 0, 1)),
    ),
    "beta-limit": Misprint(
        "β ≤ 1/L is never required",
        dropped="β ≤ 1/L_yy",
        example=_example("1/4 0 1; 1/4 0 1", "1 1/4 1/1000 3 1/10 10 1 1 0", (0, 1, 0, 1)),
    ),
    "ascent-sign": Misprint(
        "the ascent step is y⁺ = y − βH",
        method=replace(vr_agda, update=_descending),
        example=_example("1 0 1; 1 0 1", "1 1 1/100 1/2 1/10 1 1 1 0", (0, 1, 0, 1)),
    ),
}
