"""One step of a method on symbolic vectors, from an arbitrary state, with a stable name for each point."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from ..language.errors import InputError
from ..language.method import Method
from ..language.numbers import Exact, Number
from ..language.oracle import F, Operator, Proximal, Stored
from ..language.step import Combination, Path, Replay, StepDescription, V
from .algebra import Vector
from .domains import POINT, Domain
from .recording import describe
from .space import Analysis, Points, Space
from .tables import StoredGradients

SAMPLE_NAMES = "ijklmr"
MAX_ATOMS = 80
State = dict[str, Vector | StoredGradients]


@dataclass(frozen=True)
class Outcome:
    probability: Number
    state: State


@dataclass(frozen=True)
class Lookahead:
    """A point, other than the state, at which the update takes a gradient, and which the state alone determines."""

    path: int
    operation: int
    block: str

    def at(self, step: StepDescription, f: Proximal[V], state: Mapping[str, V | Stored[V]]) -> V:
        path = step.paths[self.path]
        return Replay(path, f, state).vector(path.operations[self.operation].at["xy".index(self.block)], self.block)


class Trace:
    """`values` holds the parameters, and whichever of `L`, `mu`, `n` and `batch` are known.

    Certificates store the labels: x* is the optimum, x+ the next x, and x', x'' are other points in the order visited.
    A lookahead x' is x'@+ at the next state, x'@~ once the snapshots have moved, and x'@0 at the start of a run.
    """

    def __init__(
        self, method: Method, values: Mapping[str, Number], domain: Domain = POINT, operators: Sequence[Operator] = (F,)
    ) -> None:
        self.method, self.values = method, values
        self.step = describe(method, values, operators, domain)
        self.space = Space(tuple(method.iterates), values.get("batch", 1), operators, domain)
        self.f = Analysis(self.space)
        self.state = self._arbitrary_state()
        replays = list(map(self.replay, self.step.paths))
        outcomes = [Outcome(path.probability, self._after(r)) for path, r in zip(self.step.paths, replays, strict=True)]
        self.outcomes = [outcome for outcome in outcomes if outcome.probability != 0]
        if len(self.space.atoms) > MAX_ATOMS:
            raise InputError(f"a step of {method.name} has more than {MAX_ATOMS} independent vectors")
        self._labels: dict[Hashable, str] = {}
        self.points: dict[str, Vector] = {}
        self.tables: dict[str, StoredGradients] = {}
        self._label_states()
        self.label_all()
        # A user's own terms may visit these points, and there they are labelled in the order visited.
        self.lookaheads = dict(self._lookaheads(replays)) if method.potential is None else {}
        self._label_lookaheads()

    def _arbitrary_state(self) -> State:
        """A position is the optimum plus an atom. Any other vector is its value at a fresh start plus one."""
        slots = {name: slot for name, slot in self.step.state.items() if not slot.is_table}
        atoms = {name: self.space.atom("state", slot.block, name=name) for name, slot in slots.items()}
        positions = {n: self.space.optimum[slot.block] + atoms[n] for n, slot in slots.items() if slot.is_position}
        fresh = Replay(self.step.start, self.f, positions).changed()
        vectors = {name: cast(Vector, fresh[name]) + atom for name, atom in atoms.items()} | positions
        return {name: vectors[name] if name in vectors else self._table(name) for name in self.step.state}

    def _table(self, name: str, filled_at: Points = ()) -> StoredGradients:
        return StoredGradients(self.space, name, self.step.state[name], cast(Exact, self.values["n"]), filled_at)

    def replay(self, path: Path) -> Replay[Vector]:
        return Replay(path, self.f, self.state, [self.f.component(time + 1) for time in range(path.samples)])

    def _after(self, replay: Replay[Vector]) -> State:
        return cast(State, self.state | replay.changed(self._table))

    def reset(self) -> State:
        """The state as an epoch begins."""
        return self._after(self.replay(self.step.renewal))

    def start(self) -> State:
        """The state with which a run from the current iterate begins."""
        return self._after(self.replay(self.step.start))

    def _label_states(self) -> None:
        for block, vector in self.space.optimum.items():
            self._name(vector, f"{block}*", "")
        for state, mark in [(self.state, ""), *((outcome.state, "+") for outcome in self.outcomes)]:
            for name, part in state.items():
                if isinstance(part, Vector):
                    self._name(part, name + mark, mark)
                elif part not in self.tables.values():
                    self.tables[_unused(name + mark, mark, self.tables)] = part

    def _lookaheads(self, replays: list[Replay[Vector]]) -> Iterator[tuple[str, Lookahead]]:
        for index, (path, replay) in enumerate(zip(self.step.paths, replays, strict=True)):
            for place, operation in enumerate(path.operations):
                for parts, block in zip(operation.at if operation.is_gradient else (), "xy", strict=False):
                    label = self.label(replay.vector(parts, block))
                    if label not in self.state and _precedes_draws(path, parts):
                        yield label, Lookahead(index, place, block)

    def _label_lookaheads(self) -> None:
        if self.lookaheads:
            states = [*((outcome.state, "+") for outcome in self.outcomes), (self.reset(), "~"), (self.start(), "0")]
            for state, mark in states:
                for label, ahead in self.lookaheads.items():
                    self._name(ahead.at(self.step, self.f, state), f"{label}@{mark}", mark)
            self.label_all()

    def _name(self, vector: Vector, label: str, mark: str) -> str:
        if vector.key not in self._labels:
            label = _unused(label, mark, self.points)
            self._labels[vector.key], self.points[label] = label, vector
        return self._labels[vector.key]

    def label_all(self) -> None:
        space = self.space
        for at in [*(atom.at for atom in space.atoms.values()), *(value.at for value in space.values.values())]:
            for vector in at:
                self.label(vector)
        for pair in space.pairs.values():
            self.label(pair.result)

    def label(self, vector: Vector) -> str:
        return self._name(vector, vector.block + "'", "'")


def _unused(label: str, mark: str, taken: Mapping[str, object]) -> str:
    while label in taken:
        label += mark
    return label


def _precedes_draws(path: Path, parts: Combination) -> bool:
    """Whether a combination can be worked out with no sample."""
    operations = [path.operations[index] for index, _ in parts]
    return all(not o.sample and all(_precedes_draws(path, at) for at in o.at) for o in operations)
