"""From data to a problem, its constants and the assumptions that it satisfies."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, cast

from ..checker.check import counts_components
from ..checker.probing import probe
from ..classes.catalogue import class_of
from ..classes.setting import BLOCK_CONSTANTS, NOISE_ASSUMPTIONS, VARIANCE_CONSTANTS
from ..language.declarations import Given
from ..language.errors import InputError
from ..language.loops import GrowingEpochs
from ..language.method import Method
from .inputs import refuse
from .question import chosen_assumptions, has_components
from .request import Request, read_count, read_numbers

if TYPE_CHECKING:
    from solvers import DeclaredSum, Minimax, Minimisation, Problem, ReadOptions
    from solvers.catalogue import Description

# What `solvers` calls each class of problems.
_KINDS = {"minimisation": "minimise", "minimax": "minimax"}
DEFAULT_NODES = 10
KEPT_SHARE = Fraction(1, 10)  # of the coordinates, by a compressor whose constant is not given
# Assumptions about the function and about its components, with the constants for which they are true.
Measured = tuple[list[str], dict[str, Fraction]]


@dataclass(frozen=True)
class Loaded:
    problem: Problem
    description: Description


def load(method: Method, request: Request) -> Loaded | None:
    """The problem of the request, if it has one."""
    if not request.has_problem:
        return None
    import solvers

    problem_class = class_of(method)
    if problem_class.name not in _KINDS:
        if not isinstance(request.data, solvers.DeclaredSum) or request.problem or request.reading:
            raise InputError("a method with named parts takes its constants, or from Python a solvers.DeclaredSum")
        return Loaded(*solvers.load_problem(request.data, kind=request.data.kind))
    # The request holds what the user gave, unchecked. These two check it themselves.
    read_options: Callable[..., ReadOptions] = solvers.ReadOptions
    load_problem: Callable[..., tuple[Problem, Description]] = solvers.load_problem
    details = dict(request.problem)
    name, nodes, kind = details.pop("problem", None), details.pop("nodes", None), _KINDS[problem_class.name]
    loaded = Loaded(*load_problem(request.data, name, kind, options=read_options(**request.reading), **details))
    if probe(method).has_nodes:
        return _over_nodes(loaded, nodes)
    refuse("a method with no nodes", nodes=nodes)
    return loaded


def _over_nodes(loaded: Loaded, nodes: object) -> Loaded:
    """Unless it is a linear model on data, each of the problem's own components is a node."""
    from solvers.problems.model import LinearModel
    from solvers.problems.nodes import MAX_NODES, OverNodes

    model = loaded.problem
    if not isinstance(model, LinearModel):
        refuse("a problem whose components are its nodes", nodes=nodes)
        return loaded
    count = min(DEFAULT_NODES, model.n) if nodes is None else read_count(nodes, "nodes", 1, MAX_NODES)
    notes = [*loaded.description["preprocessing"], f"the rows are dealt out to {count} nodes, in consecutive blocks"]
    return Loaded(OverNodes(model, count), {**loaded.description, "preprocessing": notes})


def measure(method: Method, problem: Problem, request: Request) -> Request:
    """The request with the numbers that the problem fixes, and assumptions that are true of it with those numbers."""
    if method.parts:
        return _of_parts(method, cast("DeclaredSum", problem), request)
    function, sampling, extra = chosen_assumptions(method, request.assume).values()
    # A default gives way to what the problem satisfies. What the user asked for does not.
    insisted = bool(set(function) & set(request.assume))
    if request.proof == "spectral" and not insisted and problem.spectrum and problem.strong_convexity == 0:
        function, insisted = ["convex", "pl"], True  # That proof is of a linear rate, which PL gives a flat quadratic.
    assumed, constants = _MEASURES[problem.kind](method, problem, function, sampling, insisted)
    is_unbounded = probe(method).samples and not (
        {*assumed, *extra} & {*NOISE_ASSUMPTIONS} or counts_components(method)
    )
    if is_unbounded and problem.noise_at_optimum is not None:
        extra = [*extra, "noise-at-optimum"]
    noise = _noise(problem, {*assumed, *extra}) | _compressors(problem, extra, request)
    given = {name: getattr(problem, name, None) for name in method.named(Given)}
    numbers = read_numbers({"n": problem.n, **constants, **noise, **given})
    assume = (*assumed, *_extra(method, problem, extra))
    return replace(request.with_numbers(numbers | dict(request.pins)), assume=assume)


def _of_parts(method: Method, problem: DeclaredSum, request: Request) -> Request:
    refuse("a declared sum, whose parts have their own classes", assume=request.assume or None)
    if problem.parts.keys() != method.parts.keys():
        raise InputError(f"{method.name} needs a problem with the parts {', '.join(method.parts)}")
    assume = tuple(f"{name}:{word}" for name, part in problem.parts.items() for word in part.classes)
    return replace(request, constants=read_numbers(problem.constants), assume=assume)


def _extra(method: Method, problem: Problem, asked: list[str]) -> list[str]:
    by_importance = problem.sampling != "uniform"
    if "importance" in asked and not by_importance:
        raise InputError("the rows of this problem are drawn uniformly; give --sampling importance")
    extra = [name for name in asked if name != "importance"]
    if problem.composite and "composite" not in extra:
        extra.append("composite")
    return [*extra, "importance"] if by_importance and probe(method).samples else extra


def _noise(problem: Problem, assumed: set[str]) -> dict[str, Fraction]:
    for name in sorted(assumed & {"strong-growth", "node-noise"}):
        raise InputError(f"the assumption {name} cannot be measured from a problem; give the constants instead")
    if "variance" in assumed:
        if problem.noise is None:
            raise InputError("the assumption variance needs the problem to declare its `noise`")
        return problem.noise
    if not assumed & {"noise-at-optimum", "interpolation"}:
        return {}
    variance = problem.noise_at_optimum
    if variance is None:
        raise InputError("a variance at the optimum needs the problem to declare its `noise`")
    if variance and "interpolation" in assumed:
        raise InputError("the components are not shown to agree at the optimum; give --assume noise-at-optimum")
    return {"sigma2": variance} if "noise-at-optimum" in assumed else {}


def _compressors(problem: Problem, extra: list[str], request: Request) -> dict[str, Fraction]:
    """The constants of rand-k and top-k, where they are not given."""
    from solvers.network import kept_shares

    usual = kept_shares({"omega": 1 / KEPT_SHARE - 1, "contraction": KEPT_SHARE}, len(problem.points(problem.start)[0]))
    names = {"compression": "omega", "contraction": "contraction"}
    return {name: usual[name] for key, name in names.items() if key in extra and name not in request.constants}


def _minimax(method: Method, problem: Minimax, function: list[str], sampling: list[str], insisted: bool) -> Measured:
    components = "nonconvex-components" in sampling or (bool(probe(method).samples) and not sampling)
    if method.counters and not function and problem.monotonicity is not None:  # a bound for every k takes no μ
        function = ["convex-concave"]
    if function in ([], ["two-sided-pl"], ["pl-in-y"]):
        blocks = [name for name in BLOCK_CONSTANTS if name != "mu_g" or function != ["pl-in-y"]]
        names = (*blocks, *VARIANCE_CONSTANTS) if components else blocks
        return function + sampling, {name: problem.constants[name] for name in names}
    if {"pl-in-y", "strongly-concave-in-y"} & set(function):
        raise InputError("a problem's constants are for --assume two-sided-pl or pl-in-y alone")
    mu = problem.monotonicity
    if mu is None:
        raise InputError("this problem is not known to be convex-concave; its constants are for --assume two-sided-pl")
    if not mu and not insisted:
        function = ["convex-concave"]
    constants = {"L": problem.lipschitz_constant(of_components=components)}
    if function != ["convex-concave"]:
        if not mu:
            raise InputError("this game is not strongly convex in x, since its columns are dependent")
        constants["mu"] = mu
    return function + sampling, constants


def _minimisation(
    method: Method, problem: Minimisation, function: list[str], sampling: list[str], insisted: bool
) -> Measured:
    problem.require_minimiser()
    if not insisted:
        function = _true_default(method, problem, function)
    constants = {"L": problem.smoothness}
    if function != ["nonconvex"] and problem.strong_convexity is None:
        raise InputError(f"{method.name} needs f to be convex, and the problem declares no `strong_convexity`")
    if {"strongly-convex", "pl"} & set(function) or "strongly-convex-components" in sampling:
        constants["mu"] = _mu(method, problem, function)
    each = problem.component_strong_convexity
    if not sampling and has_components(method):
        # Strong convexity of each component gives more facts, and is worth a somewhat smaller μ.
        shared = "mu" in constants and 2 * (each or 0) >= constants["mu"]
        convex = each is not None and function != ["nonconvex"]
        sampling = [("strongly-convex" if shared else "convex" if convex else "nonconvex") + "-components"]
    if components := set(sampling) - {"variance"}:
        if each is None and components != {"nonconvex-components"}:
            raise InputError("the components of this problem are not declared convex")
        constants |= {"L": max(problem.component_smoothness, problem.smoothness), "L_f": problem.smoothness}
        if "strongly-convex-components" in components:
            if not each:
                raise InputError("the components of this problem are not strongly convex; give --ridge")
            constants["mu"] = min(each, constants["mu"])
    return function + sampling, constants


def _true_default(method: Method, problem: Minimisation, declared: list[str]) -> list[str]:
    """What the method assumes by default or, if the problem does not satisfy that, the nearest that it does."""
    default = declared or ["convex" if isinstance(method.loop, GrowingEpochs) or method.counters else "strongly-convex"]
    if default == ["nonconvex"] or problem.strong_convexity:
        return default
    if problem.strong_convexity is None:
        return default if isinstance(method.loop, GrowingEpochs) else ["nonconvex"]
    return ["convex"]


def _mu(method: Method, problem: Minimisation, function: list[str]) -> Fraction:
    if problem.strong_convexity:
        return problem.strong_convexity
    # A quadratic that is flat in some directions is still PL, with its least non-zero eigenvalue.
    if "strongly-convex" not in function and (spectrum := problem.spectrum):
        return spectrum["sigma_min"]
    raise InputError(f"{method.name} needs strong convexity here, and this problem has none; give --ridge")


_MEASURES: dict[str, Callable[..., Measured]] = {"minimise": _minimisation, "minimax": _minimax}
