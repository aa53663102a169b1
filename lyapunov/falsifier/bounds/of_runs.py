"""Bounds on what a method does to a potential or to its quantity, from any state at which a period may begin."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil
from typing import NamedTuple

from ...certificates.symbols import legend, plain_symbols, renamed, roles
from ...certificates.wording import quantity_name
from ...classes.setting import Setting
from ...guarantees.catalogue import guarantees_of
from ...guarantees.claim import Claim
from ...guarantees.guarantee import Chaining, restart_factor
from ...kernel.terms import quantity
from ...language.declarations import Estimate, Snapshot
from ...language.errors import InputError
from ...language.numbers import Exact
from ..arithmetic.intervals import Real, power
from ..arithmetic.matrices import Amount
from ..dynamics.moments import Value, expect, long_run
from ..dynamics.stages import ADD, STEP, TOTAL, Repeat, Stage, Transition, averaged_epoch, certain, epoch, restart
from ..dynamics.stepping import State, Stepper, Vectors
from ..errors import OutOfReach
from ..functions.quadratic import Quadratic
from ..wording import Lines
from .bound import Bound, OfFunctions, Sides
from .cases import FunctionCase, Numbers

MAX_DIMINISHING_STEPS = 16
EPOCH_LENGTHS = [1, 1, 2, 2, 3, 5, 10, 30, 100, 1000, 10**6]
RUN_LENGTHS = [1, 1, 2, 3, 5, 10, 10, 100, 10**4, 10**6, 10**9]
DIVERGES = ("The method diverges on this function: its expected error grows exponentially.",)


class Beginning(NamedTuple):
    """The vectors that may be anything as a period begins, each as it is at the optimum, and the state they make."""

    free: Callable[[Stepper], Vectors]
    state: Callable[[Stepper, Vectors], State]


def _carried(run: Stepper) -> Vectors:
    return {name: at for name, at in run.at_rest().items() if name not in run.method.named(Snapshot, Estimate)}


ANYWHERE, AFRESH = Beginning(Stepper.at_rest, Stepper.state), Beginning(lambda run: run.optima, Stepper.start)
RENEWED = Beginning(_carried, lambda run, point: run.reset(run.state(point)))


class Period(NamedTuple):
    stage: Stage
    beginning: Beginning


def period_of(claim: Claim, name: str) -> Period:
    match name, claim.guarantee.chaining:
        case "step", _:
            return Period(STEP, ANYWHERE)
        case "epoch", Chaining.AVERAGE:
            return Period(averaged_epoch(claim.length), AFRESH)
        case "epoch", _:
            return Period(epoch(claim.length), RENEWED)
        case "restart", _:
            return Period(restart(claim.length, int(claim.parameters["T"])), RENEWED)
    raise InputError(f"the falsifier cannot follow the period {name!r}")


def implied_factor(claim: Claim, period: str) -> tuple[Real, str]:
    """What the rate gives for one period, and its formula."""
    if period == "restart":
        return restart_factor(claim.fields), "1/(NTγ)"
    if claim.guarantee.varies:
        return power(1 - claim.bounds["gamma"], claim.length), "(1 − γ)^N"
    return 1 - claim.bounds["gamma"], "(1 − γ)"


@dataclass
class OfRuns(OfFunctions):
    claim: Claim
    beginning: Beginning
    compare: Callable[[Stepper, State, Numbers], Sides]

    def setting(self, numbers: Numbers) -> Setting:
        return self.claim.setting

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        return self.beginning.free(Stepper(self.claim.method, self.claim.numbers, f))

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        run = Stepper(self.claim.method, self.claim.numbers, f)
        total = {TOTAL: f.centres[0] * 0} if self.claim.guarantee.chaining is Chaining.AVERAGE else {}
        return self.compare(run, self.beginning.state(run, point) | total, numbers)

    def lines(self, case: FunctionCase) -> Lines:
        """A name of the method's gets a hat where the statement has its own use for it."""
        *lines, (label, point) = super().lines(case)
        method = self.claim.method
        notes = legend(method) + ([f"in the function, {roles(method)}"] if roles(method) else [])
        return [*lines, (label, renamed(point, plain_symbols(method))), *(("", text) for text in notes)]


def potential(claim: Claim, weights: Mapping[str, Exact]) -> Value:
    at_constant_steps = replace(claim, guarantee=guarantees_of(claim.method, claim.setting)[0])
    terms, numbers = at_constant_steps.read_terms(list(weights)), claim.numbers
    used = [(weight, terms[name]) for name, weight in weights.items() if weight]

    def value(f: Quadratic, state: State) -> Amount:
        try:
            return sum((weight * term(f, {**numbers, **state}) for weight, term in used), Fraction(0))
        except InputError as error:  # whatever a user's term raises comes wrapped in this
            raise error.__cause__ if isinstance(error.__cause__, OutOfReach) else error from None

    return value


def shrunk(after: Amount, before: Amount, factor: Real) -> Sides:
    return Sides(after, before * factor, before if Fraction(1, 2) < factor < 1 else None)


def ordered(claim: Claim, statement: str, beginning: Beginning, smaller: Value, larger: Value) -> Bound:
    def compare(run: Stepper, state: State, numbers: Numbers) -> Sides:
        return Sides(smaller(run.f, state), larger(run.f, state))

    return OfRuns(statement, claim, beginning, compare, effort=0.25)


def contraction(claim: Claim, value: Value, period: str, factor: Real, name: str) -> Bound:
    """Over one period; or where noise leaves a floor, over runs of several lengths."""
    stage, beginning = period_of(claim, period)

    def compare(run: Stepper, state: State, numbers: Numbers) -> Sides:
        k, before = int(numbers.get("k", 1)), value(run.f, state)
        after = expect(run, value, Repeat((stage,), k), state)
        return Sides(after, before * power(factor, k) + floor) if numbers else shrunk(after, before, factor)

    if "noise" not in claim.bounds:
        return OfRuns(f"E V⁺ ≤ {name}·V over one {period}", claim, beginning, compare)
    floor, gain = claim.guarantee.floor(claim.fields), claim.bounds["gamma"] * claim.length
    statement = f"E V_k ≤ {f'({name})' if '^' in name else name}^k·V_0 + noise/γ"
    return OfRuns(statement, claim, beginning, compare, ladders={"k": [1, 2, ceil(1 / gain), ceil(20 / gain)]})


def diminishing_steps(claim: Claim, value: Value) -> Bound:
    def scaled_step(k: int) -> Transition:
        steps = {name: claim.parameters[name] * 2 / (2 + claim.bounds["gamma"] * k) for name in claim.method.steps}
        return Transition(lambda run, state: replace(run, numbers=claim.numbers | steps).step(state))

    def compare(run: Stepper, state: State, numbers: Numbers) -> Sides:
        if (k := int(numbers["k"])) > MAX_DIMINISHING_STEPS:
            raise OutOfReach(f"k may be at most {MAX_DIMINISHING_STEPS}")
        first, last = (claim.guarantee.bound(claim.fields, steps, value(run.f, state)) for steps in (0, k))
        after = expect(run, value, Repeat(tuple(map(scaled_step, range(k)))), state)
        return Sides(after, last, first if first < 2 * last else None)

    statement = "E V_k ≤ t_k·max(V_0, 2·noise/γ), with the steps scaled by t_k = 2/(2 + γk)"
    return OfRuns(statement, claim, ANYWHERE, compare, forms=False, ladders={"k": [1, 1, 1, 2, 2, 4, 16]})


def mean_of_run(claim: Claim) -> Bound:
    """A rate of 1/K, from the start of a run. With epochs, K is at most one of them or else a whole number of them."""
    guarantee, N = claim.guarantee, claim.length
    iterates, one_more = ("x_1 … x_K", [STEP]) if guarantee.iterates == "new" else ("x_0 … x_(K−1)", [])
    value, start = (quantity(claim.method, name) for name in (claim.quantity, claim.start))

    def compare(run: Stepper, state: State, numbers: Numbers) -> Sides:
        K = int(numbers["K"])
        if K > N and K % N:
            raise OutOfReach("K must be at most N, or a multiple of it")
        steps = min(K, N) if guarantee.has_length else K
        epochs = [Repeat((epoch(steps),), K // steps, anywhere=True)] if steps < K else []
        stage = Repeat((*epochs, Repeat((STEP,), steps, anywhere=True), *one_more))
        claimed = guarantee.bound(claim.fields, Fraction(K, N), start(run.f, state))
        return Sides(expect(run, value, stage, state, reads_tables=False), claimed)

    statement = f"the mean of E({quantity_name(claim)}) over {iterates} ≤ constant·start/K"
    lengths = {"K": [K + -K % N if K > N else K for K in RUN_LENGTHS]}
    return OfRuns(f"{statement} + noise" if guarantee.noisy else statement, claim, AFRESH, compare, ladders=lengths)


def growing_epoch(claim: Claim, value: Value, theta: Fraction, factor: Fraction) -> OfRuns:
    """The next snapshot is `share` times the sum of the last `count` iterates: their mean, but for a misprint."""
    (snapshot,) = claim.method.snapshots

    def with_snapshot(steps: int) -> Value:
        return lambda f, state: f.gap(state[snapshot]) + value(f, state) / (theta * steps)

    def compare(run: Stepper, state: State, numbers: Numbers) -> Sides:
        m = int(numbers["m"])
        count, share = int(numbers.get("count", m)), numbers.get("share", Fraction(1, m))
        renewal = certain(lambda on, at: at | {snapshot: (at[TOTAL] + count * on.f.centres[0]) * share})
        stage = Repeat((Repeat((STEP,), m + 1 - count), Repeat((ADD, STEP), count - 1), ADD, renewal))
        after = expect(run, with_snapshot(ceil(run.numbers["growth"] * m)), stage, state)
        return Sides(after, with_snapshot(m)(run.f, state) * factor)

    statement = "E V⁺ ≤ factor·V over an epoch of m steps, V = f(x̃) − min f + P/(θm)"
    return OfRuns(statement, claim, ANYWHERE, compare, ladders={"m": EPOCH_LENGTHS})


def in_long_run(claim: Claim, statement: str, value: Value, stage: Stage, factor: Real) -> Bound:
    """No potential that bounds a value can shrink faster than the value does in the long run."""

    def compare(run: Stepper, state: State, numbers: Numbers) -> Sides:
        return shrunk(long_run(run, value, stage, state, factor), Fraction(1), factor)

    def remarks(sides: Sides) -> tuple[str, ...]:
        return DIVERGES if sides.smaller > 1 else ()

    return OfRuns(statement, claim, AFRESH, compare, forms=False, remarks=remarks)
