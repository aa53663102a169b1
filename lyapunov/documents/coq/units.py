"""The library: Coq files that compile on their own, and that an export joins into one."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from .declarations import identifiers

_REQUIRES = re.compile(r"^From Lyapunov Require Export ([\w ]+)\.\n+", re.MULTILINE)
_DECLARES = re.compile(r"^\s*(?:Definition|Fixpoint|Lemma|Theorem|Record|Inductive|Ltac) (\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    """A unit of `definitions` has no proofs, and may be part of what a reader must check."""

    name: str
    definitions: bool
    source: str

    @property
    def requires(self) -> list[str]:
        return " ".join(_REQUIRES.findall(self.source)).split()

    @property
    def body(self) -> str:
        return _REQUIRES.sub("", self.source)


@cache
def library() -> dict[str, Unit]:
    """Every unit, after those that it requires."""
    units = {
        file.stem: Unit(file.stem, file.parent.name == "definitions", file.read_text("utf-8"))
        for file in sorted(Path(__file__).parent.glob("library/*/*.v"))
    }
    order = TopologicalSorter({name: unit.requires for name, unit in units.items()}).static_order()
    return {name: units[name] for name in order}


def needed_by(source: str, among: Iterable[Unit]) -> list[Unit]:
    """The units that declare something that the source mentions, and those that they require."""
    words = identifiers(source)
    names = {unit.name for unit in among if words.intersection(_DECLARES.findall(unit.source))}
    for unit in reversed(library().values()):
        if unit.name in names:
            names.update(unit.requires)
    return [unit for unit in library().values() if unit.name in names]
