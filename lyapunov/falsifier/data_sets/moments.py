"""A step on a data set, as a linear map of second moments.

Equal rows are interchangeable, so for a group of m of them y is kept as two numbers: the mean of its entries, and their
standard deviation w. A drawn entry is then the mean plus σw, for a random sign σ. Its unit vector has the mean 1/m, and
the deviation σ/m + ζ, for a centred ζ of variance (m − 2)/m². Every second moment is the true one, whatever n is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import accumulate, product
from math import lcm
from operator import add

import numpy as np

from ...guarantees.claim import Claim
from ...language.oracle import Proximal
from ...language.step import Path, Replay
from .members import DataSet

Outcome = tuple[Fraction, np.ndarray]  # a chance, and the matrix that takes a point (x, y) to both of its gradients


class Game:
    """The gradients and the gap on one data set. A point lists x, then each group's mean, then each deviation."""

    def __init__(self, claim: Claim, data: DataSet) -> None:
        self.data, self.constants, self.uniform = data, claim.setting.expanded, claim.setting.uniform
        self.minimax, self.columns = claim.method.minimax, len(data[0].row)
        self.size = self.columns + 2 * len(data) * self.minimax
        self.blocks = {"x": slice(self.columns), "y": slice(self.columns, self.size)}
        self._axes = np.eye(self.size, dtype=int).astype(object)
        outcomes = [*self.draws({"x"}), *self.draws({"y"})]
        self.full: np.ndarray = np.sum([gradients * chance for chance, gradients in outcomes], axis=0)

    def draws(self, blocks: set[str]) -> list[Outcome]:
        """Uniform sampling reads one row for both blocks. Importance sampling draws y's row apart, and uniformly."""
        signs = (1, -1) if self.minimax else (1,)
        in_x, in_y, joint = [], [], []
        for index, sign in product(range(len(self.data)), signs):
            group = self.data[index]
            of_x = self._in_x(index, sign)
            of_y = [(chance / len(signs), gradient) for chance, gradient in self._in_y(index, sign)]
            in_x.append((group.size * group.chance / len(signs), of_x))
            in_y += of_y
            joint += [(chance, of_x + gradient) for chance, gradient in of_y]
        if blocks != {"x", "y"}:
            return in_y if "y" in blocks else in_x
        return joint if self.uniform else [(p * q, first + second) for (p, first), (q, second) in product(in_x, in_y)]

    def gap(self, lam: Fraction) -> np.ndarray:
        """The matrix of f − min f, or of A + λB."""
        if not self.minimax:
            return self.full / 2
        total, rho = 0 * self._axes, self.constants["rho"]
        for index, sign in product(range(len(self.data)), (1, -1)):
            score, target = self._score(index), self._target(index, sign)
            lag, share = score + (rho - 1) * target, self.data[index].size / (2 * self.constants["n"] * (rho - 1))
            total = total + share * (rho * np.outer(score, score) + lam * np.outer(lag, lag))
        return total

    def _score(self, index: int) -> np.ndarray:
        return np.array(self.data[index].row) @ self._axes[: self.columns]

    def _target(self, index: int, deviation: Fraction | int) -> np.ndarray:
        mean = self.columns + index
        return self._axes[mean] + deviation * self._axes[mean + len(self.data)]

    def _in_x(self, index: int, sign: int) -> np.ndarray:
        score, chance = self._score(index), self.data[index].chance
        scale = chance and 1 / (self.constants["n"] * chance)
        if self.minimax:
            return 2 * scale * np.outer(score, score - self._target(index, sign))
        return scale * np.outer(score, score) + self.constants.get("ridge", 0) * self._axes

    def _in_y(self, index: int, sign: int) -> Iterator[Outcome]:
        m = self.data[index].size
        share = m / self.constants["n"]
        if not self.minimax:
            yield share, 0 * self._axes
            return
        pull = -2 * (self._score(index) + (self.constants["rho"] - 1) * self._target(index, sign)) / Fraction(m)
        # These are m times the deviation of the unit vector. A single row has none.
        spreads = [(Fraction(1), sign * (m > 1))]
        if m > 2:
            rare = Fraction(1, 2 * (m - 2))
            spreads = [(1 - 2 * rare, sign), (rare, sign + m - 2), (rare, sign - m + 2)]
        for chance, spread in spreads:
            yield share * chance, np.outer(self._target(index, spread), pull)


class _Linear(Proximal[np.ndarray]):
    """Gradients on vectors that are linear maps of the state, with a leading axis for the outcomes of each draw."""

    def __init__(self, matrices: np.ndarray, blocks: Mapping[str, slice]) -> None:
        self._matrices, self._blocks = matrices, blocks

    def gradient(self, block: str, at: tuple[np.ndarray, ...]) -> np.ndarray:
        rows = self._matrices[..., self._blocks[block], :]
        return reduce(add, (rows[..., self._blocks[name]] @ point for name, point in zip("xy", at, strict=False)))


class Moments:
    """Matrices that pull a quadratic form back through a step, or through the start of an epoch, in `number`s."""

    def __init__(self, claim: Claim, game: Game, number: type[Fraction] | type[float]) -> None:
        self._step, self._game, self._exact = claim.step.map(number), game, number is Fraction
        self._convert: Callable[[object], np.ndarray] = lambda a: np.array(a, dtype=object if self._exact else float)
        self._batch, self._iterates = int(claim.known["batch"]), claim.method.iterates
        self._f = _Linear(self._convert(game.full), game.blocks)
        places = {name: np.arange(game.size)[game.blocks[slot.block]] for name, slot in self._step.state.items()}
        every = np.concatenate(list(places.values()))
        cuts = list(accumulate(map(len, places.values())))[:-1]
        self._state = dict(zip(places, np.split(self._convert(np.eye(len(every), dtype=int)), cuts), strict=True))
        # A group's deviation has no moments with anything else, and a single row has no deviation.
        first_deviation = game.columns + len(game.data)
        family = np.where(every < first_deviation, -1, every)
        absent = [first_deviation + index for index, group in enumerate(game.data) if group.size == 1]
        together = np.equal.outer(family, family) & ~np.isin(family, absent)
        self._i, self._j = np.nonzero(np.triu(together))

    def step(self) -> np.ndarray:
        return np.sum([self._pull(*self._outcomes(path)) for path in self._step.paths], axis=0)

    def renewal(self) -> np.ndarray:
        return self._pull(self._convert([1]), self._stack(self._renewed(self._state))[None])

    def form(self, on_point: np.ndarray) -> np.ndarray:
        """A form in the iterates, as a vector that these matrices act on."""
        point = np.concatenate([self._state[name] for name in self._iterates.values()])
        return (point.T @ self._convert(on_point) @ point)[self._i, self._j]

    def at_start(self, point: np.ndarray) -> np.ndarray:
        """What multiplies each entry of a form, as a run begins there. With a matrix, one row for each two columns."""
        starts = {name: point[self._game.blocks[slot.block]] for name, slot in self._step.state.items()}
        starts |= {name: 0 * starts[name] for name, slot in self._step.state.items() if slot.kind == "direction"}
        state = np.concatenate(list(self._renewed(starts).values()))
        products = np.einsum("pa,pb->abp", state[self._i], state[self._j])
        return products + products.transpose(1, 0, 2) * (self._i != self._j)

    def _renewed(self, state: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        point, renewed = tuple(state[name] for name in self._iterates.values()), dict(state)
        for name, slot in self._step.state.items():
            if slot.source or slot.kind == "estimate":
                renewed[name] = state[slot.source] if slot.source else self._f.gradient(slot.block, point)
        return renewed

    def _outcomes(self, path: Path) -> tuple[np.ndarray, np.ndarray]:
        """The chance of each outcome of the path's draws, and the matrix that it applies to the state."""
        chances, samples = self._convert(path.probability), []
        for draw in range(1, path.samples + 1):
            outcomes = self._game.draws({call.block for call in path.operations if call.sample == draw})
            # A mini-batch of b has the moments of one draw that keeps its noise with the chance 1/b.
            outcomes = [(chance / self._batch, gradients) for chance, gradients in outcomes if chance]
            outcomes += [(1 - Fraction(1, self._batch), self._game.full)] * (self._batch > 1)
            shape = (len(outcomes), *[1] * (path.samples - draw))
            chances = chances * self._convert([chance for chance, _ in outcomes]).reshape(shape)
            matrices = self._convert([gradients for _, gradients in outcomes])
            samples.append(_Linear(matrices.reshape(*shape, *matrices.shape[1:]), self._game.blocks))
        maps = self._stack({**self._state, **Replay(path, self._f, self._state, samples).changed()}, np.shape(chances))
        return np.ravel(chances), maps.reshape(-1, *maps.shape[-2:])

    def _stack(self, state: Mapping[str, object], outcomes: Sequence[int] = ()) -> np.ndarray:
        parts = [np.broadcast_to(np.asarray(state[name]), (*outcomes, *old.shape)) for name, old in self._state.items()]
        return np.concatenate(parts, axis=-2)

    def _pull(self, chances: np.ndarray, maps: np.ndarray) -> np.ndarray:
        """W ↦ Σ chance·AᵀWA. Exact sums are taken in integers, which is far quicker."""
        unit = Fraction(1) if self._exact else 1.0
        if self._exact:
            (chances, first), (maps, second) = _integers(chances), _integers(maps)
            unit = Fraction(1, first * second**2)
        i, j, total = self._i, self._j, 0
        for chance, matrix in zip(chances, maps, strict=True):
            left, right = matrix[i].T, matrix[j].T
            total = total + chance * (left[i] * right[j] + right[i] * left[j] * (i != j))
        return np.asarray(total) * unit


def _integers(array: np.ndarray) -> tuple[np.ndarray, int]:
    denominator = lcm(*(Fraction(entry).denominator for entry in array.flat))
    return np.frompyfunc(int, 1, 1)(array * denominator), denominator
