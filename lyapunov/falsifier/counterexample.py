"""A function and a point at which a bound is broken."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..certificates.certificate import Json
from ..checker.reading import FORMAT
from ..classes.setting import Setting
from .arithmetic.intervals import Interval, Real, enclose
from .bounds.bound import Bound, Sides
from .bounds.cases import Case, Numbers
from .finding import Lines, Refutation
from .wording import both_sides, is_short, vector_text


@dataclass(frozen=True)
class Counterexample(Refutation):
    """`against` holds the claim, and `position` says which of its inequalities is broken."""

    against: Json
    position: int
    statement: str
    setting: Setting
    case: Case
    sides: Sides
    notes: tuple[str, ...]

    @staticmethod
    def rechecked(against: Json, bounds: Sequence[Bound], position: int, case: Case) -> Counterexample:
        bound = bounds[position]
        sides = bound.recheck(case)
        setting, notes = bound.setting(case.numbers), tuple(filter(None, [bound.remark(sides)]))
        return Counterexample(against, position, bound.statement, setting, case, sides, notes)

    def to_json(self) -> Json:
        true, claimed = map(_side_as_json, self.sides.numbers)
        return {
            "format": FORMAT,
            "refutes": self.statement,
            **self.case.to_json(),
            "sides": {"true": true, "claimed": claimed},
            "inequality": self.position,
            "against": self.against,
        }

    def lines(self) -> Lines:
        case, constants = self.case, self.setting.constants
        true, claimed = both_sides(*self.sides.numbers)
        numbers = {name: value for name, value in case.numbers.items() if name not in constants}
        exact = "in intervals" if any(isinstance(side, Interval) for side in self.sides) else "exactly"
        formulas = case.function.lines(self.setting.uniform)
        return [
            ("claim", self.statement),
            ("class", f"{', '.join(self.setting.names)}; {_assignments(constants)}"),
            *(("" if i else "function", line) for i, line in enumerate(formulas)),
            *([("with", _assignments(numbers))] if numbers else []),
            ("point", "  ".join(f"{name}={vector_text(at)}" for name, at in case.point.items())),
            ("left side", true),
            ("right side", claimed),
            ("checked", f"the function is in the class, and both sides were worked out {exact}"),
        ]


def _side_as_json(side: Real) -> str | dict[str, str]:
    """A short fraction, or else two decimals between which the side lies."""
    if is_short(side):
        return str(side)
    return {"low": str(enclose(side).low), "high": str(enclose(side).high)}


def _assignments(numbers: Numbers) -> str:
    return "  ".join(f"{name}={value}" for name, value in numbers.items())
