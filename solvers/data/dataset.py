"""Data that is ready for a problem, and the way back to the user's units."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..problems.arrays import as_signs, as_vector


@dataclass(frozen=True)
class Units:
    """The problem sees (column − centre)/scale, and likewise for the target."""

    names: tuple[str, ...] = ()
    centre: Any = 0.0
    scale: Any = 1.0
    target_centre: float = 0.0
    target_scale: float = 1.0

    def restore(self, x: np.ndarray) -> dict[str, Any]:
        coefficients = x * self.target_scale / self.scale
        names = self.names or map(str, range(1, len(x) + 1))
        return {
            "intercept": float(self.target_centre - np.sum(coefficients * self.centre)),
            "coefficients": dict(zip(names, coefficients.tolist(), strict=True)),
        }


@dataclass(frozen=True)
class Dataset:
    features: Any
    target: np.ndarray
    notes: tuple[str, ...] = ()
    units: Units = field(default_factory=Units)
    standardised: bool = False
    kept: np.ndarray | None = None  # Which of the user's rows remain, if some were dropped.
    source: str = ""
    sha256: str = ""

    @property
    def two_valued(self) -> bool:
        return len(set(self.target.tolist())) == 2

    def for_classification(self) -> Dataset:
        signs, (negative, positive) = as_signs(self.target)
        return replace(self, target=signs, notes=(*self.notes, f"classes: {negative!r} is −1 and {positive!r} is +1"))

    def for_regression(self) -> Dataset:
        data = self.for_classification() if self.target.dtype.kind in "OUS" and self.two_valued else self
        target = as_vector("the target", data.target)
        if not self.standardised:
            return replace(data, target=target)
        centre, scale = float(target.mean()), float(target.std())
        if not scale:
            raise InputError("the target varies too little to be standardised")
        return replace(
            data,
            target=(target - centre) / scale,
            units=replace(self.units, target_centre=centre, target_scale=scale),
            notes=(*data.notes, f"target standardised: mean {centre:.6g}, standard deviation {scale:.6g}"),
        )
