"""A user's inequality or proof, with what it is claimed for. Its arguments are filled in by their names."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

from ..certificates.symbols import in_letters
from ..classes.catalogue import CLASSES, CONSTANTS
from ..classes.setting import BLOCK_CONSTANTS, NOISE_CONSTANTS, VARIANCE_CONSTANTS, ProblemClass, Setting
from ..guarantees.claim import Claim
from ..language.declarations import Point
from ..language.errors import InputError, did_you_mean
from ..language.formulas import names_in
from ..language.numbers import COUNTS, Exact, read_input
from ..proofs.lemmas.scope import SAMPLES, Condition, Scope, Values

MAX_VARIABLES = 30
_NUMBER = re.compile(r"\s*[-+]?[\d._]+([eE][-+]?\d+|/\d+)?\s*")
Function = Callable[..., Any]


@dataclass(frozen=True)
class Lemma:
    """`stated` is what a saved counterexample keeps of it, and `ranges` has its variables if they fill a box.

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


def read_conditions(where: str | Iterable[str], names: Collection[str] = ()) -> list[Condition]:
    """One of the `names` may be written as it is printed, such as η for eta."""
    text = where if isinstance(where, str) else ",".join(map(str, where or ()))
    meant = {in_letters(name): name for name in names}
    text = re.sub(r"\w+", lambda word: word[0] if word[0] in names else meant.get(in_letters(word[0]), word[0]), text)
    if call := re.search(r"\b(min|max|sqrt) *\(", text):
        raise InputError(f"a condition cannot take {call[1]}; write two, as in eta <= 1, eta <= 1/L, or square it")
    return [condition for part in text.split(",") if part.strip() for condition in Condition.read(part)]


def names_among(texts: Iterable[object]) -> list[str]:
    """Those in each formula, and in each side of a condition."""
    sides = (side for text in texts for side in (text[:2] if isinstance(text, Condition | list) else [text]))
    return [name for side in sides if isinstance(side, str) for name in names_in(side)]


def lemma_of(
    function: Function | None,
    assume: Sequence[str],
    given: Mapping[str, object],
    where: str | Iterable[str] = (),
    problem_class: ProblemClass | None = None,
) -> Lemma:
    """`given` has a number, a formula, a range or a `Point` for each name. A constant not given has any value."""
    assumptions = tuple(dict.fromkeys(["smooth", *assume]))
    problem_class, arguments = problem_class or class_named(assume), arguments_of(function)
    side = read_conditions(where, [*arguments, *given])
    points = {name: kind.block for name, kind in given.items() if isinstance(kind, Point)}
    ranges = {name: _ends(name, ends) for name, ends in given.items() if isinstance(ends, tuple | list)}
    pins = {name: _number(name, value) for name, value in given.items() if name not in (*points, *ranges)}
    named = [*arguments, *names_among([*side, *pins.values(), *ranges.values()])]
    constants = constants_of(problem_class, assumptions, given, named)
    if function and "**" not in arguments:
        _require_used([name for name in given if name not in named], "has a value or a range", arguments)
        taken = *arguments, *given, *names_among([*pins.values(), *ranges.values()])
        _require_used([name for name in names_among(side) if name not in taken], "is in a condition", arguments)
    constants += ["batch"] if "batch" in (*named, *given) else []
    free = [*ranges, *constants, *(name for name in names_among(side) if name not in CONSTANTS)]
    variables = tuple(name for name in dict.fromkeys(free) if name not in pins)
    if len(variables) > MAX_VARIABLES:
        raise InputError(f"a lemma may have at most {MAX_VARIABLES} numbers that vary")
    for first, second in combinations((*variables, *pins), 2):
        if in_letters(first) == in_letters(second) or {first, second} == {"b", "batch"}:
            raise InputError(f"{first} and {second} are printed alike; use one name, or rename one of them")
    conditions = list(_of_the_class(problem_class, constants))
    conditions += [each for name, ends in ranges.items() for each in _between(name, *ends)]
    # A condition may divide by what an earlier one keeps positive, so those that compare with a number come first.
    conditions = sorted(conditions + side, key=lambda each: not _is_simple(each, variables))
    scope = Scope(problem_class, assumptions, variables, {name: str(x) for name, x in pins.items()}, tuple(conditions))
    if all(isinstance(pins.get(name), Exact) for name in constants):
        Values(scope, {}).setting().validate()  # for its clear messages
    others = {name: needed for name, needed in arguments.items() if name not in (*variables, *pins)}
    stated = {"assumptions": assumptions, "constants": pins, "ranges": ranges}
    stated |= {name: value for name, value in {"where": list(map(str, side)), "points": points}.items() if value}
    is_box = not side and all(all(isinstance(end, Exact) for end in ranges.get(name, [None])) for name in variables)
    return Lemma(function, replace(scope, points=_points(scope, others, points)), stated, ranges if is_box else {})


def _require_used(names: Iterable[str], where: str, arguments: Collection[str]) -> None:
    for name in (name for name in names if name not in (*CONSTANTS, "batch")):
        hint = did_you_mean(name, [*arguments, *CONSTANTS])
        raise InputError(f"{name} {where}, but is not an argument of the bound{hint}")


def _is_simple(condition: Condition, variables: Sequence[str]) -> bool:
    names = list(set(names_among([condition])))
    return len(names) == 1 and names[0] in variables and "/" + names[0] not in str(condition).replace(" ", "")


def _number(name: str, value: object) -> Exact | str:
    """Text that is more than one number is a formula."""
    return value if isinstance(value, str) and not _NUMBER.fullmatch(value) else read_input(value, name)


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
    if unknown := [name for name in assumptions if name not in problem_class.assumptions]:
        Setting(problem_class, tuple(unknown), {}).validate()
    if of_data := [name for name in assumptions if not set(problem_class.assumptions[name].needs) <= set(CONSTANTS)]:
        raise InputError(f"there are no facts and no functions for the assumption {of_data[0]} in a lemma")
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
    if lacking := [name for name in others if name in CONSTANTS and arguments[name]]:
        giving = [name for name, entry in scope.problem_class.assumptions.items() if lacking[0] in entry.needs]
        raise InputError(
            f"{lacking[0]} is no constant of these assumptions" + "".join(f"; assume {x}" for x in giving[:1])
        )
    initials = {block: block for block in blocks} if blocks[1:] else dict.fromkeys("xyz", "x")
    points = {name: initials.get(name[0], "") for name in others if arguments[name] or name[0] in blocks}
    points |= declared
    for name in (name for name, block in points.items() if block not in blocks):
        raise InputError(
            f'give the argument {name} a range, as in {name}=(0, 1) or --where "{name} > 0"; the name of a point '
            f"begins with {' or '.join(initials)}, unless it is declared, as in {name}=Point() or --point {name}"
        )
    return points
