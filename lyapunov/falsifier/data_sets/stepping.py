"""A method on a data set, where every second moment is the true one, whatever n is.

Equal rows are interchangeable, so for a group of m of them y is kept as two numbers: the mean of its entries, and their
standard deviation w. A drawn entry is then the mean plus σw, for a random sign σ. Its unit vector has the mean 1/m, and
the deviation σ/m + ζ, for a centred ζ of variance (m − 2)/m². A point lists x, then each mean, then each deviation.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np

from ...guarantees.claim import Claim
from ...language.oracle import Gradients
from ..arithmetic.matrices import Amount, Array, ExactVector, fractions, identity, total, zeros
from ..dynamics.stepping import Branch, State, Stepper
from ..functions.quadratic import Quadratic
from .members import DataSet, EqualRows

# For each row and sign: its chance, and with their own chances the matrices that may then take a point to a gradient.
Draws = list[tuple[Fraction, list[tuple[Fraction, Array]]]]


@dataclass(frozen=True)
class OnData(Stepper):
    """The one "Hessian" of f takes a point to its gradients. `form` is the matrix of f − min f, or of A + λB."""

    draws: dict[str, Draws]
    form: Array
    uniform: bool

    def sample(self, branch: Branch) -> Gradients[Array]:
        """A mini-batch of b has the moments of one draw that keeps its noise with the chance 1/b."""
        noisy = Fraction(1, self.batch)
        return branch([(noisy, _DrawnRow(self, branch)), (1 - noisy, self.f)])

    def families(self, name: str, size: int) -> list[str]:
        is_y = self.method.block(name) == "y"
        return [f"deviation {i}" if is_y and 2 * i >= size else "" for i in range(size)]

    def gap(self, f: Quadratic, state: State) -> Amount:
        point = f.error(*(state[name] for name in self.method.iterates.values()))
        return point @ self.form.dot(point)


class _DrawnRow(Gradients[Array]):
    """Uniform sampling reads one row for both blocks. Importance sampling draws y's row apart, and uniformly."""

    def __init__(self, run: OnData, branch: Branch) -> None:
        self._run, self._branch, self._row = run, branch, 0
        self._matrices: dict[str, Array] = {}

    def gradient(self, block: str, at: tuple[Array, ...]) -> Array:
        if block not in self._matrices:
            draws = self._run.draws[block]
            if not (self._matrices and self._run.uniform):
                self._row = self._branch([(chance, row) for row, (chance, _) in enumerate(draws)])
            self._matrices[block] = self._branch(draws[self._row][1])
        return self._matrices[block].dot(np.concatenate(at)).view(ExactVector)


def on_data(claim: Claim, data: DataSet, dtype: type) -> OnData:
    """In fractions where `dtype` is object, or else in floats."""
    n, columns, is_game = claim.setting.expanded["n"], len(data[0].row), "y" in claim.method.iterates
    size = columns + 2 * len(data) if is_game else columns
    rows = list(_of_game(claim, data, size) if is_game else _of_regression(claim, data))
    draws: dict[str, Draws] = {
        "x": [(group.size * group.chance * share, [(Fraction(1), in_x)]) for group, share, in_x, _, _ in rows],
        "y": [(group.size / n * share, in_y) for group, share, _, in_y, _ in rows if is_game],
    }
    means = [total(p * q * matrix for p, then in each for q, matrix in then) for each in draws.values() if each]
    form = total(group.size / n * share * part for group, share, *_, part in rows)
    f = Quadratic(
        (1,), columns, *(part.astype(dtype) for part in (zeros(size), np.vstack(means)[None], zeros(1, size)))
    )
    for block, each in draws.items():
        draws[block] = [(p, [(q, matrix.astype(dtype)) for q, matrix in then]) for p, then in each]
    return OnData(claim.method, claim.numbers, f, draws, form.astype(dtype), claim.setting.uniform)


# A group, the chance of a sign, the matrix of its gradient in x, those of its gradient in y, and its part of the gap.
_Row = tuple[EqualRows, Fraction, Array, list[tuple[Fraction, Array]], Array]


def _of_regression(claim: Claim, data: DataSet) -> Iterator[_Row]:
    k = claim.setting.expanded
    for group in data:
        row = fractions(group.row)
        square, ridge = np.outer(row, row), identity(len(row)) * k.get("ridge", 0)
        yield group, Fraction(1), square * group.weight(k["n"]) + ridge, [], (square + ridge) / 2


def _of_game(claim: Claim, data: DataSet, size: int) -> Iterator[_Row]:
    k, columns, lam = claim.setting.expanded, len(data[0].row), claim.parameters.get("lam", 1)
    x, means, deviations = np.split(identity(size), [columns, columns + len(data)])
    for (group, mean, deviation), sign in product(zip(data, means, deviations, strict=True), (1, -1)):
        m, score = group.size, np.array(group.row) @ x
        drawn = deviation * sign if m > 1 else deviation * 0
        lag = score + (k["rho"] - 1) * (mean + drawn)
        # These are m·σ times the deviation of the unit vector.
        rare = Fraction(1, 2 * (m - 2)) if m > 2 else Fraction(0)
        spreads = [(1 - 2 * rare, 1), (rare, m - 1), (rare, 3 - m)]
        in_y = [(p, np.outer((mean + spread * drawn)[columns:], -2 * lag / m)) for p, spread in spreads if p]
        in_x = 2 * group.weight(k["n"]) * np.outer(group.row, score - mean - drawn)
        gap = (k["rho"] * np.outer(score, score) + lam * np.outer(lag, lag)) / (k["rho"] - 1)
        yield group, Fraction(1, 2), in_x, in_y, gap
