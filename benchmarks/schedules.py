"""Irrational coefficients, one for each step, which a method takes as lists."""

from itertools import pairwise
from math import hypot, sqrt


def optimized_thetas(steps):
    """Nesterov's sequence, with a longer last step."""
    thetas = [1]
    for weight in [4] * (steps - 1) + [8]:
        thetas.append((1 + sqrt(1 + weight * thetas[-1] ** 2)) / 2)
    return thetas


def ogm(steps):
    pairs = list(pairwise(optimized_thetas(steps)))
    return {"momentum": [(a - 1) / b for a, b in pairs], "correction": [a / b for a, b in pairs]}


def ogm_for_gradient(steps):
    pairs = list(pairwise(reversed(optimized_thetas(steps))))
    return {
        "momentum": [(1 - 1 / a) * (2 * b - 1) / (2 * a - 1) for a, b in pairs],
        "correction": [(2 * b - 1) / (2 * a - 1) for a, b in pairs],
    }


def item(q, steps):
    """For μ/L = q."""
    weights = [0]
    for _ in range(steps):
        a = weights[-1]
        weights.append((sqrt(1 + a) + sqrt(1 + q * a)) ** 2 / (1 - q) ** 2)
    return {
        "beta": [a / ((1 - q) * b) for a, b in pairwise(weights)],
        "delta": [((1 - q) ** 2 * b - (1 + q) * a) / (2 * (1 + q + q * a)) for a, b in pairwise(weights)],
    }


def guler(weight, etas):
    """Each share solves share² = (1 − share)·weight·eta, and the weight then shrinks by 1 − share."""
    shares = []
    for eta in etas:
        shares.append(2 / (1 + sqrt(1 + 4 / (weight * eta))))
        weight *= 1 - shares[-1]
    return shares


def silver(L, steps):
    """For one step fewer than a power of 2."""
    etas, level = [], -1
    while len(etas) < steps:
        etas, level = [*etas, (1 + (1 + sqrt(2)) ** level) / L, *etas], level + 1
    return etas


def strongly_convex_silver(L, mu, steps):
    """For a power of 2."""

    def step(t):
        return (1 / L + t / mu) / (1 + t)

    etas, z = [], mu / L
    while len(etas) + 1 < steps:
        growth = 1 - z + hypot(1, 1 - z)
        etas, z = [*etas, step(z / growth), *etas], z * growth
    return [*etas, step(z)]
