"""An update is recorded as it was written, or refused."""

from fractions import Fraction as F

import pytest
from traces import ETA, RIDGE, VALUES, P, everything, operation, operators, plain, trace_of

from lyapunov import (
    Epochs,
    InputError,
    Point,
    Probability,
    Snapshot,
    Table,
    method,
)
from lyapunov.kernel.domains import T
from lyapunov.kernel.recording import describe
from lyapunov.kernel.trace import Trace
from lyapunov.language.oracle import H, Oracle, Shape
from lyapunov.language.step import Replay, Slot, Store
from lyapunov.methods.registry import built_in


def test_a_step_is_described_as_it_was_written():
    step = describe(built_in("saga"), VALUES, operators())
    (path,) = step.paths
    assert step.state == {"x": Slot("point", "x"), "table": Slot("table", "x", None, RIDGE)}
    assert path.operations == (
        operation("state", "x", name="x"),
        operation("sampled", "x", (((0, 1),),), 1),
        operation("entry", "x", sample=1, name="table"),
        operation("mean", "x", name="table"),
        operation("prox", "x", (((0, 1), (1, -ETA), (2, ETA), (3, -ETA)),), step=ETA),
    )
    assert (path.coins, path.probability, path.samples, path.result) == ((), 1, 1, {"x": ((4, 1),)})
    assert path.stores == {"table": Store(1, (((0, 1),),), ((1, 1), (0, -RIDGE)))}
    assert (step.uses(H), step.uses(operators()[0], Shape.FORWARD), describe(built_in("saga"), VALUES).uses(H)) == (
        1,
        0,
        0,
    )
    doubled = step.map(lambda number: 2 * number)
    assert doubled.state["table"].shift == 2 * RIDGE
    assert doubled.paths[0].operations[-1] == operation(
        "prox", "x", (((0, 2), (1, -2 * ETA), (2, 2 * ETA), (3, -2 * ETA)),), step=2 * ETA
    )
    assert doubled.paths[0][1:3] == (2, 1) and doubled.paths[0].result == {"x": ((4, 2),)}
    assert doubled.paths[0].stores == {"table": Store(1, (((0, 2),),), ((1, 2), (0, -2 * RIDGE)))}


@method(x=Point(), p=Probability())
def tree(f, x, p):
    if f.coin(p):
        return {"x": x * (2 if f.coin(F(1, 3)) else 3)}
    if f.coin(F(1, 4)):
        return {"x": x * (5 if f.coin(F(1, 5)) else 7)}
    return {"x": x * 11}


def test_every_fall_of_the_coins_is_a_path_with_its_own_probability():
    step, q = describe(tree, VALUES), 1 - P
    found = [(path.result["x"][0][1], path.probability) for path in step.paths]
    assert found == [(2, P / 3), (5, q / 20), (11, 3 * q / 4), (7, q / 5), (3, 2 * P / 3)]
    assert step.map(float).paths[3].coins == ((float(P), False), (0.25, True), (0.2, False))
    assert [outcome.probability for outcome in trace_of(tree, p=F(1)).outcomes] == [F(1, 3), F(2, 3)]


def test_a_path_is_replayed_on_the_oracle_and_its_samples():
    class Line(Oracle):
        def __init__(self, slope):
            self.slope = slope

        def gradient(self, block, at):
            return self.slope * at[0]

    [path] = describe(built_in("svrg"), VALUES).paths
    changed = Replay(path, Line(2), {"x": F(7), "x_snap": F(1)}, [Line(5)]).changed()
    assert changed == {"x": 7 - ETA * (35 - 5 + 2)}


def test_the_constants_reach_an_update_as_fractions():
    named = method(x=Point())(lambda f, x, L, mu, n: {"x": x - (1 / n + mu / L) * f.grad(x)})
    assert describe(named, {"L": 4, "mu": 1, "n": 3}).paths[0].result == {"x": ((0, 1), (1, F(-7, 12)))}
    with pytest.raises(InputError, match="--mu"):
        describe(named, {"L": 4, "n": 3})


def own_draw(f, x, eta):
    fi = f.sample()
    return {"x": fi.grad(x - eta * fi.grad(x))}


def earlier_draw(f, x, eta):
    fi, fj = f.sample(), f.sample()
    first = fi.grad(x)
    return {"x": first + fi.grad(f.grad(fj.grad(x)))}


def in_place(f, x, eta):
    x -= eta * f.grad(x)
    return {"x": x}


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        (own_draw, "its own draw"),
        (earlier_draw, "or after it"),
        (in_place, "overwrite"),
        (lambda f, x, eta: {"x": sum(f.sample().grad(x) for _ in range(6))}, "at most 5 samples"),
        (lambda f, x, eta: {"x": x * sum(f.coin(eta) for _ in range(4))}, "at most 3 coins"),
        (lambda f, x, eta: {"x": sum(f.grad(x * k) for k in range(200))}, "at most 200 calls"),
        (lambda f, x, eta: {"x": sum(f.grad(x * k) for k in range(80))}, "more than 80"),
        (lambda f, x, eta: {"x": x * f.coin(1 + eta)}, "between 0 and 1"),
        (lambda f, x, eta: {"x": x * f.coin(-eta)}, "between 0 and 1"),
        (lambda f, x, eta: {"x": f.grad_x(x, x)}, r"are grad\(x\)"),
        (lambda f, x, eta: {"x": f.prox_y(x, eta)}, "block y"),
        (lambda f, x, eta: {"x": f.prox(x, -eta)}, "positive"),
        (lambda f, x, eta: {"x": f.prox(x, 0)}, "positive"),
        (lambda f, x, eta: {"x": f.prox(x, 0.5)}, "float"),
        (lambda f, x, eta: {"x": f.optimum}, "optimum"),
        (lambda f, x, eta: x, "must return a dict"),
        (lambda f, x, eta: {"z": x}, "returns `z`"),
        (lambda f, x, eta: {"x": eta}, "another kind"),
    ],
)
def test_a_step_outside_the_language_is_refused(update, cause):
    with pytest.raises(InputError, match=cause):
        trace_of(plain(update), composite=True)


def test_state_must_come_back_as_what_it_was():
    game = method(x=Point("x"), y=Point("y"))
    two = method(x=Point(), u=Table(), v=Table())
    moved = method(loop=Epochs(), x=Point(), w=Snapshot("x"))(lambda f, x, w: {"w": x})
    for wrong in (
        game(lambda f, x, y: {"x": y}),
        two(lambda f, x, u, v: {"u": v}),
        two(lambda f, x, u, v: {"u": x}),
        two(lambda f, x, u, v: {"x": u[f]}),
        two(lambda f, x, u, v: {"u": u.store(f, x)}),
        two(lambda f, x, u, v: {"u": u.store(f.sample(), x).store(f.sample(), x)}),
        two(lambda f, x, u, v: {"x": u.store(f.sample(), x)[f.sample()]}),
        moved,
    ):
        with pytest.raises(InputError):
            trace_of(wrong)
    with pytest.raises(InputError, match="below n"):
        trace_of("saga", batch=10**6)
    with pytest.raises(InputError, match="give --n"):
        Trace(built_in("saga"), {"eta": ETA, "ridge": RIDGE})


def test_an_update_cannot_branch_on_a_step_that_ranges():
    with pytest.raises(InputError, match="cannot compare or branch"):
        describe(plain(lambda f, x, eta: {} if eta == 1 else {"x": x - eta * f.grad(x)}), {"eta": T})


def through_a_full_gradient(f, x, eta):
    fi = f.sample()
    return {"x": fi.grad(f.grad(fi.grad(x)))}


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        (own_draw, "its own draw"),
        (through_a_full_gradient, "its own draw"),
        (lambda f, x, eta: {"x": f.grad_x(x, x)}, r"grad\(x\)"),
        (lambda f, x, eta: {"x": f.sample().grad_x(x, x)}, r"grad\(x\)"),
        (lambda f, x, eta: {"x": f.prox_y(x, eta)}, "block y"),
        (lambda f, x, eta: {"x": f.resolvent(x, 0)}, "positive"),
    ],
)
def test_the_description_itself_refuses_what_a_proof_from_it_must_not_meet(update, cause):
    with pytest.raises(InputError, match=cause):
        describe(plain(update), VALUES)


def test_a_snapshot_is_described_with_its_own_source():
    assert describe(everything, VALUES).state["w"] == Slot("snapshot", "x", "old")


def test_a_component_is_refused_if_either_of_its_points_knows_its_draw():
    def update(f, x, y):
        fi = f.sample()
        return {"y": fi.grad_y(x - fi.grad_x(x, y), y)}

    with pytest.raises(InputError, match="its own draw"):
        describe(method(x=Point("x"), y=Point("y"))(update), VALUES)


def test_the_start_and_the_renewal_are_certain_and_draw_nothing():
    step = describe(built_in("saga"), VALUES)
    assert [(path.coins, path.probability, path.samples) for path in (step.start, step.renewal)] == [((), 1, 0)] * 2
    assert (step.start.stores, step.renewal.stores) == ({"table": Store(0, (((0, 1),),), ())}, {})
