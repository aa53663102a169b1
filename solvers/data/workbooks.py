"""The first visible sheet of a workbook. It has titles and empty rows just as its CSV would, so it is read as that."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import IO

import pandas as pd

from ..errors import InputError
from .delimited import read_delimited
from .files import MAX_BYTES, Source
from .layout import UNSAVED_FORMULA
from .options import ReadOptions

Sheet = tuple[str, list[list[object]]]  # Its name and its rows.


def read_workbook(
    first_sheet: Callable[[IO[bytes]], Sheet], file: IO[bytes], options: ReadOptions
) -> tuple[pd.DataFrame, list[str]]:
    name, rows = first_sheet(file)
    width, text = max(map(len, rows), default=0), io.StringIO()
    if min(width, len(rows)) < 2:
        raise InputError(f"its first visible sheet, {name!r}, holds no table; put the sheet with the data first")
    if len(rows) * width > MAX_BYTES // 8:
        raise InputError(f"its sheet {name!r} spans too many cells; remove any that lie far from the table")
    csv.writer(text).writerows(row + [None] * (width - len(row)) for row in rows)
    as_text = Source(Path(), content=text.getvalue().encode())
    frame, notes = read_delimited(as_text, replace(options, delimiter=","))
    return frame, [f"read the workbook's first visible sheet, {name!r}", *notes]


def xlsx_sheet(file: IO[bytes]) -> Sheet:
    """pandas would turn both an error and a formula that was never calculated into an empty cell."""
    from openpyxl import load_workbook

    saved, written = (load_workbook(file, read_only=True, data_only=values) for values in (True, False))
    name = _first(sheet.title for sheet in saved.worksheets if sheet.sheet_state == "visible")
    for book in (saved, written):
        book[name].reset_dimensions()  # Some programs state them wrongly.
    rows, formulas = [], []
    for i, (cells, sources) in enumerate(zip(saved[name].rows, written[name].rows, strict=True)):
        rows.append([cell.value for cell in cells])
        # A formula whose result is empty text has the type "str".
        formulas += [(i, j) for j, cell in enumerate(cells) if sources[j].data_type == "f" and cell.data_type != "str"]
        while rows[-1] and rows[-1][-1] is None and sources[len(rows[-1]) - 1].data_type != "f":
            rows[-1].pop()
    # A program that writes formulas without calculating them saves either nothing or 0 for each.
    all_zero = len(formulas) > 1 and all(rows[i][j] == 0 for i, j in formulas)
    for i, j in formulas:
        if all_zero or rows[i][j] is None:
            rows[i][j] = UNSAVED_FORMULA
    while rows and not rows[-1]:
        rows.pop()
    return name, rows


def xls_sheet(file: IO[bytes]) -> Sheet:
    import xlrd

    book = xlrd.open_workbook(file_contents=file.read())
    name = _first(sheet.name for sheet in book.sheets() if not sheet.visibility)

    def shown(cell: xlrd.sheet.Cell) -> object:
        match cell.ctype:
            case xlrd.XL_CELL_ERROR:
                return xlrd.error_text_from_code[cell.value]
            case xlrd.XL_CELL_DATE:
                return xlrd.xldate_as_datetime(cell.value, book.datemode)
            case xlrd.XL_CELL_NUMBER if cell.value.is_integer():
                return int(cell.value)
        return cell.value

    return name, [list(map(shown, row)) for row in book.sheet_by_name(name)]


def ods_sheet(file: IO[bytes]) -> Sheet:
    from odf.style import TableProperties
    from odf.table import Table

    with pd.ExcelFile(file, engine="odf") as excel:
        styles = excel.book.getElementsByType(TableProperties)
        hidden = {style.parentNode.getAttribute("name") for style in styles if style.getAttribute("display") == "false"}
        sheets = excel.book.getElementsByType(Table)
        name = _first(sheet.getAttribute("name") for sheet in sheets if sheet.getAttribute("stylename") not in hidden)
        cells = pd.read_excel(excel, name, header=None, dtype=object, na_filter=False)
    return name, cells.to_numpy().tolist()


def _first(visible: Iterable[str]) -> str:
    for name in visible:
        return name
    raise InputError("it has no visible sheet of cells")
