"""A hand proof: formulas that are proved once, symbolically, and that a certificate evaluates at its own numbers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from types import SimpleNamespace

from ..classes.setting import Setting
from ..guarantees.claim import Claim, Proof
from ..guarantees.guarantee import Guarantee
from ..guarantees.obligations import Obligation
from ..kernel.prover import Identity
from ..language.errors import Rejected
from ..language.method import Method
from ..language.numbers import Exact, Number

Formulas = Mapping[str, Callable[[SimpleNamespace], Number]]
Known = Mapping[str, Number]
Conditions = Mapping[str, Callable[[SimpleNamespace], Fraction]]


def evaluate(formulas: Formulas, known: Mapping[str, object]) -> SimpleNamespace:
    """Work out each formula in turn, in whatever type of number is given."""
    values = SimpleNamespace(**known)
    for name, formula in formulas.items():
        setattr(values, name, formula(values))
    return values


@dataclass(frozen=True)
class Recursion(Proof):
    """Each function takes the expanded constants with the parameters and `batch`.

    Each of `conditions` is a number that may be at most 1. `confirm(known, rate)` raises Rejected unless the formulas
    give that rate. `ties` are formulas for some of its parameters, which a user may ask for in place of a search.
    """

    guarantee: Guarantee
    assumptions: tuple[str, ...]
    own_parameters: tuple[str, ...]
    terms: tuple[str, ...] = field()  # so that the default of Proof is not inherited
    formulas: Formulas
    conditions: Conditions
    confirm: Callable[[Mapping[str, Exact], Fraction], None]
    weights_at: Callable[[Mapping[str, Exact], int], Mapping[str, Exact | float]]
    ties: Formulas = field(default_factory=dict)

    name = "recursion"
    title = "the hand proof (recursion)"
    bounds_last_iterate = False

    def obstacle(self, method: Method, setting: Setting, guarantee: Guarantee, quantity: str) -> str | None:
        if missing := [name for name in self.assumptions if name not in setting.implied]:
            return f"the hand proof of {method.name} needs the assumption {missing[0]}"
        if setting.operators[1:]:
            return f"the hand proof of {method.name} is for problems with no {setting.operators[1].symbol}"
        if guarantee != self.guarantee or quantity != method.quantity:
            return f"the hand proof shows only the variant {self.guarantee.variant}, for the {method.quantity}"
        return None

    def parameters(self, method: Method, setting: Setting) -> tuple[str, ...]:
        return self.own_parameters

    def weights(self, claim: Claim, k: int) -> Mapping[str, Exact | float]:
        return self.weights_at(claim.known, k)

    def check_conditions(self, known: Mapping[str, Exact]) -> None:
        for condition, load in self.conditions.items():
            if (excess := load(SimpleNamespace(**known))) > 1:
                raise Rejected(
                    f"the condition {condition} fails: the step is {float(excess):.6g} times that limit, so lower it."
                )

    def check(self, claim: Claim) -> dict[Obligation, Identity]:
        self.check_conditions(claim.known)
        self.confirm(claim.known, claim.bounds[claim.guarantee.rate])
        return {}
