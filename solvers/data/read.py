"""Any source of data to a Dataset."""

from __future__ import annotations

import bz2
import gzip
import hashlib
import io
import lzma
import os
import re
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import InputError
from ..problems.arrays import as_matrix, as_vector
from .dataset import Dataset
from .delimited import read_delimited
from .frames import from_frame
from .options import NeedsOptions, ReadOptions

MAX_BYTES = 2**30
OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
LIBSVM_ROW = re.compile(
    r"^[ \t]*[+-]?[\d.]+([eE][+-]?\d+)?[ \t]+(qid:\d+[ \t]+)?\d+:[+-]?[\d.eE+-]+(\s|$)", re.MULTILINE
)


def read(data: Any, options: ReadOptions) -> Dataset:
    """`data` is a path, a data frame, or a pair (X, y)."""
    if isinstance(data, str | os.PathLike):
        try:
            return _read_file(Path(data), options)
        except NeedsOptions as error:
            raise NeedsOptions(f"{os.fspath(data)}: {error.cause}", error.suggested) from None
        except InputError as error:
            raise InputError(f"{os.fspath(data)}: {error}") from None
    if isinstance(data, pd.DataFrame):
        return _hashed(from_frame(data, options), "a data frame")
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise InputError(f"data must be a path, a data frame, a pair (X, y) or a problem, not {type(data).__name__}")
    features, target = data[0], np.asarray(data[1])
    if not isinstance(features, pd.DataFrame):
        features = as_matrix(features)
    if target.shape not in ((features.shape[0],), (features.shape[0], 1)):
        raise InputError(
            f"the target must have one value for each of {features.shape[0]} rows, not shape {target.shape}"
        )
    if isinstance(features, pd.DataFrame):
        name = "target" + "_" * max((len(str(c)) for c in features.columns if str(c).startswith("target")), default=0)
        return read(features.assign(**{name: target.ravel()}), replace(options, target=name))
    _refuse_table_options(options, "arrays")
    return _hashed(Dataset(features, target.ravel(), ("arrays used as they are",)), "arrays")


def read_bundled(name: str, options: ReadOptions) -> Dataset:
    from sklearn import datasets

    if name == "diabetes":
        frame = datasets.load_diabetes(as_frame=True, scaled=False).frame
    else:
        bunch = datasets.load_breast_cancer(as_frame=True)
        frame = bunch.data.assign(diagnosis=bunch.target_names[bunch.target])
    return _hashed(from_frame(frame, options), f"scikit-learn's {name} data")


def _read_file(path: Path, options: ReadOptions) -> Dataset:
    content = _bytes(path)
    try:
        text = io.TextIOWrapper(io.BytesIO(content), options.encoding or "utf-8").read().removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"--encoding {options.encoding} is not a known text encoding") from None
    except UnicodeError:
        raise InputError(
            f"it is not {options.encoding or 'UTF-8'} text; if it is text, give its encoding, "
            "such as --encoding cp1252 or --encoding utf-16"
        ) from None
    if not text or text.isspace():
        raise InputError("the file is empty")
    if "\0" in text:
        raise InputError("it holds NUL bytes; if it is text, give its encoding, such as --encoding utf-16-le")
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise InputError("it is JSON, and data must be a table or LIBSVM")
    if LIBSVM_ROW.search(text, 0, 2**16) and not options.delimiter:
        dataset = _read_libsvm(text, options)
    else:
        frame, notes = read_delimited(text, options)
        dataset = from_frame(frame, options, notes)
    return replace(dataset, source=path.name, sha256=hashlib.sha256(content).hexdigest())


def _bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size <= MAX_BYTES:
            with OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
                content = file.read(MAX_BYTES + 1)
            if len(content) <= MAX_BYTES:
                return content
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"it cannot be read: {getattr(error, 'strerror', None) or error}") from None
    raise InputError(f"it is past the limit of {MAX_BYTES:,} bytes, uncompressed; pass larger data as arrays")


def _read_libsvm(text: str, options: ReadOptions) -> Dataset:
    from sklearn.datasets import load_svmlight_file

    _refuse_table_options(options, "LIBSVM data")
    try:
        features, target = load_svmlight_file(io.BytesIO(text.encode()))
    except (ValueError, OverflowError) as error:
        raise InputError(f"it is not well-formed LIBSVM, or is cut short: {str(error)[:120]}") from None
    features = as_matrix(features)
    notes = ["read as LIBSVM, kept sparse and not scaled"]
    unused = np.flatnonzero(np.bincount(features.indices, minlength=features.shape[1]) == 0) + 1
    if len(unused):
        notes.append(f"{len(unused)} features are zero in every row, the first being number {unused[0]}")
    return Dataset(features, as_vector("the labels", target), tuple(notes))


def _refuse_table_options(options: ReadOptions, what: str) -> None:
    flags = replace(options, encoding=None, standardise=True).flags()
    if flags:
        raise InputError(f"{flags[0]} applies to tables, not to {what}")


def _hashed(dataset: Dataset, source: str) -> Dataset:
    """Data that has no file is identified by its numbers."""
    features, digest = dataset.features, hashlib.sha256(repr(dataset.features.shape).encode())
    for part in (features.indptr, features.indices, features.data) if sparse.issparse(features) else (features,):
        digest.update(np.ascontiguousarray(part).data)
    digest.update(repr(dataset.target.tolist()).encode())
    return replace(dataset, source=source, sha256=digest.hexdigest())
