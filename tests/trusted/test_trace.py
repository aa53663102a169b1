"""The description of a step, its replay on symbolic vectors, and the terms and facts that are read from names."""

from fractions import Fraction as F

import pytest

from lyapunov import (
    Direction,
    Epochs,
    Estimate,
    Given,
    InputError,
    Point,
    Probability,
    Rejected,
    Snapshot,
    Step,
    Table,
    method,
)  # fmt: skip
from lyapunov.classes.minimax import MINIMAX
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.classes.rules import fact_name
from lyapunov.classes.setting import Setting
from lyapunov.kernel.algebra import squared
from lyapunov.kernel.domains import SCALE
from lyapunov.kernel.ledger import Ledger
from lyapunov.kernel.recording import describe
from lyapunov.kernel.terms import Terms, quantity
from lyapunov.kernel.trace import Trace
from lyapunov.language.oracle import Oracle
from lyapunov.language.step import Operation, Slot, Store
from lyapunov.methods.registry import built_in

ETA, BETA, P, RIDGE = F(1, 3), F(1, 5), F(1, 7), F(1, 11)
VALUES = {"eta": ETA, "alpha": ETA, "beta": BETA, "p": P, "ridge": RIDGE, "momentum": P, "n": 13}
plain = method(x=Point(), eta=Step())


def same(first, second):
    return not (first - second).terms


def trace_of(name, composite=False, **values):
    return Trace(built_in(name) if isinstance(name, str) else name, VALUES | values, composite=composite)


@method(x=Point("x"), y=Point("y"), u=Table(), v=Table(block="y"), alpha=Step("x"), beta=Step("y"))
def saga_agda(f, x, y, u, v, alpha, beta):
    fi, fj = f.sample(), f.sample()
    x_new = x - alpha * (fi.grad_x(x, y) - u[fi] + u.mean())
    y_new = y + beta * (fj.grad_y(x_new, y) - v[fj] + v.mean())
    return {"x": x_new, "y": y_new, "u": u.store(fi, x, y), "v": v.store(fj, x_new, y)}


@method(loop=Epochs(), x=Point(), old=Point(), w=Snapshot("old"), m=Direction(), g=Estimate(), eta=Step())
def everything(f, x, old, w, m, g, eta):
    ahead = x + 2 * (x - old)
    return {"x": x - eta * (f.grad(ahead) + m), "old": x, "m": g, "g": g + f.sample().grad(w)}


def test_a_step_is_described_as_it_was_written():
    step = describe(built_in("saga"), VALUES, composite=True)
    (path,) = step.paths
    assert step.state == {"x": Slot("point", "x"), "table": Slot("table", "x", None, RIDGE)}
    assert path.operations == (
        Operation("state", "x", name="x"),
        Operation("sampled", "x", (((0, 1),),), 1),
        Operation("entry", "x", sample=1, name="table"),
        Operation("mean", "x", name="table"),
        Operation("prox", "x", (((0, 1), (1, -ETA), (2, ETA), (3, -ETA)),), step=ETA),
    )
    assert (path.coins, path.probability, path.samples, path.result) == ((), 1, 1, {"x": ((4, 1),)})
    assert path.stores == {"table": Store(1, (((0, 1),),), ((1, 1), (0, -RIDGE)))}
    assert (step.uses("prox"), step.uses("gradient"), describe(built_in("saga"), VALUES).uses("prox")) == (1, 0, 0)
    doubled = step.map(lambda number: 2 * number)
    assert doubled.state["table"].shift == 2 * RIDGE
    assert doubled.paths[0].operations[-1] == Operation(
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


@pytest.mark.parametrize(("flips", "asked", "result"), [("10", [P, F(1, 3)], 3), ("010", [P, F(1, 4), F(1, 5)], 7)])
def test_a_description_runs_as_its_update_does(flips, asked, result):
    class Coins(Oracle):
        def __init__(self):
            self.asked = []

        def coin(self, p):
            self.asked.append(p)
            return flips[len(self.asked) - 1] == "1"

    f = Coins()
    assert (describe(tree, VALUES).update(f, {"x": F(1)}), f.asked) == ({"x": result}, asked)


def test_a_description_draws_its_samples_from_the_oracle():
    class Line(Oracle):
        def __init__(self, slope):
            self.slope = slope

        def gradient(self, block, at):
            return self.slope * at[0]

        def sample(self):
            return Line(5)

    changed = describe(built_in("svrg"), VALUES).update(Line(2), {"x": F(7), "x_snap": F(1)})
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
    with pytest.raises(InputError, match="no mini-batch"):
        trace_of("saga", batch=2)
    with pytest.raises(InputError, match="give --n"):
        Trace(built_in("saga"), {"eta": ETA, "ridge": RIDGE})


def test_an_update_cannot_branch_on_a_step_that_ranges():
    with pytest.raises(InputError, match="cannot compare or branch"):
        describe(plain(lambda f, x, eta: {} if eta == 1 else {"x": x - eta * f.grad(x)}), {"eta": SCALE})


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


def test_a_term_is_what_its_name_says():
    trace = trace_of(everything, composite=True)
    f, (x, old, _, m, g), best = trace.f, trace.state.values(), trace.f.optimum
    ahead = 3 * x - 2 * old
    expected = {
        "|x-x*|^2": squared(x - best),
        "<m,g-grad(x')>": m @ (g - f.grad(ahead)),
        "gap(x')": f.gap(ahead),
        "smooth_gap(old)": f.smooth_gap(old),
        "penalty_gap(x)": f.penalty_gap(x),
        "variance(old)": f.variance(old, best),
        "variance(old,x)": f.variance(old, x),
    }
    game = trace_of(saga_agda)
    h, (gx, gy, u, v) = game.f, game.state.values()
    of_game = {
        "A": h.primal_gap(gx),
        "B": h.dual_gap(gx, gy),
        "B(x*,y)": h.dual_gap(h.optimum[0], gy),
        "<grad_y(x,y),y-y*>": h.grad_y(gx, gy) @ (gy - h.optimum[1]),
        "|grad_x(x,y)-primal_grad(x)|^2": squared(h.grad_x(gx, gy) - h.primal_grad(gx)),
        "|mean(v)|^2": squared(v.mean()),
        "spread(u)": u.spread(),
        "lag(v)": v.spread(gx, gy),
    }
    for where, forms in ((trace, expected), (game, of_game)):
        for name, form in forms.items():
            assert same(Terms(where)[name](where.f, where.state), form), name
    assert same(quantity(everything, "gap")(f, trace.state), f.gap(x))
    assert same(quantity(everything, "gradient")(f, trace.state), squared(f.grad(x)))
    for name, form in {
        "gap": of_game["A"] + of_game["B"],
        "distance": squared(gx - h.optimum[0]) + squared(gy - h.optimum[1]),
        "gradient": squared(h.grad_x(gx, gy)) + squared(h.grad_y(gx, gy)),
    }.items():
        assert same(quantity(saga_agda, name)(h, game.state), form)


@pytest.mark.parametrize(
    "name",
    ["", "x", "|x|^3", "|z|^2", "<x>", "<x,x,x>", "|x+|^2", "gap(x,x)", "A(y)", "spread(x)", "|u|^2", "lag(u,v)"],
)
def test_a_name_outside_the_grammar_is_no_term(name):
    with pytest.raises(KeyError):
        Terms(trace_of(saga_agda))[name]


def test_the_ledger_averages_over_the_coin():
    trace = trace_of("l-svrg")
    f, points = trace.f, trace.points
    ledger = Ledger(trace, {"w": Terms(trace)["gap(w)"]}, quantity(trace.method, "gap"), {})
    assert same(ledger.now["w"], f.gap(points["w"])) and same(ledger.start["w"], f.gap(points["x"]))
    assert same(ledger.drop["w"], (f.gap(points["w"]) - f.gap(points["x"])) * P)
    assert same(ledger.quantity, f.gap(points["x"])) and same(ledger.next_quantity, f.gap(points["x+"]))
    with pytest.raises(InputError, match="gap or an inner product"):
        Ledger(trace, {"w": lambda f, state: state["w"]}, quantity(trace.method, "gap"), {})


def test_a_fact_is_its_rule_at_the_points_and_the_draw_that_it_names():
    trace = trace_of("l-svrg", batch=5)
    setting = Setting(MINIMISATION, ("smooth", "convex-components"), {"L": 3, "n": 13})
    facts, f, x, w = setting.facts(trace), trace.f, trace.points["x"], trace.points["w"]
    excess = f.gap(x) - f.gap(w) - f.grad(w) @ (x - w)
    assert same(facts["descent(x,w)"], squared(x - w) * F(3, 2) - excess)
    for sample, time in (("i", 1), ("j", 2)):
        fi, change = f.component(time), f.grad(x) - f.grad(w)
        noise = squared(fi.grad(x) - fi.grad(w) - change)
        assert same(facts[f"component-interpolation[{sample}](x,w)"], 6 * excess - squared(change) - 5 * noise)
    for name in ("pl(x)", "descent(x)", "descent[i](x,w)", "component-interpolation(x,w)", "descent(x,z)", "descent"):
        assert name not in facts
    names = [fact_name(setting.rules[rule], ("x", "w"), 2) for rule in ("descent", "component-interpolation")]
    assert names == ["descent(x,w)", "component-interpolation[j](x,w)"]
    with pytest.raises(Rejected, match="its own draw"):
        facts["component-interpolation[i](x+,w)"]
    game = Setting(MINIMAX, ("smooth", "two-sided-pl", "nonconvex-components"), {"L": 3, "mu": 1}).facts(
        trace_of(saga_agda)
    )
    assert ["table-spread[k](v+,x,y)" in game, "table-spread[k](x,x,y)" in game, "y-pl(y,x)" in game] == [1, 0, 0]


@pytest.mark.parametrize(("composite", "kinds"), [(False, ["gap"]), (True, ["smooth-gap", "penalty-gap"])])
def test_with_an_h_a_gap_has_two_parts(composite, kinds):
    trace = trace_of("gd", composite=composite)
    assert [value.kind for value in trace.f.gap(trace.state["x"]).terms] == kinds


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
    ],
)
def test_the_description_itself_refuses_what_a_proof_from_it_must_not_meet(update, cause):
    with pytest.raises(InputError, match=cause):
        describe(plain(update), VALUES)


def test_a_snapshot_is_described_with_its_own_source():
    assert describe(everything, VALUES).state["w"] == Slot("snapshot", "x", "old")


def test_a_vector_that_cancels_is_replayed_as_zero():
    assert not trace_of(plain(lambda f, x, eta: {"x": x - x})).outcomes[0].state["x"].terms


def test_the_gradient_at_the_optimum_keeps_the_name_that_theorems_store():
    trace = trace_of("gd", composite=True)
    assert [atom.kind for atom in trace.f.grad(trace.points["x*"]).terms] == ["optimal-gradient"]
