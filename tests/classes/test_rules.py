"""A fact has the slack that its rule states, and the name that files store."""

from fractions import Fraction as F
from types import SimpleNamespace

import pytest
import sympy
from traces import plain, same, trace_of

from lyapunov.classes.minimax import MINIMAX
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.classes.minimisation_rules import interpolation, pl, pl_interpolation
from lyapunov.classes.rules import Fact
from lyapunov.classes.setting import Setting
from lyapunov.kernel.algebra import squared
from lyapunov.kernel.domains import T
from lyapunov.kernel.trace import Trace


def test_each_gradient_of_a_game_is_bounded_by_its_own_gap_and_constant():
    constants = {"mu_g": 1, "mu_y": 2, "L_g": 11, "L_xx": 3, "L_xy": 5, "L_yy": 7}
    trace = trace_of("agda")
    facts, f, (x, y) = (
        Setting(MINIMAX, ("smooth", "two-sided-pl"), constants).facts(trace),
        trace.f,
        trace.state.values(),
    )
    assert same(facts[Fact.read("primal-gradient-bound(x)")], 22 * f.primal_gap(x) - squared(f.primal_grad(x)))
    assert same(facts[Fact.read("y-gradient-bound(x,y)")], 14 * f.dual_gap(x, y) - squared(f.grad_y(x, y)))


def test_pl_interpolation_is_the_sum_that_its_reason_gives():
    """On a line, which is enough: each side is one quadratic form, whatever the space."""

    class Line(sympy.ImmutableMatrix):
        def __matmul__(self, other):
            return self.dot(other)

    def slack(rule, *points):
        smaller, larger = rule.sides(f, SimpleNamespace(L_f=L, mu=mu, least_curvature=-L), *points)
        return larger - smaller

    L, mu = sympy.symbols("L mu")
    x1, x2, g1, g2, gz = (Line([symbol]) for symbol in sympy.symbols("x1 x2 g1 g2 gz"))
    c1, c2, c3 = 4 * L - 3 * mu, 4 * L - mu, 16 * L**2 - 24 * L * mu + 10 * mu**2
    d = L * (x1 - x2) - g1 - g2
    z = x2 + g2 / L + c1 * (2 * L - 3 * mu) * d / (c3 * L)
    gaps = dict(zip((x1, x2, z), sympy.symbols("f1 f2 fz"), strict=True))
    f = SimpleNamespace(gap=gaps.get, smooth_value=gaps.get, grad={x1: g1, x2: g2, z: gz}.get)
    total = c1 / 2 * slack(interpolation, x1, z) + c2 / 2 * slack(interpolation, z, x2) + 2 * L * slack(pl, z)
    total += 2 * (L - mu) * squared(gz + c1 * c2 * d / c3)
    assert sympy.QQ.frac_field(*total.free_symbols).from_sympy(total - slack(pl_interpolation, x1, x2)) == 0


@pytest.mark.parametrize("omega", [0, 3])
def test_the_error_of_a_compressor_is_bounded_by_omega_whatever_the_batch(omega):
    setting = Setting(MINIMISATION, ("smooth", "compression"), {"L": 1, "omega": omega}).validate()
    compress = plain(lambda f, x, eta: {"x": f.compress(x)})
    trace = Trace(compress, {"eta": F(1), "batch": 5}, operators=setting.operators)
    x, compressed = trace.points["x"], trace.points["x+"]
    assert same(setting.facts(trace)[Fact.read("compression[i](x)")], omega * squared(x) - squared(compressed - x))


@pytest.mark.parametrize(
    ("name", "scale"), [("pl(x)", 1), ("(1-t)^2 pl(x)", (1 - T) ** 2), ("t(1-t) pl(x)", T - T**2), ("t^2 pl(x)", T**2)]
)
def test_the_name_of_a_fact_says_its_scale(name, scale):
    assert (str(Fact.read(name)), Fact.read(name).scale) == (name, scale)
