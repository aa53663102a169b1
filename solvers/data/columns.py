"""One column of a table, and what may be wrong with it."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array
from .layout import NUMBER, SHEET_ERROR, UNSAVED_FORMULA

MAX_LEVELS = 100
ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid)|id[\W_].*|index|unnamed:? \d+)|.*[a-z]I[Dd]")
# These names are those of an id only where the column numbers the rows.
COUNTER_NAME = re.compile(
    r"(?i)#|row|obs|idx|key|serial|(s[lr]?|serial|row|obs|case)?[\W_]*(n[or]|num|number|names)\.?"
)
# Such as 5%, $3.50, 3 625, 12 kg and (7.5), but not 2nd.
WITH_UNIT = re.compile(r"(?:[^\w]{0,3}|[A-Z]{3} )\d(?:[\d.,'’\s]*\d)?\s*(?!st$|nd$|rd$|th$)(?P<unit>\D{0,8})")
DATE_OR_TIME = re.compile(r"\d{1,4}([-/. ])\w{1,9}\1\d{1,4}([T ].*)?|\d{4}-\d\d|\d{1,3}:\d\d[\d:.]*( ?[AaPp][Mm])?")
SHOWN = 30
# A number this large, and this many times the next in its column, is a marker. Centring would wipe out the rest.
FILL_VALUE, FILL_RATIO = 1e15, 1e12


def place(index: pd.Index, rows: Array) -> str:
    """The line or the row of the first of these rows."""
    return f"{index.name or 'row'} {index[np.argmax(rows)]}"


class Column:
    """`values` holds the cells that are not missing: numbers as they are, and anything else as text."""

    def __init__(self, name: str, cells: pd.Series) -> None:
        self.name, self._index = name, cells.index
        self.is_text = cells.dtype.kind not in "biuf"
        self._is_categorical = isinstance(cells.dtype, pd.CategoricalDtype)
        self.missing: Array = np.asarray(pd.isna(cells.array))
        present = cells[~self.missing] if self.missing.any() else cells
        self.values: Array = present.astype(str).to_numpy(object) if self.is_text else present.to_numpy()

    def at(self, kept: Array) -> Array:
        """The cells of the rows that are kept, none of which is missing."""
        return self.values if kept.all() else self.values[kept[~self.missing]]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.values.tolist())

    @cached_property
    def levels(self) -> int:
        """How many different values there are. Numbers are only counted up to three."""
        if self.is_text or not len(self.values):
            return len(self.counts)
        low, high = self.values.min(), self.values.max()
        return 1 if low == high else 3 if ((self.values > low) & (self.values < high)).any() else 2

    @cached_property
    def _words(self) -> list[str]:
        """The different values that are not numbers."""
        return [cell for cell in self.counts if not NUMBER.fullmatch(cell)]

    def cell(self, value: object) -> str:
        """A value and where it first occurs, for a message."""
        return f"{str(value)[:SHOWN]!r} at {self._place(value)}"

    def _place(self, value: object) -> str:
        return place(self._index[~self.missing], self.values == value)

    def useless(self, is_target: bool) -> str | None:
        """Why the column says nothing about a row, so that dropping it loses nothing."""
        count = len(self.values)
        if not count:
            return "is empty"
        if self.levels == 1 and self.missing.any():
            return f"has one value, in {count} of {len(self.missing)} rows"
        if not self.is_text:
            return "looks like an id" if not is_target and self._is_id() else None
        if self._is_categorical or self.levels <= 2:
            return f"has more than {MAX_LEVELS} categories" if self.levels > MAX_LEVELS else None
        if self.levels > MAX_LEVELS or self.levels == count:
            example = self.cell(self.values[0])
            return f"is text with {self.levels} different values, such as {example}, too many for categories"
        return None

    def _is_id(self) -> bool:
        if ID_NAME.fullmatch(self.name):
            return (self.values == np.rint(self.values)).all() and len(np.unique(self.values)) > len(self.values) / 2
        return bool(COUNTER_NAME.fullmatch(self.name) and (np.diff(self.values) == 1).all())

    def damage(self) -> str | None:
        """Why the column's numbers cannot be read. No flag but one that changes the problem would get round it."""
        if not self.is_text:
            return self._enormous()
        if UNSAVED_FORMULA in self.counts:
            return (
                f"holds formulas with no saved values, the first at {self._place(UNSAVED_FORMULA)}; "
                "open the workbook in a spreadsheet, recalculate it and save it"
            )
        if error := next(filter(SHEET_ERROR.fullmatch, self.counts), None):
            return f"has the spreadsheet error {self.cell(error)}; mend it, or empty it to mark it as missing"
        if self._is_categorical or self.levels <= 2:
            return None
        if not (strays := self._words):
            shown = max(self.counts, key=lambda cell: cell.count(",") + 2 * cell.count("."))
            return f"has numbers held as text, such as {self.cell(shown)}, which --decimal may settle in a file"
        count = sum(self.counts[cell] for cell in strays)
        looks_numeric = 2 * count < len(self.values) or 2 * len(strays) < self.levels
        if looks_numeric and not self.with_units():
            others = f" and in {count - 1} more cells" if count > 1 else ""
            return f"has numbers but also {self.cell(strays[0])}{others}; mend it, or empty it to mark it as missing"
        return None

    def _enormous(self) -> str | None:
        sizes = np.abs(self.values.astype(float, copy=False))
        if sizes.max(initial=0) < FILL_VALUE:
            return None
        cell = self.cell(self.values[sizes.argmax()])
        if np.isinf(sizes.max()):
            return f"is infinite: it has {cell}; mend that cell"
        distinct = np.unique(sizes[sizes > 0])
        if distinct[-1] > FILL_RATIO * distinct[:-1].max(initial=0) > 0:
            return f"has {cell}, in whose rounding its other numbers are lost; if that marks a missing value, empty it"
        return None

    def with_units(self) -> str | None:
        """What is wrong, if the cells are amounts or dates. As categories they would lose their order and size."""
        if not self.is_text or self._is_categorical or self.levels <= 2 or len(words := self._words) < 2:
            return None
        if 2 * sum(bool(DATE_OR_TIME.fullmatch(cell)) for cell in words) > len(words):
            return (
                f"holds dates or times, such as {self.cell(words[0])}, which are numbers with a sign or unit; write "
                f"them as plain days or seconds, or leave them out with --drop {shlex.quote(self.name)}"
            )
        amounts = [match for cell in words if (match := WITH_UNIT.fullmatch(cell))]
        if 2 * len(amounts) > len(words) and len({match["unit"] for match in amounts}) <= 2:
            return f"holds numbers with a sign or unit, such as {self.cell(amounts[0][0])}; write them as plain numbers"
        return None

    def misspelling(self) -> str | None:
        """A value that differs from a commoner one only by case, as 'Yes' does from 'yes'."""
        commonest: dict[str, str] = {}
        for value, _ in self.counts.most_common():
            usual = commonest.setdefault(value.casefold(), value)
            if usual != value:
                return f"has {self.cell(value)} beside {usual[:SHOWN]!r}"
        return None

    def rarest(self) -> str:
        value, count = self.counts.most_common()[-1]
        return f"the rarest is {self.cell(value)}, in {count} of {len(self.values)} rows"
