"""A factor that a user claims for a method, at steps and a period of their own."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from ..certificates.certificate import Certificate, Json, as_text
from ..certificates.numbers import write_number
from ..certificates.wording import is_sum_of_gaps, quantity_name
from ..checker.check import check_fit, check_quantity, check_ranges
from ..checker.probing import fingerprint
from ..classes.catalogue import class_of
from ..classes.setting import Setting
from ..guarantees.catalogue import guarantees_of
from ..guarantees.claim import Claim
from ..guarantees.guarantee import Chaining
from ..kernel.terms import quantity
from ..language.declarations import Estimate, Snapshot
from ..language.errors import InputError, flag
from ..language.fields import Fields
from ..language.method import Method
from ..language.numbers import Exact, read_input, read_number
from ..methods.registry import built_in, is_built_in
from ..proofs.searched import Searched, fixed_weights
from .arithmetic.intervals import Real, power, root_at_least
from .arithmetic.matrices import Amount
from .bounds.bound import Bound
from .bounds.cycles import cycles_of
from .bounds.of_runs import contraction, in_long_run, period_of, potential
from .dynamics.stages import ADD, STEP, TOTAL, Repeat
from .dynamics.stepping import State
from .finding import Finding
from .functions.quadratic import Quadratic
from .investigation import Effort, investigate
from .statements import LEAST_RATE


def bare_claim(method: Method, setting: Setting, parameters: Mapping[str, Exact], quantity: str) -> Claim:
    """A method at fixed parameters on a class of functions, with no bounds and no proof."""
    return Claim(method, setting, parameters, guarantees_of(method, setting)[0], Searched(), quantity)


def _bounded_epoch(claim: Claim) -> Bound:
    """A factor for growing epochs holds however long the first one is, so the gap at its mean must stay bounded."""

    def gap_of_total(f: Quadratic, state: State) -> Amount:
        """On a quadratic this is m² times the gap at the mean of m iterates, which has the same long-run factor."""
        return f.gap(f.centres[0] + state[TOTAL])

    statement = "the long-run factor, per step of one epoch, of E(f − min f) at the mean of its iterates ≤ 1"
    bound = in_long_run(claim, statement, gap_of_total, Repeat((STEP, ADD)), Fraction(1))
    return replace(bound, caveat="Where epochs grow, only divergence refutes a claim.")


@dataclass(frozen=True)
class ClaimedFactor:
    claim: Claim
    factor: Fraction
    per: str

    def __post_init__(self) -> None:
        method, guarantee = self.claim.method, self.claim.guarantee
        if not (0 < self.factor <= 1 - LEAST_RATE or self.factor == 1):
            raise InputError(
                f"--claim must be a factor between 0 and 1 − {float(LEAST_RATE):g}, or 1 to ask about divergence"
            )
        if not guarantee.factor_period:
            raise InputError("a claim is a linear rate, so it needs a μ")
        periods = dict.fromkeys([guarantee.period, *(["step"] if guarantee.varies else []), guarantee.factor_period])
        if self.per not in periods:
            raise InputError(f"for {method.name}, --per must be {' or '.join(periods)}")
        needed = [*method.parameters, *(["N", "T"] if self.per == "restart" else ["N"] if guarantee.has_length else [])]
        if missing := [flag(name) for name in needed if name not in self.claim.parameters]:
            raise InputError(f"a claim is about steps and a period of your own; give {', '.join(missing)}")

    def __str__(self) -> str:
        return f"{self.claim.method.name} with a factor of {write_number(self.factor)} per {self.per}"

    @property
    def _repeats(self) -> int:
        """A factor for each step of an epoch is tested over the whole epoch."""
        return self.claim.length if self.per == "step" else 1

    @property
    def _pinned_weights(self) -> dict[str, Exact]:
        """The potential, if the user has fixed all of it: A + λB with no other state, or a single term of their own."""
        method, pins = self.claim.method, self.claim.parameters
        if self.claim.guarantee.chaining is not Chaining.CONTRACT:  # The factor is then not that of the potential.
            return {}
        if method.potential is not None:
            return dict.fromkeys(method.potential, 1) if len(method.potential) == 1 else {}
        fixed = fixed_weights(method, self.claim.setting)
        renewed = method.named(Snapshot, Estimate) if self.claim.guarantee.has_length else []
        has_other_state = len(method.state) > len(method.iterates) + len(renewed)
        if has_other_state or any(name and name not in pins for name in fixed.values()):
            return {}
        return {term: pins[name] if name else 1 for term, name in fixed.items()}

    def bounds(self) -> list[Bound]:
        """The claim for the potential that is pinned or, with none pinned, for the long run."""
        setting, pinned = self.claim.setting, self._pinned_weights
        # With noise the factor is that of the way down to the floor, which the functions with σ² = 0 show.
        quiet = {name: 0 * value if name.startswith("sigma2") else value for name, value in setting.constants.items()}
        claim = replace(self.claim, setting=replace(setting, constants=quiet))
        if claim.guarantee.grows:
            return [_bounded_epoch(claim)]
        period = claim.guarantee.period if self.per == "step" else self.per
        factor, name = power(self.factor, self._repeats), "claim" if period == self.per else "claim^N"
        if pinned:
            value = potential(claim, pinned)
            bound = contraction(claim, value, period, factor, name)
        else:
            value = quantity(claim.method, claim.quantity)
            statement = f"the long-run factor of E({quantity_name(claim)}) per {period} ≤ {name}"
            bound = in_long_run(claim, statement, value, period_of(claim, period).stage, factor)
        return [bound, *cycles_of(claim, value, factor, name)]

    def proved_by(self, claim: Claim) -> Real:
        """The least factor for this period that a checked claim gives."""
        base, exponent = claim.guarantee.shrinkage(claim.fields)
        return power(base, int(exponent) // self._repeats)

    def decide(self, certificate: Certificate | None, effort: Effort, *why_not_proved: str) -> Finding:
        best = self.proved_by(certificate.checked.claim) if certificate else None
        proof = Finding("proved", str(self), certificate=certificate, best_proved=best)
        # An interval must lie wholly on the right side of the claim.
        reached = best is not None and (best < self.factor or best == self.factor)
        if reached and certificate and (len(self._pinned_weights) < 2 or is_sum_of_gaps(certificate.checked.claim)):
            return proof
        finding = investigate(str(self), self.to_json(), self.bounds(), effort)
        if finding.counterexample:
            return finding
        if reached:
            return replace(proof, notes=("The proof is for the certificate's potential, which is more than A + λB.",))
        notes, attained = ["No proof reaches the claim, and no counterexample was found."], []
        for bound, sides in ((search.bound, search.worst.sides) for search in finding.searches if search.worst):
            notes += filter(None, [bound.caveat, *bound.remarks(sides)])
            if not bound.caveat and sides.larger > 0 and not sides.smaller < 0:
                attained.append(root_at_least(sides.smaller / sides.larger, self._repeats) * self.factor)
        worst, said = max(attained, default=None), (*notes, *why_not_proved)
        return replace(proof, status="undecided", searches=finding.searches, worst_attained=worst, notes=said)

    def to_json(self) -> Json:
        claim, method = self.claim, self.claim.method
        document: Json = {"method": method.name} | ({} if is_built_in(method) else {"update": fingerprint(method)})
        document |= {"assumptions": claim.setting.names, "constants": claim.setting.constants}
        document |= {"parameters": claim.parameters, "claim": self.factor, "per": self.per}
        return as_text(document | ({} if claim.quantity == method.quantity else {"quantity": claim.quantity}))

    @staticmethod
    def read(document: Fields, method: Method | None) -> ClaimedFactor:
        if "update" not in document:
            method = built_in(document.get("method", str))
        elif method is None or fingerprint(method) != document.get("update", str):
            raise InputError(
                "the counterexample is for a user's method; supply the same one with --method FILE.py:NAME"
            )
        names, parameters = document.get("assumptions", list), document.numbers("parameters", read_input)
        setting = Setting(class_of(method), tuple(map(str, names)), document.numbers("constants", read_input))
        bounded = document.get("quantity", str) if "quantity" in document else method.quantity
        claim = bare_claim(method, setting.validate(), parameters, bounded)
        check_fit(method, setting)
        check_ranges(method, parameters)
        check_quantity(method, setting, claim.guarantee, bounded)
        return ClaimedFactor(claim, read_number(document.get("claim", str), "the claim"), document.get("per", str))
