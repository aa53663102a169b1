"""Every named rule holds on real functions, and none could be made 10% stronger."""

import inspect
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lyapunov
from lyapunov import strategies
from lyapunov.classes.minimax import MINIMAX
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.falsifier.problem_classes.catalogue import named_class

BLOCKS = {"mu_g": "1/2", "mu_y": "1/3", "L_g": 5, "L_xx": 2, "L_xy": "3/2", "L_yy": 4}
VARIANCES = {"v_xx": 1, "v_xy": 4, "v_yx": 9, "v_yy": "1/4"}
NOISE = {"sigma2": 1, "v_A": 2, "v_B": 3, "sigma2_y": 4, "v_A_y": "1/2", "v_B_y": 1}
# The plain game has a large κ, so that its class holds the non-convex PL game.
CLASSES = {
    "pl": (["pl", "nonconvex-components"], {"L": 2, "L_f": 1, "mu": "1/200", "n": 7}),
    "convex": (["convex-components"], {"L": 3, "n": 5}),
    "strongly convex": (["strongly-convex-components"], {"L": 3, "L_f": 2, "mu": "1/4", "n": 4}),
    "strongly convex sum": (["strongly-convex", "nonconvex-components"], {"L": 1, "mu": "1/10", "n": 1001}),
    "noisy": (["pl", "variance"], {"L": 1, "mu": "1/200", "sigma2": 4, "v_A": 3}),
    "game by blocks": (["two-sided-pl", "nonconvex-components"], BLOCKS | VARIANCES | {"n": 6}),
    "plain game": (["two-sided-pl", "nonconvex-components"], {"L": 2, "mu": "1/500", "n": 3}),
    "noisy game": (["two-sided-pl", "variance"], BLOCKS | NOISE),
    "monotone game": (["strongly-convex-strongly-concave"], {"L": 1, "mu": "1/100"}),
}
SETTINGS = {name: named_class(*described) for name, described in CLASSES.items()}


def rules_of_points(setting):
    return {name: rule for name, rule in setting.rules.items() if "t" not in rule.blocks}


# Each rule, in the first class that has it.
RULES = {
    (setting.problem_class == MINIMAX, rule): name
    for name, setting in reversed(SETTINGS.items())
    for rule in rules_of_points(setting)
}


TESTED_APART = {
    (False, "table-spread"),
    (True, "table-spread"),
    (False, "subgradient"),
    (True, "subgradient"),
    (True, "y-subgradient"),
}


def test_the_classes_cover_every_rule():
    catalogues = {False: MINIMISATION, True: MINIMAX}
    assert set(RULES) | TESTED_APART == {
        (m, r.name) for m in catalogues for entry in catalogues[m].assumptions.values() for r in entry.rules
    }


@pytest.mark.parametrize("name", CLASSES)
@given(data=st.data(), batch=st.sampled_from([1, 2, 3]))
def test_every_rule_of_a_class_holds_on_its_members(name, data, batch):
    assume, constants = CLASSES[name]
    f, k = data.draw(strategies.functions(*assume, **constants)), SETTINGS[name].namespace(batch)
    pairs = {block: [data.draw(strategies.points(f, block)) for _ in range(2)] for block in "xy"[: len(f.blocks)]}
    for rule in rules_of_points(SETTINGS[name]).values():
        points = [pairs[block][rule.blocks[:i].count(block)] for i, block in enumerate(rule.blocks)]
        draws = [(p, [fi]) for p, fi in f.batches(batch)] if rule.sampled else [(1, [])]
        sides = [(p, rule.sides(f, k, *fi, *points)) for p, fi in draws]
        assert sum(p * smaller for p, (smaller, _) in sides) <= sum(p * larger for p, (_, larger) in sides), rule.name


def hunt_strengthened(rule_name, assume, constants, by, cases=300):
    setting = named_class(assume, constants)
    rule = setting.rules[rule_name]

    def stronger(f, **arguments):
        smaller, larger = rule.sides(f, setting.namespace(), **arguments)
        return smaller, larger - abs(larger) * (1 - 1 / Fraction(by))

    signature = inspect.signature(rule.sides)
    stronger.__signature__ = signature.replace(parameters=[p for p in signature.parameters.values() if p.name != "k"])
    return lyapunov.falsify(stronger, assume=assume, cases=cases, **constants)


@pytest.mark.parametrize(("minimax", "rule"), RULES)
def test_a_rule_made_a_tenth_stronger_is_refuted(minimax, rule):
    assert hunt_strengthened(rule, *CLASSES[RULES[minimax, rule]], by="1.1").status == "refuted"


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "rule"), [(name, rule) for name in CLASSES for rule in rules_of_points(SETTINGS[name])]
)
def test_a_steered_search_breaks_no_rule(name, rule):
    assert hunt_strengthened(rule, *CLASSES[name], by=1).status == "not refuted"


@pytest.mark.parametrize("rule", ["primal-descent", "primal-height"])
def test_the_plain_smoothness_of_g_has_slack_at_a_small_condition_number(rule):
    # At κ = 2 the rule has L_g = 3, but g″ = a + b²/c with a² + b² ≤ 1 and c² + b² ≤ 1 is at most 2.
    game = ["two-sided-pl"], {"L": 1, "mu": "1/2"}
    assert hunt_strengthened(rule, *game, by="1.5", cases=60).status == "not refuted"
    assert hunt_strengthened(rule, *game, by="1.51").status == "refuted"
