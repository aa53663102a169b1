"""Tries round steps a little below a theorem's, each at the best round rate that a pencil proof has."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product

from ....certificates.pencil import NotForAPencilError
from ....certificates.theorem import Case, ScaledCase, Theorem
from ....certificates.writing import Json, cases_json
from ....checker.theorems import guarantees_over_a_range
from ....guarantees.guarantee import Chaining
from ....kernel.polynomials import Polynomial
from ....language.errors import InputError, Rejected
from ....language.formulas import names_in
from ....proofs.ranged.formulas import Formula
from ....proofs.ranged.statement import Statement
from ..request import Wanted
from ..symbols import simplified
from .outline import Outline, monomials
from .tidying import rounded, thinned

# Their products and reciprocals are short decimals.
ROUND = [Fraction(digits, 10) * Fraction(10) ** power for power in range(4, -9, -1) for digits in (50, 40, 25, 20, 10)]
STEPS_DOWN, RATES_DOWN, ATTEMPTS, DIGITS_FOR_A_RUNG = (0, 2, 4), 10, 6, 6
LOSSES = (1.5, *range(2, 11), 20, 50, 100)
NOT_FOUND = "no proof for a pencil was found, so this one needs a computer"


def for_a_pencil(wanted: Wanted, theorem: Theorem) -> Theorem:
    """Or the same theorem with a note, if there is no such proof at the same order."""
    wanted.progress("looking for a proof that a pencil can check")
    with suppress(NotForAPencilError):
        documents, losses = zip(*(_shortened(wanted, case) for case in theorem.cases), strict=True)
        note = f"this proof is for a pencil; its bound on the cost is at most {max(losses)} times that of a computer's"
        return Theorem(cases_json(documents), wanted.question.method, (note,))
    return Theorem(theorem.to_json(), wanted.question.method, (*theorem.notes, NOT_FOUND))


def _shortened(wanted: Wanted, case: Case) -> tuple[Json, float]:
    model = case.asserted
    if wanted.weights or isinstance(case, ScaledCase) or model.guarantee.chaining is Chaining.AVERAGE:
        raise NotForAPencilError
    speeds = [part.rate or 1 / model.bounds["constant"] for part in model.parts]
    rungs = [speeds] if wanted.rate else [[_rounded_down(s, rung) for s in speeds] for rung in range(RATES_DOWN)]
    outlines = [Outline(case, statement) for statement in _statements(wanted, model)]
    best = [(_first_rung(outline, rungs), outline) for outline in outlines]
    # Short numbers need a margin, which a lower rate leaves.
    attempts = [(rung, outline) for first, outline in best for rung in range(first, len(rungs))[:3]]
    found = []
    for rung, outline in sorted(attempts, key=lambda attempt: attempt[0])[:ATTEMPTS]:
        with suppress(NotForAPencilError, Rejected, InputError):
            program = outline.program(rungs[rung])
            limits = thinned(program, outline.limits(), outline.groups(program))
            numbers = rounded(program, limits, outline.aims(program))
            (short,) = Theorem(outline.document(numbers, rungs[rung]), model.method).cases
            digits = sum(len(f"{float(abs(number)):e}".partition("e")[0].rstrip("0")) for number in numbers.values())
            found.append((digits + DIGITS_FOR_A_RUNG * rung, short.to_json(), _loss(short, case)))
    if not found:
        raise NotForAPencilError
    return min(found, key=lambda each: each[0])[1:]


def _loss(found: Case, case: Case) -> float:
    region = case.asserted.range.region
    for loss in LOSSES:
        if region.is_nonnegative(case.cost_formula * Fraction(loss) - found.cost_formula):
            return loss
    raise NotForAPencilError


def _first_rung(outline: Outline, rungs: Sequence[list[Formula]]) -> int:
    def holds(speeds: list[Formula]) -> bool:
        return outline.program(speeds).solve(outline.limits()) is not None

    return bisect_left(rungs, True, key=holds) if holds(rungs[-1]) else len(rungs)


def _rounded_down(formula: Formula, rungs: int) -> Formula:
    """Its leading term, with a round factor that is this many rungs below its own."""
    key = monomials(formula)[0]
    factor = simplified(formula).above.terms[key]
    lower = [number for number in ROUND if number <= factor][rungs:]
    if not lower:
        raise NotForAPencilError
    return formula.of(Polynomial([(key, lower[0])]))


def _statements(wanted: Wanted, model: Statement) -> Iterator[Statement]:
    """A mean over the iterates at which steps begin comes first, since it needs no fact about the next gradient."""
    held = {*wanted.pins, *model.range.free, *(name for text in wanted.pins.values() for name in names_in(text))}
    steps = [name for name in model.method.steps if name not in held]
    alike = [
        each for each in guarantees_over_a_range(model.method, model.setting) if each.chaining is Chaining.TELESCOPE
    ]
    alike = [each for each in alike if (each.variant, each.start) == (model.guarantee.variant, model.guarantee.start)]
    for guarantee in sorted(alike, key=lambda each: each.iterates == "new") or [model.guarantee]:
        for rungs in product(STEPS_DOWN, repeat=len(steps)):
            smaller: Mapping[str, Formula] = {
                name: _rounded_down(model.parameters[name], rung) for name, rung in zip(steps, rungs, strict=True)
            }
            yield replace(model, parameters={**model.parameters, **smaller}, guarantee=guarantee)
