"""Whatever the core gains must be printable, so each of these fails until it has its adapter."""

import re
from pathlib import Path

import lyapunov
from lyapunov.checker.check import proofs_of
from lyapunov.classes.catalogue import CLASSES
from lyapunov.documents.derivation import problem
from lyapunov.documents.derivation.proofs import WRITERS
from lyapunov.documents.printer.atoms import MEANINGS
from lyapunov.methods.registry import BUILT_IN


def test_every_class_of_problems_has_its_wording():
    assert set(problem.WORDINGS) == set(map(type, CLASSES))


def test_every_kind_of_proof_has_its_writer():
    assert {kind for entry in BUILT_IN.values() for kind in proofs_of(entry.method)} == set(WRITERS)


def test_every_kind_of_atom_has_its_meaning():
    source = "".join(path.read_text("utf-8") for path in (Path(lyapunov.__file__).parent / "kernel").glob("*.py"))
    assert set(re.findall(r'\.atom\(\s*"([a-z-]+)"', source)) == set(MEANINGS)
