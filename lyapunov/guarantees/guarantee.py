"""What every guarantee is asked."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, ClassVar

from ..kernel.algebra import Form
from ..kernel.intervals import power_at_most
from ..language.errors import Rejected
from ..language.numbers import Exact, Number
from .obligations import Obligations, Schedule, Weights, piecewise_linear

if TYPE_CHECKING:
    from .claim import Claim

Bounds = Mapping[str, Number]


@dataclass(frozen=True)
class Guarantee(ABC):
    """One theorem: when its obligations are proved, what its docstring says follows."""

    variant: ClassVar[str]
    loop_parameters: ClassVar[tuple[str, ...]] = ()
    rate: ClassVar[str] = "gamma"  # the field that a search makes best; each obligation is affine in it
    larger_is_better: ClassVar[bool] = True
    period: ClassVar[str] = "step"  # the unit in which the method is run and planned
    factor_period: ClassVar[str | None] = "step"  # what the field `factor` is for, where there is one
    quantities: ClassVar[tuple[str, ...]] = ("gap", "distance", "gradient")

    @property
    def labels(self) -> dict[str, str]:
        """The words by which a file tells this guarantee from the others of its method."""
        return {"variant": self.variant}

    @property
    def has_length(self) -> bool:
        """Whether an epoch has a fixed number of steps, N."""
        return "N" in self.loop_parameters

    @property
    def has_restarts(self) -> bool:
        """Whether it speaks of a restart every T epochs."""
        return "T" in self.loop_parameters

    @property
    def searched(self) -> tuple[str, ...]:
        """The exact fields, beside the rate and the factor, that a searched proof has."""
        return ("lower",)

    @property
    def scale(self) -> Number:
        """What every step size is multiplied by in the step that is proved."""
        return 1

    def facts(self, facts: Mapping[str, Form]) -> Mapping[str, Form]:
        """The facts that a proof may use, given those of the assumptions."""
        return facts

    def span(self, parameters: Mapping[str, Exact]) -> Exact:
        """The number of steps over which the weights of the potential vary."""
        return 0

    def schedule(self, claim: Claim, knots: Sequence[int], weights: Sequence[Weights]) -> Schedule:
        return piecewise_linear(knots, weights, self.span(claim.parameters))

    @abstractmethod
    def obligations(self, claim: Claim, bounds: Bounds, schedule: Schedule) -> Obligations: ...

    def shrinkage(self, claim: Claim) -> tuple[Fraction, Exact]:
        """One period multiplies the bound by base^exponent."""
        return 1 - claim.bounds["gamma"], 1

    def supports(self, claim: Claim, factor: Fraction) -> bool:
        """Whether the rate gives this factor."""
        base, exponent = self.shrinkage(claim)
        return power_at_most(base, int(exponent), factor)

    def check_bounds(self, claim: Claim) -> None:
        """Raise Rejected unless the rate is in its range, and the factor follows from it."""
        if not 0 < claim.bounds[self.rate] < 1:
            raise Rejected(f"{self.rate} must lie strictly between 0 and 1")
        if self.factor_period:
            factor, period = claim.bounds["factor"], self.factor_period
            if not self.supports(claim, factor):
                raise Rejected(f"the factor {float(factor):.9g} per {period} does not follow from {self.rate}")
            if factor >= 1:
                raise Rejected(
                    f"the factor per {period} is {float(factor):.6g}, so the potential is not shown to shrink"
                )
