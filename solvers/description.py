"""Follows the description of a step, which is the one that `lyapunov` proves its theorems about.

Its numbers are floats, or tuples of the coefficients of 1, t, t², …, where t is the scale of diminishing steps.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from lyapunov.language.loops import AveragedEpochs, Loop
from lyapunov.language.oracle import AT_EACH_NODE, GOSSIP, MASKS, MEAN, NODES, STATE, TABLE, F, H, Oracle, Role, Shape
from lyapunov.language.step import Combination, Path, Replay, StepDescription, V

from .errors import InputError
from .problems.base import Array

OF_A_NETWORK = (NODES, MEAN, GOSSIP, *AT_EACH_NODE, *AT_EACH_NODE.values(), *MASKS.values())
RUNNABLE = {
    Shape.FORWARD: (STATE, F, TABLE, *OF_A_NETWORK),
    Shape.DRAWN: (F, TABLE, *OF_A_NETWORK),
    Shape.BACKWARD: (H,),
}
# Vectors and tables. Only the method knows which name is which.
State = dict[str, Any]


def require_runnable(step: StepDescription, name: str) -> None:
    for shape, operator, *_ in (operation for path in step.paths for operation in path.operations):
        is_part = operator not in (F, H) and operator.value and operator.role is Role.TERM
        if operator not in RUNNABLE.get(shape, ()) and not is_part:
            raise InputError(f"{name} cannot be run: the solvers have no {shape.value} operation of {operator.symbol}")


def needs_network(step: StepDescription) -> bool:
    return step.has_nodes or any(map(step.uses, OF_A_NETWORK))


def value_at(number: Any, scale: Any = 1) -> Any:
    return polyval(scale, number) if isinstance(number, tuple) else float(number)


def choose(step: StepDescription, coins: np.random.Generator, scales: Array) -> Array:
    """The index of the path of a step at each scale. Every step flips as many coins, so all can be drawn at once."""
    flips = coins.random((len(scales), max(len(path.coins) for path in step.paths)))
    chosen = np.zeros(len(scales), dtype=np.int64)
    for index, path in enumerate(step.paths[1:], start=1):
        fell = [(flips[:, j] < value_at(chance, scales)) == heads for j, (chance, heads) in enumerate(path.coins)]
        chosen[np.all(fell, axis=0)] = index
    return chosen


class _SharingReplay(Replay[V]):
    """Equal combinations give one object, and an unchanged vector stays the same object.

    So an oracle can tell by identity when it already has a gradient.
    """

    @cached_property
    def _vectors(self) -> dict[tuple[Combination, str | None], V]:
        return {}

    def vector(self, parts: Combination, block: str | None) -> V:
        if len(parts) == 1 and parts[0][1] == 1:
            return self.output(parts[0][0])
        if (parts, block) not in self._vectors:
            self._vectors[parts, block] = super().vector(parts, block)
        return self._vectors[parts, block]


def follow(path: Path, f: Oracle[V], state: State) -> State:
    """Take one step along a path, and return the state that changes."""
    return _SharingReplay(path, f, state, [f.sample() for _ in range(path.samples)]).changed()


def end_epoch(step: StepDescription, loop: Loop, f: Oracle[V], state: State, means: Mapping[str, V]) -> State:
    """What changes between two epochs. Where the loop averages, `means` has the means of the points over the epoch."""
    if isinstance(loop, AveragedEpochs):
        return Replay(step.start, f, means).changed()
    snapshots = {name: means[slot.source] for name, slot in step.state.items() if slot.source and means}
    return follow(step.renewal, f, state) | snapshots
