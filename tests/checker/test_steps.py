"""The checks of a bound for every k, of a horizon, and of a theorem that follows from one by scaling."""

from fractions import Fraction as F
from itertools import islice

import pytest
import splittings
from samples import FORMAT_5, in_newest_format, of_format_5

from lyapunov import Direction, Epochs, InputError, Point, Rejected, Step, certify, method, verify
from lyapunov.checker.probing import fingerprint
from lyapunov.kernel.bernstein import is_clearly_definite
from lyapunov.language.counters import counters, theta_below
from lyapunov.proofs.every_step import COUNTS


def edited(name, *path, to):
    document, defined = of_format_5(name)
    part = document
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = to(part[path[-1]]) if callable(to) else to
    return document, defined


def a_little_less(number):
    return str(F(number) * F(999, 1000))


@pytest.mark.parametrize("name", FORMAT_5)
def test_a_saved_file_verifies_and_opens_whole(name):
    document, defined = of_format_5(name)
    assert verify(document, defined).to_json() == in_newest_format(document)


@pytest.mark.parametrize(
    ("name", "path", "to", "cause"),
    [
        ("nesterov", "guarantee constant", a_little_less, "start"),
        ("nesterov", "guarantee offset", "3", "bound"),
        ("nesterov", "guarantee offset", "-1", "offset 0 or more"),
        ("nesterov", "guarantee order", "3", "bound"),
        ("nesterov", "guarantee order", "3/2", "whole number"),
        ("nesterov", "guarantee order", "0", "whole number"),
        ("nesterov", "guarantee iterates", "old", "bound"),
        ("nesterov", "guarantee start", "gap", "start"),
        ("nesterov", "parameters eta", "1.01", "step"),
        ("nesterov", "constants L", "1.01", "step"),
        ("nesterov", "potential gap(y)", lambda text: f"{text} + k", "step"),
        ("nesterov", "inequalities", {}, "step"),
        ("ogm", "guarantee constant", a_little_less, "start"),
        ("ogm", "parameters eta", "1.01", "step"),
        ("silver-steps", "guarantee constant", a_little_less, "bound"),
        ("silver-steps", "parameters eta", ["1.4142", "2.1", "1.4142"], "bound"),
        ("silver-steps", "shares", {"3": "1/2"}, "sum to 1"),
        ("silver-steps", "shares", {"2": "1"}, "iterates that are bounded"),
        ("subgradient", "guarantee noise", a_little_less, "bound"),
        ("subgradient", "guarantee noise", "-1", "negative"),
        ("subgradient", "guarantee variant", "horizon", "iterates that are bounded"),
        ("subgradient", "shares", {"0": "-1", "3": "2"}, "negative"),
        ("douglas-rachford", "constants mu", a_little_less, "step"),
        ("douglas-rachford", "parameters relax", "1.4", "step"),
        ("point-saga", "constants n", 6, "step"),
        ("chambolle_pock", "constants L_M", "1.01", "bound"),
        ("theorem-nesterov", "parameters eta", "2/L", "not those of its certificate"),
        ("theorem-nesterov", "parameters eta", "1", "do not scale"),
        ("theorem-nesterov", "parameters eta", "2/(L + 1)", "do not scale"),
        ("theorem-nesterov", "guarantee constant", "10001/5000", "does not follow"),
        ("theorem-nesterov", "assumptions", lambda entries: entries[:1], "assumptions"),
        ("theorem-nesterov", "range", {"kappa": {"least": "1"}}, "range"),
        ("theorem-nesterov", "certificate guarantee constant", "1.99", "start"),
    ],
)
def test_a_file_that_says_more_is_rejected(name, path, to, cause):
    with pytest.raises(Rejected, match=cause):
        verify(*edited(name, *path.split(), to=to))


@pytest.mark.parametrize(
    ("name", "path", "to", "cause"),
    [
        ("nesterov", "parameters eta", ["1", "1"], "takes one number"),
        ("nesterov", "potential gap(y)", "theta", "theta"),
        ("nesterov", "potential gap(y)", 1, "must be a string"),
        ("nesterov", "guarantee variant", "average", "variant"),
        ("silver-steps", "parameters horizon", 4, "one for each of the 4 steps"),
        ("silver-steps", "parameters horizon", 10**9, "at most 60"),
        ("silver-steps", "parameters eta", ["1", "-1", "1"], "positive"),
        ("silver-steps", "multipliers", {f"f{i}": "1" for i in range(4001)}, "facts"),
        ("silver-steps", "shares", {"3": f"{3**300}/{3**300 + 1}"}, "400 bits"),
        ("douglas-rachford", "guarantee quantity", "gradient", "need not vanish"),
    ],
)
def test_a_malformed_file_is_bad_input(name, path, to, cause):
    with pytest.raises(InputError, match=cause):
        verify(*edited(name, *path.split(), to=to))


def test_a_proof_is_of_its_own_momentum():
    document, _ = of_format_5("nesterov")
    other = splittings.too_much_momentum
    with pytest.raises(Rejected, match="step"):
        verify(document | {"method": other.name, "update": fingerprint(other)}, other)


@pytest.mark.parametrize(("name", "cause"), [("silver-steps", "no list"), ("douglas-rachford", "every k or a horizon")])
def test_only_a_bound_with_no_constant_but_L_scales(name, cause):
    theorem, certificate = of_format_5("theorem-nesterov")[0], of_format_5(name)[0]
    with pytest.raises(InputError, match=cause):
        verify(theorem | {"method": certificate["method"], "certificate": certificate})


def test_the_formulas_for_theta_follow_its_recursion():
    now, following, first = COUNTS["theta"]
    for s in F(1), F(1, 3), F(1, 1000):
        theta, then = now.at({"s": s}), following.at({"s": s})
        assert then * (then - 1) == theta**2 and F(1, 2) < then - theta <= F(5, 8)
    assert now.at({"s": 1}) <= first.at({}) == 1


def test_each_rounded_theta_is_just_below_the_true_one():
    for k, each in enumerate(islice(counters(), 50)):
        theta, then = each["theta"], each["theta_next"]
        assert 0 <= theta**2 - then * (then - 1) < F(1, 10**10) and (each["k"], theta_below(k)) == (k, theta)
    assert theta_below(10**6) - theta_below(10**6 - 2) == 1


@pytest.mark.parametrize("scale", [1, F(1, 10**40), 10**40])
def test_definiteness_in_integers_needs_a_margin(scale):
    def matrix(corner):
        return [[scale**2, scale, 0], [scale, corner, 0], [0, 0, F(1, 7)]]

    tiny = F(1, 10**30)
    assert [is_clearly_definite(matrix(1 + change)) for change in (tiny, 0, -tiny, -2)] == [True, False, False, False]


plain = method(x=Point(), eta=Step())


@pytest.mark.searches
@pytest.mark.parametrize(
    ("update", "options", "cause"),
    [
        (lambda f, x, eta, k: {"x": x - (eta if k < 5 else 9 * eta) * f.grad(x)}, {}, "compar"),
        (lambda f, x, eta, k, theta: {"x": x - eta * k / theta * f.grad(x)}, {}, "both k and theta"),
        (lambda f, x, eta, k: {"x": x - eta / (k + 1) * f.sample().grad(x)}, {"n": 5}, "random"),
        (lambda f, x, eta: {"x": x - eta * f.sample().grad(x)}, {"n": 5, "horizon": 2}, "random"),
        (lambda f, x, eta, k: {"x": x - eta / (k + 1) * f.grad(x)}, {"quantity": "residual"}, "no one residual"),
        (lambda f, x, eta, k: {"x": x - eta / k * f.grad(x)}, {}, "zero"),
        (lambda f, x, eta, k: {"x": x - eta / (k - 7) * f.grad(x)}, {}, "zero|vanish|sign"),
        (lambda f, x, eta: {"x": x - eta * f.grad(x - f.grad(x - f.grad(x)))}, {"horizon": 60}, "130 independent"),
    ],
)
def test_an_update_that_one_proof_cannot_stand_for_is_refused(update, options, cause):
    with pytest.raises((InputError, Rejected), match=cause):
        certify(plain(update), L=1, eta=1, **options)


@pytest.mark.searches
@pytest.mark.parametrize("measure", [lambda f, x, k=0: k * f.gap(x), lambda f, x, eta=1: eta * f.gap(x)])
def test_a_measure_cannot_take_what_changes(measure):
    defined = method(x=Point(), eta=Step(), measures={"own": measure})(lambda f, x, eta, k: {"x": x - eta * f.grad(x)})
    with pytest.raises(InputError, match="changes from step to step"):
        certify(defined, L=1, eta=[1, "1.5"], horizon=2, quantity="own")


def test_k_is_for_plain_steps():
    with pytest.raises(InputError, match=r"loop=Steps\(\)"):
        method(loop=Epochs(), x=Point(), v=Direction())(lambda f, x, v, k: {})
