"""The CPU time of a default `run` on two large data sets, from arrays in memory to the verdict.

    python benchmarks/default_run.py [METHOD ...]

A small run of the same method comes first, so that imports and numba's compilation are not counted.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

import lyapunov

LIMIT = 20
METHODS = ("saga", "svrg", "svrg++", "gd", "vr-agda")
Data = tuple[np.ndarray | sparse.csr_array, np.ndarray]


def labelled(X: np.ndarray | sparse.csr_array, random: np.random.Generator) -> Data:
    """Two classes from a logistic model."""
    return X, np.sign(X @ random.normal(scale=2, size=X.shape[1]) + random.logistic(size=X.shape[0]))


def dense(rows: int, columns: int) -> Data:
    random = np.random.default_rng(0)
    return labelled(random.normal(scale=columns**-0.5, size=(rows, columns)), random)


def thin(rows: int, columns: int, entries: int = 50) -> Data:
    """Rows of about unit length, with that many entries each."""
    random = np.random.default_rng(0)
    places = np.repeat(np.arange(rows), entries), random.integers(columns, size=rows * entries)
    values = random.normal(scale=entries**-0.5, size=rows * entries)
    return labelled(sparse.csr_array((values, places), shape=(rows, columns)), random)


def measure(method: str, make: Callable[[int, int], Data], shape: tuple[int, int]) -> bool:
    data = make(*shape)
    label = f"{method:10}{make.__name__:6}{shape[0]:>8,} × {shape[1]:<7,}"
    try:
        lyapunov.run(method, make(200, 60), budget=20, seeds=1)
        began, planned = time.process_time(), []
        run = lyapunov.run(method, data, progress=lambda plan, share: planned.append(time.process_time()))
    except (lyapunov.InputError, lyapunov.Rejected) as refusal:
        print(f"{label} refused: {refusal}")
        return True
    seconds, fall = time.process_time() - began, run.potential[0] / run.potential[-1]
    print(
        f"{label}{seconds:6.1f} s, of which {planned[0] - began:4.1f} to certify and plan; "
        f"{run.passes[-1]:,.0f} passes, fell {fall:.3g}-fold, {run.verdict}",
        flush=True,
    )
    return seconds <= LIMIT


def main() -> int:
    cases = (thin, (20_000, 50_000)), (dense, (500_000, 50))
    with threadpool_limits(1):
        met = [measure(method, make, shape) for method in sys.argv[1:] or METHODS for make, shape in cases]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
