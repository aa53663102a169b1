from typing import Any

from ..documents.derivation.epoch import epoch_of
from ..documents.derivation.notation import Notation
from ..documents.notebook import formulas_markdown, rows_markdown
from .inputs import CertificateLike, MethodLike, load_method, names_method, refuse
from .verify import verify


class Formulas(dict[str, Any]):
    """sympy expressions by name. Each may use those before it; c and d stand for c_(k+1) and d_(k+1)."""

    def _repr_markdown_(self) -> str:
        return formulas_markdown(self)


class Rows(list[dict[str, float]]):
    """One row for each step k shown. For a searched proof, `terms` says which term each column weighs."""

    terms: dict[str, str]

    def _repr_markdown_(self) -> str:
        return rows_markdown(self)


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
    subject: Any = source
    if names_method(source):
        refuse("the formulas of a method", method=method)
        notation = Notation.of_method(load_method(subject), per_block, k_steps, fixed_lambdas)
        return Formulas(notation.abbreviations | notation.steps | notation.formulas())
    refuse("a certificate", per_block=per_block, k_steps=k_steps, fixed_lambdas=fixed_lambdas)
    epoch = epoch_of(verify(subject, method)._claim)
    rows = Rows(epoch.rows)
    rows.terms = epoch.terms
    return rows
