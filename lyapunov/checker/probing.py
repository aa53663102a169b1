"""What can be learnt of a method from one step at arbitrary parameters."""

import hashlib
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache

from ..kernel.algebra import Vector
from ..kernel.recording import describe
from ..kernel.tables import StoredGradients
from ..kernel.trace import Trace
from ..language.method import Method
from ..language.numbers import Exact
from ..language.step import StepDescription
from ..methods.registry import is_built_in


def arbitrary_values(method: Method) -> dict[str, Exact]:
    """Parameters and constants with no special relation to each other."""
    values = {name: Fraction(1009, 10007 + 1013 * i * i) for i, name in enumerate(sorted(method.parameters))}
    return {**values, "L": Fraction(1019, 1021), "mu": Fraction(103, 1031), "n": 101}


@lru_cache(maxsize=64)
def probe(method: Method) -> StepDescription:
    """The step at arbitrary parameters, with each prox in it."""
    rehearse(method, arbitrary_values(method), composite=False)
    return describe(method, arbitrary_values(method), composite=True)


def rehearse(method: Method, values: Mapping[str, Exact], composite: bool) -> None:
    """Raise InputError unless a user's update computes on arrays what was traced. The tests do it for the rest."""
    if not is_built_in(method):
        from .rehearsal import compare_on_arrays

        compare_on_arrays(method, values, composite)


def fingerprint(method: Method) -> str:
    """A digest of what the update computes. It does not change with the layout or the comments of the code."""
    trace = Trace(method, arbitrary_values(method))
    outcomes = [(str(o.probability), [(n, _shape(o.state[n])) for n in sorted(o.state)]) for o in trace.outcomes]
    loop = type(method.loop).__name__, sorted(method.snapshots.items()), method.quantity
    return hashlib.sha256(repr((sorted(outcomes), loop)).encode()).hexdigest()


def _shape(item: Vector | StoredGradients) -> list[str]:
    terms = (item.mean() if isinstance(item, StoredGradients) else item).terms
    return sorted(repr((a.kind, a.block, a.time, a.name, [_shape(v) for v in a.at], str(c))) for a, c in terms.items())
