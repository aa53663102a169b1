"""Proximal SAGA at its certified step against scikit-learn's SAGA, on an elastic net, on one thread.

    python benchmarks/proximal_speed.py PATH/TO/a9a

Each solver gets the fewest epochs with which it reaches the gap. The timed runs then alternate, in process CPU time.
Ours include building the problem, and the time to certify the step is shown apart.
"""

from __future__ import annotations

import statistics
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import lyapunov
import solvers

GAP, RIDGE, L1, REPEATS, NEEDED = 1e-8, 1e-4, 1e-4, 7, 1.5
Solver = Callable[[int], np.ndarray]


def fewest_epochs(problem: solvers.Minimisation, solve: Solver) -> int:
    low, high = 0, 16
    while problem.gap(solve(high)) > GAP:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if problem.gap(solve(middle)) <= GAP else (middle, high)
    return high


def main(path: str) -> int:
    X, y = load_svmlight_file(path)
    X = sparse.csr_matrix((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)
    problem, began = solvers.Logistic(X, y, RIDGE, l1=L1), time.process_time()
    step = lyapunov.certify("saga", problem).parameters["eta"]
    print(f"eta = {float(step):.4g}, certified in {time.process_time() - began:.1f} s")

    def ours(epochs: int) -> np.ndarray:
        return solvers.saga(solvers.Logistic(X, y, RIDGE, l1=L1), step=step, epochs=epochs).x

    def theirs(epochs: int) -> np.ndarray:
        penalty = {"C": 1 / ((RIDGE + L1) * len(y)), "l1_ratio": L1 / (RIDGE + L1)}
        model = LogisticRegression(
            solver="saga", fit_intercept=False, tol=0, random_state=0, max_iter=epochs, **penalty
        )
        return model.fit(X, y).coef_.ravel()

    entrants = {"certified proximal SAGA": ours, "scikit-learn's SAGA": theirs}
    epochs = {name: fewest_epochs(problem, solve) for name, solve in entrants.items()}
    times: dict[str, list[float]] = {name: [] for name in entrants}
    for _ in range(REPEATS):
        for name, solve in entrants.items():
            began = time.process_time()
            solve(epochs[name])
            times[name].append(time.process_time() - began)
    seconds = {name: statistics.median(values) for name, values in times.items()}
    for name in entrants:
        print(f"{name:26}{epochs[name]:4} epochs {seconds[name]:7.3f} s")
    fast, slow = seconds.values()
    print(f"{slow / fast:.1f} times as fast (needs {NEEDED})")
    # At the gap, a few coefficients of about 1e-5 have still to reach zero.
    mine, peers = (solve(4 * epochs[name]) for name, solve in entrants.items())
    agree = np.array_equal(mine != 0, peers != 0)
    print(f"after four times the epochs, {np.count_nonzero(mine)} coefficients are not zero; the same ones: {agree}")
    print(f"and the gaps are {problem.gap(mine):.1g} and {problem.gap(peers):.1g}")
    return 0 if slow >= NEEDED * fast and agree else 1


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    warnings.simplefilter("ignore")  # scikit-learn warns that it was stopped at its limit of epochs.
    with threadpool_limits(1):
        sys.exit(main(sys.argv[1]))
