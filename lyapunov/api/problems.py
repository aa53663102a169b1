"""From data to a problem, its constants and the assumptions that it satisfies."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from ..assumptions.setting import BLOCK_CONSTANTS, CONSTANTS, flag
from ..certificates.probing import probe
from ..kernel.errors import InputError
from ..kernel.method import Given, GrowingEpochs, Method
from .question import Names, chosen_assumptions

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


def take_problem(minimax: bool, data: Any, options: dict[str, Any], *, always: bool = False) -> Loaded | None:
    """Load the problem, and remove its options. With no data and no problem named, `always` means bundled data."""
    from solvers import ReadOptions, load_problem

    reading = _take(options, *(field.name for field in fields(ReadOptions)))
    name = options.pop("problem", None)
    if data is None and name is None and not always:
        if stray := [*reading, *_take(options, "weights", "start")]:
            raise InputError(f"the option {stray[0]} describes data, and none was given")
        return None
    if given := [name for name in CONSTANTS if options.get(name) is not None]:
        raise InputError(f"{flag(given[0])} is measured from the problem, so it cannot be given as well")
    with solver_errors():
        kind, ridge, shape = "minimax" if minimax else "minimise", options.pop("ridge", None), ("weights", "start")
        return Loaded(*load_problem(data, name, kind, ridge, ReadOptions(**reading), **_take(options, *shape)))


def _take(options: dict[str, Any], *names: str) -> dict[str, Any]:
    taken = {name: options.pop(name, None) for name in names}
    return {name: value for name, value in taken.items() if value is not None}


def measure(method: Method, problem: Any, assume: Names = ()) -> tuple[dict[str, Any], list[str]]:
    """The numbers that the problem fixes, and assumptions that are true of it with those numbers."""
    function, sampling = chosen_assumptions(method, assume).values()
    given = {name: getattr(problem, name, None) for name, kind in method.parameters.items() if isinstance(kind, Given)}
    with solver_errors():
        if method.minimax:
            constants = _minimax(problem, function, sampling, probe(method).samples)
        else:
            constants, function, sampling = _minimisation(method, problem, function, sampling)
    return {"n": problem.n} | constants | given, function + sampling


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
