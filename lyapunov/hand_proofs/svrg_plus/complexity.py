"""O(n·log(Δ_0/ε) + LΘ/ε) for every n, L, Δ_0, Θ and ε."""

from collections.abc import Iterator
from types import SimpleNamespace

from sympy import Rational

from ...guarantees.claim import Claim
from ...methods.svrg_plus import PROOF
from ...proofs.ranged.cost import snapshot_gradients, step_gradients
from ...proofs.recursion import Formulas
from ..argument import Chain, Complexity, Lemma

RANGES: Formulas = {
    "Theta": lambda v: (2 + v.a1) * v.Delta0 / v.L,
    "delta1": lambda v: v.a2 / (1 + v.a2),
    "delta2": lambda v: v.a3 / (1 + v.a3),
}

CHOICES: Formulas = {
    "batch": lambda v: 1,
    "eta": lambda v: 1 / (7 * v.L),
    "m0": lambda v: v.L * v.Theta / v.Delta0 + v.delta1,
    "M": lambda v: 12 * v.Delta0 * (1 + v.delta2) / v.eps,
}


def lemmas(v: SimpleNamespace, claim: Claim) -> Iterator[Lemma]:
    yield Lemma(
        "An epoch halves V",
        r"The step meets the side condition, and the epochs double.",
        [*(Chain(load(v), 1) for load in PROOF.conditions.values()), Chain(v.theta, Rational(1, 2), last="=")],
    )
    start = v.Delta0 + (v.theta * v.Delta0 + v.w * v.Theta) / (v.theta * v.m0)
    yield Lemma(
        "The potential at the start",
        r"Here $\delta_1$ rounds $m_0$ up to a whole number. The first snapshot is $x_0$, so the left side is at "
        r"least $V_0$.",
        [Chain(start, 12 * v.Delta0)],
    )
    work = v.S * snapshot_gradients(claim) + step_gradients(claim) * v.m0 * (v.M - 1)
    yield Lemma(
        "The cost is O(n·log(Δ₀/ε) + LΘ/ε)",
        r"Here $\delta_2$ rounds $M$ up to a power of two, $M = 2^S$. After $S$ epochs the gap is at most $V_0/M$. "
        r"They take $S$ snapshots and $m_0(M - 1)$ steps.",
        [Chain(12 * v.Delta0 / v.M, v.eps), Chain(work, v.S * v.n + 72 * v.L * v.Theta / v.eps)],
    )


THEOREM = Complexity(
    r"Let $\|x_0 - x^*\|^2 \le \Theta$ and $\Delta(x_0) \le \Delta_0 \le L\Theta/2$; by smoothness, "
    r"$\Delta_0 = L\Theta/2$ is always allowed. Let $0 < \varepsilon \le \Delta_0$. With epochs that double, SVRG++ "
    r"reaches $\mathbb{E}\Delta(\tilde{x}) \le \varepsilon$ after $S = \lceil\log_2(12\Delta_0/\varepsilon)\rceil$ "
    r"epochs, with at most $Sn + 72\,L\Theta/\varepsilon$ component gradients.",
    ("L", "n", "Delta0", "eps", "S"),
    ("a1", "a2", "a3"),
    RANGES,
    CHOICES,
    lemmas,
    (r"$1 + 2 + \dots + 2^{S-1} = 2^S - 1$", r"$z \le \lceil z\rceil < z + 1$", "induction over the epochs"),
)
