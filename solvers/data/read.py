"""Any source of data to a Dataset."""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import MatrixLike, as_matrix, as_vector
from ..errors import InputError
from .dataset import Dataset
from .delimited import read_delimited
from .files import Source, open_source
from .formats import FORMATS, read_format
from .frames import from_frame, scaled
from .libsvm import is_libsvm, read_libsvm
from .options import NeedsOptions, ReadOptions

Data: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | tuple[MatrixLike, ArrayLike]"
# How much of a file is looked at to tell what it is.
OPENING_CHARACTERS = 2**16


def read(data: Data, options: ReadOptions, weights: ArrayLike | None = None) -> Dataset:
    """`data` is a path, a data frame, or a pair (X, y)."""
    if isinstance(data, str | os.PathLike):
        try:
            return _read_file(Path(data), options, weights)
        except NeedsOptions as error:
            raise NeedsOptions(f"{os.fspath(data)}: {error.cause}", error.suggested) from None
        except InputError as error:
            raise InputError(f"{os.fspath(data)}: {error}") from None
    if isinstance(data, pd.DataFrame):
        return _hashed(scaled(from_frame(data, options, weights), options), "a data frame")
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise InputError(f"data must be a path, a data frame, a pair (X, y) or a problem, not {type(data).__name__}")
    features = data[0] if isinstance(data[0], pd.DataFrame) else as_matrix(data[0])
    target, count = np.asarray(data[1]), features.shape[0]
    if target.shape not in ((count,), (count, 1)):
        raise InputError(f"the target must have one value for each of {count} rows, not shape {target.shape}")
    if isinstance(features, pd.DataFrame):
        name = "target"
        while name in features.columns:
            name += "_"
        return read(features.assign(**{name: target.ravel()}), replace(options, target=name), weights)
    _refuse_table_options(options, "arrays")
    return _hashed(_weighted(Dataset(features, target.ravel(), ("arrays used as they are",)), weights), "arrays")


def read_bundled(name: str, options: ReadOptions, weights: ArrayLike | None = None) -> Dataset:
    from sklearn import datasets

    if name == "diabetes":
        frame = datasets.load_diabetes(as_frame=True, scaled=False).frame
    else:
        bunch = datasets.load_breast_cancer(as_frame=True)
        frame = bunch.data.assign(diagnosis=bunch.target_names[bunch.target])
    return replace(read(frame, options, weights), source=f"scikit-learn's {name} data")


def _read_file(path: Path, options: ReadOptions, weights: ArrayLike | None) -> Dataset:
    source, sha256 = open_source(path, options.encoding)
    is_text = source.suffix not in FORMATS
    if is_text and is_libsvm(_opening_lines(source)) and not options.delimiter:
        _refuse_table_options(options, "LIBSVM data")
        dataset = _weighted(read_libsvm(source), weights)
    else:
        frame, notes = (read_delimited if is_text else read_format)(source, options)
        dataset = from_frame(frame, options, weights, notes)
        del frame  # Scaling needs as much room again as the numbers take.
        dataset = scaled(dataset, options)
    return replace(dataset, source=path.name, sha256=sha256)


def _opening_lines(source: Source) -> list[str]:
    with source.text() as text:
        opening = text.read(OPENING_CHARACTERS) + text.readline()
    if not opening.strip():
        raise InputError("the file is empty")
    if "\0" in opening:
        raise InputError(source.not_text())
    if re.match(r'\s*(\[\s*)?\{\s*"', opening):
        raise InputError("it is JSON, and data must be a table or LIBSVM")
    return opening.split("\n")


def _weighted(dataset: Dataset, weights: ArrayLike | None) -> Dataset:
    if weights is None:
        return dataset
    return replace(dataset, weights=as_vector("the weights", weights, len(dataset.target)))


def _refuse_table_options(options: ReadOptions, what: str) -> None:
    flags = replace(options, encoding=None, standardise=True).flags()
    if flags:
        raise InputError(f"{flags[0]} applies to tables, not to {what}")


def _hashed(dataset: Dataset, source: str) -> Dataset:
    """Data that has no file is identified by its numbers."""
    features, digest = dataset.features, hashlib.sha256(repr(dataset.features.shape).encode())
    parts = (features,) if isinstance(features, np.ndarray) else (features.indptr, features.indices, features.data)
    for part in parts:
        digest.update(np.ascontiguousarray(part).data)
    digest.update(repr(dataset.target.tolist()).encode())
    return replace(dataset, source=source, sha256=digest.hexdigest())
