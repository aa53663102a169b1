"""The hand proof of VR-AGDA, from its eight facts to E V ≤ V_0/(NTγ)."""

from ...classes.setting import BLOCK_CONSTANTS, VARIANCE_CONSTANTS
from ..argument import HandArgument
from . import complexity, epoch, misprints, steps

ARGUMENT = HandArgument(
    constants=(*BLOCK_CONSTANTS, *VARIANCE_CONSTANTS),
    positive=(*BLOCK_CONSTANTS, "alpha", "beta", "lam", "lam1", "lam2", "batch", "gamma", "ell"),
    nonnegative=(*VARIANCE_CONSTANTS, "c", "d", "delta_c", "delta_d"),
    lemmas=epoch.lemmas,
    hypotheses=epoch.hypotheses,
    steps=steps.steps,
    conclude=epoch.conclude,
    complexity=complexity.THEOREM,
    row=epoch.row,
    potential=r"The potential is $V = A + \lambda B$. Within an epoch it is extended to $R_k$, which also pays for the "
    r"distances from the snapshot, since those bound the noises $\xi$ and $\zeta$. At step $k$, write $c$ and $d$ for "
    r"the next weights, $c_{k+1}$ and $d_{k+1}$, and",
    recursion=r"The weights come from a backward recursion. It starts from $c_N = d_N = 0$, and for "
    r"$k = N - 1, \dots, 0$ it gives the lines below. The parameters $\lambda$, $\lambda_1$ and $\lambda_2$ belong to "
    r"the proof, not to the algorithm. The last two lines are the rates at which $A$ and $\lambda B$ pull $R_k$ down.",
    misprints=misprints.MISPRINTS,
    conclusion="Telescoping and the restart",
    premise=r"Let $0 < \gamma \le \min(m_1, m_2)$ at $k = 0$, and $\ell = \min(1, \lambda)$.",
    plain_constants=("L", "mu"),
    start=lambda v: {"A": 1 / v.ell, "B": v.lam / v.ell},
    example_claim=r"a component is $f_i = ax^2/2 + bxy - cy^2/2$, written $(a, b, c)$, and the claim is "
    r"$\mathbb{E}R_{k+1} \le R_k - m_1 A - m_2 \lambda B$",
    plotted=("c_k", "d_k"),
    evaluation=r"Here $m_k = \min(m_1, m_2)$ at step $k$. The check of the certificate works out $k = 0$ in "
    r"outward-rounded intervals, and finds $m_k \ge \gamma$ there.",
    around_formulas=(
        "From c_N = d_N = 0, for k = N−1, …, 0, with c = c_(k+1) and d = d_(k+1):",
        "m_k = min(m1, m2) is least at k = 0, and γ = m_0.",
    ),
)
