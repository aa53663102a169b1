"""True lemmas of the field. Each passes its coefficients through `t`, with the number whose power might be mistaken."""

from fractions import Fraction


def square(v):
    return v @ v


def descent(t, f, x, eta, L):
    g = f.grad(x)
    return f.gap(x - eta * g), f.gap(x) - t(eta, eta) * square(g) + t(L * eta**2 / 2, L) * square(g)


def nonconvex_interpolation(t, f, x1, x2, L):
    g1, g2 = f.grad(x1), f.grad(x2)
    curved = t(1 / (4 * L), L) * square(g1 - g2) - t(L / 4, L) * square(x1 - x2)
    return f.gap(x2) + (g1 + g2) @ (x1 - x2) / 2 + curved, f.gap(x1)


def convex_interpolation(t, f, x1, x2, L):
    g = f.grad(x2)
    return f.gap(x2) + t(1, L) * (g @ (x1 - x2)) + t(1 / (2 * L), L) * square(f.grad(x1) - g), f.gap(x1)


def convex_descent(t, f, x, eta, k):
    new = x - eta * f.grad(x)
    after = t(2 * eta * (k + 1), eta) * f.gap(new) + square(new - f.optimum)
    return after, t(2 * eta * k, k) * f.gap(x) + square(x - f.optimum)


def cocoercivity(t, f, x1, x2, L, mu):
    change = f.grad(x1) - f.grad(x2)
    return t(mu * L / (mu + L), mu) * square(x1 - x2) + t(1 / (mu + L), L) * square(change), change @ (x1 - x2)


def nesterov(t, f, x, x_z, L, mu):
    """For L = 25μ."""
    rate = Fraction(1, 5)
    y = (x + rate * x_z) / (1 + rate)
    g = f.grad(y)
    z = (1 - rate) * x_z + rate * y - t(rate / mu, mu) * g
    before = f.gap(x) + t(mu / 2, mu) * square(x_z - f.optimum)
    return f.gap(y - t(1 / L, L) * g) + mu / 2 * square(z - f.optimum), (1 - t(rate, rate)) * before


def sgd(t, f, fi, x, eta, L, mu, sigma2):
    rate = t(2 * mu * eta, mu) - t(mu * L * eta**2, eta)
    return f.gap(x - eta * fi.grad(x)), (1 - rate) * f.gap(x) + t(L * eta**2 * sigma2 / 2, eta)


def svrg_distance(t, f, fi, x, x_snap, eta, L):
    new = x - eta * (fi.grad(x) - fi.grad(x_snap) + f.grad(x_snap))
    gain = t(2 * eta, eta) - t(4 * L * eta**2, L)
    return square(new - f.optimum) + gain * f.gap(x), square(x - f.optimum) + t(4 * L * eta**2, eta) * f.gap(x_snap)


def nonconvex_svrg(t, f, fi, x, x_snap, eta, beta, c, L):
    growth = 1 + t(eta * beta, beta) + t(2 * eta**2 * L**2, L)
    gain = eta - t(c * eta / beta, eta) - t(eta**2 * L, L) - t(2 * c * eta**2, eta)
    new = x - eta * (fi.grad(x) - fi.grad(x_snap) + f.grad(x_snap))
    before = f.gap(x) + (c * growth + t(eta**2 * L**3, L)) * square(x - x_snap)
    return f.gap(new) + c * square(new - x_snap) + gain * square(f.grad(x)), before


def page(t, f, fi, x, x_g, eta, p, L):
    """The estimate of the gradient is x_g − x*."""
    g = x_g - f.optimum
    new, error = x - eta * g, square(g - f.grad(x))
    after = f.gap(new) + eta / (2 * p) * (1 - p) * square(g + fi.grad(new) - fi.grad(x) - f.grad(new))
    spare = t(1 / (2 * eta), eta) - t(L / 2, L) - t(eta * (1 - p) * L**2 / (2 * p), L)
    return after + t(eta / 2, eta) * square(f.grad(x)) + spare * square(new - x), f.gap(x) + t(eta / (2 * p), p) * error


def proximal_step(t, f, x, x_other, eta, mu):
    new = f.prox(x - eta * f.grad(x), eta)
    after = t(2 * eta, eta) * (f.gap(new) - f.gap(x_other)) + square(new - x_other)
    return after, (1 - t(eta * mu, mu)) * square(x - x_other)


def extragradient(t, f, x, y, eta, L, mu):
    def distance(u, v):
        return square(u - f.optimum[0]) + square(v - f.optimum[1])

    u, v = x - eta * f.grad_x(x, y), y + eta * f.grad_y(x, y)
    gain = (1 - t(eta**2 * L**2, L)) * (square(u - x) + square(v - y)) + t(2 * eta * mu, mu) * distance(u, v)
    return distance(x - eta * f.grad_x(u, v), y + eta * f.grad_y(u, v)) + gain, distance(x, y)


def primal_step(t, f, x, y, alpha, L, mu):
    gained = t(alpha * mu, mu) * f.primal_gap(x)
    return f.primal_gap(x - alpha * f.grad_x(x, y)) + gained, f.primal_gap(x) + t(alpha * L**2 / mu, L) * f.dual_gap(
        x, y
    )


PLAIN = {"L": 5, "mu": Fraction(1, 5)}
STEP = {"eta": (0, Fraction(1, 5))}
NONCONVEX_SUM = ["nonconvex", "nonconvex-components"]
SVRG = {"L": 10, "n": 100, "eta": (0, Fraction(1, 20)), "beta": (Fraction(1, 100), 10), "c": (0, 10)}
LEMMAS = {
    descent: (["nonconvex"], {"L": 5} | STEP),
    nonconvex_interpolation: (["nonconvex"], {"L": 5}),
    convex_interpolation: (["convex"], {"L": 5}),
    convex_descent: (["convex"], {"L": 5, "k": (0, 100)} | STEP),
    cocoercivity: (["strongly-convex"], PLAIN),
    nesterov: (["strongly-convex"], PLAIN),
    sgd: (["pl", "variance"], PLAIN | STEP | {"sigma2": 3}),
    svrg_distance: (["convex-components"], {"L": 5, "n": 100} | STEP),
    nonconvex_svrg: (NONCONVEX_SUM, SVRG),
    page: (NONCONVEX_SUM, {"L": 5, "n": 100, "p": (Fraction(1, 100), 1)} | STEP),
    proximal_step: (["strongly-convex", "composite"], PLAIN | STEP),
    extragradient: (["strongly-convex-strongly-concave"], PLAIN | STEP),
    primal_step: (["two-sided-pl"], {"L": 2, "mu": Fraction(1, 2), "alpha": (0, Fraction(1, 10))}),
}
