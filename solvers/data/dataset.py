"""Data on its way to a problem, with a note on each thing that was done to it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Array, Matrix, as_codes, as_signs, as_vector, with_column_of_ones
from ..errors import InputError, listed
from ..units import Units
from .scaling import is_constant, median, robust_spread, standardise

# A numeric target with at most this many values, all whole, may be the codes of classes.
MAX_CLASSES = 10
MAX_FITTED_CLASSES = 1000


@dataclass(frozen=True)
class Dataset:
    features: Matrix
    target: Array
    notes: tuple[str, ...] = ()
    units: Units = field(default_factory=Units)
    weights: Array | None = None
    is_table: bool = False  # Arrays and LIBSVM data are not, and are used as they are.
    standardised: bool = False
    source: str = ""
    sha256: str = ""
    doubt: str | None = None  # Why the problem may not be the one that the user meant.
    # Where empty columns were left out: how many columns the user's data has, and which of them remain.
    width: int | None = None
    columns: Array | None = None

    def noting(self, note: str) -> Dataset:
        return replace(self, notes=(*self.notes, note))

    @property
    def two_valued(self) -> bool:
        return len(set(self.target.tolist())) == 2

    @property
    def is_text(self) -> bool:
        return isinstance(self.target[0], str | bytes)

    def warning_of_classes(self) -> Dataset:
        """With a doubt, if a target that will be fitted as numbers looks like the codes of classes."""
        if self.target.dtype.kind not in "iuf":
            return self
        codes = np.unique(self.target)
        if not 2 < len(codes) <= min(MAX_CLASSES, len(self.target) / 2) or (codes != codes.round()).any():
            return self
        doubt = (
            f"the target looks like {len(codes)} classes ({', '.join(f'{code:g}' for code in codes)}), but is fitted "
            "as numbers; to classify, give --problem logistic"
        )
        return replace(self, doubt=doubt).noting(doubt)

    def for_several_classes(self) -> Dataset:
        _, classes = as_codes(self.target)
        is_fractional = self.target.dtype.kind == "f" and (self.target != self.target.round()).any()
        if is_fractional or not 2 <= len(classes) <= min(MAX_FITTED_CLASSES, len(self.target) / 2):
            raise InputError(
                f"logistic regression needs 2 to {MAX_FITTED_CLASSES} classes that recur, as text or whole numbers; "
                f"the target has {len(classes)} values in {len(self.target)} rows, such as {classes[0]!r}"
            )
        return self.noting(f"{len(classes)} classes, with the multinomial loss: {listed(map(str, classes))}")

    def for_classification(self) -> Dataset:
        signs, (negative, positive) = as_signs(self.target)
        return replace(self, target=signs).noting(f"classes: {negative!r} is −1 and {positive!r} is +1")

    def for_regression(self, *, resist_outliers: bool = False) -> Dataset:
        data = self.for_classification() if self.target.dtype.kind in "OUS" and self.two_valued else self
        target = as_vector("the target", data.target)
        if not self.standardised:
            return replace(data, target=target)
        if is_constant(target, self.weights):
            raise InputError("the target varies too little to be standardised")
        if resist_outliers:
            centre, scale = median(target, self.weights), robust_spread(target, self.weights)
            target = (target - centre) / scale
            how = f"median {centre:.6g}, and scale {scale:.6g} from the median absolute deviation"
        else:
            scaling = standardise(target[:, None], self.weights)
            centre, scale = scaling.centre.item(), scaling.scale.item()
            how = f"mean {centre:.6g}, standard deviation {scale:.6g}"
        data = replace(data, target=target, units=replace(self.units, target_centre=centre, target_scale=scale))
        return data.noting(f"target standardised: {how}")

    def with_intercept(self) -> Dataset:
        data = self
        if self.is_table and not self.standardised and (ones := (self.features == 1).all(axis=0)).any():
            # Left among the features, it would be under the ridge.
            others = np.flatnonzero(~ones)
            units = replace(self.units, names=tuple(self.units.names[j] for j in others))
            data = replace(self, features=self.features[:, others], units=units, width=len(ones), columns=others)
            data = data.noting("the column of ones is taken as the intercept")
        extended = replace(data, features=with_column_of_ones(data.features), units=replace(data.units, intercept=True))
        return extended.noting("intercept: a last column of ones; --no-intercept leaves it out")

    def at_remaining_columns(self, given: object) -> object:
        """A start or a bound that has an entry for each of the user's columns, without those of the ones left out."""
        if self.width is None or not isinstance(given, np.ndarray | list) or np.size(given) < self.width:
            return given
        values = np.asarray(given)
        return np.append(values[self.columns], values[self.width :])
