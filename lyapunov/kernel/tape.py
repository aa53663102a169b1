"""A user's term, called once and written down as a list of operations.

A proof compares the potential at several states. Were the term called at each, it could tell them apart, and be another
function after the step than before it.
"""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..language.arithmetic import Divisible
from ..language.errors import InputError
from ..language.method import Method
from .algebra import Sealed, no_branch
from .domains import Unknown
from .purity import call

# Apart from these, which a table or a named part has, only f has attributes that a term may read.
_OPEN = ("mean", "spread", "grad", "prox", "resolvent", "conjugate_prox", "T")


class UsersTerm:
    """Its arguments that are not the method's state or parts are numbers, and new ones give a new tape."""

    def __init__(self, function: Callable[..., object], method: Method) -> None:
        self._function, self._state, self._parts = function, method.state, method.parts
        first, *self._wanted = list(inspect.signature(function).parameters) or [""]
        if first != "f" and first in (*method.parts, *method.state) and method.parts:
            raise InputError(f"a term or a measure takes f first, even with named parts, as in lambda f, {first}: ...")
        self._numbers = {*method.parameters, *method.counters}.intersection(self._wanted)
        self._tape: _Tape | None = None

    def __call__(self, f: Any, given: Mapping[str, object]) -> Any:
        for name in sorted(self._numbers - given.keys()):
            raise InputError(f"{name} changes from step to step, so a term or a measure cannot take it")
        vectors = {name: given[name] for name in self._wanted if name in self._state}
        vectors |= {name: f.part(name) for name in self._wanted if name in self._parts}
        numbers = {name: given[name] for name in self._wanted if name in given and name not in vectors}
        if self._tape is None or any(number is not self._tape.numbers.get(name) for name, number in numbers.items()):
            self._tape = _Tape(self._function, f, vectors, numbers)
        return self._tape.replay([f, *vectors.values()])


class _Tape:
    def __init__(
        self, term: Callable[..., object], f: object, vectors: Mapping[str, object], numbers: Mapping[str, object]
    ) -> None:
        self.numbers, self._values = numbers, [f, *vectors.values()]
        self._operations: list[tuple[Callable[..., object], Sequence[object]]] = []
        handles = {name: _Handle(self, index) for index, name in enumerate(vectors, 1)}
        self._result = self._plain(call(term, _Handle(self, 0), **handles, **numbers))
        self._values.clear()

    def perform(self, operation: Callable[..., object], *operands: object) -> Any:
        """It is carried out at once as well, so that an error is raised at the user's line."""
        operands = self._plain(operands)
        value = operation(*_read(operands, self._values))
        self._operations.append((operation, operands))
        self._values.append(value)
        handle = _Handle(self, len(self._values) - 1)
        if isinstance(value, tuple):
            return tuple(self.perform(operator.getitem, handle, index) for index in range(len(value)))
        return handle

    def replay(self, values: list[object]) -> Any:
        for operation, operands in self._operations:
            values.append(operation(*_read(operands, values)))
        return _read(self._result, values)

    def _plain(self, operand: object) -> Any:
        """No object of the user's may get onto the tape, or its code would run at each state."""
        if isinstance(operand, tuple | list):
            return tuple(map(self._plain, operand))
        if isinstance(operand, int | float):
            return int(operand) if isinstance(operand, int) else float(operand)
        plain = Fraction, Unknown, str, *map(type, self.numbers.values())
        if any(type(operand) is each for each in plain):  # a metaclass could answer `==`
            return operand
        if type(operand) is _Handle and operand._tape is self:
            return operand
        # Only a derivation gives a term formulas for its numbers.
        if isinstance(operand, Divisible) and any(isinstance(number, Divisible) for number in self.numbers.values()):
            return operand
        raise InputError("a term may use only numbers, and what it works out from its own arguments")


def _read(operand: object, values: Sequence[object]) -> Any:
    if isinstance(operand, _Handle):
        return values[operand._index]
    return tuple(_read(part, values) for part in operand) if isinstance(operand, tuple) else operand


def _taped(operation: Callable[..., object], reflected: bool = False) -> Callable[..., _Handle]:
    return lambda self, *others: self._tape.perform(operation, *((*others, self) if reflected else (self, *others)))


def _called(function: Callable[..., object], args: Sequence[object], named: Sequence[tuple[str, object]]) -> object:
    return function(*args, **dict(named))


@dataclass(frozen=True, eq=False, repr=False)
class _Handle(Sealed):
    """Stands for f, at index 0, for a piece of the state, or for the result of an operation."""

    _tape: _Tape
    _index: int

    __add__, __radd__ = _taped(operator.add), _taped(operator.add, True)
    __sub__, __rsub__ = _taped(operator.sub), _taped(operator.sub, True)
    __mul__, __rmul__ = _taped(operator.mul), _taped(operator.mul, True)
    __truediv__, __matmul__, __neg__ = _taped(operator.truediv), _taped(operator.matmul), _taped(operator.neg)
    __bool__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = no_branch

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if self._index and name not in _OPEN:
            raise InputError(f"a term cannot look inside a vector or a table, as `{name}` does")
        return self._tape.perform(getattr, self, name)

    def __call__(self, *args: object, **named: object) -> Any:
        return self._tape.perform(_called, self, args, tuple(named.items()))
