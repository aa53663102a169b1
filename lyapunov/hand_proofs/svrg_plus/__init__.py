"""The hand proof of SVRG++, from smoothness to E V⁺ ≤ max(θ, m/m⁺)·V."""

from ...methods.svrg_plus import SNAPSHOT
from ..argument import HandArgument
from . import complexity, misprints, steps

ARGUMENT = HandArgument(
    constants=("L", "L_f"),
    positive=("L", "L_f", "eta", "batch", "m_s", "theta_bar"),
    nonnegative=(),
    lemmas=steps.lemmas,
    hypotheses=steps.hypotheses,
    steps=steps.steps,
    conclude=steps.conclude,
    complexity=complexity.THEOREM,
    row=steps.row,
    potential=r"The potential adds a multiple of $P$ to the gap of the snapshot. "
    r"With $\xi$ for the noise of a step, write",
    recursion="The weights are the same at every step:",
    misprints=misprints.MISPRINTS,
    conclusion="Jensen's inequality and the epoch",
    premise=r"Any larger number may stand for $\theta$ here, with $P$ unchanged.",
    plain_constants=("L",),
    start=lambda v: {"gap(x)": v.theta, "|x-x*|^2": v.w},
    example_claim=r"a component is $f_i = a(x - x^*)^2/2$, written $a$, and the claim is that an epoch of $m$ steps "
    "halves $V$",
    loop_formulas=SNAPSHOT,
)
