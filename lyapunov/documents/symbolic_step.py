"""The checked step has numbers for its coefficients. A document shows it with the names of its parameters."""

from collections.abc import Mapping

from ..guarantees.claim import Claim
from ..kernel.domains import Domain
from ..kernel.recording import describe
from ..language.errors import InputError
from ..language.numbers import Number
from ..language.step import StepDescription


class _AnySign(Domain):
    """The signs were checked for the certificate's own numbers."""

    def is_nonnegative(self, number: Number) -> bool:
        return True

    is_positive = is_nonnegative


def step_in(symbols: Mapping[str, Number], claim: Claim) -> StepDescription:
    """It keeps its numbers if the update compares its parameters, or if at their values it makes other calls."""
    try:
        step = describe(claim.method, symbols, claim.setting.operators, _AnySign())
    except InputError:
        return claim.step
    calls, checked_calls = ([len(path.operations) for path in each.paths] for each in (step, claim.step))
    return step if calls == checked_calls else claim.step
