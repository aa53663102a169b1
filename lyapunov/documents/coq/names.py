"""Users' names in Coq source. The file is written with markers, and a name goes in only if it can mean nothing else."""

from __future__ import annotations

import re

from .declarations import identifiers

_MARKER = re.compile(r"\buser_name_(\d+)_")
_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")
_KEYWORDS = {
    *("as", "at", "by", "cofix", "else", "end", "exists", "exists2", "fix", "for", "forall", "fun", "if", "in", "let"),
    *("match", "mod", "return", "then", "using", "where", "with", "struct", "IF", "lazymatch", "multimatch"),
    *("zero", "coin"),
}
# The file binds these only where it reads no piece of state by its name.
_SHAREABLE = {"x", "y", "u", "v", "w"}


class Names:
    def __init__(self) -> None:
        self._names: list[str] = []
        self._state: set[str] = set()

    def marker(self, name: str, of_state: bool = False) -> str:
        self._names.append(name)
        if of_state:
            self._state.add(name)
        return f"user_name_{len(self._names) - 1}_"

    def filled(self, *sources: str) -> list[str]:
        """The sources with each marker replaced."""
        taken = _KEYWORDS | identifiers("\n".join(sources)) - (_SHAREABLE & self._state)
        spellings = []
        for place, name in enumerate(self._names):
            spelling = name if _PLAIN.fullmatch(name) else f"name{place + 1}"
            if spelling[0].isupper() and len(spelling) > 2:  # like Coq's commands
                spelling += "'"
            while spelling in taken:
                spelling += "'"
            taken.add(spelling)
            spellings.append(spelling)
        return [_MARKER.sub(lambda match: spellings[int(match[1])], source) for source in sources]


def in_comment(name: str) -> str:
    """Text that can neither close a comment nor open a string."""
    return re.sub(r"[^A-Za-z0-9 +_.-]", "?", name)[:60]
