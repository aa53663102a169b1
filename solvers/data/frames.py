"""From a data frame to features and a target. No cell or column is used or dropped in silence."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Array, as_matrix, as_vector, as_weights
from ..errors import InputError, listed
from ..units import Units
from .columns import Column, place
from .dataset import Dataset
from .options import ReadOptions
from .review import find_columns, find_target, review, rows_with_missing_cells, used_columns
from .scaling import is_constant, standardise

MAX_CELLS = 200_000_000


def from_frame(
    frame: pd.DataFrame, options: ReadOptions, weights: ArrayLike | None = None, notes: Iterable[str] = ()
) -> Dataset:
    """The data as numbers, not yet scaled: the frame can be freed before `scaled` needs room."""
    columns = _columns(frame)
    review(columns, frame.index, options)
    target, dropped = columns[find_target(columns, options)], find_columns(columns, options.drop)
    notes = [*notes, f"target: {target.name!r}", *([f"dropped {listed(dropped)}, as asked"] if dropped else [])]
    used = used_columns(columns, options)
    kept = ~rows_with_missing_cells(used)
    if not kept.all():
        notes.append(f"dropped {(~kept).sum()} rows with missing cells, the first at {place(frame.index, ~kept)}")
    labels = np.array(target.at(kept))
    if not len(labels) or (labels == labels[0]).all():
        raise InputError(
            f"the target {target.name!r} has fewer than two values in the {len(labels)} usable rows; see --target"
        )
    row_weights = None
    if weights is not None:
        row_weights = as_vector("the weights", weights, len(kept))[kept]
        as_weights(row_weights, len(labels))  # Bad weights are refused before anything is scaled by them.
    features = _varying([column for column in used if column is not target], kept, row_weights, options, notes)
    names, matrix = _encode(features, kept, notes)
    return Dataset(matrix, labels, tuple(notes), Units(names), row_weights, is_table=True)


def scaled(dataset: Dataset, options: ReadOptions) -> Dataset:
    """The result of `from_frame`, standardised in place if the options ask for it."""
    if not options.standardise:
        return dataset.noting("features not scaled")
    centre, scale, magnitude = standardise(dataset.features, dataset.weights)
    units = replace(dataset.units, centre=centre, scale=scale, magnitude=magnitude)
    how = "" if dataset.weights is None else ", under the weights"
    return replace(dataset, units=units, standardised=True).noting(
        f"features standardised to mean 0 and variance 1{how}"
    )


def _columns(frame: pd.DataFrame) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for label, cells in frame.items():
        name = str(label)
        if name in columns:
            raise InputError(f"more than one column is named {name!r}")
        columns[name] = Column(name, cells.infer_objects() if cells.dtype == object else cells)
    return columns


def _varying(
    features: list[Column], kept: Array, weights: Array | None, options: ReadOptions, notes: list[str]
) -> list[Column]:
    """The features without those that are constant, up to rounding, and so cannot be scaled."""
    dropped: list[str] = []
    constant: list[str] = []
    counters: list[str] = []
    for column in features:
        values = column.at(kept)
        if column.is_text:
            if (values == values[0]).all():
                dropped.append(column.name)
        elif is_constant(values.astype(float, copy=False), weights):
            (dropped if options.standardise else constant).append(column.name)
        elif (np.diff(values) == 1).all():
            counters.append(column.name)
    if dropped:
        notes.append(f"dropped the constant {listed(dropped)}; --no-standardise keeps numbers constant up to rounding")
    if constant:
        notes.append(f"kept the constant {listed(constant)}; --drop removes it")
    if counters:
        notes.append(f"used {listed(counters)}, which counts the rows; if it is an id, --drop it")
    unusable = set(dropped)
    return [column for column in features if column.name not in unusable]


def _encode(features: list[Column], kept: Array, notes: list[str]) -> tuple[tuple[str, ...], Array]:
    """The names and the matrix: first the numbers, then a 0/1 column for each value of each text column."""
    numbers = [column for column in features if not column.is_text]
    levels = {column: sorted(set(column.at(kept))) for column in features if column.is_text}
    count, width = int(kept.sum()), len(numbers) + sum(map(len, levels.values()))
    if not 0 < width * count <= MAX_CELLS:
        raise InputError(f"{count} rows of {width} features are left; a table holds 1 to {MAX_CELLS:,} cells")
    names, matrix = [column.name for column in numbers], np.zeros((count, width))
    for j, column in enumerate(numbers):
        matrix[:, j] = column.at(kept)
    for column, values in levels.items():
        matrix[np.arange(count), len(names) + pd.Index(values).get_indexer(column.at(kept))] = 1.0
        names += [f"{column.name}={value}" for value in values]
        notes.append(f"one-hot encoded {column.name!r}: {listed(values)}")
    return tuple(names), as_matrix(matrix)
