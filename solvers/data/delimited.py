"""Delimited text to a data frame whose index is the line number."""

from __future__ import annotations

import warnings
from itertools import islice

import numpy as np
import pandas as pd

from ..errors import InputError
from .files import Source
from .layout import MISSING, Layout, find_delimiter, find_layout
from .options import DELIMITERS, ReadOptions

DELIMITER_LINES = 60
# Before 3.1, pandas' default converter drops the last digits of long decimals. From 3.1 on the option is deprecated.
PANDAS_VERSION = tuple(int(part) for part in pd.__version__.split(".")[:2])
EVERY_DIGIT = {"float_precision": "round_trip"} if PANDAS_VERSION < (3, 1) else {}


def read_delimited(source: Source, options: ReadOptions) -> tuple[pd.DataFrame, list[str]]:
    with source.text() as text:
        first = max(options.header or 0, 1) - 1
        delimiter = options.separator or find_delimiter(list(islice(text, first, first + DELIMITER_LINES)))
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


def _parse(source: Source, layout: Layout, grouped: bool) -> pd.DataFrame:
    width = len(layout.titles)
    frame = _read_csv(source, layout)
    # pandas does not count the cells of the first line of each block that it reads. The spare column shows any surplus.
    surplus = frame.pop(width).dropna()
    if len(surplus) or not isinstance(frame.index, pd.RangeIndex):
        line = surplus.index[0] + layout.first if isinstance(frame.index, pd.RangeIndex) else layout.first
        raise InputError(f"line {line} has more cells than the {width} that most lines have")
    text = list(frame.select_dtypes(exclude=["number", "bool"]).columns)
    # Each block has its own types, so a column with one word in it may hold numbers as well as text.
    mixed = [column for column in text if pd.api.types.infer_dtype(frame[column]) != "string"]
    if mixed:
        frame[mixed] = _read_csv(source, layout, as_text=mixed)[mixed]
    for column in text:
        frame[column] = _numbers_or_text(frame[column], layout.decimal, grouped)
    frame.index = pd.RangeIndex(layout.first, layout.first + len(frame), name="line")
    return frame


def _read_csv(source: Source, layout: Layout, as_text: list[int] | None = None) -> pd.DataFrame:
    try:
        with source.text() as text, warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                text,
                sep=layout.delimiter,
                names=range(len(layout.titles) + 1),
                dtype=dict.fromkeys(as_text or (), str),
                skiprows=layout.first - 1,
                decimal=layout.decimal,
                skipinitialspace=True,
                skip_blank_lines=False,
                na_values=MISSING,
                keep_default_na=False,
                **EVERY_DIGIT,
            )
    except pd.errors.ParserError as error:
        raise InputError(f"it is not a well-formed table: {str(error).rpartition('error: ')[2].strip()}") from None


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
