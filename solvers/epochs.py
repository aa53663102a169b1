"""The outer loops, and what each does to a method's state when an epoch ends."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from lyapunov.language.step import Slot

from .description import Draw, Machine, Vector


class OuterLoop(NamedTuple):
    length: str | None = None  # the parameter that gives the number of steps in the first epoch
    restarts: bool = False  # whether the parameter T asks for restarts
    averages: bool = False  # whether the next snapshot is the mean of the new iterates, and not the last of them
    grows: bool = False
    starts_afresh: bool = False  # whether all state begins again at that mean


OUTER_LOOPS = {
    "steps": OuterLoop(),
    "epochs": OuterLoop("N", restarts=True),
    "growing-epochs": OuterLoop("m0", averages=True, grows=True),
    "averaged-epochs": OuterLoop("N", averages=True, starts_afresh=True),
}


def of_kind(slots: Mapping[str, Slot], kind: str) -> dict[str, Slot]:
    return {name: slot for name, slot in slots.items() if slot.kind == kind}


def iterates(slots: Mapping[str, Slot]) -> dict[str, str]:
    """The name of each block's first point, with x before y."""
    first: dict[str, str] = {}
    for name, slot in of_kind(slots, "point").items():
        first.setdefault(slot.block, name)
    return dict(sorted(first.items()))


def sources(slots: Mapping[str, Slot]) -> dict[str, str]:
    """The point that each snapshot follows."""
    return {name: slot.source for name, slot in of_kind(slots, "snapshot").items() if slot.source}


def averaged(slots: Mapping[str, Slot], loop: OuterLoop) -> list[str]:
    """The points whose mean over an epoch is needed."""
    return sorted({*iterates(slots).values(), *sources(slots).values()}) if loop.averages else []


def reset(slots: Mapping[str, Slot], machine: Machine[Vector, Draw], moved: Mapping[str, Vector]) -> dict[str, Vector]:
    """What changes when the given state moves, snapshots join their points and estimates become exact."""

    def now(name: str) -> Vector:
        return moved[name] if name in moved else machine.state(name)

    point = tuple(map(now, iterates(slots).values()))
    snapshots = {name: now(source) for name, source in sources(slots).items()}
    estimates = {name: machine.gradient(slot.block, point) for name, slot in of_kind(slots, "estimate").items()}
    return {**moved, **snapshots, **estimates}


def end_epoch(
    slots: Mapping[str, Slot], loop: OuterLoop, machine: Machine[Vector, Draw], means: Mapping[str, Vector]
) -> dict[str, Vector]:
    """What changes between two epochs. `means` has the mean over the epoch of each point that is `averaged`."""
    if loop.starts_afresh:
        start = {block: means[name] for block, name in iterates(slots).items()}
        points = {name: start[slot.block] for name, slot in of_kind(slots, "point").items()}
        directions = {name: machine.zero(slot.block) for name, slot in of_kind(slots, "direction").items()}
        return reset(slots, machine, points | directions)
    changed = reset(slots, machine, {})
    if loop.averages:
        changed |= {name: means[source] for name, source in sources(slots).items()}
    return changed
