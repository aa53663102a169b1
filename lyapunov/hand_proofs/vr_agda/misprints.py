"""Errors in the version of the proof that circulates."""

from dataclasses import replace
from typing import Any

from ...methods.vr_agda import vr_agda
from ..argument import Misprint


def _descending(f: Any, x: Any, y: Any, x_snap: Any, y_snap: Any, alpha: Any, beta: Any) -> dict[str, Any]:
    return vr_agda.update(f, x, y, x_snap, y_snap, alpha, -beta)


MISPRINTS = {
    "phi1-factor": Misprint(
        "φ1 has μd/λ for 2μd/λ",
        {"phi1": lambda v: 1 - v.mu_y * v.beta + v.mu_y * v.d / v.lam * (v.beta**2 + v.beta / v.lam2)},
    ),
    "m1-mu": Misprint("m1 lacks its factor μ", {"m1": lambda v: v.alpha * (1 + v.lam * v.phi1) - 4 * v.phi2}),
    "m2-lambda": Misprint(
        "the last term of m2 is not divided by λ",
        {"m2": lambda v: 1 - v.phi1 - v.L_xy**2 / v.mu_y * (v.alpha * (1 + v.lam * v.phi1) + 4 * v.phi2)},
    ),
    "d-term": Misprint(
        "d_k lacks λβ²L³/2",
        {"d_k": lambda v: v.d * (1 + v.beta * v.lam2) + (v.d * v.beta**2 * v.v_yy + v.phi3 * v.v_xy) / v.batch},
    ),
    "beta-limit": Misprint("β ≤ 1/L is never required", dropped="β ≤ 1/L_yy"),
    "ascent-sign": Misprint("the ascent step is y⁺ = y − βH", method=replace(vr_agda, update=_descending)),
}
