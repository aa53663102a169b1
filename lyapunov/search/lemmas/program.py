"""One line at one point of its range, as a small semidefinite program in floats."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...kernel.algebra import Key, Value
from ...kernel.prover import layers
from ..classes.visits import Item, atoms_in, items_of
from ..numerics.solver import Cone, Constraint, Floats, minimise

TOLERANCE = 1e-9
FEASIBLE = 2e-7  # the violation, at unit scale, that counts as none
CLEAR, GROSS = 1e-3, 0.1  # one that rounding cannot explain, and one that is easy to refute
PRICE = 1e-4  # of a multiplier, beside that of a violation
LIMITS = (1e2, 1e5)  # for a multiplier at unit scale; the solver's error grows with them


class LineFit(NamedTuple):
    """`multipliers` are at unit scale. `worst` is the dual: values and inner products that meet the facts."""

    violation: float
    multipliers: Floats
    worst: Mapping[Key, float]

    @property
    def holds(self) -> bool:
        return self.violation < FEASIBLE


class LineProgram:
    """slack − Σ multiplier·fact must have non-negative values and semidefinite layers, and no multiplier be negative.

    The first `signless` multipliers may be.
    """

    def __init__(self, slack: Mapping[Key, float], facts: Sequence[Mapping[Key, float]], signless: int) -> None:
        forms, self._signless = [slack, *facts], signless
        keys = list(dict.fromkeys(key for form in forms for key in form))
        atoms = atoms_in(keys)
        values, blocks = [key for key in keys if isinstance(key, Value)], [members for _, members in layers(atoms)]
        self._keys: list[Key] = [*values, *((b, a) for m in blocks for i, a in enumerate(m) for b in m[: i + 1])]
        self._cone = Cone(0, len(values), tuple(map(len, blocks)))
        # A form holds twice each entry that is off the diagonal of its matrix.
        whole, place = np.zeros((len(keys) + 1, len(forms))), {key: row for row, key in enumerate(keys)}
        for column, form in enumerate(forms):
            whole[list(map(place.__getitem__, form)), column] = list(form.values())
        rows = whole[[place.get(key, -1) for key in self._keys]]
        self._row_sizes = _balancing(rows, self._keys, [*values, *atoms]) * self._cone.weights
        rows = rows / self._row_sizes[:, None]
        sizes = np.maximum(abs(rows).max(axis=0, initial=0), 1e-300)
        self._rows, self.units = rows / sizes, sizes[0] / sizes[1:]

    def fit(self, prices: Floats | None = None, plane: tuple[Floats, Floats] | None = None) -> LineFit | None:
        """With `prices`, the cheapest multipliers. With a `plane`, they are its offset plus a sum of its columns."""
        fit = self._fit(prices, plane, LIMITS[0])
        is_held_back = fit is None or (not fit.holds and abs(fit.multipliers).max(initial=0) > 0.99 * LIMITS[0])
        return self._fit(prices, plane, LIMITS[1]) if is_held_back else fit

    def _fit(self, prices: Floats | None, plane: tuple[Floats, Floats] | None, most: float) -> LineFit | None:
        count = len(self.units)
        offset, columns = np.zeros(count), np.eye(count)
        if plane:
            offset, columns = plane[0] / self.units, plane[1] / self.units[:, None]
            columns = columns / np.maximum(abs(columns).max(axis=0, initial=0), 1e-300)
        slack, facts, last = self._rows[:, 0], self._rows[:, 1:], np.eye(1, columns.shape[1] + 1, columns.shape[1])
        plain, signed = np.c_[columns, np.zeros(count)], slice(self._signless, None)
        limits = np.vstack([(plain + last)[signed], -plain, plain[: self._signless], last])
        slacks = np.r_[offset[signed], most - offset, (most + offset)[: self._signless], 0]
        constraints = [
            Constraint(self._cone, np.c_[-facts @ columns, self._cone.identity], slack - facts @ offset),
            Constraint(Cone(0, len(slacks)), limits, slacks),
        ]
        found = minimise(last[0] if prices is None else prices @ plain * PRICE + last[0], constraints, TOLERANCE)
        if found is None:
            return None
        worst: dict[Key, float] = defaultdict(float)
        for key, weight in zip(self._keys, found.dual[: len(self._keys)] / self._row_sizes, strict=True):
            worst[key] += weight
        return LineFit(found.point[-1], offset + plain @ found.point, dict(worst))


def _balancing(rows: Floats, keys: Sequence[Key], items: Sequence[Item]) -> Floats:
    """A size for each row, from sizes of the atoms and the values that bring every entry nearest to 1 in logarithm."""
    parts, place = np.zeros((len(keys), len(items))), {item: index for index, item in enumerate(items)}
    for index, key in enumerate(keys):
        for item in items_of(key):
            parts[index, place[item]] += 1
    row, column = np.nonzero(rows)
    if not len(row):
        return np.ones(len(keys))
    design = np.c_[parts[row], np.eye(rows.shape[1])[column]]
    normal = design.T @ design + 1e-6 * np.eye(design.shape[1])
    return np.exp(parts @ np.linalg.solve(normal, design.T @ np.log(abs(rows[row, column])))[: len(items)])
