"""O(n + n^(2/3)κ³) for every κ ≥ 1 and n ≥ 1, in the plain form."""

from collections.abc import Iterator
from types import SimpleNamespace

from sympy import Rational

from ...certificates.work import epoch_gradients
from ...classes.minimax import plain_form
from ...classes.setting import BLOCK_CONSTANTS, VARIANCE_CONSTANTS
from ...guarantees.claim import Claim
from ...guarantees.guarantee import restart_factor
from ...methods.vr_agda import PROOF
from ...proofs.recursion import Formulas
from ..argument import Chain, Complexity, Lemma

RANGES: Formulas = {
    "kappa": lambda v: 1 + v.a1,
    "r": lambda v: 1 + v.a2,
    "t": lambda v: v.a3 / (1 + v.a3),
    "delta": lambda v: v.a4 / (1 + v.a4),
}

CHOICES: Formulas = {
    "mu": lambda v: v.L / v.kappa,
    **{name: (lambda v, name=name: plain_form(v.L, v.mu)[name]) for name in (*BLOCK_CONSTANTS, *VARIANCE_CONSTANTS)},
    "batch": lambda v: 1,
    "n": lambda v: v.r**3,
    "N": lambda v: v.n,
    "lam": lambda v: Rational(1, 20),
    "beta": lambda v: 1 / (3 * v.L * v.r**2),
    "alpha": lambda v: v.beta / (50 * v.kappa**2),
    "lam1": lambda v: 1 / (v.N * v.alpha),
    "lam2": lambda v: 1 / (v.N * v.beta),
    "gamma": lambda v: 1 / (180 * v.kappa**3 * v.r**2),
    "T": lambda v: 3 / (v.N * v.gamma) + v.delta,
    "c_max": lambda v: v.L / (75 * v.r),
    "d_max": lambda v: v.L / (150 * v.r),
    "c": lambda v: v.t * v.c_max,
    "d": lambda v: v.t * v.d_max,
}


def lemmas(v: SimpleNamespace, claim: Claim) -> Iterator[Lemma]:
    yield Lemma(
        "The side conditions hold",
        r"The steps are small enough for the theorem.",
        [Chain(load(v), 1) for load in PROOF.conditions.values()],
    )
    grown = v.t + (v.t + Rational(4, 7)) / v.N
    yield Lemma(
        "The weights stay in a box",
        r"One step back from these $c$ and $d$ gives weights of the same shape, with a slightly larger $t$.",
        [Chain(v.c_k, grown * v.c_max), Chain(v.d_k, grown * v.d_max)],
        r"The recursion is monotone and starts from $t = 0$. So $j \le N$ steps back, the weights are at most those "
        r"with $t = \frac{4}{7}((1 + 1/N)^j - 1)$, and this is at most $\frac{4}{7}(e - 1) < 1$.",
    )
    yield Lemma(
        "The rate in the box",
        r"For every $t < 1$ both rates are at least $\gamma$, and smaller weights only raise them.",
        [Chain(v.gamma, v.m1), Chain(v.gamma, v.m2)],
    )
    work = v.T * epoch_gradients(claim, v.N)
    bound = 3 * v.n + 1620 * v.r**2 * v.kappa**3
    yield Lemma(
        "The cost is O(n + n^(2/3)κ³)",
        r"Here $\delta$ rounds $T$ up to a whole number. A restart shrinks $V$ by a factor of $3 > e$, and takes $T$ "
        r"snapshots and $NT$ steps.",
        [Chain(restart_factor(vars(v)), Rational(1, 3)), Chain(work, bound)],
    )
    spare = 540 * (v.r - v.kappa**3) ** 2 * (2 * v.r + v.kappa**3)
    simpler = 1083 * v.n + 540 * v.kappa**9
    yield Lemma(
        "The cost is O(n + κ⁹)",
        r"This is the inequality of the arithmetic and geometric means, with its remainder written out.",
        [Chain(0, spare), Chain(simpler - bound, spare, last="=")],
    )


THEOREM = Complexity(
    r"For every $\kappa = L/\mu \ge 1$ and every $n$, VR-AGDA shrinks $\mathbb{E}V$ by a factor of $e$ with at most "
    r"$3n + 1620\,n^{2/3}\kappa^3$ component gradients, and that is at most $1083\,n + 540\,\kappa^9$.",
    ("L",),
    ("a1", "a2", "a3", "a4"),
    RANGES,
    CHOICES,
    lemmas,
    (r"$(1 + 1/N)^N \le e < 11/4$", r"$z \le \lceil z\rceil < z + 1$", "induction over the steps of an epoch"),
)
