import json
from dataclasses import replace
from fractions import Fraction

import pytest
import sympy

import lyapunov
from lyapunov.cli import main
from lyapunov.hand_proofs import svrg_plus, vr_agda
from lyapunov.hand_proofs.checking import check_complexity, check_proof
from lyapunov.hand_proofs.vr_agda.misprints import MISPRINTS
from lyapunov.methods.registry import BUILT_IN, HAND_PROOFS

FAILING_STEPS = {
    "phi1-factor": ("PL in y", "‖∇y f(x+, y)‖²"),
    "m1-mu": ("PL of g and quadratic growth", "(μ_g − 1)"),
    "m2-lambda": ("PL of g and quadratic growth", "(λ − 1)"),
    "d-term": ("Remove the noise in x", "L_yy·β²·λ·v_yy"),
    "beta-limit": ("Ascent in y", "L_yy·β − 1"),
    "ascent-sign": ("Ascent in y", "−2·β"),
    "snapshot-mean": ("Jensen", "1/m_s"),
    "convex-mean": ("The variance", "L²"),
}


def test_every_proof_and_theorem_passes(capsys):
    assert main(["check", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["status"] == "proved"
    assert [(part["method"], part["part"], len(part["passed"])) for part in result["parts"]] == [
        ("vr-agda", "proof", 18),
        ("vr-agda", "complexity", 5),
        ("svrg++", "proof", 10),
        ("svrg++", "complexity", 3),
    ]


@pytest.mark.parametrize("name", FAILING_STEPS)
def test_a_misprint_fails_at_its_own_step(name):
    result = lyapunov.check(misprint=name)
    step, leftover = FAILING_STEPS[name]
    assert not result
    assert result.parts[0].failure.step == step
    assert leftover in " ".join(result.parts[0].failure.leftover)


def test_a_misprint_that_changes_nothing_passes():
    entry = BUILT_IN["vr-agda"]
    harmless = replace(MISPRINTS["d-term"], formulas={"d_k": HAND_PROOFS[entry].formulas["d_k"]})
    assert check_proof(entry, harmless).failure is None


def test_the_command_shows_the_failing_step_and_the_leftover(capsys):
    assert main(["check", "SVRG++", "--misprint", "snapshot-mean"]) == 1
    shown = capsys.readouterr().out
    assert "FAILS       Jensen" in shown
    assert "leftover    1/m_s" in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["saga"], "no hand proof"), (["svrg++", "--misprint", "d-term"], "choose from snapshot-mean, convex-mean")],
)
def test_bad_input(arguments, cause, capsys):
    assert main(["check", *arguments]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "method", "changed", "step"),
    [
        (vr_agda, "vr-agda", {"gamma": lambda v: 1 / (170 * v.kappa**3 * v.r**2)}, "The rate in the box"),
        (vr_agda, "vr-agda", {"beta": lambda v: 1 / (3 * v.L * v.r)}, "The weights stay in a box"),
        (vr_agda, "vr-agda", {"T": lambda v: 2 / (v.N * v.gamma)}, "The cost is O(n + n^(2/3)κ³)"),
        (svrg_plus, "svrg++", {"eta": lambda v: 1 / (6 * v.L)}, "An epoch halves V"),
        (svrg_plus, "svrg++", {"m0": lambda v: sympy.Integer(2)}, "The potential at the start"),
    ],
)
def test_a_false_complexity_theorem_fails(module, method, changed, step, monkeypatch):
    theorem = module.ARGUMENT.complexity
    false = replace(module.ARGUMENT, complexity=replace(theorem, choices=theorem.choices | changed))
    monkeypatch.setattr(module, "ARGUMENT", false)
    assert check_complexity(BUILT_IN[method]).failure.step == step


@pytest.mark.parametrize(("kappa", "r"), [(1, 1), (3, 7), (1000, 100)])
def test_verify_accepts_the_parameters_of_the_complexity_theorem(kappa, r):
    """The interval check works out the recursion itself, with none of the theorem's induction."""
    domain = check_complexity(BUILT_IN["vr-agda"]).domain
    v = domain.names

    def value(number):
        while (unfolded := domain.unfold(number)) is not None:
            number = unfolded
        return Fraction(str(number.subs({v.L: 1, v.a1: kappa - 1, v.a2: r - 1, v.a4: 0})))

    known = {name: value(getattr(v, name)) for name in vr_agda.complexity.CHOICES.keys() - {"c", "d"}}
    HAND_PROOFS[BUILT_IN["vr-agda"]].confirm(known, known["gamma"])
    with pytest.raises(lyapunov.Rejected):
        HAND_PROOFS[BUILT_IN["vr-agda"]].confirm(known, 2 * known["gamma"])
