"""Runs an update on arrays of floats, and holds the result against its description. It can only refuse."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import cast

import numpy as np

from ..kernel.purity import definition
from ..kernel.recording import Script, Scripted, ScriptedTable, call_update, scripted_state
from ..language.errors import InputError
from ..language.method import Method
from ..language.numbers import Exact
from ..language.oracle import MEAN, Operator
from ..language.step import Combination, Operation, Path, Replay, StepDescription

SIZES = {"x": 5, "y": 3}
NODES = 4
TOLERANCE = 1e-7
Array = np.ndarray


class _Rows(np.ndarray):
    """A family, with a row for each node."""

    def mean(self) -> Array:  # type: ignore[override]
        return np.asarray(self).mean(axis=0)


class _Arrays(Script[Array]):
    """Each operation is a different smooth function, so that no two distinct calls agree by accident."""

    def output(self, operation: Operation, at: tuple[Array, ...] = ()) -> Array:
        is_family = self.gives_family(operation, at)
        if operation.operator == MEAN:
            return np.asarray(at[0]).mean(axis=0) if self.is_family(at[0]) else at[0]
        label = repr((operation.shape.value, operation.operator, operation.block, operation.sample, operation.name))
        arguments = np.concatenate([*map(np.ravel, at), np.array([1, operation.step])]).astype(float)
        random, size = np.random.default_rng(zlib.crc32(label.encode())), SIZES[operation.block]
        # arcsinh keeps relative errors small at any scale of the steps.
        result = np.arcsinh(random.normal(size=(*[NODES] * is_family, size, len(arguments))) @ arguments)
        return result.view(_Rows) if is_family else result

    def is_family(self, vector: object) -> bool:
        return isinstance(vector, _Rows)


def compare_on_arrays(
    method: Method, values: Mapping[str, Exact], operators: Collection[Operator], exact_step: StepDescription
) -> None:
    step = exact_step.map(float)
    numbers: dict[str, float | Fraction] = {name: float(values[name]) for name in method.parameters}
    numbers |= {name: Fraction(values[name]) for name in method.constants}
    numbers |= {name: cast(Fraction, values[name]) for name in method.counters}
    for path in step.paths:
        flips = tuple(heads for _, heads in path.coins)
        for at_start in (False, True):
            f, g = _Arrays(flips, operators), _Arrays(flips, operators)
            given = _state(f, step, values, at_start)
            ran = call_update(method, f, **given, **numbers)
            samples = [Scripted(g).sample() for _ in range(path.samples)]
            traced = Replay(path, Scripted(g), _state(g, step, values, at_start), samples)
            with np.errstate(all="ignore"):
                difference = _difference(step, path, traced, f, ran)
            if difference:
                raise InputError(
                    f"{definition(method.update)}on arrays, the update of {method.name} gives other {difference} "
                    "than it does when traced; it may only add vectors and scale them, whatever their type"
                )


def _state(
    f: _Arrays, step: StepDescription, values: Mapping[str, Exact], at_start: bool
) -> dict[str, Array | ScriptedTable[Array]]:
    """As a run starts, the points of a block are one array. At zero, even the smallest step shows in the result."""
    state = scripted_state(f, step.state, values)
    origins = {block: np.zeros(size) for block, size in SIZES.items()}
    for name, slot in step.state.items():
        if at_start and slot.is_position and not slot.each:
            state[name] = origins[slot.block]
    return state


def _difference(step: StepDescription, path: Path, traced: Replay[Array], f: _Arrays, ran: object) -> str | None:
    traced.changed()
    chances = [cast(float, chance) for chance, _ in path.coins]
    if len(f.coins) != len(chances) or not np.allclose([float(cast(float, p)) for p, _ in f.coins], chances, atol=0):
        return "coins"
    if not isinstance(ran, dict):
        return "results"
    vectors = {name: new for name, new in ran.items() if not isinstance(new, ScriptedTable)}
    stored = {name: new.stored for name, new in ran.items() if isinstance(new, ScriptedTable) and new.stored}
    if (vectors.keys(), stored.keys()) != (path.result.keys(), path.stores.keys()):
        return "results"
    found = {name: (vectors[name], parts) for name, parts in path.result.items()}
    found |= {name: (stored[name][2], store.entry) for name, store in path.stores.items()}
    wrong = [
        name for name, (array, parts) in found.items() if not _agrees(array, traced, parts, step.state[name].block)
    ]
    return f"values of `{wrong[0]}`" if wrong else None


def _agrees(array: object, traced: Replay[Array], parts: Combination, block: str) -> bool:
    if not isinstance(array, np.ndarray) or array.shape not in ((SIZES[block],), (NODES, SIZES[block])):
        return False
    size = sum(np.abs(np.asarray(traced.output(index) * coefficient)).max() for index, coefficient in parts) or 1
    return bool(np.abs(np.asarray(array.astype(float) - traced.vector(parts, block))).max() <= TOLERANCE * size)
