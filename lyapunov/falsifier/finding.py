"""What the falsifier found, as text and as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass

from ..certificates.certificate import Certificate, Json
from ..certificates.files import PathLike, write_atomically
from ..classes.setting import Setting
from .arithmetic.intervals import Interval, Real, enclose
from .bounds.bound import Bound, Sides
from .bounds.cases import Case, Numbers
from .functions.formulas import function_lines
from .hunt import Search, hunt
from .shrink import shrink
from .wording import both_sides, factor_text, is_short, vector_text

FORMAT = 1
Lines = list[tuple[str, str]]


@dataclass(frozen=True)
class Effort:
    """The most cases to try, and the seed from which they are drawn."""

    cases: int
    seed: int


@dataclass(frozen=True)
class Counterexample:
    """A case that was rechecked from scratch, with its membership of the class.

    `against` holds the claim, and `position` says which of its inequalities is broken.
    """

    against: Json
    position: int
    statement: str
    setting: Setting
    case: Case
    sides: Sides

    @staticmethod
    def rechecked(against: Json, bounds: Sequence[Bound], position: int, case: Case) -> Counterexample:
        bound = bounds[position]
        sides = bound.recheck(case)
        return Counterexample(against, position, bound.statement, bound.setting(case.numbers), case, sides)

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

    def save(self, path: PathLike) -> None:
        write_atomically(path, json.dumps(self.to_json(), indent=2, ensure_ascii=False) + "\n")

    def lines(self) -> Lines:
        case, constants = self.case, self.setting.constants
        true, claimed = both_sides(*self.sides.numbers)
        numbers = {name: value for name, value in case.numbers.items() if name not in constants}
        exact = "in intervals" if any(isinstance(side, Interval) for side in self.sides) else "exactly"
        return [
            ("claim", self.statement),
            ("class", f"{', '.join(self.setting.names)}; {_assignments(constants)}"),
            *(("" if i else "function", line) for i, line in enumerate(function_lines(case.function))),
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


@dataclass(frozen=True)
class Finding:
    """`status` is "refuted" or "not refuted"; for a claimed factor it is "proved", "refuted" or "undecided"."""

    status: str
    subject: str
    counterexample: Counterexample | None = None
    searches: tuple[Search, ...] = ()
    certificate: Certificate | None = None
    best_proved: Real | None = None
    worst_attained: Real | None = None
    notes: tuple[str, ...] = ()

    @property
    def cases(self) -> int:
        return sum(search.cases for search in self.searches)

    @property
    def worst_ratio(self) -> float | None:
        """Above 1 where a claim is broken."""
        return max((search.worst.ratio for search in self.searches if search.worst), default=None)

    def to_json(self) -> Json:
        document: Json = {"status": self.status, "subject": self.subject, "cases": self.cases}
        document |= {"worst_ratio": _finite(self.worst_ratio), "notes": list(self.notes)}
        document["searches"] = [
            {
                "claim": search.bound.statement,
                "cases": search.cases,
                "families": sorted(search.families),
                "worst_ratio": _finite(search.worst.ratio if search.worst else None),
            }
            for search in self.searches
        ]
        if self.status in ("proved", "undecided"):
            factors = {"best_proved": self.best_proved, "worst_attained": self.worst_attained}
            document |= {name: None if x is None else factor_text(x) for name, x in factors.items()}
        document["counterexample"] = self.counterexample and self.counterexample.to_json()
        return document | ({"certificate": self.certificate.to_json()} if self.certificate else {})

    def lines(self) -> Lines:
        lines = self.counterexample.lines() if self.counterexample else []
        if self.counterexample and self.searches:
            lines.append(("found", f"at case {self.cases}, and then shrunk"))
        for search in () if self.counterexample else self.searches:
            lines += [("claim", search.bound.statement), ("", _tried(search))]
        if self.status in ("proved", "undecided"):
            lines.append(("proved", "no factor" if self.best_proved is None else factor_text(self.best_proved)))
        if self.worst_attained is not None:
            lines.append(("attained", factor_text(self.worst_attained)))
        return lines + [("note", text) for text in self.notes]

    def __str__(self) -> str:
        return "\n".join([f"{self.status}: {self.subject}", *(f"  {label:<12}{text}" for label, text in self.lines())])


def _finite(ratio: float | None) -> float | None:
    return None if ratio is None or ratio == float("inf") else ratio


def _tried(search: Search) -> str:
    if search.worst is None:
        return "no case could be tried"
    meaning = "left side over right side" if search.worst.sides.start is None else "fall claimed over fall found"
    families = ", ".join(sorted(search.families))
    return f"{search.cases} cases tried ({families}); worst ratio {search.worst.ratio:.6g}, {meaning}"


def investigate(subject: str, against: Json, bounds: Sequence[Bound], effort: Effort) -> Finding:
    """Hunt through each bound in turn. The first counterexample is shrunk and rechecked."""
    searches, whole = [], sum(bound.effort for bound in bounds)
    for position, bound in enumerate(bounds):
        search = hunt(bound, max(1, round(effort.cases * bound.effort / whole)), effort.seed)
        searches.append(search)
        if search.worst and search.broken:
            found = Counterexample.rechecked(against, bounds, position, shrink(bound, search.worst))
            if found.sides.broken:
                return Finding("refuted", subject, found, tuple(searches))
    note = "No counterexample was found. That is evidence, and proves nothing."
    return Finding("not refuted", subject, None, tuple(searches), notes=(note,))
