"""From data and a problem's name to the problem and a description of it."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, NotRequired, TypedDict

from .data.options import ReadOptions
from .errors import InputError, Numeral

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .data.dataset import Dataset
    from .data.read import Data
    from .problems.base import Problem


class Description(TypedDict):
    problem: str
    rows: int
    features: int  # The user's columns, without an intercept.
    source: str
    sha256: str | None
    objective: str
    preprocessing: list[str]
    provenance: dict[str, str]
    sampling: NotRequired[str]  # Only where it is not uniform.
    doubt: NotRequired[str]  # Why this may not be the problem that the user meant.


class NamedProblem(NamedTuple):
    kind: str
    builder: str  # A module of `problems` and a class in it, imported on use.
    settings: tuple[str, ...]
    bundled: str | None = "diabetes"  # None for a problem that takes no data.
    classifies: bool = False
    # Whether centring the data leaves the best intercept at zero, as it does for a squared loss.
    centring_suffices: bool = False
    resists_outliers: bool = False


LINEAR = ("weights", "start", "intercept", "sampling", "ridge", "l1", "lower", "upper")
GAME = ("weights", "start", "intercept", "sampling", "rho")
CATALOGUE = {
    "least-squares": NamedProblem("minimise", "linear.LeastSquares", LINEAR, centring_suffices=True),
    "logistic": NamedProblem("minimise", "linear.Logistic", LINEAR, "breast cancer", classifies=True),
    "multinomial": NamedProblem("minimise", "multinomial.Multinomial", LINEAR, "breast cancer", classifies=True),
    "huber": NamedProblem("minimise", "linear.Huber", (*LINEAR, "delta"), resists_outliers=True),
    "robust-least-squares": NamedProblem("minimax", "robust.RobustLeastSquares", GAME, centring_suffices=True),
    "nonconvex-pl": NamedProblem("minimax", "nonconvex.NonconvexPL", ("start",), bundled=None),
}
PROBLEMS = {name: entry.kind for name, entry in CATALOGUE.items()}
DEFAULTS = {"minimise": "logistic", "minimax": "robust-least-squares"}  # Logistic gives way if the target is numbers.


def load_problem(
    data: Data | Problem | None = None,
    name: str | None = None,
    kind: str = "minimise",
    ridge: Numeral | None = None,
    options: ReadOptions | None = None,
    *,
    weights: ArrayLike | None = None,
    start: ArrayLike | None = None,
    intercept: bool | None = None,
    l1: Numeral | None = None,
    lower: ArrayLike | None = None,
    upper: ArrayLike | None = None,
    delta: Numeral | None = None,
    rho: Numeral | None = None,
    sampling: str | None = None,
) -> tuple[Problem, Description]:
    """The problem, and a description that JSON can hold.

    `data` is a path, a data frame, a pair (X, y), a problem, or None for bundled data. Without a `name`, a minimax
    problem is robust least squares, and a minimisation is logistic if the target is text or has two values.
    With more classes, logistic means multinomial. By default a table gets an intercept unless its loss is squared, and
    arrays and LIBSVM data get none.
    """
    from .data.read import read, read_bundled
    from .first_fit import huber_with_defaults
    from .problems.base import Problem

    options = options or ReadOptions()
    if not isinstance(data, Problem):
        _check_name(name, kind)
    if intercept not in (None, True, False):
        raise InputError(f"intercept must be True or False, not {intercept!r}")
    given = {"ridge": ridge, "weights": weights, "start": start, "intercept": intercept, "l1": l1}
    given |= {"lower": lower, "upper": upper, "delta": delta, "rho": rho, "sampling": sampling}
    settings = {setting: value for setting, value in given.items() if value is not None}
    has_options = options != ReadOptions()
    if sampling == (data.sampling if isinstance(data, Problem) else "uniform"):
        del settings["sampling"]
    if isinstance(data, Problem):
        if data.kind != kind:
            raise InputError(f"the method needs a problem of kind {kind}, and this one's is {data.kind}")
        if refused := [*settings, *(["name"] if name else []), *(["reading options"] if has_options else [])]:
            raise InputError(f"a ready-made problem takes no {refused[0]}; give it where the problem is built")
        return data, _describe(data, type(data).__name__, "given from Python")
    is_named, name = name is not None, name or DEFAULTS[kind]
    _check_settings(name, settings)
    bundled = CATALOGUE[name].bundled
    if bundled is None:
        if data is not None or has_options:
            raise InputError(f"{name} takes no data or reading options")
        problem = _build(name, **settings)
        return problem, _describe(problem, name, "built in")
    dataset = read_bundled(bundled, options, weights) if data is None else read(data, options, weights)
    if name == "logistic" and not (is_named or dataset.two_valued or dataset.is_text):
        name, dataset = "least-squares", dataset.warning_of_classes()
    if name == "logistic" and not dataset.two_valued:
        name = "multinomial"
    dataset = _prepare(dataset, name, intercept)
    arguments = _for_problem(settings, dataset)
    if CATALOGUE[name].resists_outliers and (delta is None or ridge is None):
        problem, note = huber_with_defaults(dataset, arguments)
        dataset = dataset.noting(note)
    else:
        problem = _build(name, dataset.features, dataset.target, units=dataset.units, **arguments)
    return problem, _describe(problem, name, dataset.source, dataset)


def _check_name(name: str | None, kind: str) -> None:
    names = [known for known, its_kind in PROBLEMS.items() if its_kind == kind]
    if not names:
        raise InputError(f'the kind of problem is "minimise" or "minimax", not {kind!r}')
    if name is not None and name not in names:
        raise InputError(f"the problem for this method is {' or '.join(names)}, not {name!r}")


def _check_settings(name: str, settings: Mapping[str, object]) -> None:
    for setting in settings:
        if setting not in CATALOGUE[name].settings:
            takers = " or ".join(other for other, entry in CATALOGUE.items() if setting in entry.settings)
            raise InputError(f"this problem has no {setting}; that is for --problem {takers}")


def _prepare(dataset: Dataset, name: str, intercept: bool | None) -> Dataset:
    entry = CATALOGUE[name]
    if entry.classifies:
        dataset = dataset.for_classification() if name == "logistic" else dataset.for_several_classes()
    else:
        dataset = dataset.for_regression(resist_outliers=entry.resists_outliers)
    if intercept is None:
        intercept = dataset.is_table and not entry.centring_suffices
    if intercept and not (entry.centring_suffices and dataset.standardised):
        dataset = dataset.with_intercept()
    return dataset if dataset.weights is None else dataset.noting("sample weights scaled to mean 1")


def _for_problem(settings: Mapping[str, object], dataset: Dataset) -> dict[str, object]:
    """The settings for the rows and the columns that remain."""
    arguments = {setting: value for setting, value in settings.items() if setting != "intercept"}
    for setting in arguments.keys() & {"start", "lower", "upper"}:
        arguments[setting] = dataset.at_remaining_columns(arguments[setting])
    return arguments | {"weights": dataset.weights}


def _build(name: str, *data: object, **settings: object) -> Problem:
    module, builder = CATALOGUE[name].builder.split(".")
    return getattr(import_module(f".problems.{module}", __package__), builder)(*data, **settings)


def _describe(problem: Problem, name: str, source: str, dataset: Dataset | None = None) -> Description:
    features = len(problem.points(problem.start)[0]) // problem.outputs - problem.units.intercept
    description = Description(
        problem=name,
        rows=problem.n,
        features=dataset.width if dataset and dataset.width else features,
        source=source,
        sha256=dataset.sha256 if dataset else None,
        objective=problem.objective,
        preprocessing=[*(dataset.notes if dataset else ()), *problem.notes()],
        provenance=dict(problem.provenance),
    )
    if problem.sampling != "uniform":
        description["sampling"] = problem.sampling
    if dataset and dataset.doubt:
        description["doubt"] = dataset.doubt
    return description
