from fractions import Fraction as F

import literature
import numpy as np
import pytest

import lyapunov
import solvers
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


def gaps_of_sgd(X, y, ridge, entry):
    """The exact expected gap at each step of the plan, from the moments of (x − x*, 1), and the first distance."""
    n, d = X.shape
    hessian = X.T @ X / n + ridge * np.eye(d)
    best = np.linalg.solve(hessian, X.T @ y / n)
    slopes = np.zeros((n, d + 1, d + 1))
    slopes[:, :d, :d] = X[:, :, None] * X[:, None, :] + ridge * np.eye(d)
    slopes[:, :d, d] = X * (X @ best - y)[:, None] + ridge * best
    moments, guarantee = np.outer([*-best, 1], [*-best, 1]), entry.certificate.guarantee
    gaps = [best @ hessian @ best / 2]
    for k in range(entry.periods):
        scale = 2 / (2 + guarantee["gamma"] * k) if guarantee["variant"] == "diminishing" else 1
        maps = np.eye(d + 1) - float(entry.certificate.parameters["eta"] * scale) * slopes
        moments = (maps @ moments @ maps.transpose(0, 2, 1)).mean(axis=0)
        gaps.append(np.sum(hessian * moments[:d, :d]) / 2)
    return gaps, best @ best


@pytest.mark.parametrize("size", [1e-3, 1e3])
@pytest.mark.parametrize("ridge", [0, 1])
def test_a_plan_for_sgd_on_data_holds_whatever_the_size_of_the_start(size, ridge):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 2))
    y = size * (X @ [1, -1] + rng.normal(size=20))
    problem, assume = solvers.LeastSquares(X, y, ridge=ridge), () if ridge else "convex"
    (entry,) = compare(problem, eps="0.05", methods=["sgd"], only=True, assume=assume).ranking
    gaps, distance = gaps_of_sgd(X, y, ridge, entry)
    start = gaps[0] if ridge else distance
    assert 0.999 * start <= entry.least_start <= start
    means = {"new": np.mean(gaps[1:]), "old": np.mean(gaps[:-1])}
    assert (gaps[-1] if ridge else means[entry.certificate.guarantee["iterates"]]) <= 0.05 * start


def test_a_variance_at_the_optimum_is_enough_for_diminishing_steps():
    options = {"assume": "noise-at-optimum", "sigma2": 1, "variant": "diminishing", "eta": "1/4"}
    assert certify("sgd", **options, **TENTH).guarantee["gamma"] > 0.048  # 2ημ − (ημ)² is 0.0494


def test_diminishing_steps_are_tuned_for_their_plan():
    options = {"L": 1, "mu": "0.01", "assume": "noise-at-optimum", "sigma2": 1, "eps": "1e-4", "delta0": 1}
    tuned, pinned = (certify("sgd", variant="diminishing", eta=eta, **options).plan["steps"] for eta in (None, 1))
    assert tuned < 1.1 * pinned


def test_a_random_method_has_no_residual():
    found = compare(n=10, quantity="residual", methods=["saga", "gd"], only=True, **TENTH)
    assert [entry.method for entry in found.ranking] == ["gd"] and "saga is random" in found.left_out["saga"]
    with pytest.raises(InputError, match="svrg is random"):
        certify("svrg", n=10, quantity="residual", **TENTH)
    with pytest.raises(InputError, match="saga is random"):
        lyapunov.prove("saga", quantity="residual")


def test_an_h_does_not_hide_the_variance():
    options = {"sigma2": 1, "delta0": 1000, "eps": "0.1", "assume": "composite"}
    (entry,) = compare(methods=["sgd"], only=True, **options, **TENTH).ranking
    assert {"variance", "composite"} <= entry.certificate.assumptions.keys()
