"""Coq declarations that go into the file only if something there mentions them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from .syntax import Coefficient, Scalar

_COMMENT = re.compile(r"\(\*.*?\*\)", re.DOTALL)
_IDENTIFIER = re.compile(r"[A-Za-z_][\w']*", re.ASCII)


def without_comments(source: str) -> str:
    return _COMMENT.sub("", source)


def identifiers(source: str) -> set[str]:
    return set(_IDENTIFIER.findall(without_comments(source)))


@dataclass
class Declarations:
    """Each group maps a name to its source, in an order in which Coq can read them."""

    constants: dict[str, str] = field(default_factory=dict)
    fields: dict[str, str] = field(default_factory=dict)  # of the class Problem: what is given, and the hypotheses
    definitions: dict[str, str] = field(default_factory=dict)
    lemmas: dict[str, str] = field(default_factory=dict)
    unfolded: list[str] = field(default_factory=list)  # what arithmetic may look inside

    def constant(self, name: str, number: Scalar, remark: str = "") -> Coefficient:
        value = Coefficient.of(number)
        self.constants[name] = f"Definition {name} := {value.text.source}." + _remark(remark)
        self.unfolded.append(name)
        return value.named(name)

    def count(self, name: str, number: int, remark: str) -> None:
        self.constants[name] = f"Definition {name} := Z.to_nat {number}." + _remark(remark)

    def field(self, source: str, remark: str = "") -> None:
        self.fields[source.split()[0]] = (f"(* {remark} *)\n" if remark else "") + source

    def define(self, source: str, remark: str = "", unfolded: bool = False) -> None:
        name = source.split()[0]
        self.definitions[name] = (f"(* {remark} *)\n" if remark else "") + f"Definition {source}."
        if unfolded:
            self.unfolded.append(name)

    def abbreviate(self, source: str) -> None:
        """A definition that only the proof reads."""
        self.lemmas[source.split()[0]] = f"Definition {source}."

    def lemma(self, statement: str, proof: str) -> None:
        self.lemmas[statement.split()[0]] = f"Lemma {statement}.\nProof. {proof}. Qed."

    def mentioned(self, sources: Iterable[str]) -> set[str]:
        """The names that these sources need, directly or through one another."""
        known = self.constants | self.fields | self.definitions | self.lemmas
        found: set[str] = set()
        pending = list(sources)
        while pending:
            new = identifiers(pending.pop()) & known.keys() - found
            found |= new
            pending += [known[name] for name in new]
        return found


def _remark(text: str) -> str:
    return f"  (* {text} *)" if text else ""
