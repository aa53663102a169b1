"""From data and a problem's name to the problem and a description of it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .data.options import ReadOptions
from .errors import InputError

if TYPE_CHECKING:
    from .data.dataset import Dataset
    from .problems.base import Problem

PROBLEMS = {
    "least-squares": "minimise",
    "logistic": "minimise",
    "robust-least-squares": "minimax",
    "nonconvex-pl": "minimax",
}


def load_problem(
    data: Any = None,
    name: str | None = None,
    kind: str = "minimise",
    ridge: Any = None,
    options: ReadOptions | None = None,
    *,
    weights: Any = None,
    start: Any = None,
) -> tuple[Problem, dict[str, Any]]:
    """The problem, and a description that JSON can hold.

    `data` is a path, a data frame, a pair (X, y), a problem, or None for bundled data. Without a `name`, a minimax
    problem is robust least squares, and a minimisation is logistic if the target has two values.
    """
    from .problems.base import Problem
    from .problems.nonconvex import NonconvexPL

    options = options or ReadOptions()
    names = [known for known, its_kind in PROBLEMS.items() if its_kind == kind]
    if not names:
        raise InputError(f'the kind of problem is "minimise" or "minimax", not {kind!r}')
    if name is not None and name not in names:
        raise InputError(f"the problem for this method is {' or '.join(names)}, not {name!r}")
    shaped = ridge is not None or weights is not None or options != ReadOptions()
    if isinstance(data, Problem):
        if data.kind != kind:
            raise InputError(f"the method needs a problem of kind {kind}, and this one's is {data.kind}")
        if shaped or name or start is not None:
            raise InputError("a ready-made problem takes no name, ridge, weights, start or reading options")
        return data, _describe(data, type(data).__name__, "given from Python")
    if name == "nonconvex-pl":
        if shaped or data is not None:
            raise InputError("nonconvex-pl takes no data, ridge, weights or reading options")
        problem = NonconvexPL() if start is None else NonconvexPL(start=start)
        return problem, _describe(problem, name, "built in")
    if kind == "minimax" and ridge is not None:
        raise InputError("robust least squares has no ridge")
    return _from_data(_read(data, name, kind, options), name, kind, ridge, weights, start)


def _read(data: Any, name: str | None, kind: str, options: ReadOptions) -> Dataset:
    from .data.read import read, read_bundled

    if data is not None:
        return read(data, options)
    return read_bundled("diabetes" if kind == "minimax" or name == "least-squares" else "breast cancer", options)


def _from_data(
    dataset: Dataset, name: str | None, kind: str, ridge: Any, weights: Any, start: Any
) -> tuple[Problem, dict[str, Any]]:
    from .problems.arrays import as_vector
    from .problems.linear import LeastSquares, Logistic
    from .problems.robust import RobustLeastSquares

    name = name or (
        "robust-least-squares" if kind == "minimax" else "logistic" if dataset.two_valued else "least-squares"
    )
    dataset = dataset.for_classification() if name == "logistic" else dataset.for_regression()
    if weights is not None and dataset.kept is not None:
        weights = as_vector("the weights", weights, len(dataset.kept))[dataset.kept]
    problem: Problem
    if kind == "minimax":
        problem = RobustLeastSquares(dataset.features, dataset.target, weights=weights, start=start)
    else:
        model = Logistic if name == "logistic" else LeastSquares
        problem = model(dataset.features, dataset.target, ridge, weights=weights, start=start)
    problem.units = dataset.units
    notes = [*dataset.notes, *([] if weights is None else ["sample weights scaled to mean 1"])]
    return problem, _describe(problem, name, dataset.source) | {"sha256": dataset.sha256, "preprocessing": notes}


def _describe(problem: Problem, name: str, source: str) -> dict[str, Any]:
    return {
        "problem": name,
        "rows": problem.n,
        "features": len(problem.points(problem.start)[0]),
        "source": source,
        "sha256": None,
        "objective": problem.objective,
        "preprocessing": [],
        "provenance": dict(problem.provenance),
    }
