"""What stops a table from being used. A flag is suggested only if the problem is still the one that the user meant."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError, listed
from .columns import Column, place
from .options import NeedsOptions, ReadOptions

Columns = Mapping[str, Column]
MAX_CAUSES = 3
# Only a column that is named as labels are is offered as the target, in place of the last column.
LABEL_NAME = re.compile(r"(?i)y|(.*[\W_])?(label|class|target|outcome|diagnosis|response)")


def review(columns: Columns, index: pd.Index, options: ReadOptions) -> None:
    """Raise InputError for cells that need mending, or NeedsOptions with the flags that settle everything else."""
    chosen = None if options.target is None else find_target(columns, options)
    _require_readable(used_columns(columns, options), chosen, options)
    causes, needed = _drop_useless(columns, chosen, options)
    used = used_columns(columns, needed)
    if causes and len(used) < 2:
        raise InputError("; ".join(causes[:MAX_CAUSES]) + "; fewer than two usable columns are left")
    target = columns[find_target(columns, needed)]
    _require_usable_target(target, used)
    text = [column for column in used if column.is_text]
    labels = [column for column in text if column.levels == 2 and LABEL_NAME.fullmatch(column.name)]
    if not (chosen or options.one_hot) and len(labels) == 1 and target.levels != 2:
        target = labels[0]
        causes.append(f"{target.name!r} is text with two values, so either the target or, with --one-hot, a feature")
        needed = replace(needed, target=target.name)
    categories = [column for column in text if column is not target and column.levels > 1]
    if categories and not options.one_hot:
        for column in categories:
            if stray := column.misspelling():
                raise InputError(f"{column.name!r} {stray}; mend it, unless they are two categories for --one-hot")
        names = listed(column.name for column in categories)
        causes.append(
            f"there is text in {names}, such as {categories[0].cell(categories[0].values[0])}, to encode or to --drop"
        )
        needed = replace(needed, one_hot=True)
    missing = rows_with_missing_cells(used)
    if missing.any() and not options.drop_missing:
        names = listed(column.name for column in used if column.missing.any())
        causes.append(f"{missing.sum()} of {len(missing)} rows miss cells of {names}, first at {place(index, missing)}")
        needed = replace(needed, drop_missing=True)
    if causes:
        if needed.target is None:
            causes.append(f"the target is the last column, {target.name!r}, unless --target names another")
        raise NeedsOptions("; ".join(causes), needed)


def _require_readable(used: list[Column], chosen: str | None, options: ReadOptions) -> None:
    faults = []
    for column in used:
        # Amounts with few values, such as '36 months', may be categories if the user has asked for categories.
        encoded = options.one_hot and column.name != chosen and not column.useless(is_target=False)
        if fault := column.damage() or (None if encoded else column.with_units()):
            faults.append(f"{'the target ' if column.name == chosen else ''}{column.name!r} {fault}")
    if faults:
        more = [f"and {len(faults) - MAX_CAUSES} more columns need mending"] if len(faults) > MAX_CAUSES else []
        raise InputError("; ".join(faults[:MAX_CAUSES] + more))


def _drop_useless(columns: Columns, chosen: str | None, options: ReadOptions) -> tuple[list[str], ReadOptions]:
    causes, drop = [], list(options.drop)
    target = find_target(columns, options)
    for column in used_columns(columns, options):
        is_constant_target = column.name == target and column.levels == 1
        if cause := column.useless(is_target=column.name == chosen) or (is_constant_target and "is constant"):
            # A last column of remarks may go, but without the labels another column would become the target.
            if column.name == target and (chosen or LABEL_NAME.fullmatch(target)):
                raise InputError(f"the target {target!r} {cause}")
            causes.append(f"{column.name!r} {cause}")
            drop.append(column.name)
    return causes, replace(options, drop=tuple(drop))


def _require_usable_target(target: Column, used: list[Column]) -> None:
    """Another target would be another problem, so none is suggested."""
    usable = [column.name for column in used if column.levels == 2 or (column.levels > 2 and not _has_stray(column))]
    if target.name in usable:
        return
    others = f"; --target needs numbers or classes, as in {listed(usable)}" if usable else ""
    if target.levels == 1:
        raise InputError(f"the target {target.name!r} is constant{others}")
    found = f"the target {target.name!r} is text with {target.levels} values, not all of them classes"
    if stray := target.misspelling():
        raise InputError(f"{found}; it {stray}, which needs mending")
    raise InputError(f"{found}; {target.rarest()}{others}")


def _has_stray(column: Column) -> bool:
    """A label that occurs once, or differs from another only by case, is likelier a slip than a class."""
    return column.is_text and bool(min(column.counts.values()) == 1 or column.misspelling())


def rows_with_missing_cells(columns: list[Column]) -> Array:
    return reduce(np.logical_or, (column.missing for column in columns))


def used_columns(columns: Columns, options: ReadOptions) -> list[Column]:
    dropped = set(find_columns(columns, options.drop))
    return [column for name, column in columns.items() if name not in dropped]


def find_target(columns: Columns, options: ReadOptions) -> str:
    left = [column.name for column in used_columns(columns, options)]
    if not left:
        raise InputError("no usable column is left")
    target = left[-1] if options.target is None else _find_column(columns, options.target)
    if target not in left:
        raise InputError(f"{target!r} cannot be both the --target and in --drop")
    return target


def find_columns(columns: Columns, keys: Iterable[str | int]) -> list[str]:
    """A key may list several columns with commas, unless that is a column's own name."""
    names = []
    for key in keys:
        parts = [str(key)] if key in columns else str(key).split(",")
        names += [_find_column(columns, part) for part in parts]
    return list(dict.fromkeys(names))


def _find_column(columns: Columns, key: str | int) -> str:
    name = str(key) if str(key) in columns else str(key).strip()
    if name in columns:
        return name
    if name.isdecimal() and 1 <= int(name) <= len(columns):
        return list(columns)[int(name) - 1]
    raise InputError(f"there is no column {name!r}; give 1 to {len(columns)}, or one of {listed(columns)}")
