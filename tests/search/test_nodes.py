"""Rates of stochastic and distributed methods, against reference figures and the papers' theorems."""

from fractions import Fraction as F
from functools import cache
from math import sqrt

import node_methods
import pytest

from lyapunov import Each, InputError, Point, Probability, Rejected, Step, certify, compare, method, prove

PL, TENTH = {"assume": ["pl"]}, F(1, 10)
# The method, its constants and steps, the reference γ, that of the slowest quadratic known, and the tuned reference.
RATES = {
    "saga": (node_methods.masked_saga, {"mu": TENTH, "n": 10}, {"eta": "1/4"}, 0.04923, 0.04926, 0.06077),
    "saga, table": ("saga", {"mu": TENTH, "n": 10}, {"eta": "1/4"}, 0.04923, 0.04926, 0.06077),
    "saga, batch": (node_methods.masked_saga, {"n": 100, "b": 10}, {"eta": 1}, 0.01989, 0.01990, 0.03406),
    "saga, table, batch": ("saga", {"n": 100, "batch": 10}, {"eta": 1}, 0.01989, 0.01990, 0.03406),
    "point-saga": ("point-saga", {"n": 10}, {"eta": 3}, 0.03987, 0.03988, 0.04556),
    "point-saga, mask": (node_methods.masked_point_saga, {"n": 10}, {"eta": 3}, 0.03987, 0.03988, 0.04556),
    "diana": ("diana", {"n": 10, "omega": 9}, {"eta": "0.3", "a": "0.1"}, 0.005990, 0.005991, 0.01774),
    "ef21": ("ef21", {"contraction": TENTH}, {"eta": "0.04"}, 0.0007996, 0.0007997, 0.001033),
    "ef21, pl": ("ef21", PL | {"contraction": TENTH}, {"eta": "0.04"}, 0.0005643, 0.0005821, 0.0006301),
    "marina, pl": ("marina", PL | {"n": 10, "omega": 9, "p": TENTH}, {"eta": "0.2"}, 0.002612, 0.003959, 0.003176),
    "marina": (
        "marina",
        {"mu": "1/1000", "n": 100, "omega": 99, "p": "1/100"},
        {"eta": "1/2"},
        0.0009997,
        0.0009998,
        0.001289,
    ),
    "scaffnew": ("scaffnew", {}, {"eta": 1, "p": "0.1"}, 0.01635, 0.01636, None),
    "scaffold": (node_methods.scaffold, {}, {"eta": 1}, 0.07725, 0.07726, 0.1345),
    "sega": (node_methods.sega, {}, {"eta": "1/40"}, 0.0004999, 0.0005000, 0.001193),
    "tracking": (node_methods.tracking, {"mu": TENTH, "mixing": "1/2"}, {"eta": "0.1"}, 0.01989, 0.01990, 0.02365),
}
LAST_DIGIT = 1 + 3e-4  # the figures have four


def gamma_of(method, **options):
    return certify(method, **{"L": 1, "mu": "1/100"} | options).guarantee["gamma"]


@pytest.mark.parametrize("row", RATES)
def test_the_rate_is_the_reference_and_no_quadratic_is_slower(row):
    method, constants, steps, reference, real, _ = RATES[row]
    assert 0.99 * reference <= gamma_of(method, **constants, **steps) <= real * LAST_DIGIT


@pytest.mark.slow
@pytest.mark.parametrize("row", [name for name, row in RATES.items() if row[-1]])
def test_tuning_reaches_the_reference(row):
    method, constants, *_, tuned = RATES[row]
    assert gamma_of(method, **constants) >= 0.99 * tuned


def test_scaffnew_is_tuned_for_the_rounds_that_it_saves():
    found = certify("scaffnew", L=1, mu="1/100")
    assert found.guarantee["gamma"] / found.parameters["p"] >= 0.99 * 0.03920 / 0.198


@pytest.mark.parametrize(
    ("method", "options", "constant"),
    [
        ("ef21", {"contraction": TENTH, "eta": "1/20"}, 31.73),
        ("marina", {"n": 10, "omega": 9, "p": TENTH, "eta": "1/4"}, 6.886),
    ],
)
def test_with_no_mu_the_mean_gradient_has_the_reference_constant(method, options, constant):
    found = certify(method, L=1, assume="nonconvex", **options)
    assert 0.98 * constant <= found.guarantee["constant"] <= 1.01 * constant


def test_sgd_under_interpolation_has_no_floor():
    found = certify("sgd", L=1, mu=TENTH, eta=1, assume="interpolation", quantity="distance")
    assert F(81, 100) <= found.guarantee["factor"] <= F(81001, 100000)
    assert "noise" not in found.guarantee


def test_sgd_with_noise_at_the_optimum_has_a_floor_between_the_real_one_and_the_papers():
    options = {"assume": "noise-at-optimum", "sigma2": 1, "quantity": "distance"}
    found = certify("sgd", L=1, mu=TENTH, eta="1/2", **options).guarantee
    assert 2.564 <= found["noise"] / found["gamma"] / found["lower"] <= 10


def test_a_target_keeps_the_floor_below_it():
    found = certify("sgd", L=1, mu=TENTH, sigma2=1, assume="noise-at-optimum", eps="1/100").guarantee
    assert found["noise"] / found["gamma"] / found["lower"] < F(1, 100)


def test_sgd_with_no_bound_on_its_noise_is_told_which_to_give():
    with pytest.raises(Rejected, match=r"noise-at-optimum .* interpolation .* strong-growth"):
        certify("sgd", L=1, mu=TENTH)


def test_a_contraction_is_not_taken_as_centred():
    """On a quadratic, these steps make the error grow 1.297-fold."""
    with pytest.raises(Rejected, match="no certificate"):
        certify("ef21", L=1, mu=TENTH, contraction="3/4", eta="4/5")


def test_one_node_deviates_from_nothing():
    assert gamma_of("scaffnew", n=1, eta=1, p="1/100") == pytest.approx(gamma_of("gd", eta=1), rel=1e-3)
    assert gamma_of("scaffnew", n=2, eta=1, p="1/100") < 0.1 * gamma_of("gd", eta=1)


def test_a_cost_that_would_count_nothing_is_refused():
    for cost, reason in (("prox", "takes no prox"), ("time", "gradients or")):
        with pytest.raises(InputError, match=reason):
            certify("gd", L=1, mu=TENTH, cost=cost)
    with pytest.raises(InputError, match="sends nothing"):
        certify("douglas-rachford", L=1, mu=TENTH, cost="communication")


@cache
def theorem_of(method):
    return prove(method, **(PL if method in ("ef21", "marina") else {}))


def diana(kappa, n, omega):
    return min(1 / (kappa * (1 + 6 * omega / n)), 1 / (2 * (1 + omega)))


def ef21(kappa, contraction):
    theta = 1 - sqrt(1 - contraction)
    return min(1 / (kappa * (1 + sqrt(2 * (1 - contraction)) / theta)), theta / 2)


def marina(kappa, n, omega):
    p = 1 / (1 + omega)
    return min(1 / (kappa * (1 + sqrt(2 * (1 - p) * omega / (p * n)))), p / 2)


def point_saga(kappa, n):
    step = (sqrt((n - 1) ** 2 + 4 * n * kappa) - (n - 1)) / (2 * n * kappa)
    return step / (1 + step)


OMEGAS = [{"n": n, "omega": omega} for n in (2, 100, 10**6) for omega in (1, 9, 999)]
PAPERS = {
    "diana": (diana, OMEGAS),
    "ef21": (ef21, [{"contraction": share} for share in (F(1, 2), TENTH, F(1, 1000))]),
    "marina": (marina, OMEGAS),
    "point-saga": (point_saga, [{"n": n} for n in (2, 100, 10**6)]),
    "scaffnew": (lambda kappa: 1 / kappa, [{}]),
}


@pytest.mark.slow
@pytest.mark.parametrize("method", PAPERS)
def test_a_theorem_has_the_papers_rate_at_every_size(method):
    rate, sizes = PAPERS[method]
    for kappa in (4, 100, 10**6):
        for constants in sizes:
            proved = theorem_of(method).at(L=1, mu=F(1, kappa), **constants).guarantee["gamma"]
            assert proved >= 0.99 * rate(kappa, **constants), (kappa, constants)


@pytest.mark.parametrize(
    ("kappa", "n", "reference"),
    [
        pytest.param(10, 10**3, 5.084e4, marks=pytest.mark.slow),
        pytest.param(10, 10**6, 2.454e6, marks=pytest.mark.long),
        pytest.param(100, 10**6, 1.168e8, marks=pytest.mark.long),
        pytest.param(1000, 10**6, 1.082e10, marks=pytest.mark.long),
        pytest.param(10**4, 10**8, 1.056e13, marks=pytest.mark.long),
    ],
)
def test_smoothed_page_gda_costs_the_reference(kappa, n, reference):
    assert certify("smoothed-page-gda", L=1, mu=F(1, kappa), n=n).guarantee["cost"] <= 1.1 * reference


@pytest.mark.slow
def test_a_ranking_counts_the_way_from_the_envelope_to_the_gaps():
    kappa, methods = 100, ["page-gda", "smoothed-page-gda"]
    found = compare(minimax=True, L=1, mu=F(1, kappa), n=10**6, eps=1e-6, only=True, methods=methods)
    smoothed, plain = found.ranking
    assert smoothed.method == "smoothed-page-gda" and 13 * smoothed.gradients < plain.gradients
    assert 0.2 * kappa**2 < smoothed.conversion < 4 * kappa**2


@pytest.mark.slow
def test_smoothed_page_gda_has_a_theorem_at_kappa_squared():
    assert prove("smoothed-page-gda").cases[-1].guarantee["cost"] == "72*kappa^2*n^(1/2) + 8*n"


def test_a_theorem_says_that_a_share_of_the_nodes_must_be_whole():
    @method(x=Point(), h=Each("gradient"), eta=Step(), q=Probability())
    def partial(f, x, h, eta, q):
        change = f.mask(q, "nodes")(f.grads(x) - h)
        return {"x": x - eta * (h + change / q).mean(), "h": h + change}

    with pytest.raises(InputError, match="must be whole"):
        prove(partial, eta="1/(12*L)", q="1/2")
