"""Proposes a formula for each parameter that is not pinned, from the exponents of tuned solutions."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from math import log, prod

from ...checker.probing import probe
from ...language.declarations import Ratio, Step
from ...language.numbers import Exact
from ...language.oracle import H, Shape
from ...proofs.ranged.ranges import OWN_SIZES
from ..failures import Infeasible
from ..question import Question
from ..tuning.tuner import tuned_parameters

# With κ far above n the rate depends on every step, so a tuned step is not arbitrary.
BASE = {"kappa": 10**5, "n": 64} | dict.fromkeys(OWN_SIZES.values(), 256)
OTHER = {"kappa": 10**4, "n": 4096} | dict.fromkeys(OWN_SIZES.values(), 2048)
QuestionAt = Callable[[Mapping[str, Exact]], Question]


def propose(names: list[str], sizes: list[str], question_at: QuestionAt) -> Iterator[tuple[str, str, float]]:
    """Each name, with a formula in which `_name` is a constant factor, and the value of that.

    A step is factor·κ^a·n^b/L, and a ratio is 1 − factor·κ^a·n^b. `sizes` lists which of kappa and n the problem has.
    """
    base = {size: BASE[size] for size in sizes}
    tuned, kinds = _tuned(names, base, question_at), question_at(base).method.parameters
    moved = {size: _tuned(names, base | {size: OTHER[size]}, question_at) for size in sizes}
    # A backward step can be longer than 1/L.
    calls = probe(question_at(base).method).paths[0].operations
    most = 1 if any(call.shape is Shape.BACKWARD and call.operator != H for call in calls) else 0
    for name in names:
        powers = {size: _plain(log(moved[size][name] / tuned[name], OTHER[size] / BASE[size]), most) for size in sizes}
        order = "*".join([f"_{name}", *(f"{size}^({power})" for size, power in powers.items())])
        text = (
            f"{order}/L" if isinstance(kinds[name], Step) else f"1-{order}" if isinstance(kinds[name], Ratio) else order
        )
        yield name, text, tuned[name] / prod(BASE[size] ** float(power) for size, power in powers.items())


def _tuned(names: list[str], sizes: Mapping[str, int], question_at: QuestionAt) -> dict[str, float]:
    question = question_at(sizes)
    tuned = tuned_parameters(question)
    if tuned is None:
        place = ", ".join(f"{size} = {value}" for size, value in sizes.items()) or "L = 1"
        raise Infeasible(f"no theorem found: no values of {', '.join(names)} were found to have a proof at {place}")
    return {name: float(1 - tuned[name] if name in question.method.named(Ratio) else tuned[name]) for name in names}


def _plain(exponent: float, most: int) -> Fraction:
    """The nearest half or third up to the most, with a preference for whole numbers."""
    candidates = [most - Fraction(k, d) for d in (1, 2, 3) for k in range((6 + most) * d)]
    return min(candidates, key=lambda c: abs(c - exponent) + (0.06 if c.denominator > 1 else 0))
