"""Estimates, constants as arguments, tables for games and averaged epochs."""

from fractions import Fraction

import pytest
from falsifier.overstating import assert_stands_until_overstated
from hypothesis import given, settings
from hypothesis import strategies as st

import lyapunov
from lyapunov import Epochs, Estimate, Point, Step, Table, method, strategies
from lyapunov.checker.reading import FORMAT
from lyapunov.falsifier.arithmetic.matrices import fractions, vector, zeros
from lyapunov.falsifier.dynamics.moments import Moments, expect
from lyapunov.falsifier.dynamics.stages import STEP, TOTAL, Repeat, averaged_epoch, epoch
from lyapunov.falsifier.dynamics.stepping import Stepper
from lyapunov.falsifier.errors import OutOfReach
from lyapunov.falsifier.functions.quadratic import Quadratic
from lyapunov.kernel.terms import quantity
from lyapunov.methods.registry import built_in


@method(loop=Epochs(), x=Point(), g=Estimate(), eta=Step())
def sarah(f, x, g, eta):
    new, fi = x - eta * g, f.sample()
    return {"x": new, "g": g + fi.grad(new) - fi.grad(x)}


@method(x=Point("x"), y=Point("y"), s=Table(), t=Table(block="y"), alpha=Step("x"), beta=Step("y"))
def saga_agda(f, x, y, s, t, alpha, beta):
    fi, fj = f.sample(), f.sample()
    new = x - alpha * (fi.grad_x(x, y) - s[fi] + s.mean())
    ascent = fj.grad_y(new, y) - t[fj] + t.mean()
    return {"x": new, "y": y + beta * ascent, "s": s.store(fi, x, y), "t": t.store(fj, new, y)}


@method(x=Point())
def tuned(f, x, L, mu, n):
    return {"x": x - 2 / (L + mu) * (1 / n) * n * f.grad(x)}


HALF = {"L": 1, "mu": "1/2"}
SUM = Quadratic((1, 1), 1, fractions([3]), fractions([[[1]], [["-1/3"]]]), fractions([[2], [-2]]))
GAME = Quadratic((1, 1), 1, fractions([1, -2]), fractions([[[1, 1], [1, 0]], [[0, 0], [0, -1]]]), zeros(2, 2))


@pytest.mark.parametrize(
    ("own", "options", "by"),
    [
        pytest.param("page", HALF | {"n": 4, "eta": "0.3", "p": "0.2"}, 2, marks=pytest.mark.long),
        ("page-gda", HALF | {"n": 4, "alpha": "0.02", "beta": "0.2", "p": "0.5", "lam": 1}, 2),
        pytest.param("extragradient", HALF | {"eta": "0.5"}, "1.5", marks=pytest.mark.long),
        (sarah, HALF | {"n": 4, "eta": "0.2", "N": 4}, 3),
        pytest.param(saga_agda, HALF | {"n": 2, "alpha": "0.005", "beta": "0.05", "lam": 1}, 5, marks=pytest.mark.long),
        (tuned, HALF | {"n": 3}, "1.01"),
        ("svrg-averaged", HALF | {"n": 9, "eta": "0.1", "N": 100}, "1.5"),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_a_certificate_stands_until_its_rate_is_raised(own, options, by):
    assert_stands_until_overstated(lyapunov.certify(own, **options), "gamma", by)


def test_an_estimate_begins_each_epoch_at_the_gradient_and_is_free_within_one():
    run = Stepper(sarah, {"eta": Fraction(1, 2)}, SUM)
    state = run.start({"x": vector([4])})
    within, after = (stage.listed(run, [(1, state)]) for stage in (Repeat((STEP,), 2), epoch(2)))
    assert all(s["g"] == SUM.grad(s["x"]) for _, s in [(1, state), *after])
    assert any(s["g"] != SUM.grad(s["x"]) for _, s in within)


@pytest.mark.parametrize(
    ("own", "f", "stage"),
    [
        (sarah, SUM, Repeat((epoch(2),), 2)),
        (built_in("page-gda"), GAME, Repeat((STEP,), 3)),
        (saga_agda, GAME, Repeat((STEP,), 3)),
    ],
    ids=["sarah", "page-gda", "saga-agda"],
)
def test_second_moments_agree_with_the_sum_over_all_outcomes(own, f, stage):
    run, value = Stepper(own, dict.fromkeys(own.parameters, Fraction(1, 3)), f), quantity(own, "distance")
    state = run.start({name: at + 1 for name, at in run.optima.items()})
    moments = Moments(run, value, stage, state)
    exact = sum(p * value(f, after) for p, after in stage.listed(run, [(1, state)]))
    assert abs(moments.expectation() - exact) < Fraction(1, 10**90)


def test_a_table_whose_equal_components_have_come_apart_is_not_listed():
    f = Quadratic((3,), 1, zeros(1), fractions([[[1]]]), zeros(1, 1))
    run = Stepper(built_in("saga"), {"eta": Fraction(1, 2), "ridge": 0}, f)
    with pytest.raises(OutOfReach):
        Repeat((STEP,), 3).listed(run, [(1, run.start({"x": vector([1])}))])


@settings(max_examples=5)
@given(data=st.data())
def test_a_table_filled_at_a_point_has_no_spread_there(data):
    f = data.draw(strategies.functions("two-sided-pl", "nonconvex-components", **HALF, n=5))
    at = {block: data.draw(strategies.points(f, block)) for block in "xy"}
    table = Stepper(saga_agda, {}, f).start(at)["t"]
    assert table.spread(*at.values()) == 0 and (table.mean() == f.grad_y(*at.values())).all()


def test_an_averaged_epoch_ends_at_the_mean_of_its_new_iterates():
    f = Quadratic((1,), 1, fractions([3]), fractions([[[1]]]), zeros(1, 1))
    run = Stepper(built_in("svrg-averaged"), {"eta": Fraction(1, 2)}, f)
    state = run.start({"x": vector([4])}) | {TOTAL: vector([0])}
    after = expect(run, quantity(run.method, "gap"), averaged_epoch(2), state)
    assert after == ((Fraction(1, 2) + Fraction(1, 4)) / 2) ** 2 / 2


@pytest.mark.parametrize(
    ("own", "options", "true", "false"),
    [
        ("svrg-averaged", HALF | {"n": 9, "eta": "0.1", "N": 100}, "0.6", "0.03"),
        pytest.param(sarah, HALF | {"n": 4, "eta": "0.2", "N": 4}, "0.9", "0.4", marks=pytest.mark.long),
        ("gd", HALF | {"eta": 1, "quantity": "distance"}, "0.26", "0.24"),
    ],
    ids=["averaged", "sarah", "quantity"],
)
def test_a_claim_is_decided_and_its_counterexample_replays(own, options, true, false):
    assert lyapunov.falsify(own, claim=true, **options).status == "proved"
    saved = lyapunov.falsify(own, claim=false, **options).counterexample.to_json()
    assert saved["format"] == FORMAT
    assert lyapunov.falsify(saved, method=own).counterexample.to_json() == saved


def test_a_strategy_asks_for_a_constant_that_the_update_takes():
    with pytest.raises(lyapunov.InputError, match="takes the constant L"):
        strategies.outcomes(tuned, SUM, {}, {"x": vector([1])})
