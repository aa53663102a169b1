"""A whole `fit` of CertifiedClassifier against the fastest of scikit-learn's solvers, on one thread.

    python benchmarks/estimators.py [FOLDER with a9a and mushrooms, in LIBSVM format]

Both minimise the same objective. Ours has its default settings, and its time includes the certificate and the bound on
the gap. Each peer is given the loosest tolerance, of 10^(−k/2), with which its true gap is below 10⁻⁸. The timed runs
alternate, in process CPU time, after one that imports and compiles. Sparse data is also fitted with no intercept, which
suits liblinear.
"""

from __future__ import annotations

import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits, load_svmlight_file
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from lyapunov.estimators import CertifiedClassifier
from solvers.arrays import Array, Matrix

GAP, REPEATS = 1e-8, 25
# A peer is dropped once a fit that falls short takes this many times as long as ours.
HOPELESS = 4
MAX_CHOLESKY = 2000
Model = CertifiedClassifier | LogisticRegression


def text() -> tuple[Matrix, Array]:
    """20,000 documents of 75 words from 50,000 by Zipf's law, as tf-idf, with labels from a sparse logistic model."""
    n, width, words, rng = 20_000, 50_000, 75, np.random.default_rng(0)
    chances = 1 / (np.arange(width) + 10)
    places = np.array([np.repeat(np.arange(n), words), rng.choice(width, n * words, p=chances / chances.sum())], "i4")
    X = TfidfTransformer().fit_transform(sparse.csr_array((np.ones(n * words), tuple(places)), (n, width)))
    truth = 10 * rng.normal(size=width) * (rng.random(width) < 0.1)
    return X, X @ truth + rng.logistic(size=n) > 0


def problems(folder: Path | None) -> Iterator[tuple[str, Matrix, Array, float, float]]:
    """A title, the data, the l1 weight that replaces the ridge, and the least speed that is acceptable."""
    X, y = text()
    yield from (("text", X, y, 0, 1), ("text, l1 = 1/n", X, y, 1 / len(y), 1))
    X, y = load_digits(return_X_y=True)
    yield "standardised digits", StandardScaler().fit_transform(X), y, 0, 1 / 3
    if folder is None:
        print("mushrooms and a9a are skipped: no folder was given")
        return
    for name in ("mushrooms", "a9a"):
        X, y = load_svmlight_file(folder / name)
        yield f"standardised {name}", StandardScaler().fit_transform(X.toarray()), y, 0, 1 / 3
    X = sparse.csr_array((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)
    yield from (("a9a", X, y, 0, 1), ("a9a, l1 = 1/n", X, y, 1 / len(y), 1))


def seconds(job: Callable[[], Model]) -> tuple[float, Model]:
    begin = time.process_time()
    model = job()
    return time.process_time() - begin, model


def peers(X: Matrix, y: Array, l1: float, intercept: bool) -> Iterator[tuple[str, LogisticRegression]]:
    shared = {"fit_intercept": intercept, "max_iter": 1000, "random_state": 0}
    shared |= {"C": 1 / (l1 * len(y)), "l1_ratio": 1} if l1 else {}
    smooth = (
        ["newton-cg", "lbfgs", "sag"] if X.shape[1] > MAX_CHOLESKY else ["newton-cholesky", "newton-cg", "lbfgs", "sag"]
    )
    for solver in ["saga"] if l1 else [*smooth, "saga"]:
        yield solver, LogisticRegression(solver=solver, **shared)
    if len(set(y)) > 2:
        return
    # liblinear penalises its intercept, but hardly so if that column is long. Only then can it reach the gap.
    for scaling in (10, 1e4) if intercept else (1,):
        yield f"liblinear ({scaling:g})", LogisticRegression(solver="liblinear", intercept_scaling=scaling, **shared)
    if not (l1 or intercept):
        yield "liblinear (dual)", LogisticRegression(solver="liblinear", dual=True, **shared)


def race(title: str, X: Matrix, y: Array, l1: float, needed: float, intercept: bool) -> bool:
    def objective(model: Model) -> float:
        penalty = l1 * np.abs(model.coef_).sum() if l1 else np.sum(model.coef_**2) / (2 * len(y))
        return log_loss(y, model.predict_proba(X)) + penalty

    seeds = np.random.RandomState(0)  # Each fit takes the next, so no ratio rests on one lucky order of the rows.
    certified = CertifiedClassifier(0 if l1 else None, l1=l1, fit_intercept=intercept, random_state=seeds)
    least = objective(clone(certified).set_params(tol=1e-9).fit(X, y))
    fits = {"certified": partial(certified.fit, X, y)}
    limit = HOPELESS * seconds(fits["certified"])[0]
    for name, peer in peers(X, y, l1, intercept):
        for tol in 10 ** -np.arange(0, 10, 0.5):
            taken, _ = seconds(partial(peer.set_params(tol=tol).fit, X, y))
            if objective(peer) - least <= GAP:
                if taken <= limit or len(fits) == 1:
                    fits[name], limit = partial(peer.fit, X, y), min(limit, 1.5 * taken)
                break
            if taken > limit:
                break
    runs = [[seconds(fit)[0] for fit in fits.values()] for _ in range(REPEATS)]
    each = dict(zip(fits, np.transpose(runs), strict=True))
    times = {name: statistics.median(taken) for name, taken in each.items()}
    ours, gap = times.pop("certified"), objective(certified) - least
    title += "" if intercept else ", no intercept"
    print(f"{title}: {ours:.3f} s, {certified.n_iter_} rounds, gap {gap:.0e}, bound {certified.gap_bound_:.0e}")
    if not times:
        print("  no peer reached the gap before it was dropped")
        return gap <= GAP
    # A machine's speed drifts, so each fit is set against the peer's that ran beside it.
    speed = min(statistics.median(each[name] / each["certified"]) for name in times)
    print("  " + ", ".join(f"{name} {taken:.3f} s" for name, taken in times.items()))
    print(f"  {speed:.2f} times as fast as the fastest; it should be at least {needed:.2f}", flush=True)
    return gap <= GAP and speed >= needed


def main() -> int:
    warnings.simplefilter("ignore")  # The peers warn when they stop at their limit.
    with threadpool_limits(1):
        met = [
            race(title, X, y, l1, needed, intercept)
            for title, X, y, l1, needed in problems(Path(sys.argv[1]) if sys.argv[1:] else None)
            for intercept in ((True, False) if sparse.issparse(X) else (True,))
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
