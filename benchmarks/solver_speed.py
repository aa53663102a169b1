"""The compiled solvers against scikit-learn's SAGA and cyanure, on one thread.

    python benchmarks/solver_speed.py [PATH/TO/a9a] [--certified]

Each solver gets the fewest epochs with which it reaches the gap. The timed runs then alternate, in process CPU time,
and include building the problem and finding the step.
"""

from __future__ import annotations

import argparse
import statistics
import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from cyanure.estimators import Classifier
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import solvers

GAP, RIDGE, REPEATS, MAX_EPOCHS = 1e-8, 1e-4, 5, 2048
CYANURE_SOLVERS = ("auto", "miso", "catalyst-miso", "qning-miso", "svrg", "acc-svrg")
Solver = Callable[[Any, np.ndarray, int], np.ndarray]


def ours(method: Any, divisor: float, X: Any, y: np.ndarray, epochs: int) -> np.ndarray:
    problem = solvers.Logistic(X, y, ridge=RIDGE)
    return method(problem, step=1 / (divisor * problem.component_smoothness), epochs=epochs, seed=0).x


def certified(parameters: Any, X: Any, y: np.ndarray, epochs: int) -> np.ndarray:
    problem = solvers.Logistic(X, y, ridge=RIDGE)
    return solvers.svrg(problem, step=parameters["eta"], epoch_length=parameters["N"], epochs=epochs, seed=0).x


def scikit_learn(X: Any, y: np.ndarray, epochs: int) -> np.ndarray:
    options = {"solver": "saga", "fit_intercept": False, "tol": 0, "random_state": 0}
    return LogisticRegression(C=1 / (RIDGE * len(y)), max_iter=epochs, **options).fit(X, y).coef_.ravel()


def cyanure(solver: str, X: Any, y: np.ndarray, epochs: int) -> np.ndarray:
    # Its duality gap is switched off, as our stopping tests are.
    options = {"fit_intercept": False, "tol": 1e-16, "verbose": False, "n_threads": 1, "duality_gap_interval": 10**6}
    model = Classifier(loss="logistic", penalty="l2", lambda_1=RIDGE, solver=solver, max_iter=epochs, **options)
    model.fit(X, y)
    return np.ravel(model.coef_)


def fewest_epochs(reaches: Callable[[int], bool]) -> int | None:
    low, high = 0, 8
    while not reaches(high):
        low, high = high, 2 * high
        if high > MAX_EPOCHS:
            return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if reaches(middle) else (middle, high)
    return high


def median_seconds(tasks: dict[Any, Callable[[], Any]]) -> dict[Any, float]:
    times: dict[Any, list[float]] = {name: [] for name in tasks}
    for _ in range(REPEATS):
        for name, task in tasks.items():
            begin = time.process_time()
            task()
            times[name].append(time.process_time() - begin)
    return {name: statistics.median(values) for name, values in times.items()}


def race(title: str, X: Any, y: np.ndarray, needed: float, with_certified: bool) -> bool:
    problem = solvers.Logistic(X, y, ridge=RIDGE)
    entrants: dict[str, Solver] = {
        "solvers.svrg, 1/(3L)": partial(ours, solvers.svrg, 3),
        "solvers.l_svrg, 1/(3L)": partial(ours, solvers.l_svrg, 3),
        "solvers.saga, 1/(3L)": partial(ours, solvers.saga, 3),
        "scikit-learn saga": scikit_learn,
        **{f"cyanure {name}": partial(cyanure, name) for name in CYANURE_SOLVERS},
    }
    if with_certified:
        import lyapunov

        parameters = lyapunov.certify("svrg", problem).parameters
        print(f"{title}: certified eta = {float(parameters['eta']):.4g}, N = {parameters['N']}")
        entrants["svrg, certified steps"] = partial(certified, parameters)
    epochs = {
        name: fewest_epochs(lambda count, solve=solve: problem.gap(solve(X, y, count)) <= GAP)
        for name, solve in entrants.items()
    }
    seconds = median_seconds({name: partial(entrants[name], X, y, count) for name, count in epochs.items() if count})
    reference = seconds["scikit-learn saga"]
    print(f"{title}, to a gap of {GAP:g}\n{'solver':26}{'epochs':>8}{'seconds':>10}{'speed':>8}")
    for name, count in epochs.items():
        result = f"{count:8}{seconds[name]:10.4f}{reference / seconds[name]:8.1f}" if count else "  not reached"
        print(f"{name:26}{result}")
    svrg, peer = seconds["solvers.svrg, 1/(3L)"], min(t for name, t in seconds.items() if name.startswith("cyanure"))
    print(
        f"svrg is {reference / svrg:.1f}× scikit-learn (needs {needed}), {peer / svrg:.2f}× cyanure's best (needs 1)\n"
    )
    return reference / svrg >= needed and peer >= svrg


def synthetic(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """100 Gaussian features, rows of about unit length, and labels from a logistic model."""
    rng = np.random.default_rng(0)
    X = rng.normal(scale=0.1, size=(rows, 100))
    return X, np.sign(X @ rng.normal(scale=2, size=100) + rng.logistic(size=rows))


def scaling() -> bool:
    """Inner steps at 10⁶ rows against 10⁵, and the peak memory of constants, optimum and a run."""
    data, steps, met = {rows: synthetic(rows) for rows in (10**5, 10**6)}, 2 * 10**6, True
    parameters = {"eta": 0.1, "alpha": 1e-3, "beta": 1e-3, "N": steps}
    for loop, model in ((solvers.loops.Svrg, solvers.Logistic), (solvers.loops.VrAgda, solvers.RobustLeastSquares)):
        runners = {rows: loop(model(*pair), parameters, 0) for rows, pair in data.items()}
        # An epoch of one step is its snapshot, which is taken off.
        snapshots = {-rows: loop(runner.problem, parameters | {"N": 1}, 0) for rows, runner in runners.items()}
        seconds = median_seconds({key: runner.advance for key, runner in (runners | snapshots).items()})
        small, large = ((seconds[rows] - seconds[-rows]) / steps * 1e9 for rows in data)
        del runners, snapshots

        tracemalloc.start()
        problem = model(*data[10**6])
        _ = problem.noise
        loop(problem, parameters, 0).advance()
        extra = tracemalloc.get_traced_memory()[1] / data[10**6][0].nbytes
        tracemalloc.stop()
        print(
            f"{loop.__name__}: a step takes {small:.0f} ns at 10⁵ rows and {large:.0f} ns at 10⁶, "
            f"ratio {large / small:.2f} (at most 3); memory beyond the data is {extra:.2f}× the data"
        )
        met &= large <= 3 * small and extra <= 2
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("a9a", nargs="?", type=Path, help="the LIBSVM file a9a")
    parser.add_argument("--certified", action="store_true", help="also time SVRG at the steps that lyapunov certifies")
    arguments, met = parser.parse_args(), []
    warnings.simplefilter("ignore")  # The peers warn that they were stopped at their epoch limit.
    with threadpool_limits(1):
        if arguments.a9a:
            X, y = load_svmlight_file(arguments.a9a)
            X = sparse.csr_matrix((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)
            met.append(race("a9a", X, y, 2.5, arguments.certified))
        else:
            print("a9a is skipped: no path was given\n")
        met += [race("dense 100000 × 100", *synthetic(10**5), 8, arguments.certified), scaling()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
