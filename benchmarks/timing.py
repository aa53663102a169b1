"""Timing shared by the benchmarks."""

import time
from collections.abc import Callable
from statistics import median
from typing import Any


def alternate(*jobs: Callable[[], Any], runs: int) -> list[tuple[float, Any]]:
    """The median seconds and the result of each job. They take turns, after one round to import and warm up."""
    results = [job() for job in jobs]
    seconds: list[list[float]] = [[] for _ in jobs]
    for _ in range(runs):
        for times, job in zip(seconds, jobs, strict=True):
            start = time.perf_counter()
            job()
            times.append(time.perf_counter() - start)
    return [(median(times), result) for times, result in zip(seconds, results, strict=True)]
