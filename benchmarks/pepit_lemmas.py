"""The examples of PEPit that are one inequality, each as `smaller, larger`."""

from itertools import pairwise

from pepit_methods import squared


def descent_potential(f, x, eta, steps, L):
    def potential(k, x):
        return k * f.gap(x) + L / 2 * squared(x - f.optimum)

    return potential(steps + 1, x - eta * f.grad(x)), potential(steps, x)


def descent_potential_with_gradient(f, x, eta, steps, L):
    def potential(k, x):
        return (2 * k + 1) * L * f.gap(x) + k * (k + 2) * squared(f.grad(x)) + L**2 * squared(x - f.optimum)

    return potential(steps + 1, x - eta * f.grad(x)), potential(steps, x)


def accelerated_potential(f, x, z, eta, root, L):
    """The weight of the gap rises from root² − root to root², which is Nesterov's recursion with no square root."""
    y = x + (z - x) / root
    x_new, z_new = y - eta * f.grad(y), z - root / L * f.grad(y)
    before = (root**2 - root) * f.gap(x) + L / 2 * squared(z - f.optimum)
    return root**2 * f.gap(x_new) + L / 2 * squared(z_new - f.optimum), before


def nonconvex_descent(f, x, eta, bound, steps):
    """A weighted mean of the squared gradients, and so the least, is at most `bound` times the decrease of f."""
    points = [x]
    for _ in range(int(steps)):
        points.append(points[-1] - eta * f.grad(points[-1]))
    total = sum(2 * squared(f.grad(a)) + squared(f.grad(b)) for a, b in pairwise(points))
    return total / (3 * steps), bound * (f.gap(x) - f.gap(points[-1]))
