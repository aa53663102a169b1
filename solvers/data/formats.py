"""Files that are not text. The suffix names the format, and pandas reads those that it can."""

from __future__ import annotations

import io
from collections.abc import Callable
from functools import partial
from typing import IO, NamedTuple

import pandas as pd

from ..errors import InputError
from .files import Source
from .options import ReadOptions
from .workbooks import ods_sheet, read_workbook, xls_sheet, xlsx_sheet

Reader = Callable[[IO[bytes], ReadOptions], tuple[pd.DataFrame, list[str]]]


class Format(NamedTuple):
    name: str
    read: Reader | None = None
    package: str = ""  # What pandas needs for it.


def _frame(name: str, read: Callable[[IO[bytes]], pd.DataFrame], package: str = "") -> Format:
    return Format(name, lambda file, options: (read(file), [f"read as {name}"]), package)


FORMATS = {
    ".xlsx": Format("an Excel workbook", partial(read_workbook, xlsx_sheet), "openpyxl"),
    ".xlsm": Format("an Excel workbook", partial(read_workbook, xlsx_sheet), "openpyxl"),
    ".xls": Format("an Excel 97 workbook", partial(read_workbook, xls_sheet), "xlrd"),
    ".ods": Format("an OpenDocument spreadsheet", partial(read_workbook, ods_sheet), "odfpy"),
    ".parquet": _frame("a Parquet file", pd.read_parquet, "pyarrow"),
    ".feather": _frame("a Feather file", pd.read_feather, "pyarrow"),
    ".dta": _frame("a Stata file", pd.read_stata),
    ".npz": Format("a NumPy .npz archive"),
    ".npy": Format("a NumPy .npy array"),
    ".mat": Format("a MATLAB file"),
    ".h5": Format("an HDF5 file"),
    ".rds": Format("an R data file"),
    ".rdata": Format("an R data file"),
    ".sav": Format("an SPSS file"),
    ".tar": Format("a tar archive"),
    ".tgz": Format("a tar archive"),
    ".7z": Format("a 7-Zip archive"),
    # Loading a pickle would run the code in it.
    ".pkl": Format("a pickle"),
    ".pickle": Format("a pickle"),
}


def read_format(source: Source, options: ReadOptions) -> tuple[pd.DataFrame, list[str]]:
    name, read, package = FORMATS[source.suffix]
    if read is None:
        raise InputError(f"it is {name}, which is not read; save the data as CSV, or pass (X, y) from Python")
    with source.open() as file:
        content = io.BytesIO(file.read())
    try:
        return read(content, options)
    except InputError:
        raise
    except ImportError:
        raise InputError(f"it is {name}; to read it, pip install {package}, or save it as CSV") from None
    except Exception as error:  # Each of pandas' engines has errors of its own for a damaged file.
        raise InputError(f"it cannot be read as {name}: {' '.join(str(error).split())[:120]}") from None
