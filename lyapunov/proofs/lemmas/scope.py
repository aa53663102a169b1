"""What a lemma is claimed for: a class of functions, any points, and the numbers that meet some conditions."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from ...classes.catalogue import CONSTANTS
from ...classes.setting import ProblemClass, Setting
from ...language.errors import InputError
from ...language.formulas import Reader, names_in

SAMPLES = ("fi", "fj")  # independent, and drawn in this order
_COMPARISON = re.compile(r"(<=|>=|≤|≥|<|>)")


class Condition(NamedTuple):
    """Two formulas, of which the first is at most the second, or if `strict` is less."""

    smaller: str
    larger: str
    strict: bool = False

    @staticmethod
    def read(text: str) -> Iterator[Condition]:
        """A chain, such as 0 < eta <= 1/L, gives one for each link."""
        parts = [part.strip() for part in _COMPARISON.split(text)]
        if len(parts) < 3:
            raise InputError(
                f'a condition compares formulas with <, <=, > or >=, as in "eta <= 1/L", not {text[:60]!r}'
            )
        for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            yield Condition(*((left, right) if sign[0] in "<≤" else (right, left)), sign in "<>")

    def holds(self, margin: Fraction) -> bool:
        """Given its larger side less its smaller."""
        return margin > 0 if self.strict else margin >= 0

    def __str__(self) -> str:
        return f"{self.smaller} {'<' if self.strict else '<='} {self.larger}"


@dataclass(frozen=True)
class Scope:
    """Each of `variables` takes every value that meets the `conditions`, and each of `formulas` follows from them.

    `points` has the block of each argument that may be any vector. With `may_lack_h`, a line may take the prox of an h
    that is zero, as its method does.
    """

    problem_class: ProblemClass
    assumptions: tuple[str, ...]
    variables: tuple[str, ...]
    formulas: Mapping[str, str] = field(default_factory=dict)
    conditions: tuple[Condition, ...] = ()
    points: Mapping[str, str] = field(default_factory=dict)
    may_lack_h: bool = False


class NoProx(InputError):
    def __str__(self) -> str:
        return "f.prox is the prox of h, so assume composite; the prox of f itself is f.resolvent"


class Values:
    """The numbers of a scope, from those of its variables. A formula waits until it is needed, since it may divide by
    something that only a condition keeps from zero.
    """

    def __init__(
        self, scope: Scope, variables: Mapping[str, Any], number: Callable[[Fraction], Any] = Fraction
    ) -> None:
        self._scope, self._found, self._waiting, self._number = scope, dict(variables), dict(scope.formulas), number

    def read(self, text: str) -> Any:
        for name in names_in(text):
            if name in self._waiting:
                self._found[name] = self.read(self._waiting.pop(name))
            elif name in CONSTANTS and name not in (*self._found, *self._scope.formulas):
                self._found |= {key: c for key, c in self.setting().expanded.items() if key == name}
        return Reader(self._found, self._number)(text)

    def margins(self) -> Iterator[tuple[Condition, Any]]:
        """Each condition in turn, with its larger side less its smaller."""
        return ((each, self.read(each.larger) - self.read(each.smaller)) for each in self._scope.conditions)

    def setting(self) -> Setting:
        scope = self._scope
        constants = {name: self.read(name) for name in CONSTANTS if name in (*scope.variables, *scope.formulas)}
        return Setting(scope.problem_class, scope.assumptions, constants)

    def numbers(self) -> dict[str, Any]:
        """All that a lemma may take, with the constants that the given ones imply."""
        own = {name: self.read(name) for name in self._scope.formulas}
        implied = {name: constant for name, constant in self.setting().expanded.items() if name in CONSTANTS}
        return {"batch": 1, **implied, **self._found, **own}


def filled(function: Callable[..., object], numbers: Mapping[str, Any], others: Mapping[str, Any]) -> dict[str, Any]:
    """Its arguments after f, by their names. One such as **numbers takes every number."""
    _, *wanted = inspect.signature(function).parameters.values()
    known = {"let": lambda name, value: value, **numbers, **others}
    rest = numbers if any(each.kind is each.VAR_KEYWORD for each in wanted) else {}
    return {**rest, **{each.name: known[each.name] for each in wanted if each.name in known}}


class Line(NamedTuple):
    """smaller ≤ larger, in expectation. `hints` names rules and earlier lines, for the search to try first."""

    name: str
    smaller: Any
    larger: Any
    hints: tuple[str, ...] = ()


def lines_of(result: object, name: str) -> list[Line]:
    """What a lemma returned, or the list of what a proof yielded."""
    found = [(name, *result)] if isinstance(result, tuple) and len(result) == 2 else result
    if not isinstance(found, list) or not found or not all(_is_line(line) for line in found):
        raise InputError(
            "the bound must return its two sides, as in `return smaller, larger`, "
            'or yield lines, as in `yield "descent", smaller, larger`'
        )
    if len({line[0] for line in found}) < len(found):
        raise InputError("each line needs a name of its own")
    hints = [[] if not line[3:] else [line[3]] if isinstance(line[3], str) else line[3] for line in found]
    return [Line(line[0], line[1], line[2], tuple(map(str, each))) for line, each in zip(found, hints, strict=True)]


def _is_line(line: object) -> bool:
    if not isinstance(line, tuple) or len(line) not in (3, 4) or not isinstance(line[0], str):
        return False
    return all(isinstance(hints, str | list | tuple) for hints in line[3:]) and bool not in map(type, line)
