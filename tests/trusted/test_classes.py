"""Which rules and constants each set of assumptions gives, and which sets are refused."""

import inspect
from contextlib import nullcontext
from fractions import Fraction as F

import pytest

from lyapunov import (
    AveragedEpochs,
    Direction,
    Epochs,
    Estimate,
    Given,
    GrowingEpochs,
    InputError,
    Point,
    Probability,
    Ratio,
    Snapshot,
    Step,
    Table,
    method,
)  # fmt: skip
from lyapunov.checker.check import check_fit, check_ranges
from lyapunov.classes.minimax import MINIMAX
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.classes.setting import Setting
from lyapunov.methods.registry import built_in

MONOTONE = "strongly-convex-strongly-concave"
BLOCKS = dict.fromkeys(("mu_g", "mu_y", "L_g", "L_xx", "L_xy", "L_yy"), 1)
SMOOTH, LIPSCHITZ = "descent gradient-bound interpolation", "lipschitz-xx lipschitz-xy lipschitz-yx lipschitz-yy"
GAPS = "x-smooth y-smooth primal-descent y-pl primal-pl growth primal-height primal-gradient-bound y-gradient-bound"


def setting(problem_class, names, **constants):
    return Setting(problem_class, ("smooth", *names.split()), {name: F(c) for name, c in constants.items()})


@pytest.mark.parametrize(
    ("problem_class", "names", "rules"),
    [
        (MINIMISATION, "nonconvex", SMOOTH),
        (MINIMISATION, "convex", f"{SMOOTH} convexity"),
        (MINIMISATION, "pl variance", f"{SMOOTH} pl noise"),
        (
            MINIMISATION,
            "strongly-convex-components",
            f"{SMOOTH} convexity strong-convexity pl component-interpolation table-spread",
        ),
        (MINIMISATION, "strongly-convex composite", "descent interpolation convexity strong-convexity subgradient"),
        (MINIMAX, "convex-concave", f"{LIPSCHITZ} monotone lipschitz"),
        (MINIMAX, "two-sided-pl", f"{LIPSCHITZ} {GAPS}"),
        (MINIMAX, MONOTONE, f"{LIPSCHITZ} {GAPS} monotone lipschitz"),
        (MINIMAX, f"{MONOTONE} composite", f"{LIPSCHITZ} monotone lipschitz subgradient y-subgradient"),
    ],
)
def test_assumptions_give_their_own_rules_and_no_others(problem_class, names, rules):
    assert set(setting(problem_class, names).rules) == set(rules.split())


@pytest.mark.parametrize(
    ("names", "constants", "m", "m_i"),
    [
        ("pl nonconvex-components", {"mu": 1, "L_f": 3}, -3, -5),
        ("convex nonconvex-components", {}, 0, -5),
        ("strongly-convex convex-components", {"mu": 2}, 2, 0),
        ("strongly-convex-components", {"mu": 2}, 2, 2),
        ("strongly-convex-components", {"mu": 5}, F(4995, 1000), F(4995, 1000)),
    ],
)
def test_the_least_curvature_is_what_was_assumed(names, constants, m, m_i):
    k = setting(MINIMISATION, names, L=5, **constants).validate().namespace()
    assert (k.m, k.m_i, k.L_f, k.batch) == (m, m_i, constants.get("L_f", 5), 1)


def test_the_plain_form_of_a_game_implies_its_blocks():
    k = setting(MINIMAX, "two-sided-pl variance", L=6, mu=4, sigma2=7, v_B=2, v_A_y=3).validate().expanded
    assert [k[name] for name in (*BLOCKS, "v_xx", "v_xy", "v_yx", "v_yy")] == [4, 4, 15, 6, 6, 6, 36, 36, 36, 36]
    assert [k[name] for name in ("sigma2", "v_A", "v_B", "sigma2_y", "v_A_y", "v_B_y")] == [7, 0, 2, 7, 3, 2]
    assert setting(MINIMAX, MONOTONE, L=6, mu=4).validate().expanded["m"] == 4
    assert setting(MINIMAX, "two-sided-pl convex-concave", L=6, mu=4).validate().expanded["m"] == 0
    convex = setting(MINIMAX, "convex-concave", L=6).validate().expanded
    assert (convex["m"], convex["L_xy"], convex["v_yx"], "mu_g" in convex) == (0, 6, 36, False)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (setting(MINIMISATION, "convx", L=1), "did you mean convex"),
        (setting(MINIMISATION, "pl", L=1), "need --mu"),
        (setting(MINIMISATION, "convex", L=1, mu=1), "--mu is not a constant"),
        (setting(MINIMISATION, "convex", L=0), "L must be positive"),
        (setting(MINIMISATION, "convex variance", L=1, sigma2=-1), "zero or more"),
        (setting(MINIMISATION, "pl", L=3, L_f=1, mu=2), "mu cannot exceed L_f"),
        (setting(MINIMISATION, "convex", L=1, L_f=2), "L_f cannot exceed L"),
        (setting(MINIMISATION, "convex pl composite", L=1, mu=1), "cannot be combined with pl"),
        (setting(MINIMISATION, "nonconvex composite", L=1), "needs a convex f"),
        (setting(MINIMISATION, "convex variance composite", L=1, sigma2=1, v_A=1), "sigma2 alone"),
        (setting(MINIMAX, "", L=1), "a game needs one of"),
        (setting(MINIMAX, "two-sided-pl composite", L=1, mu=1), f"needs {MONOTONE}"),
        (setting(MINIMAX, "convex-concave variance", L=1, sigma2=1, v_B_y=1), "sigma2 alone"),
        (setting(MINIMAX, MONOTONE, **BLOCKS), "is not a constant"),
        (setting(MINIMAX, "two-sided-pl", L=1, **BLOCKS), "--L is not a constant"),
        (setting(MINIMAX, "two-sided-pl nonconvex-components", **BLOCKS), "need --v-xx"),
        (setting(MINIMAX, "two-sided-pl", **BLOCKS | {"mu_y": 10}), "mu_y cannot exceed L_yy"),
        (setting(MINIMAX, "two-sided-pl", **BLOCKS | {"mu_g": 100, "L_g": 100}), r"exceed L_xx \+"),
        (setting(MINIMAX, "two-sided-pl", mu_g="6.51", mu_y=2, L_g=9, L_xx=2, L_xy=3, L_yy=2), r"exceed L_xx \+"),
    ],
)
def test_a_class_with_no_members_or_no_sound_rules_is_bad_input(wrong, cause):
    with pytest.raises(InputError, match=cause):
        wrong.validate()


@pytest.mark.parametrize(
    ("problem_class", "names", "quantities"),
    [
        (MINIMISATION, "pl", "gap distance gradient"),
        (MINIMISATION, "convex", "gap distance gradient"),
        (MINIMISATION, "nonconvex", "gradient gap distance"),
        (MINIMISATION, "convex composite", "gap distance"),
        (MINIMAX, "two-sided-pl", "gap distance gradient"),
        (MINIMAX, "convex-concave", "gradient distance"),
        (MINIMAX, f"{MONOTONE} composite", "distance"),
    ],
)
def test_only_a_quantity_that_is_finite_and_vanishes_can_be_bounded(problem_class, names, quantities):
    assert problem_class.quantities(setting(problem_class, names)) == tuple(quantities.split())


def test_constants_may_meet_their_limits():
    edge = setting(MINIMAX, "two-sided-pl", mu_g="6.5", mu_y=2, L_g="6.5", L_xx=2, L_xy=3, L_yy=2, v_xx=0)
    assert edge.validate() is edge


def test_importance_sampling_is_stated_and_is_refused_with_a_table():
    uniform = setting(MINIMISATION, "convex-components", L=1, n=5)
    weighted = setting(MINIMISATION, "convex-components importance", L=1, n=5).validate()
    assert "uniformly" in uniform.statements["convex-components"]
    assert "uniformly" not in " ".join(weighted.statements.values())
    assert "that distribution only" in weighted.statements["importance"]
    check_fit(built_in("saga"), uniform)
    check_fit(built_in("l-svrg"), weighted)
    with pytest.raises(InputError, match="uniform draws"):
        check_fit(built_in("saga"), weighted)


@pytest.mark.parametrize(
    ("kind", "inside", "outside"),
    [(Step(), [F(1, 2), 9], [0]), (Ratio(), [0, F(1, 2)], [F(-1, 2), 1]), (Probability(), [F(1, 2), 1], [0, F(3, 2)]),
     (Given(), [0, 9], [F(-1, 2)])],
)  # fmt: skip
def test_a_parameter_keeps_to_its_range(kind, inside, outside):
    declared = method(x=Point(), r=kind)(lambda f, x, r: {})
    for value in inside:
        check_ranges(declared, {"r": value, "growth": F(3, 2)})
    for parameters in [*({"r": value} for value in outside), {"growth": 1}, {"lam": 0}]:
        with pytest.raises(InputError, match="must be"):
            check_ranges(declared, parameters)


SNAPSHOT = {"x": Point(), "w": Snapshot("x")}


@pytest.mark.parametrize(
    ("declarations", "cause"),
    [
        ({"loop": Epochs(restart=5), **SNAPSHOT, "z": Point()}, "`restart` must be a bool"),
        ({"loop": Epochs(restart="no"), **SNAPSHOT}, "`restart` must be a bool"),
        ({"loop": Epochs(restart=True), **SNAPSHOT, "z": Point()}, "no other state"),
        ({"loop": type("Own", (Epochs,), {})(True), **SNAPSHOT, "z": Direction()}, "no other state"),
        ({"loop": Epochs(), **SNAPSHOT, "z": Table()}, "a Table is for"),
        ({"loop": Epochs(), "x": Point(), "w": Point()}, "needs a Snapshot or an Estimate"),
        ({"loop": Epochs, **SNAPSHOT}, "loop must be"),
        (SNAPSHOT, "needs a loop with epochs"),
        ({"loop": GrowingEpochs(), "x": Point(), "z": Point(), "w": Snapshot("z")}, "of the first Point"),
        ({"loop": GrowingEpochs(), **SNAPSHOT, "quantity": "distance"}, "bounds the gap"),
        ({"loop": AveragedEpochs(), **SNAPSHOT, "z": Point("y"), "v": Snapshot("z")}, "of a minimisation"),
        ({"loop": AveragedEpochs(), **SNAPSHOT, "z": Estimate()}, "no Table and no Estimate"),
        ({"loop": AveragedEpochs(), **SNAPSHOT, "z": Table()}, "no Table and no Estimate"),
        ({"loop": Epochs(), "x": Point(), "z": Direction(), "w": Snapshot("z")}, "snapshot of a Point"),
        ({"x": Point(), "w": Point("z")}, "there are no others"),
        ({"x": Point(), "w": Direction("y")}, "if it uses that block"),
        ({"x": Point("y")}, 'needs a Point of block "x"'),
        ({"x": Point(), "w": Table("y")}, "must name a Given"),
        ({"x": Point(), "w": Point}, "must be both"),
        ({"x": Point(), "N": Step()}, "reserved"),
        ({"x": Point(), "L": Given()}, "undeclared"),
        ({"x": Point(), "quantity": "error"}, "quantity must be"),
        ({"x": Point(), "potential": [len]}, "map names to functions"),
        ({"x": Point(), "potential": {"gap": 1}}, "map names to functions"),
    ],
)
def test_a_declaration_that_no_theorem_covers_is_refused(declarations, cause):
    def update():
        pass

    names = ["f", *(name for name in declarations if name not in ("loop", "quantity", "potential"))]
    update.__signature__ = inspect.Signature(
        [inspect.Parameter(n, inspect.Parameter.POSITIONAL_OR_KEYWORD) for n in names]
    )
    with pytest.raises(InputError, match=cause):
        method(**declarations)(update)


@pytest.mark.parametrize(
    ("name", "sampling", "needs_n"),
    [
        ("sgd", "variance", False),
        ("sgd", "convex-components", True),
        ("svrg", "variance", True),
        ("sarah", "variance", True),
    ],
)
def test_n_is_needed_wherever_a_full_gradient_is_paid_for(name, sampling, needs_n):
    defined = {
        "sgd": method(x=Point())(lambda f, x: {"x": x - f.sample().grad(x)}),
        "sarah": method(x=Point(), g=Estimate())(lambda f, x, g: {"x": x - g, "g": g + f.sample().grad(x)}),
        "svrg": built_in("svrg"),
    }[name]
    with pytest.raises(InputError, match="give --n") if needs_n else nullcontext():
        check_fit(defined, setting(MINIMISATION, sampling, L=1))


def test_a_restart_renews_an_estimate():
    assert method(loop=Epochs(restart=True), x=Point(), g=Estimate())(lambda f, x, g: {}).loop.restart


def test_the_first_point_of_each_block_is_reported():
    game = method(v=Point("y"), u=Point("x"), y=Point("y"), x=Point("x"))(lambda f, v, u, y, x: {})
    assert list(game.iterates.items()) == [("x", "u"), ("y", "v")]
