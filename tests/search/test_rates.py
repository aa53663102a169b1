from fractions import Fraction as F

import clarabel
import literature
import pytest

from lyapunov import Rejected, certify, verify
from lyapunov.search.failures import SolverFailed
from lyapunov.search.sdp import goal

TENTH = {"L": 1, "mu": F(1, 10)}
STEPS = {"alpha": "7e-6", "beta": "0.013", "N": 250}


@pytest.mark.parametrize(
    ("method", "options", "rho", "tight"),
    [
        ("gd", {"eta": 1}, F(81, 100), True),
        ("gd", {"eta": F(20, 11)}, F(81, 121), True),
        ("gd", {"eta": 1, "assume": "pl"}, 0.833524, False),
        ("heavy-ball", {"eta": 1, "momentum": 0.5}, 0.667326, False),
        ("saga", {"n": 2, "eta": F(5, 12)}, F(23, 24), False),
        ("saga", {"n": 5, "eta": F(1, 3)}, F(29, 30), False),
        ("saga", {"n": 10, "eta": F(1, 4)}, F(39, 40), False),
        ("saga", {"n": 10**9, "eta": F(1, 2 * 10**8 + 2)}, 1 - F(1, 2 * 10**9 + 20), False),
        ("l-svrg", {"n": 5, "eta": F(1, 6), "p": 0.1}, 0.9680556, False),
        ("l-svrg", {"n": 5, "eta": F(1, 6), "p": 0.01}, 0.9917679, False),
        ("l-svrg", {"n": 5, "p": 0.1, "mu": F(1, 100)}, 0.991, False),
        ("agda", {}, 1 - 0.96e-3, False),
        ("agda", {"mu": F(1, 10**4)}, 1 - F(96, 10**14), False),
    ],
)
def test_the_known_rates_are_reached(method, options, rho, tight):
    factor = certify(method, **TENTH | options).guarantee["factor"]
    assert 1 - factor >= 0.999 * (1 - rho)
    assert factor >= rho or not tight


@pytest.mark.parametrize(("mu", "rho"), [(0.01, 0.982587), (0.1, 0.833524), (0.2, 0.683267), (0.5, 0.320197)])
@pytest.mark.parametrize("smoothness", [{"L": 1}, {"L": 3, "L_f": 1}])
def test_gd_under_pl_has_the_rate_of_the_strongest_facts_in_pepit(mu, rho, smoothness):
    factor = certify("gd", mu=mu, eta=1, assume="pl", **smoothness).guarantee["factor"]
    assert factor == pytest.approx(rho, rel=1e-4)


@pytest.mark.parametrize(("eta", "theta"), [(0.25, 0.4546), (0.27, 0.5219)])
def test_the_known_theta_of_svrg_plus_is_reached(eta, theta):
    assert certify("svrg++", L=1, n=1000, eta=eta).guarantee["theta"] == pytest.approx(theta, rel=1e-3)


def test_svrg_plus_takes_the_largest_step_that_halves():
    certificate = certify("svrg++", L=1, n=1000)
    assert certificate.guarantee["factor"] == certify("svrg++", L=1, n=1000, eta=0.26).guarantee["factor"] == F(1, 2)
    assert certify("svrg++", L=1, n=1000, eta=certificate.parameters["eta"] * F(101, 100)).guarantee["factor"] > 0.5


@pytest.mark.parametrize("kappa", [1, 10, 10**4, 10**6])
@pytest.mark.parametrize("eta", [2, 2 + F(1, 10**12), F(2001, 1000), F(5, 2)])
def test_no_divergent_step_of_gd_is_certified(kappa, eta):
    with pytest.raises(Rejected, match="does not mean that the method diverges"):
        certify("gd", L=kappa, mu=1, eta=F(eta) / kappa)


def test_a_refusal_suggests_a_step_that_is_then_certified():
    with pytest.raises(Rejected, match="try eta = ") as refusal:
        certify("saga", n=10, eta=5, **TENTH)
    assert certify("saga", n=10, eta=str(refusal.value).split("try eta = ")[1].split(". ")[0], **TENTH)


ROWS = [(2, 100, 614), (10, 10**3, 2.284e5), (10, 10**6, 2.262e7), (100, 10**6, 2.184e10), (10**4, 10**8, 4.696e17)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("L", "kappa", "n", "cost"),
    [
        (F(1, 10**6), 10**6, 10**9, 2.181e24),
        *(pytest.param(L, *row, marks=pytest.mark.long) for row in ROWS for L in (1, F(1, 10**6), 10**6)),
    ],
)
def test_the_searched_proof_of_vr_agda_beats_the_reference_cost(L, kappa, n, cost):
    certificate = certify("vr-agda", L=L, mu=F(L) / kappa, n=n)
    assert (certificate.proof, certificate.guarantee["variant"]) == ("sdp", "last-iterate")
    assert certificate.guarantee["cost"] <= cost
    assert certificate.guarantee["NTgamma"] > 1


def test_pins_are_kept_and_choose_the_variant():
    certificate = certify("vr-agda", n=1000, k1="0.01", k2="0.02", N=100, T=10**4, lam="0.9", **TENTH)
    assert certificate.guarantee["variant"] == "restart"
    kept = [certificate.parameters[name] for name in ("alpha", "beta", "N", "T", "lam")]
    assert kept == [F(1, 10**4), F(1, 50), 100, 10**4, F(9, 10)]
    assert certificate.guarantee["cost"] > 0
    assert verify(certificate).guarantee["factor"] == 1 / (10**6 * certificate.guarantee["gamma"])


@pytest.mark.slow
@pytest.mark.parametrize("proof", ["recursion", "sdp"])
def test_a_mini_batch_allows_larger_steps_and_is_paid_for(proof):
    one, many = (certify("vr-agda", n=1000, N=50, batch=b, alpha="1e-6", proof=proof, **TENTH) for b in (1, 8))
    for certificate, batch in (one, 1), (many, 8):
        gamma, T = float(certificate.guarantee["gamma"]), certificate.parameters["T"]
        per_epoch = 1 / (50 * gamma) if proof == "sdp" else T
        assert certificate.guarantee["cost"] == pytest.approx((1000 + 100 * batch) * per_epoch, rel=1e-3)
    steps = [certify("svrg++", L=1, n=100, batch=b, proof=proof).parameters["eta"] for b in (1, 8)]
    assert steps[1] > 3 * steps[0]


@pytest.mark.parametrize(
    ("method", "options", "gradients"),
    [("gd", {}, 100), ("agda", {}, 100), ("saga", {}, 1), ("l-svrg", {"p": 0.1, "batch": 3}, 16)],
)
def test_the_cost_counts_the_gradients_of_a_step(method, options, gradients):
    steps = {"alpha": "1e-3", "beta": 1} if method == "agda" else {"eta": "1e-3"}
    guarantee = certify(method, n=100, **TENTH, **steps, **options).guarantee
    assert guarantee["cost"] == pytest.approx(gradients / float(guarantee["gamma"]), rel=1e-3)


def test_svrg_with_components_that_are_not_convex():
    certificate = certify("svrg", n=1000, N=100, eta="0.01", assume="nonconvex-components", **TENTH)
    assert list(certificate.assumptions) == ["smooth", "strongly-convex", "nonconvex-components"]
    assert certificate.guarantee["factor"] < 0.9


def test_the_noise_floor_falls_with_the_steps():
    floors = [
        certify("stochastic-agda", sigma2=1, alpha=b / 400, beta=b, **TENTH).guarantee["floor"] for b in (0.1, 0.01)
    ]
    assert floors[1] == pytest.approx(floors[0] / 10, rel=0.2)


def test_the_plan_is_the_fewest_periods_that_reach_eps():
    certificate = certify("gd", n=7, eta=1, eps="1e-6", **TENTH)
    fields, steps = certificate.guarantee, certificate.plan["steps"]
    factor, conversion = fields["factor"], fields["upper"] / fields["lower"]
    assert conversion * factor**steps <= F(1, 10**6) < conversion * factor ** (steps - 1)
    assert certificate.plan["gradients"] == 7 * steps


class Panic(BaseException):
    pass


def test_a_panic_in_the_solver_is_not_a_lack_of_proof_and_falls_back(monkeypatch):
    def panic(*_):
        raise Panic

    monkeypatch.setattr(clarabel, "DefaultSolver", panic)
    with pytest.raises(SolverFailed, match="solver failed"):
        certify("vr-agda", n=1000, proof="sdp", **TENTH, **STEPS)
    certificate = certify("vr-agda", n=1000, **TENTH, **STEPS)
    assert certificate.proof == "recursion"
    assert "solver failed" in certificate.notes[0]


def test_a_wrong_answer_from_the_search_is_never_certified(monkeypatch):
    def credulous(self, values, number):
        return goal.ExactValues(number * F(11, 10), values)

    monkeypatch.setattr(goal.Goal, "checked", credulous)
    with pytest.raises(SolverFailed, match="did not pass the check"):
        certify("gd", eta=1, **TENTH)


@pytest.mark.long
def test_with_both_steps_pinned_the_epoch_is_still_tuned():
    assert certify("vr-agda", n=1000, k1=0.005, k2=0.04, proof="sdp", **TENTH).parameters["N"] > 100


@pytest.mark.parametrize("update", [literature.gda, "agda"])
def test_the_default_bounds_the_gradient_nearly_as_well_as_a_short_proof(update):
    options = {"alpha": F(1, 1936), "beta": 1, "quantity": "gradient", **TENTH}
    default, short = (certify(update, short=flag, **options).guarantee for flag in (False, True))
    assert default["lower"] > short["lower"] / 10
    assert default["gamma"] > short["gamma"]


def test_a_tight_rate_at_given_steps_keeps_three_digits_and_is_not_left_flat():
    steps = {"eta": 1.9, "b": F(81, 110), "c": F(81, 209)}
    guarantee = certify(literature.triple_momentum, L=1, mu=0.01, **steps).guarantee
    assert guarantee["gamma"] > 0.1899 and guarantee["lower"] > 5e-5


@pytest.mark.parametrize(
    ("update", "options"),
    [
        (literature.sgd, {"eta": 1, "n": 5, **TENTH}),
        (literature.sgd, {"eta": 0.5, "L": 1, "assume": "nonconvex"}),
        ("stochastic-agda", {"alpha": 1e-3, "beta": 0.5, **TENTH}),
    ],
)
def test_with_no_variance_the_floor_is_exactly_zero(update, options):
    guarantee = certify(update, sigma2=0, **options).guarantee
    assert guarantee["noise"] == guarantee["floor"] == 0


@pytest.mark.parametrize("eta", ["0.31", "5/16"])
def test_leaving_out_idle_facts_does_not_flatten_the_potential(eta):
    assert certify("saga", L=1, mu=0.1, n=10, assume="composite", eta=eta).guarantee["lower"] > 0.5
