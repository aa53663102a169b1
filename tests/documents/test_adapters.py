"""Whatever the core gains must be printable, so each of these fails until it has its adapter."""

from lyapunov.documents.derivation.proofs import WRITERS
from lyapunov.guarantees.claim import Proof


def test_every_kind_of_proof_has_its_writer():
    assert set(WRITERS) == {kind for kind in Proof.__subclasses__() if kind.__module__.startswith("lyapunov.")}
