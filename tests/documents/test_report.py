import shutil

import numpy as np
import pytest

import lyapunov
from lyapunov.documents.report import write_report


@pytest.fixture(scope="module")
def table():
    features = np.random.default_rng(0).normal(size=(30, 2))
    return features, features @ [1, -1] + 0.1


@pytest.fixture(scope="module")
def run(table):
    return lyapunov.run("svrg", table, eta="0.02", N=3, proof="sdp", seeds=2, workers=1, eps=0.5)


def test_the_page_holds_the_verdict_the_plot_and_the_derivation(run, tmp_path):
    write_report(run, "a <command>", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert page.index(run.verdict) < page.index("<img") < page.index("Theorem.") < page.index("<h2>Proof")
    assert "<command>" not in page


@pytest.mark.slow
def test_an_appendix_puts_each_plot_beside_it(run, tmp_path):
    write_report(run, "a $command$", tmp_path / "r.md")
    text = (tmp_path / "r.md").read_text(encoding="utf-8")
    assert text.index(f"Verdict: {run.verdict}") < text.index("(r-figure.svg)") < text.index("Theorem.")
    assert all(f"({plot.name})" in text for plot in tmp_path.glob("*.svg"))
    assert "$command" not in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_an_uncertified_run_as_a_pdf(table, tmp_path):
    write_report(lyapunov.run("gd", table, eta=100, workers=1), "command", tmp_path / "r.pdf")
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")
