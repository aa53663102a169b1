"""From data to a problem, its constants and the assumptions that it satisfies."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ..checker.probing import probe
from ..classes.minimax import BLOCK_CONSTANTS
from ..classes.setting import ProblemClass
from ..language.declarations import Given
from ..language.errors import InputError
from ..language.loops import GrowingEpochs
from ..language.method import Method
from .question import chosen_assumptions
from .request import Request, read_numbers

if TYPE_CHECKING:
    from solvers import Problem


@dataclass(frozen=True)
class Loaded:
    problem: Problem
    description: dict[str, Any]


@contextmanager
def solver_errors() -> Iterator[None]:
    """`solvers` stands alone and so has an InputError of its own; users of `lyapunov` meet only one."""
    import solvers

    try:
        yield
    except solvers.InputError as error:
        raise InputError(str(error)) from error


def load(problem_class: ProblemClass, request: Request) -> Loaded | None:
    """The problem of the request, if it has one."""
    if not request.has_problem:
        return None
    from solvers import ReadOptions, load_problem

    details: dict[str, Any] = dict(request.problem)
    name, kind = details.pop("problem", None), {"minimisation": "minimise", "minimax": "minimax"}[problem_class.name]
    reading: dict[str, Any] = dict(request.reading)
    with solver_errors():
        return Loaded(*load_problem(request.data, name, kind, options=ReadOptions(**reading), **details))


def measure(method: Method, problem: Any, request: Request) -> Request:
    """The request with the numbers that the problem fixes, and assumptions that are true of it with those numbers."""
    function, sampling, extra = chosen_assumptions(method, request.assume).values()
    given = {name: getattr(problem, name, None) for name in method.named(Given)}
    with solver_errors():
        if method.minimax:
            constants = _minimax(problem, function, sampling, bool(probe(method).samples))
        else:
            constants, function, sampling = _minimisation(method, problem, function, sampling)
    measured = read_numbers({"n": problem.n} | constants | given)
    return replace(request.with_numbers(measured | dict(request.pins)), assume=(*function, *sampling, *extra))


def _minimax(problem: Any, function: list[str], sampling: list[str], samples: bool) -> dict[str, Any]:
    if function not in ([], ["two-sided-pl"]):
        raise InputError("the constants of a minimax problem are measured for two-sided-pl only")
    components = "nonconvex-components" in sampling or (samples and not sampling)
    constants = {name: value for name, value in problem.constants.items() if components or name in BLOCK_CONSTANTS}
    return constants | _noise(problem, sampling)


def _noise(problem: Any, sampling: list[str]) -> dict[str, Any]:
    if "variance" in sampling and problem.noise is None:
        raise InputError("the assumption variance needs the problem to declare its `noise`")
    return dict(problem.noise) if "variance" in sampling else {}


def _minimisation(
    method: Method, problem: Any, function: list[str], sampling: list[str]
) -> tuple[dict[str, Any], list[str], list[str]]:
    function = function or ["convex" if isinstance(method.loop, GrowingEpochs) else "strongly-convex"]
    whole, each = problem.strong_convexity, problem.component_strong_convexity
    if whole is None:
        raise InputError(f"{method.name} needs f to be convex, and the problem declares no `strong_convexity`")
    constants: dict[str, Any] = {"L": problem.smoothness} | _noise(problem, sampling)
    if function != ["convex"] or "strongly-convex-components" in sampling:
        if not whole:
            raise InputError(f"{method.name} needs strong convexity, and this problem has none; give --ridge")
        constants["mu"] = whole
    if not sampling and probe(method).samples:
        # Strong convexity of each component gives more facts, and is worth a somewhat smaller μ.
        shared = "mu" in constants and 2 * (each or 0) >= whole
        sampling = [("nonconvex" if each is None else "strongly-convex" if shared else "convex") + "-components"]
    if components := set(sampling) - {"variance"}:
        if each is None and components != {"nonconvex-components"}:
            raise InputError("the components of this problem are not declared convex")
        constants |= {"L": max(problem.component_smoothness, problem.smoothness), "L_f": problem.smoothness}
        if "strongly-convex-components" in components:
            constants["mu"] = min(each, whole)
    return constants, function, sampling
