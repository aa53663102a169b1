from fractions import Fraction as F

import pytest

import lyapunov
from lyapunov.kernel.intervals import power_at_most

D_TERM = {"L": 1, "mu": "1/10", "alpha": "1e-5", "beta": 1, "lam": "1/100", "lam1": 10, "lam2": 1, "N": 8, "T": 10**5}
BETA_LIMIT = {"L": 1, "mu": "1/4", "alpha": "1/1000", "beta": 3, "lam": "1/10", "lam1": 10, "lam2": 1, "N": 1}


@pytest.mark.parametrize("exponent", [3, 100_000])
def test_a_power_is_never_rounded_in_its_favour(exponent):
    power = F(2, 3) ** exponent
    assert power_at_most(F(2, 3), exponent, power * (1 + F(1, 10**100)))
    assert not power_at_most(F(2, 3), exponent, power * (1 - F(1, 10**100)))


@pytest.mark.parametrize(("row", "cause"), [(D_TERM, "γ > 0 fails: m"), (BETA_LIMIT, "beta <= 1/L_yy fails.* 3 and 1")])
@pytest.mark.searches
def test_what_the_misprints_would_certify_is_refused(row, cause):
    with pytest.raises(lyapunov.Rejected, match=cause) as refusal:
        lyapunov.certify("vr-agda", n=2, **row)
    assert "does not mean that the method diverges" in str(refusal.value)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("L", "mu", "n", "cost"),
    [(1, F(1, 2), 100, 2.501e4), (10**6, 10**4, 10**6, 3.297e12), (F(1, 10**6), F(1, 10**12), 10**9, 3.311e26)],
)
@pytest.mark.searches
def test_the_tuned_recursion_meets_the_reference_cost(L, mu, n, cost):
    certificate = lyapunov.certify("vr-agda", L=L, mu=mu, n=n, proof="recursion")
    assert certificate.guarantee["cost"] <= 1.05 * cost
    assert (certificate.parameters["N"] == 1) == (n == 100)


@pytest.mark.searches
@pytest.mark.parametrize("n", [3000, 10**4, 10**5])
def test_fixed_lambdas_leave_no_variance_reduction(n):
    certificate = lyapunov.certify("vr-agda", L=1, mu=0.1, n=n, fixed_lambdas=True)
    assert certificate.parameters["lam1"] == 1 / certificate.parameters["alpha"]
    assert certificate.guarantee["cost"] == pytest.approx(51 * n * 10**3, rel=0.02)


@pytest.mark.searches
def test_too_short_a_restart_names_the_one_that_would_do():
    with pytest.raises(lyapunov.Rejected, match=r"NTγ > 1 fails.*T ≥ \d+"):
        lyapunov.certify("vr-agda", L=1, mu=0.1, n=100, N=5, T=3, proof="recursion")


@pytest.mark.searches
def test_svrg_plus_by_hand():
    certificate = lyapunov.certify("svrg++", L=2, n=1000, proof="recursion", eps="1e-3", delta0=1, Theta=10)
    assert (certificate.parameters["eta"], certificate.guarantee["factor"]) == (F(1, 14), F(1, 2))
    # V starts at no more than 1 + 1/20 + 10.5, and halves in each epoch.
    assert certificate.plan["m0"] == 20
    assert certificate.plan["epochs"] == 14
    assert certificate.plan["gradients"] == 14 * 1000 + 2 * 20 * (2**14 - 1)
    for eta in ("0.2", "0.21"):
        with pytest.raises(lyapunov.Rejected, match="fails"):
            lyapunov.certify("svrg++", L=1, n=10, eta=eta, proof="recursion")
