"""Each rule about the Moreau envelope holds on real games, and none could be made 2% stronger.

On a quadratic game each side is a matrix, so all points are tried at once. Games on a line that are neither convex nor
concave are tried at seeded points.
"""

from functools import cache
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import brentq

from lyapunov.classes.envelope_rules import ENVELOPE, PAYOFF

ROUNDING = 1e-8
each_rule = pytest.mark.parametrize("rule", ENVELOPE.rules, ids=lambda rule: rule.name)


class Game:
    """All that a rule reads, from the definitions. A game gives f, g, their gradients and two minimisers; min g = 0."""

    def __init__(self, tau, **constants):
        self.tau, self.k = tau, SimpleNamespace(**constants)
        self.envelope = SimpleNamespace(
            tau=tau,
            prox=self.prox,
            response=self.response,
            grad=lambda z: (z - self.prox(z)) / tau,
            gap=self._P,
            dual_gap=lambda z, y: self._P(z) - self._K(self.response(z, y), y, z),
            inner_gap=lambda z, y, x: self._K(x, y, z) - self._K(self.response(z, y), y, z),
        )

    def _K(self, x, y, z):
        return self.value(x, y) + (x - z) @ (x - z) / (2 * self.tau)

    def _P(self, z):
        x = self.prox(z)
        return self.primal_gap(x) + (x - z) @ (x - z) / (2 * self.tau)

    def dual_gap(self, x, y):
        return self.primal_gap(x) - self.value(x, y)


class Linear(np.ndarray):
    """A vector as a linear function of all the points. The product of two is the matrix of a quadratic form."""

    __array_priority__ = 1  # so that np.dot with a plain matrix gives another

    def __matmul__(self, other):
        form = np.asarray(self).T @ np.asarray(other)
        return (form + form.T) / 2


class Quadratic(Game):
    """xᵀAx/2 + xᵀBy − yᵀCy/2, with the best constants that it has, and τ = share/L_xx."""

    def __init__(self, A, B, C, share):
        self.A, self.B, self.C = A, B, C = [np.atleast_2d(M).astype(float) for M in (A, B, C)]
        self.G = A + B @ np.linalg.solve(C, B.T)
        of_g, of_y, L_xx = np.linalg.eigvalsh(self.G), np.linalg.eigvalsh(C), np.linalg.norm(A, 2)
        lipschitz = {"L_xx": L_xx, "L_xy": np.linalg.norm(B, 2), "L_yy": of_y[-1]}
        super().__init__(share / L_xx, mu_g=of_g[0], L_g=of_g[-1], mu_y=of_y[0], **lipschitz)

    def grad_x(self, x, y):
        return np.dot(self.A, x) + np.dot(self.B, y)

    def grad_y(self, x, y):
        return np.dot(self.B.T, x) - np.dot(self.C, y)

    def value(self, x, y):
        return (x @ self.grad_x(x, y) + y @ self.grad_y(x, y)) / 2

    def primal_gap(self, x):
        return x @ np.dot(self.G, x) / 2

    def prox(self, z):
        return np.dot(np.linalg.inv(np.eye(len(z)) + self.tau * self.G), z)

    def response(self, z, y):
        return np.dot(np.linalg.inv(np.eye(len(z)) + self.tau * self.A), z - self.tau * np.dot(self.B, y))

    def points(self, blocks):
        sizes = [self.B.shape["xy".index(block)] for block in blocks]
        yield [rows.view(Linear) for rows in np.split(np.eye(sum(sizes)), np.cumsum(sizes)[:-1])]


def beyond(t, kink):
    return np.maximum(abs(t) - kink, 0)


# Functions with least value 0, their slopes, their smoothness, and a PL constant or 0. The first has curvature −1 where
# 2 < |t| < 3, and 1 elsewhere.
WAVY = SimpleNamespace(
    value=lambda t: t**2 / 2 - beyond(t, 2) ** 2 + beyond(t, 3) ** 2,
    slope=lambda t: t - 2 * np.sign(t) * (beyond(t, 2) - beyond(t, 3)),
    L=1,
    mu=1 / 7,
)
COSINE = SimpleNamespace(value=lambda t: 1 + np.cos(t), slope=lambda t: -np.sin(t), L=1, mu=0)


class Curved(Game):
    """g(x) − w(y − tilt·x), where w is PL but not convex."""

    def __init__(self, g, tilt, share):
        self.g, self.tilt = g, tilt
        lipschitz = {"L_xx": g.L + WAVY.L * tilt**2, "L_xy": WAVY.L * tilt, "L_yy": WAVY.L}
        super().__init__(share / lipschitz["L_xx"], mu_g=g.mu, L_g=g.L, mu_y=WAVY.mu, **lipschitz)

    def grad_x(self, x, y):
        return self.g.slope(x) - self.tilt * self.grad_y(x, y)

    def grad_y(self, x, y):
        return -WAVY.slope(y - self.tilt * x)

    def value(self, x, y):
        return self.primal_gap(x) - WAVY.value(y - self.tilt * x).item()

    def primal_gap(self, x):
        return self.g.value(x).item()

    def _minimiser(self, slope, z):
        return np.array([brentq(lambda x: slope(x) + (x - z.item()) / self.tau, -1e3, 1e3, xtol=1e-14)])

    def prox(self, z):
        return self._minimiser(self.g.slope, z)

    def response(self, z, y):
        return self._minimiser(lambda x: self.grad_x(x, y.item()), z)

    def points(self, blocks):
        """Near to each other and far apart, around the origin, where w is concave, and elsewhere."""
        rng = np.random.default_rng(0)
        for centre, spread, _ in product([(0, 0), (0, 2.5), *2 * rng.normal(size=(2, 2))], (0.03, 0.5, 3), range(3)):
            yield [centre["xy".index(block)] + spread * rng.normal(size=1) for block in blocks]


def quadratics():
    rng = np.random.default_rng(0)
    yield from (Quadratic(*game) for game in product((-2, 2), (0.01, 3), (0.01, 0.7, 5), (0.25, 0.9)))
    for (dx, dy), _ in product([(2, 2), (2, 3), (3, 2)], range(8)):
        A, B, C = (rng.normal(size=shape) for shape in ((dx, dx), (dx, dy), (dy, dy)))
        yield Quadratic((A + A.T) / 2, 2 * B, C @ C.T / 4 + np.eye(dy) / 20, rng.uniform(0.05, 0.95))


GAMES = [game for game in quadratics() if game.k.mu_g > 0]
GAMES += [Curved(*game) for game in product((WAVY, COSINE), (0, 0.3, 1), (0.25, 0.9))]


@cache
def all_sides(rule):
    games = [game for game in GAMES if game.k.mu_g > 0 or "two-sided-pl" not in rule.needs]
    return [np.atleast_2d(*rule.sides(game, game.k, *at)) for game in games for at in game.points(rule.blocks)]


def holds(rule, scale=1):
    """With its larger side scaled."""
    return all(
        np.linalg.eigvalsh(scale * larger - smaller)[0] >= -ROUNDING * (1 + abs(larger).max())
        for smaller, larger in all_sides(rule)
    )


def test_the_wavy_function_has_the_constants_claimed_for_it():
    t = np.linspace(-20, 20, 40001)
    assert np.allclose(np.gradient(WAVY.value(t), t)[1:-1], WAVY.slope(t)[1:-1], atol=1e-3)
    assert all(WAVY.slope(t) ** 2 >= 2 * WAVY.mu * WAVY.value(t) - ROUNDING)
    curvatures = np.gradient(WAVY.slope(t), t)
    assert (curvatures.min(), curvatures.max()) == pytest.approx((-WAVY.L, WAVY.L))


@each_rule
def test_a_rule_holds_on_every_game(rule):
    assert holds(rule)


@each_rule
def test_a_rule_made_a_fiftieth_stronger_is_false(rule):
    """Where the larger side is negative, it is scaling up that makes the rule stronger."""
    assert not (holds(rule, 0.98) and holds(rule, 1.02))


@pytest.mark.parametrize("rule", PAYOFF, ids=lambda rule: rule.name)
def test_the_rule_of_the_payoff_is_an_identity(rule):
    assert all(np.allclose(smaller, larger) for smaller, larger in all_sides(rule))
    assert not holds(rule, 0.999)
    assert not holds(rule, 1.001)
