"""The order in which potentials and assumptions are tried. The first theorem found is the answer."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from numpy.linalg import LinAlgError

from ...certificates.theorem import Theorem
from ...language.declarations import Ratio, Table
from ...language.errors import InputError, Rejected
from ..classes import advice_for
from .frames import order
from .potentials import offered
from .proving import TheoremSearch
from .refusal import Unproved, refusal
from .request import StartingPoint, Wanted, starting_point

_SETBACKS = Rejected, ArithmeticError, LinAlgError  # the checker refuses what was found, or the numerics fail


def find_theorem(wanted: Wanted) -> Theorem:
    start = starting_point(wanted)
    searches, failures = list(_searches(wanted, start)), []
    # Steps that shrink with n are held back by noise, and gain little from convexity. Otherwise the assumptions are
    # weakened just before the last and slowest search.
    steps = [start.statement.parameters[name] for name in start.statement.method.steps]
    weaken_at = 0 if any(order(step, {"n": 1}) > 0 for step in steps) else len(searches) - 1
    for index, search in enumerate(searches):
        if index == weaken_at and (theorem := _with_weaker_assumptions(wanted, start)):
            return theorem
        try:
            return search.theorem()
        except Unproved as error:
            failures.append(error)
        except _SETBACKS:
            failures.append(Unproved(unsettled=True))
    raise refusal(wanted, start, failures)


def _searches(wanted: Wanted, start: StartingPoint) -> Iterator[TheoremSearch]:
    """The plainest potential first. But with momentum it may give a worse order, and with no μ a worse constant."""
    statement, linear = start.statement, start.statement.setting.linear
    richest_first = bool(statement.method.named(Ratio)) or not (linear or statement.claim.step.samples)
    for guarantee in wanted.question.guarantees[: 1 if linear else None]:
        theorems = offered(replace(statement, guarantee=guarantee), start.given, start.tied)
        for theorem in reversed(theorems) if richest_first else theorems:
            yield TheoremSearch(wanted, start, theorem)


def _with_weaker_assumptions(wanted: Wanted, start: StartingPoint) -> Theorem | None:
    """Those give fewer facts, and so a smaller program. Their theorem covers every problem that was asked about."""
    question = wanted.question
    names = advice_for(question.setting).weaker_assumptions()
    # Momentum and tables gain a whole order from convexity, and with no samples the program is small already.
    loses = question.method.named(Ratio, Table) or not start.statement.claim.step.samples
    if not names or loses or wanted.rate or wanted.weights:
        return None
    wanted.progress(f"trying with only {', '.join(names)}")
    weaker = replace(wanted, question=replace(question, setting=replace(question.setting, names=names)))
    with suppress(Unproved, InputError, *_SETBACKS):
        return next(_searches(weaker, starting_point(weaker))).theorem()
    return None
