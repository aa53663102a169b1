"""A method may use a name that an output has too. Each output must keep the two apart."""

import shutil
from fractions import Fraction

import pytest

import lyapunov
from lyapunov import Given, Point, Probability, Ratio, Step, method

needs_coq = pytest.mark.skipif(not shutil.which("coqc"), reason="coqc is not on the PATH")


@method(x=Point(), kappa=Step(), cost=Given(1))
def descent(f, x, kappa, cost):
    return {"x": x - kappa * cost * f.grad(x)}


@method(x=Point(), x_prev=Point(), gamma=Step(), omega=Ratio())
def ball(f, x, x_prev, gamma, omega):
    return {"x": x - gamma * f.grad(x) + omega * (x - x_prev), "x_prev": x}


def test_a_sweep_over_kappa_keeps_its_columns():
    found = lyapunov.sweep(descent, over="kappa", points=2, span=[(10, 100)], workers=1)
    assert [row["kappa"] for row in found.rows] == [10, 100] and found.exponents["sdp"] == pytest.approx(1, abs=0.01)
    assert all(1 < row["kappa_hat"] < 2 and row["cost_hat"] == 1 < row["cost"] for row in found.rows)


def test_a_region_keeps_the_rate_beside_a_step_called_gamma():
    found = lyapunov.sweep(ball, points=2, span=[("1/2", 1), ("1/100", "1/10")], workers=1)
    assert found.axes == ("gamma_hat", "omega")
    for row in found.rows:
        certificate = lyapunov.certify(ball, L=1, mu=0.1, gamma=row["gamma_hat"], omega=row["omega"])
        assert row["gamma"] == pytest.approx(certificate.guarantee["gamma"], rel=1e-3)


@pytest.mark.slow
@needs_coq
def test_coq_takes_a_range_of_a_step_called_t():
    @method(x=Point(), t=Step())
    def short(f, x, t):
        return {"x": x - t * f.grad(x)}

    assert "0 < t_hat <= 1 / L" in " ".join(lyapunov.verify(lyapunov.prove(short, range="t<=1/L"), coq=True).notes)


def test_a_theorem_refuses_a_parameter_that_has_the_name_of_one_of_its_sizes():
    @method(x=Point(), eta=Step(), strong_growth=Probability(), assume="strong-growth")
    def sampled(f, x, eta, strong_growth):
        return {"x": x - eta * strong_growth * f.sample().grad(x)}

    for defined, name in (descent, "kappa"), (sampled, "strong_growth"):
        with pytest.raises(lyapunov.InputError, match=f"{name} is a constant of this theorem, so rename"):
            lyapunov.prove(defined)
    assert lyapunov.prove(descent, assume="convex", pin={"kappa": "1/L"}).parameters["kappa"] == "1/L"


def test_a_counterexample_says_which_point_is_in_which_block():
    @method(y=Point("x"), x=Point("y"), alpha=Step("x"), beta=Step("y"))
    def swapped(f, y, x, alpha, beta):
        return {"y": y - alpha * f.grad_x(y, x), "x": x + beta * f.grad_y(y, x)}

    found = lyapunov.falsify(swapped, L=1, mu=0.5, alpha=1, beta=Fraction(1, 10), lam=1, claim="0.7")
    assert "in the function, x is the method's y and y is the method's x" in str(found)
