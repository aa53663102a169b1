"""The terms and facts that are read from names."""

from fractions import Fraction as F

import pytest
from traces import P, everything, saga_agda, same, trace_of

from lyapunov import (
    InputError,
    Rejected,
)
from lyapunov.classes.minimax import MINIMAX
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.classes.rules import Fact
from lyapunov.classes.setting import Setting
from lyapunov.kernel.algebra import squared
from lyapunov.kernel.ledger import Ledger
from lyapunov.kernel.terms import Terms, quantity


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
    ["", "x", "|x|^3", "|z|^2", "<x>", "<x,x,x>", "|x+|^2", "gap(x,x)", "A(y)", "spread(x)", "|u|^2", "lag(u,v)",
     "2x|^2", "2x,x>", "<x,x2", "|x-x*-x|^2"],
)  # fmt: skip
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
    assert same(facts[Fact("descent", ("x", "w"))], squared(x - w) * F(3, 2) - excess)
    for sample, time in (("i", 1), ("j", 2)):
        fi, change = f.component(time), f.grad(x) - f.grad(w)
        noise = squared(fi.grad(x) - fi.grad(w) - change)
        assert same(
            facts[Fact.read(f"component-interpolation[{sample}](x,w)")], 6 * excess - squared(change) - 5 * noise
        )
    for name in ("pl(x)", "descent(x)", "descent[i](x,w)", "component-interpolation(x,w)", "descent(x,z)", "descent"):
        assert Fact.read(name) not in facts
    names = [str(Fact("descent", ("x", "w"))), str(Fact("component-interpolation", ("x", "w"), 2))]
    assert names == ["descent(x,w)", "component-interpolation[j](x,w)"]
    with pytest.raises(Rejected, match="its own draw"):
        facts[Fact.read("component-interpolation[i](x+,w)")]
    game = Setting(MINIMAX, ("smooth", "two-sided-pl", "nonconvex-components"), {"L": 3, "mu": 1}).facts(
        trace_of(saga_agda)
    )
    assert [Fact.read(name) in game for name in ("table-spread[k](v+,x,y)", "table-spread[k](x,x,y)", "y-pl(y,x)")] == [
        1,
        0,
        0,
    ]
