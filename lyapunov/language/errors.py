"""The two ways in which the toolkit says no."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The question cannot be read: a bad number, file, option or method definition."""


class Rejected(Exception):
    """The question is well formed, but the claim is not shown."""

    def __init__(self, message: str, step: str | None = None, leftover: object = None) -> None:
        super().__init__(f"{step}: {message}" if step else message)
        self.reason = message
        self.step = step
        self.leftover = leftover


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A remark to follow a mistyped name in a message, or nothing if no name is close."""
    by_lower_case = {other.lower(): other for other in known}
    close = get_close_matches(name.lower(), by_lower_case, n=1)
    return f" (did you mean {by_lower_case[close[0]]}?)" if close else ""
