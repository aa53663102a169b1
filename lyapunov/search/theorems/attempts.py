"""The order in which potentials and assumptions are tried. The first theorem found is the answer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from numpy.linalg import LinAlgError

from ...certificates.formulas import extent_text
from ...certificates.theorem import Theorem
from ...certificates.writing import cases_json
from ...guarantees.guarantee import Chaining
from ...kernel.nodes import mask_at
from ...language.declarations import Ratio, Table
from ...language.errors import InputError, Rejected
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.ranges import MAX_ROOT, Range
from ...proofs.ranged.statement import Statement
from ..classes import advice_for
from .frames import order
from .potentials import offered
from .proving import TheoremSearch
from .refusal import Unproved, refusal
from .regimes import Regimes, by_cases, choices_in
from .request import StartingPoint, Wanted, starting_point

# The checker refuses what was found, or finds it too large, or the numerics fail.
_SETBACKS = Rejected, InputError, ArithmeticError, LinAlgError
THETAS = Fraction(1, 4), Fraction(1, 2), Fraction(7, 8)


def find_theorem(wanted: Wanted) -> Theorem:
    """A minimum in a parameter or a weight needs cases. One in the rate may be met by a potential in two parts."""
    if not any(map(choices_in, [*wanted.pins.values(), *wanted.weights.values()])):
        return _with_free_steps(wanted)
    try:
        cases = by_cases(wanted)
    except InputError:
        cases = [replace(case, rate=wanted.rate) for case in by_cases(replace(wanted, rate=None))]
    return _joined(cases)


def _joined(cases: Sequence[Wanted]) -> Theorem:
    found = []
    for number, case in enumerate(cases, 1):
        scope = Range({name: extent._replace(root=MAX_ROOT, scale=1) for name, extent in case.extents.items()})
        condition = " and ".join(extent_text(scope, name) for name in scope.sizes)
        case.progress(f"case {number} of {len(cases)}: {condition}")
        try:
            found.append(_with_free_steps(replace(case, is_a_case=True)))
        except InputError as error:
            raise InputError(f"where {condition}: {error}") if cases[1:] else error from None
    notes = tuple(note for theorem in found for note in theorem.notes)
    return Theorem(cases_json([theorem.to_json() for theorem in found]), cases[0].question.method, notes)


def _with_free_steps(wanted: Wanted) -> Theorem:
    """With noise, a small step buys a low floor. So steps that were not pinned are then freed, in proportion."""
    theorem, steps = _at_one_step(wanted), list(wanted.question.method.steps)
    if wanted.is_a_case or theorem.cases[1:]:
        return theorem
    if not (wanted.question.setting.noisy and steps) or {*wanted.pins, *wanted.most} & set(steps):
        return theorem
    found = theorem.parameters
    pins = {name: f"({found[name]})*{steps[0]}/({found[steps[0]]})" if name in steps else found[name] for name in found}
    pins = {name: text for name, text in pins.items() if name not in (steps[0], *theorem.whole_range.symbols)}
    wanted.progress(f"trying every {steps[0]} up to {found[steps[0]]}")
    with suppress(InputError, Rejected):
        return _at_one_step(replace(wanted, pins=pins, most={**wanted.most, steps[0]: found[steps[0]]}))
    return theorem


def _at_one_step(wanted: Wanted) -> Theorem:
    start = starting_point(wanted)
    for time in (space := start.statement.claim.trace.space).masks:
        mask_at(space, time)  # within a search, its refusal would pass for a setback
    searches, failures = list(_searches(wanted, start)), list[Unproved]()
    # Steps that shrink with n are held back by noise, and gain little from convexity. Otherwise the assumptions are
    # weakened just before the last and slowest search.
    steps = [start.statement.parameters[name] for name in start.statement.method.steps]
    weaken_at = 0 if any(order(step, {"n": 1}) > 0 for step in steps) else len(searches) - 1
    for index, search in enumerate(searches):
        if index == weaken_at and (theorem := _with_weaker_assumptions(wanted, start)):
            return theorem
        regimes = _last_regimes(failures) if index == len(searches) - 1 else None
        if regimes and (theorem := _in_regimes(wanted, regimes)):
            return theorem
        if isinstance(found := _outcome(search), Theorem):
            return found
        failures.append(found)
    if not _last_regimes(failures[:-1]) and (theorem := _in_regimes(wanted, failures[-1].regimes)):
        return theorem
    loose = (search for search, failure in zip(searches, failures, strict=True) if failure.has_a_worse_order)
    for search in loose:
        if isinstance(found := _outcome(search, at_any_order=True), Theorem):
            return found
    raise refusal(wanted, start, failures)


def _last_regimes(failures: Sequence[Unproved]) -> Regimes | None:
    return next((failure.regimes for failure in reversed(failures) if failure.regimes), None)


def _outcome(search: TheoremSearch, at_any_order: bool = False) -> Theorem | Unproved:
    try:
        return search.theorem(at_any_order)
    except Unproved as error:
        return error
    except _SETBACKS:
        return Unproved(unsettled=True)


def _in_regimes(wanted: Wanted, regimes: Regimes | None) -> Theorem | None:
    """Where no potential splits in two, each rate gets the part of the range in which it is the slower."""
    with suppress(InputError, Rejected):
        if regimes and not wanted.is_a_case:
            return _joined(by_cases(replace(wanted, shape=regimes.shape), [regimes.boundary]))
        if choices_in(wanted.rate or "1") and not wanted.is_a_case:
            return _joined(by_cases(wanted))
    return None


def _searches(wanted: Wanted, start: StartingPoint) -> Iterator[TheoremSearch]:
    """The plainest potential first. But with momentum it may give a worse order, and with no μ a worse constant.

    With samples the richest is slow, so it is only the rival by which the order of the others is judged.
    """
    statement, linear = start.statement, start.statement.setting.linear
    has_momentum, samples = bool(statement.method.named(Ratio)), statement.claim.step.samples
    guarantees = wanted.question.guarantees[: 1 if linear else None]
    # A mean over the iterates before each step does not pay for the noise of the last.
    for guarantee in reversed(guarantees) if statement.setting.noisy else guarantees:
        for bounds in _thetas(statement):
            theorems = offered(replace(statement, guarantee=guarantee, bounds=bounds), start.given, start.tied)
            for theorem in reversed(theorems) if (has_momentum or not linear) and not samples else theorems:
                is_judged = has_momentum and samples and theorem is not theorems[-1]
                yield TheoremSearch(wanted, start, theorem, theorems[-1] if is_judged else None)


def _thetas(statement: Statement) -> list[dict[str, Formula]]:
    """The shares of the snapshot's gap that a step which averages may keep, in the order in which they are tried."""
    if statement.guarantee.chaining is not Chaining.AVERAGE:
        return [{}]
    shares = THETAS[1:2] if statement.guarantee.grows else THETAS
    return [{"theta": statement.range.region.formula(share)} for share in shares]


def _with_weaker_assumptions(wanted: Wanted, start: StartingPoint) -> Theorem | None:
    """Those give fewer facts, and so a smaller program. Their theorem covers every problem that was asked about."""
    question = wanted.question
    names = advice_for(question.setting).weaker_assumptions()
    # Momentum and tables gain a whole order from convexity, and with no samples the program is small already.
    loses = question.method.named(Ratio, Table) or not start.statement.claim.step.samples
    loses = loses or question.guarantee.chaining is Chaining.AVERAGE or question.setting.noisy
    if not names or loses or wanted.is_a_case or wanted.rate or wanted.weights:
        return None
    wanted.progress(f"trying with only {', '.join(names)}")
    weaker = replace(wanted, question=replace(question, setting=replace(question.setting, names=names)))
    with suppress(Unproved, *_SETBACKS):
        return next(_searches(weaker, starting_point(weaker))).theorem()
    return None
