"""Bounds the arithmetic that a file may ask for. It is counted and not timed, so every machine gives one verdict."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from ..guarantees.claim import Proof
from ..kernel.bernstein import power_coefficients
from ..kernel.polynomials import meter
from ..language.errors import InputError
from ..language.numbers import Exact
from ..proofs.spectral.proof import Spectral
from .writing import proof_parts

MAX_WORK = 500_000  # ten times what the largest stored theorem takes
# A spectral proof has a matrix for each band and piece, so it is allowed more in proportion to its length.
WORK_PER_CHARACTER = 30
MAX_SPECTRAL_WORK = 8_000_000
# Reducing a fraction takes time quadratic in its length. At this many bits that is as slow as the rest of an operation.
_SHORT_BITS = 1000


def allowance(proof: Proof) -> int:
    if not isinstance(proof, Spectral):
        return MAX_WORK
    return min(MAX_SPECTRAL_WORK, MAX_WORK + WORK_PER_CHARACTER * len(json.dumps(proof_parts(proof), default=str)))


@contextmanager
def limited_work(subject: str, limit: int = MAX_WORK) -> Iterator[None]:
    """Raise InputError once the block has done `limit` operations on short fractions, or their equal on long ones."""
    done = 0

    def count(number: Exact, operations: int) -> None:
        nonlocal done
        done += operations * (1 + (number.numerator.bit_length() + number.denominator.bit_length()) // _SHORT_BITS) ** 2
        if done > limit:
            raise InputError(f"checking this {subject} takes more than the limit of {limit:,} operations on fractions")

    power_coefficients.cache_clear()  # or the count would depend on what was checked before
    token = meter.set(count)
    try:
        yield
    finally:
        meter.reset(token)
