"""What a method's declarations say, as plain data."""

from __future__ import annotations

from dataclasses import dataclass

from ..language.method import Method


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
        name: Slot(kind.kind, method.block(name), getattr(kind, "of", None), getattr(kind, "shift", None))
        for name, kind in method.state.items()
    }
    return Layout(state, tuple(method.steps), method.loop.name, getattr(method.loop, "restart", False))
