"""The checked step has numbers for its coefficients. A document shows it with the names of its parameters."""

from collections.abc import Mapping

from sympy import Symbol

from ..guarantees.claim import Claim
from ..kernel.domains import Domain
from ..kernel.recording import describe
from ..language.errors import InputError
from ..language.method import NAMED_CONSTANTS
from ..language.numbers import Number
from ..language.step import StepDescription
from .printer.expressions import plain_numbers, to_sympy
from .printer.names import parameter_name

_COUNTERS = {"k": "k", "theta": r"\theta_{k}", "theta_next": r"\theta_{k+1}"}


class _AnySign(Domain):
    """The signs were checked for the certificate's own numbers."""

    def is_nonnegative(self, number: Number) -> bool:
        return True

    is_positive = is_nonnegative


def symbol_of(name: str, claim: Claim) -> Symbol:
    return Symbol(parameter_name(name) if name in claim.method.parameters else name)


def in_symbols(claim: Claim, written: Mapping[str, Number] | None = None) -> StepDescription | None:
    """Each number is its own symbol, unless it is `written` in another way.

    None if the update compares one of those symbols, or if at their values it makes other calls.
    """
    symbols = {name: symbol_of(name, claim) for name in (*claim.method.parameters, *NAMED_CONSTANTS)}
    if claim.parameters.get("batch", 1) != 1:  # a table replaces that many entries
        symbols["batch"] = Symbol("batch")
    symbols |= {name: Symbol(_COUNTERS[name]) for name in claim.method.counters} | dict(written or {})
    symbols |= {name: symbols[name] * to_sympy(claim.guarantee.scale) for name in claim.method.steps}
    try:
        step = describe(claim.method, symbols, claim.setting.operators, _AnySign())
    except InputError:
        return None
    calls, checked_calls = ([len(path.operations) for path in each.paths] for each in (step, claim.step))
    return step if calls == checked_calls else None


def as_one_formula(claim: Claim, written: Mapping[str, Number] | None = None) -> StepDescription | None:
    """In symbols or, failing that, with the values of the numbers that are the same at every step."""
    changing = *claim.method.counters, *claim.lists
    steady = {name: number for name, number in plain_numbers(claim.trace.values).items() if name not in changing}
    return in_symbols(claim, written) or in_symbols(claim, {**steady, **(written or {})})


def step_in_symbols(claim: Claim, written: Mapping[str, Number] | None = None) -> StepDescription:
    return as_one_formula(claim, written) or claim.step
