"""A command as short lines of ASCII, which survive being copied from a PDF and still mean the same."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator

from ..blocks import Command

WIDTH = 76
# How many characters of a long word go on one line. Quoting makes them longer.
PIECE, ESCAPED_PIECE = 50, 6


def pasteable_lines(command: Command) -> list[str]:
    if command.python:
        # Inside its brackets, a call may break before any keyword.
        pieces = re.split(r"(?<=, )(?=\w+=)", command.text.encode("ascii", "backslashreplace").decode())
        return [line.rstrip() for line in _filled(pieces)]
    *continued, last = _filled(piece for word in shlex.split(command.text) for piece in _quoted(word))
    return [*(line + "\\" for line in continued), last.rstrip()]


def _quoted(word: str) -> Iterator[str]:
    """Pieces that a shell joins to this word, and then a space."""
    is_plain = word.isascii() and word.isprintable() and "  " not in word
    size, quote = (PIECE, shlex.quote) if is_plain else (ESCAPED_PIECE, _as_bytes)
    *first, last = (quote(word[start : start + size]) for start in range(0, max(len(word), 1), size))
    yield from (*first, last + " ")


def _as_bytes(text: str) -> str:
    return (
        "$'" + "".join(chr(b) if re.match(rb"[\w./-]", bytes([b])) else f"\\x{b:02x}" for b in os.fsencode(text)) + "'"
    )


def _filled(pieces: Iterable[str]) -> list[str]:
    lines = [""]
    for piece in pieces:
        if lines[-1] and len(lines[-1]) + len(piece) > WIDTH:
            lines.append("")
        lines[-1] += piece
    return lines
