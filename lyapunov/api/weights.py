"""Shows where a potential that was given to `prove` fails, as `check` would."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import cast

from ..documents.review import Check, reviewed
from ..falsifier.investigation import Effort
from ..falsifier.review import Review
from ..guarantees.claim import Claim
from ..guarantees.guarantee import Chaining
from ..hand_proofs.lemma import Lemma
from ..hand_proofs.recursion import Recursion
from ..language.errors import InputError, Rejected
from ..search.failures import Infeasible
from ..search.theorems.refusal import WeightsFail
from .check import CASES


class PotentialFails(Infeasible):
    """`check` has the inequality that fails at one point of the range, with any counterexample and mend."""

    def __init__(self, reason: str, check: Check) -> None:
        super().__init__(reason)
        self.check = check

    def __str__(self) -> str:
        return f"{self.reason}\n{self.check}"


def with_failing_line(error: WeightsFail) -> Rejected:
    with suppress(InputError, Rejected):  # some potentials cannot be written as a recursion
        lemma, inequality = _lemma_at(error)
        result = Check(
            [
                reviewed(
                    f"there, your potential R must give {inequality}",
                    Review(lemma, Effort(CASES, 0, lambda share: None)),
                )
            ]
        )
        if not result:
            return PotentialFails(error.reason, result)
    return Infeasible(error.reason)


def _lemma_at(error: WeightsFail) -> tuple[Lemma, str]:
    """Weights that are linear in k are a recursion that counts the steps that are left."""
    claim, first, last = error.template.claim, error.template.given[0], error.template.given[-1]
    potential = {term: f"{last[term]} + ({(first[term] - last[term]) / Fraction(claim.length)})*left" for term in first}
    recursion = Recursion(
        claim.method,
        potential=potential if first != last else first,
        formulas={"left_k": "left + 1"} if first != last else {},
        where=[f"left <= {claim.length - 1}"] if first != last else [],
        rate="1",
        assume=claim.setting.names,
        quantity=claim.quantity,
    )
    rate, inequality = error.rate, "E R⁺ ≤ (1 − γ)·R"
    if claim.guarantee.chaining is Chaining.TELESCOPE:  # the rate that was given is the constant
        start = max(Fraction(cast(Fraction, first[term])) for term in recursion.terms_of(claim.start))
        rate, inequality = start / rate, f"E R⁺ + γ·E Q{'⁺' if claim.guarantee.iterates == 'new' else ''} ≤ R"
    given = {name: x for name, x in claim.parameters.items() if name in claim.method.parameters}
    recursion = replace(recursion, rate=str(rate))
    name = recursion.lemma(bounded=False).bounds["rate"]
    lemma = recursion.lemma({**claim.setting.constants, **given, name: rate}, bounded=False)
    return replace(lemma, claim=replace(cast(Claim, lemma.claim), guarantee=claim.guarantee)), inequality
