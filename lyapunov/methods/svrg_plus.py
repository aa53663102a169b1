"""The formulas of SVRG++'s hand proof, whose potential is V = Δ(x̃) + P/(θm) with P = θ·Δ(x) + w·‖x − x*‖²."""

from collections.abc import Mapping
from fractions import Fraction

from ..guarantees.catalogue import GROWING
from ..language.errors import Rejected
from ..language.numbers import Exact
from ..proofs.recursion import Conditions, Formulas, Recursion, evaluate

FORMULAS: Formulas = {
    "q": lambda v: 2 * v.eta * v.L / (v.batch * (1 - v.eta * v.L)),
    "theta": lambda v: v.q / (1 - v.q),
    "w": lambda v: 1 / (2 * v.eta * (1 - v.q)),
}

# The snapshot of an epoch of m steps is `share` times the sum of its last `count` iterates.
SNAPSHOT: Formulas = {"count": lambda v: v.m_s, "share": lambda v: 1 / v.m_s}

# With no mini-batch this is η ≤ 1/(5L). It makes ηL < 1 and q ≤ 1/2.
CONDITIONS: Conditions = {"η ≤ b/((b + 4)L)": lambda v: v.eta * v.L * (v.batch + 4) / v.batch}


def confirm(known: Mapping[str, Exact], theta: Fraction) -> None:
    least = evaluate(FORMULAS, known).theta
    if theta < least:
        raise Rejected(f"the step gives θ = {float(least):.6g}, which is more than the {float(theta):.6g} claimed")


def weights(known: Mapping[str, Exact], k: int) -> dict[str, Exact]:
    values = evaluate(FORMULAS, known)
    return {"gap(x)": values.theta, "|x-x*|^2": values.w}


PROOF = Recursion(
    GROWING,
    assumptions=("smooth", "convex", "convex-components"),
    own_parameters=(),
    terms=("gap(x)", "|x-x*|^2"),
    formulas=FORMULAS,
    conditions=CONDITIONS,
    confirm=confirm,
    weights_at=weights,
)
