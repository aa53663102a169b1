"""Bounds the arithmetic that a file may ask for. It is counted and not timed, so every machine gives one verdict."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from ..guarantees.claim import Proof
from ..kernel.bernstein import power_coefficients
from ..kernel.polynomials import meter
from ..language.errors import InputError
from ..language.numbers import Exact
from ..proofs.recursion import Backward
from ..proofs.searched import Searched
from .writing import as_text, proof_parts

MAX_WORK = 500_000  # ten times what the largest stored theorem takes
# The other proofs have matrices of polynomials, or one large one, and are allowed more in proportion to their length.
WORK_PER_CHARACTER = 30
MAX_LONG_WORK = 8_000_000
# Reducing a fraction takes time quadratic in its length. At this many bits that is as slow as the rest of an operation.
_SHORT_BITS = 1000


def allowance(proof: Proof) -> int:
    if isinstance(proof, Searched | Backward):
        return MAX_WORK
    return min(
        MAX_LONG_WORK, MAX_WORK + WORK_PER_CHARACTER * len(json.dumps(as_text(proof_parts(proof), str), default=str))
    )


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
