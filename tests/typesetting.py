"""Runs pdflatex, for the tests that need it."""

import shutil
import subprocess

import pytest

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def compile_latex(path):
    """The log of pdflatex, which must succeed."""
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", path.name]
    return subprocess.run(command, cwd=path.parent, capture_output=True, check=True).stdout.decode(errors="replace")
