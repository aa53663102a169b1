"""What a certificate or a claimed factor says, as bounds on runs of the method."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from ..certificates.wording import quantity_name
from ..classes.setting import Setting
from ..guarantees.catalogue import guarantees_of
from ..guarantees.claim import Claim
from ..kernel.terms import quantity
from ..language.errors import InputError, Rejected
from ..language.method import Method
from ..proofs.searched import Searched
from .bounds import Bound, Sides
from .cases import Numbers
from .functions import OutOfReach, Quadratic
from .intervals import Real, enclose
from .layout import layout_of
from .members import Choices
from .moments import STEP, Move, Repeat, Stage, Value, epoch, expect, long_run, restart
from .stepping import Outcomes, Run, State, Vectors

LEAST_RATE = Fraction(1, 10**70)
MAX_DIMINISHING_STEPS = 16
EPOCH_LENGTHS = [1, 1, 2, 2, 3, 5, 10, 30, 100, 1000, 10**6]
_TOTAL = "sum of iterates"


@dataclass(frozen=True)
class Subject:
    """A method at fixed parameters, on a class of functions."""

    method: Method
    setting: Setting
    parameters: Mapping[str, Any]

    @cached_property
    def claim(self) -> Claim:
        """One with no bounds and no proof, to name its quantity and read its terms."""
        guarantee = guarantees_of(self.method, self.setting)[0]
        return Claim(self.method, self.setting, self.parameters, guarantee, Searched(), self.method.quantity)

    def on(self, f: Quadratic) -> Run:
        return Run(self.method, self.parameters, f)

    def potential(self, weights: Mapping[str, Any]) -> Value:
        try:
            terms = self.claim.read_terms(list(weights))
        except Rejected as error:
            raise InputError(str(error)) from error
        used = [(weight, terms[name]) for name, weight in weights.items() if weight]

        def value(f: Quadratic, state: State) -> Any:
            try:
                return sum((w * term(f, {**self.parameters, **state}) for w, term in used), 0 * f.one)
            except InputError as error:  # whatever a user's term raises comes wrapped in this
                raise error.__cause__ if isinstance(error.__cause__, OutOfReach) else error from None

        return value

    def stage(self, period: str) -> Stage:
        if period == "step":
            return STEP
        return epoch(self.parameters["N"]) if period == "epoch" else restart(self.parameters["N"], self.parameters["T"])

    @property
    def gap_weights(self) -> dict[str, Any] | None:
        """A + λB, where that is the whole potential at the start of a period."""
        simple = len(self.method.state) == 2 + len(self.method.snapshots)
        return {"A": 1, "B": self.parameters["lam"]} if "lam" in self.parameters and simple else None


def _shrunk(after: Any, before: Any, factor: Real) -> Sides:
    return Sides(after, before * factor, before if Fraction(1, 2) < factor < 1 else None)


class OfRuns(Bound):
    """A bound on runs from any state in which each snapshot is at its point."""

    def __init__(self, subject: Subject, statement: str, value: Value) -> None:
        super().__init__(subject.setting)
        self._subject, self.statement, self._value = subject, statement, value

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        snapshots = self._subject.method.snapshots
        return {name: at for name, at in self._subject.on(f).at_rest().items() if name not in snapshots}

    def _before_and_after(self, f: Quadratic, point: Vectors, stage: Stage) -> tuple[Any, Any]:
        run = self._subject.on(f)
        state = run.reset(run.state(point))
        return self._value(f, state), expect(run, self._value, stage, state)


class Contraction(OfRuns):
    def __init__(self, subject: Subject, value: Value, period: str, factor: Real, name: str) -> None:
        super().__init__(subject, f"E V⁺ ≤ {name}·V over one {period}", value)
        self._stage, self._factor = subject.stage(period), factor

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        before, after = self._before_and_after(f, point, self._stage)
        return _shrunk(after, before, self._factor)


class Domination(OfRuns):
    effort = 0.25

    def __init__(self, subject: Subject, value: Value, lower: Any) -> None:
        super().__init__(subject, f"lower·({quantity_name(subject.claim)}) ≤ V", value)
        self._lower = lower

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        run = self._subject.on(f)
        state = run.reset(run.state(point))
        return Sides(self._lower * quantity(run.method, run.method.quantity)(f, state), self._value(f, state))


class NoiseFloor(OfRuns):
    def __init__(self, subject: Subject, value: Value, gamma: Fraction, noise: Fraction) -> None:
        super().__init__(subject, "E V_k ≤ (1 − γ)^k·V_0 + noise/γ", value)
        self._gamma, self._floor = gamma, noise / gamma

    def draw_numbers(self, choices: Choices) -> Numbers:
        return {"k": choices.pick("k", [1, 2, math.ceil(1 / self._gamma), math.ceil(20 / self._gamma)])}

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        k = numbers["k"]
        before, after = self._before_and_after(f, point, Repeat((STEP,), k))
        return Sides(after, before * power(1 - self._gamma, k) + self._floor * f.one)


class Diminishing(NoiseFloor):
    forms = False

    def __init__(self, subject: Subject, value: Value, gamma: Fraction, noise: Fraction) -> None:
        super().__init__(subject, value, gamma, noise)
        self.statement = "E V_k ≤ t_k·max(V_0, 2·noise/γ), with the steps scaled by t_k = 2/(2 + γk)"

    def draw_numbers(self, choices: Choices) -> Numbers:
        return {"k": choices.pick("k", [1, 1, 1, 2, 2, 4, MAX_DIMINISHING_STEPS])}

    def refusal(self, numbers: Numbers) -> str | None:
        return f"k may be at most {MAX_DIMINISHING_STEPS}" if numbers["k"] > MAX_DIMINISHING_STEPS else None

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        *scales, last = (2 / (2 + self._gamma * k) for k in range(numbers["k"] + 1))
        before, after = self._before_and_after(f, point, Repeat(tuple(map(_scaled_step, scales))))
        top = before if before > 2 * self._floor else 2 * self._floor
        return _shrunk(after, top, last)


def _scaled_step(scale: Fraction) -> Move:
    return Move(lambda run, state: run.step(state, scale))


def _add_iterate(run: Run, state: State) -> Outcomes:
    return [(Fraction(1), state | {_TOTAL: state[_TOTAL] + state[run.method.iterates["x"]] - run.f.optima[0]})]


_ADD = Move(_add_iterate)


class Averaging(OfRuns):
    """One of a series of growing epochs. The snapshot is `share` times the sum of the last `count` iterates."""

    def __init__(self, subject: Subject, value: Value, theta: Fraction, factor: Fraction) -> None:
        super().__init__(subject, "E V⁺ ≤ factor·V over an epoch of m steps, V = f(x̃) − min f + P/(θm)", value)
        self._theta, self._factor = theta, factor

    def draw_numbers(self, choices: Choices) -> Numbers:
        return {"m": choices.pick("m", EPOCH_LENGTHS)}

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        return self._subject.on(f).at_rest()

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        m, run = numbers["m"], self._subject.on(f)
        count, share = numbers.get("count", m), numbers.get("share", Fraction(1, m))
        ((snapshot, x),) = run.method.snapshots.items()

        def potential(steps: int) -> Value:
            return lambda f, state: f.gap(state[snapshot]) + self._value(f, state) / (self._theta * steps)

        def finish(on: Run, state: State) -> Outcomes:
            return [(Fraction(1), state | {snapshot: share * (state[_TOTAL] + count * on.f.optima[0])})]

        stage = Repeat((Repeat((STEP,), m + 1 - count), Repeat((_ADD, STEP), count - 1), _ADD, Move(finish)))
        state = point | {_TOTAL: point[x] * 0}
        after = expect(run, potential(math.ceil(run.parameters["growth"] * m)), stage, state)
        return Sides(after, self._factor * potential(m)(f, state))


class LongRun(OfRuns):
    """No potential that bounds the quantity can shrink faster than the quantity does in the long run."""

    forms = False

    def __init__(self, subject: Subject, period: str, factor: Real, name: str) -> None:
        statement = f"the long-run factor of E({quantity_name(subject.claim)}) per {period} ≤ {name}"
        super().__init__(subject, statement, quantity(subject.method, subject.method.quantity))
        self._stage, self._factor = subject.stage(period), factor

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        return dict(zip(self._subject.method.iterates.values(), f.optima, strict=True))

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        run = self._subject.on(f)
        return _shrunk(
            long_run(run, self._value, self._stage, run.start(point), self._factor), Fraction(1), self._factor
        )


class LongEpoch(OfRuns):
    """A factor for growing epochs holds however long the first one is, so the gap at its mean must stay bounded."""

    forms = False

    def __init__(self, subject: Subject) -> None:
        statement = "the long-run factor, per step of one epoch, of E(f − min f) at the mean of its iterates ≤ 1"
        # On a quadratic this is m² times the gap at the mean of m iterates, which has the same long-run factor.
        super().__init__(subject, statement, lambda f, state: f.gap(f.optima[0] + state[_TOTAL]))

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        return {self._subject.method.iterates["x"]: f.optima[0]}

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        run, one = self._subject.on(f), Fraction(1)
        state = run.start(point) | {_TOTAL: f.optima[0] * 0}
        return Sides(long_run(run, self._value, Repeat((STEP, _ADD)), state, one), one)


def power(base: Fraction, exponent: int) -> Real:
    return base**exponent if exponent <= 12 else enclose(base) ** exponent


def bounds_of_certificate(claim: Claim) -> list[Bound]:
    """Each thing that the certificate states. Its multipliers are never read."""
    subject, layout = Subject(claim.method, claim.setting, claim.parameters), layout_of(claim.method)
    rate = claim.bounds["theta" if layout.loop == "growing-epochs" else "gamma"]
    if rate < LEAST_RATE:
        raise InputError(f"only a rate of {float(LEAST_RATE):g} or more can be tested")
    value = subject.potential(subject.gap_weights or _first_weights(claim))

    def contraction(period: str, implied: Real, name: str) -> Bound:
        stated = claim.bounds["factor"]
        return Contraction(subject, value, period, *((stated, "factor") if stated < implied else (implied, name)))

    if layout.loop == "growing-epochs":
        return [Averaging(subject, value, rate, min(claim.bounds["factor"], max(rate, 1 / claim.parameters["growth"])))]  # type: ignore[arg-type]
    bounds: list[Bound] = []
    N, T = (int(claim.parameters.get(name, 1)) for name in "NT")
    if layout.restart:
        if claim.proof.bounds_last_iterate:
            bounds.append(Contraction(subject, value, "epoch", power(1 - rate, N), "(1 − γ)^N"))
        bounds.append(contraction("restart", 1 / (N * T * rate), "1/(NTγ)"))
        bounds[-1].effort = 0.25 if claim.proof.bounds_last_iterate else 1
    elif layout.loop == "epochs":
        bounds.append(contraction("epoch", power(1 - rate, N), "(1 − γ)^N"))
    elif claim.guarantee.variant == "diminishing":
        bounds.append(Diminishing(subject, value, rate, claim.bounds["noise"]))
    elif "noise" in claim.bounds:
        stated = max(rate, 1 - claim.bounds["factor"])
        bounds.append(NoiseFloor(subject, value, stated, claim.bounds["noise"] * stated / rate))
    else:
        bounds.append(contraction("step", 1 - rate, "(1 − γ)"))
    return [*bounds, Domination(subject, value, claim.lower)]


def _first_weights(claim: Claim) -> Mapping[str, Any]:
    try:
        return claim.proof.potential[0] if isinstance(claim.proof, Searched) else claim.weights()
    except (IndexError, ZeroDivisionError):
        raise InputError("the certificate defines no potential, so there is nothing to test") from None
