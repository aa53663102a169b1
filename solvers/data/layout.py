"""How a delimited file is laid out, judged from its first rows. Where that is unclear, the user is asked."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import mode
from typing import NamedTuple

from ..errors import InputError
from .options import NeedsOptions, ReadOptions

SAMPLE_ROWS = 1000
SAMPLE_CELLS = 100_000
MAX_COLUMNS = 20_000
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null", "?")
NUMBER = re.compile(r"[+-]?([.,]?\d[\d.,]*([eE][+-]?\d+)?|(?i:inf|infinity))")
# What stands in a workbook's cell for a formula that has no value.
UNSAVED_FORMULA = "#FORMULA!"
# What a spreadsheet shows in place of a number, such as #DIV/0!, #NAME? or Err:502.
SHEET_ERROR = re.compile(r"#[A-Z][A-Z/0_]+[!?]|Err:\d{3}")
WITH_MARK = {mark: re.compile(rf"[+-]?\d*[{mark}]\d+([eE][+-]?\d+)?") for mark in ".,"}
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
HUNDREDS = re.compile(r"[+-]?[1-9]\d{1,2}")
Rows = dict[int, list[str]]  # The cells of each line that is not blank, by its number.


class TableLayout(NamedTuple):
    delimiter: str
    decimal: str
    header: int  # Its line, or 0 if there is none.
    first: int  # The line on which the data starts.
    titles: list[str]  # One for each column, and empty where it has none.
    has_row_names: bool
    skipped: list[int]  # The lines above the table.


def find_layout(lines: Iterable[str], delimiter: str, options: ReadOptions) -> TableLayout:
    rows = _sample(lines, delimiter, options.header or 0)
    if len(rows) < 2:
        raise InputError(
            f"it has no data below line {options.header}" if options.header else "it has fewer than two rows"
        )
    width = mode(len(row) for row in _lower_half(rows))
    if not 2 <= width <= MAX_COLUMNS:
        raise InputError(
            f"a table needs 2 to {MAX_COLUMNS:,} columns, and with {delimiter!r} as --delimiter it has {width}"
        )
    header, first = _find_header(rows, width, options)
    body = {line: row for line, row in rows.items() if line >= first}
    for line, row in rows.items():
        if (line >= first and len(row) > width + 1) or (line >= (header or first) and any(row[width:])):
            raise InputError(f"line {line} has {len(row)} cells, where most lines have {width}")
    titles = rows[header][:width] if header else []
    has_row_names = len(titles) == width - 1 and _begins_with_row_names(body, width, header, options)
    titles = ["", *titles] if has_row_names else titles + [""] * (width - len(titles))
    decimal = options.decimal or _find_decimal(body, delimiter, options)
    skipped = [line for line in rows if line < (header or first)]
    return TableLayout(delimiter, decimal, header, first, titles, has_row_names, skipped)


def find_delimiter(lines: Sequence[str]) -> str:
    """The mark that cuts the most lines into equally many cells and, after that, leaves the most cells numbers."""

    def merit(mark: str) -> tuple[int, float]:
        rows = [row for row in _sample(lines, mark, 0).values() if len(row) > 1]
        if not rows:
            return 0, 0.0
        ((width, agreeing),) = Counter(map(len, rows)).most_common(1)
        last = next(row for row in reversed(rows) if len(row) == width)
        return agreeing, sum(bool(NUMBER.fullmatch(cell)) for cell in last) / width

    merits = {mark: merit(mark) for mark in "\t;,|"}  # A tie goes to the first, since a comma may mark decimals.
    best = max(merits, key=merits.__getitem__)
    if not merits[best][0]:
        raise InputError(
            "it is not LIBSVM and has no commas, semicolons, tabs or bars; "
            "if it is a table, name the separator with --delimiter, such as --delimiter space"
        )
    return best


def _sample(lines: Iterable[str], delimiter: str, first: int) -> Rows:
    rows: Rows = {}
    cells = 0
    try:
        for line, row in enumerate(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1):
            if line >= first and "".join(row).strip():
                rows[line] = [cell.strip() for cell in row]
                cells += len(row)
            if len(rows) == SAMPLE_ROWS or (cells > SAMPLE_CELLS and len(rows) > 20):
                break
    except csv.Error as error:
        if not rows:
            return {}
        raise InputError(f"it is not a well-formed table below line {max(rows)}: {error}") from None
    return rows


def _lower_half(rows: Rows) -> list[list[str]]:
    """Where a title or a header cannot mislead."""
    return list(rows.values())[len(rows) // 2 :]


def _find_header(rows: Rows, width: int, options: ReadOptions) -> tuple[int, int]:
    """The line of the header, or 0, and the line on which the data starts."""
    if options.header and options.header not in rows:
        raise InputError(f"--header {options.header} names an empty line")
    if options.header:
        return options.header, _next_line(rows, options.header)
    lower = [row for row in _lower_half(rows) if len(row) == width][:20]
    numeric = [j for j in range(width) if 2 * sum(_is_numeric(row[j]) for row in lower) > len(lower)]

    def kinds(line: int) -> set[bool]:
        """Whether the line has numbers (True) or words (False) where the table has numbers."""
        cells = (rows[line][j] for j in numeric if j < len(rows[line]))
        return {_is_numeric(cell) for cell in cells if cell not in MISSING}

    def could_be_header(line: int) -> bool:
        # A title fills few cells, whether or not a spreadsheet has padded it.
        filled = sum(map(bool, rows[line]))
        return kinds(line) != {True} and max(2, width - 1) <= filled <= width

    top = next((line for line in rows if kinds(line) == {True} or could_be_header(line)), 0)
    if options.header == 0:
        return 0, next((line for line in rows if line >= top and len(rows[line]) >= width), top or min(rows))
    # A comment, or a title that happens to have commas, gives way to a header below it.
    while top and top < max(rows) and kinds(below := _next_line(rows, top)) == {False} and could_be_header(below):
        if not all(any(map(str.isalpha, rows[below][j])) for j in numeric if j < len(rows[below])):
            break
        if not rows[top][0].startswith("#") and len(rows[top]) >= len(rows[below]):
            cause = f"line {top} and line {below}, which has {rows[below][numeric[0]]!r}, could each be the header"
            raise NeedsOptions(f"{cause}; if line {below} is not, remove it", replace(options, header=below))
        top = below
    counts_columns = top and width > 2 and rows[top] == [str(j) for j in range(width)]
    if not top or len(kinds(top)) != 1 or counts_columns or top == max(rows):
        line = top or min(rows)
        raise NeedsOptions(f"line {line} could be a header or, with --header 0, data", replace(options, header=line))
    if kinds(top) == {False}:
        return top, _next_line(rows, top)
    above = [line for line in rows if line < top and 2 * sum(map(bool, rows[line])) > width]
    if above and not rows[above[-1]][0].startswith("#"):
        raise NeedsOptions(
            f"line {above[-1]} could be a header or, with --header 0, a title", replace(options, header=above[-1])
        )
    return 0, top


def _is_numeric(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or SHEET_ERROR.fullmatch(cell))


def _next_line(rows: Rows, line: int) -> int:
    return min(later for later in rows if later > line)


def _begins_with_row_names(body: Rows, width: int, header: int, options: ReadOptions) -> bool:
    """For a header that is one name short: R gives none to the column of row names that it writes first."""
    if not any(row[width - 1 :] != [""] for row in body.values() if len(row) >= width):
        return False  # The rows merely end in a delimiter.
    names = [row[0] for row in body.values()]
    if len(set(names)) == len(names) and all(name.isdecimal() or not NUMBER.fullmatch(name) for name in names):
        return True
    if options.header:
        return False
    raise InputError(
        f"line {header} has {width - 1} cells and the rows below have {width}; "
        "if it is the header, add the name that is missing, and if it is a title, give --header 0"
    )


def _find_decimal(rows: Rows, delimiter: str, options: ReadOptions) -> str:
    marked: dict[str, list[tuple[int, int, str]]] = {",": [], ".": []}
    for line, row in rows.items():
        for j, cell in enumerate(row):
            mark = "," if "," in cell else "."
            if WITH_MARK[mark].fullmatch(cell):
                marked[mark].append((line, j, cell))
    # A mark surely stands for decimals where three digits do not follow it, and so does a point between commas.
    sure = [mark for mark, cells in marked.items() if not all(MAYBE_THOUSANDS.fullmatch(cell) for *_, cell in cells)]
    found = [mark for mark, cells in marked.items() if cells]
    if len(found) == 2:
        (line, _, comma), (other_line, _, point) = marked[","][0], marked["."][0]
        cause = f"the decimal mark is unclear: line {line} has {comma!r} and line {other_line} has {point!r}"
        raise NeedsOptions(cause, replace(options, decimal="." if sure == ["."] else ","))
    if not found or sure or (found, delimiter) == (["."], ","):
        return found[0] if found else "."
    mark, other = (",", ".") if found == [","] else (".", ",")
    line, j, cell = marked[mark][0]
    # Beside 1.853, a 698 in the same column makes thousands the likelier meaning.
    likely = other if any(HUNDREDS.fullmatch(row[j]) for row in rows.values() if j < len(row)) else mark
    name = "comma" if mark == "," else "point"
    cause = (
        f"the {name} in {cell!r} (line {line}) could mark decimals (--decimal {mark}) or thousands (--decimal {other})"
    )
    raise NeedsOptions(cause, replace(options, decimal=likely))
