"""Users' names in Coq source. The file is written with markers, and a name goes in only if it can mean nothing else."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...certificates.symbols import distinct, in_letters
from ...language.method import Method
from .declarations import identifiers

_MARKER = re.compile(r"\buser_name_(\d+)_")
_KEYWORDS = {
    *("as", "at", "by", "cofix", "else", "end", "exists", "exists2", "fix", "for", "forall", "fun", "if", "in", "let"),
    *("match", "mod", "return", "then", "using", "where", "with", "struct", "IF", "lazymatch", "multimatch"),
    # The audit looks for these by name.
    *("zero", "coin", "renew", "restart", "rows", "kappa", "gamma", "theta", "lower", "upper", "noise", "factor"),
    *("constant", "offset", "growth", "N", "T", "K", "k", "t"),
}
# The file binds these only where it reads no piece of state by its name.
_SHAREABLE = {"x", "y", "u", "v", "w", "h"}


class Names:
    """No name goes in as one of the `reserved`, which the certificate has its own use for."""

    def __init__(self, method: Method, reserved: Iterable[str]) -> None:
        self._names = [*method.state, *method.parameters]
        self._shared, self._reserved = _SHAREABLE & method.state.keys(), {*_KEYWORDS, *reserved}

    def marker(self, name: str) -> str:
        return f"user_name_{self._names.index(name)}_"

    def filled(self, *sources: str) -> list[str]:
        """The sources with each marker replaced."""
        taken = self._reserved | identifiers("\n".join(sources)) - self._shared
        symbols = distinct(self._names, _spelled, taken.__contains__)
        return [_MARKER.sub(lambda match: _spelled(symbols[self._names[int(match[1])]]), source) for source in sources]


def _spelled(name: str) -> str:
    """In ASCII. A long name with a capital could be one of Coq's commands."""
    letters = name if name.isascii() else in_letters(name)
    spelling = re.sub(r"^_|[^A-Za-z0-9_]", lambda found: f"u{ord(found[0]):x}", letters)
    return f"{spelling}_hat" if spelling[0].isupper() and len(spelling) > 2 and "_hat" not in spelling else spelling


def in_comment(name: str) -> str:
    """Text that can neither close a comment nor open a string."""
    return re.sub(r"[^A-Za-z0-9 +_.-]", "?", name)[:60]
