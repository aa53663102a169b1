"""A user's inequality or proof, with what it is claimed for. Its arguments are filled in by their names."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from ..classes.catalogue import CLASSES, CONSTANTS
from ..classes.setting import BLOCK_CONSTANTS, NOISE_CONSTANTS, VARIANCE_CONSTANTS, ProblemClass, Setting
from ..guarantees.claim import Claim
from ..language.declarations import Point
from ..language.errors import InputError, did_you_mean
from ..language.formulas import names_in
from ..language.numbers import COUNTS, Exact, read_input
from ..proofs.lemmas.scope import SAMPLES, Condition, Scope, Values

MAX_VARIABLES = 30
Function = Callable[..., Any]


@dataclass(frozen=True)
class Lemma:
    """`stated` is what a saved counterexample keeps of it, and `ranges` has the variables that lie between two numbers.

    That of a recursion has a `claim`, with no numbers, and the names of the variables for its rate and lower bound.
    """

    function: Function | None
    scope: Scope
    stated: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[str, Sequence[Exact]] = field(default_factory=dict)
    claim: Claim | None = None
    bounds: Mapping[str, str] = field(default_factory=dict)

    def where(self, conditions: Iterable[Condition]) -> Lemma:
        return replace(self, scope=replace(self.scope, conditions=(*self.scope.conditions, *conditions)))


def arguments_of(function: Function | None) -> dict[str, bool]:
    """Those after f, and whether each must be filled in. The name of **numbers is "**"."""
    try:
        parameters = list(inspect.signature(function).parameters.values()) if function else [None]
    except (TypeError, ValueError):
        parameters = []
    if not parameters:
        raise InputError("a lemma is a Python function, whose first argument is f")
    named = [each for each in parameters[1:] if each and each.kind is not each.VAR_POSITIONAL]
    return dict(("**", False) if p.kind is p.VAR_KEYWORD else (p.name, p.default is p.empty) for p in named)


def class_named(assumptions: Sequence[str]) -> ProblemClass:
    """Games, if an assumption is one of games."""
    return max(CLASSES, key=lambda kind: len(kind.assumptions.keys() & set(assumptions)))


def read_conditions(where: str | Iterable[str]) -> list[Condition]:
    texts = [where] if isinstance(where, str) else where
    return [condition for text in texts for part in str(text).split(",") for condition in Condition.read(part)]


def lemma_of(
    function: Function | None,
    assume: Sequence[str],
    given: Mapping[str, object],
    where: str | Iterable[str] = (),
    problem_class: ProblemClass | None = None,
) -> Lemma:
    """`given` has a number, a formula, a range or a `Point` for each name. A constant not given has any value."""
    names = tuple(dict.fromkeys(["smooth", *assume]))
    problem_class, arguments, side = problem_class or class_named(names), arguments_of(function), read_conditions(where)
    if unknown := [name for name in names if name not in problem_class.assumptions]:
        Setting(problem_class, tuple(unknown), {}).validate()
    if of_data := [name for name in names if not set(problem_class.assumptions[name].needs) <= set(CONSTANTS)]:
        raise InputError(f"there are no facts and no functions for the assumption {of_data[0]} in a lemma")
    points = {name: kind.block for name, kind in given.items() if isinstance(kind, Point)}
    ranges = {name: _ends(name, ends) for name, ends in given.items() if isinstance(ends, tuple | list)}
    pins = {name: _number(name, value) for name, value in given.items() if name not in (*points, *ranges)}
    texts = [
        *(text for each in side for text in each[:2]),
        *pins.values(),
        *(e for each in ranges.values() for e in each),
    ]
    named = [name for text in texts if isinstance(text, str) for name in names_in(text)]
    unused = [name for name in given if name not in (*arguments, *named, *CONSTANTS, "batch")]
    if unused and function and "**" not in arguments:
        what, hint = "range" if unused[0] in ranges else "value", did_you_mean(unused[0], [*arguments, *CONSTANTS])
        raise InputError(f"{unused[0]} has a {what}, but is not an argument of the bound{hint}")
    constants = constants_of(problem_class, names, given, [*named, *arguments])
    conditioned = [name for each in side for text in each[:2] for name in names_in(text) if name not in CONSTANTS]
    counts = [name for name in ("n", "batch") if name in (*arguments, *named, *ranges)]
    variables = [name for name in dict.fromkeys([*ranges, *constants, *conditioned, *counts]) if name not in pins]
    if len(variables) > MAX_VARIABLES:
        raise InputError(f"a lemma may have at most {MAX_VARIABLES} numbers that vary")
    numeric = {name: ends for name, ends in ranges.items() if all(isinstance(end, Exact) for end in ends)}
    of_class = list(_of_the_class(problem_class, [*constants, *counts]))
    of_ranges = [each for name, ends in ranges.items() for each in _between(name, *ends)]
    # A condition may divide by what an earlier one keeps positive, so those that compare with a number come first.
    conditions = sorted([*of_class, *of_ranges, *side], key=lambda each: not _is_simple(each, variables))
    scope = Scope(problem_class, names, tuple(variables), {n: str(x) for n, x in pins.items()}, tuple(conditions))
    scope = replace(
        scope, points=_points(scope, {a: must for a, must in arguments.items() if a not in (*variables, *pins)}, points)
    )
    stated = {"assumptions": names, "constants": pins, "ranges": ranges}
    stated |= {name: value for name, value in {"where": list(map(str, side)), "points": points}.items() if value}
    if all(isinstance(pins.get(name), Exact) for name in constants):
        Values(scope, {}).setting().validate()  # for its clear messages
    return Lemma(function, scope, stated, numeric if not side and len(numeric) == len(variables) else {})


def _is_simple(condition: Condition, variables: Sequence[str]) -> bool:
    names = names_in(f"{condition.smaller} + {condition.larger}")
    return len(names) == 1 and names[0] in variables and "/" + names[0] not in str(condition).replace(" ", "")


def _number(name: str, value: object) -> Exact | str:
    return value if isinstance(value, str) and _is_formula(value) else read_input(value, name)


def _is_formula(text: str) -> bool:
    try:
        Fraction(text) if len(text) < 40 and "e" not in text.lower() else float(text.replace("/", ""))
    except (ValueError, ZeroDivisionError):
        return True
    return False


def _ends(name: str, ends: Sequence[object]) -> list[Any]:
    if len(ends) != 2:
        raise InputError("a range is a pair of numbers, such as eta=(0, 1), and None is no bound")
    found: list[Any] = [
        None if end in (None, float("inf"), -float("inf")) else _number(f"an end of {name}", end) for end in ends
    ]
    return sorted(found) if all(isinstance(end, Exact) for end in found) else found


def _between(name: str, low: object, high: object) -> Iterator[Condition]:
    return (Condition(str(a), str(b)) for a, b in ((low, name), (name, high)) if a is not None and b is not None)


def constants_of(
    problem_class: ProblemClass, assumptions: tuple[str, ...], given: Collection[str], named: Collection[str]
) -> list[str]:
    """Those that are given or named, and those that the assumptions need. L and μ imply the per-block ones."""
    implied = (*BLOCK_CONSTANTS, *VARIANCE_CONSTANTS) if {"L", "mu"} & {*given, *named} else ()
    found = [name for name in CONSTANTS if name in given or (name in named and name not in implied)]
    needed, optional = problem_class.constants_read(Setting(problem_class, assumptions, dict.fromkeys(found, 1)))
    return list(dict.fromkeys([*needed, *(name for name in found if name in (*given, *optional))]))


def _of_the_class(problem_class: ProblemClass, constants: Sequence[str]) -> Iterator[Condition]:
    for name in dict.fromkeys(constants):
        may_vanish = name in (*VARIANCE_CONSTANTS, *NOISE_CONSTANTS, "omega")
        yield Condition("1", name) if name in COUNTS else Condition("0", name, strict=not may_vanish)
    yield from (Condition(low, high) for low, high in problem_class.ordered if {low, high} <= set(constants))


def _points(scope: Scope, arguments: Mapping[str, bool], declared: Mapping[str, str]) -> dict[str, str]:
    """The block of each argument that is not a number or a sample."""
    stand_ins = {name: 1 for name in CONSTANTS if name in (*scope.variables, *scope.formulas)}
    setting, blocks = Setting(scope.problem_class, scope.assumptions, stand_ins).validate(), scope.problem_class.blocks
    if set(arguments) & set(SAMPLES) and not any(entry.role == "sampling" for entry in setting.entries):
        raise InputError("the bound takes fi, so assume something of the components, such as nonconvex-components")
    others = [name for name in arguments if name not in (*setting.expanded, *SAMPLES, "let")]
    points = {name: name[0] for name in others if arguments[name] or name[0] in blocks} | dict(declared)
    if unknown := [name for name, block in points.items() if block not in blocks]:
        raise InputError(
            f"give the argument {unknown[0]} a range, as in {unknown[0]}=(0, 1); the name of a point begins with "
            f"{' or '.join(blocks)}, unless it is declared, as in {unknown[0]}=Point()"
        )
    return points
