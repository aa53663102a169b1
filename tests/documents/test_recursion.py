import json
from fractions import Fraction

import pytest
import sympy

import lyapunov
from lyapunov.cli import main

VECTOR = {"L": 1, "mu": "1/2", "alpha": "1/1000", "beta": "1/4", "lam": "1/20", "lam1": 100, "lam2": 2}


def step_back(formulas, numbers, c=0, d=0):
    known = {sympy.Symbol(name): sympy.Rational(x) for name, x in {**numbers, "c": c, "d": d}.items()}
    for name, formula in formulas.items():
        known[sympy.Symbol(name)] = formula.xreplace(known)
    return {str(symbol): value for symbol, value in known.items()}


def test_the_formulas_give_the_test_vector():
    last = step_back(lyapunov.recursion(), VECTOR)
    first = step_back(lyapunov.recursion(), VECTOR, last["c_k"], last["d_k"])
    found = [float(first[name]) for name in ("c_k", "d_k", "m1", "m2")]
    assert found == pytest.approx([0.003720245559, 0.004007980627, 0.0004338166836, 0.07031653937], rel=1e-9)


def test_the_forms_agree():
    plain = step_back(lyapunov.recursion(), VECTOR | {"lam1": 1000, "lam2": 4}, 1, 2)
    blocks = {"mu_g": "1/2", "mu_y": "1/2", "L_g": 3, "lam": "1/20", "k1": "1/250", "k2": "1/4"}
    blocks |= dict.fromkeys(("L_xx", "L_xy", "L_yy", "v_xx", "v_xy", "v_yx", "v_yy"), 1)
    other = step_back(lyapunov.recursion(per_block=True, k_steps=True, fixed_lambdas=True), blocks, 1, 2)
    assert all(plain[name] == other[name] for name in ("alpha", "c_k", "d_k", "m1", "m2"))


def test_the_command_prints_the_plain_form(capsys):
    assert main(["recursion"]) == 0
    assert "m1  = μ·(α·(1 + λ·φ1) − 4·φ2)" in capsys.readouterr().out
    assert main(["recursion", "svrg++", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["status"], printed["formulas"]["theta"]) == ("derived", "q/(1 - q)")


def test_the_table_of_a_hand_proof(certified, tmp_path, capsys):
    certificate = certified("by-hand")
    certificate.save(tmp_path / "c.json")
    assert main(["recursion", str(tmp_path / "c.json"), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    rows = printed["rows"]
    assert printed["status"] == "derived"
    assert len(rows) < 25
    assert rows[-1] == {"k": 50, "c_k": 0, "d_k": 0}
    assert rows[0]["m_k"] == min(row["m_k"] for row in rows[:-1])
    assert rows[0]["m_k"] == pytest.approx(float(certificate.guarantee["gamma"]), rel=1e-3)


def test_the_table_of_a_searched_proof(certified):
    document = certified("searched").to_json()
    rows = lyapunov.recursion(document)
    assert [row["k"] for row in rows] == [0, 1, 2, 3, 4]
    assert rows[0]["d_k"] == float(Fraction(document["potential"][0]["weights"][rows.terms["d_k"]]))


def test_every_kind_of_certificate_has_a_table(each_certificate, tmp_path, capsys):
    each_certificate.save(tmp_path / "c.json")
    assert main(["recursion", str(tmp_path / "c.json")]) == 0
    assert list(lyapunov.recursion(each_certificate)[0])[1] in capsys.readouterr().out.splitlines()[0]


@pytest.mark.slow
def test_results_display_as_mathematics(certified):
    assert r"\varphi_{1} = " in lyapunov.recursion()._repr_markdown_()
    assert "| $k$ | $c_{k}$ |" in lyapunov.recursion(certified("by-hand"))._repr_markdown_()
    assert "REFUTED" in lyapunov.check(misprint="snapshot-mean")._repr_html_()
    assert "data:image/svg+xml" in lyapunov.derive(certified("searched"))._repr_markdown_()


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["saga"], "no hand proof"), (["c.json", "--per-block"], "not apply to a certificate")]
)
def test_bad_input(arguments, cause, capsys):
    assert main(["recursion", *arguments]) == 2
    assert cause in capsys.readouterr().err
