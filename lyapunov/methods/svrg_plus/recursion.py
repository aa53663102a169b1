"""The formulas of the hand proof, whose potential is V = Δ(x̃) + P/(θm) with P = θ·Δ(x) + w·‖x − x*‖²."""

from fractions import Fraction

from ...kernel.domains import Number
from ...kernel.errors import Rejected
from ..hand import Conditions, Formulas, Known, Misprint, evaluate

FORMULAS: Formulas = {
    "q": lambda v: 2 * v.eta * v.L / (v.batch * (1 - v.eta * v.L)),
    "theta": lambda v: v.q / (1 - v.q),
    "w": lambda v: 1 / (2 * v.eta * (1 - v.q)),
}

# The snapshot of an epoch of m steps is `share` times the sum of its last `count` iterates.
SNAPSHOT: Formulas = {"count": lambda v: v.m_s, "share": lambda v: 1 / v.m_s}

# With no mini-batch this is η ≤ 1/(5L). It makes ηL < 1 and q ≤ 1/2.
CONDITIONS: Conditions = {"η ≤ b/((b + 4)L)": lambda v: v.eta * v.L * (v.batch + 4) / v.batch}

MISPRINTS = {
    "snapshot-mean": Misprint("the snapshot is a sum of m + 1 iterates over m", {"count": lambda v: v.m_s + 1}),
    "convex-mean": Misprint(
        "only f is assumed convex, and not its components", assumptions=("smooth", "convex", "nonconvex-components")
    ),
}


def confirm(known: Known, theta: Fraction) -> None:
    least = evaluate(FORMULAS, known).theta
    if theta < least:
        raise Rejected(f"the step gives θ = {float(least):.6g}, which is more than the {float(theta):.6g} claimed")


def weights(known: Known, k: int) -> dict[str, Number]:
    values = evaluate(FORMULAS, known)
    return {"gap(x)": values.theta, "|x-x*|^2": values.w}
