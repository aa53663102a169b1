"""LIBSVM text: on each line a label, then index:value pairs in rising order."""

from __future__ import annotations

import io
import re
from dataclasses import replace

import numpy as np
from scipy import sparse

from ..arrays import Array, as_matrix, as_vector, without_empty_columns
from ..errors import InputError
from ..units import Units
from .dataset import Dataset
from .files import Source

LABEL = r"[+-]?[\d.]+([eE][+-]?\d+)?"
SEVERAL_LABELS = r"[+-]?\d+(, ?[+-]?\d+)+"
ROW = re.compile(rf"({LABEL}|{SEVERAL_LABELS})(\s+qid:\d+)?(\s+\d+:[^\s:]*)*")
# Empty columns are left out once they outnumber both this and the entries, since they would then be most of the cost.
MANY_EMPTY = 10_000


def is_libsvm(lines: list[str]) -> bool:
    """Whether a file that begins with these lines has no header, and mostly rows of that form."""
    rows = [row for line in lines if (row := line.partition("#")[0].strip())]
    matching = [row for row in rows if ROW.fullmatch(row)]
    has_pairs = any(":" in row for row in matching)
    return has_pairs and 2 * len(matching) >= len(rows) and bool(re.match(LABEL, rows[0]))


def read_libsvm(source: Source) -> Dataset:
    with source.text() as text:
        content = text.read().encode()
    try:
        features, target = _parse(content)
    except (ValueError, OverflowError) as error:
        raise InputError(_first_fault(content.split(b"\n"), error)) from None
    # Features are numbered from 1, unless the file itself uses 0.
    first = int(features.indices.all() and features.shape[1] > 1)
    features = features[:, first:]
    width = features.shape[1]
    dataset = Dataset(features, target, ("read as LIBSVM, kept sparse and not scaled",), Units(first_number=first))
    narrow, used = without_empty_columns(features)
    empty = width - len(used)
    if not empty:
        return dataset
    first_empty = np.count_nonzero(used == np.arange(len(used))) + first
    note = f"{empty} features are zero in every row, the first being number {first_empty}"
    if empty <= max(MANY_EMPTY, features.nnz) or not len(used):
        return dataset.noting(note)
    units = Units(tuple(map(str, (used + first).tolist())))
    dataset = replace(dataset, features=narrow, units=units, width=width, columns=used)
    return dataset.noting(f"{note}; they are left out, and the others keep their numbers")


def _parse(content: bytes) -> tuple[sparse.csr_array, Array]:
    from sklearn.datasets import load_svmlight_file

    features, target = load_svmlight_file(io.BytesIO(content), zero_based=True)
    return as_matrix(features), as_vector("the labels", target)


def _first_fault(lines: list[bytes], error: Exception) -> str:
    """scikit-learn's reader gives no line, so the file is halved until one is left."""
    low, high = 0, len(lines)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            _parse(b"\n".join([b"0 0:1", *lines[low:middle]]))  # The first row keeps the part from being empty.
            low = middle
        except (ValueError, OverflowError) as nearer:
            high, error = middle, nearer
    shown = lines[low].decode().strip()[:40]
    labels = re.match(SEVERAL_LABELS, shown)
    if labels and "," not in shown[labels.end() :]:  # Commas in the values too would be decimal marks.
        return f"line {low + 1} has several labels, {labels[0]!r}, and a problem fits one; keep one label in each row"
    return f"line {low + 1}, {shown!r}, is not well-formed LIBSVM, or is cut short: {str(error)[:120]}"
