"""The outer loops that a method can declare."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Steps:
    """Repeat the update."""


@dataclass(frozen=True)
class Epochs:
    """Epochs of N steps. Before each, the snapshots move to the last iterate, and the estimates to its gradient.

    With `restart`, every T epochs the method may start again from one of the N·T points at which a step began.
    """

    restart: bool = False


@dataclass(frozen=True)
class GrowingEpochs:
    """Epochs that lengthen by `growth`. The next snapshot is the mean of the new iterates; the iterate carries on."""


@dataclass(frozen=True)
class AveragedEpochs:
    """Epochs of N steps. Each starts the method afresh from the mean of the N new iterates of the one before."""


Loop = Steps | Epochs | GrowingEpochs | AveragedEpochs
