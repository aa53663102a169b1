"""The parameters at which a bound is sought. They are not tuned, since the best depend on k."""

from collections.abc import Iterator
from fractions import Fraction

from ...language.numbers import Exact
from ..guesses import first_guess
from ..question import Question

SHRINKINGS = (1, Fraction(1, 2), Fraction(1, 8))


def untuned(question: Question) -> list[str]:
    return [name for name in question.method.parameters if name not in (*question.pins, *question.lists)]


def choices(question: Question) -> Iterator[dict[str, Exact]]:
    """The pins, with the usual steps for the rest, and then with shorter ones."""
    guess = {name: value for name, value in first_guess(question).items() if name not in question.lists}
    free = [name for name in untuned(question) if name in question.method.steps]
    if L := question.setting.constants.get("L"):  # a step just short of 1/L leaves a proof almost no margin
        guess |= {name: (Fraction(guess[name] * L).limit_denominator(8) / L) or guess[name] for name in free}
    for share in SHRINKINGS if free else (1,):
        yield guess | {name: guess[name] * share for name in free}
