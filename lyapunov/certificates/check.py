"""Decides whether a claim follows. Nothing is shown as certified unless `check` has returned."""

from math import lcm
from types import SimpleNamespace

from ..kernel.algebra import combine
from ..kernel.chains import conclude
from ..kernel.domains import Rationals
from ..kernel.errors import InputError, Rejected
from ..kernel.prover import Prover, Theorem
from .claim import Claim, Witness
from .guarantees import PerStep, guarantee_of
from .parameters import check_ranges, check_size_is_given, parameter_names

MAX_PIECES = 64
MAX_MULTIPLIERS = 500
MAX_DENOMINATOR_BITS = 8000


def check(claim: Claim) -> dict[str, Theorem]:
    """Raise Rejected unless the claim follows. Return the inequalities of a searched proof, as they were checked."""
    guarantee = guarantee_of(claim.method, claim.setting.validate())
    check_shape(claim, guarantee)
    rate = claim.bounds[guarantee.rate]
    if not 0 < rate < 1:
        raise Rejected(f"{guarantee.rate} must lie strictly between 0 and 1")
    theorems = _replay(claim, claim.witness, guarantee) if claim.witness else _by_hand(claim, guarantee)
    if "factor" in claim.bounds:
        factor, period = claim.bounds["factor"], guarantee.factor_period
        if not guarantee.supports(claim, factor):
            raise Rejected(f"the factor {float(factor):.9g} per {period} does not follow from {guarantee.rate}")
        if factor >= 1:
            raise Rejected(f"the factor per {period} is {float(factor):.6g}, so the potential is not shown to shrink")
    return theorems


def check_shape(claim: Claim, guarantee: PerStep) -> None:
    """Raise InputError unless the claim has the fields that its method and proof call for."""
    if claim.variant not in guarantee.variants:
        raise InputError(f"the variant of {claim.method.name} must be {' or '.join(guarantee.variants)}")
    factor = [] if claim.variant == "diminishing" else ["factor"]
    for part, found, wanted in (
        ("parameters", claim.parameters.keys() - {"batch"}, parameter_names(claim.method, claim.setting, claim.proof)),
        ("guarantee", claim.bounds.keys(), [guarantee.rate, *factor, *(guarantee.searched if claim.witness else ())]),
    ):
        if found != set(wanted):
            raise InputError(f"the exact fields of the {part} must be {', '.join(wanted)}")
    check_ranges(claim.method, claim.parameters)
    check_size_is_given(claim.method, claim.setting)


def _by_hand(claim: Claim, guarantee: PerStep) -> dict[str, Theorem]:
    proof, known = claim.hand_proof, claim.known
    if missing := [name for name in proof.assumptions if name not in claim.setting.implied]:
        raise Rejected(f"the hand proof needs the assumption {missing[0]}")
    if claim.variant != guarantee.variants[-1]:
        raise Rejected(f"the hand proof shows only the variant {guarantee.variants[-1]}")
    for condition, load in proof.conditions.items():
        if (excess := load(SimpleNamespace(**known))) > 1:
            raise Rejected(f"the condition {condition} fails: the step is {float(excess):.6g} times that limit")
    proof.confirm(known, claim.bounds[guarantee.rate])
    return {}


def _replay(claim: Claim, witness: Witness, guarantee: PerStep) -> dict[str, Theorem]:
    _check_size(witness)
    if unknown := witness.weights[0].keys() - claim.terms.keys():
        raise Rejected(f"{min(unknown)!r} is not a term of this method's potential")
    first = witness.weights[0]
    if "lam" in claim.parameters and (first.get("A"), first.get("B")) != (1, claim.parameters["lam"]):
        raise Rejected("the potential of the proof is not A + λB with the λ of the parameters")
    if claim.bounds.get("noise", 0) < 0:
        raise Rejected("the noise cannot be negative")
    obligations = guarantee.obligations(claim, claim.bounds, witness.knots, witness.weights)
    if stray := witness.multipliers.keys() - obligations.keys():
        raise Rejected(f"there are multipliers for {min(stray)!r}, which is no part of this proof")
    prover = Prover(Rationals(), claim.facts)
    for name, parts in obligations.items():
        prover.prove(name, combine(parts), witness.multipliers.get(name, {}))
    conclude(prover, obligations, {"the potential's lower bound": claim.lower})
    return prover.theorems


def _check_size(witness: Witness) -> None:
    if len(witness.knots) > MAX_PIECES + 1:
        raise InputError(f"the potential has more than {MAX_PIECES} pieces")
    if not witness.weights or any(weights.keys() != witness.weights[0].keys() for weights in witness.weights):
        raise InputError("the potential must weigh the same terms at each of one or more knots")
    for multipliers in ({}, *witness.multipliers.values()):
        if len(multipliers) > MAX_MULTIPLIERS:
            raise InputError(f"a step of the proof uses more than {MAX_MULTIPLIERS} facts")
        common = 1
        for number in (n for numbers in (multipliers, *witness.weights) for n in numbers.values()):
            common = lcm(common, number.denominator)
            if common.bit_length() > MAX_DENOMINATOR_BITS:
                raise InputError(f"the numbers of the proof need a denominator of over {MAX_DENOMINATOR_BITS} bits")
