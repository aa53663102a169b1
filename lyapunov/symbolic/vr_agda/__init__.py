"""The hand proof of VR-AGDA, from its eight facts to E V ≤ V_0/(NTγ)."""

from ...assumptions.setting import BLOCK_CONSTANTS, VARIANCE_CONSTANTS
from ..argument import Argument
from . import complexity, epoch, steps

ARGUMENT = Argument(
    constants=(*BLOCK_CONSTANTS, *VARIANCE_CONSTANTS),
    positive=(*BLOCK_CONSTANTS, "alpha", "beta", "lam", "lam1", "lam2", "batch", "gamma", "ell"),
    nonnegative=(*VARIANCE_CONSTANTS, "c", "d", "delta_c", "delta_d"),
    lemmas=epoch.lemmas,
    hypotheses=epoch.hypotheses,
    steps=steps.steps,
    conclusion="Telescoping and the restart",
    conclude=epoch.conclude,
    complexity=complexity.THEOREM,
    row=epoch.row,
)
