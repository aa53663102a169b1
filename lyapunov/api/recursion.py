from typing import cast

import sympy

from ..certificates.theorem import Theorem
from ..documents.blocks import Display
from ..documents.derivation.notation import Notation
from ..documents.derivation.numbers import tables
from ..documents.derivation.proofs import writer_of
from ..documents.notebook import notebook_markdown
from ..documents.printer.formulas import definitions
from ..hand_proofs.catalogue import paper_of
from ..language.errors import InputError
from ..proofs.recursion import Backward
from .inputs import CertificateLike, MethodLike, load_with_recursion, names_method, refuse
from .verify import verify


class Formulas(dict[str, sympy.Expr]):
    """sympy expressions by name. Each may use those before it. `remarks` has any line to put before and after them."""

    remarks: tuple[str, ...] = ()

    def _repr_markdown_(self) -> str:
        return notebook_markdown([Display(definitions(self))])


class Rows(list[dict[str, float]]):
    """One row for each step k shown. For a searched proof, `terms` says which term each column weighs."""

    terms: dict[str, str]

    def _repr_markdown_(self) -> str:
        return notebook_markdown(tables(self))


def recursion(
    source: MethodLike | CertificateLike = "vr-agda",
    *,
    method: MethodLike | None = None,
    per_block: bool = False,
    k_steps: bool = False,
    fixed_lambdas: bool = False,
) -> Formulas | Rows:
    """The formulas of a method's hand proof or, for a certificate, which is verified first, their values over k.

    The formulas are in the plain form, in L and μ, unless `per_block` is set. `k_steps` writes α and β through k1 and
    k2, and `fixed_lambdas` puts λ1 = 1/α and λ2 = 1/β.
    """
    if names_method(source):
        refuse("the formulas of a method", method=method)
        defined, own = load_with_recursion(cast(MethodLike, source))
        notation = Notation.of_recursion(own or paper_of(defined).recursion, per_block, k_steps, fixed_lambdas)
        written = {**notation.abbreviations, **notation.steps, **notation.formulas()}
        own_names = {symbol: sympy.Symbol(name) for name, symbol in notation.own_symbols.items()}
        formulas = Formulas({name: formula.xreplace(own_names) for name, formula in written.items()})
        formulas.remarks = _remarks(notation.backward)
        return formulas
    refuse("a certificate", per_block=per_block, k_steps=k_steps, fixed_lambdas=fixed_lambdas)
    verified = verify(cast(CertificateLike, source), method)
    if isinstance(verified, Theorem):
        raise InputError(
            "a table of weights is of one certificate; make one from the theorem with "
            "`certify THEOREM.json --L ... --out FILE`"
        )
    table = writer_of(verified).weight_table()
    rows = Rows(table.rows)
    rows.terms = table.terms
    return rows


def _remarks(backward: Backward) -> tuple[str, ...]:
    least = f"min({', '.join(backward.rates)})" if backward.rates[1:] else backward.rates[0]
    if not backward.formulas:
        weights = (f"{term} has the weight {weight}" for term, weight in backward.potential.items())
        return f"Nothing varies: {', and '.join(weights)}.", f"The rate is {least}."
    if not backward.varying:
        return ()
    ends = " = ".join(f"{name}_N" for name in backward.varying)
    following = " and ".join(f"{name} = {name}_(k+1)" for name in backward.varying)
    return (
        f"From {ends} = 0, for k = N−1, …, 0, with {following}:",
        f"The rate at step k is m_k = {least}, and γ is the least m_k.",
    )
