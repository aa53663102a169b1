"""The identities that the kernel checked, printed so that each is exact as it stands."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

import sympy

from ...certificates.numbers import shorten
from ...classes.rules import Fact
from ...kernel.algebra import Atom, Vector
from ...kernel.prover import DEGREE, Identity, Squares
from ..blocks import Block, Display, Paragraph, paragraph
from ..printer.atoms import written_out
from ..printer.formulas import (
    DIGITS,
    LINE,
    LONGEST_EXACT,
    assignment,
    length,
    listed,
    relation,
    rounded,
    to_sympy,
    width,
)
from ..printer.oracle import PrintingOracle
from ..printer.sums import Sum

LONGEST_IN_SQUARE = 32  # digits; past that, squares tell a reader nothing


def slack_of(label: str) -> str:
    return rf"[\mathrm{{{label}}}]"


def slack_rule(sources: str) -> Paragraph:
    return paragraph(
        "The slack of an inequality is its larger side less its smaller side. We write each as a sum of squares, gaps "
        f"and the slacks of {sources}, with weights that are not negative."
    )


def facts_used(theorems: Iterable[Identity]) -> Iterator[Fact]:
    for theorem in theorems:
        yield from (name._replace(power=None) for name, multiplier in theorem.multipliers.items() if multiplier != 0)


class Identities:
    """`labels` names the facts. Squares are printed where their numbers are short, and otherwise described."""

    def __init__(self, f: PrintingOracle, theorems: Iterable[Identity], labels: Mapping[Fact, str]) -> None:
        self._f, self._labels = f, labels
        theorems = list(theorems)
        self._described = not all(map(_is_short, theorems))
        self._squares = [square for theorem in filter(_is_short, theorems) for square in _squares_of(theorem)]
        vectors = [square.vectors[0] for square in self._squares]
        too_wide = any(width(written_out(f, vector).tex) > 0.9 * LINE for vector in vectors)
        self._basis = _basis(vectors) if too_wide else {}

    def preamble(self) -> Iterator[Block]:
        yield slack_rule(f"facts, such as ${slack_of('F1')}$")
        if any(square.layer is not None for square in self._squares):
            yield paragraph(
                r"A vector is the sum of orthogonal parts: its mean before any draw, and the change in that mean at "
                r"each draw. $\Vert v\Vert_0$ is the norm of the first part, and $\Vert v\Vert_s$ that of the change "
                "at the $s$-th draw."
            )
        if self._basis:
            yield paragraph("The squares are made of")
            named = enumerate(self._basis.values(), 1)
            yield Display(listed([relation([f"e_{{{i}}}"], "=", written_out(self._f, v).pieces) for i, v in named]))
        if self._described:
            yield paragraph(
                "Where the squares need long fractions, they and the gaps are written $r$. The identity defines $r$, "
                r"and the kernel found its squares by an exact $LDL^{\top}$ factorisation. The option --short of "
                "certify gives up a little of the rate for a proof with small numbers."
            )

    def slack(self, theorem: Identity, left: str = r"\mathrm{slack}") -> Iterator[Block]:
        total = Sum()
        long: dict[str, Fraction] = {}
        for name, multiplier in theorem.multipliers.items():
            scale, fact = to_sympy(name.scale), name._replace(power=None)
            if length(multiplier) > LONGEST_EXACT and isinstance(multiplier, Fraction):
                symbol = f"nu{len(long) + 1}"
                long[symbol], multiplier = multiplier, sympy.Symbol(symbol)
            if multiplier != 0:
                total += Sum.of(slack_of(self._labels[fact])) * scale * multiplier
        if _is_short(theorem):
            total += self._remainder(theorem)
        else:
            total += Sum.of("r")
        yield Display([relation([left], "=", total.pieces)])
        if long:
            yield paragraph("These multipliers are too long to print, and the certificate has them in full:")
            yield Display(listed([[assignment(name, number)] for name, number in long.items()]))
        if not _is_short(theorem):
            yield paragraph(_description(theorem))

    def _remainder(self, remainder: Identity) -> Sum:
        total = sum((self._f.value(value) * coefficient for value, coefficient in remainder.values.items()), Sum())
        for square in _joined(remainder.squares):
            layer = "" if square.layer is None else f"_{{{square.layer}}}"
            total += self._vector(square.vectors[0]).norm(layer + "^{2}") * square.scale
        return total

    def _vector(self, vector: Vector) -> Sum:
        if not self._basis:
            return written_out(self._f, vector)
        return sum((Sum.of(f"e_{{{i}}}") * vector.terms.get(atom, 0) for i, atom in enumerate(self._basis, 1)), Sum())


def _squares_of(theorem: Identity) -> list[Squares[Vector]]:
    return _joined(theorem.squares)


def _is_short(theorem: Identity) -> bool:
    numbers = list(theorem.values.values())
    for square in _squares_of(theorem):
        numbers += [square.scale, *square.vectors[0].terms.values()]
    return all(length(number) <= LONGEST_IN_SQUARE for number in numbers)


def _joined(squares: Sequence[Squares[Vector]]) -> list[Squares[Vector]]:
    """Where the same square stands in each layer that its vector has, together they are its plain norm."""
    alike: dict[Hashable, list[Squares[Vector]]] = {}
    for square in squares:
        alike.setdefault((square.scale, square.vectors[0].key), []).append(square)
    joined = []
    for same in alike.values():
        vector = same[0].vectors[0]
        layers = {time for atom in vector.terms for time in ([atom.time] if atom.centred else range(atom.time + 1))}
        joined += [Squares(same[0].scale, [vector])] if layers == {square.layer for square in same} else same
    return joined


def _description(theorem: Identity) -> str:
    squares, gaps = _squares_of(theorem), len(theorem.values)
    weights = [square.scale for square in squares if isinstance(square.scale, int | Fraction)]
    least = (
        f" The weights of the squares are at least ${rounded(shorten(min(weights), DIGITS, -1))}$." if weights else ""
    )
    counts = [
        f"{count} {what}{'s' * (count > 1)}" for count, what in ((len(squares), "square"), (gaps, "gap")) if count
    ]
    ranged = (
        f" Each is multiplied by one of the Bernstein polynomials $t^j (1 - t)^{{{DEGREE} - j}}$, which are not "
        r"negative for $0 \le t \le 1$."
    )
    return (
        f"Here $r$ is a positive combination of {' and '.join(counts)}.{ranged * (len(weights) < len(squares))}{least}"
    )


def _basis(vectors: Sequence[Vector]) -> dict[Atom, Vector]:
    """The vectors to name, each under its first atom. Two atoms that occur only as their difference make one."""
    atoms = sorted({atom for vector in vectors for atom in vector.terms}, key=lambda atom: (atom.block, atom.index))
    basis: dict[Atom, Vector] = {}
    for atom in atoms:
        opposite = (a for a in basis if all(v.terms.get(a, 0) == -v.terms.get(atom, 0) for v in vectors))
        if first := next(opposite, None):
            basis[first] = basis[first] - Vector(atom.block, {atom: 1})
        else:
            basis[atom] = Vector(atom.block, {atom: 1})
    return basis
