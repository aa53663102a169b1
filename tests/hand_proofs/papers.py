"""Proofs from the field, written from public names alone. Each passes its coefficients through `t`, to plant a slip."""

from lyapunov import Point, Recursion

ANY = (0, None)


def sq(v):
    return v @ v


def planted(proof, slip=None):
    """The proof with the coefficient of that name made wrong."""
    return proof(lambda name, right, wrong: wrong if name == slip else right)


def nonconvex_svrg(t):
    def lemma(f, fi, x, x_snap, eta, beta, c, L):
        growth = 1 + t("young", eta * beta, 0) + 2 * eta**2 * L**2
        noise = t("noise", t("power", eta**2 * L**3, eta**2 * L**2), 0)
        gain = eta - t("gain", c * eta / beta, 0) - eta**2 * L - 2 * c * eta**2
        new = x - eta * (fi.grad(x) - fi.grad(x_snap) + f.grad(x_snap))
        after = f.gap(new) + c * sq(new - x_snap)
        return after + gain * sq(f.grad(x)), f.gap(x) + (c * growth + noise) * sq(x - x_snap)

    return lemma


def averaged_svrg(t):
    def proof(f, fi, x, x_snap, eta, L, mu, N):
        best, gap, stale = f.optimum, f.gap(x), f.gap(x_snap)
        v = fi.grad(x) - fi.grad(x_snap) + f.grad(x_snap)
        new = x - eta * v
        yield "component", sq(fi.grad(x) - fi.grad(best)), t("component", 2, 1) * L * gap
        yield "variance", sq(v), 4 * L * gap + t("variance", 4, 1) * L * stale
        yield (
            "expand",
            sq(new - best),
            sq(x - best) - 2 * eta * (f.grad(x) @ (x - best)) + t("expand", 1, 0) * eta**2 * sq(v),
        )
        yield "convexity", t("convexity", 1, 3) * gap, f.grad(x) @ (x - best)
        yield (
            "step",
            sq(new - best) + 2 * eta * (1 - 2 * L * eta) * gap,
            sq(x - best) + t("step", 4 * L, L) * eta**2 * stale,
        )
        yield "start", sq(x_snap - best), t("start", 2, 1) / mu * stale
        yield (
            "factor",
            1 / (mu * eta * (1 - 2 * L * eta) * N) + 2 * L * eta / (1 - 2 * L * eta),
            t("factor", 1, L * eta),
        )

    return proof


def l_svrg(t):
    def proof(f, fi, x, w, eta, p, L, mu):
        best = f.optimum
        g = fi.grad(x) - fi.grad(w) + f.grad(w)
        new = x - eta * g
        D, D_at_x = (4 * eta**2 / p * sq(fi.grad(at) - fi.grad(best)) for at in (w, x))
        D_next = (1 - p) * D + p * D_at_x
        yield (
            "distance",
            sq(new - best),
            (1 - t("distance", 1, 3) * eta * mu) * sq(x - best) - 2 * eta * f.gap(x) + eta**2 * sq(g),
        )
        yield "variance", sq(g), t("variance", 4, 1) * L * f.gap(x) + p / (2 * eta**2) * D
        yield "memory", D_next, (1 - p) * D + t("memory", 8, 4) * L * eta**2 * f.gap(x)
        yield "potential", sq(new - best) + D_next, (1 - eta * mu) * sq(x - best) + (1 - t("potential", p / 2, p)) * D

    return proof


def page(t):
    def proof(f, fi, x, g, eta, p, L):
        new = x - eta * g
        error, move = sq(g - f.grad(x)), sq(new - x)
        error_next = (1 - p) * sq(g + fi.grad(new) - fi.grad(x) - f.grad(new))
        spare = 1 / (2 * eta) - t("descent", L / 2, L / 4)
        yield "descent", f.gap(new), f.gap(x) - eta / 2 * sq(f.grad(x)) - spare * move + eta / 2 * error
        yield "error", error_next, (1 - p) * error + (1 - p) * t("error", L**2, L**2 / 2) * move
        V, V_next = f.gap(x) + eta / (2 * p) * error, f.gap(new) + eta / (2 * p) * error_next
        yield "potential", V_next + t("potential", eta / 2, eta) * sq(f.grad(x)), V

    return proof


SUM = ["strongly-convex", "convex-components"]
PROOFS = {
    averaged_svrg: {"assume": SUM, "where": "0 < eta <= 1/(8*L), N*mu*eta >= 2"},
    l_svrg: {"assume": SUM, "w": Point(), "eta": (0, "1/(6*L)"), "p": (0, 1)},
    page: {
        "assume": ["nonconvex", "nonconvex-components"],
        "g": Point(),
        "eta": ANY,
        "p": (0, 1),
        "where": "L*eta + (1 - p)*L^2*eta^2/p <= 1",
    },
}

REDDI = Recursion(
    "svrg",
    assume=["nonconvex", "nonconvex-components"],
    potential={"gap(x)": 1, "|x_snap-x|^2": "c"},
    formulas={
        "c_k": "c*(1 + eta*beta + 2*eta^2*L^2) + eta^2*L^3",
        "gain": "eta - c*eta/beta - eta^2*L - 2*c*eta^2",
    },
    rate="gain",
    proof=planted(nonconvex_svrg),
)
L_SVRG = Recursion(
    "l-svrg",
    assume=SUM,
    potential={"|x-x*|^2": 1, "variance(w)": "4*eta^2/p"},
    rate=["mu*eta", "p/2"],
    where="eta <= 1/(6*L)",
    quantity="distance",
)
PAGE = Recursion(
    "page",
    assume=["nonconvex", "nonconvex-components"],
    potential={"gap(x)": 1, "|g-grad(x)|^2": "eta/(2*p)"},
    rate="eta/2",
    where="L*eta + (1 - p)*L^2*eta^2/p <= 1",
)
