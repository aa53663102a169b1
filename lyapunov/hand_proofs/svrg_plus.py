"""The hand proof of SVRG++, from smoothness to E V⁺ ≤ max(θ, m/m⁺)·V, and its cost O(n·log(Δ_0/ε) + LΘ/ε)."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from types import SimpleNamespace
from typing import Any

from ..kernel.algebra import squared
from ..methods.family import svrg_plus
from ..methods.recursions import SVRG_PLUS
from .paper import Complexity, Misprint, Paper
from .recursion import Recursion


def lines(
    f: Any, fi: Any, let: Any, x: Any, x_snap: Any, m_s: Any, extra: int = 0, **numbers: Any
) -> Iterator[tuple[Any, ...]]:
    """The snapshot is the sum of m_s + `extra` iterates, over m_s."""
    v = SimpleNamespace(**numbers)
    eta, room, best = v.eta, 1 - v.eta * v.L, f.optimum

    u = let("u", f.grad(x))
    xi = let("xi", fi.grad(x) - fi.grad(x_snap) + f.grad(x_snap) - u)
    move = let("p", -eta * (u + xi))
    x_next = let("x+", x + move)
    gap, gap_snap, gap_next = f.gap(x), f.gap(x_snap), f.gap(x_next)
    D, D_next = let("D", squared(x - best)), let("D+", squared(x_next - best))
    ahead = gap_next + D_next / (2 * eta)

    yield "Smoothness", gap_next, gap + u @ move + v.L / 2 * squared(move), "descent"
    yield "Convexity", gap_next, u @ (x_next - best) + v.L / 2 * squared(move), ["Smoothness", "convexity"]
    yield "The three-point identity", ahead, D / (2 * eta) - xi @ move - room / (2 * eta) * squared(move), "Convexity"
    yield "Young's inequality", ahead, D / (2 * eta) + eta / room / 2 * squared(xi), "The three-point identity"
    yield "The variance", v.batch * squared(xi), 4 * v.L * (gap + gap_snap), "component-interpolation"
    yield "Remove the noise", ahead, D / (2 * eta) + v.q * (gap + gap_snap), ["Young's inequality", "The variance"]
    yield "Jensen", f.gap((m_s + extra) / m_s * x), gap


def cost_lines(f: Any, **numbers: Any) -> Iterator[tuple[Any, ...]]:
    v = SimpleNamespace(**numbers)
    yield "η is small enough", 5 * v.eta * v.L, 1
    yield "An epoch halves V", v.theta, Fraction(1, 2)
    yield (
        "The potential at the start",
        v.Delta0 + (v.theta * v.Delta0 + v.w * v.Theta) / (v.theta * v.m0),
        12 * v.Delta0,
    )
    yield "The gap at the end", 12 * v.Delta0 / v.M, v.eps
    yield "The cost is O(n·log(Δ₀/ε) + LΘ/ε)", v.S * v.n + 2 * v.m0 * (v.M - 1), v.S * v.n + 72 * v.L * v.Theta / v.eps


RECURSION = Recursion(
    svrg_plus,
    assume=["convex", "convex-components"],
    potential=SVRG_PLUS.potential,
    formulas=SVRG_PLUS.formulas,
    rate=SVRG_PLUS.rates,
    where=["eta <= batch/((batch + 4)*L)", "L_f <= L"],  # with no mini-batch, η ≤ 1/(5L)
    proof=lines,
)

COMPLEXITY = Complexity(
    r"Let $\|x_0 - x^*\|^2 \le \Theta$ and $\Delta(x_0) \le \Delta_0 \le L\Theta/2$; by smoothness, "
    r"$\Delta_0 = L\Theta/2$ is always allowed. Let $0 < \varepsilon \le \Delta_0$. With epochs that double, SVRG++ "
    r"reaches $\mathbb{E}\Delta(\tilde{x}) \le \varepsilon$ after $S = \lceil\log_2(12\Delta_0/\varepsilon)\rceil$ "
    r"epochs, with at most $Sn + 72\,L\Theta/\varepsilon$ component gradients.",
    dict.fromkeys(("Delta0", "eps", "S"), (0, None))
    | {"n": (1, None), "Theta": ("2*Delta0/L", None), "delta1": (0, 1), "delta2": (0, 1)},
    {"batch": "1", "eta": "1/(7*L)", "m0": "L*Theta/Delta0 + delta1", "M": "12*Delta0*(1 + delta2)/eps"},
    cost_lines,
    (r"$1 + 2 + \dots + 2^{S-1} = 2^S - 1$", r"$z \le \lceil z\rceil < z + 1$", "induction over the epochs"),
)

REASONS = {
    "Smoothness": r"The noise $\xi$ has mean zero. Bound $f$ at the end of the step $p$.",
    "Convexity": r"The tangent at $x$ lies below $f$ at $x^*$, which removes $\Delta(x)$.",
    "The three-point identity": r"Put $u = -p/\eta - \xi$ and use $2\langle p, x^+ - x^*\rangle = D^+ - D + \|p\|^2$. "
    r"The noise is orthogonal to $x - x^*$, but not to $p$, which was computed from it.",
    "Young's inequality": r"Complete the square in $p$.",
    "The variance": r"Each half of the noise is bounded by a gap, because each component is convex and smooth.",
    "Remove the noise": r"The weight that the two gaps receive is what defines $q$.",
    "Jensen": r"The snapshot is the sum of the $m_s$ new iterates over $m_s$. So with $x$ for their mean, it is $x$.",
    "The potential falls": r"Divide by $1 - q$, and use $1/(1 - q) = 1 + \theta$.",
    "The potential at the start": r"Here $\delta_1$ rounds $m_0$ up to a whole number. The first snapshot is $x_0$, so "
    r"the left side is at least $V_0$.",
    "The gap at the end": r"Here $\delta_2$ rounds $M$ up to a power of two, $M = 2^S$. After $S$ epochs the gap is at "
    r"most $V_0/M$.",
    "The cost is O(n·log(Δ₀/ε) + LΘ/ε)": r"They take $S$ snapshots and $m_0(M - 1)$ steps.",
}

MISPRINTS = {
    "snapshot-mean": Misprint(
        "the snapshot is a sum of m + 1 iterates over m", replace(RECURSION, proof=partial(lines, extra=1))
    ),
    "convex-mean": Misprint(
        "only f is assumed convex, and not its components",
        replace(RECURSION, assume=["convex", "nonconvex-components"]),
    ),
}

PAPER = Paper(RECURSION, r"The limit on $\eta$ keeps every denominator positive.", REASONS, COMPLEXITY, MISPRINTS)
