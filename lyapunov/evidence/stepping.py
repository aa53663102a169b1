"""Runs a method's own update on a function, once for each outcome of its samples and coins."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any

from ..methods.layout import Layout, Method, layout_of
from .functions import Gradients, Mixture, Quadratic
from .matrices import Array

State = dict[str, Any]
Vectors = dict[str, Array]
Outcomes = list[tuple[Fraction, State]]


@dataclass(frozen=True)
class Table:
    """Stored gradients, as (kind of component, how many, their entry). Components of a kind begin with one entry."""

    f: Quadratic
    shift: Fraction | int
    rows: tuple[tuple[int, int, Array], ...]

    def entry(self, kind: int, x: Array) -> Array:
        return self.f.components[kind].grad(x) - self.shift * x

    def __getitem__(self, fi: Mixture) -> Array:
        return self.rows[self.f.components.index(fi)][2]

    def store(self, fi: Mixture, x: Array) -> Table:
        """Only the one component that was drawn changes, however many others are like it."""
        drawn = self.f.components.index(fi)
        kept = tuple((kind, count - (kind == drawn), entry) for kind, count, entry in self.rows)
        return replace(self, rows=(*kept, (drawn, 1, self.entry(drawn, x))))

    def mean(self) -> Array:
        return sum(count * entry for _, count, entry in self.rows) / sum(self.f.counts)

    def mean_of(self, wanted: int) -> Array:
        return sum(count * entry for kind, count, entry in self.rows if kind == wanted) / self.f.counts[wanted]

    def spread(self) -> Any:
        excesses = [(count, entry - self.entry(kind, self.f.optimum)) for kind, count, entry in self.rows]
        return sum(count * (excess @ excess) for count, excess in excesses) / sum(self.f.counts)


class _Oracle(Gradients):
    """Follows `path`, then takes the first branch, and notes the chances at each fork."""

    def __init__(self, run: Run, path: tuple[int, ...]) -> None:
        self._run, self._path = run, path
        self.forks: list[tuple[int, list[Fraction]]] = []

    def gradient(self, block: int, at: Sequence[Array]) -> Array:
        return self._run.f.gradient(block, at)

    def _branch(self, options: Sequence[tuple[Fraction, Any]]) -> Any:
        options = [option for option in options if option[0]]
        taken = self._path[len(self.forks)] if len(self.forks) < len(self._path) else 0
        self.forks.append((taken, [chance for chance, _ in options]))
        return options[taken][1]

    def sample(self) -> Mixture:
        return self._branch(self._run.batches)

    def coin(self, p: Fraction) -> bool:
        return self._branch([(p, True), (1 - p, False)])


@dataclass(frozen=True)
class Run:
    """A method with its parameters, on one function."""

    method: Method
    parameters: Mapping[str, Any]
    f: Quadratic

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.method)

    @cached_property
    def batches(self) -> list[tuple[Fraction, Mixture]]:
        return self.f.batches(self.parameters.get("batch", 1))

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Each table, still empty."""
        shifts = {name: slot.shift for name, slot in self.layout.state.items() if slot.kind == "table"}
        return {name: Table(self.f, self.parameters[shift] if shift else 0, ()) for name, shift in shifts.items()}

    def step(self, state: State, scale: Fraction | int = 1) -> Outcomes:
        """One step, with its step sizes multiplied by `scale`."""
        arguments = {name: self.parameters[name] for name in self.method.parameters}
        arguments |= {name: arguments[name] * scale for name in self.layout.step_sizes}
        arguments |= {name: state[name] for name in self.method.state}
        return [(chance, state | changed) for chance, changed in self._outcomes(arguments, ())]

    def _outcomes(self, arguments: State, path: tuple[int, ...]) -> Iterator[tuple[Fraction, State]]:
        oracle = _Oracle(self, path)
        changed = self.method.update(oracle, **arguments)
        yield prod((chances[taken] for taken, chances in oracle.forks), start=Fraction(1)), changed
        for depth in range(len(path), len(oracle.forks)):
            for other in range(1, len(oracle.forks[depth][1])):
                yield from self._outcomes(arguments, (*path, *[0] * (depth - len(path)), other))

    def reset(self, state: State) -> State:
        """Move each snapshot to its point."""
        return state | {name: state[source] for name, source in self.method.snapshots.items()}

    def start(self, iterates: Vectors) -> State:
        """The state with which a run begins."""
        state = {}
        for name, slot in self.layout.state.items():
            point = iterates[self.method.iterates[slot.block]]
            if table := self.tables.get(name):
                state[name] = replace(
                    table, rows=tuple((i, m, table.entry(i, point)) for i, m in enumerate(self.f.counts))
                )
            else:
                state[name] = point * 0 if slot.kind == "direction" else point
        return state

    def at_rest(self) -> Vectors:
        return self.vectors(self.start(dict(zip(self.method.iterates.values(), self.f.optima, strict=True))))

    def vectors(self, state: State) -> Vectors:
        """The state as plain vectors. A table gives the mean entry of each kind of component."""
        kinds = range(len(self.f.counts))
        entries = {f"{name}[{i + 1}]": state[name].mean_of(i) for name in self.tables for i in kinds}
        return {name: value for name, value in state.items() if name not in self.tables} | entries

    def state(self, vectors: Vectors) -> State:
        state = dict(vectors)
        for name, table in self.tables.items():
            rows = tuple((i, count, state.pop(f"{name}[{i + 1}]")) for i, count in enumerate(self.f.counts))
            state[name] = replace(table, rows=rows)
        return state
