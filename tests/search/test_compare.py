from fractions import Fraction as F

import literature
import pytest

from lyapunov import InputError, certify, compare
from lyapunov.search.sdp.goal import Goal
from lyapunov.search.start import least_multiple

TENTH = {"L": 1, "mu": F(1, 10)}


def test_compare_on_data_gives_growing_epochs_the_strong_convexity_that_was_measured():
    found = compare(([[1, 0], [0, 2], [1, 1]], [1, 2, 4]), methods=["svrg++"], only=True)
    assert ([entry.method for entry in found.ranking], found.left_out) == (["svrg++"], {})


@pytest.mark.slow
def test_compare_ranks_on_the_gap_and_says_what_it_left_out():
    found = compare(n=1000, eps="1e-6", methods=["gd", "saga", "svrg++"], only=True, **TENTH)
    assert [entry.method for entry in found.ranking] == ["saga", "gd", "svrg++"]
    for entry in found.ranking[:2]:
        assert entry.conversion >= 1
        assert entry.conversion * float(entry.certificate.guarantee["factor"]) ** entry.periods <= 1e-6
    minimax = compare(n=10, methods=["agda", "stochastic-agda", "gd"], only=True, sigma2=1, **TENTH)
    assert [entry.method for entry in minimax.ranking] == ["agda"]
    assert "--delta0" in minimax.left_out["stochastic-agda"]
    assert "minimisation" in minimax.left_out["gd"]


def test_a_method_is_never_ranked_under_another_sampling_assumption():
    methods = ["svrg", "saga", literature.sgd, "gd"]
    found = compare(n=100, assume="variance", sigma2=1, delta0=1, methods=methods, only=True, **TENTH)
    rows = {row["method"]: row["assumptions"] for row in found.to_json()["ranking"]}
    assert rows == {"gd": ["smooth", "strongly-convex"], "sgd": ["smooth", "strongly-convex", "variance"]}
    assert all("components, not variance" in found.left_out[name] for name in ("svrg", "saga"))
    assert found.to_json()["status"] == "certified"


def test_a_method_is_never_ranked_under_a_stronger_class():
    found = compare(
        n=10, sigma2=1, assume="nonconvex-components", methods=["extragradient", "stochastic-agda"], only=True, **TENTH
    )
    assert "--assume strongly-convex-strongly-concave" in found.left_out["extragradient"]
    assert "assumes variance" in found.left_out["stochastic-agda"]
    assert found.to_json()["status"] == "not certified"


@pytest.mark.long
def test_with_no_mu_the_ranking_is_by_the_constant_of_the_mean():
    found = compare(L=1, n=1000, eps="1e-3", assume="nonconvex", methods=["gd", "page", "svrg-averaged"], only=True)
    assert [entry.method for entry in found.ranking] == ["page", "gd"]
    assert (found.quantity, found.start, list(found.left_out)) == ("‖∇f‖²", "f − min f", ["svrg-averaged"])
    for entry in found.ranking:
        assert entry.periods - 1 < entry.certificate.guarantee["constant"] * 1000 <= entry.periods


def test_with_no_mu_the_floor_of_the_noise_is_kept_under_eps():
    found = compare(
        L=1, eps="0.01", assume="nonconvex,variance", sigma2=1, delta0=2, methods=[literature.sgd], only=True
    )
    (entry,) = found.ranking
    guarantee = entry.certificate.guarantee
    assert guarantee["constant"] * 2 / entry.periods + guarantee["noise"] <= F(2, 100)


def test_what_is_wrong_for_every_method_is_bad_input():
    with pytest.raises(InputError, match="mu cannot exceed L"):
        compare(L=1, mu=2, n=10)
    with pytest.raises(InputError, match="takes no --eta"):
        compare(n=10, eta=1, **TENTH)


@pytest.mark.long
def test_page_gda_overtakes_for_a_large_n():
    ranking = compare(n=10**4, minimax=True, **TENTH).ranking
    assert [entry.method for entry in ranking] == ["page-gda", "vr-agda", "agda"]


def test_a_start_is_bounded_loosely_where_the_solver_stalls_at_the_least_bound(monkeypatch):
    claim, prove = certify("gd", L=1, mu="0.1", eta=1).checked.claim, Goal.prove
    least, _ = least_multiple(claim, ["gap"])

    def stalling(goal, guess, digits, slack):
        return prove(goal, guess, digits, slack) if slack else None

    monkeypatch.setattr(Goal, "prove", stalling)
    assert least < least_multiple(claim, ["gap"])[0] < 1.25 * least
