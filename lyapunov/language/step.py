"""One step as plain data: for each fall of its coins, a list of oracle calls at linear combinations of earlier ones.

The prover, the solvers, the documents and the exporter all work from this, so they agree on what the method is.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import add
from typing import Generic, NamedTuple, TypeVar, cast

from .numbers import Number
from .oracle import Gradients, Linear, Oracle, Proximal, Stored

V = TypeVar("V", bound=Linear)
Combination = tuple[tuple[int, Number], ...]  # (index of an earlier operation, its coefficient)


class Slot(NamedTuple):
    """One piece of state, of the `kind` that its declaration has. A snapshot copies `source`."""

    kind: str
    block: str
    source: str | None = None
    shift: Number = 0


class Operation(NamedTuple):
    """Yields one vector: a "state", a full "gradient", a "sampled" one, a table's "entry" or "mean", or a "prox".

    Samples are numbered from 1. A table is read as it was when the step began.
    """

    kind: str
    block: str
    at: tuple[Combination, ...] = ()
    sample: int = 0
    name: str = ""
    step: Number = 0


class Store(NamedTuple):
    """The sample's place in a table gets `entry`, which is its gradient at `at` less the shift."""

    sample: int
    at: tuple[Combination, ...]
    entry: Combination


class Path(NamedTuple):
    """`coins` holds each coin's chance of heads, and how it fell. The operations begin with the state."""

    coins: tuple[tuple[Number, bool], ...]
    probability: Number
    samples: int
    operations: tuple[Operation, ...]
    result: Mapping[str, Combination]
    stores: Mapping[str, Store]


class StepDescription(NamedTuple):
    """The paths are the leaves of the tree of coins, including any whose probability is zero."""

    state: Mapping[str, Slot]
    paths: tuple[Path, ...]

    @property
    def samples(self) -> int:
        """The most that a step draws."""
        return max(path.samples for path in self.paths)

    def uses(self, kind: str) -> bool:
        """Whether a step may perform an operation of this kind."""
        return any(operation.kind == kind for path in self.paths for operation in path.operations)

    def map(self, change: Callable[..., object]) -> StepDescription:
        """The same step with each number converted, for instance by `float`."""
        number = cast(Callable[[Number], Number], change)

        def combination(parts: Combination) -> Combination:
            return tuple((index, number(coefficient)) for index, coefficient in parts)

        def path(old: Path) -> Path:
            operations = [o._replace(at=tuple(map(combination, o.at)), step=number(o.step)) for o in old.operations]
            return Path(
                tuple((number(chance), heads) for chance, heads in old.coins),
                number(old.probability),
                old.samples,
                tuple(operations),
                {name: combination(parts) for name, parts in old.result.items()},
                {
                    n: Store(s.sample, tuple(map(combination, s.at)), combination(s.entry))
                    for n, s in old.stores.items()
                },
            )

        state = {name: slot._replace(shift=number(slot.shift)) for name, slot in self.state.items()}
        return StepDescription(state, tuple(map(path, self.paths)))

    def update(self, f: Oracle[V], state: Mapping[str, V | Stored[V]]) -> dict[str, V | Stored[V]]:
        """What the update that was described returns."""
        paths, depth = self.paths, 0
        while len(paths) > 1:
            heads = f.coin(paths[0].coins[depth][0])
            paths, depth = tuple(path for path in paths if path.coins[depth][1] == heads), depth + 1
        return Replay(paths[0], f, state, [f.sample() for _ in range(paths[0].samples)]).changed()


class Replay(Generic[V]):
    """The vectors of one path on any oracle, each worked out when it is first asked for."""

    def __init__(
        self, path: Path, f: Proximal[V], state: Mapping[str, V | Stored[V]], samples: Sequence[Gradients[V]] = ()
    ) -> None:
        self._path, self._f, self._state, self._samples = path, f, state, samples
        self._outputs: dict[int, V] = {}

    def changed(self) -> dict[str, V | Stored[V]]:
        """Perform every operation, in order, and return the state that the path changes."""
        operations = self._path.operations
        for index in range(len(operations)):
            self.output(index)
        blocks = {operation.name: operation.block for operation in operations if operation.kind == "state"}
        changed: dict[str, V | Stored[V]] = {n: self.vector(c, blocks[n]) for n, c in self._path.result.items()}
        for name, store in self._path.stores.items():
            changed[name] = self._table(name).store(self._samples[store.sample - 1], *self.points(store.at))
        return changed

    def vector(self, parts: Combination, block: str) -> V:
        if not parts:
            parts = ((next(i for i, operation in enumerate(self._path.operations) if operation.block == block), 0),)
        return reduce(add, (self.output(index) * coefficient for index, coefficient in parts))

    def points(self, at: Sequence[Combination]) -> tuple[V, ...]:
        return tuple(map(self.vector, at, "xy"))

    def output(self, index: int) -> V:
        if index not in self._outputs:
            self._outputs[index] = self._perform(self._path.operations[index])
        return self._outputs[index]

    def _perform(self, operation: Operation) -> V:
        kind, block, at, sample, name, step = operation
        if kind == "state":
            return cast(V, self._state[name])
        if kind == "prox":
            return self._f.proximal(block, self.vector(at[0], block), step)
        if kind == "mean":
            return self._table(name).mean()
        source = self._samples[sample - 1] if sample else self._f
        return self._table(name)[source] if kind == "entry" else source.gradient(block, self.points(at))

    def _table(self, name: str) -> Stored[V]:
        return cast(Stored[V], self._state[name])
