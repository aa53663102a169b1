"""A rule is an inequality that holds at any points. A fact is a rule at named points of a trace."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from types import SimpleNamespace
from typing import TYPE_CHECKING

from ..kernel.algebra import Form, Vector
from ..kernel.trace import SAMPLE_NAMES, Trace
from ..language.errors import InputError, Rejected

Sides = tuple[Form, Form]
_FACT_NAME = re.compile(rf"([a-z-]+)(?:\[([{SAMPLE_NAMES}])\])?\(([^()]*)\)")


class Constants(SimpleNamespace):
    """Numbers by attribute, as in `k.L`."""

    if TYPE_CHECKING:

        def __getattribute__(self, name: str) -> Fraction: ...


@dataclass(frozen=True)
class Rule:
    """`sides(f, k, [fi,] *points)` gives (smaller, larger), on symbolic vectors or arrays; `k` holds the constants.

    A sampled rule takes the mean `fi` of a mini-batch, and holds on average over it.
    """

    name: str
    sides: Callable[..., Sides]
    sampled: bool
    blocks: str
    reason: str


def rule(sides: Callable[..., Sides]) -> Rule:
    """The first letter of each point's name is its block, or t for a table. The docstring says why the rule holds."""
    arguments = list(inspect.signature(sides).parameters)[2:]
    blocks = "".join(name[0] for name in arguments if name != "fi")
    reason = " ".join((sides.__doc__ or "").split())
    return Rule(sides.__name__.replace("_", "-"), sides, "fi" in arguments, blocks, reason)


def fact_name(rule: Rule, labels: tuple[str, ...], sample: int = 0) -> str:
    return rule.name + (f"[{SAMPLE_NAMES[sample - 1]}]" if rule.sampled else "") + f"({','.join(labels)})"


def parse_fact(name: str) -> tuple[str, int, list[str]]:
    """The rule, the time of the sample (0 if there is none) and the labels of the points."""
    match = _FACT_NAME.fullmatch(name)
    if not match:
        raise KeyError(name)
    return match[1], SAMPLE_NAMES.index(match[2]) + 1 if match[2] else 0, match[3].split(",")


class Facts(Mapping[str, Form]):
    """Facts by name, such as `component-interpolation[i](x,x*)`, each built when it is first asked for."""

    def __init__(self, trace: Trace, rules: Mapping[str, Rule], constants: Constants) -> None:
        self._trace, self._rules, self._constants = trace, rules, constants
        self._built: dict[str, Form] = {}

    def __getitem__(self, name: str) -> Form:
        if name not in self._built:
            smaller, larger = self.sides(name)
            self._built[name] = larger - smaller
        return self._built[name]

    def sides(self, name: str) -> Sides:
        rule_name, sample, labels = parse_fact(name)
        rule, f = self._rules[rule_name], self._trace.f
        points = [self._trace.tables.get(label) or self._trace.points[label] for label in labels]
        blocks = "".join(point.block if isinstance(point, Vector) else "t" for point in points)
        if blocks != rule.blocks or rule.sampled != bool(sample):
            raise KeyError(name)
        try:
            return rule.sides(f, self._constants, *([f.component(sample)] if sample else []), *points)
        except InputError as error:
            raise Rejected(str(error), name) from error

    def __iter__(self) -> Iterator[str]:
        return iter(self._built)

    def __len__(self) -> int:
        return len(self._built)
