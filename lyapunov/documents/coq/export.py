"""Puts the file together: the definitions and the statement, and then all that Coq checks by itself."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...certificates.certificate import Certificate
from ...certificates.coverage import require_covered
from ...certificates.theorem import Theorem
from ...guarantees.claim import Checked, Claim
from ...guarantees.guarantee import Chaining
from ...language.oracle import NONCONVEX_F
from ...proofs.ranged.statement import Statement
from .chainings import conclude
from .declarations import TEMPLATES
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
_FILE: Any = TEMPLATES.get_template("file.v.jinja").module
_SEARCHED_AGAIN = "The certificate has the hand proof. This is a searched one, of the same steps at a rate no worse."
_NO_CONSTRAINT = "The theorem is for a finite penalty only, and not for a constraint."
_ASSUMED = "The hypotheses named assumed_ follow from PL by real analysis, which is not done in Coq."


@dataclass(frozen=True)
class Export:
    """The parts that are particular to one certificate or theorem. `remarks` say where the theorem differs from it."""

    method: str
    remarks: tuple[str, ...]
    statement: str
    proof: str

    @property
    def preamble(self) -> str:
        return str(_FILE.preamble(in_comment(self.method), self.remarks))

    @property
    def source(self) -> str:
        """One file that stands alone."""
        shown = needed_by(self.statement, (unit for unit in library().values() if unit.definitions))
        hidden = [unit for unit in needed_by(self.proof, library().values()) if unit not in shown]
        read = ["(** * 1. Definitions *)\n", *(unit.body for unit in shown), "(** * 2. The statement *)\n"]
        proof = [END_OF_STATEMENT + "\n", *(unit.body for unit in hidden), "(** ** This method *)", self.proof]
        closing = "Check convergence.\nPrint Assumptions convergence.\n"
        return "\n".join([self.preamble, *read, self.statement, *proof, closing])


def coq_source(proved: Certificate | Theorem) -> str:
    """One file that needs only Coq's standard library. Raises InputError for what the export does not cover."""
    return export(proved).source


def cases_of(proved: Certificate | Theorem) -> list[tuple[Checked, Statement | None]]:
    """A certificate is one case, with no range."""
    if isinstance(proved, Theorem):
        return [(case.checked, case.asserted) for case in proved.cases]
    return [(proved.checked, None)]


def export(proved: Certificate | Theorem) -> Export:
    cases, remarks = [], []
    for given, theorem in cases_of(proved):
        _require_modelled(given.claim, theorem)
        checked = with_searched_proof(given)
        remarks += [] if checked is given else [_SEARCHED_AGAIN]
        try:
            cases.append(_case(exporter := Exporter(checked, theorem, PenaltyKind.CONSTRAINED)))
        except OutsideDomainError:
            cases.append(_case(exporter := Exporter(checked, theorem, PenaltyKind.FINITE)))
            remarks.append(_NO_CONSTRAINT)
    statement, proof = exporter.names.filled(_FILE.statement(cases), _FILE.proof(cases))
    remarks += [_ASSUMED] if "assumed_" in statement else []
    return Export(proved.method, tuple(dict.fromkeys(remarks)), wrapped(statement), proof)


def _require_modelled(claim: Claim, theorem: Statement | None) -> None:
    """Any other assumption would be dropped from the statement, or be replaced there by a stronger one."""
    require_covered(claim, "the export to Coq", follows_runs=True)
    setting, guarantee = claim.setting, claim.guarantee
    counts, positions = guarantee.chaining is Chaining.WEIGH, all(s.is_position for s in claim.step.state.values())
    lacking = {
        **{f"the assumption {name}": name not in MODELLED for name in setting.names},
        "a compressor": "compression" in setting.names and theorem,
        "an h beside an f that is not convex": NONCONVEX_F in setting.operators,
        f"the quantity {claim.quantity}": not {claim.quantity, claim.start} <= {"gap", "distance", "gradient"},
        "a bound of a horizon": guarantee.chaining is Chaining.UNROLL,
        "steps that follow Nesterov's sequence": guarantee.counter == "theta",
        "a bound for every k with noise": counts and guarantee.noisy,
        "a theorem for every k and L whose state is not all points": counts and theorem and not positions,
    }
    for what in filter(lacking.get, lacking):
        raise not_covered(what)


def _case(a: Exporter) -> dict[str, list[str]]:
    """The declarations that the theorem needs, as the template takes them. The reader is shown all but the `hidden`."""
    a.declare_method()
    conclude(a)
    # Only now is it known whether anything speaks of components, but the problem's declarations come first.
    declare, one_step = a.declare, a.inequalities.source()
    definitions, lemmas, guaranteed = declare.definitions, declare.lemmas, declare.lemmas.pop("guaranteed")
    declare.definitions, declare.lemmas = {}, {name: lemmas[name] for name in lemmas if name.startswith("batch_")}
    a.problem.state(sampled=a.f.draws > 0)
    declare.definitions |= definitions
    declare.lemmas |= lemmas

    variables = a.scope.source()
    meaning_of_rows = "counted" if a.theorem and "n" in a.theorem.range.sizes else ""
    used = declare.mentioned([guaranteed, one_step, variables, meaning_of_rows])
    fields = _among(declare.fields, used)
    shown = declare.mentioned(["guarantee", *fields])
    groups = {"constants": declare.constants, "formulas": declare.formulas, "method": declare.definitions}
    hidden = [source for group in groups.values() for source in _among(group, used - shown)]
    unfolded = " ".join(name for name in dict.fromkeys(declare.unfolded) if name in used)
    hidden += [f"#[local] Hint Unfold {unfolded} : problem."] if unfolded else []
    hidden += [variables, *_among(declare.lemmas, used), one_step, guaranteed]
    return {"fields": fields, "hidden": hidden} | {name: _among(group, shown) for name, group in groups.items()}


def _among(sources: Mapping[str, str], names: set[str]) -> list[str]:
    return [source for name, source in sources.items() if name in names]
