"""Every named rule holds on real functions, and none could be made 10% stronger."""

import inspect
from fractions import Fraction
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lyapunov
from lyapunov import strategies
from lyapunov.classes import node_rules
from lyapunov.classes.catalogue import CLASSES as PROBLEM_CLASSES
from lyapunov.falsifier.dynamics.tables import GradientTable
from lyapunov.falsifier.errors import OutOfReach
from lyapunov.falsifier.problem_classes.catalogue import named_class

BLOCKS = {"mu_g": "1/2", "mu_y": "1/3", "L_g": 5, "L_xx": 2, "L_xy": "3/2", "L_yy": 4}
VARIANCES = {"v_xx": 1, "v_xy": 4, "v_yx": 9, "v_yy": "1/4"}
NOISE = {"sigma2": 1, "v_A": 2, "v_B": 3, "sigma2_y": 4, "v_A_y": "1/2", "v_B_y": 1}
MONOTONE = "strongly-convex-strongly-concave"
# The plain game has a large κ, so that its class holds the non-convex PL game.
CLASSES = {
    "pl": (["pl", "nonconvex-components"], {"L": 2, "L_f": 1, "mu": "1/200", "n": 7}),
    "convex": (["convex-components"], {"L": 3, "n": 5}),
    "strongly convex": (["strongly-convex-components"], {"L": 3, "L_f": 2, "mu": "1/4", "n": 4}),
    "strongly convex sum": (["strongly-convex", "nonconvex-components"], {"L": 1, "mu": "1/10", "n": 1001}),
    "noisy": (["pl", "variance"], {"L": 1, "mu": "1/200", "sigma2": 4, "v_A": 3}),
    "nonconvex, by importance": (["nonconvex", "nonconvex-components", "importance"], {"L": 2, "n": 3}),
    "composite": (["strongly-convex-components", "composite"], {"L": 2, "mu": "1/4", "n": 3}),
    "noisy composite": (["convex", "variance", "composite"], {"L": 2, "sigma2": 3}),
    "game by blocks": (["two-sided-pl", "nonconvex-components"], BLOCKS | VARIANCES | {"n": 6}),
    "plain game": (["two-sided-pl", "nonconvex-components"], {"L": 2, "mu": "1/500", "n": 3}),
    "noisy game": (["two-sided-pl", "variance"], BLOCKS | NOISE),
    "game that is PL in y": (["pl-in-y"], {"L": 2, "mu": "1/500"}),
    "monotone game": ([MONOTONE], {"L": 1, "mu": "1/100"}),
    "noisy game with no mu": (["convex-concave", "variance"], {"L": 2, "sigma2": 3}),
    "composite game": ([MONOTONE, "nonconvex-components", "composite"], {"L": 2, "mu": "1/4", "n": 3}),
}
SETTINGS = {name: named_class(*described) for name, described in CLASSES.items()}
# Each rule, in the first class that has it.
RULES = {
    (setting.problem_class.name, rule): name for name, setting in reversed(SETTINGS.items()) for rule in setting.rules
} | {("minimisation", "component-monotonicity"): "convex"}  # its larger side is zero if the curvatures are ±L


class AtProx:
    """A function whose h is known, as it is to a proof, through the result of one prox: prox(v) = v − step·s."""

    def __init__(self, f, block, point, step=Fraction(2, 3)):
        self._f, self._block = f, block
        self.result = f.proximal(block, point, step)
        self._subgradient = (point - self.result) / step

    def subgradient(self, point):
        assert point is self.result
        return self._subgradient

    def penalty_value(self, point):
        f, block = self._f, self._block
        return f.penalty_gap(point, block) + (point - f.centres["xy".index(block)]) @ f.optimal_subgradient(block)


def sides(rule, f, k, *points, fi=None):
    """For a table, `points` has one in block x, and the table holds three times its gradients there."""
    if "subgradient" in rule.name:
        f = AtProx(f, rule.blocks[0], points[1])
        points = points[0], f.result
    if rule.name in ("x-noise", "y-noise") and not (k.v_A or k.v_B):  # The gaps may be infinite, and weigh nothing.
        f = SimpleNamespace(one=1, grad_x=f.grad_x, grad_y=f.grad_y, primal_gap=lambda x: 0, dual_gap=lambda x, y: 0)
    if rule.blocks[0] == "t":
        empty = GradientTable(f, list(f.blocks)[-1], Fraction(1, 3))
        points = (
            empty.holding([3 * row.mean for row in empty.filled_at(points[0], *f.centres[1:]).rows], {}),
            *points[1:],
        )
    return rule.sides(f, k, *[fi] * rule.sampled, *points)


def test_the_classes_cover_every_rule():
    """The rule of the compressor is tested beside it, and those of the other assumptions here in tests/classes."""
    elsewhere = {"compression", "contraction", "noise-at-optimum", "interpolation", "strong-growth", "envelope"}
    assert set(RULES) == {
        (kind.name, rule.name)
        for kind in PROBLEM_CLASSES
        for name, entry in kind.assumptions.items()
        for rule in entry.rules
        if name not in elsewhere and name not in node_rules.ASSUMPTIONS
    }


@pytest.mark.parametrize("name", CLASSES)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data(), batch=st.sampled_from([1, 2, 3]))
def test_every_rule_of_a_class_holds_on_its_members(name, data, batch):
    assume, constants = CLASSES[name]
    f = data.draw(strategies.functions(*assume, **constants))
    pairs = {block: [data.draw(strategies.points(f, block)) for _ in range(2)] for block in f.blocks}
    for rule in SETTINGS[name].rules.values():
        blocks, size = rule.blocks.replace("t", "x"), 1 if "t" in rule.blocks else batch
        k = SETTINGS[name].namespace(size)
        points = [pairs[block][blocks[:i].count(block)] for i, block in enumerate(blocks)]
        try:
            found = [
                (p, sides(rule, f, k, *points, fi=fi)) for p, fi in (f.batches(size) if rule.sampled else [(1, None)])
            ]
        except OutOfReach:  # h is infinite at one of the points
            assert any(None in penalty for penalty in f.penalties)
            continue
        assert sum(p * smaller for p, (smaller, _) in found) <= sum(p * larger for p, (_, larger) in found), rule.name


def hunt_strengthened(rule_name, assume, constants, by, cases=300):
    setting = named_class(assume, constants)
    rule = setting.rules[rule_name]
    names = [block.replace("t", "x") + str(i) for i, block in enumerate(rule.blocks)]

    def stronger(f, fi=None, **points):
        smaller, larger = sides(rule, f, setting.namespace(), *(points[name] for name in names), fi=fi)
        return smaller, larger - abs(larger) * (1 - 1 / Fraction(by))

    arguments = ["f", *["fi"] * rule.sampled, *names]
    stronger.__signature__ = inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in arguments]
    )
    return lyapunov.falsify(stronger, assume=assume, cases=cases, **constants)


@pytest.mark.parametrize(("problem_class", "rule"), RULES)
def test_a_rule_made_a_tenth_stronger_is_refuted(problem_class, rule):
    assert hunt_strengthened(rule, *CLASSES[RULES[problem_class, rule]], by="1.1").status == "refuted"


@pytest.mark.parametrize("rule", ["gradient-bound", "pl"])
def test_a_rule_that_an_h_withdraws_is_false_with_one(rule):
    assume, constants = CLASSES["composite"]
    withdrawn, k = SETTINGS["strongly convex"].rules[rule], SETTINGS["composite"].namespace()
    assert rule not in SETTINGS["composite"].rules
    assert lyapunov.falsify(lambda f, x: withdrawn.sides(f, k, x), assume=assume, **constants).status == "refuted"


def test_pl_interpolation_is_false_with_an_h():
    assume, constants = CLASSES["composite"]
    withdrawn, k = SETTINGS["pl"].rules["pl-interpolation"], SETTINGS["composite"].namespace()
    assert withdrawn.name not in SETTINGS["composite"].rules
    found = lyapunov.falsify(lambda f, x1, x2: withdrawn.sides(f, k, x1, x2), assume=assume, **constants)
    assert found.status == "refuted"


@pytest.mark.parametrize(("mu", "by"), [("1/10", "1.05"), ("1/2", "1.2"), (1, "1.001")])
def test_pl_interpolation_holds_with_little_to_spare_up_to_mu_equal_to_the_smoothness_of_f(mu, by):
    described = ["pl"], {"L": 3, "L_f": 1, "mu": mu}
    assert hunt_strengthened("pl-interpolation", *described, by=1, cases=60).status == "not refuted"
    assert hunt_strengthened("pl-interpolation", *described, by=by).status == "refuted"


@pytest.mark.long
@pytest.mark.parametrize(("name", "rule"), [(name, rule) for name in CLASSES for rule in SETTINGS[name].rules])
def test_a_steered_search_breaks_no_rule(name, rule):
    assert hunt_strengthened(rule, *CLASSES[name], by=1).status == "not refuted"


@pytest.mark.parametrize("rule", ["primal-descent", "primal-height"])
def test_the_plain_smoothness_of_g_has_slack_at_a_small_condition_number(rule):
    # At κ = 2 the rule has L_g = 3, but g″ = a + b²/c with a² + b² ≤ 1 and c² + b² ≤ 1 is at most 2.
    game = ["two-sided-pl"], {"L": 1, "mu": "1/2"}
    assert hunt_strengthened(rule, *game, by="1.5", cases=60).status == "not refuted"
    assert hunt_strengthened(rule, *game, by="1.51").status == "refuted"
