"""From L = 1 to every L. A homogeneous method takes the same steps on f as its form for L = 1 takes on f/L."""

from collections.abc import Mapping
from itertools import product

from ..guarantees.claim import Claim
from ..kernel.polynomials import Polynomial
from ..kernel.recording import describe
from ..language.declarations import Direction, Estimate
from ..language.errors import InputError, Rejected
from ..language.numbers import Number
from ..language.oracle import STATE, Role, Shape
from ..language.step import Combination, StepDescription
from ..proofs.every_step import REGION
from ..proofs.ranged.formulas import SMOOTHNESS
from ..proofs.ranged.parsing import parse

_POWERS = {"distance": 0, "residual": 0, "gap": 1, "gradient": 2}  # of the factor by which f is scaled


def scaling_powers(claim: Claim, formulas: Mapping[str, str]) -> dict[str, int]:
    """The power of L in the constant and in any noise, given the claim at L = 1 and formulas for its parameters."""
    method, roles = claim.method, {operator.role for operator in claim.setting.operators}
    if (
        not claim.guarantee.follows_a_run
        or claim.lists
        or any(c != (SMOOTHNESS, 1) for c in claim.setting.constants.items())
    ):
        raise InputError(
            "a theorem by scaling is for every k or a horizon, with no constant but L, and no list of steps"
        )
    if roles not in ({Role.TERM}, {Role.MAP}) or not {claim.quantity, claim.start} <= _POWERS.keys():
        raise InputError(
            "a theorem for every L has no linear map, no map beside a function, and no measure; use certify"
        )
    L = REGION.formula(Polynomial.variable(SMOOTHNESS))
    values = {name: parse(text, REGION, {SMOOTHNESS: L}) for name, text in formulas.items()}
    if {name: value.at({SMOOTHNESS: 1}) for name, value in values.items()} != {
        n: claim.parameters[n] for n in method.parameters
    }:
        raise Rejected("the parameters of the theorem are not those of its certificate at L = 1")
    steps = [
        describe(method, {**values, SMOOTHNESS: L, **each}, claim.setting.operators, REGION) for each in claim.course
    ]
    free = [name for name in method.named(Direction) if name not in method.leading]
    for powers in product((0, 1), repeat=len(free)):
        state = dict.fromkeys(method.named(Estimate), 1) | dict(zip(free, powers, strict=True))
        if all(_is_homogeneous(step, state) for step in steps):
            return {"constant": _POWERS[claim.quantity] - _POWERS[claim.start], "noise": _POWERS[claim.quantity]}
    raise Rejected("these steps do not scale with f; each step size must be a number over L, as in eta=1/L")


def _is_homogeneous(step: StepDescription, state: Mapping[str, int]) -> bool:
    """`state` has the power of L in each piece of it, where that is not 0."""
    (path,), powers = step.paths, list[int]()

    def has_power(number: Number, power: int) -> bool:
        formula = REGION.formula(number)
        below = any(SMOOTHNESS in factor.free_symbols for factor in formula.below)
        return formula.above.powers(SMOOTHNESS) <= {power} and not below

    def scales(parts: Combination, power: int) -> bool:
        return all(has_power(coefficient, power - powers[index]) for index, coefficient in parts)

    for call in path.operations:
        power = state.get(call.name, 0) if call.operator == STATE else int(call.operator.role is Role.TERM)
        if not (all(scales(parts, 0) for parts in call.at) and has_power(call.step, -power)):
            return False
        powers.append(0 if call.shape is Shape.BACKWARD else power)
    return all(scales(parts, state.get(name, 0)) for name, parts in path.result.items())
