"""A rule is an inequality that holds at any points. A fact is a rule at named points of a trace."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import NamedTuple

from ..kernel.algebra import Form, Vector
from ..kernel.domains import scale_basis
from ..kernel.polynomials import Polynomial
from ..kernel.trace import SAMPLE_NAMES, Trace
from ..language.errors import InputError, Rejected
from ..language.numbers import Number

Sides = tuple[Form, Form]
Constants = SimpleNamespace  # numbers by attribute, as in `k.L`
_SCALES = ("(1-t)^2 ", "t(1-t) ", "t^2 ")
_FACT_NAME = re.compile(rf"(\S+ )?([\w.-]+)(?:\[([{SAMPLE_NAMES}])\])?\(([^()]*)\)")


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
    needs: tuple[str, ...] = ()  # assumptions that it needs beside the one that lists it


def rule(sides: Callable[..., Sides], leading: int = 2, needs: tuple[str, ...] = ()) -> Rule:
    """A point's name starts with its block, with z for x too, or with t for a table. The docstring is the reason."""
    arguments = list(inspect.signature(sides).parameters)[leading:]
    blocks = "".join(name[0] for name in arguments if name != "fi").replace("z", "x")
    reason = " ".join((sides.__doc__ or "").split())
    return Rule(sides.__name__.replace("_", "-"), sides, "fi" in arguments, blocks, reason, needs)


def both_ways(equality: Rule) -> tuple[Rule, Rule]:
    return equality, replace(equality, name=f"{equality.name}-reversed", sides=lambda *at: equality.sides(*at)[::-1])


class Fact(NamedTuple):
    """A rule at labelled points, with the time of its sample, or 0. A `power` j scales it by t^j·(1 − t)^(2 − j)."""

    rule: str
    at: tuple[str, ...]
    sample: int = 0
    power: int | None = None

    def __str__(self) -> str:
        """As files store it, such as `t^2 component-interpolation[i](x,x*)`."""
        scale = "" if self.power is None else _SCALES[self.power]
        sample = f"[{SAMPLE_NAMES[self.sample - 1]}]" if self.sample else ""
        return f"{scale}{self.rule}{sample}({','.join(self.at)})"

    @staticmethod
    def read(name: str) -> Fact:
        if not (match := _FACT_NAME.fullmatch(name)) or match[1] not in (None, *_SCALES):
            return Fact(name[:200], ("?",))  # no rule has such a name, so the check will refuse it
        sample = SAMPLE_NAMES.index(match[3]) + 1 if match[3] else 0
        return Fact(
            match[2], tuple(filter(None, match[4].split(","))), sample, _SCALES.index(match[1]) if match[1] else None
        )

    @property
    def scale(self) -> Number:
        return 1 if self.power is None else scale_basis(self.power, len(_SCALES) - 1)


class Facts(Mapping[Fact, Form]):
    """The slack of each fact, built when it is first asked for."""

    def __init__(self, trace: Trace, rules: Mapping[str, Rule], constants: Constants) -> None:
        self._trace, self._rules, self._constants = trace, rules, constants
        self._built: dict[Fact, Form] = {}
        self._scalable = any(isinstance(value, Polynomial) for value in trace.values.values())

    def __getitem__(self, fact: object) -> Form:
        if not isinstance(fact, Fact):  # the name of a line
            raise KeyError(fact)
        if fact.power is not None and self._scalable:
            return self[fact._replace(power=None)] * fact.scale
        if fact not in self._built:
            smaller, larger = self._sides(fact)
            self._built[fact] = larger - smaller
        return self._built[fact]

    def _sides(self, fact: Fact) -> Sides:
        rule, f = self._rules[fact.rule], self._trace.f
        points = [self._trace.tables.get(label) or self._trace.points[label] for label in fact.at]
        blocks = "".join(point.block if isinstance(point, Vector) else "t" for point in points)
        if blocks != rule.blocks or rule.sampled != bool(fact.sample) or fact.power is not None:
            raise KeyError(fact)
        try:
            return rule.sides(f, self._constants, *([f.component(fact.sample)] if fact.sample else []), *points)
        except InputError as error:
            raise Rejected(str(error), str(fact)) from error

    def __iter__(self) -> Iterator[Fact]:
        return iter(self._built)

    def __len__(self) -> int:
        return len(self._built)
