"""A function, a point and some numbers, and how they are saved."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any

import numpy as np

from ..certificates.numbers import write_number
from ..language.errors import InputError
from ..language.numbers import read_input, read_number
from .functions import FAMILIES, Quadratic, Wave
from .matrices import Array, Vector
from .stepping import Vectors

Numbers = Mapping[str, Any]
MAX_KINDS = 4
MAX_DIMENSION = 4


@dataclass(frozen=True)
class Case:
    function: Quadratic
    point: Vectors
    numbers: Numbers = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        f = self.function
        shape = {"family": f.family, "counts": list(f.counts), "x_size": f.x_size}
        return {
            "function": shape | as_json(arrays_of(f)),
            "point": as_json(self.point),
            "numbers": as_json(self.numbers),
        }


def arrays_of(f: Quadratic) -> dict[str, Array]:
    return {part.name: value for part in fields(f) if isinstance(value := getattr(f, part.name), np.ndarray)}


def as_json(item: Any) -> Any:
    if isinstance(item, Mapping):
        return {name: as_json(value) for name, value in item.items()}
    if isinstance(item, np.ndarray | tuple):
        return [as_json(entry) for entry in item]
    return write_number(item) if isinstance(item, Fraction) else item


def part_of(document: Any, name: str, kind: type) -> Any:
    if not isinstance(document, dict) or type(document.get(name)) is not kind:
        raise InputError(f"the counterexample is malformed: {name!r} is missing or is of the wrong type")
    return document[name]


def read_case(document: Any, like: Numbers) -> Case:
    """`like` holds numbers with the names and the types that the case must have."""
    point, numbers = part_of(document, "point", dict), part_of(document, "numbers", dict)
    if numbers.keys() != like.keys():
        raise InputError(f"the numbers of this counterexample must be {', '.join(like) or 'none'}")
    return Case(
        _read_function(part_of(document, "function", dict)),
        {name: _read_array(point, name, (len(part_of(point, name, list)),)).view(Vector) for name in point},
        {
            name: _count(numbers[name], name) if type(x) is int else read_input(numbers[name], name)
            for name, x in like.items()
        },
    )


def _count(value: Any, name: str) -> int:
    least = 0 if name == "k" else 1
    if type(value) is not int or not least <= value <= 10**100:
        raise InputError(f"{name} must be a whole number from {least} to 1e100")
    return value


def _read_function(document: dict[str, Any]) -> Quadratic:
    family = part_of(document, "family", str)
    if family not in FAMILIES:
        raise InputError(f"the family of the function must be one of {', '.join(FAMILIES)}")
    counts = tuple(_count(count, "a count") for count in part_of(document, "counts", list))
    kinds, size, x_size = len(counts), len(part_of(document, "centre", list)), part_of(document, "x_size", int)
    if not (1 <= kinds <= MAX_KINDS and 1 <= x_size <= size <= MAX_DIMENSION):
        raise InputError(f"a function has 1 to {MAX_KINDS} distinct components and 1 to {MAX_DIMENSION} coordinates")
    shapes = {"centre": (size,), "hessians": (kinds, size, size), "slopes": (kinds, size), "rows": (kinds, size)}
    shapes |= {"heights": (1 if family == Wave.family else kinds,), "offsets": (kinds,)}
    names = [part.name for part in fields(FAMILIES[family]) if part.name in shapes]
    return FAMILIES[family](counts, x_size, **{name: _read_array(document, name, shapes[name]) for name in names})


def _read_array(document: dict[str, Any], name: str, shape: tuple[int, ...]) -> Array:
    entries = np.array(part_of(document, name, list), dtype=object)
    if entries.shape != shape:
        raise InputError(f"the counterexample is malformed: {name!r} must have the shape {shape}")
    return np.frompyfunc(lambda entry: read_number(entry, f"each entry of {name!r}"), 1, 1)(entries)
