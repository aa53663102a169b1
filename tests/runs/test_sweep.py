import csv
import json
from fractions import Fraction
from pathlib import Path

import pytest

import lyapunov

PLAIN = {"L": 1, "mu": "0.1", "n": 1000}


@pytest.mark.slow
def test_each_feasible_point_has_a_certificate_and_none_beats_the_best(tmp_path):
    options = PLAIN | {"proof": "recursion", "N": 100}
    result = lyapunov.sweep(points=3, out=tmp_path / "map", **options)
    feasible = [row for row in result.rows if row["cost"]]
    assert 0 < len(feasible) < len(result.rows) == 9
    assert result.best["cost"] <= min(row["cost"] for row in feasible)
    for row in feasible:
        pins = {name: row[name] for name in ("alpha", "beta", "lam", "lam1", "lam2", "T")}
        assert row["alpha"] == row["k1"] / 100
        assert lyapunov.certify("vr-agda", **options, **pins).guarantee["cost"] == pytest.approx(row["cost"])
    with open(tmp_path / "map.csv", encoding="utf-8", newline="") as file:
        saved = list(csv.DictReader(file))
    assert [Fraction(row["k2"]) for row in saved] == [row["k2"] for row in result.rows]
    assert all(bool(row["cost"]) != bool(row["reason"]) for row in saved)
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_with_N_and_T_pinned_the_region_ends_where_their_product_with_gamma_is_one(tmp_path):
    result = lyapunov.sweep(points=3, proof="recursion", N=100, T=20000, out=tmp_path / "map.svg", **PLAIN)
    products = [row for row in result.rows if row["NTgamma"]]
    assert {row["NTgamma"] > 1 for row in products} == {True, False}
    assert all((row["NTgamma"] > 1) == bool(row["cost"]) for row in products)
    assert "NTγ = 1" in (tmp_path / "map.svg").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(("over", "free", "fixed"), [("kappa", 3, 3), ("n", 2 / 3, 1)])
def test_the_exponents_of_the_recursion(over, free, fixed, cli):
    status, out, _ = cli("sweep", "--over", over, "--proof", "recursion", "--points", 2, "--json")
    assert status == 0 and Path(f"sweep-{over}.csv").exists() and Path(f"sweep-{over}.png").exists()
    assert json.loads(out)["exponents"] == pytest.approx({"recursion": free, "fixed-lambdas": fixed}, abs=0.03)


@pytest.mark.long
@pytest.mark.parametrize(("over", "exponent"), [("kappa", 3), ("n", 2 / 3)])
def test_the_exponents_of_the_searched_proof(over, exponent):
    assert lyapunov.sweep(over=over, proof="sdp").exponents == pytest.approx({"sdp": exponent}, abs=0.03)


def test_another_method_is_swept_and_printed(cli):
    status, out, _ = cli("sweep", "gd", "--over", "kappa", "--span", "10:1000", "--points", 2, "--out", "gd.csv")
    assert status == 0 and float(out.split("exponent")[1]) == pytest.approx(1, abs=0.02)
    assert Path("gd.png").exists()


def test_the_region_of_one_step_ends_where_gradient_descent_diverges(cli):
    status, out, _ = cli("sweep", "gd", "--span", "1:4", "--points", 3, "--n", 1, "--out", "gd.svg")
    assert status == 0 and out.splitlines()[2].split() == ["cost", "4.746e+00", "-", "-"]
    assert "no certificate found" in Path("gd.svg").read_text("utf-8")


def test_a_method_with_no_parameter_has_no_region():
    @lyapunov.method(x=lyapunov.Point())
    def half_step(f, x):
        return {"x": x - f.grad(x) / 2}

    with pytest.raises(lyapunov.InputError, match="no parameter to vary"):
        lyapunov.sweep(half_step, **PLAIN)


@pytest.mark.slow
def test_a_region_with_no_certificate_says_why(cli):
    status, out, _ = cli("sweep", "--proof", "recursion", "--points", 2, "--span", "5:9", "--span", "5:9")
    assert status == 1 and "no certificate found" in out


@pytest.mark.parametrize(
    "flags",
    ["--over time", "--points 1", "--points 9999", "--k1 0.1", "--alpha 0.1", "--span 2:1", "--span 3", "--mu 2",
     "--over n --span 1:2 --span 1:2", "--over kappa --span 0.1:9", "--over n --problem nonconvex-pl",
     "gd --eta 1", "svrg++", "--out missing/map"],
)  # fmt: skip
def test_bad_input_gets_one_line(flags, cli):
    status, out, err = cli("sweep", *flags.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and "unexpected" not in err
    assert not list(Path().iterdir())


def test_a_sweep_with_noise_gives_each_floor():
    numbers = {"assume": "convex", "L": 1, "sigma2": 1}
    found = lyapunov.sweep("sgd", points=2, span=[("1/10", "1/2")], workers=1, **numbers)
    assert "floor of the noise" in found.cost
    for row in found.rows:
        assert row["floor"] == lyapunov.certify("sgd", eta=row["eta"], **numbers).guarantee["floor"] > 0


def test_a_spectral_proof_is_swept_on_least_squares():
    data = [[1, 0], [0, 2], [1, 1], [2, 1]], [1, 2, 4, 3]
    best = lyapunov.sweep("gd", data, proof="spectral", points=2, span=[("1/10", "1/5")]).best
    certificate = lyapunov.certify("gd", data, proof="spectral", eta=best["eta"])
    assert (best["proof"], best["cost"]) == ("spectral", certificate.guarantee["cost"])


def test_a_compressor_does_not_stop_a_sweep_over_kappa():
    found = lyapunov.sweep("diana", over="kappa", points=2, span=[(10, 100)], omega=9, mu="0.1", n=10)
    assert found.rows[0]["cost"] == lyapunov.certify("diana", L=1, mu="0.1", omega=9, n=10).guarantee["cost"]
    with pytest.raises(lyapunov.InputError, match="takes --L and --mu"):
        lyapunov.sweep("diana", over="kappa", omega=9, n=10)
