"""What the falsifier found, as text, as JSON and for a notebook."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import inf
from typing import Any

from ..certificates.certificate import Certificate, Json
from ..certificates.files import PathLike, write_atomically
from ..checker.reading import FORMAT
from .arithmetic.intervals import Interval, Real
from .bounds.bound import Bound, Sides
from .hunt import Search
from .wording import Lines, both_sides, factor_text, side_as_json


@dataclass(frozen=True)
class Counterexample:
    """A case that was rechecked from scratch, with its membership of the class.

    `against` holds the claim, and `position` says which of its inequalities is broken.
    """

    against: Json
    position: int
    bound: Bound
    case: Any  # of the kind that the bound proposes
    sides: Sides

    @property
    def statement(self) -> str:
        return self.bound.statement

    def to_json(self) -> Json:
        sides = {"true": side_as_json(self.sides.smaller), "claimed": side_as_json(self.sides.larger)}
        case = {"format": FORMAT, "refutes": self.statement, **self.case.to_json()}
        return case | {"sides": sides, "inequality": self.position, "against": self.against}

    def lines(self) -> Lines:
        sides = zip(("left side", "right side"), both_sides(*self.sides[:2]), strict=True)
        exact = "in intervals" if any(isinstance(side, Interval) for side in self.sides) else "exactly"
        checked = f"the {self.case.subject} is in the class, and both sides were worked out {exact}"
        return [("claim", self.statement), *self.bound.lines(self.case), *sides, ("checked", checked)]

    def save(self, path: PathLike) -> None:
        write_atomically(path, json.dumps(self.to_json(), indent=2, ensure_ascii=False) + "\n")

    def _repr_html_(self) -> str:
        return html_table("counterexample", self.lines())


def html_table(heading: str, lines: Lines) -> str:
    cell = 'style="text-align: left; vertical-align: top"'
    rows = "".join(f"<tr><th {cell}>{escape(label)}</th><td {cell}>{escape(text)}</td></tr>" for label, text in lines)
    # These two classes keep a notebook from reading a user's text as TeX.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(heading)}</b></p><table>{rows}</table></div>'


@dataclass(frozen=True)
class Finding:
    """`status` is "refuted" or "not refuted"; for a claimed factor it is "proved", "refuted" or "undecided"."""

    status: str
    subject: str
    counterexample: Counterexample | None = None
    searches: Sequence[Search] = ()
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
                "worst_ratio": _finite(search.worst.ratio) if search.worst else None,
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
            lines += [("claim", search.bound.statement), ("", str(search))]
        if self.status in ("proved", "undecided"):
            lines.append(("proved", "no factor" if self.best_proved is None else factor_text(self.best_proved)))
        if self.worst_attained is not None:
            lines.append(("attained", factor_text(self.worst_attained)))
        return lines + [("note", text) for text in self.notes]

    def __str__(self) -> str:
        return "\n".join([f"{self.status}: {self.subject}", *(f"  {label:<12}{text}" for label, text in self.lines())])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return html_table(f"{self.status}: {self.subject}", self.lines())


def _finite(ratio: float | None) -> float | None:
    return None if ratio == inf else ratio
