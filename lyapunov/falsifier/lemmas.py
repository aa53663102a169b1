"""The lines of a lemma as bounds, and where a solver's dual says that they should be broken."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from ..certificates.numbers import shorten
from ..hand_proofs.lemma import Lemma
from ..language.errors import InputError
from ..language.oracle import F
from ..search.lemmas.attempt import Attempt
from ..search.lemmas.mending import Failure
from .bounds.cases import Numbers
from .bounds.inequality import Inequality, PotentialLine
from .errors import OutOfReach
from .hunt import random_cases
from .problem_classes.catalogue import functions_of
from .problem_classes.choices import Genes

PROBES = 200
LEADS = 6


def bounds_of_lemma(lemma: Lemma, attempt: Attempt | None = None) -> list[Inequality]:
    """One for each line. A lemma whose numbers all lie between two others needs nothing in symbols."""
    if attempt is None and (lemma.claim or len(lemma.ranges) < len(lemma.scope.variables)):
        attempt = Attempt(lemma)
    choices = attempt.signs.points if attempt and len(lemma.ranges) < len(lemma.scope.variables) else ()
    if not attempt or attempt.obstacle:
        return [Inequality(lemma, name, choices) for name in _names(Inequality(lemma, "", choices))]
    return [_line(attempt, line.name, choices) for line in attempt.lines]


def _line(attempt: Attempt, name: str, choices: Sequence[Numbers]) -> Inequality:
    if name in attempt.added:
        return PotentialLine(attempt.lemma, name, choices, attempt.added[name])
    return Inequality(attempt.lemma, name, choices)


def _names(bound: Inequality) -> list[str]:
    """Those that it yields on some function."""
    for case in random_cases(bound, PROBES):
        with suppress(OutOfReach):
            point = case.point or bound.somewhere(case.function, case.numbers).point
            return [line.name for line in bound.each_line(case.function, point, case.numbers)[0][1]]
    raise InputError("no function of this class could be built and tested; check its constants")


def pointed(bound: Inequality, attempt: Attempt, failures: Sequence[Failure]) -> Inequality:
    """The same line, at the numbers at which its facts do not give it, and first on functions like the dual's."""
    aimed = _line(attempt, bound.name, [numbers for numbers, _ in failures])
    for index, (numbers, fit) in enumerate(failures[:LEADS]):
        if not aimed.refusal(exact := {name: Fraction(x) for name, x in numbers.items()}):
            setting = aimed.setting(exact)
            low, high = (0, 0) if setting.problem_class.blocks[1:] else functions_of(setting).curvatures
            aimed.leads += [{"numbers": index, **genes} for genes in _like(attempt, (numbers, fit), low, high)]
    return aimed


def _like(attempt: Attempt, failure: Failure, low: Fraction | int, high: Fraction | int) -> Iterator[Genes]:
    """Scalar quadratics with the curvature that the dual has between two of its points, and with any noise."""
    trace, at, worst = attempt.argument.trace, attempt.signs.field.coordinates(failure[0]), failure[1].worst

    def measured(form: Any) -> float:
        return sum(float(attempt.signs.field.of(c).at(at)) * worst.get(key, 0) for key, c in form.terms.items())

    atoms = [key[0] for key in worst if isinstance(key, tuple) and key[0] is key[1]]
    noisy = any(atom.centred and worst[atom, atom] > 0 for atom in atoms)
    places, shares = [atom.at[0] for atom in atoms if atom.kind == F.forward and low < high], dict[Fraction, None]()
    for point, other in zip(places, [trace.f.optima[0], *places], strict=False):
        if (length := measured((point - other) @ (point - other))) > 0:
            curvature = measured((trace.f.grad(point) - trace.f.grad(other)) @ (point - other)) / length
            shares[min(max(shorten((curvature - low) / (high - low), 1), Fraction(0)), Fraction(1))] = None
    for share in shares or [Fraction(0)]:
        for opposed in (0, 1)[: 1 + noisy]:
            yield {"curvature0": share, "kinds": int(noisy), "noise00": Fraction(noisy), "opposed": opposed}
