"""Runs the user's Coq on an export, and reads which axioms the theorem rests on."""

from __future__ import annotations

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ...certificates.certificate import Certificate
from ...language.errors import InputError, Rejected
from .export import export

MAX_SECONDS = 1800
OLDEST_VERSION = (8, 16)
# The standard library builds the real numbers on these.
AXIOMS_OF_THE_REALS = ("sig_forall_dec", "sig_not_dec", "functional_extensionality_dep")
_INSTALL = "install Coq 8.16 or later: `apt install coq` on Debian or Ubuntu, or `opam install coq`"
# Nothing in the exported file can change what these full names mean, so its last part need not be read.
_AUDIT = """\
Require Exported.Proof.
Definition audited : Exported.Proof.Statement.statement := Exported.Proof.convergence.
Print Assumptions audited.
"""
_AXIOM = re.compile(r"^[^\s:]+", re.MULTILINE)


@dataclass(frozen=True)
class CoqCheck:
    """Coq has accepted the export, from `axioms` alone. `remarks` say where it differs from the certificate."""

    version: str
    axioms: tuple[str, ...]
    remarks: tuple[str, ...]

    def __str__(self) -> str:
        axioms = ", ".join(self.axioms)
        accepted = f"Coq {self.version} accepts the theorem, from no axioms but those of its real numbers ({axioms})."
        return " ".join([accepted, *self.remarks, "`lyapunov derive FILE --out proof.v` shows the statement."])


def check_in_coq(certificate: Certificate) -> CoqCheck:
    """Raises InputError with no Coq, or for what the export does not cover, and Rejected if Coq says no."""
    version = installed_version()
    exported = export(certificate._claim)
    return CoqCheck(version, audit(exported.source), exported.remarks)


def installed_version() -> str:
    if shutil.which("coqc") is None:
        raise InputError(f"coqc is not on the PATH; {_INSTALL}")
    found = re.search(r"version (\d+)\.(\d+)\S*", _coqc("--version").stdout)
    if found is None or (int(found[1]), int(found[2])) < OLDEST_VERSION:
        raise InputError(f"the coqc on the PATH is too old, or does not run; {_INSTALL}")
    return found[0].removeprefix("version ")


def audit(source: str) -> tuple[str, ...]:
    """The axioms from which the file proves its statement."""
    with TemporaryDirectory() as folder:
        for name, text in (("Proof.v", source), ("Audit.v", _AUDIT)):
            Path(folder, name).write_text(text, "utf-8")
            result = _coqc("-q", "-Q", ".", "Exported", name, folder=folder)
            if result.returncode:
                raise Rejected(f"Coq does not accept the export: {_first_error(result.stderr)}")
    axioms = tuple(_AXIOM.findall(result.stdout.partition("Axioms:")[2]))
    if others := [axiom for axiom in axioms if not _is_of_the_reals(axiom)]:
        raise Rejected(f"the export rests on {others[0]}, which is no axiom of the real numbers")
    return axioms


def _is_of_the_reals(axiom: str) -> bool:
    *library, name = axiom.split(".")
    return name in AXIOMS_OF_THE_REALS and library[-1:] in (["ClassicalDedekindReals"], ["FunctionalExtensionality"])


def _first_error(output: str) -> str:
    warnings, error, message = output.partition("Error:")
    place = re.findall(r"line \d+", warnings)[-1:] if error else []
    return ": ".join([*place, " ".join((message or output).split())[:200] or "coqc was stopped"])


def _coqc(*arguments: str, folder: str | None = None) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            ["coqc", *arguments],
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Rejected(f"Coq had not finished after {MAX_SECONDS // 60} minutes") from None
    except OSError as error:
        raise InputError(f"coqc does not run: {error.strerror}; {_INSTALL}") from error
