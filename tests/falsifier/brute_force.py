"""Tells whether a lemma is false by trying very many functions of one variable at once, in floats.

It shares no code with the falsifier. Each array holds one number for each trial.
"""

import inspect
from functools import cache

import numpy as np

TRIALS = 100_000


class Scalars(np.ndarray):
    __matmul__ = np.ndarray.__mul__

    def __array_ufunc__(self, ufunc, how, *inputs):
        return getattr(ufunc, how)(*(np.asarray(part, dtype=float) for part in inputs)).view(Scalars)


def within(rng, low, high):
    """At an end, near one, or anywhere."""
    near = 10 ** rng.uniform(-4, 0, TRIALS)
    share = np.choose(rng.integers(5, size=TRIALS), [0, 1, near, 1 - near, rng.random(TRIALS)])
    return float(low) + share.view(Scalars) * (high - low)


class Objective:
    """f′ is `slope` at 0, and f″ changes at two knots to the right of 0. Any h is weight·|x|."""

    optimum = 0

    def __init__(self, knots, curvatures, slope=0, weight=0):
        self.slope, self.first, self.weight = slope, curvatures[0], weight
        self.bends = [(knot, curvatures[i + 1] - curvatures[i]) for i, knot in enumerate(knots)]

    def grad(self, x):
        return self.slope + self.first * x + sum(bend * np.maximum(x - knot, 0) for knot, bend in self.bends)

    def gap(self, x):
        bent = sum(bend * np.maximum(x - knot, 0) ** 2 for knot, bend in self.bends)
        return (self.first * x * x + bent) / 2 + self.weight * abs(x)

    def prox(self, x, step):
        return np.sign(x) * np.maximum(abs(x) - step * self.weight, 0)


class ScalarGame:
    """a·x²/2 + b·xy − c·y²/2."""

    optimum = (0, 0)

    def __init__(self, a, b, c):
        self.grad_x, self.grad_y = lambda x, y: a * x + b * y, lambda x, y: b * x - c * y
        self.primal_gap = lambda x: (a + b * b / c) * x * x / 2
        self.dual_gap = lambda x, y: (b * x - c * y) ** 2 / (2 * c)


@cache
def members(assume, L, mu, sigma2):
    """The function, and each of its two components with its chance."""
    rng = np.random.default_rng(0)
    if "two-sided-pl" in assume or "strongly-convex-strongly-concave" in assume:
        a, c = within(rng, mu, L), within(rng, mu, L)
        # The whole Hessian has a norm of at most L, and so has each of its rows.
        b = within(rng, 0, 1) * np.sqrt(np.maximum((L - np.maximum(a, c)) * (L + np.minimum(a, c)), 0))
        return ScalarGame(a, b, c), [(1, None)]
    first = within(rng, 0, 2)
    knots, outer = (first, first + within(rng, 0, 2)), within(rng, mu, L)
    middle = within(rng, -L if "nonconvex" in assume else mu, L)
    # f′ must not fall below zero, so that 0 stays a minimum.
    middle = np.maximum(middle, -outer * first / (knots[1] - first + 1e-9))
    curvatures = [outer, middle, within(rng, mu, L)]
    f = Objective(knots, curvatures, weight=within(rng, 0, L) if "composite" in assume else 0)
    p = np.round(within(rng, 1, 99)) / 100
    floor = 0 if "convex-components" in assume else -L
    shifts = [np.minimum((L - h) / (1 - p), (h - floor) / p) * within(rng, 0, 1) for h in curvatures]
    slope = within(rng, 0, 1) * np.sqrt(sigma2 / (p * (1 - p)))
    if "variance" in assume:
        shifts = [0, 0, 0]
    return f, [
        (
            chance,
            Objective(knots, [h + side * shift for h, shift in zip(curvatures, shifts, strict=True)], side * slope),
        )
        for chance, side in ((p, 1 - p), (1 - p, -p))
    ]


def share_broken(lemma, assume, options):
    """The share of the trials that break it by more than rounding could."""
    rng, names = np.random.default_rng(1), list(inspect.signature(lemma).parameters)[1:]
    f, components = members(tuple(assume), *(float(options.get(name, 0)) for name in ("L", "mu", "sigma2")))
    values = {name: within(rng, 0, 4) * rng.choice([-1, 1], TRIALS) for name in names if name.startswith(("x", "y"))}
    for name in sorted(options.keys() & names):
        values[name] = within(rng, *options[name]) if isinstance(options[name], tuple) else float(options[name])
    draws = [(p, {"fi": fi}) for p, fi in components] if "fi" in names else [(1, {})]
    with np.errstate(all="ignore"):
        found = [(p, lemma(f, **drawn, **values)) for p, drawn in draws]
        smaller, larger = (sum(p * sides[i] for p, sides in found) for i in (0, 1))
        return np.mean(np.asarray(smaller - larger) > np.asarray(1e-7 * (1 + abs(smaller) + abs(larger))))
