"""A whole `fit` of CertifiedClassifier, certificate and stopping test included, against scikit-learn on one thread.

    python benchmarks/estimators.py [PATH/TO/a9a]

Each peer is given the fewest iterations with which it reaches the gap, and has its own stopping test switched off.
The timed runs alternate, in process CPU time, after one that imports and compiles.
"""

from __future__ import annotations

import statistics
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import solvers
from lyapunov.estimators import CertifiedClassifier
from solvers.arrays import Array, Matrix

GAP, RIDGE, REPEATS = 1e-8, 1e-4, 5


def ours(X: Matrix, y: Array, l1: float) -> CertifiedClassifier:
    return CertifiedClassifier(RIDGE, l1=l1, tol=GAP, fit_intercept=False, random_state=0).fit(X, y)


def peer(solver: str, X: Matrix, y: Array, l1: float, iterations: int) -> LogisticRegression:
    strength = {"C": 1 / ((RIDGE + l1) * len(y)), "l1_ratio": l1 / (RIDGE + l1)}
    model = LogisticRegression(solver=solver, fit_intercept=False, tol=0, random_state=0, **strength)
    return model.set_params(max_iter=iterations).fit(X, y)


def fewest_iterations(fit: Callable[[int], LogisticRegression], problem: solvers.Logistic) -> int:
    low, high = 0, 16
    while problem.gap(fit(high).coef_[0]) > GAP:
        low, high = high, 2 * high
        if high > 4096:
            sys.exit("a peer does not reach the gap")
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if problem.gap(fit(middle).coef_[0]) > GAP else (low, middle)
    return high


def race(title: str, X: Matrix, y: Array, l1: float, needed: float) -> bool:
    problem, model = solvers.Logistic(X, y, RIDGE, l1=l1), ours(X, y, l1)
    fits: dict[str, Callable[[], object]] = {f"certified, {model.n_iter_} passes": partial(ours, X, y, l1)}
    for solver in ["saga"] if l1 else ["saga", "lbfgs"]:
        fit = partial(peer, solver, X, y, l1)
        iterations = fewest_iterations(fit, problem)
        fits[f"{solver}, {iterations} iterations"] = partial(fit, iterations)
    times: dict[str, list[float]] = {name: [] for name in fits}
    for _ in range(REPEATS):
        for name, job in fits.items():
            begin = time.process_time()
            job()
            times[name].append(time.process_time() - begin)
    seconds = [statistics.median(values) for values in times.values()]
    gap = problem.gap(model.coef_[0])
    print(f"{title}: gap {gap:.1e}, bound {model.gap_bound_:.1e}; the speed should be at least {needed}")
    for name, taken in zip(fits, seconds, strict=True):
        print(f"  {name:28}{taken:8.3f} s{seconds[1] / taken:8.1f} times scikit-learn's SAGA")
    return gap <= GAP and seconds[1] >= needed * seconds[0]


def main() -> int:
    warnings.simplefilter("ignore")  # The peers warn that they were stopped at their limit.
    rng, met = np.random.default_rng(0), []
    with threadpool_limits(1):
        if sys.argv[1:]:
            X, y = load_svmlight_file(sys.argv[1])
            X = sparse.csr_array((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)
            met += [race("a9a", X, y, 0, 2), race("a9a, l1 = 1e-4", X, y, 1e-4, 1.5)]
        else:
            print("a9a is skipped: no path was given")
        # The dense data of solver_speed.py: rows of about unit length, and labels from a logistic model.
        X = rng.normal(scale=0.1, size=(100_000, 100))
        y = np.sign(X @ rng.normal(scale=2, size=100) + rng.logistic(size=len(X)))
        met.append(race("dense 100000 × 100", X, y, 0, 8))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
