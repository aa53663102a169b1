"""The hand proof of VR-AGDA, from its eight facts to E V ≤ V_0/(NTγ), and its cost for every κ and n."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from types import SimpleNamespace
from typing import Any

from ..kernel.algebra import squared
from ..methods.family import vr_agda
from ..methods.recursions import VR_AGDA
from .paper import Complexity, Misprint, Paper
from .recursion import Recursion


def lines(
    f: Any, fi: Any, fj: Any, let: Any, x: Any, y: Any, x_snap: Any, y_snap: Any, ascent: int = 1, **numbers: Any
) -> Iterator[tuple[Any, ...]]:
    v = SimpleNamespace(**numbers)
    alpha, beta, lam, phi1, phi2 = v.alpha, v.beta, v.lam, v.phi1, v.phi2

    u, w = let("u", f.grad_x(x, y)), let("w", f.primal_grad(x))
    xi = let("xi", fi.grad_x(x, y) - fi.grad_x(x_snap, y_snap) + f.grad_x(x_snap, y_snap) - u)
    x_next = let("x+", x - alpha * (u + xi))
    slope = let("v", f.grad_y(x_next, y))
    zeta = let("zeta", fj.grad_y(x_next, y) - fj.grad_y(x_snap, y_snap) + f.grad_y(x_snap, y_snap) - slope)
    y_next = let("y+", y + ascent * beta * (slope + zeta))
    A, A_next = let("A", f.primal_gap(x)), let("A+", f.primal_gap(x_next))
    B, B_half = let("B", f.dual_gap(x, y)), let("B'", f.dual_gap(x_next, y))
    B_next = let("B+", f.dual_gap(x_next, y_next))
    X, X_next = let("X", squared(x - x_snap)), let("X+", squared(x_next - x_snap))
    Y, Y_next = let("Y", squared(y - y_snap)), let("Y+", squared(y_next - y_snap))
    R, R_next = A + lam * B + v.c_k * X + v.d_k * Y, let("R+", A_next + lam * B_next + v.c * X_next + v.d * Y_next)

    yield "φ1 is not negative", 0, phi1
    yield "φ2 is not negative", 0, phi2
    yield "φ1 is at most 1", phi1, 1
    descent = alpha / 2 * (squared(u - w) - squared(w)) + v.L_g * alpha**2 / 2 * squared(xi)
    yield "Descent of A", A_next, A + descent, "primal-descent"
    gain = beta / 2 * squared(slope) - v.L_yy * beta**2 / 2 * squared(zeta)
    yield "Ascent in y", B_next, B_half - gain, "y-smooth"
    y_growth, y_price = 1 + beta * v.lam2, beta**2 + beta / v.lam2
    yield "Young's inequality in y", Y_next, y_growth * Y + y_price * squared(slope) + beta**2 * squared(zeta)
    x_growth, x_price = 1 + alpha * v.lam1, alpha**2 + alpha / v.lam1
    yield "Young's inequality in x", X_next, x_growth * X + x_price * squared(u) + alpha**2 * squared(xi)
    y_carried = (v.d * y_growth + v.s * v.v_yy / v.batch) * Y
    bound = A_next + lam * B_half - (lam * beta / 2 - v.d * y_price) * squared(slope) + v.C * X_next + y_carried
    yield "Remove the noise in y", R_next, bound, ["Ascent in y", "Young's inequality in y", "y-variance"]
    bound = A_next + lam * phi1 * B_half + v.C * X_next + y_carried
    yield "PL in y", R_next, bound, ["Remove the noise in y", "y-pl"]
    fall = (alpha + alpha**2 * v.L_xx / 2) * squared(u) + alpha**2 * v.L_xx / 2 * squared(xi)
    yield "Carry B back to x", B_half, B + A_next - A + fall, "x-smooth"
    pull, kept = alpha * (1 + lam * phi1) / 2, A + lam * phi1 * B
    bound = kept - pull * (squared(w) - squared(u - w)) + phi2 * squared(u) + v.phi3 * squared(xi)
    used = ["PL in y", "Carry B back to x", "Descent of A", "Young's inequality in x"]
    yield "Collect the step in x", R_next, bound + v.C * x_growth * X + y_carried, used
    bound = kept - (pull - 2 * phi2) * squared(w) + (pull + 2 * phi2) * squared(u - w) + v.c_k * X + v.d_k * Y
    yield "Remove the noise in x", R_next, bound, ["Collect the step in x", "x-variance"]
    used = ["Remove the noise in x", "primal-pl", "growth"]
    yield "PL of g and quadratic growth", R_next, R - v.m1 * A - v.m2 * lam * B, used


def cost_lines(f: Any, **numbers: Any) -> Iterator[tuple[Any, ...]]:
    v = SimpleNamespace(**numbers)
    yield "α is small enough", v.alpha * v.L_g, 1
    yield "β is small enough", v.beta * v.L, 1
    grown = v.t + (v.t + Fraction(4, 7)) / v.N
    yield "c stays in its box", v.c_k, grown * v.c_max
    yield "d stays in its box", v.d_k, grown * v.d_max
    yield "m1 is at least γ", v.gamma, v.m1
    yield "m2 is at least γ", v.gamma, v.m2
    yield "A restart gains a factor of 3", 3, v.N * v.T * v.gamma
    bound = 3 * v.n + 1620 * v.r**2 * v.kappa**3
    yield "The cost is O(n + n^(2/3)κ³)", v.T * (v.n + 2 * v.N), bound
    yield "The cost is O(n + κ⁹)", bound, 1083 * v.n + 540 * v.kappa**9


RECURSION = Recursion(
    vr_agda,
    assume=["two-sided-pl", "nonconvex-components"],
    potential=VR_AGDA.potential,
    formulas=VR_AGDA.formulas,
    rate=VR_AGDA.rates,
    where=["alpha <= 1/L_g", "beta <= 1/L_yy", "beta <= 1/mu_y"],
    proof=lines,
    ties={"lam1": "1/alpha", "lam2": "1/beta"},
)

COMPLEXITY = Complexity(
    r"For every $\kappa = L/\mu \ge 1$ and every $n = r^3$, VR-AGDA shrinks $\mathbb{E}V$ by a factor of $e$ with at "
    r"most $3n + 1620\,n^{2/3}\kappa^3$ component gradients, and that is at most $1083\,n + 540\,\kappa^9$.",
    {"kappa": (1, None), "r": (1, None), "t": (0, 1), "delta": (0, 1), "c": (0, "t*c_max"), "d": (0, "t*d_max")},
    {
        "mu": "L/kappa",
        "batch": "1",
        "n": "r^3",
        "N": "n",
        "lam": "1/20",
        "beta": "1/(3*L*r^2)",
        "alpha": "beta/(50*kappa^2)",
        "lam1": "1/(N*alpha)",
        "lam2": "1/(N*beta)",
        "gamma": "1/(180*kappa^3*r^2)",
        "T": "3/(N*gamma) + delta",
        "c_max": "L/(75*r)",
        "d_max": "L/(150*r)",
    },
    cost_lines,
    (r"$(1 + 1/N)^N \le e < 11/4$", r"$z \le \lceil z\rceil < z + 1$", "induction over the steps of an epoch"),
)

REASONS = {
    "φ1 is not negative": r"This is what the limit on $\beta$ is for.",
    "φ1 is at most 1": r"This follows from $1 - \varphi_1 \ge m_2 \ge \gamma$.",
    "Descent of A": r"The noise $\xi$ is orthogonal to $u$ and $w$. Write $2\langle w, u\rangle = \|w\|^2 + \|u\|^2 - "
    r"\|u - w\|^2$. The limit on $\alpha$ lets us drop $\|u\|^2$.",
    "Ascent in y": r"The noise $\zeta$ is orthogonal to $v$, because $j$ is drawn after $x^+$ is known. By the limit "
    r"on $\beta$, curvature takes back at most half of the gain.",
    "Young's inequality in y": r"Expand the square, and split its cross term with the weight $\lambda_2$.",
    "Young's inequality in x": r"Expand the square, and split its cross term with the weight $\lambda_1$.",
    "Remove the noise in y": r"In the potential, $\|\zeta\|^2$ has the weight $s$. Its bound moves that weight to the "
    r"two distances from the snapshot, which raises the weight of $X^+$ from $c$ to $C$.",
    "PL in y": r"The PL inequality turns the gain in $\|v\|^2$ into a factor $\varphi_1$ on $B'$.",
    "Carry B back to x": r"$B = g - f$, so moving $x$ changes it by the change in $A$ and by the fall in $f$, which "
    r"smoothness bounds.",
    "Collect the step in x": r"Replace $B'$, $A^+$ and $X^+$ by their bounds. The weights of $\|u\|^2$ and $\|\xi\|^2$ "
    r"are then $\varphi_2$ and $\varphi_3$.",
    "Remove the noise in x": r"The facts speak of $w$ and of $u - w$, so use $\|u\|^2 \le 2\|u - w\|^2 + 2\|w\|^2$. "
    r"The bound on $\|\xi\|^2$ adds to the weights of $X$ and $Y$, whose totals are what defines $c_k$ and $d_k$.",
    "PL of g and quadratic growth": r"The gain in $\|w\|^2$ becomes a fall in $A$. The error $\|u - w\|^2$ is paid for "
    r"out of the fall in $B$.",
    "d stays in its box": r"So one step back gives weights in the same box, with a slightly larger $t$. From $t = 0$, "
    r"$j \le N$ steps reach $t = \frac{4}{7}((1 + 1/N)^j - 1)$, which is at most $\frac{4}{7}(e - 1) < 1$.",
    "A restart gains a factor of 3": r"Here $\delta$ rounds $T$ up to a whole number, and $3 > e$.",
    "The cost is O(n + n^(2/3)κ³)": r"A restart takes $T$ snapshots and $NT$ steps.",
    "The cost is O(n + κ⁹)": r"The difference is $540(r - \kappa^3)^2(2r + \kappa^3)$.",
}


def _descending(f: Any, x: Any, y: Any, x_snap: Any, y_snap: Any, alpha: Any, beta: Any) -> Mapping[str, object]:
    after: Any = vr_agda.update(f, x, y, x_snap, y_snap, alpha, beta)
    return {"x": after["x"], "y": 2 * y - after["y"]}


def _misprinted(summary: str, **formulas: str) -> Misprint:
    return Misprint(summary, replace(RECURSION, formulas={**RECURSION.formulas, **formulas}))


MISPRINTS = {
    "phi1-factor": _misprinted("φ1 has μd/λ for 2μd/λ", phi1="1 - mu_y*beta + mu_y*d/lam*(beta^2 + beta/lam2)"),
    "m1-mu": _misprinted("m1 lacks its factor μ", m1="alpha*(1 + lam*phi1) - 4*phi2"),
    "m2-lambda": _misprinted(
        "the last term of m2 is not divided by λ", m2="1 - phi1 - L_xy^2/mu_y*(alpha*(1 + lam*phi1) + 4*phi2)"
    ),
    "d-term": _misprinted("d_k lacks λβ²L³/2", d_k="d*(1 + beta*lam2) + (d*beta^2*v_yy + phi3*v_xy)/batch"),
    "beta-limit": Misprint("β ≤ 1/L is never required", replace(RECURSION, where=["alpha <= 1/L_g", "beta <= 1/mu_y"])),
    "ascent-sign": Misprint(
        "the ascent step is y⁺ = y − βH",
        replace(RECURSION, method=replace(vr_agda, update=_descending), proof=partial(lines, ascent=-1)),
    ),
}

PAPER = Paper(
    RECURSION,
    r"The distances from the snapshot bound the noises $\xi$ and $\zeta$, so the potential pays for them too. The "
    r"parameters $\lambda$, $\lambda_1$ and $\lambda_2$ belong to the proof, not to the algorithm.",
    REASONS,
    COMPLEXITY,
    MISPRINTS,
)
