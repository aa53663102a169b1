"""A guarantee is a value: one inequality for a step, a period in which steps repeat, and the way in which they chain.

V is the potential, Q the quantity, x̃ the snapshot, and ⁺ marks the state after a step. Every guarantee asks for

    E[V⁺ + ahead·Q⁺] + now·Q ≤ (1 − gain)·V + stale·Q(x̃) + noise        and        V ≥ lower·Q.

Where the weights of V vary over an epoch, beginning the next one must not raise it. A horizon has no potential.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from typing import Any, NamedTuple

from ..kernel.domains import T
from ..language.numbers import Number

# The fields of a guarantee with the parameters of its loop, all as fractions, floats or symbols.
Numbers = Mapping[str, Any]
# A zero that is told from others by identity, so that a search whose unknown is zero still sees the term.
ABSENT = Fraction(0)


class Chaining(Enum):
    # Steps multiply: E V_k ≤ (1 − γ)^k·V_0 + noise/γ. If they may be scaled by any t in (0, 1], with gain γt and noise
    # times t², then t_k = 2/(2 + γk) gives E V_k ≤ t_k·max(V_0, 2·noise/γ), by induction on k.
    # If an epoch could begin at any step without raising V, the sum of a restart's NT steps gives γ·Σ E V ≤ V_0. So a
    # uniform draw from the points at which they began gives E V ≤ V_0/(NTγ).
    CONTRACT = auto()
    # Steps add up: V_0 ≤ constant·start, so the mean of E Q over K steps is at most constant·start/K + noise.
    TELESCOPE = auto()
    # The m steps of an epoch add up, and by Jensen's inequality E[Q(x̃⁺) + V_m/m] ≤ θ·Q(x̃) + V_0/m for their mean x̃⁺.
    # If each epoch starts afresh, where V_0 ≤ N(1 − γ − θ)·Q(x̃), then E Q(x̃⁺) ≤ (1 − γ)·Q(x̃). If epochs grow and V
    # does not depend on x̃, each multiplies Q(x̃) + V/(θm) by at most max(θ, 1/growth).
    AVERAGE = auto()
    # V_k never rises, and is at least w(j)·Q_j for the "old" iterate j = k or the "new" one j = k + 1. So
    # Q_j ≤ constant·start/w(j), where w(j) is (j + offset)^order or, by Nesterov's sequence, θ_(j−1)^order.
    WEIGH = auto()
    # The K steps of a run are traced together, and one inequality gives Q_K ≤ constant·start + noise.
    UNROLL = auto()


class StepInequality(NamedTuple):
    """The numbers at the top of this file, and V_0 ≤ start·(the first gap, distance or gradient)."""

    gain: Number = ABSENT
    now: Number = ABSENT
    ahead: Number = ABSENT
    stale: Number = ABSENT
    noise: Number = ABSENT
    lower: Number = ABSENT
    start: Number = ABSENT


def restart_factor(numbers: Numbers) -> Any:
    return 1 / (numbers["N"] * numbers["T"] * numbers["gamma"])


@dataclass(frozen=True)
class Guarantee:
    """`period` is the unit in which the method is run and planned: a "step", an "epoch" or a "restart".

    A mean is over the "new" `iterates` x_1 … x_K or the "old" ones x_0 … x_(K−1), and is bounded by the quantity
    `start` at x_0. A `counter` is what the weight of the quantity is a power of, "k" or "theta".
    """

    variant: str
    chaining: Chaining
    period: str = "step"
    loop_parameters: tuple[str, ...] = ()
    noisy: bool = False
    diminishing: bool = False
    start: str | None = None
    iterates: str | None = None
    counter: str | None = None

    def __post_init__(self) -> None:
        unchained_noise = self.noisy and (self.has_restarts or self.chaining is Chaining.AVERAGE)
        if unchained_noise or (self.diminishing and (self.loop_parameters or self.chaining is not Chaining.CONTRACT)):
            raise ValueError(f"no chaining gives the variant {self.variant}")

    @property
    def follows_a_run(self) -> bool:
        """Whether it counts the steps from the start, so that they may differ from each other."""
        return self.chaining in (Chaining.WEIGH, Chaining.UNROLL)

    @property
    def from_a_start(self) -> bool:
        """Whether it bounds the quantity itself by a `constant` times the start, and has no rate."""
        return self.follows_a_run or self.chaining is Chaining.TELESCOPE

    @property
    def has_length(self) -> bool:
        """Whether an epoch has a fixed number of steps, N."""
        return "N" in self.loop_parameters

    @property
    def has_restarts(self) -> bool:
        """Whether it bounds a restart every T epochs, be that its period or not."""
        return "T" in self.loop_parameters

    @property
    def grows(self) -> bool:
        return "growth" in self.loop_parameters

    @property
    def varies(self) -> bool:
        """Whether the weights of the potential vary over an epoch."""
        return self.has_length and self.chaining is not Chaining.AVERAGE

    def span(self, parameters: Numbers) -> Any:
        """The number of steps over which they do."""
        return parameters["N"] if self.varies else 0

    @property
    def labels(self) -> dict[str, str]:
        """The words by which a file tells this guarantee from the others of its method."""
        return {name: word for name in ("variant", "start", "iterates") if (word := getattr(self, name))}

    @property
    def rate(self) -> str:
        """The field that a search makes best. The step inequality is affine in it."""
        return "constant" if self.from_a_start else "theta" if self.grows else "gamma"

    @property
    def searched(self) -> tuple[str, ...]:
        """The exact fields, beside the rate and the factor, that a searched proof has."""
        weight = ("order", "offset") if self.counter == "k" else ("order",)
        own = {Chaining.CONTRACT: ("lower",), Chaining.AVERAGE: ("theta",), Chaining.WEIGH: weight}.get(
            self.chaining, ()
        )
        return tuple(name for name in ((*own, "noise") if self.noisy else own) if name != self.rate)

    @property
    def factor_period(self) -> str | None:
        """What the field `factor` is for, if the bound shrinks by a fixed one."""
        if self.from_a_start or self.diminishing:
            return None
        return "restart" if self.has_restarts else self.period

    @property
    def scale(self) -> Number:
        """What every step size is multiplied by in the step that is proved."""
        return T if self.diminishing else 1

    def inequality(self, v: Numbers, t: Number = 1) -> StepInequality:
        """With the steps scaled by t. A contraction says nothing of V_0 unless there is a field `upper`."""
        noise = v["noise"] * t * t if self.noisy else ABSENT
        match self.chaining:
            case Chaining.CONTRACT:
                return StepInequality(v["gamma"] * t, noise=noise, lower=v["lower"], start=v.get("upper", ABSENT))
            case Chaining.TELESCOPE:
                now, ahead = (1, ABSENT) if self.iterates == "old" else (ABSENT, 1)
                return StepInequality(now=now, ahead=ahead, noise=noise, start=v["constant"])
            case Chaining.AVERAGE:
                start = ABSENT if self.grows else (1 - v["gamma"] - v["theta"]) * v["N"]
                return StepInequality(ahead=1, stale=v["theta"], start=start)
            case Chaining.WEIGH | Chaining.UNROLL:
                return StepInequality(noise=noise, lower=v.get("lower", ABSENT), start=v["constant"])

    def weight(self, v: Numbers, count: Any) -> Any:
        """That of the quantity after `count` steps or, where the counter is θ, after a step with that θ."""
        return (count + v.get("offset", 0)) ** int(v["order"])

    def shrinkage(self, v: Numbers, larger: Callable[..., Any] = max) -> tuple[Any, Any]:
        """One period multiplies the bound by base^exponent, where it has a `factor_period`."""
        if self.period == "restart":
            return restart_factor(v), 1
        if self.grows:
            return larger(v["theta"], Fraction(1) / v["growth"]), 1
        return 1 - v["gamma"], self.span(v) or 1

    def floor(self, v: Numbers) -> Any:
        """What noise leaves of `bound` for ever."""
        if not self.noisy or self.diminishing:
            return 0
        return v["noise"] if self.from_a_start else v["noise"] / v["gamma"]

    def bound(
        self, v: Numbers, periods: Any, start: Any, larger: Callable[..., Any] = max, power: Callable[..., Any] = pow
    ) -> Any:
        """What the chaining concludes after that many periods: a bound on the mean of E Q, or on what shrinks."""
        if self.chaining is Chaining.TELESCOPE:
            return v["constant"] * start / (periods * (self.span(v) or 1)) + self.floor(v)
        if self.follows_a_run:
            return v["constant"] * start / (self.weight(v, periods) if self.counter else 1) + self.floor(v)
        if self.diminishing:
            return 2 / (2 + v["gamma"] * periods) * larger(start, 2 * v.get("noise", 0) / v["gamma"])
        base, exponent = self.shrinkage(v, larger)
        return power(base, exponent * periods) * start + self.floor(v)
