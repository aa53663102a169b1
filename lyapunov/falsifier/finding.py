"""What the falsifier found, as text, as JSON and for a notebook."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape

from ..certificates.certificate import Certificate, Json
from ..certificates.files import PathLike, write_atomically
from ..checker.reading import FORMAT
from .arithmetic.intervals import Interval, Real
from .bounds.bound import Sides
from .wording import both_sides, factor_text, side_as_json

FALL_RATIO = "fall claimed over fall found"
NO_COUNTEREXAMPLE = "No counterexample was found. That is evidence, and proves nothing."
Lines = list[tuple[str, str]]


@dataclass(frozen=True)
class Refutation(ABC):
    """A case that was rechecked from scratch, with its membership of the class.

    `against` holds the claim, and `position` says which of its inequalities is broken.
    """

    against: Json
    position: int
    statement: str
    sides: Sides
    notes: tuple[str, ...]
    kind = "function"

    @abstractmethod
    def case_json(self) -> Json: ...

    @abstractmethod
    def case_lines(self) -> Lines: ...

    def to_json(self) -> Json:
        sides = dict(zip(("true", "claimed"), map(side_as_json, self.sides.numbers), strict=True))
        case = {"format": FORMAT, "refutes": self.statement, **self.case_json()}
        return case | {"sides": sides, "inequality": self.position, "against": self.against}

    def lines(self) -> Lines:
        sides = zip(("left side", "right side"), both_sides(*self.sides.numbers), strict=True)
        exact = "in intervals" if any(isinstance(side, Interval) for side in self.sides) else "exactly"
        checked = f"the {self.kind} is in the class, and both sides were worked out {exact}"
        return [("claim", self.statement), *self.case_lines(), *sides, ("checked", checked)]

    def save(self, path: PathLike) -> None:
        write_atomically(path, json.dumps(self.to_json(), indent=2, ensure_ascii=False) + "\n")

    def _repr_html_(self) -> str:
        return _html("counterexample", self.lines())


@dataclass
class Tally:
    """How the search for one inequality went. `worst_ratio` is above 1 where it is broken."""

    statement: str
    cases: int = 0
    families: set[str] = field(default_factory=set)
    worst_ratio: float | None = None
    meaning: str = "left side over right side"
    if_untried: str = "no case could be tried"

    def joined(self, other: Tally | None) -> Tally:
        """With another search for the same inequality."""
        if other is None or other.worst_ratio is None:
            return self
        worse = self if self.worst_ratio is not None and self.worst_ratio > other.worst_ratio else other
        cases, families = self.cases + other.cases, self.families | other.families
        return Tally(self.statement, cases, families, worse.worst_ratio, worse.meaning)

    def __str__(self) -> str:
        if self.worst_ratio is None:
            return self.if_untried
        families = ", ".join(sorted(self.families))
        return f"{self.cases} cases tried ({families}); worst ratio {self.worst_ratio:.6g}, {self.meaning}"


def _html(heading: str, lines: Lines) -> str:
    cell = 'style="text-align: left; vertical-align: top"'
    rows = "".join(f"<tr><th {cell}>{escape(label)}</th><td {cell}>{escape(text)}</td></tr>" for label, text in lines)
    # These two classes keep a notebook from reading a user's text as TeX.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(heading)}</b></p><table>{rows}</table></div>'


@dataclass(frozen=True)
class Finding:
    """`status` is "refuted" or "not refuted"; for a claimed factor it is "proved", "refuted" or "undecided"."""

    status: str
    subject: str
    counterexample: Refutation | None = None
    searches: tuple[Tally, ...] = ()
    certificate: Certificate | None = None
    best_proved: Real | None = None
    worst_attained: Real | None = None
    notes: tuple[str, ...] = ()

    @staticmethod
    def of_search(subject: str, found: Refutation | None, searches: Sequence[Tally]) -> Finding:
        if found:
            return Finding("refuted", subject, found, tuple(searches), notes=found.notes)
        return Finding("not refuted", subject, None, tuple(searches), notes=(NO_COUNTEREXAMPLE,))

    @staticmethod
    def of_replay(found: Refutation) -> Finding:
        subject = "by the saved counterexample"
        if found.sides.broken:
            return Finding("refuted", subject, found, notes=found.notes)
        return Finding("not refuted", subject, notes=("The claim holds in the case that was saved.",))

    @property
    def cases(self) -> int:
        return sum(search.cases for search in self.searches)

    @property
    def worst_ratio(self) -> float | None:
        """Above 1 where a claim is broken."""
        return max((search.worst_ratio for search in self.searches if search.worst_ratio is not None), default=None)

    def to_json(self) -> Json:
        document: Json = {"status": self.status, "subject": self.subject, "cases": self.cases}
        document |= {"worst_ratio": _finite(self.worst_ratio), "notes": list(self.notes)}
        document["searches"] = [
            {
                "claim": search.statement,
                "cases": search.cases,
                "families": sorted(search.families),
                "worst_ratio": _finite(search.worst_ratio),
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
            lines.append(("found", f"at case {self.cases}"))
        for search in () if self.counterexample else self.searches:
            lines += [("claim", search.statement), ("", str(search))]
        if self.status in ("proved", "undecided"):
            lines.append(("proved", "no factor" if self.best_proved is None else factor_text(self.best_proved)))
        if self.worst_attained is not None:
            lines.append(("attained", factor_text(self.worst_attained)))
        return lines + [("note", text) for text in self.notes]

    def __str__(self) -> str:
        return "\n".join([f"{self.status}: {self.subject}", *(f"  {label:<12}{text}" for label, text in self.lines())])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return _html(f"{self.status}: {self.subject}", self.lines())


def _finite(ratio: float | None) -> float | None:
    return None if ratio is None or ratio == float("inf") else ratio
