"""From a data frame to features and a target. No cell or column is used or dropped in silence."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..problems.arrays import as_matrix
from .dataset import Dataset, Units
from .delimited import NUMBER
from .options import NeedsOptions, ReadOptions

MAX_CELLS = 200_000_000
MAX_LEVELS = 100
ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid)|id[\W_].*|index|unnamed:? \d+)|.*[a-z]I[Dd]")


def from_frame(frame: pd.DataFrame, options: ReadOptions, notes: Iterable[str] = ()) -> Dataset:
    frame = frame.infer_objects().set_axis([str(name) for name in frame.columns], axis=1)
    if frame.columns.has_duplicates:
        raise InputError(f"more than one column is named {_listed(frame.columns[frame.columns.duplicated()])}")
    causes, needed = _review(frame, options)
    if causes:
        if options.target is None and needed.target is None:
            causes.append(f"the target is the last column, {_target(frame, needed)!r}, unless --target names another")
        raise NeedsOptions("; ".join(causes), needed)

    target, dropped = _target(frame, options), _columns(frame, options.drop)
    notes = [*notes, f"target: {target!r}", *([f"dropped {_listed(dropped)}, as asked"] if dropped else [])]
    frame = frame.drop(columns=dropped)
    kept = frame.notna().all(axis=1).to_numpy()
    if not kept.all():
        notes.append(f"dropped {(~kept).sum()} rows with missing cells, the first at {_place(frame, ~kept)}")
        frame = frame[kept]
    if frame[target].nunique() < 2:
        raise InputError(
            f"the target {target!r} has fewer than two values in the {len(frame)} usable rows; see --target"
        )
    features = _features(frame.drop(columns=target), options, notes)
    matrix, units = as_matrix(features.to_numpy(float)), Units(tuple(features.columns))
    if options.standardise:
        units = replace(units, centre=matrix.mean(axis=0), scale=matrix.std(axis=0))
        matrix = matrix - units.centre
        matrix /= units.scale
    notes.append("features standardised to mean 0 and variance 1" if options.standardise else "features not scaled")
    labels = frame[target].astype(str).to_numpy(object) if _is_text(frame[target]) else np.array(frame[target].tolist())
    return Dataset(matrix, labels, tuple(notes), units, options.standardise, None if kept.all() else kept)


def _review(frame: pd.DataFrame, options: ReadOptions) -> tuple[list[str], ReadOptions]:
    """Everything that stops the frame from being used, and the options that settle all of it at once."""
    causes, drop = [], list(options.drop)
    used = frame.drop(columns=_columns(frame, drop))
    chosen = None if options.target is None else _target(frame, options)
    for name in used.columns:
        cause = _unusable(name, used[name], is_target=name == chosen)
        if cause and name == chosen:
            raise InputError(f"the target {name!r} {cause}")
        if cause:
            causes.append(f"{name!r} {cause}")
            drop.append(name)
    needed = replace(options, drop=tuple(drop))
    used = frame.drop(columns=_columns(frame, drop))
    if causes and len(used.columns) < 2:
        raise InputError("; ".join(causes[:3]) + "; fewer than two usable columns are left")
    target, text = _target(frame, needed), [name for name in used.columns if _is_text(used[name])]
    levels = used.nunique()
    usable = [name for name in used.columns if levels[name] == 2 or (levels[name] > 2 and name not in text)]
    if target not in usable:
        found = f"is text with {levels[target]} values, not two classes" if levels[target] > 1 else "is constant"
        cause = f"the target {target!r} {found}"
        if not usable:
            raise InputError(cause)
        if chosen:
            raise InputError(f"{cause}; --target needs numbers or two classes, as in {_listed(usable)}")
        causes.append(cause)
        needed = replace(needed, target=(target := usable[-1]))
    elif not (chosen or options.one_hot) and len(text) == 1 and levels[text[0]] == 2 != levels[target]:
        causes.append(f"{text[0]!r} is text with two values, so either the target or, with --one-hot, a feature")
        needed = replace(needed, target=(target := text[0]))
    categories = [name for name in text if name != target and levels[name] > 1]
    if categories and not options.one_hot:
        causes.append(f"there is text in {_listed(categories)}, to encode or to --drop")
        needed = replace(needed, one_hot=True)
    missing = used.isna()
    if missing.to_numpy().any() and not options.drop_missing:
        rows, names = missing.any(axis=1).to_numpy(), used.columns[missing.any()]
        causes.append(f"{rows.sum()} of {len(rows)} rows miss cells of {_listed(names)}, first at {_place(used, rows)}")
        needed = replace(needed, drop_missing=True)
    return causes, needed


def _unusable(name: str, column: pd.Series, is_target: bool) -> str | None:
    values = column.dropna()
    if values.empty:
        return "is empty"
    if values.nunique() == 1 and len(values) < len(column):
        return f"has one value, in {len(values)} of {len(column)} rows"
    if not _is_text(values):
        infinite = np.isinf(values.to_numpy(float))
        if infinite.any():
            return f"is infinite at {_place(values, infinite)}"
        whole = ID_NAME.fullmatch(name) and (values % 1 == 0).all()
        return "looks like an id" if whole and not is_target and values.nunique() > len(values) / 2 else None
    cells, levels = values.astype(str), values.nunique()
    if isinstance(values.dtype, pd.CategoricalDtype) or levels <= 2:
        return f"has more than {MAX_LEVELS} categories" if levels > MAX_LEVELS else None
    numbers = cells.str.fullmatch(NUMBER.pattern).to_numpy(bool)
    if numbers.all():
        return f"has numbers held as text, such as {cells.iloc[0][:30]!r}, which --decimal may settle in a file"
    if numbers.mean() > 0.5:
        return (
            f"has numbers but also {cells[~numbers].iloc[0][:30]!r} at {_place(cells, ~numbers)}, which needs mending"
        )
    if levels > MAX_LEVELS or levels == len(values):
        return f"is text with {levels} different values, such as {cells.iloc[0][:30]!r}, too many for categories"
    return None


def _features(frame: pd.DataFrame, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    constant = [name for name in frame.columns if (frame[name] == frame[name].iloc[0]).all()]
    unusable = [name for name in constant if options.standardise or _is_text(frame[name])]
    if unusable:
        notes.append(f"dropped the constant {_listed(unusable)}; --no-standardise keeps constant numbers")
        frame = frame.drop(columns=unusable)
    if len(constant) > len(unusable):
        notes.append(f"kept the constant {_listed(name for name in constant if name in frame)}; --drop removes it")
    text = [name for name in frame.columns if _is_text(frame[name])]
    counters = [
        name for name in frame.columns if name not in text and (np.diff(frame[name].to_numpy(float)) == 1).all()
    ]
    if counters:
        notes.append(f"used {_listed(counters)}, which counts the rows; if it is an id, --drop it")
    width = len(frame.columns) + sum(frame[name].nunique() - 1 for name in text)
    if not 0 < width * len(frame) <= MAX_CELLS:
        raise InputError(f"{len(frame)} rows of {width} features are left; a table holds 1 to {MAX_CELLS:,} cells")
    if text:
        notes += [f"one-hot encoded {name!r}: {_listed(sorted(set(map(str, frame[name]))))}" for name in text]
        frame = pd.get_dummies(frame.astype(dict.fromkeys(text, str)), columns=text, prefix_sep="=")
    return frame


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "biuf"


def _target(frame: pd.DataFrame, options: ReadOptions) -> str:
    left = frame.columns.drop(_columns(frame, options.drop))
    if left.empty:
        raise InputError("no usable column is left")
    target = left[-1] if options.target is None else _column(frame, options.target)
    if target not in left:
        raise InputError(f"{target!r} cannot be both the --target and in --drop")
    return target


def _columns(frame: pd.DataFrame, keys: Iterable[str | int]) -> list[str]:
    """A key may list several columns with commas, unless that is a column's own name."""
    split = (part for key in keys for part in ([key] if key in frame.columns else str(key).split(",")))
    return list(dict.fromkeys(_column(frame, part) for part in split))


def _column(frame: pd.DataFrame, key: str | int) -> str:
    name = str(key) if str(key) in frame.columns else str(key).strip()
    if name in frame.columns:
        return name
    if name.isdecimal() and 1 <= int(name) <= len(frame.columns):
        return frame.columns[int(name) - 1]
    raise InputError(f"there is no column {name!r}; give 1 to {len(frame.columns)}, or one of {_listed(frame.columns)}")


def _place(rows: Any, mask: np.ndarray) -> str:
    return f"{rows.index.name or 'row'} {rows.index[mask][0]}"


def _listed(names: Iterable[str]) -> str:
    quoted = [repr(name) for name in names]
    return ", ".join(quoted[:12]) + (f" and {len(quoted) - 12} more" if len(quoted) > 12 else "")
