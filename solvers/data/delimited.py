"""Delimited text to a data frame whose index is the line number."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError
from .files import MAX_BYTES, Source
from .layout import MISSING, TableLayout, find_delimiter, find_layout
from .options import DELIMITERS, ReadOptions
from .scaling import EXACT_UP_TO

DELIMITER_LINES = 60
# A first line that tells Excel the delimiter. A spreadsheet that saves the file again pads it with that.
SEPARATOR_HINT = re.compile(r'(?i)"?sep=([^"\n])"?\1*\s*$')
# A block that is parsed at once has about this many cells, but at least that many rows.
BLOCK_CELLS, BLOCK_ROWS = 2**19, 500
# Before 3.1, pandas' default converter drops the last digits of long decimals. From 3.1 on the option is deprecated.
PANDAS_VERSION = tuple(int(part) for part in pd.__version__.split(".")[:2])
EVERY_DIGIT = {"float_precision": "round_trip"} if PANDAS_VERSION < (3, 1) else {}


def read_delimited(source: Source, options: ReadOptions) -> tuple[pd.DataFrame, list[str]]:
    with source.text() as text:
        first = max(options.header or 0, 1) - 1
        lines = list(islice(text, first + DELIMITER_LINES))
    hint = SEPARATOR_HINT.match(lines[0]) if lines else None
    delimiter = options.separator or (hint[1] if hint else find_delimiter(lines[first:]))
    with source.text() as text:
        layout = find_layout(text, delimiter, options)
    frame = _parse(source, layout, grouped=bool(options.decimal))

    name = next((name for name, character in DELIMITERS.items() if character == delimiter), repr(delimiter))
    header = f"header on line {layout.header}" if layout.header else "no header"
    notes = [f"read as {name}-separated text with decimal {'commas' if layout.decimal == ',' else 'points'}, {header}"]
    notes += [f"skipped line {line}, above the table" for line in layout.skipped]
    missing = frame.isna().to_numpy()
    blank, empty = missing.all(axis=1), missing.all(axis=0)
    if blank.any():
        notes.append(f"skipped {blank.sum()} rows with no values, the first at line {frame.index[np.argmax(blank)]}")
        frame = frame[~blank]
    for column, title in enumerate(layout.titles):
        if column == 0 and layout.has_row_names:
            notes.append("skipped column 1, which has no name in the header and holds the names of the rows")
            del frame[column]
        elif empty[column] and not title:
            notes.append(f"skipped column {column + 1}, which is empty")
            del frame[column]
    untitled = "unnamed" if layout.header else "column"
    frame.columns = [layout.titles[column] or f"{untitled} {column + 1}" for column in frame.columns]
    return frame, notes


def _parse(source: Source, layout: TableLayout, grouped: bool) -> pd.DataFrame:
    columns: dict[int, Array | pd.api.extensions.ExtensionArray] = {}
    numbers, kinds = _read_numbers(source, layout)
    text = [j for j, seen in enumerate(kinds) if not seen <= set("biuf")]
    if text:
        cells = pd.concat(block[text] for block in _blocks(source, layout, as_text=text))
        columns = {j: _numbers_or_text(cells[j], layout.decimal, grouped).array for j in text}
    for j, (values, seen) in enumerate(zip(numbers, kinds, strict=True)):
        if seen == {"b"}:
            values = values.astype(bool)
        elif seen == {"i"} and np.abs(values).max() <= EXACT_UP_TO:
            values.view(np.int64)[:] = values.astype(np.int64)  # In place, since a table may hold nothing else.
            values = values.view(np.int64)
        columns.setdefault(j, values)
    lines = pd.RangeIndex(layout.first, layout.first + numbers.shape[1], name="line")
    return pd.DataFrame({j: columns[j] for j in sorted(columns)}, lines, copy=False)


def _read_numbers(source: Source, layout: TableLayout) -> tuple[Array, list[set[str]]]:
    """An array with a row for each column, and the kinds of dtype that each column had from block to block.

    Filling one array keeps the peak near the size of the numbers, where pandas joins its blocks at three times that.
    """
    with source.text() as text:
        most = sum(1 for _ in text)
    width, count = len(layout.titles), 0
    if most * width > MAX_BYTES:
        raise InputError(f"it has {most:,} lines of {width:,} columns, which is too many cells")
    numbers = np.empty((width, most))
    kinds: list[set[str]] = [set() for _ in range(width)]
    for block in _blocks(source, layout):
        for j, (_, cells) in enumerate(block.items()):
            kinds[j].add(cells.dtype.kind)
            if cells.dtype.kind in "biuf":
                numbers[j, count : count + len(block)] = cells.to_numpy()
        count += len(block)
    return numbers[:, :count], kinds


def _blocks(source: Source, layout: TableLayout, as_text: Iterable[int] = ()) -> Iterator[pd.DataFrame]:
    width = len(layout.titles)
    try:
        with source.text() as text:
            for block in pd.read_csv(
                text,
                sep=layout.delimiter,
                # pandas does not count the cells of a block's first line. A spare column shows any surplus there.
                names=range(width + 1),
                dtype=dict.fromkeys(as_text, str),
                skiprows=layout.first - 1,
                decimal=layout.decimal,
                skipinitialspace=True,
                skip_blank_lines=False,
                na_values=MISSING,
                keep_default_na=False,
                low_memory=False,
                chunksize=max(BLOCK_CELLS // width, BLOCK_ROWS),
                **EVERY_DIGIT,
            ):
                surplus = block.pop(width).dropna()
                if len(surplus):
                    raise _too_many_cells(surplus.index[0] + layout.first, layout)
                yield block
    except pd.errors.ParserError as error:
        if too_long := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(int(too_long[1]), layout) from None
        raise InputError(f"it is not a well-formed table: {str(error).rpartition('error: ')[2].strip()}") from None


def _too_many_cells(line: int, layout: TableLayout) -> InputError:
    return InputError(f"line {line} has more cells than the {len(layout.titles)} that most lines have")


def _numbers_or_text(column: pd.Series, decimal: str, grouped: bool) -> pd.Series:
    # Thousands separators are read only once the user has said which mark is the decimal one.
    group = "," if decimal == "." else "."
    digits = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)" if grouped else r"\d+"
    number = rf"[+-]?(?:{digits}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    cells = column.astype("string").str.strip()
    cells = cells.mask(cells.isin(MISSING))
    if cells.dropna().drop_duplicates().str.fullmatch(number).all():
        return cells.str.replace(group, "").str.replace(decimal, ".").astype(float)
    return cells
