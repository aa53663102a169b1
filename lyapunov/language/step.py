"""One step as plain data: for each fall of its coins, a list of oracle calls at linear combinations of earlier ones.

The prover, the solvers, the documents and the exporter all work from this, so they agree on what the method is.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import add
from typing import Generic, NamedTuple, TypeVar, cast

from .declarations import Direction, Estimate, Point, Snapshot, Table
from .numbers import Number
from .oracle import (
    COMPONENT,
    MASKS,
    MEAN,
    NODES,
    STATE,
    TABLE,
    F,
    Gradients,
    Linear,
    Operator,
    Proximal,
    Shape,
    Stored,
    unsupported,
)

V = TypeVar("V", bound=Linear)
Combination = tuple[tuple[int, Number], ...]  # (index of an earlier operation, its coefficient)


class Slot(NamedTuple):
    """One piece of state, of the `kind` that its declaration has. A snapshot copies `source`."""

    kind: str
    block: str
    source: str | None = None
    shift: Number = 0
    each: bool = False
    mean_zero: bool = False

    @property
    def is_position(self) -> bool:
        """Whether it comes to rest at the optimum."""
        return self.kind in (Point.kind, Snapshot.kind)

    @property
    def is_table(self) -> bool:
        return self.kind == Table.kind


class Operation(NamedTuple):
    """Yields one vector. Draws are numbered from 1, as `sample`. A table is read as it was when the step began.

    `step` is that of a backward operation, or the share that a mask keeps.
    """

    shape: Shape
    operator: Operator
    block: str
    at: tuple[Combination, ...] = ()
    sample: int = 0
    name: str = ""
    step: Number = 0

    @property
    def is_gradient(self) -> bool:
        """Whether it evaluates f, or a sample of it, at its points."""
        return self.operator == F and self.shape in (Shape.FORWARD, Shape.DRAWN)


def reading(name: str, slot: Slot) -> Operation:
    return Operation(Shape.FORWARD, STATE, slot.block, name=name)


class Store(NamedTuple):
    """The sample's row of a table gets `entry`, its gradient at `at` less the shift. Sample 0 stands for every row."""

    sample: int
    at: tuple[Combination, ...]
    entry: Combination


class Path(NamedTuple):
    """`coins` holds each coin's chance of heads, and how it fell. `samples` counts its draws."""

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
    def draws(self) -> int:
        """The most that a step makes."""
        return max(path.samples for path in self.paths)

    @property
    def samples(self) -> int:
        """The most draws in a step that are of components."""
        drawn = ({o.sample for o in path.operations if o.operator in (F, TABLE, COMPONENT)} for path in self.paths)
        return max(len(times - {0}) for times in drawn)

    @property
    def has_nodes(self) -> bool:
        spreads = any(o.operator.spreads for path in self.paths for o in path.operations)
        return spreads or any(slot.each for slot in self.state.values())

    @property
    def is_random(self) -> bool:
        return bool(self.draws or self.paths[1:])

    def uses(self, operator: Operator, shape: Shape | None = None) -> bool:
        return any(o.operator == operator and shape in (None, o.shape) for path in self.paths for o in path.operations)

    @property
    def iterates(self) -> dict[str, str]:
        """The first point of each block, with x before y."""
        first = {slot.block: name for name, slot in reversed(list(self.state.items())) if slot.kind == Point.kind}
        return dict(sorted(first.items()))

    @property
    def start(self) -> Path:
        """Gives all the state with which a run begins, from the iterates."""
        return self._beginning(afresh=True)

    @property
    def renewal(self) -> Path:
        """Begins an epoch: each snapshot moves to its point, and each estimate to the gradient."""
        return self._beginning(afresh=False)

    def _beginning(self, afresh: bool) -> Path:
        operations: dict[Operation, int] = {}

        def output(operation: Operation, times: int = 1) -> Combination:
            return ((operations.setdefault(operation, len(operations)), times),)

        def piece(name: str, times: int = 1) -> Combination:
            return output(reading(name, self.state[name]), times)

        def shared(name: str, times: int = 1) -> Combination:
            """All nodes begin at one point."""
            is_family = self.state[name].each
            return (
                output(Operation(Shape.FORWARD, MEAN, "x", (piece(name),)), times) if is_family else piece(name, times)
            )

        iterates, result, stores = self.iterates, {}, {}
        at = tuple(map(shared, iterates.values()))
        for name, slot in self.state.items():
            if slot.kind == Estimate.kind:
                result[name] = output(Operation(Shape.FORWARD, NODES if slot.each else F, slot.block, at))
                if slot.mean_zero:
                    result[name] += output(Operation(Shape.FORWARD, MEAN, "x", (result[name],)), -1)
            elif afresh and slot.is_table:
                stores[name] = Store(0, at, ())
            elif afresh:
                result[name] = shared(iterates[slot.block], 0 if slot.kind == Direction.kind else 1)
            elif slot.source:
                result[name] = piece(slot.source)
        return Path((), 1, 0, tuple(operations), result, stores)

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


class Replay(Generic[V]):
    """The vectors of one path on any oracle, each worked out when it is first asked for."""

    def __init__(
        self, path: Path, f: Proximal[V], state: Mapping[str, V | Stored[V]], samples: Sequence[Gradients[V]] = ()
    ) -> None:
        self._path, self._f, self._state, self._samples = path, f, state, samples
        self._outputs: dict[int, V] = {}

    def changed(self, filled: Callable[..., Stored[V]] | None = None) -> dict[str, V | Stored[V]]:
        """Perform every operation, in order, and return the state that the path changes.

        For the start of a run, `filled(name, at)` makes a table of the gradients at those points.
        """
        operations = self._path.operations
        for index in range(len(operations)):
            self.output(index)
        blocks = {operation.name: operation.block for operation in operations if operation.operator == STATE}
        changed: dict[str, V | Stored[V]] = {n: self.vector(c, blocks.get(n)) for n, c in self._path.result.items()}
        for name, (sample, at, _) in self._path.stores.items():
            if sample:
                changed[name] = self._table(name).store(self._samples[sample - 1], *self.points(at))
            elif filled:
                changed[name] = filled(name, self.points(at))
        return changed

    def vector(self, parts: Combination, block: str | None) -> V:
        """Only an empty combination needs its block."""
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
        shape, operator, block, at, sample, name, step = operation
        match shape:
            case Shape.FORWARD if operator == STATE:
                return cast(V, self._state[name])
            case Shape.FORWARD:
                return (
                    self._table(name).mean() if operator == TABLE else self._f.apply(operator, block, self.points(at))
                )
            case Shape.DRAWN if operator in MASKS.values():
                return self._samples[sample - 1].masked(operator, self.vector(at[0], block), step)
            case Shape.DRAWN:
                fi = self._samples[sample - 1]
                return self._table(name)[fi] if operator == TABLE else fi.apply(operator, block, self.points(at))
            case Shape.BACKWARD:
                oracle = self._samples[sample - 1] if sample else self._f
                return oracle.backward(operator, block, self.vector(at[0], block), step)
        raise unsupported(operator, shape)

    def _table(self, name: str) -> Stored[V]:
        return cast(Stored[V], self._state[name])
