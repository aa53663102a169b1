"""The one writer of the identities that the kernel checked. Each is exact as it is printed."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import sympy

from ...certificates.numbers import shorten
from ...classes.rules import Fact
from ...kernel.prover import DEGREE, Identity, Squares
from ...proofs.ranged.formulas import Formula
from ..blocks import Block, Display, Paragraph, paragraph
from ..printer.atoms import written_out
from ..printer.expressions import to_sympy
from ..printer.formulas import DIGITS, LONGEST_EXACT, equation, length, listed, relation, rounded
from ..printer.oracle import PrintingOracle
from ..printer.sums import TexSum
from .numbers import assignments

LONGEST_IN_SQUARE = 32  # digits; past that, squares tell a reader nothing
BERNSTEIN = paragraph(
    "The signs are computer-assisted, and rest on Bernstein coefficients. "
    r"On $[a, b]$ the polynomials $(x - a)^j (b - x)^{d - j}$ are non-negative, "
    "and so are their products over several variables. So a polynomial is non-negative, and a matrix of polynomials is "
    "positive semidefinite, if each of its coefficients in that basis is. That was checked in exact fractions for "
    "every coefficient and every matrix below, on the whole range or on each of the boxes made by halving it."
)


def slack_of(label: str) -> str:
    return rf"[\mathrm{{{label}}}]"


def slack_meaning(f: PrintingOracle) -> str:
    expected = "the expectation of " if f.is_random else ""
    return f"The slack of an inequality is {expected}its larger side less its smaller side."


class Identities:
    """`labels` names the facts, and any earlier steps. Squares whose fractions are long are only described."""

    def __init__(self, f: PrintingOracle, labels: Mapping[Any, str], identities: Collection[Identity]) -> None:
        self._f, self._labels, self._forms = f, labels, 0
        self._described = {id(identity) for identity in identities if _is_long(identity)}
        self._squares = [s for each in identities if id(each) not in self._described for s in _joined(each.squares)]

    def preamble(self, remarks: Sequence[Block] = ()) -> Iterator[Block]:
        earlier = f", and of earlier lines, such as ${slack_of('S1')}$" if "S1" in self._labels.values() else ""
        yield paragraph(
            f"{slack_meaning(self._f)} We write each as a sum of squares, gaps and the slacks of facts, such as "
            f"${slack_of('F1')}${earlier}, with weights that are not negative."
        )
        yield from remarks
        if any(square.layer is not None for square in self._squares):
            yield paragraph(
                r"Let $\mathbb{E}_d$ be the expectation given the first $d$ draws, and $\mathbb{E}_{-1} = 0$. "
                r"A vector $u$ is the sum of the orthogonal parts $u_{(d)} = \mathbb{E}_d u - \mathbb{E}_{d-1} u$. "
                r"A subscript on an inner product or a norm picks one: "
                r"$\langle u, v\rangle_d = \mathbb{E}\langle u_{(d)}, v_{(d)}\rangle$."
            )
        if self._described:
            yield paragraph(
                "Where the squares need long fractions, they and the gaps are written $r$. The identity defines $r$. "
                "Its sign is computer-assisted: an exact factorisation found its squares. For a rate, the option "
                "--short of certify gives up a little of it for a proof with small numbers."
            )

    def slack(self, identity: Identity, left: str = r"\mathrm{slack}") -> Iterator[Block]:
        total, long, details, order = TexSum(), dict[str, Fraction](), list[Block](), list(self._labels)
        uses = {used: used._replace(power=None) if isinstance(used, Fact) else used for used in identity.multipliers}
        for used in sorted((u for u in uses if identity.multipliers[u] != 0), key=lambda u: order.index(uses[u])):
            multiplier = identity.multipliers[used]
            if isinstance(multiplier, Fraction) and length(multiplier) > LONGEST_EXACT:
                symbol = f"nu{len(long) + 1}"
                long[symbol], multiplier = multiplier, sympy.Symbol(symbol)
            total += TexSum.of(slack_of(self._labels[uses[used]])) * getattr(used, "scale", 1) * multiplier
        if id(identity) in self._described:
            total, details = total + TexSum.of("r"), [_description(identity)]
        else:
            total += sum(
                self._f.expected(self._f.value(value)) * coefficient for value, coefficient in identity.values.items()
            )
            total += sum(self._square(squares, details) for squares in _joined(identity.squares))
        yield Display([relation([left], "=", total.pieces)])
        if long:
            yield paragraph("These multipliers are too long to print, and the certificate has them in full:")
            yield assignments(long)
        yield from details

    def _square(self, squares: Squares[Any], details: list[Block]) -> TexSum:
        """A form in several vectors gets a name, and its definition is added to the `details`."""
        layer, matrix = "" if squares.layer is None else f"_{{{squares.layer}}}", squares.matrix
        is_random = not layer and any(vector.time for vector in squares.vectors)
        if len(matrix) == 1:
            square = written_out(self._f, squares.vectors[0]).norm(layer + "^{2}")
            return square.expected(is_random) * (squares.scale * matrix[0][0])
        self._forms += 1
        name, size = f"q_{{{self._forms}}}", range(len(matrix))
        form = r"\sum_{a,b} M_{ab}\," + TexSum.of(rf"\langle v_a, v_b\rangle{layer}").expected(is_random).tex
        entries = [equation(f"M_{{{a + 1}{b + 1}}}", to_sympy(matrix[a][b]).expand()) for a in size for b in size[a:]]
        vectors = [written_out(self._f, vector).pieces for vector in squares.vectors]
        named = [relation([f"v_{{{i}}}"], "=", pieces) for i, pieces in enumerate(vectors, 1)]
        details.append(paragraph(f"Here ${name} = {form}$, for these vectors and this positive semidefinite matrix:"))
        details.append(Display([*listed(named), *listed(entries)]))
        return TexSum.of(name) * squares.scale


def _is_long(identity: Identity) -> bool:
    """Only squares that the kernel found can be left to it. Those of a theorem are in its file, and are all printed."""
    numbers = list(identity.values.values())
    for square in identity.squares:
        numbers += [square.scale, *(share for vector in square.vectors for share in vector.terms.values())]
    found = not any(isinstance(number, Formula | sympy.Expr) for number in numbers)
    is_large = any(square.vectors[1:] for square in identity.squares)
    return found and (is_large or any(length(number) > LONGEST_IN_SQUARE for number in numbers))


def _joined(squares: Sequence[Squares[Any]]) -> list[Squares[Any]]:
    """Where the same square stands in each layer that its vector has, together they are its plain norm."""
    alike: dict[Hashable, list[Squares[Any]]] = {}
    for place, square in enumerate(square for square in squares if square.vectors):
        is_layer = square.layer is not None and square.matrix == ((1,),)
        alike.setdefault((square.scale, square.vectors[0].key) if is_layer else place, []).append(square)
    joined = []
    for first, *others in alike.values():
        atoms = first.vectors[0].terms if first.layer is not None and first.matrix == ((1,),) else ()
        layers = {time for atom in atoms for time in ([atom.time] if atom.centred else range(atom.time + 1))}
        is_whole = sorted(layers) == [square.layer for square in (first, *others)]
        joined += [Squares(first.scale, first.vectors)] if is_whole else [first, *others]
    return joined


def _description(identity: Identity) -> Paragraph:
    if any(square.vectors[1:] for square in identity.squares):
        return paragraph("Here $r$ is a positive definite form in the vectors of the run, plus a positive sum of gaps.")
    weights = [square.scale for square in _joined(identity.squares)]
    counts = {"square": len(weights), "gap": len(identity.values)}
    parts = " and ".join(f"{n} {what}" if n == 1 else f"{n} {what}s" for what, n in counts.items() if n)
    if not all(isinstance(weight, Fraction) for weight in weights):
        return paragraph(
            f"Here $r$ is a combination of {parts}. Each weight is a positive combination of the Bernstein polynomials "
            rf"$t^j (1 - t)^{{{DEGREE} - j}}$, which are not negative for $0 \le t \le 1$."
        )
    least = (
        f" The weights of the squares are at least ${rounded(shorten(min(weights), DIGITS, -1))}$." if weights else ""
    )
    return paragraph(f"Here $r$ is a positive combination of {parts}.{least}")
