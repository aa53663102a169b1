"""Bounds on a mean over the iterates of a run."""

from fractions import Fraction
from math import ceil

from ...certificates.wording import quantity_name
from ...guarantees.claim import Claim
from ...kernel.terms import quantity
from ..arithmetic.matrices import Amount
from ..dynamics.moments import Value, expect, long_run
from ..dynamics.stages import ADD, STEP, TOTAL, Repeat, Stage, certain, epoch
from ..dynamics.stepping import Run, State, Vectors
from ..functions.quadratic import Quadratic
from ..problem_classes.choices import Choices
from .bound import Sides
from .cases import Numbers
from .of_runs import DIVERGES, OfRuns
from .periods import Period

EPOCH_LENGTHS = [1, 1, 2, 2, 3, 5, 10, 30, 100, 1000, 10**6]
RUN_LENGTHS = [1, 1, 2, 3, 5, 10, 10, 100, 10**4, 10**6, 10**9]


class GrowingEpoch(OfRuns):
    """One of a series of growing epochs. The snapshot is `share` times the sum of the last `count` iterates."""

    def __init__(self, claim: Claim, value: Value, theta: Fraction, factor: Fraction) -> None:
        statement = "E V⁺ ≤ factor·V over an epoch of m steps, V = f(x̃) − min f + P/(θm)"
        super().__init__(claim, statement, value, Period({}))
        self._theta, self._factor = theta, factor

    def draw_numbers(self, choices: Choices) -> Numbers:
        return {"m": choices.pick("m", EPOCH_LENGTHS)}

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        m, run = int(numbers["m"]), self._on(f)
        count, share = int(numbers.get("count", m)), numbers.get("share", Fraction(1, m))
        ((snapshot, x),) = run.method.snapshots.items()

        def potential(steps: int) -> Value:
            return lambda f, state: f.gap(run.vectors(state)[snapshot]) + self._value(f, state) / (self._theta * steps)

        def take_mean(on: Run, state: State) -> State:
            return state | {snapshot: (on.vectors(state)[TOTAL] + count * on.f.optima[0]) * share}

        stage = Repeat((Repeat((STEP,), m + 1 - count), Repeat((ADD, STEP), count - 1), ADD, certain(take_mean)))
        state = run.state(point | {TOTAL: point[x] * 0})
        after = expect(run, potential(ceil(run.numbers["growth"] * m)), stage, state)
        return Sides(after, potential(m)(f, state) * self._factor)


class LongEpoch(OfRuns):
    """A factor for growing epochs holds however long the first one is, so the gap at its mean must stay bounded."""

    forms = False
    caveat = "Where epochs grow, only divergence refutes a claim."

    def __init__(self, claim: Claim) -> None:
        statement = "the long-run factor, per step of one epoch, of E(f − min f) at the mean of its iterates ≤ 1"
        super().__init__(claim, statement, self._gap_of_total, Period({}))

    def _gap_of_total(self, f: Quadratic, state: State) -> Amount:
        """On a quadratic this is m² times the gap at the mean of m iterates, which has the same long-run factor."""
        return f.gap(f.optima[0] + self._on(f).vectors(state)[TOTAL])

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        return self._on(f).optima

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        run, one = self._on(f), Fraction(1)
        state = run.start(point) | {TOTAL: f.optima[0] * 0}
        return Sides(long_run(run, self._value, Repeat((STEP, ADD)), state, one), one)

    def remark(self, sides: Sides) -> str:
        return DIVERGES if sides.broken else ""


class MeanOfRun(OfRuns):
    """A rate of 1/K, from the start of a run. With epochs, K is at most one of them or else a whole number of them."""

    def __init__(self, claim: Claim) -> None:
        self._new = claim.guarantee.labels["iterates"] == "new"
        iterates, noise = "x_1 … x_K" if self._new else "x_0 … x_(K−1)", " + noise" * ("noise" in claim.bounds)
        statement = f"the mean of E({quantity_name(claim)}) over {iterates} ≤ constant·start/K{noise}"
        super().__init__(claim, statement, quantity(claim.method, claim.quantity), Period({}))
        self._epoch = int(claim.guarantee.span(claim.parameters))  # zero where there are none

    def _whole(self, K: int) -> int:
        return K + -K % self._epoch if 0 < self._epoch < K else K

    def draw_numbers(self, choices: Choices) -> Numbers:
        return {"K": self._whole(choices.pick("K", RUN_LENGTHS))}

    def refusal(self, numbers: Numbers) -> str | None:
        return None if numbers["K"] == self._whole(int(numbers["K"])) else "K must be at most N, or a multiple of it"

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        return self._on(f).optima

    def _random_iterate(self, K: int) -> Stage:
        steps = min(K, self._epoch or K)
        epochs = [Repeat((epoch(steps),), K // steps, anywhere=True)] if steps < K else []
        return Repeat((*epochs, Repeat((STEP,), steps, anywhere=True), *[STEP] * self._new))

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        claim, run, K = self._claim, self._on(f), int(numbers["K"])
        state = run.start(point)
        start = quantity(claim.method, claim.guarantee.labels["start"])(f, state)
        mean = expect(run, self._value, self._random_iterate(K), state, reads_tables=False)
        return Sides(mean, start * (claim.bounds["constant"] / K) + claim.bounds.get("noise", 0))
