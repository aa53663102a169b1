"""The replay of a step on symbolic vectors."""

from fractions import Fraction as F

import pytest
from traces import BETA, ETA, RIDGE, everything, plain, saga_agda, same, trace_of

from lyapunov import (
    Direction,
    Given,
    InputError,
    Point,
    Step,
    Table,
    method,
)
from lyapunov.kernel.algebra import squared


def test_vr_agda_is_traced_with_two_draws_in_order():
    trace = trace_of("vr-agda", batch=3)
    f, (x, y, xs, ys) = trace.f, trace.state.values()
    fi, fj = f.component(1), f.component(2)
    x_new = x - ETA * (fi.grad_x(x, y) - fi.grad_x(xs, ys) + f.grad_x(xs, ys))
    y_new = y + BETA * (fj.grad_y(x_new, y) - fj.grad_y(xs, ys) + f.grad_y(xs, ys))
    assert list(trace.points) == ["x*", "y*", "x", "y", "x_snap", "y_snap", "x+", "y+"]
    assert same(trace.points["x+"], x_new) and same(trace.points["y+"], y_new)
    assert (x_new.time, y_new.time, f.grad_y(x_new, y).time, f.primal_grad(x_new).time) == (1, 2, 1, 1)
    assert (trace.space.batch, trace_of("vr-agda").space.batch) == (3, 1)
    noise = fi.grad_x(x, y) - f.grad_x(x, y)
    assert not (noise @ f.grad_x(x, y)).terms and (noise @ f.grad_x(x_new, y)).terms
    with pytest.raises(InputError, match="its own draw"):
        fi.grad_y(x_new, y)


def test_calls_agree_only_if_their_arguments_do():
    trace = trace_of("agda")
    f, (x, y), (best_x, best_y) = trace.f, trace.state.values(), trace.f.optimum
    vectors = [x, best_x, f.grad_x(x, y), f.grad_x(x, best_y), f.grad_x(best_x, y), f.grad_x(2 * x, y)]
    vectors += [f.primal_grad(x), f.primal_grad(2 * x), *(f.component(t).grad_x(x, y) for t in (1, 2))]
    vectors += [f.component(1).grad_x(best_x, best_y), f.component(1).grad_x(2 * x, y), x * 0]
    assert len({vector.key for vector in vectors}) == len(vectors)
    values = [
        f.primal_gap(x),
        f.primal_gap(x * 0),
        f.dual_gap(x, y),
        f.dual_gap(x, best_y),
        f.dual_gap(best_x, y),
        f.one,
    ]
    assert len({next(iter(value.terms)) for value in values}) == len(values)
    assert same(f.grad_x(x, y), f.grad_x(x + x - x, y)) and f.grad_y(x, y).block == "y"
    assert not any(zero.terms for zero in (f.grad_y(best_x, best_y), f.primal_gap(best_x), f.dual_gap(best_x, best_y)))
    for wrong in (lambda: f.gap(x), lambda: f.dual_gap(y, x), lambda: f.primal_gap(y), lambda: f.grad_x(y, x)):
        with pytest.raises(InputError):
            wrong()


def test_the_state_is_arbitrary_and_is_renewed_as_declared():
    trace = trace_of(everything)
    f, state = trace.f, trace.state
    x, best = state["x"], f.optimum
    free = [x - best, state["old"] - best, state["w"] - best, state["m"], state["g"] - f.grad(x)]
    assert [[(atom.kind, atom.name) for atom in vector.terms] for vector in free] == [[("state", n)] for n in state]
    expected = {
        "reset": [x, state["old"], state["old"], state["m"], f.grad(x)],
        "start": [x, x, x, x * 0, f.grad(x)],
    }
    for when, vectors in expected.items():
        assert all(map(same, getattr(trace, when)().values(), vectors))


def test_a_lookahead_is_named_at_each_state():
    trace = trace_of(everything)
    points = trace.points
    assert list(trace.lookaheads) == ["x'"]
    assert same(points["x'"], 3 * points["x"] - 2 * points["old"])
    assert same(points["x'@+"], 3 * points["x+"] - 2 * points["x"])
    assert list(trace_of("page").lookaheads) == ["x+"] and "x+@~" in trace_of("page").points
    assert list(trace_of("extragradient", composite=True).lookaheads) == ["x''", "y''"]
    assert not trace_of("vr-agda").lookaheads


def test_a_prox_moves_by_a_subgradient_that_cancels_the_gradient_at_the_optimum():
    trace = trace_of("gd", composite=True)
    f, x, new, best = trace.f, trace.points["x"], trace.points["x+"], trace.f.optimum
    s = f.subgradient(new)
    assert same(new, x - ETA * f.grad(x) - ETA * s)
    assert f.grad(best).terms and [atom.kind for atom in (s + f.grad(best)).terms] == ["subgradient"]
    assert same(f.smooth_value(x) + f.penalty_value(x), f.gap(x)) and len(f.gap(x).terms) == 2
    assert same(f.smooth_value(x), f.smooth_gap(x) + f.grad(best) @ (x - best))
    assert not f.gap(best).terms and not same(f.penalty_gap(x), f.penalty_gap(new))
    assert not same(f.subgradient(f.prox(x, 1)), f.subgradient(f.prox(x, 2)))
    assert not same(f.subgradient(f.prox(x, 1)), f.subgradient(f.prox(new, 1)))
    assert f.prox(f.component(1).grad(x), 1).time == f.subgradient(f.prox(f.component(1).grad(x), 1)).time == 1
    for step in (0, -1):
        with pytest.raises(InputError, match="positive"):
            f.prox(x, step)
    with pytest.raises(InputError, match="result of a prox"):
        f.subgradient(x)


def test_the_maximising_player_has_the_gradient_as_its_subgradient():
    trace = trace_of("agda", composite=True)
    f, y = trace.f, trace.points["y+"]
    assert [atom.kind for atom in (f.subgradient(y) - f.grad_y(*f.optimum)).terms] == ["subgradient"]
    assert same(f.penalty_value(y), f.penalty_gap(y) + f.grad_y(*f.optimum) @ (y - f.optimum[1]))


def test_without_an_h_the_prox_is_the_identity():
    f = trace_of("gd").f
    x = f.optimum * 2
    assert same(f.prox(x, 1), x) and not f.penalty_gap(x).terms and same(f.smooth_value(x), f.gap(x))


def test_a_variance_is_that_of_one_component_drawn_later():
    trace = trace_of("l-svrg", batch=4)
    f, new, w = trace.f, trace.points["x+"], trace.points["w"]
    for a, b, time in ((w, f.optimum, 1), (new, w, 2), (w, new, 2)):
        fi = f.component(time)
        assert same(f.variance(a, b), 4 * squared(fi.grad(a) - fi.grad(b) - f.grad(a) + f.grad(b)))


def test_storing_an_entry_changes_one_part_in_n_of_a_table():
    trace = trace_of("saga")
    f, x, old, new = trace.f, trace.points["x"], trace.tables["table"], trace.tables["table+"]
    fi, fj, best, x_new = f.component(1), f.component(2), trace.f.optimum, trace.points["x+"]
    entry = fi.grad(x) - RIDGE * x
    assert same(x_new, x - ETA * (fi.grad(x) - old[fi] + old.mean()))
    assert same(new.mean(), old.mean() + (entry - old[fi]) / 13)
    for at in ((), (x,)):
        point = at[0] if at else best
        target = fi.grad(point) - RIDGE * point
        assert same(old.spread(*at), squared(old[fi] - target))
        assert same(new.spread(*at), old.spread(*at) * F(12, 13) + squared(entry - target) / 13)
    assert same(new.spread(x_new), squared(new[fj] - fj.grad(x_new) + RIDGE * x_new))
    # An entry is its table's mean plus noise of its own, and the mean is unknown.
    for table, sample in ((old, fi), (old, fj), (new, fj)):
        noises = (table[sample] - table.mean()).terms
        assert all(atom.centred and atom.time == sample.time for atom in noises)
        assert "table-noise" in [atom.kind for atom in noises]
    assert "table-mean" in [atom.kind for atom in old.mean().terms]
    other = old.store(fi, best)
    assert not same(other[fj] - other.mean(), new[fj] - new.mean())
    filled = trace.start()["table"]
    assert same(filled[fi], entry) and same(filled.mean(), f.grad(x) - RIDGE * x) and not filled.spread(x).terms
    for wrong in (lambda: new[fi], lambda: old[f], lambda: new.store(fj, x), lambda: old.store(f, x)):
        with pytest.raises(InputError):
            wrong()


def test_an_update_may_read_the_mean_of_what_it_has_stored():
    @method(x=Point(), table=Table(shift="ridge"), ridge=Given(), eta=Step())
    def sag(f, x, table, ridge, eta):
        table = table.store(f.sample(), x)
        return {"x": x - eta * table.mean(), "table": table}

    trace = trace_of(sag)
    assert same(trace.points["x+"], trace.points["x"] - ETA * trace.tables["table+"].mean())


def test_each_player_has_a_table_of_its_own_gradients():
    trace = trace_of(saga_agda)
    f, (x, y, u, v), x_new = trace.f, trace.state.values(), trace.points["x+"]
    fj, stored = f.component(2), trace.tables["v+"]
    assert same(stored.mean(), v.mean() + (fj.grad_y(x_new, y) - v[fj]) / 13) and u.mean().block == "x"
    assert same(stored.spread(x_new, y), squared(v[fj] - fj.grad_y(x_new, y)) * F(12, 13))
    assert same(trace.start()["v"].mean(), f.grad_y(x, y))
    two = trace_of(method(x=Point(), u=Table(), v=Table())(lambda f, x, u, v: {}))
    fi, (u, v) = two.f.component(1), two.tables.values()
    assert not same(u.mean(), v.mean()) and not same(u[fi] - u.mean(), v[fi] - v.mean())
    u, v, fj = u.store(fi, two.points["x"]), v.store(fi, two.points["x"]), two.f.component(2)
    assert not same(u[fj] - u.mean(), v[fj] - v.mean())


@pytest.mark.parametrize(("composite", "kinds"), [(False, ["gap"]), (True, ["smooth-gap", "penalty-gap"])])
def test_with_an_h_a_gap_has_two_parts(composite, kinds):
    trace = trace_of("gd", composite=composite)
    assert [value.kind for value in trace.f.gap(trace.state["x"]).terms] == kinds


def test_a_vector_that_cancels_is_replayed_as_zero():
    assert not trace_of(plain(lambda f, x, eta: {"x": x - x})).outcomes[0].state["x"].terms


def test_the_gradient_at_the_optimum_keeps_the_name_that_theorems_store():
    trace = trace_of("gd", composite=True)
    assert [atom.kind for atom in trace.f.grad(trace.points["x*"]).terms] == ["optimal-gradient"]


def test_each_point_that_a_fact_may_name_has_a_label():
    def update(f, x, eta):
        return {"x": f.grad(2 * x) + f.prox(3 * x, eta) + f.prox(4 * x, eta)}

    trace = trace_of(method(x=Point(), eta=Step(), potential={})(update), composite=True)
    f, x = trace.f, trace.state["x"]
    f.gap(5 * x)
    trace.label_all()
    expected = [2 * x, 3 * x, 4 * x, f.prox(3 * x, ETA), f.prox(4 * x, ETA), 5 * x]
    assert [point.key for label, point in trace.points.items() if "'" in label] == [point.key for point in expected]
    assert not trace.lookaheads


def test_an_epoch_begins_with_the_table_as_it_was():
    trace = trace_of("saga")
    assert trace.reset()["table"] is trace.state["table"]


def test_a_direction_that_is_declared_first_is_arbitrary_too():
    state = trace_of(method(m=Direction(), x=Point())(lambda f, m, x: {})).state
    assert [(atom.kind, atom.name) for atom in state["m"].terms] == [("state", "m")]
