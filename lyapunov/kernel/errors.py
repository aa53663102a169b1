"""The two ways in which the toolkit says no."""

from typing import Any


class InputError(ValueError):
    """The question cannot be read: a bad number, file, option or method definition."""


class Rejected(Exception):
    """The question is well formed, but the claim is not shown."""

    def __init__(self, message: str, step: str | None = None, leftover: Any = None) -> None:
        super().__init__(f"{step}: {message}" if step else message)
        self.reason = message
        self.step = step
        self.leftover = leftover
