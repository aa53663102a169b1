"""What can be learnt of a method from one step at arbitrary parameters."""

import hashlib
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from ..guarantees.claim import Claim
from ..kernel.algebra import Vector
from ..kernel.recording import describe
from ..kernel.tables import StoredGradients
from ..kernel.trace import Trace
from ..language.counters import counters
from ..language.method import Method
from ..language.numbers import Exact, Number
from ..language.oracle import F, H
from ..language.step import StepDescription
from ..methods.registry import is_built_in


def unrelated(names: Iterable[str]) -> dict[str, Exact]:
    """Numbers with no special relation to each other, at which only what vanishes everywhere is zero."""
    return {name: Fraction(1009, 10007 + 1013 * i * i) for i, name in enumerate(names)}


def arbitrary_values(method: Method) -> dict[str, Exact]:
    values = unrelated(sorted(method.parameters))
    values |= {name: count for name, count in next(counters()).items() if name in method.counters}
    return {**values, "L": Fraction(1019, 1021), "mu": Fraction(103, 1031), "n": 101}


@lru_cache(maxsize=64)
def probe(method: Method) -> StepDescription:
    """The step at arbitrary parameters, with each prox in it."""
    values, plain = arbitrary_values(method), method.operators or (F,)
    if not is_built_in(method):
        from .rehearsal import compare_on_arrays

        compare_on_arrays(method, values, plain, describe(method, values, plain))
    return describe(method, values, method.operators or (F, H))


def rehearse(claim: Claim, value_of: Callable[[Number], Exact]) -> None:
    """Raise InputError unless the update computes on arrays the very step that is proved.

    Where the numbers of that step are formulas, `value_of` takes them at one point. The tests do this for the built-in
    methods, so that `verify` need not load NumPy for them.
    """
    if not is_built_in(claim.method):
        from .rehearsal import compare_on_arrays

        steps = zip(claim.course or [{}], claim.trace.steps, strict=True)
        for changes, step in steps if claim.method.counters or claim.lists else islice(steps, 1):
            values = {name: value_of(number) for name, number in {**claim.numbers, **changes}.items()}
            compare_on_arrays(claim.method, values, claim.setting.operators, step.map(value_of))


def fingerprint(method: Method) -> str:
    """A digest of what the update computes. It does not change with the layout or the comments of the code."""
    trace = Trace(method, arbitrary_values(method), operators=method.operators or (F,))
    outcomes = [
        (str(o.probability), [(n, _canonical_terms(o.state[n])) for n in sorted(o.state)]) for o in trace.outcomes
    ]
    loop = type(method.loop).__name__, sorted(method.snapshots.items()), method.quantity
    # These show in no outcome: how a family begins, the share of a mask, and which parameter is a smoothing.
    more = [repr(trace.step.state[name]) for name in method.families] + list(map(repr, trace.space.masks.values()))
    more += filter(None, [method.smoothing])
    return hashlib.sha256(repr((sorted(outcomes), loop, *more)).encode()).hexdigest()


def _canonical_terms(item: Vector | StoredGradients) -> list[str]:
    terms = (item.mean() if isinstance(item, StoredGradients) else item).terms
    return sorted(
        repr((a.kind + "~" * a.deviation, a.block, a.time, a.name, [_canonical_terms(v) for v in a.at], str(c)))
        for a, c in terms.items()
    )
