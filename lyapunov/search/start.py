"""Bounds the potential at the start of a run by the first gap, squared distance or squared gradient."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import cast

from ..certificates.numbers import shorten
from ..classes.minimax_rules import growth, primal_gradient_bound, y_gradient_bound
from ..classes.rules import Fact
from ..guarantees.claim import Claim
from ..guarantees.guarantee import Chaining
from ..guarantees.obligations import START, Obligations, Weights, weighted
from ..kernel.algebra import Form, Key, combine
from ..kernel.domains import POINT
from ..kernel.prover import Identity, prove
from ..kernel.terms import quantity
from ..language.errors import Rejected
from ..language.numbers import Exact
from ..proofs.searched import Searched

_DIGITS = 3
_FOR_BREVITY = 0.025, 0.05  # the least and the most that a brief bound gives up, for few facts and small numbers
Multipliers = Mapping[Fact, Fraction]


@dataclass(frozen=True)
class FirstPotential:
    """V_0 ≤ Σ weight·quantity, as the kernel checked it."""

    weights: Mapping[str, Fraction]
    identity: Identity


def round_up(number: Fraction) -> Fraction:
    is_short = len(f"{number.numerator}{number.denominator}") <= _DIGITS + 2
    return number if is_short else shorten(number, _DIGITS, 1)


def first_potential(claim: Claim) -> Form:
    return combine(weighted(cast(Weights, claim.weights()), claim.ledger.start))


def planned(claim: Claim, target: Mapping[str, Exact]) -> Claim:
    """With all that a plan for this target needs, if there is one."""
    return replace(with_upper(claim), target=target) if target and "horizon" not in claim.parameters else claim


def with_upper(claim: Claim) -> Claim:
    """The same claim, which now shows V_0 ≤ upper·Q_0, so that a bound on V is one on the quantity Q."""
    contracts = claim.guarantee.chaining is Chaining.CONTRACT
    if not contracts or not isinstance(claim.proof, Searched) or "upper" in claim.bounds:
        return claim
    proof = claim.proof
    claim = replace(claim, traces={})  # with the labels that `verify` will give
    found = bound_start(claim, [claim.quantity])
    if found is None:
        raise Rejected(f"its potential could not be compared with the {claim.quantity} at the start")
    # The checker takes Q at any state with this iterate. Where a dual variable starts at zero, Q_0 can be more.
    slack = combine([(found.weights[claim.quantity], claim.ledger.quantity), (-1, first_potential(claim))])
    try:
        prove(POINT, slack, found.identity.multipliers, claim.facts)
    except Rejected:
        raise Rejected(
            f"the {claim.quantity} of {claim.method.name} is not of its iterate alone, so there is no plan or bound "
            "from a start; the rate of its potential is certified without --eps"
        ) from None
    multipliers = {**proof.multipliers, START: found.identity.multipliers}
    bounds = {**claim.bounds, "upper": found.weights[claim.quantity]}
    return replace(claim, bounds=bounds, proof=replace(proof, multipliers=multipliers))


def bound_start(claim: Claim, quantities: Sequence[str] = (), *, brief: bool = False) -> FirstPotential | None:
    """By these quantities, or else by the gap and the distance. None if no bound is found."""
    first, trace, facts = first_potential(claim), claim.trace, claim.setting.facts(claim.trace)
    defined = [name for name in claim.setting.problem_class.quantities(claim.setting) if name in ("gap", "distance")]
    measures = {
        name: quantity(claim.method, name, claim.step)(trace.f, trace.start()) for name in (*defined, claim.quantity)
    }
    names = list(quantities or defined)

    def checked(multipliers: Multipliers, weights: Mapping[str, Fraction] | None = None) -> FirstPotential:
        """Unless they are given, the weights are the least that cover what the facts leave."""
        left = cast(Mapping[Key, Fraction], combine([(1, first), *weighted(multipliers, facts)]).terms)
        least = {name: max(left.get(key, Fraction(0)) for key in measures[name].terms) for name in names}
        weights = weights or {name: round_up(weight) for name, weight in least.items() if weight > 0}
        slack = combine([*weighted(weights, measures), (-1, first)])
        return FirstPotential(weights, prove(POINT, slack, multipliers, facts))

    if isinstance(claim.proof, Searched) and "upper" in claim.bounds:
        return checked(claim.proof.multipliers.get(START, {}), {claim.quantity: claim.bounds["upper"]})
    with suppress(Rejected):  # V_0 is often made of these quantities alone
        return checked({})
    if growth.name in claim.setting.rules and not claim.setting.convex:
        with suppress(Rejected):
            return checked(_gradients_of_a_game(claim, first))
    alone = [[name] for name in sorted(names, key=lambda name: name != claim.quantity)]
    for used in [*alone, names] if alone[1:] else alone:
        if found := least_multiple(claim, used, brief=brief):
            with suppress(Rejected):
                return checked(found[1], dict.fromkeys(used, found[0]))
    return None


def _gradients_of_a_game(claim: Claim, first: Form) -> Multipliers:
    """Multipliers that bound the gradients by the gaps: ∇x f is near ∇g, and ∇g and ∇y f vanish with A and B."""
    x, y = claim.method.iterates.values()
    size = dict.fromkeys("xy", Fraction(0))
    for key, coefficient in first.terms.items():
        if isinstance(key, tuple):
            size[key[0].block] += abs(cast(Fraction, coefficient))
    uses = (
        (growth, (x, y), 2 * size["x"]),
        (primal_gradient_bound, (x,), 2 * size["x"]),
        (y_gradient_bound, (x, y), size["y"]),
    )
    return {Fact(rule.name, at): round_up(multiplier) for rule, at, multiplier in uses if multiplier}


def least_multiple(
    claim: Claim, quantities: Sequence[str], *, brief: bool = False
) -> tuple[Fraction, Multipliers] | None:
    """The least multiple of the sum of these that the search shows to be at least V_0, with the multipliers."""
    from .sdp.brevity import brief_bound
    from .sdp.goal import Goal

    first, trace = first_potential(claim), claim.trace
    measure = combine((1, quantity(claim.method, name, claim.step)(trace.f, trace.start())) for name in quantities)

    def build(multiple: Exact, _: object) -> Obligations:
        return {START: [(-1, first), (multiple, measure)]}

    goal, guess = Goal(claim, build, -1), max(abs(float(weight)) for weight in claim.weights().values())
    # Weights of both signs can stall the solver near the least multiple, and a larger one costs only its logarithm.
    for slack in (0, 0.2, 2):
        if proved := goal.prove(guess, _DIGITS, slack):
            proved = (brief_bound(goal, float(proved.number), _FOR_BREVITY) if brief else None) or proved
            return proved.number, proved.multipliers.get(START, {})
    return None
