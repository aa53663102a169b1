"""Runs that go round for ever, on functions that are not quadratic."""

import json
from fractions import Fraction

import pytest
from fixtures.own_methods import buffered
from hypothesis import given
from hypothesis import strategies as st

import lyapunov
from lyapunov import Direction, Point, Ratio, Step, method
from lyapunov.checker.reading import FORMAT
from lyapunov.cli import main
from lyapunov.falsifier.arithmetic.matrices import fractions, identity, vector, zeros
from lyapunov.falsifier.bounds.cycles import cycles_of
from lyapunov.falsifier.claimed_factor import bare_claim
from lyapunov.falsifier.functions.polygons import Polygon
from lyapunov.falsifier.hunt import Search, hunt
from lyapunov.falsifier.problem_classes.catalogue import named_class
from lyapunov.kernel.terms import quantity
from lyapunov.methods.registry import built_in

POLYAK = {"L": 25, "mu": 1, "eta": "1/9", "momentum": "4/9", "cases": 5}
POINTS = st.lists(st.fractions(-3, 3, max_denominator=5), min_size=2, max_size=2).map(vector)


@pytest.fixture(scope="module")
def saved():
    return json.dumps(lyapunov.falsify("heavy-ball", claim="0.99", **POLYAK).counterexample.to_json())


def test_heavy_ball_at_the_steps_that_are_best_for_quadratics_cycles(saved, tmp_path, capsys):
    (tmp_path / "cycle.json").write_text(saved)
    assert json.loads(saved)["format"] == FORMAT
    assert main(["falsify", str(tmp_path / "cycle.json")]) == 1
    assert "cycles on this function" in capsys.readouterr().out


def test_the_saved_cycle_can_be_checked_by_hand(saved):
    document = json.loads(saved)
    corners = fractions(document["function"]["corners"])
    start = x, before = fractions([document["point"]["x"], document["point"]["x_prev"]])
    for corner in corners:
        assert all((x - corner).dot(other - corner) <= 0 for other in corners)  # so it is the projection of x
        x, before = x - (x + 24 * corner) / 9 + 4 * (x - before) / 9, x
    assert (start == [x, before]).all()


def test_a_cycle_is_no_divergence():
    finding = lyapunov.falsify("heavy-ball", claim=1, **POLYAK)
    assert (finding.status, float(finding.worst_attained)) == ("undecided", 1)
    assert "cycles for ever" in str(finding)


@method(x=Point(), x_prev=Point(), eta=Step(), momentum=Ratio())
def two_gradients(f, x, x_prev, eta, momentum):
    return {"x": x - eta * (99 * f.grad(x) + f.grad(x_prev)) / 100 + momentum * (x - x_prev), "x_prev": x}


@method(x=Point(), idle=Direction(), eta=Step(), momentum=Ratio())
def with_idle_state(f, x, idle, eta, momentum):
    return {"x": x - eta * (f.grad(x) + idle)}


def cycle(own, L, eta, momentum):
    setting = named_class(["strongly-convex"], {"L": L, "mu": 1})
    claim = bare_claim(own, setting, {"eta": Fraction(eta), "momentum": Fraction(momentum)}, "gap")
    (bound,) = cycles_of(claim, quantity(own, "gap"), Fraction(99, 100), "claim")
    search = hunt(Search(bound), 0, 0)
    return search.worst.case.numbers["steps"] if search.broken else None


@pytest.mark.parametrize(
    ("own", "L", "eta", "momentum", "steps"),
    [
        (buffered, 25, "1/9", "4/9", 3),
        (two_gradients, 25, "1/9", "4/9", 3),
        (built_in("heavy-ball"), 1000, "1/5000", "0.98", 17),
        (built_in("heavy-ball"), 10, "1/10", "1/2", None),
        (with_idle_state, 10, "1/10", 0, None),
    ],
)
def test_a_cycle_is_found_however_the_method_is_written_and_only_where_there_is_one(own, L, eta, momentum, steps):
    assert cycle(own, L, eta, momentum) == steps


def test_a_certificate_for_steps_that_cycle_is_refuted_by_the_cycle_if_by_nothing_else():
    document = lyapunov.certify("heavy-ball", **POLYAK | {"eta": "1/25", "cases": None}).to_json()
    document["parameters"]["eta"] = "1/9"
    assert lyapunov.falsify(document, cases=1).status == "refuted"


@pytest.mark.parametrize(
    ("part", "name", "value", "message"),
    [
        ("point", "x", ["1", "1"], "does not come back"),
        ("numbers", "steps", 4, "does not come back"),
        ("numbers", "steps", 10**9, "at most 40 steps"),
        ("function", "heights", ["25"], "fails smooth"),
        ("function", "corners", [["1", "0"], ["-1", "-1"], ["-1", "1"]], "convex polygon"),
        ("function", "corners", [["1", "0"], ["2", "1"], ["1", "1"]], "convex polygon"),
        ("function", "corners", [["1", "0"]], "form of a polygon"),
        ("function", "corners", ["1", "0"], "must have the shape"),
    ],
)
def test_an_edited_cycle_is_refused(saved, part, name, value, message):
    document = json.loads(saved)
    document[part][name] = value
    with pytest.raises(lyapunov.InputError, match=message):
        lyapunov.falsify(document)


def test_rest_at_the_optimum_is_no_cycle(saved):
    with pytest.raises(lyapunov.InputError, match="at the optimum"):
        lyapunov.falsify(json.loads(saved) | {"point": {"x": ["0", "0"], "x_prev": ["0", "0"]}})


@given(POINTS, POINTS)
def test_a_polygon_has_the_curvature_that_it_states(x, y):
    corners = fractions([[1, 0], [0, 2], [-1, "1/2"], ["-1/3", -1]])
    f = Polygon((1,), 2, zeros(2), identity(2)[None], zeros(1, 2), fractions([3]), corners)
    above_tangent = f.gap(y) - f.gap(x) - f.grad(x) @ (y - x)
    assert (y - x) @ (y - x) <= 2 * above_tangent <= 4 * ((y - x) @ (y - x))
