"""The identities of a theorem, exact as printed, with the matrices whose Bernstein coefficients give their signs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import gcd, lcm

import sympy

from ...certificates.theorem import Theorem
from ...classes.rules import Fact
from ...guarantees.obligations import Obligation
from ...kernel.algebra import Vector
from ...kernel.bernstein import Piece
from ...kernel.polynomials import Polynomial, monomial
from ...kernel.prover import Squares
from ...proofs.ranged.formulas import SMOOTHNESS, Formula
from ..blocks import Block, Display, paragraph
from ..printer.atoms import written_out
from ..printer.formulas import formula, listed, relation, to_sympy
from ..printer.names import indexed, name_tex, parameter_name
from ..printer.oracle import PrintingOracle
from ..printer.sums import Sum
from .identities import slack_of, slack_rule


def _symbol(variable: str) -> sympy.Symbol:
    share = indexed("s", name_tex(parameter_name(variable)))
    return sympy.Symbol({SMOOTHNESS: SMOOTHNESS, "kappa": "t", "n": "nu"}.get(variable, share))


def _polynomial(polynomial: Polynomial) -> sympy.Expr:
    terms = []
    for key, coefficient in polynomial.terms.items():
        terms.append(sympy.Mul(sympy.Rational(coefficient), *(_symbol(name) ** power for name, power in key)))
    return sympy.Add(*terms)


def _with_unit_outside(polynomial: Polynomial) -> sympy.Expr:
    """A monomial, times a sum with whole coefficients if those are short."""
    if len(polynomial.terms) < 2:
        return _polynomial(polynomial)
    numbers = [Fraction(c) for c in polynomial.terms.values()]
    content = Fraction(gcd(*(c.numerator for c in numbers)), lcm(*(c.denominator for c in numbers)))
    content = content if max(abs(c) for c in numbers) < 1000 * content else Fraction(1)
    unit = Polynomial([(monomial({name: min(polynomial.powers(name)) for name in polynomial.free_symbols}), content)])
    return _polynomial(unit) * _polynomial(polynomial / unit)


@to_sympy.register
def _in_variables(number: Formula) -> sympy.Expr:
    return _with_unit_outside(number.above) / sympy.Mul(*map(_polynomial, number.below.elements()))


class RangedIdentities:
    """`labels` names the facts."""

    def __init__(self, theorem: Theorem, f: PrintingOracle, labels: Mapping[Fact, str]) -> None:
        self._theorem, self._f, self._labels = theorem, f, labels
        self._scope, self._forms = theorem.asserted.range, 0
        self._vectors: dict[str, int] = {}

    def preamble(self) -> Iterator[Block]:
        yield slack_rule(f"facts, such as ${slack_of('F1')}$")
        if self._scope.region.tops:
            yield paragraph("Their coefficients are written in " + ", ".join(self._variables()) + ".")
            yield paragraph(
                r"Signs rest on Bernstein coefficients. On $[0, b]$ the polynomials $(x/b)^j (1 - x/b)^{d - j}$ are "
                "non-negative, and so are their products over several variables. So a polynomial is non-negative, and "
                "a matrix of polynomials is positive semidefinite, if each of its coefficients in that basis is. That "
                "was checked in exact fractions for every coefficient and every matrix below."
            )
        if any(
            block.layer is not None
            for argument in self._theorem.checked.identities.values()
            for block in argument.squares
        ):
            yield paragraph(
                "A vector is the sum of orthogonal parts: its mean before any draw, which is part 0, and the change in "
                "that mean at each draw. A subscript on a norm or an inner product says that only that part is meant."
            )

    def _variables(self) -> Iterator[str]:
        scope = self._scope
        for name, top in scope.region.tops.items():
            if name in scope.unbounded:
                meaning = f"{name_tex(name)}^{{{Fraction(-1, scope.unbounded[name].root)}}}"
            else:
                meaning = " ".join(
                    formula(sympy.Symbol(parameter_name(name)) / to_sympy(scope.parse(scope.free[name].most)))
                )
            low = "[0" if name in scope.region.with_zero else "(0"
            yield rf"${name_tex(_symbol(name).name)} = {meaning} \in {low}, {top}]$"

    def slack(self, name: Obligation) -> Iterator[Block]:
        """Nothing, if the slack is zero."""
        checked = self._theorem.checked.identities[name]
        total, details = Sum(), list[Block]()
        for fact, multiplier in sorted(checked.multipliers.items(), key=lambda pair: int(self._labels[pair[0]][1:])):
            total += Sum.of(slack_of(self._labels[fact])) * multiplier
        total += sum((self._f.value(value) * coefficient for value, coefficient in checked.values.items()), Sum())
        for block in checked.squares:
            vectors = block.vectors
            layer = "" if block.layer is None else f"_{{{block.layer}}}"
            if len(vectors) == 1:
                total += written_out(self._f, vectors[0]).norm(layer + "^{2}") * (block.scale * block.matrix[0][0])
            elif vectors:
                self._forms += 1
                total += Sum.of(f"q_{{{self._forms}}}") * block.scale
                pieces = self._scope.region.cover([[entry.above for entry in row] for row in block.matrix]) or []
                details += self._form(block, vectors, pieces, layer)
        if total.terms:
            yield Display([relation([r"\mathrm{slack}"], "=", total.pieces)])
            yield from details

    def _form(self, block: Squares, vectors: Sequence[Vector], pieces: Sequence[Piece], layer: str) -> Iterator[Block]:
        yield paragraph(
            rf"Here $q_{{{self._forms}}} = \sum_{{a,b}} M_{{ab}} \langle v_a, v_b\rangle{layer}$, for the symmetric "
            "matrix $M$ and the vectors"
        )
        lines = [relation([f"v_{{{a}}}"], "=", written_out(self._f, v).pieces) for a, v in enumerate(vectors, 1)]
        entries = []
        for a, row in enumerate(block.matrix):
            for b in range(a, len(row)):
                entries.append(relation([f"M_{{{a + 1}{b + 1}}}"], "=", formula(_polynomial(row[b].above))))
        yield Display([*listed(lines), *listed(entries)])
        yield paragraph(self._why_semidefinite(pieces))

    def _why_semidefinite(self, pieces: Sequence[Piece]) -> str:
        degrees = zip(pieces[0].box, max(pieces[0].coefficients), strict=True)
        named = [f"{degree} in ${name_tex(_symbol(name).name)}$" for name, degree in degrees if degree]
        if not named:
            return "$M$ is positive semidefinite."
        split = f" on each of {len(pieces)} boxes, made by halving the range," * bool(pieces[1:])
        return (
            f"$M$ has degree {' and '.join(named)}. Its {len(pieces[0].coefficients)} Bernstein coefficients{split} "
            "are positive semidefinite, so $M$ is."
        )
