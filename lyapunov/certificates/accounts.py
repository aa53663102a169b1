"""What a claim costs, and what it bounds after any number of periods."""

import math
from decimal import Context, Decimal
from fractions import Fraction

from ..guarantees.claim import Claim
from ..guarantees.guarantee import Chaining, restart_factor
from ..kernel.intervals import power_at_most
from ..language.counters import theta_below
from ..language.errors import Rejected
from ..language.numbers import Exact
from ..proofs.ranged.cost import first_cost, snapshot_gradients, step_cost, step_gradients
from ..proofs.searched import Searched
from .numbers import power_above, shorten


class Account:
    def __init__(self, claim: Claim) -> None:
        self.claim, self._guarantee = claim, claim.guarantee

    def factor(self) -> Fraction | None:
        """A short factor that follows from the rate, where the guarantee has one."""
        if not self._guarantee.factor_period:
            return None
        if self._guarantee.has_restarts:
            return restart_factor(self.claim.fields)
        if not self._guarantee.varies:
            return self._guarantee.shrinkage(self.claim.fields)[0]
        rate = self.log_rate() * (1 - 1e-12)
        return 1 - shorten(-math.expm1(-rate), 8, -1) if rate < 1 else shorten(math.exp(-min(rate, 200)), 8, 1)

    def gradients(self, periods: int) -> Fraction:
        """Those of a run of that many periods, with the ones that begin it."""
        return self._total(periods, snapshot_gradients(self.claim), step_gradients(self.claim))

    def cost(self, periods: int) -> Fraction:
        """The same in the unit that the claim counts."""
        return self._total(periods, first_cost(self.claim), step_cost(self.claim))

    def _total(self, periods: int, first: Fraction, each: Fraction) -> Fraction:
        if not self._guarantee.has_length:
            return first + periods * each
        epochs = periods * self.claim.parameters["T"] if self._guarantee.period == "restart" else periods
        return epochs * (first + self.claim.parameters["N"] * each)

    @property
    def period_gradients(self) -> Fraction:
        return self.gradients(1) if self._guarantee.has_length else step_gradients(self.claim)

    @property
    def period_cost(self) -> Fraction:
        return self.cost(1) if self._guarantee.has_length else step_cost(self.claim)

    @property
    def passes(self) -> float:
        """Those over all the components, for each factor e."""
        return float(self.period_gradients / self.claim.known.get("n", 1)) / self.log_rate()

    def log_rate(self) -> float:
        """−ln of one period's factor."""
        base, exponent = self._guarantee.shrinkage(self.claim.fields)
        return -exponent * (math.log1p(float(base - 1)) if base > Fraction(1, 2) else math.log(base))

    def bound(self, start: float, periods: int) -> float:
        """The bound on what the guarantee chains, such as E V, from that start."""
        return float(self._bound(Fraction(start), periods))

    def _bound(self, start: Exact, periods: int) -> Fraction:
        count = theta_below(periods - 1) if self._guarantee.counter == "theta" else periods
        return self._guarantee.bound(self.claim.fields, count, start, power=power_above)

    def quantity_bound(self, start: Exact, periods: int) -> Fraction:
        """The bound on the quantity itself, from a start of at most that size."""
        return self._bound(start * self.upper, periods) / self.lower

    @property
    def lower(self) -> Exact:
        """Only a contraction chains a potential in place of the quantity, and so has to be converted."""
        return self.claim.lower if self._guarantee.chaining is Chaining.CONTRACT else 1

    @property
    def upper(self) -> Exact:
        """As a run begins, what is chained is at most this multiple of the start."""
        claim = self.claim
        if self._guarantee.chaining is not Chaining.CONTRACT:
            return 1
        if not isinstance(claim.proof, Searched):
            return claim.upper
        if "upper" not in claim.bounds:
            raise Rejected(f"the potential has not been compared with the {claim.quantity} at the start")
        return claim.bounds["upper"]

    @property
    def floor(self) -> Fraction:
        """What noise leaves of the bound on the quantity for ever."""
        return Fraction(self._guarantee.floor(self.claim.fields)) / self.lower

    def readings(self) -> dict[str, float | None]:
        """The floats of the guarantee. There is a cost only where every factor e takes the same work."""
        found: dict[str, float | None] = {}
        if self._guarantee.has_restarts:
            found["NTgamma"] = float(1 / restart_factor(self.claim.fields))
        steady = self._guarantee.factor_period and not (self._guarantee.noisy or self._guarantee.grows)
        found["cost"] = float(self.period_cost) / self.log_rate() if steady else None
        if self._guarantee.noisy and not (self._guarantee.diminishing or self._guarantee.follows_a_run):
            found["floor"] = float(self.floor)
        return found

    def periods(self, share: Fraction) -> int:
        """The fewest after which the bound, apart from any floor, is at most that share of its start."""
        fields = self.claim.fields
        if self._guarantee.chaining is Chaining.TELESCOPE:
            return math.ceil(fields["constant"] / (share * self.claim.length))
        if self._guarantee.counter:
            low, high = 0, 2 * math.ceil(fields["constant"] / share) + 2
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (low, middle) if self._bound(1, middle) <= share else (middle, high)
            return high
        if self._guarantee.diminishing:
            return max(0, math.ceil(2 * (1 / share - 1) / fields["gamma"]))
        base, exponent = self._guarantee.shrinkage(fields)
        context = Context(prec=700)
        logs = [context.divide(x.numerator, x.denominator).ln(context) for x in (share, base)]
        periods = max(0, int(context.divide(logs[0], context.multiply(logs[1], Decimal(int(exponent))))))
        while not power_at_most(base, int(exponent) * periods, share):
            periods += 1
        return periods
