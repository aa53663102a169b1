"""The arithmetic on which verdicts rest, against plainer ways to the same numbers."""

import math
from fractions import Fraction

import flint
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lyapunov import Point, Step, Table, method, strategies
from lyapunov.falsifier.arithmetic import intervals
from lyapunov.falsifier.arithmetic.matrices import fractions, semidefinite, solve, vector, zeros
from lyapunov.falsifier.dynamics.moments import Moments, expect, long_run
from lyapunov.falsifier.dynamics.stages import STEP, Repeat, epoch, restart
from lyapunov.falsifier.dynamics.stepping import Stepper
from lyapunov.falsifier.functions.quadratic import Quadratic
from lyapunov.kernel.terms import quantity
from lyapunov.methods.registry import built_in

SMALL = st.fractions(-3, 3, max_denominator=7)
GAME = Quadratic(
    (1, 2),
    1,
    fractions([1, -2]),
    fractions([[[1, "1/2"], ["1/2", "1/3"]], [["-1/5", 0], [0, -1]]]),
    fractions([[2, -4], [-1, 2]]),
)


def scalar_sum(counts, curvatures):
    return Quadratic(counts, 1, fractions([3]), fractions(curvatures).reshape(-1, 1, 1), zeros(len(counts), 1))


def encloses(interval, exact):
    return exact <= interval <= exact and interval.ball.rad() < 1e-90


@given(SMALL, SMALL.filter(bool))
def test_intervals_enclose_exact_arithmetic(a, b):
    def formula(u, v):
        return abs(1 - u * v) ** 3 / v + (a - u / 3) - 2 / v

    assert encloses(formula(intervals.enclose(a), intervals.enclose(b)), formula(a, b))


def test_a_comparison_of_intervals_is_true_only_when_it_is_certain():
    third = intervals.enclose(Fraction(1, 3))
    assert not third > Fraction(1, 3) and not third < Fraction(1, 3)
    assert third > Fraction(1, 3) - Fraction(1, 10**100)


@given(SMALL)
def test_transcendental_functions_are_enclosed(u):
    sine = sum((-1) ** k * u ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(90))
    assert encloses(intervals.sin(u), sine)
    assert encloses(intervals.softplus(u) - intervals.softplus(-u), u)
    assert encloses(intervals.sigmoid(u), 1 / (1 + sum((-u) ** k / math.factorial(k) for k in range(180))))


@given(SMALL, st.integers(1, 13), st.booleans())
def test_powers_and_their_means_enclose_the_exact_ones(eta, count, anywhere):
    run = Stepper(built_in("heavy-ball"), {"eta": eta, "momentum": Fraction(1, 3)}, scalar_sum((1,), [1]))
    value, stage, state = quantity(run.method, "gap"), Repeat((STEP,), count, anywhere), run.start({"x": vector([1])})
    exact = sum(p * value(run.f, after) for p, after in stage.listed(run, [(Fraction(1), state)]))
    assert encloses(Moments(run, value, stage, state).expectation(), exact)


def test_the_precision_of_a_program_that_uses_flint_is_left_alone():
    before = flint.ctx.prec
    assert encloses(intervals.enclose(1) / 3, Fraction(1, 3)) and flint.ctx.prec == before


def test_an_interval_that_holds_zero_has_powers_and_divides_nothing():
    zero = intervals.enclose(Fraction(1, 3)) - Fraction(1, 3)
    assert encloses(zero**2, 0)
    with pytest.raises(ZeroDivisionError):
        1 / zero


def test_definiteness_and_solving_are_exact_at_the_edge():
    assert semidefinite(fractions([[1, 2], [2, 4]]))
    assert not semidefinite(fractions([[1, 2], [2, 4 - Fraction(1, 10**30)]]))
    assert not semidefinite(fractions([[0, 1], [1, 5]]))
    assert solve(fractions([[1, 2], [2, 4]]), fractions([[1], [2]])).tolist() == [[1], [0]]
    assert solve(fractions([[1, 2], [2, 4]]), fractions([[1], [3]])) is None


@pytest.mark.parametrize(
    ("name", "stage"),
    [
        ("vr-agda", epoch(2)),
        ("vr-agda", restart(1, 2)),
        ("vr-agda", restart(2, 1)),
        ("stochastic-agda", Repeat((STEP,), 2)),
    ],
)
def test_second_moments_agree_with_the_sum_over_all_samples(name, stage):
    run = Stepper(built_in(name), {"alpha": Fraction(1, 3), "beta": Fraction(1, 2)}, GAME)
    value, state = quantity(run.method, "gap"), run.start({"x": vector([2]), "y": vector([1])})
    outcomes, moments = stage.listed(run, [(Fraction(1), state)]), Moments(run, value, stage, state)
    assert sum(p for p, _ in outcomes) == 1
    assert encloses(moments.expectation(), sum(p * value(GAME, s) for p, s in outcomes))


def test_an_epoch_of_a_billion_steps_keeps_a_rate_that_no_double_holds():
    eta, N = Fraction(1, 10**33), 10**9
    run = Stepper(built_in("svrg"), {"eta": eta}, scalar_sum((N,), [1]))
    after = expect(run, quantity(run.method, "gap"), epoch(N), run.start({"x": vector([4])}))
    assert float(1 - 2 * after) == pytest.approx(float(2 * N * eta), rel=1e-12, abs=0)


def test_the_stand_in_for_a_mini_batch_has_its_second_moments():
    f, x = scalar_sum((1, 3), [2, "-1/3"]), vector([5])
    lifted = f.unknowns(lambda f: {})[0]
    assert (len(f.batches(4)), len(lifted.batches(4))) == (5, 3)
    for power in (1, 2):
        stand_in = sum(q * fi.grad(x[:, None])[0, 0] ** power for q, fi in lifted.batches(4))
        assert stand_in == sum(q * fi.grad(x)[0] ** power for q, fi in f.batches(4))


def test_the_mini_batches_of_a_quadratic_have_its_fourth_moments_too():
    f, x = scalar_sum((1, 1), [1, -1]), vector([4])
    assert sum(q * fi.grad(x)[0] ** 4 for q, fi in f.batches(4)) == Fraction(5, 32)


def test_a_table_of_repeated_components_is_the_table_of_them_all():
    def expectations(f, entries):
        run = Stepper(built_in("saga"), {"eta": Fraction(1, 3), "ridge": Fraction(1, 5)}, f)
        state = run.state({"x": vector([1])} | {f"table[{i + 1}]": vector([e]) for i, e in enumerate(entries)})
        values = (lambda f, s: s["table"].spread(), lambda f, s: s["table"].mean() @ s["x"], lambda f, s: f.gap(s["x"]))
        return [expect(run, value, STEP, state) for value in values]

    assert expectations(scalar_sum((1, 2), [1, "1/4"]), [2, -1]) == expectations(
        scalar_sum((1, 1, 1), [1, "1/4", "1/4"]), [2, -1, -1]
    )


def rate(name, parameters, f):
    run = Stepper(built_in(name), {key: Fraction(value) for key, value in parameters.items()}, f)
    return long_run(run, quantity(run.method, "gap"), STEP, run.start({"x": vector([1])}), Fraction(1, 100))


def test_the_long_run_factor_is_just_below_the_true_one():
    f = scalar_sum((1,), ["1/10"])
    for name, parameters, true in (("gd", {"eta": 1}, "81/100"), ("heavy-ball", {"eta": 1, "momentum": "1/2"}, "1/2")):
        found = rate(name, parameters, f)
        assert Fraction(true) - Fraction(1, 10**7) < found and not found > Fraction(true)


def test_a_tight_claim_is_not_refuted_by_a_double_root():
    # At this momentum the error is (a + bk)/2^k, which outlasts 1/2^k at every k.
    run = Stepper(built_in("heavy-ball"), {"eta": Fraction(1, 4), "momentum": Fraction(1, 4)}, scalar_sum((1,), [1]))
    found = long_run(run, quantity(run.method, "gap"), STEP, run.start({"x": vector([1])}), Fraction(1, 4))
    assert Fraction(2499, 10000) < found < Fraction(1, 4)


@method(x=Point(), table=Table(), eta=Step())
def sometimes_stored(f, x, table, eta):
    fi = f.sample()
    new = table.store(fi, x) if f.coin(Fraction(1, 3)) else table
    return {"x": x - eta * (fi.grad(x) - table[fi] + new.mean()), "table": new}


@method(x=Point(), table=Table(), eta=Step())
def stored_elsewhere(f, x, table, eta):
    fi, fj = f.sample(), f.sample()
    return {"x": x - eta * (fi.grad(x) - table[fi] + table.mean()), "table": table.store(fj, x)}


def gap_after_six_steps(own, counts, hessians, slopes):
    f = Quadratic(counts, len(slopes[0]), fractions([3] * len(slopes[0])), fractions(hessians), fractions(slopes))
    run, stage = Stepper(own, {"eta": Fraction(3, 2), "ridge": Fraction(1, 5)}, f), Repeat((STEP,), 6)
    moments = Moments(run, quantity(own, "gap"), stage, run.start({"x": vector([1] * f.x_size)}))
    return moments.expectation()


@pytest.mark.parametrize("own", [built_in("saga"), sometimes_stored, stored_elsewhere])
@pytest.mark.parametrize(
    ("counts", "hessians", "slopes"),
    [
        ((2, 3), [[["1/10"]], [[1]]], [[3], [-2]]),
        ((2,), [[[1, "1/3"], ["1/3", "1/2"]]], [[0, 0]]),
    ],
)
def test_equal_components_have_the_moments_that_they_have_when_listed_apart(own, counts, hessians, slopes):
    kinds = [kind for kind, count in enumerate(counts) for _ in range(count)]
    apart = gap_after_six_steps(own, (1,) * len(kinds), [hessians[k] for k in kinds], [slopes[k] for k in kinds])
    together = gap_after_six_steps(own, counts, hessians, slopes)
    if own is stored_elsewhere:
        assert together < apart
    else:
        assert abs(together / apart - 1) < Fraction(1, 10**90)


@pytest.mark.parametrize("name", ["l-svrg", "saga", "heavy-ball"])
@settings(max_examples=8)
@given(data=st.data())
def test_the_outcomes_of_a_step_are_a_distribution_whose_mean_step_is_the_gradient(name, data):
    f, parameters = (
        data.draw(strategies.functions("convex-components", L=1, n=5)),
        data.draw(strategies.parameters(name)),
    )
    state = data.draw(strategies.states(name, f, parameters))
    outcomes = strategies.outcomes(name, f, parameters, state)
    assert sum(p for p, _ in outcomes) == 1
    carried = parameters.get("momentum", 0) * (state["x"] - state.get("x_prev", 0))
    error = sum(p * after["x"] for p, after in outcomes) - (
        state["x"] - parameters["eta"] * f.grad(state["x"]) + carried
    )
    assert error @ error <= 0
