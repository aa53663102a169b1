"""Runs a method's own update on a function, once for each outcome of its samples and coins."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any

from ..language.method import Method
from .functions import Gradients, Mixture, Quadratic
from .layout import Layout, layout_of
from .matrices import Array

State = dict[str, Any]
Vectors = dict[str, Array]
Outcomes = list[tuple[Fraction, State]]


@dataclass(frozen=True)
class Table:
    """Stored gradients, as (kind of component, how many, their mean entry).

    The entries of a kind are equal, unless `deviations` says how far the one that is drawn lies from their mean.
    """

    f: Quadratic
    shift: Fraction | int
    rows: tuple[tuple[int, int, Array], ...]
    deviations: Mapping[int, Array] = field(default_factory=dict)

    def entry(self, kind: int, x: Array) -> Array:
        return self.f.components[kind].grad(x) - self.shift * x

    def __getitem__(self, fi: Mixture) -> Array:
        kind = self.f.components.index(fi)
        return self.rows[kind][2] + self.deviations.get(kind, 0)

    def store(self, fi: Mixture, x: Array) -> Table:
        """Only the one component that was drawn changes, however many others are like it."""
        drawn = self.f.components.index(fi)
        rows = [*self.rows, (drawn, 1, self.entry(drawn, x))]
        _, count, mean = rows[drawn]
        rows[drawn] = (
            drawn,
            count - 1,
            mean - self.deviations[drawn] / (count - 1) if drawn in self.deviations else mean,
        )
        return replace(self, rows=tuple(rows))

    def scatter(self) -> Iterator[tuple[int, Fraction, Array]]:
        """After a step, the covariance of the entries of a kind is Σ weight·E[vvᵀ] over its (kind, weight, v)."""
        stored = {kind: entry for kind, _, entry in self.rows[len(self.f.counts) :]}
        for kind, deviation in self.deviations.items():
            m = self.f.counts[kind]
            if kind in stored:  # The scatter among the m − 1 that are kept, and that of the new entry from their mean.
                yield kind, Fraction(m - 2, m - 1), deviation
                yield kind, Fraction(m - 1, m * m), stored[kind] - self.rows[kind][2]
            else:
                yield kind, Fraction(1), deviation

    def mean(self) -> Array:
        return sum(count * entry for _, count, entry in self.rows) / sum(self.f.counts)

    def mean_of(self, wanted: int) -> Array:
        return sum(count * entry for kind, count, entry in self.rows if kind == wanted) / self.f.counts[wanted]

    def spread(self) -> Any:
        excesses = [(count, entry - self.entry(kind, self.f.optima[0])) for kind, count, entry in self.rows]
        return sum(count * (excess @ excess) for count, excess in excesses) / sum(self.f.counts)


def _deviation_name(table: str, kind: int) -> str:
    return f"{table}~{kind + 1}"


class _Oracle(Gradients):
    """Follows `path`, then takes the first branch, and notes the chances at each fork."""

    def __init__(self, run: Run, path: tuple[int, ...]) -> None:
        self._run, self._path = run, path
        self.forks: list[tuple[int, list[Fraction]]] = []
        self.draws = 0

    @property
    def chance(self) -> Fraction:
        return prod((chances[taken] for taken, chances in self.forks), start=Fraction(1))

    def gradient(self, block: int, at: Sequence[Array]) -> Array:
        return self._run.f.gradient(block, at)

    def _branch(self, options: Sequence[tuple[Fraction, Any]]) -> Any:
        options = [option for option in options if option[0]]
        taken = self._path[len(self.forks)] if len(self.forks) < len(self._path) else 0
        self.forks.append((taken, [chance for chance, _ in options]))
        return options[taken][1]

    def sample(self) -> Mixture:
        self.draws += 1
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
        return [(oracle.chance, state | changed) for oracle, changed in self._outcomes(arguments, ())]

    @cached_property
    def scattered(self) -> dict[int, str]:
        """The name of the deviation of each repeated kind. They describe one table and one draw, and no more."""
        if len(self.tables) != 1:
            return {}
        (name,), arguments = self.tables, {name: self.parameters[name] for name in self.method.parameters}
        if any(oracle.draws > 1 for oracle, _ in self._outcomes(arguments | self._start_at_optimum(), ())):
            return {}
        return {i: _deviation_name(name, i) for i, count in enumerate(self.f.counts) if count > 1}

    def _outcomes(self, arguments: State, path: tuple[int, ...]) -> Iterator[tuple[_Oracle, State]]:
        oracle = _Oracle(self, path)
        yield oracle, self.method.update(oracle, **arguments)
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

    def _start_at_optimum(self) -> State:
        return self.start(dict(zip(self.method.iterates.values(), self.f.optima, strict=True)))

    def at_rest(self) -> Vectors:
        return self.vectors(self._start_at_optimum())

    def vectors(self, state: State) -> Vectors:
        """The state as plain vectors. A table gives the mean entry of each kind of component."""
        kinds = range(len(self.f.counts))
        entries = {f"{name}[{i + 1}]": state[name].mean_of(i) for name in self.tables for i in kinds}
        return {name: value for name, value in state.items() if name not in self.tables} | entries

    def state(self, vectors: Vectors) -> State:
        state = dict(vectors)
        for name, table in self.tables.items():
            rows = tuple((i, count, state.pop(f"{name}[{i + 1}]")) for i, count in enumerate(self.f.counts))
            deviations = {i: state.pop(key) for i, _, _ in rows if (key := _deviation_name(name, i)) in state}
            state[name] = replace(table, rows=rows, deviations=deviations)
        return state
