"""How to read data. Each field is the command-line flag of the same name."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, fields

from ..errors import InputError

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "space": " ", "\\t": "\t"}


@dataclass(frozen=True)
class ReadOptions:
    """Columns are given by name, or by number from 1. None means that the reader finds out."""

    target: str | int | None = None  # By default the last column.
    drop: tuple[str | int, ...] = ()
    drop_missing: bool = False  # Drop the rows that have a missing cell.
    one_hot: bool = False  # Turn each text column into one 0/1 column per value.
    delimiter: str | None = None  # One character, or tab, semicolon, comma or space.
    decimal: str | None = None
    header: int | None = None  # The header's line number, or 0 if there is none.
    encoding: str | None = None  # By default UTF-8, with or without a byte-order mark.
    standardise: bool = True  # The flag is --no-standardise.

    def __post_init__(self) -> None:
        object.__setattr__(self, "drop", (self.drop,) if isinstance(self.drop, str | int) else tuple(self.drop or ()))
        if self.delimiter is not None and (len(self.separator or "") != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"--delimiter is one character, or tab, semicolon, comma or space, not {self.delimiter!r}")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is . or , and not {self.decimal!r}")
        if self.header is not None and (not isinstance(self.header, int) or self.header < 0):
            raise InputError(f"--header is the header's line number, or 0 if there is none, not {self.header!r}")

    @property
    def separator(self) -> str | None:
        return DELIMITERS.get(self.delimiter or "", self.delimiter)

    def flags(self) -> list[str]:
        """The command-line arguments that give these options."""
        words: list[str] = []
        for field in fields(self):
            value, flag = getattr(self, field.name), field.name.replace("_", "-")
            if value == field.default:
                continue
            if isinstance(field.default, bool):
                words.append(f"--{flag}" if value else f"--no-{flag}")
                continue
            for one in value if isinstance(value, tuple) else [value]:
                words += [f"--{flag}", str(one)]
        return words


class NeedsOptions(InputError):
    """The data can be read, but only with the options in `suggested`, or with others that the user prefers."""

    def __init__(self, cause: str, suggested: ReadOptions) -> None:
        super().__init__(cause, suggested)
        self.cause, self.suggested = cause, suggested

    def __str__(self) -> str:
        return f"{self.cause}. Run it with: {shlex.join(self.suggested.flags())}"
