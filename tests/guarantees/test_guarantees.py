"""Each guarantee accepts a proof worked by hand at exactly its textbook rate, and nothing better."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction as F

import pytest
from traces import everything, plain, same

from lyapunov import (
    Certificate,
    Epochs,
    Estimate,
    GrowingEpochs,
    InputError,
    Point,
    Rejected,
    Snapshot,
    Step,
    method,
    verify,
)
from lyapunov.checker.check import check
from lyapunov.checker.reading import FORMAT
from lyapunov.classes.catalogue import class_of
from lyapunov.classes.rules import Fact
from lyapunov.classes.setting import Setting
from lyapunov.guarantees.catalogue import AVERAGED as AVERAGED_ROW
from lyapunov.guarantees.catalogue import (
    CONSTANT_NOISE,
    DIMINISHING,
    GROWING,
    MEAN_OVER_EPOCHS,
    MEAN_OVER_STEPS,
    NOISY_EPOCHS,
    PER_EPOCH,
    PER_RESTART,
    PER_STEP,
    RESTARTABLE,
    guarantees_of,
)
from lyapunov.guarantees.claim import Claim
from lyapunov.guarantees.obligations import Obligation, piecewise_linear
from lyapunov.kernel.algebra import combine, squared
from lyapunov.kernel.domains import T
from lyapunov.methods.registry import built_in
from lyapunov.proofs.searched import Searched

TINY = F(1, 10**30)
DISTANCE = "|x-x*|^2"
TENTH = {"L": F(1), "mu": F(1, 10)}


def mean(row, start, iterates, noisy):
    return replace(row, start=start, iterates=iterates, noisy=noisy)


def fractions(numbers):
    return {name: F(value) for name, value in numbers.items()}


def claim_of(name, assume, constants, parameters, guarantee, weights=None, multipliers=None, quantity="gap", **bounds):
    defined = built_in(name) if isinstance(name, str) else name
    setting = Setting(class_of(defined), ("smooth", *assume), constants)
    exact = {
        Obligation.read(name): {Fact.read(fact): F(m) for fact, m in facts.items()}
        for name, facts in (multipliers or {}).items()
    }
    proof = Searched((0,), (fractions(weights or {}),), exact)
    return Claim(defined, setting, parameters, guarantee, proof, quantity, fractions(bounds))


def with_bounds(claim, **bounds):
    return replace(claim, bounds={**claim.bounds, **bounds})


PROXIMAL = claim_of(
    "gd", ["strongly-convex", "composite"], TENTH, {"eta": F(1)}, PER_STEP, {DISTANCE: 1},
    {"step": {"interpolation(x,x*)": 1, "interpolation(x*,x)": 1, "subgradient(x*,x+)": 2}},
    "distance", gamma="0.19", factor="0.81", lower=1,
)  # fmt: skip
OTHER_PROX_ON_ARRAYS = method(x=Point(), eta=Step())(
    lambda f, x, eta: {"x": f.prox(x - eta * f.grad(x), eta * (1 + ("[" in str(x))))}
)
NONCONVEX = claim_of(
    "gd", ["nonconvex"], {"L": F(1)}, {"eta": F(1)}, mean(MEAN_OVER_STEPS, "gap", "old", False), {"gap(x)": 2},
    {"step": {"descent(x+,x)": 2}}, "gradient", constant=2,
)  # fmt: skip
CONVEX = claim_of(
    "gd", ["convex"], {"L": F(1)}, {"eta": F(1)}, mean(MEAN_OVER_STEPS, "distance", "new", False), {DISTANCE: F(1, 2)},
    {"step": {"descent(x+,x)": 1, "convexity(x*,x)": 1}}, constant="1/2",
)  # fmt: skip
# Johnson and Zhang's proof: with w = 1/(2η(1 − 2Lη)), w·‖x − x*‖² falls by Δ(x) − Δ(x̃)/4.
W, NOISE = F(25, 4), {f"component-interpolation[i]({x},x*)": F(1, 8) for x in ("x", "x_snap")}
AVERAGED = claim_of(
    "svrg-averaged", ["strongly-convex", "convex-components"], {"L": F(1), "mu": F(1, 100), "n": 1000},
    {"eta": F(1, 10), "N": 5000, "batch": 1}, AVERAGED_ROW, {DISTANCE: W, "gap(x)": -1},
    {"step": NOISE | {"convexity(x*,x)": W / 5}, "bound": {"descent(x,x*)": 1},
     "start": {"interpolation(x,x*)": W / F(99, 10000)}},
    gamma="0.5002", factor="0.4998", theta="1/4",
)  # fmt: skip


@pytest.mark.parametrize(
    ("claim", "name", "change"),
    [
        (PROXIMAL, "gamma", TINY),
        (PROXIMAL, "lower", TINY),
        (PROXIMAL, "factor", -TINY),
        (NONCONVEX, "constant", -TINY),
        (CONVEX, "constant", -TINY),
        (AVERAGED, "gamma", TINY),
        (AVERAGED, "theta", TINY),
        (AVERAGED, "theta", -TINY),
        (AVERAGED, "factor", -TINY),
    ],
)
def test_a_textbook_proof_is_accepted_and_is_tight(claim, name, change):
    document = Certificate(claim).to_json()
    assert document["format"] == FORMAT and verify(document).to_json() == document
    with pytest.raises(Rejected):
        check(with_bounds(claim, **{name: claim.bounds[name] + change}))


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (with_bounds(PROXIMAL, gamma=F(0), factor=F(1)), "between 0 and 1"),
        (with_bounds(PROXIMAL, gamma=F(1)), "between 0 and 1"),
        (with_bounds(PROXIMAL, factor=F(1)), "not shown to shrink"),
        (with_bounds(PROXIMAL, lower=F(0)), "lower bound"),
        (with_bounds(NONCONVEX, constant=F(0)), "constant must be positive"),
        (replace(PROXIMAL, quantity="gap"), "bound"),
        (replace(NONCONVEX, guarantee=mean(MEAN_OVER_STEPS, "gap", "new", False)), "step"),
        (replace(PROXIMAL, proof=Searched((0,), ({"wish(x)": 1},))), "not a term"),
    ],
)
def test_a_claim_that_says_more_is_rejected(claim, cause):
    with pytest.raises(Rejected, match=cause):
        check(claim)


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (replace(PROXIMAL, guarantee=CONSTANT_NOISE), "no such guarantee"),
        (replace(CONVEX, guarantee=mean(MEAN_OVER_STEPS, "distance", "new", True)), "no such guarantee"),
        (replace(PROXIMAL, quantity="gradient"), "need not vanish"),
        (replace(AVERAGED, quantity="distance"), "must be gap"),
        (with_bounds(PROXIMAL, noise=F(1)), "exact fields of the guarantee"),
        (with_bounds(CONVEX, factor=F(1, 2)), "exact fields of the guarantee"),
        (with_bounds(CONVEX, upper=F(1)), "exact fields of the guarantee"),
        (replace(PROXIMAL, parameters={}), "exact fields of the parameters"),
        (replace(PROXIMAL, parameters={"eta": F(0)}), "positive"),
        (replace(PROXIMAL, method=method(x=Point(), eta=Step())(lambda f, x, eta: {})), "never calls f.prox"),
        (replace(PROXIMAL, method=OTHER_PROX_ON_ARRAYS), "on arrays"),
        (replace(PROXIMAL, proof=Searched((0,), ({f"t{i}": 1 for i in range(401)},))), "more than 400 terms"),
    ],
)
def test_a_claim_of_the_wrong_shape_is_bad_input(claim, cause):
    with pytest.raises(InputError, match=cause):
        check(claim)


def test_each_loop_has_its_guarantees():
    found = {}
    for name, assume in [
        ("gd", "pl"), ("gd", "pl variance"), ("svrg", "pl"), ("vr-agda", "two-sided-pl"), ("svrg++", "convex"),
        ("svrg-averaged", "pl"), ("gd", "convex variance"), ("svrg", "nonconvex"), ("svrg", "pl variance"),
    ]:  # fmt: skip
        defined = built_in(name)
        every = guarantees_of(defined, Setting(class_of(defined), tuple(assume.split()), {}))
        found[name, assume] = tuple(guarantee for guarantee in every if not guarantee.follows_a_run)
    assert list(found.values()) == [
        (PER_STEP,), (CONSTANT_NOISE, DIMINISHING), (PER_EPOCH,), (RESTARTABLE, PER_RESTART), (GROWING,),
        (AVERAGED_ROW,), tuple(mean(MEAN_OVER_STEPS, "distance", which, True) for which in ("new", "old")),
        tuple(mean(MEAN_OVER_EPOCHS, "gap", which, False) for which in ("new", "old")), (NOISY_EPOCHS, PER_EPOCH),
    ]  # fmt: skip
    with pytest.raises(InputError, match="only with a μ"):
        guarantees_of(built_in("svrg-averaged"), CONVEX.setting)


@method(loop=Epochs(restart=True), x=Point(), w=Snapshot("x"), eta=Step())
def stale(f, x, w, eta):
    return {"x": x - eta * f.grad(w)}


BOUNDS = {"gamma": F(1, 7), "lower": F(2, 9), "noise": F(3, 11), "theta": F(5, 13), "constant": F(17, 3)}
KNOTS, GAP_WEIGHTS, LAG_WEIGHTS = (0, 3, 8), [2, 5, 20], [9, 6, 1]


def obligations_of(claim, knots, weights, bounds=BOUNDS):
    schedule = claim.schedule(knots, weights)
    return {str(key): combine(parts) for key, parts in claim.obligations(bounds, schedule).items()}


def assert_same(found, expected):
    assert list(found) == list(expected)
    assert [name for name in found if (found[name] - expected[name]).terms] == []


@pytest.mark.parametrize(
    "guarantee",
    [
        PER_EPOCH,
        RESTARTABLE,
        PER_RESTART,
        mean(MEAN_OVER_EPOCHS, "gap", "old", True),
        mean(MEAN_OVER_EPOCHS, "distance", "new", True),
    ],
)
def test_the_obligations_of_an_epoch_are_those_of_its_theorem(guarantee):
    weights = [{"gap(x)": a, "|w-x|^2": c} for a, c in zip(GAP_WEIGHTS, LAG_WEIGHTS, strict=True)]
    claim = claim_of(stale, ["pl"], TENTH, {"eta": F(1, 3), "N": 8}, guarantee)
    claim = replace(claim, proof=Searched(KNOTS, tuple(weights)))
    f, (x, w, new) = claim.trace.f, (claim.trace.points[name] for name in ("x", "w", "x+"))
    a, c = [2, 3, 4, 5, 8, 11, 14, 17, 20], [9, 8, 7, 6, 5, 4, 3, 2, 1]
    assert [claim.weights(k) for k in range(9)] == [{"gap(x)": a[k], "|w-x|^2": c[k]} for k in range(9)]

    assert claim.weights() == weights[0] and PROXIMAL.weights(5) == {DISTANCE: 1}

    def R(k, at=x):
        return f.gap(at) * a[k] + squared(w - at) * c[k]

    V, steps = f.gap(x) * 2, (0, 2, 3, 7)
    if guarantee.iterates:
        measured, start = (f.gap(new), squared(x - f.optimum)) if guarantee.iterates == "new" else (f.gap(x), f.gap(x))
        expected = {f"step {k}": R(k) - R(k + 1, new) - measured + f.one * BOUNDS["noise"] for k in steps}
        expected |= {f"bound {k}": R(k) for k in KNOTS}
        expected |= {"handover 8": R(8) - V, "start": start * BOUNDS["constant"] - V}
    else:
        expected = {f"step {k}": R(k) * (1 - BOUNDS["gamma"]) - R(k + 1, new) for k in steps}
        expected |= {f"bound {k}": R(k) - f.gap(x) * BOUNDS["lower"] for k in KNOTS}
        expected |= {f"handover {k}": R(k) - V for k in (KNOTS if guarantee in (RESTARTABLE, PER_RESTART) else [8])}
    assert_same(obligations_of(claim, KNOTS, weights), expected)


@pytest.mark.parametrize(("guarantee", "t"), [(PER_STEP, 1), (CONSTANT_NOISE, 1), (DIMINISHING, T)])
def test_the_obligations_of_a_step_are_those_of_their_theorem(guarantee, t):
    claim = claim_of("gd", ["pl", "variance"], TENTH | {"sigma2": 1}, {"eta": F(1, 3)}, guarantee, {"gap(x)": 5})
    f, x = claim.trace.f, claim.trace.points["x"]
    new = x - f.grad(x) * (t * F(1, 3))
    bounds = {name: BOUNDS[name] for name in ("gamma", *guarantee.searched)}
    step = f.gap(x) * (5 * (1 - BOUNDS["gamma"] * t)) - f.gap(new) * 5 + f.one * (bounds.get("noise", 0) * t * t)
    assert_same(
        obligations_of(claim, (0,), [{"gap(x)": 5}], bounds), {"step": step, "bound": f.gap(x) * (5 - BOUNDS["lower"])}
    )
    scaled = Fact.read("t(1-t) pl(x)")
    assert (scaled in claim.facts) == (t is T)
    if t is T:
        assert not (claim.facts[scaled] - claim.facts[Fact("pl", ("x",))] * (T - T * T)).terms
        assert Fact.read("-t pl(x)") not in claim.facts


def test_an_epoch_hands_over_what_it_does_not_renew():
    weights = [{"gap(old)": 2, "|m|^2": 3, "|w-x|^2": 5}] * 2
    claim = claim_of(everything, ["pl"], TENTH, {"eta": F(1, 3), "N": 8}, PER_EPOCH, weights[0])
    x, old, w = (claim.trace.points[name] for name in ("x", "old", "w"))
    handover = obligations_of(claim, (0, 8), weights)["handover 8"]
    assert same(handover, 5 * squared(w - x) - 5 * squared(old - x))


def test_the_potential_of_growing_epochs_may_hold_any_state_but_the_snapshot():
    declared = method(loop=GrowingEpochs(), x=Point(), old=Point(), w=Snapshot("x"))(lambda f, x, old, w: {"old": x})

    def obligations_with(*terms):
        weights = dict.fromkeys(terms, 1)
        return obligations_of(
            claim_of(declared, ["convex"], {"L": 1}, {"growth": 2}, GROWING, weights), (0,), [weights]
        )

    assert list(obligations_with("|old-x|^2")) == ["step", "bound"]
    for terms in (("gap(w)", DISTANCE), (DISTANCE, "gap(w)")):
        with pytest.raises(Rejected, match="must not depend on the snapshot"):
            obligations_with(*terms)


@pytest.mark.parametrize("terms", [("gap(x')", "gap(x)"), ("gap(x)", "gap(x')")])
def test_one_term_that_moves_with_diminishing_steps_is_too_many(terms):
    """The point x' is x itself while the estimate is fresh."""
    ahead = method(x=Point(), g=Estimate(), eta=Step())(lambda f, x, g, eta: {"g": f.grad(x - eta * (g - f.grad(x)))})
    weights = dict.fromkeys(terms, 1)
    claim = claim_of(ahead, ["pl", "variance"], TENTH | {"sigma2": 1}, {"eta": F(1, 3)}, DIMINISHING, weights)
    with pytest.raises(Rejected, match="same at every scale"):
        obligations_of(claim, (0,), [weights])


@pytest.mark.parametrize("term", ["gap(x')", "|x'-x|^2", "<x-x*,grad(x')>"])
def test_a_potential_may_not_move_with_diminishing_steps(term):
    ahead = method(x=Point(), eta=Step())(lambda f, x, eta: {"x": x - eta * f.grad(x - eta * f.grad(x))})
    claim = claim_of(ahead, ["pl", "variance"], TENTH | {"sigma2": 1}, {"eta": F(1, 3)}, DIMINISHING, {term: 1})
    assert obligations_of(replace(claim, guarantee=CONSTANT_NOISE), (0,), [{term: 1}])
    with pytest.raises(Rejected, match="same at every scale"):
        obligations_of(claim, (0,), [{term: 1}])


@pytest.mark.parametrize("guarantee", [GROWING, AVERAGED_ROW, mean(MEAN_OVER_STEPS, "distance", "new", False)])
def test_the_obligations_of_a_mean_are_those_of_its_theorem(guarantee):
    claim = claim_of("svrg++", ["convex"], {"L": 1}, {"eta": F(1, 3), "N": 8}, guarantee, {DISTANCE: 5})
    f, (x, snapshot, new) = claim.trace.f, (claim.trace.points[name] for name in ("x", "x_snap", "x+"))
    P = squared(x - f.optimum) * 5
    expected = {"step": P - squared(new - f.optimum) * 5 - f.gap(new), "bound": P}
    if guarantee.iterates:
        expected["start"] = squared(x - f.optimum) * BOUNDS["constant"] - P
    else:
        expected["step"] += f.gap(snapshot) * BOUNDS["theta"]
    if guarantee == AVERAGED_ROW:
        expected["start"] = f.gap(x) * (8 * (1 - BOUNDS["gamma"] - BOUNDS["theta"])) - P
    quiet = {name: value for name, value in BOUNDS.items() if name != "noise"}
    assert_same(obligations_of(claim, (0,), [{DISTANCE: 5}], quiet), expected)


def test_a_factor_follows_from_the_rate_over_its_whole_period():
    def factors(guarantee, parameters, **bounds):
        claim = claim_of(stale, ["pl"], TENTH, parameters, guarantee, **bounds)
        return lambda factor: (follows(claim, factor), follows(claim, factor - TINY))

    def follows(claim, factor):
        with suppress(Rejected):
            return with_bounds(claim, factor=factor).check_bounds() is None
        return False

    assert factors(PER_EPOCH, {"N": 3}, gamma="1/10")(F(729, 1000)) == (True, False)
    for guarantee in (RESTARTABLE, PER_RESTART):
        assert factors(guarantee, {"N": 3, "T": 7}, gamma="1/10")(F(10, 21)) == (True, False)
    assert factors(GROWING, {"growth": F(3)}, theta="1/2")(F(1, 2)) == (True, False)
    assert factors(GROWING, {"growth": F(3)}, theta="1/5")(F(1, 3)) == (True, False)


@pytest.mark.parametrize(
    ("knots", "length"),
    [((), 5), ((1, 5), 5), ((0, 4), 5), ((0, 6), 5), ((0, 3, 3, 5), 5), ((0, 7, 5), 5), ((0, -2, 5), 5), ((0, 1), 0)],
)
def test_knots_must_cover_the_epoch(knots, length):
    with pytest.raises(Rejected, match="knot"):
        piecewise_linear(knots, [{}] * len(knots), length)


@pytest.mark.parametrize("guarantee", [GROWING, AVERAGED_ROW])
def test_a_mean_of_iterates_is_refused_without_convexity(guarantee):
    claim = claim_of("svrg++", ["pl"], TENTH, {"eta": F(1, 9), "N": 5}, guarantee)
    with pytest.raises(Rejected, match="only as good as they are if f is convex"):
        obligations_of(claim, (0,), [{}])


def test_claims_share_a_trace_only_if_their_steps_are_the_same():
    assert with_bounds(PROXIMAL, gamma=F(1, 2)).trace is PROXIMAL.trace
    smooth = Setting(PROXIMAL.setting.problem_class, ("smooth", "strongly-convex"), TENTH)
    for other in ({"parameters": {"eta": F(2)}}, {"setting": smooth}, {"method": stale}):
        assert replace(PROXIMAL, **other).trace is not PROXIMAL.trace


def test_a_trace_has_the_claims_constants_and_batch():
    named = method(x=Point(), eta=Step())(lambda f, x, eta, L: {"x": x - eta / L * f.sample().grad(x)})
    trace = claim_of(named, ["pl"], TENTH, {"eta": F(1, 3), "batch": 4}, PER_STEP).trace
    assert (trace.values, trace.space.batch) == (TENTH | {"eta": F(1, 3), "batch": 4}, 4)


@pytest.mark.parametrize("heads", [True, False])
def test_an_operator_needs_its_assumption_on_whichever_path_it_is_used(heads):
    rare = plain(lambda f, x, eta: {"x": f.compress(x) if f.coin(eta) == heads else x})
    assert claim_of(rare, ["pl", "compression"], TENTH | {"omega": 1}, {"eta": F(1, 3)}, PER_STEP).step.draws == 1
    with pytest.raises(InputError, match="applies C, of which the assumptions say nothing"):
        check(claim_of(rare, ["pl"], TENTH, {"eta": F(1, 3)}, PER_STEP, gamma="1/2", factor="1/2", lower=1))


def test_a_bound_is_a_multiple_of_its_own_quantity_unless_the_guarantee_names_another():
    assert (PROXIMAL.start, CONVEX.start, NONCONVEX.start) == ("distance", "distance", "gap")


def test_a_plan_is_for_the_quantity():
    """V is the squared distance, of which the claim says only 1/2 ≤ V/Q ≤ 4. And 8·0.81^14 < 1/2 < 8·0.81^13."""
    claim = replace(with_bounds(PROXIMAL, lower=F(1, 2), upper=F(4)), target={"eps": F(1, 2)})
    assert Certificate(claim).plan["steps"] == 14
    with pytest.raises(Rejected, match="start"):
        check(with_bounds(claim, upper=1 - TINY))


def test_a_parameter_with_the_name_of_a_field_is_not_that_field():
    declared = method(x=Point(), upper=Step())(lambda f, x, upper: {"x": x - upper * f.grad(x)})
    claim = claim_of(declared, ["pl"], TENTH, {"upper": F(1, 3)}, PER_STEP, gamma="1/2", lower=1)
    assert claim.fields == claim.bounds and list(obligations_of(claim, (0,), [{}], claim.bounds)) == ["step", "bound"]


@pytest.mark.parametrize(
    ("name", "k", "part"),
    [("bound", None, 0), ("bound 12", 12, 0), ("bound N", "N", 0), ("bound of part 3", None, 2),
     ("bound N of part 2", "N", 1)],
)  # fmt: skip
def test_the_name_of_an_obligation_says_its_step_and_its_part(name, k, part):
    assert Obligation.read(name)[1:] == (k, part) and str(Obligation.read(name)) == name
