"""A method may use a name that an output has too. Each output must keep the two apart."""

import shutil
from fractions import Fraction

import pytest

import lyapunov
from lyapunov import Given, Point, Probability, Ratio, Step, method
from lyapunov.cli.output import theorem_lines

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
def test_coq_states_the_step_that_is_called_kappa(tmp_path):
    theorem = lyapunov.prove(descent, pin={"kappa": "1/L"})
    lyapunov.derive(theorem, out=tmp_path / "proof.v")
    assert "kappa_hat := 1 / L" in (tmp_path / "proof.v").read_text("utf-8")
    assert any("Coq" in note for note in lyapunov.verify(theorem, coq=True).notes)


@pytest.mark.slow
@needs_coq
def test_coq_takes_a_range_of_a_step_called_t():
    @method(x=Point(), t=Step())
    def short(f, x, t):
        return {"x": x - t * f.grad(x)}

    assert "0 < t_hat <= 1 / L" in " ".join(lyapunov.verify(lyapunov.prove(short, range="t<=1/L"), coq=True).notes)


@pytest.mark.slow
def test_a_parameter_called_strong_growth_has_a_hat():
    @method(x=Point(), eta=Step(), strong_growth=Probability(), assume="strong-growth")
    def sampled(f, x, eta, strong_growth):
        return {"x": x - eta * strong_growth * f.sample().grad(x)}

    theorem = lyapunov.prove(sampled, pin={"strong_growth": "1/2", "eta": "1/(L*strong_growth)"})
    assert "strong_growth_hat = 1/2" in "".join(theorem_lines(theorem, "proved"))


def test_a_counterexample_says_which_point_is_in_which_block():
    @method(y=Point("x"), x=Point("y"), alpha=Step("x"), beta=Step("y"))
    def swapped(f, y, x, alpha, beta):
        return {"y": y - alpha * f.grad_x(y, x), "x": x + beta * f.grad_y(y, x)}

    found = lyapunov.falsify(swapped, L=1, mu=0.5, alpha=1, beta=Fraction(1, 10), lam=1, claim="0.7")
    assert "in the function, x is the method's y and y is the method's x" in str(found)
