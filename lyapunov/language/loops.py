"""The outer loops that a method can declare, each with the state that it can carry."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from .declarations import Estimate, Snapshot, Table

if TYPE_CHECKING:
    from .method import Method


class Loop:
    name: ClassVar[str]

    def objections(self, method: Method) -> Iterator[str]:
        """Why this loop cannot run that method."""
        raise NotImplementedError


@dataclass(frozen=True)
class Steps(Loop):
    """Repeat the update."""

    name = "steps"

    def objections(self, method: Method) -> Iterator[str]:
        if method.snapshots:
            yield "a Snapshot needs a loop with epochs, such as loop=Epochs()"


@dataclass(frozen=True)
class Epochs(Loop):
    """Epochs of N steps. Before each, the snapshots move to the last iterate, and the estimates to its gradient.

    With `restart`, every T epochs the method may start again from one of the N·T points at which a step began.
    """

    restart: bool = False
    name = "epochs"

    def objections(self, method: Method) -> Iterator[str]:
        renewed = method.named(Snapshot, Estimate)
        if not isinstance(self.restart, bool):
            yield f"`restart` must be a bool, True or False, and not {self.restart!r}; pin T for its length"
        if not renewed:
            yield "Epochs() needs a Snapshot or an Estimate, which each epoch renews"
        if method.named(Table):
            yield "a Table is for loop=Steps()"
        if self.restart and len(method.state) != len(renewed) + len(method.iterates):
            yield "a restart keeps one Point per block, with snapshots and estimates, and no other state"


class _MeanSnapshot(Loop):
    def objections(self, method: Method) -> Iterator[str]:
        of_the_iterate = list(method.snapshots.values()) == list(method.iterates.values()) and not method.minimax
        if not of_the_iterate or method.quantity != "gap":
            yield f"{type(self).__name__} bounds the gap of a minimisation, with one Snapshot, of the first Point"
        if method.named(Table, Estimate):
            yield f"{type(self).__name__} takes no Table and no Estimate"


@dataclass(frozen=True)
class GrowingEpochs(_MeanSnapshot):
    """Epochs that lengthen by `growth`. The next snapshot is the mean of the new iterates; the iterate carries on."""

    name = "growing-epochs"


@dataclass(frozen=True)
class AveragedEpochs(_MeanSnapshot):
    """Epochs of N steps. Each starts the method afresh from the mean of the N new iterates of the one before."""

    name = "averaged-epochs"
