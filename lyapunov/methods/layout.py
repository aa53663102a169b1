"""What a method's declarations say, as plain data, for code that runs it on numbers and needs no algebra."""

from __future__ import annotations

from dataclasses import dataclass

from ..kernel.errors import InputError
from ..kernel.method import Direction, Epochs, GrowingEpochs, Method, Point, Snapshot, Step, Steps, Table

__all__ = ["InputError", "Layout", "Method", "Slot", "layout_of"]
STATE_KINDS = {Point: "point", Direction: "direction", Snapshot: "snapshot", Table: "table"}
LOOP_KINDS = {Steps: "steps", Epochs: "epochs", GrowingEpochs: "growing-epochs"}


@dataclass(frozen=True)
class Slot:
    """One piece of state. A snapshot copies the point `source`; a table's `shift` names a parameter."""

    kind: str
    block: str
    source: str | None = None
    shift: str | None = None


@dataclass(frozen=True)
class Layout:
    state: dict[str, Slot]
    step_sizes: tuple[str, ...]
    loop: str
    restart: bool


def layout_of(method: Method) -> Layout:
    state = {
        name: Slot(STATE_KINDS[type(kind)], method.block(name), getattr(kind, "of", None), getattr(kind, "shift", None))
        for name, kind in method.state.items()
    }
    step_sizes = tuple(name for name, kind in method.parameters.items() if isinstance(kind, Step))
    return Layout(state, step_sizes, LOOP_KINDS[type(method.loop)], getattr(method.loop, "restart", False))
