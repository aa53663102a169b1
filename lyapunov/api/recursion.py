from typing import cast

import sympy

from ..certificates.theorem import Theorem
from ..documents.blocks import Display
from ..documents.derivation.notation import Notation
from ..documents.derivation.numbers import tables
from ..documents.derivation.proofs import writer_of
from ..documents.notebook import notebook_markdown
from ..documents.printer.formulas import definitions
from ..hand_proofs.checking import hand_proof_of
from ..language.errors import InputError
from .inputs import CertificateLike, MethodLike, load_method, names_method, refuse
from .verify import ONE_CERTIFICATE, verify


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
        notation = Notation.of_method(load_method(cast(MethodLike, source)), per_block, k_steps, fixed_lambdas)
        formulas = Formulas(notation.abbreviations | notation.steps | notation.formulas())
        formulas.remarks = hand_proof_of(notation.method)[1].around_formulas
        return formulas
    refuse("a certificate", per_block=per_block, k_steps=k_steps, fixed_lambdas=fixed_lambdas)
    verified = verify(cast(CertificateLike, source), method)
    if isinstance(verified, Theorem):
        raise InputError(ONE_CERTIFICATE.format("a table of weights"))
    table = writer_of(verified).weight_table()
    rows = Rows(table.rows)
    rows.terms = table.terms
    return rows
