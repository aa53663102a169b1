"""Which rules and constants each set of assumptions gives, and which sets are refused."""

from fractions import Fraction as F

import pytest

from lyapunov import (
    InputError,
)  # fmt: skip
from lyapunov.classes.catalogue import CLASSES, CONSTANTS
from lyapunov.classes.minimax import MINIMAX
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.classes.setting import Setting

MONOTONE = "strongly-convex-strongly-concave"
BLOCKS = dict.fromkeys(("mu_g", "mu_y", "L_g", "L_xx", "L_xy", "L_yy"), 1)
SMOOTH, LIPSCHITZ = "descent gradient-bound interpolation", "lipschitz-xx lipschitz-xy lipschitz-yx lipschitz-yy"
COMPONENTS = "component-interpolation component-monotonicity table-spread"
NODES = "node-interpolation node-monotonicity"
GAPS = "x-smooth y-smooth primal-descent y-pl primal-pl growth primal-height primal-gradient-bound y-gradient-bound"


def setting(problem_class, names, **constants):
    return Setting(problem_class, ("smooth", *names.split()), {name: F(c) for name, c in constants.items()})


@pytest.mark.parametrize(
    ("problem_class", "names", "rules"),
    [
        (MINIMISATION, "nonconvex", SMOOTH),
        (MINIMISATION, "convex", f"{SMOOTH} convexity"),
        (MINIMISATION, "pl variance", f"{SMOOTH} pl pl-interpolation noise"),
        (
            MINIMISATION,
            "strongly-convex-components",
            f"{SMOOTH} convexity strong-convexity pl pl-interpolation {COMPONENTS}",
        ),
        (MINIMISATION, "strongly-convex composite", "descent interpolation convexity strong-convexity subgradient"),
        (
            MINIMISATION,
            "convex-components variance compression composite",
            "descent interpolation convexity subgradient component-interpolation table-spread noise compression",
        ),
        (
            MINIMAX,
            f"{MONOTONE} nonconvex-components variance composite",
            f"{LIPSCHITZ} monotone lipschitz subgradient y-subgradient "
            "x-variance y-variance table-spread x-noise y-noise",
        ),
        (MINIMISATION, "nonconvex strong-growth contraction", f"{SMOOTH} strong-growth contraction"),
        (MINIMISATION, "nonconvex nodes", SMOOTH),
        (MINIMISATION, "nonconvex-components nodes", f"{SMOOTH} {COMPONENTS} {NODES}"),
        (MINIMISATION, "nodes noise-at-optimum", f"{SMOOTH} noise-at-optimum nodes-at-optimum"),
        (MINIMISATION, "nodes interpolation", f"{SMOOTH} noise-at-optimum nodes-interpolate"),
        (MINIMISATION, "node-compression", f"{SMOOTH} compression node-compression independent-compression"),
        (MINIMISATION, "node-contraction", f"{SMOOTH} contraction node-contraction"),
        (
            MINIMISATION,
            "nonconvex-components node-noise composite",
            f"descent interpolation subgradient component-interpolation table-spread {NODES} "
            "node-noise independent-noise",
        ),
        (MINIMAX, "pl-in-y", f"{LIPSCHITZ} {GAPS.replace('primal-pl', '')}"),
        (MINIMAX, "strongly-concave-in-y", f"{LIPSCHITZ} {GAPS.replace('primal-pl', '')}"),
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
    assert (k.least_curvature, k.least_curvature_i, k.L_f, k.batch) == (m, m_i, constants.get("L_f", 5), 1)


def test_the_plain_form_of_a_game_implies_its_blocks():
    k = setting(MINIMAX, "two-sided-pl variance", L=6, mu=4, sigma2=7, v_B=2, v_A_y=3).validate().expanded
    assert [k[name] for name in (*BLOCKS, "v_xx", "v_xy", "v_yx", "v_yy")] == [4, 4, 15, 6, 6, 6, 36, 36, 36, 36]
    assert [k[name] for name in ("sigma2", "v_A", "v_B", "sigma2_y", "v_A_y", "v_B_y")] == [7, 0, 2, 7, 3, 2]
    assert setting(MINIMAX, MONOTONE, L=6, mu=4).validate().expanded["least_curvature"] == 4
    assert setting(MINIMAX, "two-sided-pl convex-concave", L=6, mu=4).validate().expanded["least_curvature"] == 0
    convex = setting(MINIMAX, "convex-concave", L=6).validate().expanded
    assert (convex["least_curvature"], convex["L_xy"], convex["v_yx"], "mu_g" in convex) == (0, 6, 36, False)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (setting(MINIMISATION, "convx", L=1), "did you mean convex"),
        (setting(MINIMISATION, "pl", L=1), "need --mu"),
        (setting(MINIMISATION, "convex", L=1, mu=1), "--mu is not a constant"),
        (setting(MINIMISATION, "convex"), "need --L"),
        (setting(MINIMISATION, "convex compression", L=1), "need --omega"),
        (setting(MINIMISATION, "convex compression", L=1, omega=-1), "omega must be zero or more"),
        (setting(MINIMAX, "two-sided-pl", L=1, mu=1, v_yy=1), "--L is not a constant"),
        (setting(MINIMAX, "convex-concave variance", L=1), "need --sigma2$"),
        (setting(MINIMISATION, "convex", L=0), "L must be positive"),
        (setting(MINIMISATION, "convex variance", L=1, sigma2=-1), "zero or more"),
        (setting(MINIMISATION, "pl", L=3, L_f=1, mu=2), "mu cannot exceed L_f"),
        (setting(MINIMISATION, "convex", L=1, L_f=2), "L_f cannot exceed L"),
        (setting(MINIMISATION, "convex pl composite", L=1, mu=1), "cannot be combined with pl"),
        (setting(MINIMISATION, "convex strong-growth composite", L=1, strong_growth=2), "with no h"),
        (setting(MINIMISATION, "convex strong-growth", L=1, strong_growth="0.99"), "at least 1"),
        (setting(MINIMISATION, "convex nodes importance", L=1), "cannot be drawn by importance"),
        (setting(MINIMISATION, "convex node-compression", L=1, omega=1), "need --n$"),
        (setting(MINIMISATION, "convex contraction", L=1, contraction=0), "more than 0"),
        (setting(MINIMISATION, "convex contraction", L=1, contraction="1.01"), "at most 1"),
        (setting(MINIMISATION, "convex gossip", L=1, mixing="1.01"), "mixing at most 1"),
        (setting(MINIMAX, "convex-concave envelope", L=1), "Moreau envelope needs"),
        (setting(MINIMAX, f"{MONOTONE} composite envelope", L=1, mu=1), "Moreau envelope needs"),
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
        (MINIMISATION, "convex composite", "gap distance gradient-mapping"),
        (MINIMISATION, "nonconvex composite", "gradient-mapping gap"),
        (MINIMAX, "pl-in-y", "primal-gradient gradient gap distance"),
        (MINIMAX, "two-sided-pl", "gap distance gradient"),
        (MINIMAX, "convex-concave", "gradient distance"),
        (MINIMAX, f"{MONOTONE} composite", "distance"),
    ],
)
def test_only_a_quantity_that_is_finite_and_vanishes_can_be_bounded(problem_class, names, quantities):
    assert problem_class.quantities(setting(problem_class, names)) == tuple(quantities.split())


def test_only_pl_in_both_blocks_makes_the_envelope_pl():
    assert "envelope-pl" in setting(MINIMAX, "two-sided-pl envelope").rules
    assert "envelope-pl" not in setting(MINIMAX, "pl-in-y envelope").rules


def test_constants_may_meet_their_limits():
    edge = setting(MINIMAX, "two-sided-pl", mu_g="6.5", mu_y=2, L_g="6.5", L_xx=2, L_xy=3, L_yy=2, v_xx=0)
    assert edge.validate() is edge


def test_every_constant_but_those_of_data_is_listed_once():
    entries = [entry for kind in CLASSES for name, entry in kind.assumptions.items() if name != "least-squares"]
    read = {name for entry in entries for name in (*entry.needs, *entry.takes, *entry.own)}
    assert sorted(CONSTANTS) == sorted({"n", *read, *BLOCKS, "v_xx", "v_xy", "v_yx", "v_yy"})
