"""A theorem is tested at several constants: the corners of its range, and then others that are drawn."""

import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from math import ceil

from ..certificates.certificate import Json, as_text
from ..certificates.instances import DIGITS, stated_claim
from ..certificates.numbers import shorten
from ..certificates.symbols import plain_symbols, renamed
from ..language.numbers import Exact
from ..proofs.ranged.formulas import SMOOTHNESS
from ..proofs.ranged.parsing import root_above
from ..proofs.ranged.ranges import Range
from ..proofs.ranged.statement import Statement
from .finding import Finding
from .hunt import Search
from .investigation import Effort, investigate
from .statements import bounds_of_certificate
from .wording import assignments

CASES_PER_INSTANCE = 20
# How many powers of ten above its least value each size is drawn.
DECADES = {"kappa": 6, "n": 9}
SCALES = [Fraction(1), Fraction(1, 4), Fraction(10)]
SHARES = [Fraction(1), Fraction(1), Fraction(1, 2), Fraction(1, 10), Fraction(1, 1000)]  # of a parameter's range


def investigate_theorem(theorem: Statement, content: Json, effort: Effort) -> Finding:
    subject, instances = f"the theorem for {theorem.method.name}", ceil(effort.cases / CASES_PER_INSTANCE)
    searches: dict[str, Search] = {}
    note = f"It was tried at {instances} choices of its constants."
    for index, numbers in enumerate(islice(_constants(theorem.range, random.Random(effort.seed)), instances)):
        claim, against = stated_claim(theorem, numbers), {"theorem": content, "constants": as_text(numbers)}
        part = replace(effort.part(index / instances, 1 / instances), seed=effort.seed + index)
        finding = investigate(subject, against, bounds_of_certificate(claim), part, searches)
        if finding.counterexample:
            steps = assignments(as_text(claim.parameters))
            note = f"At these constants the theorem has {renamed(steps, plain_symbols(claim.method))}."
            break
    return replace(finding, notes=(note, *finding.notes))


def _constants(scope: Range, rng: random.Random) -> Iterator[dict[str, Exact]]:
    for ends in product(*((0, DECADES[name]) for name in scope.unbounded)):
        yield _numbers(scope, Fraction(1), list(ends), [Fraction(1)] * len(scope.free))
    while True:
        # Small sizes are favoured, since most rates have settled to their limits after a few decades.
        decades = [DECADES[name] * rng.random() ** 2 for name in scope.unbounded]
        yield _numbers(scope, rng.choice(SCALES), decades, rng.choices(SHARES, k=len(scope.free)))


def _numbers(scope: Range, L: Fraction, decades: list[float], shares: list[Fraction]) -> dict[str, Exact]:
    """L, mu and n, and each parameter that has a range."""
    numbers: dict[str, Exact] = {"L": L}
    point: dict[str, Exact] = {SMOOTHNESS: L}
    for (name, (least, root)), decade in zip(scope.unbounded.items(), decades, strict=True):
        size: Exact = least * shorten(10**decade, 2)
        if name == "n":
            numbers["n"] = size = ceil(size)
        else:
            numbers["mu"] = L / size
        point[name] = 1 / root_above(size, root, DIGITS)
    for name, share in zip(scope.free, shares, strict=True):
        numbers[name] = shorten(scope.symbols[name].at({**point, name: share}), 3, -1)
    return numbers
