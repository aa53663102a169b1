"""Independent tasks through joblib, with the same results for any number of workers."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import threadpool_limits

Result = TypeVar("Result")


def each(
    task: Callable[..., Result], arguments: Sequence[tuple[Any, ...]], workers: int | None, *, threads: bool = False
) -> Iterator[Result]:
    """The results, in order. A backend chosen with `joblib.parallel_config` overrides `threads`."""
    jobs = min(effective_n_jobs(workers), len(arguments)) or 1
    # No memory maps: they are read-only, and a runner's state is not.
    parallel = Parallel(jobs, prefer="threads" if threads else None, return_as="generator", max_nbytes=None)
    with threadpool_limits(1):
        yield from parallel(delayed(_on_one_thread)(task, *given) for given in arguments)


def _on_one_thread(task: Callable[..., Result], *arguments: Any) -> Result:
    """BLAS rounds a sum differently when it splits it among threads."""
    with threadpool_limits(1):
        return task(*arguments)
