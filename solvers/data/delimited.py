"""Delimited text to a data frame whose index is the line number."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import replace
from itertools import islice
from statistics import mode

import pandas as pd

from ..errors import InputError
from .options import DELIMITERS, NeedsOptions, ReadOptions

SAMPLE_ROWS = 1000
MAX_COLUMNS = 20_000
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null", "?")
NUMBER = re.compile(r"[+-]?([.,]?\d[\d.,]*([eE][+-]?\d+)?|(?i:inf|infinity))")
WITH_MARK = {mark: re.compile(rf"[+-]?\d*[{mark}]\d+([eE][+-]?\d+)?") for mark in ".,"}
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
Rows = dict[int, list[str]]


def read_delimited(text: str, options: ReadOptions) -> tuple[pd.DataFrame, list[str]]:
    delimiter = options.separator or _find_delimiter(text)
    try:
        records = enumerate(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 1)
        stripped = ((line, [cell.strip() for cell in row]) for line, row in records if "".join(row).strip())
        rows = dict(islice(((line, row) for line, row in stripped if line >= (options.header or 0)), SAMPLE_ROWS))
    except csv.Error as error:
        raise InputError(f"it is not a well-formed table: {error}") from None
    if len(rows) < 2:
        raise InputError(
            f"it has no data below line {options.header}" if options.header else "it has fewer than two rows"
        )
    width = mode(len(row) for row in _lower_half(list(rows.values())))
    if not 2 <= width <= MAX_COLUMNS:
        raise InputError(
            f"a table needs 2 to {MAX_COLUMNS:,} columns, and with {delimiter!r} as --delimiter it has {width}"
        )
    header, first = _find_header(rows, width, options)
    body = {line: row for line, row in rows.items() if line >= first}
    for line, row in rows.items():
        if (line >= first and len(row) > width) or (line == header and any(row[width:])):
            raise InputError(f"line {line} has {len(row)} cells, where most lines have {width}")
    decimal = options.decimal or _find_decimal(body, options)
    frame = _parse(text, delimiter, decimal, first, width, grouped=bool(options.decimal))

    name = next((name for name, character in DELIMITERS.items() if character == delimiter), repr(delimiter))
    layout = f"header on line {header}" if header else "no header"
    notes = [f"read as {name}-separated text with decimal {'commas' if decimal == ',' else 'points'}, {layout}"]
    notes += [f"skipped line {line}, above the table" for line in rows if line < (header or first)]
    blank = frame.isna().all(axis=1)
    if blank.any():
        notes.append(f"skipped {blank.sum()} rows with no values, the first at line {blank.idxmax()}")
        frame = frame[~blank]
    titles = (rows[header] if header else []) + [""] * width
    unused = [column for column in range(width) if not titles[column] and frame[column].isna().all()]
    notes += [f"skipped column {column + 1}, which is empty" for column in unused]
    frame = frame.drop(columns=unused)
    frame.columns = [titles[column] or f"{'unnamed' if header else 'column'} {column + 1}" for column in frame.columns]
    return frame, notes


def _lower_half(items: list) -> list:
    """Where a title or a header cannot mislead."""
    return items[len(items) // 2 :]


def _find_delimiter(text: str) -> str:
    """Each line has a vote, so that a title or a ragged line decides nothing."""
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", ","]  # Beside either of the others, a comma is a decimal mark.
    marks = "".join(sniffer.preferred)
    lines = [line[:2000] for line in islice(io.StringIO(text), 60) if set(line) & set(marks)]
    if not lines:
        raise InputError(
            "it is not LIBSVM and has no commas, semicolons or tabs; "
            "if it is a table, name the separator with --delimiter, such as --delimiter space"
        )
    try:
        return mode(sniffer.sniff(line, marks).delimiter for line in _lower_half(lines))
    except csv.Error:
        raise InputError("its separator is unclear; name it with --delimiter") from None


def _find_header(rows: Rows, width: int, options: ReadOptions) -> tuple[int, int]:
    """The line of the header, or 0, and the line on which the data starts."""
    if options.header and options.header not in rows:
        raise InputError(f"--header {options.header} names an empty line")
    if options.header:
        return options.header, min(line for line in rows if line > options.header)
    lower = [row for row in _lower_half(list(rows.values())) if len(row) == width]
    numeric = [
        j for j in range(width) if 2 * sum(bool(NUMBER.fullmatch(row[j])) for row in lower[:20]) > len(lower[:20])
    ]

    def kinds(line: int) -> set[bool]:
        """Whether the line has numbers (True) or words (False) where the table has numbers."""
        cells = (rows[line][j] for j in numeric if j < len(rows[line]))
        return {bool(NUMBER.fullmatch(cell)) for cell in cells if cell not in MISSING}

    # A title fills few cells, whether or not a spreadsheet has padded it.
    top = next((n for n, row in rows.items() if kinds(n) == {True} or sum(map(bool, row)) >= max(2, width - 1)), 0)
    top = next((n for n in rows if n >= top and (len(rows[n]) == width or kinds(n) == {True})), top)
    if options.header == 0:
        return 0, top or min(rows)
    counts_columns = top and width > 2 and rows[top] == [str(j) for j in range(width)]
    if not top or len(kinds(top)) != 1 or counts_columns or top == max(rows):
        line = top or min(rows)
        raise NeedsOptions(f"line {line} could be a header or, with --header 0, data", replace(options, header=line))
    if kinds(top) == {False}:
        return top, min(line for line in rows if line > top)
    above = [line for line in rows if line < top and 2 * sum(map(bool, rows[line])) > width]
    if above:
        raise NeedsOptions(
            f"line {above[-1]} could be a header or, with --header 0, a title", replace(options, header=above[-1])
        )
    return 0, top


def _find_decimal(rows: Rows, options: ReadOptions) -> str:
    commas, points = (
        [(line, cell) for line, row in rows.items() for cell in row if mark in cell and WITH_MARK[mark].fullmatch(cell)]
        for mark in ",."
    )
    if not commas:
        return "."
    line, cell = commas[0]
    thousands = all(MAYBE_THOUSANDS.fullmatch(cell) for _, cell in commas)
    if points:
        cause = f"the decimal mark is unclear: line {line} has {cell!r} and line {points[0][0]} has {points[0][1]!r}"
    elif thousands:
        cause = f"the comma in {cell!r} (line {line}) could mark decimals (--decimal ,) or thousands (--decimal .)"
    else:
        return ","
    raise NeedsOptions(cause, replace(options, decimal="." if thousands and points else ","))


def _parse(text: str, delimiter: str, decimal: str, first: int, width: int, grouped: bool) -> pd.DataFrame:
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=delimiter,
            names=range(width),
            skiprows=first - 1,
            decimal=decimal,
            skipinitialspace=True,
            skip_blank_lines=False,
            na_values=MISSING,
            keep_default_na=False,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise InputError(f"it is not a well-formed table: {str(error).rpartition('error: ')[2].strip()}") from None
    frame.index += first
    # Thousands separators are read only once the user has said which mark is the decimal one.
    group = "," if decimal == "." else "."
    digits = rf"(?:\d+|\d{{1,3}}(?:[{group}]\d{{3}})+)" if grouped else r"\d+"
    number = rf"[+-]?(?:{digits}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        cells = frame[column].astype("string").str.strip()
        cells = cells.mask(cells.isin(MISSING))
        if cells.dropna().str.fullmatch(number).all():
            cells = cells.str.replace(group, "").str.replace(decimal, ".").astype(float)
        frame[column] = cells
    return frame.rename_axis("line")
