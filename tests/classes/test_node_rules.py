"""Each rule about nodes and what they draw holds on real ones, and none could be made 1% stronger.

Every expectation is a sum over all outcomes.
"""

from fractions import Fraction as F
from functools import cache, partial
from itertools import combinations, product
from math import prod
from types import SimpleNamespace

import numpy as np
import pytest

from lyapunov.classes import node_rules
from lyapunov.classes.minimax import MINIMAX
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.classes.setting import Setting
from lyapunov.language.oracle import AT_EACH_NODE, COMPRESSOR, CONTRACTOR, MASKS, NODE_NOISE

L, MU, SIGMA2, D = 2, F(1, 2), 3, 3
CURVATURES = {"strongly-convex-components": float(MU), "convex-components": 0, "nonconvex-components": -L}
ROUNDING = 1e-9


class Family(np.ndarray):
    """A row for each node. A vector that all share is a family of equal rows."""

    def __matmul__(self, other):
        return np.vdot(self, other) / len(self)


def family(rows):
    return np.array(rows, dtype=float).view(Family)


def mean(x, chosen=None):
    rows = np.asarray(x)
    return family([(rows if chosen is None else rows[list(chosen)]).mean(0)] * len(x))


def constants(*names, batch=1, **given):
    """Those that the setting hands to its rules."""
    given |= {"L": L} | ({"mu": MU} if "strongly-convex-components" in names else {})
    setting = Setting(MINIMISATION, ("smooth", *names), {name: F(c) for name, c in given.items()}).validate()
    return SimpleNamespace(**{name: float(c) for name, c in vars(setting.namespace(batch)).items()})


class Nodes:
    """Each f_i is piecewise quadratic along axes of its own. ∇f(x*) is not zero, as it need not be beside an h."""

    one, mean = 1, staticmethod(mean)

    def __init__(self, rng, n, least=0, variance=SIGMA2):
        self._axes, self._kinks = np.linalg.qr(rng.normal(size=(n, D, D)))[0], rng.normal(size=(n, D))
        self._below = rng.choice([least, L], size=(n, D))
        self._above = self._below if rng.random() < 0.5 else rng.uniform(least, L, size=(n, D))
        self.optima, self._tilt = (mean(rng.normal(size=(n, D))),), 0
        spread = family(rng.normal(size=(n, D)))
        spread -= mean(spread)
        spread *= np.sqrt(variance / (spread @ spread)) if n > 1 else 0
        self._tilt = spread + rng.normal(size=D) - self.grads(self.optima[0])

    def _along_axes(self, x):
        t = np.einsum("ijk,ik->ij", self._axes, x) - self._kinks
        return t, t * np.where(t < 0, self._below, self._above)

    def grads(self, x):
        return family(np.einsum("ijk,ij->ik", self._axes, self._along_axes(x)[1])) + self._tilt

    def grad(self, x):
        assert np.allclose(x, mean(x))
        return mean(self.grads(x))

    def node_value(self, x):
        t, slope = self._along_axes(x)
        return family(t) @ slope / 2 + self._tilt @ x


# A draw is a list of outcomes, each after its probability.


def uniform(outcomes):
    outcomes = list(outcomes)
    return [(1 / len(outcomes), outcome) for outcome in outcomes]


def independent(draws):
    return [(prod(p for p, _ in joint), [outcome for _, outcome in joint]) for joint in product(*draws)]


def subsets(size, kept):
    return uniform(np.isin(range(size), chosen) * 1.0 for chosen in combinations(range(size), kept))


def coins(size, share):
    return [(p, np.array(kept)) for p, kept in independent([[(share, 1.0), (1 - share, 0.0)]] * size)]


def scaling(draw, by=1):
    return [(p, partial(np.multiply, kept * by)) for p, kept in draw]


def top(k):
    return [(1, lambda v: v * (np.argsort(np.argsort(-abs(v))) < k))]


def applying(operator, draw):
    """The draw as a rule sees it. Each outcome has a map for each node."""

    def apply(maps, asked, block, at):
        assert (asked, block) == (operator, "x")
        return family([own(row) for own, row in zip(maps, np.asarray(at[0]), strict=True)])

    return [(p, SimpleNamespace(apply=partial(apply, maps))) for p, maps in draw]


def points(rng, n):
    """Two families, whose means are not small beside their deviations."""
    return [family(rng.normal(size=(n, D)) + rng.normal(size=D)) for _ in range(2)]


# Each of these yields cases of its assumption: f, k, the draw, and points.


def functions(rng, *names, variance=SIGMA2, **given):
    for (components, least), n, _ in product(CURVATURES.items(), (1, 2, 5), range(4)):
        k = constants(components, *names, **given)
        yield Nodes(rng, n, least, variance), k, [], points(rng, n)


def nodes(rng):
    return functions(rng, "nodes", "noise-at-optimum", sigma2=SIGMA2)


def interpolating_nodes(rng):
    return functions(rng, "nodes", "interpolation", variance=0)


def mini_batches(f, n, batch):
    def grad(drawn, x):
        return mean(f.grads(x), drawn)

    return uniform(SimpleNamespace(grad=partial(grad, drawn)) for drawn in product(range(n), repeat=batch))


def noise_at_optimum(rng, variance=SIGMA2, name="noise-at-optimum"):
    given = {"sigma2": SIGMA2} if name == "noise-at-optimum" else {}
    for n, batch in product((2, 4), (1, 2, 3)):
        f = Nodes(rng, n, variance=variance)
        yield f, constants(name, batch=batch, **given), mini_batches(f, n, batch), []


def strong_growth(rng):
    """Components that are multiples of one function, and ones that each read one coordinate."""
    for batch, weights in product((1, 2, 3), ([[0], [1], [2]], [[-1], [-1], [5]], D * np.eye(D))):
        one, weights = Nodes(rng, 1), np.array(weights)
        f = SimpleNamespace(grad=lambda x, one=one: family([one.grads(x[:1])[0]] * D))
        f.grads = lambda x, f=f, weights=weights: f.grad(x) * weights
        k = constants("strong-growth", strong_growth=F(int((weights[:, 0] ** 2).sum()), D), batch=batch)
        yield f, k, mini_batches(f, D, batch), [mean(points(rng, D)[0])]


# Unbiased ones with their ω, and contractive ones with their α.
COMPRESSORS = [(F(D, k) - 1, scaling(subsets(D, k), D / k)) for k in (1, 2)] + [(3, scaling(coins(D, 1 / 4), 4))]
CONTRACTORS = [(F(k, D), draw) for k in (1, 2) for draw in (top(k), scaling(subsets(D, k)))]
CONTRACTORS += [(F(3, 4), scaling([(1, 1.0)], by)) for by in (1 / 2, 3 / 2)]


def node_compression(rng, together=False):
    for (omega, own), n in product(COMPRESSORS, (1, 2, 3)):
        draw = [(p, [each] * n) for p, each in own] if together else independent([own] * n)
        k = constants("node-compression", n=n, omega=omega)
        yield Nodes(rng, n), k, applying(AT_EACH_NODE[COMPRESSOR], draw), points(rng, n)


def node_contraction(rng):
    for (alpha, own), n in product(CONTRACTORS, (1, 3)):
        k = constants("node-contraction", contraction=alpha)
        yield Nodes(rng, n), k, applying(AT_EACH_NODE[CONTRACTOR], independent([own] * n)), points(rng, n)


def contraction(rng):
    for (alpha, own), batch in product(CONTRACTORS, (1, 4)):
        k = constants("contraction", contraction=alpha, batch=batch)
        yield None, k, applying(CONTRACTOR, independent([own])), points(rng, 1)


def node_noise(rng):
    """It is skewed, and differs from node to node."""

    def own(variance):
        way, p = rng.normal(size=D), rng.uniform(0.1, 0.9)
        way *= np.sqrt(variance / (p * (1 - p))) / np.linalg.norm(way)
        return [(p, partial(np.add, (1 - p) * way)), (1 - p, partial(np.add, -p * way))]

    for n, least in product((1, 2, 4), (0, SIGMA2)):
        draw = independent([own(rng.uniform(least, SIGMA2)) for _ in range(n)])
        yield Nodes(rng, n), constants("node-noise", n=n, sigma2=SIGMA2), applying(NODE_NOISE, draw), points(rng, n)


def masks(rng, kind, called=None):
    def masked(kept, operator, x, share):
        return x * (kept if kind == "coordinates" else kept[:, None])

    for n in (1, 2, 3, 5):
        size = D if kind == "coordinates" else n
        exact = [(b / size, subsets(size, b)) for b in range(1, size + 1)]
        tossed = [(share, coins(size, share)) for share in (0.2, 0.5, 1)]
        for share, draw in {"nodes": exact, "coins": tossed, "coordinates": exact + tossed}[kind]:
            f = SimpleNamespace(mean=mean, mask_of=lambda fi, share=share: (MASKS[called or kind], share))
            draw = [(p, SimpleNamespace(masked=partial(masked, kept))) for p, kept in draw]
            yield f, constants("node-masks", n=n), draw, points(rng, n)


def gossip(rng):
    """Rings and stars, with λ as it is and overstated. A ring of four that keeps 1/5 has the eigenvalue −3/5."""
    for n, shape, spare in product((3, 4, 6), ("ring", "star"), (0, 0.1)):
        edges = np.roll(np.eye(n), 1, axis=0) * 0.4 if shape == "ring" else np.outer(np.eye(n)[0], np.ones(n)) / n
        edges = edges + edges.T
        W, centring = np.eye(n) + edges - np.diag(edges.sum(1)), np.eye(n) - 1 / n
        values, axes = np.linalg.eigh(centring @ W)
        k = constants("gossip", mixing=abs(values).max() + spare)
        defect = axes * np.sqrt(np.maximum(k.mixing**2 - values**2, 0)) @ axes.T @ centring
        mix, gossip_defect = (lambda x, M=M: family(M @ np.asarray(x)) for M in (W, defect))
        yield SimpleNamespace(mean=mean, mix=mix, gossip_defect=gossip_defect), k, [], points(rng, n)


# For each assumption, its kinds of case. Each kind must show on its own that a rule is sharp.
KINDS = {
    "noise-at-optimum": {"samples": noise_at_optimum},
    "strong-growth": {"samples": strong_growth},
    "contraction": {"one vector": contraction},
    "nodes": {"functions": nodes},
    "node-compression": {"compressors": node_compression},
    "node-contraction": {"compressors": node_contraction},
    "node-noise": {"noise": node_noise},
    "node-masks": {kind: partial(masks, kind=kind) for kind in ("nodes", "coins")},
    "coordinate-masks": {"coordinates": partial(masks, kind="coordinates")},
    "gossip": {"graphs": gossip},
}
RULES = {rule.name: rule for name in KINDS for rule in MINIMISATION.assumptions[name].rules}
# Both sides of nodes-interpolate are zero, so it has a test of its own.
TESTED = [
    pytest.param(rule, cases, id=f"{rule.name} on {kind}")
    for name, kinds in KINDS.items()
    for rule in MINIMISATION.assumptions[name].rules
    for kind, cases in kinds.items()
    if rule.name != "nodes-interpolate"
]
IDENTITIES = [case for case in TESTED if f"{case.values[0].name.removesuffix('-reversed')}-reversed" in RULES]


@cache
def expected_sides(rule, cases):
    """The smaller side in each case, and the larger."""

    def sides(f, k, draw, at):
        at = at[: len(rule.blocks)]
        return sum(p * np.array(rule.sides(f, k, fi, *at)) for p, fi in draw) if rule.sampled else rule.sides(f, k, *at)

    return np.array([sides(*case) for case in cases(np.random.default_rng(0))]).T


def holds(smaller, larger):
    return all(smaller <= larger + ROUNDING)


def test_every_assumption_about_nodes_has_cases():
    assert node_rules.ASSUMPTIONS.keys() <= KINDS.keys()


@pytest.mark.parametrize(("rule", "cases"), TESTED)
def test_a_rule_holds_and_is_false_if_made_a_hundredth_stronger(rule, cases):
    smaller, larger = expected_sides(rule, cases)
    assert holds(smaller, larger)
    assert not holds(smaller, larger - abs(larger) / 100)


@pytest.mark.parametrize(("rule", "cases"), IDENTITIES)
def test_a_rule_that_is_used_both_ways_is_an_identity(rule, cases):
    smaller, larger = expected_sides(rule, cases)
    assert smaller == pytest.approx(larger, abs=ROUNDING)
    assert smaller != pytest.approx(1.001 * larger, abs=ROUNDING)


def test_the_rules_of_interpolation_hold_with_it_and_fail_with_a_little_noise():
    of_nodes, (of_samples,) = RULES["nodes-interpolate"], MINIMISATION.assumptions["interpolation"].rules
    assert holds(*expected_sides(of_nodes, interpolating_nodes))
    assert not holds(*expected_sides(of_nodes, lambda rng: functions(rng, "nodes", "interpolation", variance=1e-6)))
    assert holds(*expected_sides(of_samples, partial(noise_at_optimum, name="interpolation", variance=0)))
    assert not holds(*expected_sides(of_samples, partial(noise_at_optimum, name="interpolation", variance=1e-6)))


def test_compressors_that_share_a_draw_keep_their_variance_but_do_not_average_it():
    together = partial(node_compression, together=True)
    assert holds(*expected_sides(RULES["node-compression"], together))
    assert not holds(*expected_sides(RULES["independent-compression"], together))


@pytest.mark.parametrize(("kind", "called"), [(kind, called) for kind in MASKS for called in MASKS if kind != called])
def test_the_mean_of_one_kind_of_mask_does_not_obey_the_rule_of_another(kind, called):
    smaller, larger = expected_sides(RULES["mask-mean"], partial(masks, kind=kind, called=called))
    assert smaller != pytest.approx(larger, rel=0.01, abs=ROUNDING)


class Table:
    """Any entries, beside the gradients of the components at the point in question. A draw is a set of rows."""

    def __init__(self, entries, gradients):
        self._entries, self._gradients = entries, gradients

    def __getitem__(self, fi):
        return mean(self._entries, fi)

    def mean(self):
        return mean(self._entries)

    def entry_at(self, fi, *at):
        return mean(self._gradients, fi)

    def spread(self, *at):
        return (self._entries - self._gradients) @ (self._entries - self._gradients)


@pytest.mark.parametrize("problem_class", [MINIMISATION, MINIMAX], ids=lambda kind: kind.name)
@pytest.mark.parametrize(("n", "b"), [(2, 1), (3, 2), (5, 1), (5, 2), (5, 4)])
def test_a_mini_batch_of_distinct_entries_gives_the_spread_of_a_table(problem_class, n, b):
    rule = Setting(problem_class, ("nonconvex-components",), {}).rules["table-spread"]
    table, at = Table(*points(np.random.default_rng(n), n)), [None] * len(problem_class.blocks)

    def sides(averaging):
        k = SimpleNamespace(batch=averaging)
        return np.mean([rule.sides(range(n), k, fi, table, *at) for fi in combinations(range(n), b)], axis=0)

    smaller, larger = sides(b * (n - 1) / (n - b))
    assert smaller == pytest.approx(larger)
    smaller, larger = sides(1.01 * b * (n - 1) / (n - b))
    assert smaller > larger + ROUNDING
