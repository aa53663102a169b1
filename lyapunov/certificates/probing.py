"""What can be learnt of a method from one step at arbitrary parameters."""

import hashlib
import inspect
import random
import sys
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ..kernel.errors import InputError
from ..kernel.method import Method
from ..kernel.oracles import StoredGradients
from ..kernel.trace import Trace


@lru_cache(maxsize=64)
def probe(method: Method) -> Trace:
    """A trace stands for every step only if the update depends on nothing but its arguments.

    Python cannot prove that. This catches the usual slips: drawing random numbers, and counting steps.
    """
    # Parameters with no special relation to each other.
    values = {name: Fraction(1009, 10007 + 1013 * i * i) for i, name in enumerate(sorted(method.parameters))}
    before = _surroundings(method)
    first, second = (Trace(method, {**values, "n": 101}) for _ in range(2))
    if before is None or _surroundings(method) != before or _digest(first) != _digest(second):
        raise InputError(
            f"the update of {method.name} must depend on nothing but its arguments: "
            "draw with f.sample() and f.coin(p), and keep no counter or other state outside it"
        )
    return first


def fingerprint(method: Method) -> str:
    """A digest of what the update computes. It does not change with the layout or the comments of the code."""
    return _digest(probe(method))


def _surroundings(method: Method) -> Any:
    """The state of what the update can reach, or None if some of it is a source of changing values."""
    reached = inspect.getclosurevars(method.update) if inspect.isfunction(method.update) else None
    objects = [*reached.nonlocals.values(), *reached.globals.values()] if reached else []
    if any(isinstance(item, Iterator) or (hasattr(item, "random") and not inspect.ismodule(item)) for item in objects):
        return None
    numpy_random = sys.modules.get("numpy.random")
    return random.getstate(), repr(numpy_random and numpy_random.get_state()), repr(objects)


def _digest(trace: Trace) -> str:
    def shape(item: Any) -> Any:
        if isinstance(item, StoredGradients):
            return shape(item.mean())
        return sorted(
            repr((a.kind, a.block, a.time, a.name, [shape(v) for v in a.at], str(c))) for a, c in item.terms.items()
        )

    method = trace.method
    outcomes = [(str(o.probability), [(n, shape(o.state[n])) for n in sorted(o.state)]) for o in trace.outcomes]
    loop = type(method.loop).__name__, sorted(method.snapshots.items()), method.quantity
    return hashlib.sha256(repr((sorted(outcomes), loop)).encode()).hexdigest()
