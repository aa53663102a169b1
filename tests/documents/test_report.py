import shlex
import shutil
import subprocess

import numpy as np
import pytest

import lyapunov
from lyapunov.api.inputs import load_method
from lyapunov.api.invocation import invocation
from lyapunov.documents.blocks import Command, Document, Paragraph
from lyapunov.documents.formats.commands import pasteable_lines
from lyapunov.documents.formats.latex import pdf_bytes
from lyapunov.documents.formats.markdown import markdown_text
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
    assert "\n```\na $command$\n```\n" in text and text.count("$command") == 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_an_uncertified_run_as_a_pdf(table, tmp_path):
    write_report(lyapunov.run("gd", table, eta=100, workers=1), "command", tmp_path / "r.pdf")
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("suffix", [".html", ".md", ".tex"])
def test_every_format_has_the_fit_and_the_solution(table, tmp_path, suffix):
    lyapunov.run("gd", table, ridge=0, eta="1.2", eps=1e-14, intercept=True, report=tmp_path / f"r{suffix}")
    text = (tmp_path / f"r{suffix}").read_text(encoding="utf-8")
    assert text.index("Fit:") < text.index("Solution") < text.index("0.10000") < text.index("-1.0000")


WORDS = ["run", "it's a `file` <<1>>.csv", "--no-intercept", "--decimal", ",", "--target", 'a--b "c" $~^_%#&{}\\']
LONG_WORDS = ["run", "/a long/" * 20 + "data.csv", "--target", "größe  身高", "--drop", ""]


@pytest.mark.skipif(not all(map(shutil.which, ("pdflatex", "pdftotext", "bash"))), reason="needs TeX and poppler")
@pytest.mark.parametrize("words", [WORDS, LONG_WORDS])
def test_a_command_can_be_pasted_from_a_pdf(words):
    command = Command(shlex.join(["printf", "%s|", *words]))
    prose = Paragraph(["a seed's 'y' needs --no-intercept, " * 20])
    pdf = pdf_bytes(Document("title", [prose, command]))
    text = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()
    before, _, after = text.partition("printf")
    assert before.count("--") == before.count("'y'") == 20
    pasted = "printf" + after.rstrip().removesuffix("1")  # The page's number.
    assert subprocess.check_output(["bash", "-c", pasted], text=True).split("|")[:-1] == words


def test_a_python_call_is_broken_between_its_arguments():
    call = "dict(" + ", ".join(f"key{k}='größe, {k}'" for k in range(20)) + ")"
    lines = pasteable_lines(Command(call, python=True))
    assert len(lines) > 1 and "".join(lines).isascii() and eval("\n".join(lines)) == eval(call)


def test_a_command_cannot_close_its_fence():
    assert markdown_text(Document("", [Command("a\n```\nb")]), {}).startswith("``````\n")


@pytest.mark.parametrize(("option", "shown"), [({"lower": [0, -1]}, "lower=lower"), ({"short": 0.2}, "short=0.2")])
def test_what_no_flag_can_hold_is_repeated_by_a_python_call(option, shown):
    assert invocation("gd", load_method("gd"), "a.csv", option) == f"lyapunov.run('gd', 'a.csv', {shown})"
    assert invocation("gd", load_method("gd"), "a.csv", {"lower": -1}) == "lyapunov run gd a.csv --lower -1"
