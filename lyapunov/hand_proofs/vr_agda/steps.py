"""One step of an epoch. c and d stand for c_(k+1) and d_(k+1), as in the formulas."""

from collections.abc import Iterator, Mapping
from types import SimpleNamespace

from ...kernel.algebra import Vector, squared
from ...kernel.space import Analysis
from ..argument import Chain, Let, ProofStep


def steps(f: Analysis, v: SimpleNamespace, points: Mapping[str, Vector], let: Let) -> Iterator[ProofStep]:
    x, y, x_snap, y_snap, x_next, y_next = (points[name] for name in ("x", "y", "x_snap", "y_snap", "x+", "y+"))
    fi, fj = f.component(1), f.component(2)
    alpha, beta, lam, phi1, phi2 = v.alpha, v.beta, v.lam, v.phi1, v.phi2

    u = let("u", f.grad_x(x, y))
    w = let("w", f.primal_grad(x))
    ascent = let("v", f.grad_y(x_next, y))
    xi = let(r"\xi", fi.grad_x(x, y) - fi.grad_x(x_snap, y_snap) + f.grad_x(x_snap, y_snap) - u)
    zeta = let(r"\zeta", fj.grad_y(x_next, y) - fj.grad_y(x_snap, y_snap) + f.grad_y(x_snap, y_snap) - ascent)
    A, A_next = let("A", f.primal_gap(x)), let("A^+", f.primal_gap(x_next))
    B, B_half = let("B", f.dual_gap(x, y)), let("B'", f.dual_gap(x_next, y))
    B_next = let("B^+", f.dual_gap(x_next, y_next))
    X, X_next = let("X", squared(x - x_snap)), let("X^+", squared(x_next - x_snap))
    Y, Y_next = let("Y", squared(y - y_snap)), let("Y^+", squared(y_next - y_snap))
    V = let("V", A + lam * B)
    R = let("R_k", A + lam * B + v.c_k * X + v.d_k * Y)
    R_next = let("R_{k+1}", A_next + lam * B_next + v.c * X_next + v.d * Y_next)

    yield ProofStep(
        "Descent of A",
        r"The step in $x$ is $-\alpha(u + \xi)$, and the noise $\xi$ is orthogonal to $u$ and $w$. Write "
        r"$2\langle w, u\rangle = \|w\|^2 + \|u\|^2 - \|u - w\|^2$. The limit on $\alpha$ lets us drop $\|u\|^2$.",
        A_next,
        A - alpha / 2 * squared(w) + alpha / 2 * squared(u - w) + v.L_g * alpha**2 / 2 * squared(xi),
        {"primal-descent(x,x+)": 1},
        [(alpha * (1 - v.L_g * alpha) / 2, u)],
    )
    yield ProofStep(
        "Ascent in y",
        r"The step in $y$ is $\beta(v + \zeta)$, and $\zeta$ is orthogonal to $v$ because $j$ is drawn after $x^+$ "
        r"is known. By the limit on $\beta$, curvature takes back at most half of the gain.",
        B_next,
        B_half - beta / 2 * squared(ascent) + v.L_yy * beta**2 / 2 * squared(zeta),
        {"y-smooth(x+,y,y+)": 1},
        [(beta * (1 - v.L_yy * beta) / 2, ascent)],
    )
    y_growth, y_price = 1 + beta * v.lam2, beta**2 + beta / v.lam2
    yield ProofStep(
        "Young's inequality in y",
        r"Expand $\|y - \tilde{y} + \beta(v + \zeta)\|^2$, and split the cross term with the weight $\lambda_2$.",
        Y_next,
        y_growth * Y + y_price * squared(ascent) + beta**2 * squared(zeta),
        squares=[(beta / v.lam2, ascent - v.lam2 * (y - y_snap))],
    )
    yield ProofStep(
        "Young's inequality in x",
        r"Expand $\|x - \tilde{x} - \alpha(u + \xi)\|^2$, and split the cross term with the weight $\lambda_1$.",
        X_next,
        (1 + alpha * v.lam1) * X + (alpha**2 + alpha / v.lam1) * squared(u) + alpha**2 * squared(xi),
        squares=[(alpha / v.lam1, u + v.lam1 * (x - x_snap))],
    )
    y_carried = (v.d * y_growth + v.s * v.v_yy / v.batch) * Y
    yield ProofStep(
        "Remove the noise in y",
        r"In the potential, $\|\zeta\|^2$ has the weight $s$. Its bound moves that weight to the two distances "
        r"from the snapshot, which raises the weight of $X^+$ from $c$ to $C$.",
        R_next,
        A_next + lam * B_half - (lam * beta / 2 - v.d * y_price) * squared(ascent) + v.C * X_next + y_carried,
        {"Ascent in y": lam, "Young's inequality in y": v.d, "y-variance[j](x+,y,x_snap,y_snap)": v.s / v.batch},
    )
    yield ProofStep(
        "PL in y",
        r"The PL inequality turns the gain in $\|v\|^2$ into a factor $\varphi_1$ on $B'$. This needs "
        r"$\varphi_1 \le 1$, which follows from $m_2 > 0$.",
        R_next,
        A_next + lam * phi1 * B_half + v.C * X_next + y_carried,
        {"Remove the noise in y": 1, "y-pl(x+,y)": lam * (1 - phi1) / (2 * v.mu_y)},
        signs=[Chain(0, v.gamma, v.m2, 1 - phi1)],
    )
    yield ProofStep(
        "Carry B back to x",
        r"$B = g - f$, so moving $x$ changes it by the change in $A$ and by the fall in $f$, which smoothness bounds.",
        B_half,
        B + A_next - A + (alpha + alpha**2 * v.L_xx / 2) * squared(u) + alpha**2 * v.L_xx / 2 * squared(xi),
        {"x-smooth(x,x+,y)": 1},
    )
    pull, kept = alpha * (1 + lam * phi1) / 2, A + lam * phi1 * B
    carried = v.C * (1 + alpha * v.lam1) * X + y_carried
    yield ProofStep(
        "Collect the step in x",
        r"Replace $B'$, $A^+$ and $X^+$ by their bounds, which is allowed since $\varphi_1 \ge 0$ and $C \ge 0$. "
        r"The weights of $\|u\|^2$ and $\|\xi\|^2$ are then $\varphi_2$ and $\varphi_3$.",
        R_next,
        kept - pull * (squared(w) - squared(u - w)) + phi2 * squared(u) + v.phi3 * squared(xi) + carried,
        {"PL in y": 1, "Carry B back to x": lam * phi1, "Descent of A": 1 + lam * phi1, "Young's inequality in x": v.C},
    )
    yield ProofStep(
        "Split the gradient",
        r"The facts speak of $w$ and of $u - w$, so $u$ is written through them.",
        squared(u),
        2 * squared(u - w) + 2 * squared(w),
        squares=[(1, u - 2 * w)],
    )
    yield ProofStep(
        "Remove the noise in x",
        r"The bound on $\|\xi\|^2$ adds to the weights of $X$ and $Y$. Their totals are what defines $c_k$ and $d_k$.",
        R_next,
        kept - (pull - 2 * phi2) * squared(w) + (pull + 2 * phi2) * squared(u - w) + v.c_k * X + v.d_k * Y,
        {"Collect the step in x": 1, "Split the gradient": phi2, "x-variance[i](x,y,x_snap,y_snap)": v.phi3 / v.batch},
    )
    yield ProofStep(
        "PL of g and quadratic growth",
        r"The gain in $\|w\|^2$ becomes a fall in $A$, which needs $m_1 \ge 0$. The error $\|u - w\|^2$ is paid for "
        r"out of the fall in $B$.",
        R_next,
        R - v.m1 * A - v.m2 * lam * B,
        {"Remove the noise in x": 1, "primal-pl(x)": v.m1 / (2 * v.mu_g), "growth(x,y)": pull + 2 * phi2},
        signs=[Chain(0, v.gamma, v.m1)],
    )
    yield ProofStep(
        "One step",
        r"Both $m_1$ and $m_2$ are at least $\gamma$, and the gaps $A$ and $B$ are non-negative.",
        R_next,
        R - v.gamma * V,
        {"PL of g and quadratic growth": 1},
    )
    yield ProofStep(
        "R bounds V",
        r"The weights $c_k$ and $d_k$ are non-negative, so moving the snapshot to the iterate cannot raise $R_k$.",
        V,
        R,
        squares=[(v.c_k, x - x_snap), (v.d_k, y - y_snap)],
    )
    yield ProofStep(
        "V bounds the gaps",
        r"With $\ell = \min(1, \lambda) > 0$, a small $V$ means that both gaps are small.",
        v.ell * (A + B),
        V,
    )
