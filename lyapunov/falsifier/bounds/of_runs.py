"""Bounds on what a method does to a potential or to its quantity."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from math import ceil

from ...certificates.wording import quantity_name
from ...guarantees.catalogue import guarantees_of
from ...guarantees.claim import Claim
from ...kernel.terms import quantity
from ...language.errors import InputError, Rejected
from ...language.numbers import Exact
from ..arithmetic.intervals import Real, power
from ..arithmetic.matrices import Amount
from ..dynamics.moments import Value, expect, long_run
from ..dynamics.stages import STEP, Repeat, Stage, scaled_step
from ..dynamics.stepping import Run, State, Vectors
from ..errors import OutOfReach
from ..functions.quadratic import Quadratic
from ..problem_classes.choices import Choices
from .bound import Bound, Sides
from .cases import Numbers
from .periods import Period

MAX_DIMINISHING_STEPS = 16
DIVERGES = "The method diverges on this function: its expected error grows exponentially."


def potential(claim: Claim, weights: Mapping[str, Exact]) -> Value:
    at_constant_steps = replace(claim, guarantee=guarantees_of(claim.method, claim.setting)[0])
    try:
        terms, numbers = at_constant_steps.read_terms(list(weights)), claim.numbers
    except Rejected as error:
        raise InputError(str(error)) from error
    used = [(weight, terms[name]) for name, weight in weights.items() if weight]

    def value(f: Quadratic, state: State) -> Amount:
        try:
            return sum((weight * term(f, {**numbers, **state}) for weight, term in used), Fraction(0))
        except InputError as error:  # whatever a user's term raises comes wrapped in this
            raise error.__cause__ if isinstance(error.__cause__, OutOfReach) else error from None

    return value


def shrunk(after: Amount, before: Amount, factor: Real) -> Sides:
    return Sides(after, before * factor, before if Fraction(1, 2) < factor < 1 else None)


class OfRuns(Bound):
    """A bound on a value, from any state at which a period may begin."""

    def __init__(self, claim: Claim, statement: str, value: Value, period: Period) -> None:
        super().__init__(claim.setting)
        self._claim, self.statement, self._value, self._period = claim, statement, value, period

    def _on(self, f: Quadratic) -> Run:
        return Run(self._claim.method, self._claim.numbers, f)

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        return self._period.free(self._on(f))

    def _before_and_after(self, f: Quadratic, point: Vectors, stage: Stage) -> tuple[Amount, Amount]:
        run = self._on(f)
        state = self._period.begin(run, point)
        return self._value(f, state), expect(run, self._value, stage, state)


class Contraction(OfRuns):
    def __init__(self, claim: Claim, value: Value, period: Period, factor: Real, name: str) -> None:
        super().__init__(claim, f"E V⁺ ≤ {name}·V over one {period.name}", value, period)
        self._factor = factor

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        before, after = self._before_and_after(f, point, self._period.stage)
        return shrunk(after, before, self._factor)


class Domination(OfRuns):
    effort = 0.25

    def __init__(self, claim: Claim, value: Value, period: Period) -> None:
        super().__init__(claim, f"lower·({quantity_name(claim)}) ≤ V", value, period)

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        claim, state = self._claim, self._period.begin(self._on(f), point)
        return Sides(claim.lower * quantity(claim.method, claim.quantity)(f, state), self._value(f, state))


class StartBound(OfRuns):
    effort = 0.25

    def __init__(self, claim: Claim, value: Value) -> None:
        super().__init__(claim, f"V ≤ upper·({quantity_name(claim)}) as a run begins", value, Period({}))

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        return self._on(f).optima

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        claim, state = self._claim, self._on(f).start(point)
        return Sides(self._value(f, state), claim.bounds["upper"] * quantity(claim.method, claim.quantity)(f, state))


class NoiseFloor(OfRuns):
    def __init__(self, claim: Claim, value: Value, gamma: Fraction) -> None:
        super().__init__(claim, "E V_k ≤ (1 − γ)^k·V_0 + noise/γ", value, Period({}))
        self._gamma, self._floor = gamma, claim.bounds["noise"] / claim.bounds["gamma"]

    def draw_numbers(self, choices: Choices) -> Numbers:
        return {"k": choices.pick("k", [1, 2, ceil(1 / self._gamma), ceil(20 / self._gamma)])}

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        k = int(numbers["k"])
        before, after = self._before_and_after(f, point, Repeat((STEP,), k))
        return Sides(after, before * power(1 - self._gamma, k) + self._floor)


class DiminishingSteps(NoiseFloor):
    forms = False

    def __init__(self, claim: Claim, value: Value, gamma: Fraction) -> None:
        super().__init__(claim, value, gamma)
        self.statement = "E V_k ≤ t_k·max(V_0, 2·noise/γ), with the steps scaled by t_k = 2/(2 + γk)"

    def draw_numbers(self, choices: Choices) -> Numbers:
        return {"k": choices.pick("k", [1, 1, 1, 2, 2, 4, MAX_DIMINISHING_STEPS])}

    def refusal(self, numbers: Numbers) -> str | None:
        return f"k may be at most {MAX_DIMINISHING_STEPS}" if numbers["k"] > MAX_DIMINISHING_STEPS else None

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        *scales, last = (2 / (2 + self._gamma * k) for k in range(int(numbers["k"]) + 1))
        before, after = self._before_and_after(f, point, Repeat(tuple(map(scaled_step, scales))))
        return shrunk(after, before if before > 2 * self._floor else 2 * self._floor, last)


class LongRun(OfRuns):
    """No potential that bounds the quantity can shrink faster than the quantity does in the long run."""

    forms = False

    def __init__(self, claim: Claim, period: Period, factor: Real, name: str) -> None:
        statement = f"the long-run factor of E({quantity_name(claim)}) per {period.name} ≤ {name}"
        super().__init__(claim, statement, quantity(claim.method, claim.quantity), period)
        self._factor = factor

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        return self._on(f).optima

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        run = self._on(f)
        found = long_run(run, self._value, self._period.stage, self._period.start(run, point), self._factor)
        return shrunk(found, Fraction(1), self._factor)

    def remark(self, sides: Sides) -> str:
        return DIVERGES if sides.smaller > 1 else ""
