"""Runs an update on symbolic vectors, once for each outcome of its coin flips."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .algebra import Atom, Value, Vector
from .domains import Domain, Number, Rationals, exact
from .errors import InputError
from .method import Direction, Method, Snapshot, Table
from .oracles import Analysis, Component, Gradients, Space, StoredGradients

SAMPLE_NAMES = "ijklmr"
MAX_COINS = 3
MAX_ATOMS = 80


@dataclass(frozen=True)
class Outcome:
    probability: Number
    state: dict[str, Any]
    sampled_calls: int
    full_calls: list[tuple[str, tuple[Vector, ...]]]


class _Oracle(Gradients):
    """What an update may use. It follows the given coin flips, and then heads."""

    def __init__(self, space: Space, domain: Domain, flips: tuple[bool, ...]) -> None:
        self._space, self._domain, self._flips = space, domain, flips
        self._coins: list[Number] = []
        self._draws = 0
        self._sampled_calls: set[Any] = set()
        self._full_calls: dict[Any, tuple[str, tuple[Vector, ...]]] = {}

    def _gradient(self, block: str, at: tuple[Vector, ...]) -> Vector:
        gradient = self._space.gradient(block, at)
        self._full_calls[gradient.key] = (block, at)
        return gradient

    def _draw(self) -> int:
        self._draws += 1
        if self._draws >= len(SAMPLE_NAMES):
            raise InputError(f"a step may draw at most {len(SAMPLE_NAMES) - 1} samples; use `batch` for more")
        return self._draws

    def sample(self) -> Component:
        return Component(self._space, self._draw, self._sampled_calls)

    def coin(self, p: Number) -> bool:
        if not (self._domain.is_nonnegative(exact(p)) and self._domain.is_nonnegative(1 - p)):
            raise InputError("a coin needs a probability between 0 and 1")
        if len(self._coins) == MAX_COINS:
            raise InputError(f"a step may flip at most {MAX_COINS} coins")
        heads = len(self._coins) >= len(self._flips) or self._flips[len(self._coins)]
        self._coins.append(p if heads else 1 - p)
        return heads


def call(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call a user's function. Whatever goes wrong is reported at its own line."""
    try:
        return function(*args, **kwargs)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        cause = str(error) if isinstance(error, InputError) else f"the kernel cannot express this ({error})"
        own = [frame for frame in frames if frame.filename == frames[0].filename]
        place = f"{own[-1].filename}, line {own[-1].lineno}: `{own[-1].line}`: " if own else ""
        raise InputError(place + cause) from error


class Trace:
    """One step of a method from an arbitrary state. `values` holds its parameters, and `n` and `batch` if needed."""

    def __init__(self, method: Method, values: Mapping[str, Number], domain: Domain | None = None) -> None:
        self.method, self.values = method, values
        self.space = Space(tuple(method.iterates), values.get("batch", 1))
        self.f = Analysis(self.space)
        self.state = {name: self._unknown(name) for name in method.state}
        self.outcomes = [o for o in self._outcomes(domain or Rationals(), ()) if o.probability != 0]
        if len(self.space.atoms) > MAX_ATOMS:
            raise InputError(f"a step of {method.name} has more than {MAX_ATOMS} independent vectors")
        self._labels: dict[Any, str] = {}
        self.points: dict[str, Vector] = {}
        for block, vector in self.space.optimum.items():
            self._name(vector, f"{block}*", "")
        for state, mark in [(self.state, ""), *((o.state, "+") for o in self.outcomes)]:
            for name, vector in state.items():
                if isinstance(vector, Vector):
                    self._name(vector, name + mark, mark)
        self.label_all()

    def _unknown(self, name: str, filled_at: Vector | None = None) -> Any:
        kind, block = self.method.state[name], self.method.block(name)
        if isinstance(kind, Table):
            if "n" not in self.values:
                raise InputError(f"{self.method.name} needs the number of components: give --n")
            shift = self.values[kind.shift] if kind.shift else 0
            return StoredGradients(self.space, name, self.values["n"], shift, filled_at)
        offset = self.space.atom("state", block, name=name)
        return offset if isinstance(kind, Direction) else self.space.optimum[block] + offset

    def _outcomes(self, domain: Domain, flips: tuple[bool, ...]) -> Iterator[Outcome]:
        f = _Oracle(self.space, domain, flips)
        changed = call(self.method.update, f, **self.state, **{p: self.values[p] for p in self.method.parameters})
        self._check(changed)
        probability: Number = Fraction(1)
        for chance in f._coins:
            probability *= chance
        yield Outcome(probability, self.state | changed, len(f._sampled_calls), list(f._full_calls.values()))
        for heads in range(len(f._coins) - len(flips)):
            yield from self._outcomes(domain, (*flips, *[True] * heads, False))

    def _check(self, changed: Any) -> None:
        where = f"the update of {self.method.name}"
        if not isinstance(changed, dict):
            raise InputError(f'{where} must return a dict of the state that changed, such as {{"x": x}}')
        for name, new in changed.items():
            if name not in self.state or isinstance(self.method.state[name], Snapshot):
                raise InputError(f"{where} returns `{name}`, which is not a Point, Direction or Table of its own")
            old = self.state[name]
            marks = ("block", "_name")
            if type(new) is not type(old) or any(getattr(new, m, None) != getattr(old, m, None) for m in marks):
                raise InputError(f"{where} returns another kind of thing for `{name}` than it was given")

    @property
    def samples(self) -> bool:
        return any(atom.centred for atom in self.space.atoms.values())

    def reset(self) -> dict[str, Any]:
        """The state with each snapshot moved to its point."""
        return self.state | {name: self.state[source] for name, source in self.method.snapshots.items()}

    def start(self) -> dict[str, Any]:
        """The state with which a run from the current iterate begins."""
        state: dict[str, Any] = {}
        for name, kind in self.method.state.items():
            point = self.state[self.method.iterates[self.method.block(name)]]
            if isinstance(kind, Table):
                state[name] = self._unknown(name, filled_at=point)
            else:
                state[name] = point * 0 if isinstance(kind, Direction) else point
        return state

    def _name(self, vector: Vector, label: str, mark: str) -> str:
        if vector.key not in self._labels:
            while label in self.points:
                label += mark
            self._labels[vector.key], self.points[label] = label, vector
        return self._labels[vector.key]

    def label_all(self) -> None:
        for at in [*(atom.at for atom in self.space.atoms.values()), *(v.at for v in self.space.values.values())]:
            for vector in at:
                self.label(vector)

    def label(self, vector: Vector) -> str:
        """A stable name: x, x* or x+, and x', x'' for other points in the order visited."""
        return self._name(vector, vector.block + "'", "'")

    def describe(self, item: Atom | Value) -> str:
        at = ", ".join(self.label(v) for v in item.at)
        if isinstance(item, Value):
            return {"gap": f"Δ({at})", "primal-gap": f"A({at})", "dual-gap": f"B({at})", "one": "1"}[item.kind]
        nabla = "∇" + (item.block + " " if self.method.minimax else "")
        if item.kind == "state":
            return item.name if isinstance(self.method.state[item.name], Direction) else f"{item.name} − {item.block}*"
        sample = SAMPLE_NAMES[item.time - 1]
        return {
            "optimum": f"{item.block}*",
            "gradient": f"{nabla}f({at})",
            "primal-gradient": f"∇g({at})",
            "noise": f"{nabla}(f_{sample} − f)({at})",
            "table-mean": f"mean({item.name})",
            "table-noise": f"{item.name}[{sample}] − mean({item.name})",
        }[item.kind]
