"""The numbers that say how much work a command does."""

from typing import Any

from ..language.errors import InputError, flag
from ..language.numbers import read_number

MAX_WORKERS = 1024


def read_count(value: Any, name: str, least: int, most: int) -> int:
    number = read_number(value, flag(name))
    if number.denominator != 1 or not least <= number <= most:
        raise InputError(f"{flag(name)} must be a whole number from {least} to {most}")
    return int(number)


def read_workers(workers: Any) -> int | None:
    """As in joblib, −1 is every core, and None leaves the choice to `joblib.parallel_config`."""
    return workers if workers in (None, -1) else read_count(workers, "workers", 1, MAX_WORKERS)
