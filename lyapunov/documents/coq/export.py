"""Puts the file together: the definitions and the statement, and then all that Coq checks by itself."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import indent

from ...certificates.certificate import Certificate
from ...certificates.coverage import require_covered
from ...guarantees.claim import Checked, Claim
from .chainings import CHAININGS
from .errors import not_covered
from .exporter import Exporter
from .names import in_comment
from .oracle import OutsideDomainError, PenaltyKind
from .searched import with_searched_proof
from .statement import wrapped
from .units import library, needed_by

END_OF_STATEMENT = "(** * 3. The proof. Coq checks all that follows, so none of it needs reading. *)"
MODELLED = {
    *("smooth", "nonconvex", "convex", "strongly-convex", "pl"),
    *("two-sided-pl", "convex-concave", "strongly-convex-strongly-concave"),
    *("nonconvex-components", "convex-components", "strongly-convex-components", "variance"),
    *("composite", "compression", "importance", "least-squares"),
}
_OPENING = """\
(** A convergence theorem for {method}, written by lyapunov. It needs only Coq or Rocq, and its standard library.

    To know what is proved, read parts 1 and 2. Part 3 ends with the theorem and the axioms that it uses.{remarks} *)
"""
_STATEMENT = """\
Module Statement.

{constants}

(* The problems that the theorem is about: what is given, and what is assumed of it. *)
Class Problem := {{
{fields} }}.

Section Method.
  Context {{problem : Problem}}.

{method}
End Method.

Definition statement := forall problem : Problem, guarantee.

End Statement.
"""
_PROOF = """\
Import Statement ListNotations.
Open Scope R_scope.
Local Strategy opaque [Z.to_nat].

Section Certificate.
Context {{problem : Problem}}.
{declarations}

{one_step}

Lemma guaranteed : guarantee.
Proof.
  {start}.
  {proof}.
Qed.
End Certificate.

Theorem convergence : statement.
Proof. exact @guaranteed. Qed.
"""
_SEARCHED_AGAIN = "The certificate has the hand proof. This is a searched one, of the same steps at a rate no worse."
_NO_CONSTRAINT = "The theorem is for a finite penalty only, and not for a constraint."
_ASSUMED = "The hypotheses named assumed_ follow from PL by real analysis, which is not done in Coq."


@dataclass(frozen=True)
class Export:
    """The parts that are particular to one certificate. `remarks` say where the theorem differs from it."""

    method: str
    remarks: tuple[str, ...]
    statement: str
    proof: str

    @property
    def preamble(self) -> str:
        remarks = "".join(f"\n    {remark}" for remark in self.remarks)
        return _OPENING.format(method=in_comment(self.method), remarks=remarks)

    @property
    def source(self) -> str:
        """One file that stands alone."""
        shown = needed_by(self.statement, (unit for unit in library().values() if unit.definitions))
        hidden = [unit for unit in needed_by(self.proof, library().values()) if unit not in shown]
        read = ["(** * 1. Definitions *)\n", *(unit.body for unit in shown), "(** * 2. The statement *)\n"]
        proof = [END_OF_STATEMENT + "\n", *(unit.body for unit in hidden), "(** ** This certificate *)", self.proof]
        closing = "Check convergence.\nPrint Assumptions convergence.\n"
        return "\n".join([self.preamble, *read, self.statement, *proof, closing])


def coq_source(certificate: Certificate) -> str:
    """One file that needs only Coq's standard library. Raises InputError for what the export does not cover."""
    return export(certificate.checked).source


def export(given: Checked) -> Export:
    require_covered(given.claim, "the export to Coq")
    _require_modelled(given.claim)
    checked = with_searched_proof(given)
    remarks = [] if checked is given else [_SEARCHED_AGAIN]
    try:
        statement, proof = _statement_and_proof(Exporter(checked, PenaltyKind.CONSTRAINED))
    except OutsideDomainError:
        statement, proof = _statement_and_proof(Exporter(checked, PenaltyKind.FINITE))
        remarks.append(_NO_CONSTRAINT)
    if "assumed_" in statement:
        remarks.append(_ASSUMED)
    return Export(given.claim.method.name, tuple(remarks), wrapped(statement), proof)


def _require_modelled(claim: Claim) -> None:
    """Any other assumption would be dropped from the statement, or be replaced there by a stronger one."""
    setting = claim.setting
    if others := [name for name in setting.names if name not in MODELLED]:
        raise not_covered(f"the assumption {others[0]}")
    if setting.composite and not setting.convex:
        raise not_covered("an h beside an f that is not convex")
    if claim.quantity not in ("gap", "distance", "gradient"):
        raise not_covered(f"the quantity {claim.quantity}")


def _statement_and_proof(a: Exporter) -> list[str]:
    a.declare_method()
    conclusion = CHAININGS[a.claim.guarantee.chaining](a)
    one_step = a.inequalities.source()
    # Only now is it known whether anything speaks of components, but the problem's declarations come first.
    declare = a.declare
    definitions, lemmas = declare.definitions, declare.lemmas
    declare.definitions, declare.lemmas = {}, {}
    a.problem.state(sampled=a.f.draws > 0)
    declare.definitions |= definitions
    declare.lemmas |= lemmas

    guarantee = f"Definition guarantee := forall {a.origin}, {a.feasible_start}{conclusion.claim}."
    guarantee = f"(* {conclusion.words} *)\n" + guarantee.replace(", forall k,", " k,", 1)
    used = declare.mentioned([guarantee, conclusion.proof, one_step, "start_within"])
    fields = _among(declare.fields, used)
    shown = declare.mentioned([guarantee, *fields])
    statement = _STATEMENT.format(
        constants="\n".join(_among(declare.constants, shown)),
        fields=indent(";\n".join(fields), "  "),
        method=indent("\n\n".join([*_among(declare.definitions, shown), guarantee]), "  "),
    )
    hidden = [*_among(declare.constants, used - shown), *_among(declare.definitions, used - shown)]
    unfolded = " ".join(name for name in dict.fromkeys(declare.unfolded) if name in used)
    premises = "".join(" ?" for _ in a.constrained_blocks)
    proof = _PROOF.format(
        declarations="\n".join([*hidden, f"#[local] Hint Unfold {unfolded} : problem.", *_among(declare.lemmas, used)]),
        one_step=one_step,
        start=f"intros {a.origin}{premises}; assert (started : within (start {a.origin})) by now apply start_within",
        proof=conclusion.proof,
    )
    return a.names.filled(statement, proof)


def _among(sources: Mapping[str, str], names: set[str]) -> list[str]:
    return [source for name, source in sources.items() if name in names]
