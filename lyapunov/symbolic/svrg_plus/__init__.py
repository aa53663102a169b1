"""The hand proof of SVRG++, from smoothness to E V⁺ ≤ max(θ, m/m⁺)·V."""

from ...methods.svrg_plus.recursion import SNAPSHOT
from ..argument import Argument
from . import complexity, steps

ARGUMENT = Argument(
    constants=("L", "L_f"),
    positive=("L", "L_f", "eta", "batch", "m_s", "theta_bar"),
    nonnegative=(),
    lemmas=steps.lemmas,
    hypotheses=steps.hypotheses,
    steps=steps.steps,
    conclusion="Jensen's inequality and the epoch",
    conclude=steps.conclude,
    complexity=complexity.THEOREM,
    row=steps.row,
    loop_formulas=SNAPSHOT,
)
