"""No certificate promises more than a quadratic problem gives.

On f_i = ½(x − c_i)ᵀA_i(x − c_i), each outcome of a step maps the error of the state by a matrix T. Second moments then
evolve by E[T⊗T], so its spectral radius is the true factor. The steps here are written afresh, in numpy alone.
"""

from fractions import Fraction as F
from functools import cache
from itertools import combinations, product

import node_methods
import numpy as np
import pytest

from lyapunov import certify

L, MU = 1, F(1, 10)
ROUNDING = 1e-9


def orthogonal(rng, size):
    return np.linalg.qr(rng.normal(size=(size, size)))[0]


class Quadratics:
    """A state is an array whose rows are vectors. `rng` is for what else an instance has, such as a gossip matrix."""

    def __init__(self, hessians, rng, interpolates):
        self.A, self.rng = hessians, rng
        self.n, self.d, _ = hessians.shape
        self.c = rng.normal(size=(1 if interpolates else self.n, self.d))
        self.optimum = np.linalg.solve(hessians.mean(0), -self.grads(np.zeros(self.d)).mean(0))
        self.at_optimum = self.grads(self.optimum)

    def grads(self, x):
        return (self.A @ (x - self.c)[..., None])[..., 0]

    def prox(self, i, z, step):
        return np.linalg.solve(np.eye(self.d) + step * self.A[i], z + step * self.A[i] @ self.c[i])


def instances(n, d, interpolates):
    """Nodes that are each flat or steep; then turned ones, with extreme eigenvalues and with any."""
    rng, ends = np.random.default_rng(0), [float(MU), L]
    spectra = [np.repeat([[L]] * steep + [[ends[0]]] * (n - steep), d, axis=1) for steep in range(n + 1)]
    spectra += [rng.choice(ends, size=(n, d)) for _ in range(6)] + [rng.uniform(*ends, size=(n, d)) for _ in range(2)]
    for spectrum in spectra:
        turns = [orthogonal(rng, d) for _ in range(n)]
        hessians = np.array([Q * row @ Q.T for Q, row in zip(turns, spectrum, strict=True)])
        yield Quadratics(hessians, rng, interpolates)


def subsets(size, kept):
    """The indicator of each."""
    return [np.isin(range(size), chosen) * 1.0 for chosen in combinations(range(size), round(kept))]


def uniform(draws):
    draws = list(draws)
    return [(1 / len(draws), draw) for draw in draws]


def rand_k(f, omega, independent=True):
    """The factors by which each node multiplies its coordinates, for the k that gives this ω = d/k − 1."""
    assert f.d % (1 + omega) == 0
    own = [(1 + omega) * kept for kept in subsets(f.d, f.d / (1 + omega))]
    return uniform(map(np.array, product(own, repeat=f.n)) if independent else own)


# Each of these gives the step, the state at which it rests, and the draws with their probabilities.


def sgd(f, eta, batch=1):
    def step(state, drawn):
        return state - eta * f.grads(state[0])[list(drawn)].mean(0)

    return step, [f.optimum], uniform(product(range(f.n), repeat=round(batch)))


def saga(f, eta, batch=1):
    def step(state, chosen):
        x, table = state[0], state[1:]
        change = chosen[:, None] * (f.grads(x) - table)
        return [x - eta * (table.mean(0) + change.sum(0) / batch), *(table + change)]

    return step, [f.optimum, *f.at_optimum], uniform(subsets(f.n, batch))


def masked_saga(f, eta, b):
    return saga(f, eta, b)


def point_saga(f, eta):
    def step(state, i):
        table = state[1:].copy()
        x = f.prox(i, state[0] + eta * (table[i] - table.mean(0)), eta)
        table[i] = f.grads(x)[i]
        return [x, *table]

    return step, [f.optimum, *f.at_optimum], uniform(range(f.n))


def diana(f, eta, a, omega, independent=True):
    def step(state, factors):
        x, h = state[0], state[1:]
        message = factors * (f.grads(x) - h)
        return [x - eta * (h + message).mean(0), *(h + a * message)]

    return step, [f.optimum, *f.at_optimum], rand_k(f, omega, independent)


def marina(f, eta, p, omega):
    def step(state, factors):
        x, g = state
        new = x - eta * g
        if factors is None:
            return [new, f.grads(new).mean(0)]
        return [new, g + (factors * (f.grads(new) - f.grads(x))).mean(0)]

    return step, [f.optimum, np.zeros(f.d)], [(p, None), *(((1 - p) * q, draw) for q, draw in rand_k(f, omega))]


def ef21(f, eta, contraction):
    """Each node's compressor errs by as much as it may: short of its vector, beyond it, or in a turned direction.

    In half of the instances, a coin says whether each node uses its neighbour's instead.
    """
    turns = np.eye(f.d), -np.eye(f.d), orthogonal(f.rng, f.d)
    errors = np.sqrt(1 - contraction) * np.array([turns[i] for i in f.rng.integers(3, size=f.n)])
    drawn = [errors] if f.rng.random() < 0.5 else [errors, np.roll(errors, 1, axis=0)]
    return _ef21(f, eta, [np.eye(f.d) - error for error in drawn])


def ef21_scaled(f, eta, contraction):
    return _ef21(f, eta, [np.eye(f.d) * (1 - np.sqrt(1 - contraction))])


def ef21_rand_k(f, eta, contraction):
    own = [np.diag(kept) for kept in subsets(f.d, f.d * contraction)]
    return _ef21(f, eta, map(np.array, product(own, repeat=f.n)))


def _ef21(f, eta, compressors):
    def step(state, compressor):
        h = state[1:]
        x = state[0] - eta * h.mean(0)
        return [x, *(h + (compressor @ (f.grads(x) - h)[..., None])[..., 0])]

    return step, [f.optimum, *f.at_optimum], uniform(compressors)


def sega(f, eta, q):
    def step(state, kept):
        x, h = state
        change = kept * (f.grads(x).mean(0) - h)
        return [x - eta * (h + change / q), h + change]

    return step, [f.optimum, np.zeros(f.d)], uniform(subsets(f.d, f.d * q))


def scaffnew(f, eta, p):
    def step(state, communicates):
        x, h = state[: f.n], state[f.n :]
        y = x - eta * (f.grads(x) - h)
        return [*[y.mean(0)] * f.n, *(h + p / eta * (y.mean(0) - y))] if communicates else [*y, *h]

    return step, [*[f.optimum] * f.n, *f.at_optimum], [(p, True), (1 - p, False)]


def scaffold(f, eta):
    def step(state, _):
        y, h = state[0], state[1:]
        for _ in range(4):
            y = y - eta * (f.grads(y) - h)
        return [y.mean(0), *(h + (y.mean(0) - y) / (4 * eta))]

    return step, [f.optimum, *f.at_optimum], uniform([None])


def tracking(f, eta, mixing):
    """On deviations, each eigenvalue of the gossip matrix is ±mixing."""
    Q = np.linalg.qr(np.column_stack([np.ones(f.n), f.rng.normal(size=(f.n, f.n - 1))]))[0]
    W = Q * [1, -mixing, *f.rng.choice([-mixing, mixing], size=f.n - 2)] @ Q.T

    def step(state, _):
        x, t = state[: f.n], state[f.n :]
        s = t + f.grads(x)
        return [*(W @ x - eta * s), *(W @ s - f.grads(x))]

    return step, [*[f.optimum] * f.n, *-f.at_optimum], uniform([None])


MEAN_ZERO = scaffnew, scaffold, tracking  # The last n rows of their states sum to zero.


def true_factor(model, f, values):
    step, rest, draws = model(f, **values)
    rest = np.array(rest)
    rows = np.eye(len(rest))
    if model in MEAN_ZERO:
        rows = np.linalg.svd([[0] * (len(rest) - f.n) + [1] * f.n])[2][1:]
    basis = np.kron(rows, np.eye(f.d))
    assert sum(p for p, _ in draws) == pytest.approx(1)
    moments = 0
    for p, draw in draws:
        assert np.allclose(step(rest, draw), rest)
        images = np.array([(step(rest + error.reshape(rest.shape), draw) - rest).ravel() for error in basis])
        T = basis @ images.T
        assert np.allclose(basis.T @ T, images.T), "the step leaves the subspace"
        moments = moments + p * np.kron(T, T)
    return abs(np.linalg.eigvals(moments)).max()


# The method, its model, n, d, and the constants and steps. Steps that are left out are tuned, which puts them where
# noise and disagreement limit the rate, and not merely μ. Last is the share of the true γ that must be certified.
CASES = {
    "sgd": ("sgd", sgd, 3, 2, {"eta": 1}, 0.99),
    "sgd, long step": ("sgd", sgd, 3, 2, {"eta": F(19, 10)}, 0.99),
    "sgd, mini-batch": ("sgd", sgd, 3, 2, {"batch": 2}, 0.99),
    "saga": ("saga", saga, 3, 2, {"eta": F(1, 2)}, 0.99),
    "saga, tuned": ("saga", saga, 3, 2, {}, 0.99),
    "saga, mini-batch": ("saga", saga, 4, 2, {"batch": 2, "eta": F(3, 4)}, 0.99),
    "saga, mini-batch, tuned": ("saga", saga, 4, 2, {"batch": 2}, 0.99),
    "saga, all but one": ("saga", saga, 4, 2, {"batch": 3}, 0.99),
    "masked saga": (node_methods.masked_saga, masked_saga, 4, 2, {"b": 2}, 0.99),
    "point-saga": ("point-saga", point_saga, 3, 2, {"eta": 2}, 0.99),
    "point-saga, long step": ("point-saga", point_saga, 3, 2, {"eta": 10}, 0.99),
    "diana": ("diana", diana, 3, 2, {"omega": 1, "eta": F(4, 5), "a": F(2, 5)}, 0.99),
    "diana, tuned": ("diana", diana, 3, 2, {"omega": 1}, 0.99),
    "diana, one of three": ("diana", diana, 2, 3, {"omega": 2}, 0.99),
    "marina": ("marina", marina, 3, 2, {"omega": 1, "p": F(1, 4), "eta": F(7, 10)}, 0.99),
    "marina, tuned": ("marina", marina, 2, 3, {"omega": 2, "p": F(1, 4)}, 0.99),
    "ef21": ("ef21", ef21, 3, 2, {"contraction": F(3, 4), "eta": F(1, 2)}, 0.9),
    "ef21, tuned": ("ef21", ef21, 2, 2, {"contraction": F(1, 2)}, 0.99),
    "ef21, scaled": ("ef21", ef21_scaled, 2, 1, {"contraction": F(3, 4)}, 0.9),
    "ef21, rand-k": ("ef21", ef21_rand_k, 2, 2, {"contraction": F(1, 2)}, 0.9),
    "sega": (node_methods.sega, sega, 1, 2, {"q": F(1, 2), "eta": F(2, 5)}, 0.9),
    "sega, tuned": (node_methods.sega, sega, 1, 3, {"q": F(1, 3)}, 0.99),
    "scaffnew": ("scaffnew", scaffnew, 3, 2, {"eta": 1, "p": F(1, 4)}, 0.99),
    "scaffnew, tuned": ("scaffnew", scaffnew, 3, 2, {}, 0.99),
    "scaffold": (node_methods.scaffold, scaffold, 3, 2, {"eta": 1}, 0.99),
    "scaffold, tuned": (node_methods.scaffold, scaffold, 3, 2, {}, 0.99),
    "tracking": (node_methods.tracking, tracking, 3, 2, {"mixing": F(1, 2), "eta": F(1, 10)}, 0.99),
    "tracking, tuned": (node_methods.tracking, tracking, 3, 2, {"mixing": F(1, 2)}, 0.99),
}
NEED_N = saga, masked_saga, point_saga, diana, marina

pytestmark = pytest.mark.searches


@cache
def certified(case):
    """Its γ, and the values that the model takes."""
    method, model, n, _, given, _ = CASES[case]
    assume = ["strongly-convex" if model is sega else "strongly-convex-components", *["interpolation"] * (model is sgd)]
    certificate = certify(method, assume=assume, L=L, mu=MU, **given, **({"n": n} if model in NEED_N else {}))
    steps = {name: value for name, value in certificate.parameters.items() if name not in ("batch", "ridge")}
    assert all(steps[name] == given[name] for name in steps.keys() & given.keys())
    return float(certificate.guarantee["gamma"]), {name: float(value) for name, value in (given | steps).items()}


def slowest(case, **changes):
    """The least true γ of the instances."""
    _, model, n, d, _, _ = CASES[case]
    return 1 - max(true_factor(model, f, certified(case)[1] | changes) for f in instances(n, d, model is sgd))


@pytest.mark.parametrize("case", CASES)
def test_no_quadratic_is_slower_than_its_certificate_and_one_comes_close(case):
    (gamma, _), real = certified(case), slowest(case)
    assert 0 < gamma <= real + ROUNDING
    assert gamma >= CASES[case][-1] * real


def test_nodes_that_share_one_draw_break_the_certificate_for_independent_ones():
    assert slowest("diana, tuned", independent=False) < 0 < certified("diana, tuned")[0]


def test_single_components_break_the_certificate_for_a_mini_batch():
    assert slowest("saga, all but one", batch=1) < 0 < certified("saga, all but one")[0]
