"""Problems with an h, with no μ, or with draws that are not uniform."""

from dataclasses import replace
from fractions import Fraction

import pytest
from falsifier.overstating import assert_stands_until_overstated
from hypothesis import Phase, find, given, reject, settings
from hypothesis import strategies as st

import lyapunov
from lyapunov import strategies
from lyapunov.checker.reading import FORMAT
from lyapunov.falsifier.arithmetic.matrices import fractions, vector, zeros
from lyapunov.falsifier.bounds.of_runs import potential
from lyapunov.falsifier.errors import OutOfReach
from lyapunov.falsifier.functions.penalties import ScalarPenalty
from lyapunov.falsifier.functions.piecewise import Piecewise
from lyapunov.falsifier.functions.quadratic import Quadratic
from lyapunov.falsifier.problem_classes.catalogue import functions_of, named_class

ONE, HALF = Fraction(1), {"L": 1, "mu": "1/2"}
# (x − 3)²/2 + 2·|x|, which is least at 1.
LASSO = Quadratic(
    (1,), 1, fractions([1]), fractions([[[1]]]), fractions([[-2]]), penalties=(ScalarPenalty(left=-ONE, fall=4 * ONE),)
)
# (x + 3)²/2 for x ≥ 0.
WALLED = replace(LASSO, centre=zeros(1), slopes=fractions([[3]]), penalties=(ScalarPenalty(fall=None, rise=3 * ONE),))
PLATEAU = Piecewise((1,), 1, zeros(1), zeros(1, 1, 1), zeros(1, 1), fractions([1, 0, -1, 1]), fractions([1, 1, "1/2"]))


@pytest.mark.parametrize(
    ("name", "options", "field", "by"),
    [
        ("gd", HALF | {"eta": 1, "assume": "composite"}, "gamma", "1.01"),
        ("saga", HALF | {"n": 3, "eta": "1/3", "assume": "composite"}, "gamma", "1.5"),
        pytest.param(
            "svrg", HALF | {"n": 3, "eta": "0.1", "N": 3, "assume": "composite"}, "gamma", 4, marks=pytest.mark.long
        ),
        pytest.param(
            "svrg++",
            {"L": 1, "n": 9, "eta": "1/7", "assume": "composite,convex"},
            "factor",
            "0.9",
            marks=pytest.mark.long,
        ),
        pytest.param("extragradient", HALF | {"eta": "0.5", "assume": "composite"}, "gamma", 2, marks=pytest.mark.long),
        ("gd", {"L": 1, "eta": 1, "assume": "nonconvex"}, "constant", "0.35"),
        pytest.param("gd", {"L": 1, "eta": 1, "assume": "convex"}, "constant", "0.45", marks=pytest.mark.long),
        ("gd", {"L": 1, "eta": 1, "assume": "convex,composite"}, "constant", "0.45"),
        pytest.param("saga", {"L": 1, "n": 3, "eta": "0.2"}, "constant", "0.1", marks=pytest.mark.long),
        ("svrg", {"L": 1, "n": 9, "eta": "0.1", "N": 2, "assume": "nonconvex"}, "constant", "0.3"),
        pytest.param(
            "page",
            {"L": 1, "n": 100, "eta": "1/11", "p": "1/101", "assume": "nonconvex"},
            "constant",
            "0.4",
            marks=pytest.mark.long,
        ),
        ("extragradient", {"L": 1, "eta": "1/2", "assume": "convex-concave"}, "constant", "0.7"),
        ("l-svrg", HALF | {"n": 3, "eta": "0.2", "p": "0.5", "assume": "importance"}, "gamma", "1.5"),
    ],
)
def test_a_certificate_stands_until_it_is_overstated(name, options, field, by):
    assert_stands_until_overstated(lyapunov.certify(name, **options), field, by)


@pytest.mark.long
@pytest.mark.parametrize("name", ["svrg", "vr-agda"])
def test_each_step_of_a_composite_epoch_holds_with_kinks_and_constraints(name):
    steps = {"eta": "0.1"} if name == "svrg" else {"alpha": "0.01", "beta": "0.01"}
    claim = lyapunov.certify(name, **HALF, **steps, n=20, N=20, assume="composite").checked.claim
    functions = strategies.functions(*claim.setting.names, **claim.setting.constants)

    @given(functions, st.data(), st.integers(0, 19))
    def holds(f, data, k):
        state = data.draw(strategies.states(name, f, claim.parameters))
        now, after = (potential(claim, claim.weights(step)) for step in (k, k + 1))
        try:
            before = now(f, state)
        except OutOfReach:  # the potential is infinite
            reject()
        outcomes = strategies.outcomes(name, f, claim.parameters, state)
        assert sum(p * after(f, at) for p, at in outcomes) <= (1 - claim.bounds["gamma"]) * before

    holds()


def test_a_certificate_for_a_smooth_problem_falls_when_it_is_said_to_cover_an_h():
    document = lyapunov.certify("gd", L=1, eta=1, assume="convex").to_json()
    document["assumptions"].append({"name": "composite"})
    document["guarantee"] |= {"iterates": "old", "constant": "3"}
    # The gap of f + h at x_0 is not bounded by the distance.
    assert "h = " in str(lyapunov.falsify(document))


def test_the_noise_of_a_mean_is_needed():
    @lyapunov.method(x=lyapunov.Point(), eta=lyapunov.Step())
    def sgd(f, x, eta):
        return {"x": x - eta * f.sample().grad(x)}

    certificate = lyapunov.certify(sgd, L=1, sigma2=1, eta="1/2", assume="nonconvex")
    assert_stands_until_overstated(certificate, "noise", "0.1")


@pytest.mark.parametrize(
    ("f", "point", "moved", "gap"), [(LASSO, 5, 4, 8), (LASSO, "1/2", 0, "1/8"), (LASSO, -3, -2, 20), (WALLED, 2, 2, 8)]
)
def test_the_prox_and_the_gap_are_those_of_the_problem_as_it_is_usually_written(f, point, moved, gap):
    assert f.prox(vector([point]), Fraction(1, 2)) == [moved]
    assert f.gap(vector([point])) == Fraction(gap)


def test_a_constraint_is_a_projection_and_has_no_gap_outside():
    assert WALLED.prox(vector([-7]), ONE) == [0]
    assert WALLED.lines()[-1] == "h = −3·x + 3·max(x, 0) where x ≥ 0, and ∞ elsewhere"
    with pytest.raises(OutOfReach):
        WALLED.gap(vector([-1]))


@pytest.mark.parametrize("assume", ["strongly-convex", "strongly-convex-strongly-concave"])
@given(data=st.data())
def test_the_optimum_is_a_fixed_point_of_a_proximal_step(assume, data):
    f = data.draw(strategies.functions(assume, "composite", **HALF))
    for (block, at), sign in zip(zip(f.blocks, f.optima, strict=True), (-1, 1), strict=False):
        assert all(abs(f.proximal(block, at + sign * f.gradient(block, f.optima) / 3, ONE / 3) - at) <= 0)


@pytest.mark.parametrize(
    ("assume", "wanted"),
    [
        (
            ["convex", "composite"],
            lambda f: f.penalties[0].fall is None and f.penalties[0].left == 0 and f.slopes.any(),
        ),
        (["convex", "composite"], lambda f: f.penalties[0].rise and f.family == "huber"),
        (["convex-concave"], lambda f: not f.hessian.diagonal().any() and f.hessian.any()),
        (["nonconvex"], lambda f: f.family == "piecewise" and min(f.curvatures) == -1),
        (["convex-components", "importance"], lambda f: min(f.shares) < Fraction(1, 3000)),
    ],
    ids=["active constraint", "kink", "bilinear", "concave piece", "rare row"],
)
def test_the_strategy_reaches(assume, wanted):
    functions = strategies.functions(*assume, L=1, n=3)
    assert wanted(find(functions, wanted, settings=settings(max_examples=1000, phases=[Phase.generate])))


@pytest.mark.parametrize(
    ("f", "assume", "constants", "unmet"),
    [
        (LASSO, ["convex", "composite"], {}, None),
        (LASSO, ["convex"], {}, "the absence of an h"),
        (replace(LASSO, penalties=(ScalarPenalty(rise=-ONE),)), ["convex", "composite"], {}, "a convex h"),
        (replace(LASSO, penalties=(ScalarPenalty(left=ONE),)), ["convex", "composite"], {}, "a convex h"),
        (PLATEAU, ["nonconvex"], {}, None),
        (PLATEAU, ["convex"], {}, "convex"),
        (PLATEAU, ["pl"], {"mu": "1/15"}, None),
        (PLATEAU, ["pl"], {"mu": "1/14"}, "pl"),
        (replace(PLATEAU, widths=fractions([1, 1, 2])), ["nonconvex"], {}, "smooth"),
        (replace(PLATEAU, curvatures=fractions([1, 0, -2, 1])), ["nonconvex"], {}, "smooth"),
        (replace(PLATEAU, counts=(7,)), ["nonconvex", "importance"], {"n": 2}, None),
    ],
)
def test_membership(f, assume, constants, unmet):
    assert functions_of(named_class(assume, {"L": 1} | constants)).objection(f) == unmet


@pytest.mark.parametrize(
    ("hessian", "unmet"),
    [([[0, 1], [1, 0]], None), ([[0, 1], [1, "-0.01"]], "convex-concave"), ([["-0.01", 0], [0, -1]], "convex-concave")],
)
def test_membership_of_a_game_with_no_mu(hessian, unmet):
    game = Quadratic((1,), 1, zeros(2), fractions([hessian]), zeros(1, 2))
    assert functions_of(named_class(["convex-concave"], {"L": 1})).objection(game) == unmet


def test_a_saved_h_is_rechecked():
    def unconstrained(f, x):
        return f.gap(x - f.grad(x)), f.gap(x)

    saved = lyapunov.falsify(unconstrained, assume=["convex", "composite"], L=1).counterexample.to_json()
    assert (saved["format"], lyapunov.falsify(saved, bound=unconstrained).status) == (FORMAT, "refuted")
    saved["function"]["h"][0]["curvature"] = "-1"
    with pytest.raises(lyapunov.InputError, match="a convex h"):
        lyapunov.falsify(saved, bound=unconstrained)
