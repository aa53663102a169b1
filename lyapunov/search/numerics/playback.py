"""Records the arithmetic that is done on some fractions, so that it can be repeated quickly on others."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from ...language.numbers import Exact
from .solver import Floats

Operation = Callable[[Any, Any], Any]


class _Instruction(NamedTuple):
    """Each number is a place on the tape."""

    result: int
    operation: Operation
    left: int
    right: int


def _recorded(operation: Operation, reflected: bool = False) -> Callable[[Taped, Any], Any]:
    def apply(self: Taped, other: Any) -> Any:
        if isinstance(other, int | Fraction):
            return self.tape.result(operation, *((other, self) if reflected else (self, other)))
        return NotImplemented if not isinstance(other, float) else apply_to_float(float(self), other)

    def apply_to_float(own: float, other: float) -> Any:
        return operation(other, own) if reflected else operation(own, other)

    return apply


class Taped(Fraction):
    """A fraction that depends on the inputs of a tape. To all other code it is just that fraction."""

    tape: Tape
    place: int
    plain: Fraction

    __add__, __radd__ = _recorded(operator.add), _recorded(operator.add, True)
    __sub__, __rsub__ = _recorded(operator.sub), _recorded(operator.sub, True)
    __mul__, __rmul__ = _recorded(operator.mul), _recorded(operator.mul, True)
    __truediv__, __rtruediv__ = _recorded(operator.truediv), _recorded(operator.truediv, True)
    __lt__, __le__, __gt__, __ge__ = map(_recorded, (operator.lt, operator.le, operator.gt, operator.ge))

    def __neg__(self) -> Fraction:
        return self * -1

    def __abs__(self) -> Fraction:
        return -self if self < 0 else self

    def __pow__(self, power: Any) -> Any:
        if not isinstance(power, int):
            return self.plain**power
        return reduce(operator.mul, [self if power > 0 else 1 / self] * abs(power), Fraction(1))


class Tape:
    """An operation that is repeated is recorded once. A comparison is recorded with its outcome."""

    def __init__(self, inputs: Sequence[Exact]) -> None:
        self._numbers: list[Any] = []  # that at each place, as it was when recorded
        self._sources: list[int] = []  # a bit for each input on which a place depends
        self._constants: dict[tuple[int, int], int] = {}
        self._places: dict[tuple[Operation, int, int], int] = {}
        self.inputs = [self._taped(Fraction(value), self._new(1 << k)) for k, value in enumerate(inputs)]

    def _new(self, sources: int, number: object = None) -> int:
        self._numbers.append(number)
        self._sources.append(sources)
        return len(self._numbers) - 1

    def _taped(self, value: Fraction, place: int) -> Taped:
        self._numbers[place] = found = Taped(value)
        found.tape, found.place, found.plain = self, place, value
        return found

    def place_of(self, number: Exact) -> int:
        if type(number) is Taped:
            return number.place
        if (key := (number.numerator, number.denominator)) not in self._constants:
            self._constants[key] = self._new(0, number)
        return self._constants[key]

    def _place_of_result(self, operation: Operation, left: int, right: int) -> int:
        if (key := (operation, left, right)) not in self._places:
            self._places[key] = self._new(self._sources[left] | self._sources[right])
        return self._places[key]

    def result(self, operation: Operation, left: Exact, right: Exact) -> Any:
        place = self._place_of_result(operation, self.place_of(left), self.place_of(right))
        if self._numbers[place] is None:
            value = operation(getattr(left, "plain", left), getattr(right, "plain", right))
            self._numbers[place] = value if isinstance(value, bool) else self._taped(value, place)
        return self._numbers[place]

    def place_of_sum(self, places: Iterable[int]) -> int:
        """It is not worked out until the tape is played."""
        return reduce(partial(self._place_of_result, operator.add), sorted(places))

    def player(self, outputs: Sequence[int]) -> Player:
        outcomes = {place: number for place, number in enumerate(self._numbers) if isinstance(number, bool)}
        needed, instructions = {*outputs, *outcomes}, []
        for (operation, left, right), result in reversed(self._places.items()):
            if result in needed:
                needed |= {left, right}
                instructions.append(_Instruction(result, operation, left, right))
        constants = {place: fmpq(*key) for key, place in self._constants.items()}
        return Player(instructions[::-1], self._sources, constants, outputs, outcomes)


class Player:
    """Works the outputs out exactly, so that large terms cancel before a float is made of anything."""

    def __init__(
        self,
        instructions: Sequence[_Instruction],
        sources: Sequence[int],
        constants: dict[int, fmpq],
        outputs: Sequence[int],
        outcomes: dict[int, bool],
    ) -> None:
        self._instructions, self._sources, self._outputs, self._outcomes = instructions, sources, outputs, outcomes
        self._values: list[Any] = [constants.get(place) for place in range(len(sources))]
        self._floats = np.array([float(constants.get(place, 0)) for place in outputs])
        self._affected: dict[int, tuple[list[_Instruction], list[int], list[int]]] = {}
        self._stale = -1  # at first no result is known

    def __call__(self, inputs: Sequence[Exact]) -> Floats | None:
        """None if some comparison has another outcome than was recorded. Only what has changed is worked out."""
        values, changed = self._values, self._stale
        for k, number in enumerate(fmpq(value.numerator, value.denominator) for value in inputs):
            changed |= (values[k] != number) << k
            values[k] = number
        instructions, slots, places = self._affected_by(changed)
        self._stale = changed
        for result, operation, left, right in instructions:
            values[result] = operation(values[left], values[right])
        self._floats[slots], self._stale = [float(values[place]) for place in places], 0
        return self._floats.copy() if all(values[p] == outcome for p, outcome in self._outcomes.items()) else None

    def _affected_by(self, changed: int) -> tuple[list[_Instruction], list[int], list[int]]:
        if changed not in self._affected:
            instructions = [each for each in self._instructions if changed < 0 or self._sources[each.result] & changed]
            slots = [k for k, place in enumerate(self._outputs) if changed < 0 or self._sources[place] & changed]
            self._affected[changed] = instructions, slots, [self._outputs[k] for k in slots]
        return self._affected[changed]
