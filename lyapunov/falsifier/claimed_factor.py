"""A factor that a user claims for a method, at steps and a period of their own."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import cast

from ..certificates.certificate import Certificate, Json, as_text
from ..certificates.numbers import write_number
from ..certificates.wording import is_sum_of_gaps
from ..checker.check import check_fit, check_quantity, check_ranges
from ..checker.probing import fingerprint
from ..classes.catalogue import class_of
from ..classes.setting import Setting
from ..guarantees.catalogue import guarantees_of
from ..guarantees.claim import Claim
from ..kernel.terms import quantity
from ..language.errors import InputError, flag
from ..language.fields import Fields
from ..language.method import Method
from ..language.numbers import Exact, read_input, read_number
from ..methods.registry import is_built_in
from ..proofs.searched import Searched, fixed_weights
from .arithmetic.intervals import DOWN, Interval, Real, enclose, power
from .bounds.bound import Bound, Sides
from .bounds.of_runs import Contraction, potential
from .bounds.periods import Period
from .bounds.statements import LEAST_RATE, statement_of
from .finding import Finding
from .hunt import Search
from .investigation import Effort, investigate


def bare_claim(method: Method, setting: Setting, parameters: Mapping[str, Exact], quantity: str) -> Claim:
    """A method at fixed parameters on a class of functions, with no bounds and no proof."""
    return Claim(method, setting, parameters, guarantees_of(method, setting)[0], Searched(), quantity)


@dataclass(frozen=True)
class ClaimedFactor:
    claim: Claim
    factor: Fraction
    per: str

    def __post_init__(self) -> None:
        method, periods = self.claim.method, statement_of(self.claim).periods
        if not (0 < self.factor <= 1 - LEAST_RATE or self.factor == 1):
            raise InputError(
                f"--claim must be a factor between 0 and 1 − {float(LEAST_RATE):g}, or 1 to ask about divergence"
            )
        if not periods:
            raise InputError("a claim is a linear rate, so it needs a μ")
        if self.per not in periods:
            raise InputError(f"for {method.name}, --per must be {' or '.join(periods)}")
        needed = [*method.parameters, *periods[self.per].needs]
        if missing := [flag(name) for name in needed if name not in self.claim.parameters]:
            raise InputError(f"a claim is about steps and a period of your own; give {', '.join(missing)}")

    def __str__(self) -> str:
        return f"{self.claim.method.name} with a factor of {write_number(self.factor)} per {self.per}"

    @cached_property
    def _period(self) -> Period:
        return statement_of(self.claim).periods[self.per](self.claim.parameters)

    @property
    def _pinned_weights(self) -> dict[str, Exact]:
        """The potential, if the user has fixed all of it: A + λB with no other state, or a single term of their own."""
        method, pins = self.claim.method, self.claim.parameters
        if not statement_of(self.claim).factor_is_of_potential:
            return {}
        if method.potential is not None:
            return dict.fromkeys(method.potential, 1) if len(method.potential) == 1 else {}
        fixed = fixed_weights(method, self.claim.setting)
        has_other_state = len(method.state) > len(method.iterates) + len(method.named(*self._period.renews))
        if has_other_state or any(name and name not in pins for name in fixed.values()):
            return {}
        return {term: pins[name] if name else 1 for term, name in fixed.items()}

    def bounds(self) -> list[Bound]:
        """The claim for the potential that is pinned or, with none pinned, for the long run."""
        setting, period = self.claim.setting, self._period
        # With noise the factor is that of the way down to the floor, which the functions with σ² = 0 show.
        quiet = {name: 0 * value if name.startswith("sigma2") else value for name, value in setting.constants.items()}
        claim = replace(self.claim, setting=replace(setting, constants=quiet))
        factor, name = power(self.factor, period.repeats), "claim" if period.name == self.per else "claim^N"
        statement, pinned = statement_of(claim), self._pinned_weights
        value = potential(claim, pinned) if pinned else quantity(claim.method, claim.quantity)
        first = Contraction(claim, value, period, factor, name) if pinned else statement.long_run(period, factor, name)
        return [first, *statement.cycles(value, factor, name)]

    def proved_by(self, certificate: Certificate) -> Real:
        """The least factor for this period that the certificate gives."""
        base, exponent = certificate.checked.claim.guarantee.shrinkage(certificate.checked.claim.fields)
        return power(base, int(exponent) // self._period.repeats)

    def decide(self, certificate: Certificate | None, effort: Effort) -> Finding:
        best = self.proved_by(certificate) if certificate else None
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
        searches = cast(tuple[Search, ...], finding.searches)
        for bound, sides in ((search.bound, search.worst.sides) for search in searches if search.worst):
            notes += filter(None, [bound.caveat, bound.remark(sides)])
            if not bound.caveat and sides.larger > 0 and not sides.smaller < 0:
                attained.append(self._attained(sides))
        worst = max(attained, default=None)
        return replace(proof, status="undecided", searches=finding.searches, worst_attained=worst, notes=tuple(notes))

    def _attained(self, sides: Sides) -> Real:
        share = abs(enclose(sides.smaller / sides.larger)).middle
        root = DOWN.power(share, DOWN.divide(1, self._period.repeats))
        return Interval(root, root) * self.factor

    def to_json(self) -> Json:
        claim, method = self.claim, self.claim.method
        document: Json = {"method": method.name} | ({} if is_built_in(method) else {"update": fingerprint(method)})
        document |= {"assumptions": claim.setting.names, "constants": claim.setting.constants}
        document |= {"parameters": claim.parameters, "claim": self.factor, "per": self.per}
        return as_text(document | ({} if claim.quantity == method.quantity else {"quantity": claim.quantity}))

    @staticmethod
    def read(document: Fields, method: Method) -> ClaimedFactor:
        names, parameters = document.get("assumptions", list), document.numbers("parameters", read_input)
        setting = Setting(class_of(method), tuple(map(str, names)), document.numbers("constants", read_input))
        bounded = document.get("quantity", str) if "quantity" in document else method.quantity
        claim = bare_claim(method, setting.validate(), parameters, bounded)
        check_fit(method, setting)
        check_ranges(method, parameters)
        check_quantity(setting, claim.guarantee, bounded)
        return ClaimedFactor(claim, read_number(document.get("claim", str), "the claim"), document.get("per", str))
