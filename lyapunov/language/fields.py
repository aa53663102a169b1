"""The parts of a saved file, each checked as it is read."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar

from .errors import InputError

T = TypeVar("T")
_KINDS = {dict: "an object", list: "a list", str: "a string", int: "an integer"}


@dataclass(frozen=True)
class Fields:
    """One JSON object. `subject` is what the file should be, such as "certificate"."""

    content: object
    subject: str

    def __contains__(self, name: str) -> bool:
        return isinstance(self.content, dict) and name in self.content

    def get(self, name: str, kind: type[T]) -> T:
        value = self.content.get(name) if isinstance(self.content, dict) else None
        if not isinstance(value, kind) or isinstance(value, bool):
            raise InputError(f"the {self.subject} is malformed: {name!r} is missing or is not {_KINDS[kind]}")
        return value

    def part(self, name: str) -> Fields:
        return Fields(self.get(name, dict), self.subject)

    def parts(self, name: str) -> list[Fields]:
        return [Fields(item, self.subject) for item in self.get(name, list)]

    def numbers(self, name: str, read: Callable[[object, str], T], skipped: Collection[str] = ()) -> dict[str, T]:
        """An object of exact numbers. A JSON float is refused, since its digits may not be the ones that were meant."""
        found = {key: value for key, value in self.get(name, dict).items() if key not in skipped}
        for key, value in found.items():
            if type(value) not in (str, int):
                raise InputError(f'{key!r} in {name} must be exact: an integer, or a string such as "0.1" or "1/10"')
        return {key: read(value, key if key.isprintable() else repr(key)) for key, value in found.items()}
