"""A user's own inequality, written as a Python function."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from ...classes.setting import Setting
from ...language.errors import InputError
from ...language.numbers import read_input
from ..arithmetic.intervals import Interval
from ..arithmetic.matrices import total
from ..dynamics.stepping import Vectors
from ..errors import OutOfReach
from ..functions.quadratic import Quadratic
from ..problem_classes.catalogue import functions_of
from ..problem_classes.choices import Choices, between
from .bound import OfFunctions, Sides
from .cases import Case, Numbers


class Inequality(OfFunctions):
    """`sides(f, ...)` returns (smaller, larger), and its other arguments are filled in by name.

    A name is a constant, or a number with a range, or `fi`, a component over which both sides are averaged, or else
    a point of the block with which it begins.
    """

    def __init__(self, sides: Callable[..., Any], setting: Setting, ranges: Mapping[str, Sequence[object]]) -> None:
        super().__init__(f"the bound {getattr(sides, '__name__', 'given')}", guesses_point=True)
        self._sides, self._setting = sides, setting
        if any(len(ends) != 2 for ends in ranges.values()):
            raise InputError("a range is a pair of numbers, such as eta=(0, 1)")
        self.ranges = {name: tuple(read_input(end, name) for end in ends) for name, ends in ranges.items()}
        arguments = list(inspect.signature(sides).parameters)[1:]
        if unused := ranges.keys() - set(arguments):
            raise InputError(f"{min(unused)} has a range, but is not an argument of the bound")
        self._constants = {name: setting.expanded[name] for name in arguments if name in setting.expanded}
        self._sampled = "fi" in arguments
        if self._sampled and not functions_of(setting).has_components:
            raise InputError("the bound takes fi, so assume something of the components, such as nonconvex-components")
        self._points = [name for name in arguments if name not in (*self._constants, *ranges, "fi")]
        blocks = setting.problem_class.blocks
        if unknown := [name for name in self._points if name[0] not in blocks]:
            raise InputError(
                f"give the argument {unknown[0]} a range, as in {unknown[0]}=(0, 1); "
                f"the name of a point begins with {' or '.join(blocks)}"
            )
        if not self._points:
            raise InputError("the bound must take f and at least one point, such as x")

    def setting(self, numbers: Numbers) -> Setting:
        return self._setting

    def draw_numbers(self, choices: Choices) -> Numbers:
        return {name: between(choices, name, high, low) for name, (low, high) in self.ranges.items()}

    def refusal(self, numbers: Numbers) -> str | None:
        outside = (name for name, ends in self.ranges.items() if not min(ends) <= numbers[name] <= max(ends))
        return next((f"{name} is outside its range" for name in outside), None)

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        return {name: f.centres["xy".index(name[0])] for name in self._points}

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        draws = [(p, {"fi": fi}) for p, fi in f.batches(1)] if self._sampled else [(Fraction(1), {})]
        try:
            pairs = [(p, self._sides(f, **drawn, **point, **self._constants, **numbers)) for p, drawn in draws]
        except ZeroDivisionError:
            raise OutOfReach from None
        if not f.is_lifted:
            for _, pair in pairs:
                _require_exact(pair)
        return Sides(*(total(p * pair[side] for p, pair in pairs) for side in (0, 1)))

    def worst_case(self, f: Quadratic, numbers: Numbers) -> tuple[Case, Sides]:
        """The sides may be no quadratic forms, so the point that they give as forms is only a guess."""
        try:
            case = super().worst_case(f, numbers)[0]
        except Exception:  # Whatever the user's code raises on forms; a true error recurs at a point.
            case = Case(f, {name: at + 1 for name, at in self.rest(f, numbers).items()}, numbers)
        return case, self.measure(case)


def _require_exact(pair: object) -> None:
    if not isinstance(pair, tuple) or len(pair) != 2 or any(isinstance(side, bool) for side in pair):
        raise InputError("the bound must return its two sides, as in `return smaller, larger`")
    if not all(isinstance(side, int | Fraction | Interval) for side in pair):
        raise InputError("each side must be one exact number: write x / 2 or Fraction(1, 2) * x, and not 0.5 * x")
