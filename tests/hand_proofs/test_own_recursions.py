"""A user's backward recursion, through every command."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hand_proofs.papers import L_SVRG, PAGE, REDDI, nonconvex_svrg, planted

import lyapunov
from lyapunov import Epochs, InputError, Point, Recursion, Rejected, Snapshot, Step
from lyapunov.cli import main

PAPERS = Path(__file__).with_name("papers.py")
SAVED = Path(__file__).parents[1] / "fixtures" / "format-4" / "own-recursion.json"
SHORT = {**REDDI.formulas, "c_k": "c*(1 + eta*beta + 2*eta^2*L^2)"}


@pytest.mark.slow
@pytest.mark.parametrize(("L", "n"), [(1, 10**3), (7, 10**9)])
def test_the_steps_of_nonconvex_svrg_are_of_the_papers_order(L, n):
    certificate = lyapunov.certify(REDDI, L=L, n=n)
    assert 1 < certificate.parameters["eta"] * L * n ** (2 / 3) < 1.5
    assert "a searched proof has" in certificate.notes[0] and "The ratio is 1.6" in certificate.notes[0]
    assert lyapunov.verify(certificate.to_json()).guarantee == certificate.guarantee


def test_its_certificate_needs_no_python_and_a_better_constant_is_rejected():
    document = json.loads(SAVED.read_bytes())
    assert lyapunov.verify(SAVED).to_json() == document
    assert lyapunov.falsify(SAVED, cases=20).status == "not refuted"
    document["guarantee"]["constant"] = str(Fraction(document["guarantee"]["constant"]) * Fraction(999, 1000))
    with pytest.raises(Rejected, match="start"):
        lyapunov.verify(document)


def test_its_formulas_and_their_values_are_printed(capsys):
    assert main(["recursion", f"{PAPERS}:REDDI"]) == 0
    assert "From c_N = 0" in (shown := capsys.readouterr().out) and "c_k = L³·η² + c·(1 + β·η + 2·L²·η²)" in shown
    rows, eta = lyapunov.recursion(SAVED), lyapunov.verify(SAVED).parameters["eta"]
    assert [row["c_k"] for row in rows[-2:]] == pytest.approx([eta**2, 0])


def test_it_is_derived_in_symbols_and_at_a_certificates_numbers():
    symbolic, at_a_point = (lyapunov.derive(source).markdown() for source in (REDDI, SAVED))
    assert r"\frac{1}{\gamma K} \Delta(x_{0})" in symbolic.replace("K \\gamma", "\\gamma K")
    assert all("backward recursion" in text and "component-interpolation" in text for text in (symbolic, at_a_point))
    assert "corner of that box" in at_a_point


@pytest.mark.slow
def test_a_run_follows_it():
    X = np.random.default_rng(0).normal(size=(60, 3))
    result = lyapunov.run(REDDI, (X, X @ [1, 2, 3]), seeds=2, budget=100)
    assert (result.verdict, result.certificate.proof) == ("holds", "recursion")


@pytest.mark.slow
@pytest.mark.parametrize(("recursion", "constants"), [(L_SVRG, {"mu": 0.01}), (PAGE, {})])
def test_a_potential_with_no_recursion_and_no_lines_is_tuned_too(recursion, constants):
    certificate = lyapunov.certify(recursion, L=1, n=1000, **constants)
    assert certificate.proof == "recursion" and 1e-3 < certificate.parameters["p"] < 1e-2
    assert lyapunov.falsify(certificate, cases=30).status == "not refuted"


@pytest.mark.slow
def test_a_restart_of_your_own_method_under_pl():
    @lyapunov.method(loop=Epochs(restart=True), x=Point(), x_snap=Snapshot("x"), eta=Step())
    def restarted(f, x, x_snap, eta):
        fi = f.sample()
        return {"x": x - eta * (fi.grad(x) - fi.grad(x_snap) + f.grad(x_snap))}

    recursion = replace(REDDI, method=restarted, assume=["pl", "nonconvex-components"], rate="2*mu*gain")
    certificate = lyapunov.certify(recursion, L=1, mu=0.01, n=1000, N=100)
    assert certificate.guarantee["variant"] == "restart"
    assert lyapunov.falsify(certificate, cases=30).status == "not refuted"
    assert r"\gamma V" in lyapunov.derive(certificate).markdown()
    assert lyapunov.run(recursion, seeds=2, budget=20, N=50).certificate.proof == "recursion"


def test_a_slip_in_a_formula_is_found_in_the_line_that_the_recursion_adds():
    wrong = replace(REDDI, formulas=SHORT)
    result = lyapunov.check(wrong, L=1)
    assert [(line.name, line.status) for line in result.slips] == [("The potential falls", "refuted")]
    assert "‖x − x̃‖² is short" in result.slips[0].mends[0]
    assert lyapunov.falsify(result.counterexample.to_json(), bound=wrong).status == "refuted"
    with pytest.raises(Rejected, match="'The potential falls' of the proof is not proved"):
        lyapunov.certify(wrong, L=1, n=100)


def test_a_slip_in_a_line_stops_a_derivation():
    with pytest.raises(Rejected, match="'lemma' of the proof is not proved"):
        lyapunov.derive(replace(REDDI, proof=planted(nonconvex_svrg, "gain")))


def test_a_name_of_the_documents_gets_a_hat():
    formulas = {"c_k": REDDI.formulas["c_k"], "gamma": REDDI.formulas["gain"]}
    text = lyapunov.derive(replace(REDDI, formulas=formulas, rate="gamma")).markdown()
    assert r"\gamma \le \hat{\gamma}" in text and "own gamma is written" in text


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"formulas": {"c_k": "c + gain", "gain": "eta"}}, "must come before it"),
        ({"formulas": {"eta": "1"}}, "no formula can be called"),
        ({"formulas": {"c_k": "c +"}}, "cannot read the formula"),
        ({"potential": {"gap(x)": 1, "|x-z|^2": "c"}}, "not a term"),
        ({"potential": {}}, "dicts"),
        ({"rate": []}, "needs a rate"),
        ({"method": "sgvr"}, "unknown method"),
        ({"method": "gd", "assume": "nonconvex"}, "needs epochs"),
        ({"method": "svrg-averaged", "assume": "strongly-convex"}, "can still take its lines"),
    ],
)
def test_bad_recursions_are_named(changes, cause):
    with pytest.raises(InputError, match=cause):
        lyapunov.check(Recursion(**{name: getattr(REDDI, name) for name in REDDI.__dataclass_fields__} | changes))


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"assume": ["convex", "composite"]}, "needs the assumption|no h"), ({"quantity": "gap"}, "only the variant")],
)
def test_a_recursion_is_not_used_for_another_claim(options, cause):
    with pytest.raises(InputError, match=cause):
        lyapunov.certify(REDDI, L=1, n=100, **options)


def test_other_commands_ask_for_its_method():
    with pytest.raises(InputError, match="give its method"):
        lyapunov.prove(REDDI)
