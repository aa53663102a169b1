"""Each command on a horizon, a bound for every k and a splitting method."""

import json
import re
import shutil
import subprocess
from fractions import Fraction

import pytest
from samples import FIXTURES, FORMAT_5, of_format_5

from lyapunov import derive
from lyapunov.cli import main


def saved(name):
    return str(FIXTURES / "format-5" / f"{name}.json")


def test_a_horizon_with_its_plot_and_its_worst_case(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    line = "certify gd --L 1 --horizon 3 --eta 1,1,1 --plot bound.svg --worst-case worst.json --out c.json"
    assert main(line.split()) == 0 and "attains 99.99" in capsys.readouterr().out
    worst = json.loads((tmp_path / "worst.json").read_bytes())
    assert Fraction(worst["quantity"]) / Fraction(worst["start"]) == pytest.approx(1 / 14, rel=1e-4)
    assert "<svg" in (tmp_path / "bound.svg").read_text("utf-8") and main(["verify", "c.json"]) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["certify", "gd", "--L", "1", "--plot", "a.png"], "no --horizon"),
        (["certify", "gd", "--L", "1", "--horizon", "2.5"], "whole number"),
        (["certify", "gd", "--L", "1", "--horizon", "3", "--eta", "1,2"], "one for each of the 3 steps"),
        (["certify", "gd", "--L", "1", "--eta", "1,2"], "with --horizon"),
        (["certify", "gd", "--L", "1", "--assume", "nonconvex", "--horizon", "1", "--worst-case", "w"], "leave out"),
        (["certify", saved("theorem-nesterov"), "--L", "1", "--mu", "0.1"], "no other number"),
        (["falsify", saved("nesterov")], "does not cover a bound for every k"),
        (["falsify", saved("douglas-rachford")], "does not cover named functions"),
        (["falsify", saved("point-saga")], "prox of a component"),
        (["derive", saved("silver-steps"), "--out", "a.v"], "Coq does not cover"),
        (["recursion", saved("nesterov")], "derive prints its potential"),
        (["sweep", "nesterov", "--over", "kappa"], "no cost to sweep"),
    ],
)
def test_a_refusal_names_its_cause(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == 2 and cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("nesterov", "After any k ≥ 1 steps, f − min f is at most constant·start/(k + 2)^2"),
        ("halpern", "After any k ≥ 0 steps, ‖x − T(x)‖² is at most constant·start/(k + 1)^2"),
        ("silver-steps", "eta=1.4142,2,1.4142"),
        ("theorem-nesterov", "(10001*L/5000)·start/(k + 2)^2"),
        ("douglas-rachford", "0 ∈ ∂A(x*) + ∂B(x*)"),
    ],
)
def test_verify_states_the_bound(name, said, capsys):
    assert main(["verify", saved(name)]) == 0 and said in " ".join(capsys.readouterr().out.split())


@pytest.mark.slow
@pytest.mark.parametrize("name", FORMAT_5)
def test_a_derivation_fits_its_page(name, tmp_path):
    document, defined = of_format_5(name)
    assert "**Theorem.**" in derive(document, method=defined, out=tmp_path / "proof.tex").markdown()
    if shutil.which("pdflatex"):
        command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "proof.tex"]
        log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout.decode(errors="replace")
        assert not re.findall(r"Overfull \\hbox.*", log)
