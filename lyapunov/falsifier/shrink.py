"""Makes a counterexample small enough to check by hand: few components, few dimensions and short fractions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ..certificates.numbers import shorten
from .arithmetic.matrices import Array
from .bounds.bound import Bound
from .bounds.cases import Case
from .functions.losses import Loss
from .functions.quadratic import Quadratic
from .hunt import TriedCase, judge, propose
from .problem_classes.choices import Choices

PASSES = 2
MAX_EARLIER_OPTIONS = 3


def shrink(bound: Bound, trial: TriedCase) -> Case:
    if not trial.genes:  # It was suggested, and any change would spoil it.
        return trial.case
    for _ in range(PASSES):
        trial = _simpler_choices(bound, trial)
    case = trial.case
    if isinstance(f := case.function, Loss):
        steepest = Quadratic(f.counts, f.x_size, f.centre, f.curvature_range()[1], f.slopes, penalties=f.penalties)
        case = _first_broken(bound, [replace(case, function=steepest)]) or case
    return _shorter_point(bound, _shorter_function(bound, case))


def _length(number: Fraction) -> tuple[int, bool]:
    return abs(number.numerator) + number.denominator, number < 0


def _shorter(number: Fraction) -> list[Fraction]:
    near = {number.limit_denominator(most) for most in (1, 2, 4, 10, 100)}
    near |= {shorten(number, digits, direction) for digits in (1, 2, 4, 8) for direction in (-1, 1)}
    return sorted((x for x in near | {Fraction(0), Fraction(1)} if _length(x) < _length(number)), key=_length)


def _simpler_choices(bound: Bound, trial: TriedCase) -> TriedCase:
    # Choices of shape come first among the genes, and they matter most.
    for name in list(trial.genes):
        value = trial.genes.get(name, 0)
        for simpler in (_shorter(value) if isinstance(value, Fraction) else range(value))[:MAX_EARLIER_OPTIONS]:
            choices = Choices(trial.genes | {name: simpler})
            case = propose(bound, choices)
            if case and (found := judge(bound, case, choices.genes)) and found.sides.broken:
                trial = found
                break
    return trial


def _variants(array: Array, index: tuple[int, ...]) -> Iterator[Array]:
    for number in _shorter(array[index]):
        changed = array.copy()
        changed[index] = number
        if array.ndim == 3:  # Hessians stay symmetric
            changed[index[0], index[2], index[1]] = number
        yield changed


def _first_broken(bound: Bound, cases: Iterable[Case]) -> Case | None:
    trials = (judge(bound, case, {}) for case in cases if not bound.flaw(case))
    return next((trial.case for trial in trials if trial and trial.sides.broken), None)


def _shorter_function(bound: Bound, case: Case) -> Case:
    point = {} if bound.solves_for_point(case.function) else case.point
    for name, array in case.function.arrays.items():
        for index in np.ndindex(array.shape):
            f = case.function
            functions = (replace(f, **{name: changed}) for changed in _variants(getattr(f, name), index))  # type: ignore[arg-type]
            case = _first_broken(bound, (Case(g, point, case.numbers) for g in functions)) or case
    return case


def _shorter_point(bound: Bound, case: Case) -> Case:
    for name in [*case.point] * PASSES:
        for index in np.ndindex(case.point[name].shape):
            points = [case.point | {name: changed} for changed in _variants(case.point[name], index)]
            case = _first_broken(bound, [replace(case, point=point) for point in points]) or case
    return case
