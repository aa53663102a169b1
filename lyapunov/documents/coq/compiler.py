"""Runs the user's Coq or Rocq on an export, and reports what it proved."""

from __future__ import annotations

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ...certificates.certificate import Certificate
from ...certificates.theorem import Theorem
from ...language.errors import InputError, Rejected
from .audit import added_hypotheses, fields, require_same_claim
from .export import cases_of, export
from .reading import headed_definitions

MAX_SECONDS = 1800
OLDEST_VERSION = (8, 16)
# The standard library builds the real numbers on these.
AXIOMS_OF_THE_REALS = ("sig_forall_dec", "sig_not_dec", "functional_extensionality_dep")
# Rocq 9 has one program, with subcommands. Coq 8 has only coqc.
_COMPILERS = (("rocq", "compile"), ("coqc",))
_INSTALL = "install Coq 8.16 or later, or Rocq: `apt install coq` on Debian or Ubuntu, or `opam install rocq-prover`"
# Nothing in the exported file can change what these full names mean, so its last part need not be read.
_AUDIT = """\
Require Exported.Proof.
Definition audited : Exported.Proof.Statement.statement := Exported.Proof.convergence.
Print Assumptions audited.
"""
_LEFT_OUT = "Claim left out: what is said of the potential and of the work in gradients; Coq bounds only the error."
_WITHIN_EPOCHS = "Claim left out: the bound after a number of steps that ends inside an epoch."
_AXIOM = re.compile(r"^[^\s:]+", re.MULTILINE)


def check_in_coq(proved: Certificate | Theorem) -> list[str]:
    """What Coq proved, and how that differs from the certificate or the theorem, a sentence at a time.

    Raises InputError with no Coq, or for what the export does not cover. Raises Rejected if the export is not about
    the same claim, or if Coq says no.
    """
    version, exported, notes = installed_version(), export(proved), []
    statements = re.findall(r"Module Case\d+\.(.*?)End Case", exported.statement, re.DOTALL) or [exported.statement]
    for (checked, theorem), statement in zip(cases_of(proved), statements, strict=True):
        require_same_claim(checked.claim, theorem, statement)
        added = (f"Hypothesis added: {hypothesis}." for hypothesis in added_hypotheses(checked.claim, statement))
        notes += [*_theorem(statement), *added]
    notes += [_WITHIN_EPOCHS] if proved.checked.claim.guarantee.varies else []
    axioms = ", ".join(axioms_used(exported.source))
    accepted = f"{version} accepts the theorem, from no axioms but those of its real numbers ({axioms})."
    return [accepted, *notes, _LEFT_OUT, *exported.remarks]


def _theorem(statement: str) -> Iterator[str]:
    *used, (_, guarantee), _ = headed_definitions(statement).items()
    numbers = [f"{name} = {body.removeprefix('Z.to_nat ')}" for name, body in used if " " not in name]
    yield f"Coq proved: {guarantee}."
    yield f"Here {', '.join(numbers)}."
    yield from (f"{head} := {body}." for head, body in used if " " in head)
    yield f"The problem is any with {'; '.join(fields(statement))}."


def installed_version() -> str:
    """Such as "Coq 8.16.1"."""
    program = _compiler()[0]
    found = re.search(r"version ((\d+)\.(\d+)\S*)", _run(program, "--version").stdout)
    if found is None or (int(found[2]), int(found[3])) < OLDEST_VERSION:
        raise InputError(f"the {program} on the PATH is too old, or does not run; {_INSTALL}")
    return f"{'Coq' if int(found[2]) < 9 else 'Rocq'} {found[1]}"


def axioms_used(source: str) -> tuple[str, ...]:
    """The axioms from which the file proves its statement."""
    with TemporaryDirectory() as folder:
        for name, text in (("Proof.v", source), ("Audit.v", _AUDIT)):
            Path(folder, name).write_text(text, "utf-8")
            result = _run(*_compiler(), "-q", "-Q", ".", "Exported", name, folder=folder)
            if result.returncode:
                raise Rejected(f"Coq does not accept the export: {_first_error(result.stderr)}")
    if not re.search("^(Axioms:|Closed under the global context)", result.stdout, re.MULTILINE):
        raise Rejected("Coq did not say which axioms the theorem rests on")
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
    return ": ".join([*place, " ".join((message or output).split())[:200] or "it was stopped"])


def _compiler() -> tuple[str, ...]:
    for command in _COMPILERS:
        if shutil.which(command[0]):
            return command
    raise InputError(f"neither rocq nor coqc is on the PATH; {_INSTALL}")


def _run(*command: str, folder: str | None = None) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", timeout=MAX_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Rejected(f"Coq had not finished after {MAX_SECONDS // 60} minutes") from None
    except OSError as error:
        raise InputError(f"{command[0]} does not run: {error.strerror}; {_INSTALL}") from error
