"""Whatever the core gains must be printable, so each of these fails until it has its adapter."""

from lyapunov.checker.check import proofs_of
from lyapunov.documents.derivation.proofs import WRITERS
from lyapunov.methods.registry import BUILT_IN


def test_every_kind_of_proof_has_its_writer():
    assert {kind for entry in BUILT_IN.values() for kind in proofs_of(entry)} == set(WRITERS)
