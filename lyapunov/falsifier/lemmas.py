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
from ..search.lemmas.diagnosis import Failure
from .bounds.cases import Numbers
from .bounds.inequality import Inequality, PotentialLine
from .errors import OutOfReach
from .hunt import random_cases
from .problem_classes.catalogue import functions_of
from .problem_classes.choices import Genes, genes_near
from .problem_classes.drawing import RARITIES
from .problem_classes.function_class import FunctionClass
from .problem_classes.minimisation import Objectives

PROBES = 200
LEADS = 6


def bounds_of_lemma(lemma: Lemma, attempt: Attempt | None = None) -> list[Inequality]:
    """One for each line. A lemma whose numbers all lie between two others needs nothing in symbols."""
    is_box = len(lemma.ranges) == len(lemma.scope.variables)
    if attempt is None and (lemma.claim or not is_box):
        attempt = Attempt(lemma)
    choices = attempt.signs.points if attempt and not is_box else ()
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
    for index, failure in enumerate(failures[:LEADS]):
        if not aimed.refusal(exact := {name: Fraction(x) for name, x in failure[0].items()}):
            dual = _Dual(attempt, failure, functions_of(aimed.setting(exact)))
            aimed.leads += [{"numbers": index, **genes} for genes in (*dual.quadratics(), *dual.hubers())]
    return aimed


class _Dual:
    """The points and gradients that the solver's dual holds, as their inner products."""

    def __init__(self, attempt: Attempt, failure: Failure, members: FunctionClass) -> None:
        self._trace, self._field, self._members = attempt.argument.trace, attempt.signs.field, members
        self._at, self._worst = self._field.coordinates(failure[0]), failure[1].worst
        self._atoms = [key[0] for key in self._worst if isinstance(key, tuple) and key[0] is key[1]]
        self._low, self._high = members.curvatures if isinstance(members, Objectives) else (Fraction(0), Fraction(0))
        self._places = [atom.at[0] for atom in self._atoms if atom.kind == F.forward and self._low < self._high]

    def _product(self, first: Any, second: Any) -> float:
        terms = (first @ second).terms.items()
        return sum(float(self._field.of(c).at(self._at)) * self._worst.get(key, 0) for key, c in terms)

    def quadratics(self) -> Iterator[Genes]:
        """Scalar ones, with the curvature that it has between two of its points, and with any noise."""
        f, shares = self._trace.f, []
        for point, other in zip(self._places, [f.optima[0], *self._places], strict=False):
            if (length := self._product(point - other, point - other)) > 0:
                curvature = self._product(f.grad(point) - f.grad(other), point - other) / length
                share = shorten((curvature - self._low) / (self._high - self._low), 1)
                shares.append(min(max(share, Fraction(0)), Fraction(1)))
        noisy = any(atom.centred and self._worst[atom, atom] > 0 for atom in self._atoms)
        for share in dict.fromkeys(shares or [Fraction(0)]):
            for opposed in (0, 1) if noisy else (0,):
                yield {"curvature0": share, "kinds": int(noisy), "noise00": Fraction(noisy), "opposed": opposed}
        for rarity in range(len(RARITIES)) if noisy else ():
            yield {"kinds": 1, "opposed": 1, "rarity": rarity}

    def hubers(self) -> Iterator[Genes]:
        """Most worst cases of a convex f are Huber's, whose slope is that at one of the dual's points."""
        f, best = self._trace.f, self._trace.f.optima[0]
        points = {name: at for name, at in self._trace.state.items() if name in self._trace.points}
        for place in self._places:
            excess = f.grad(place) - (place - best) * self._low
            if (size := self._product(excess, excess)) > 0:  # In these units the quadratic part ends at 1.
                genes: Genes = {"family": self._members.family_choices.index("huber")}
                for name, at in points.items():
                    genes |= genes_near(name, self._product(at - best, excess) / size * float(self._high - self._low))
                yield genes
