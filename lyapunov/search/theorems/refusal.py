"""Says why no theorem was found, and what to try next.

A point is named only if the search for a certificate shows that it fails there. The sampler's "no" is not evidence: it
also comes where a true rate is tight, or where the weights are very large.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import ceil

from ...certificates.formulas import ends, write_formula
from ...certificates.instances import size_outside
from ...certificates.numbers import shorten, write_number
from ...guarantees.guarantee import Chaining
from ...language.errors import InputError, Rejected
from ...language.numbers import Exact
from ...proofs.ranged.ranges import constants_of
from ...proofs.ranged.statement import Statement
from ..failures import NOT_DIVERGENCE, Infeasible, SolverFailed
from ..guesses import number_guess
from ..refusal import WEAKENINGS, clearly_outside
from ..sdp.template import Template
from ..terms import Freedom, term_sets
from ..tuning.plans import plans_for
from .cones import Point, value_at
from .regimes import Regimes
from .request import StartingPoint, Wanted, narrower_ranges, variables_at

BENEFIT_OF_THE_DOUBT = 1.002  # a rate is said to fail only if one that is this much weaker does


@dataclass
class Unproved(Exception):
    """A potential gave no theorem. The sampler found no proof at the `points`, which also hold the steps' factors."""

    points: Sequence[Point] = ()
    unsettled: bool = False  # whether the numerics broke down
    has_a_worse_order: bool = False  # whether it may still give a theorem, at such an order
    regimes: Regimes | None = None


class WeightsFail(Infeasible):
    """The weights that the user gave are those of the `template`, which is at a point where they miss the `rate`."""

    def __init__(self, reason: str, template: Template, rate: Fraction) -> None:
        super().__init__(reason)
        self.template, self.rate = template, rate


def refusal(wanted: Wanted, start: StartingPoint, failures: Sequence[Unproved]) -> Rejected:
    # A point is suspect only if every potential met one.
    suspects = [point for f in failures for point in f.points] if all(f.points for f in failures) else []
    advice = f"Try {'; or '.join(_advice(wanted, start))}."
    if suspects and start.statement.guarantee.chaining is Chaining.AVERAGE:
        return Rejected(f"no theorem found: at these steps no potential tried gains enough in an epoch. {advice}")
    # With one component, or μ = L, there is no noise. A proof cannot use that, but a counterexample needs some.
    for fewest, point in product((4, 1) if start.given else (1,), {tuple(p.items()): p for p in suspects}.values()):
        sizes = _sizes_near(start.statement, point, fewest)
        if size_outside(start.statement.range, constants_of(sizes, Fraction(1)) | sizes):
            continue
        exact = {name: shorten(value, 6) for name, value in point.items()} | variables_at(start.statement.range, sizes)
        with suppress(Rejected, InputError, ArithmeticError):
            if all(_fails(template, start, exact) for template in _templates(wanted, start, sizes, exact)):
                reason = f"no theorem found: {_finding(start, sizes, exact)}. {NOT_DIVERGENCE} {advice}"
                if start.given is None or not start.rates:
                    return Infeasible(reason)
                rate = min(each.at(exact) for each in start.rates)
                return WeightsFail(reason, next(_templates(wanted, start, sizes, exact)), rate)
    if suspects or any(failure.unsettled for failure in failures):
        return SolverFailed(
            "no theorem found: the solver could not settle some points of the range, and a closer look showed no "
            f"failure at them. So nothing was learnt about whether it holds. {advice}"
        )
    return Rejected(
        "no theorem found: no point tried is shown to fail, but no formulas of low degree were found that cover the "
        f"whole range. {advice}"
    )


def _sizes_near(statement: Statement, point: Point, fewest: int) -> dict[str, Exact]:
    """A short κ and a whole n, inside the range. The variables' box is rounded outward, so the point may not be."""
    sizes: dict[str, Exact] = {}
    scope = statement.range
    for name in scope.sizes:
        least = ends(scope, name)[0].at(variables_at(scope, sizes))
        value = max(shorten(value_at(scope.symbols[name], point), 3), shorten(least, 6, 1))
        value = max(value, Fraction(fewest)) if name != "batch" and "n" in scope.sizes else value
        sizes[name] = ceil(value) if name in ("n", "batch") else value
    return sizes


def _templates(
    wanted: Wanted, start: StartingPoint, sizes: Mapping[str, Exact], point: Mapping[str, Exact]
) -> Iterator[Template]:
    """Every potential that a certificate could have at the point or, if the user gave one, just that."""
    parameters: dict[str, Exact] = {name: formula.at(point) for name, formula in start.statement.parameters.items()}
    parameters |= {name: ceil(shorten(parameters[name], 12)) for name in parameters.keys() & {"N", "batch"}}
    question = wanted.at(sizes, parameters)
    groups = plans_for(question, parameters)
    if start.given is None:
        yield from (plan.template(parameters) for plans in groups for plan in plans)
        return
    horizon = start.statement.horizon.at(point) if start.statement.horizon else 0
    knots = sorted({0, parameters.get("N", 0)})
    weights = [{term: w.at(point) for term, w in start.given.at(horizon - knots[-1] + k).items()} for k in knots]
    terms = dict.fromkeys(weights[0], Freedom(signed=True))
    for plan in groups[0]:
        yield replace(Template.of(plan.question.claim(parameters), terms, tuple(knots)), given=weights)


def _fails(template: Template, start: StartingPoint, point: Mapping[str, Exact]) -> bool:
    """Whether the solver's dual rules out the rate that was asked for or, if none was, any rate."""
    guess = float(min(rate.at(point) for rate in start.rates)) if start.rates else number_guess(template.claim)
    goal, program = template.goal, template.goal.program(guess)
    if program.hopeless:
        return True
    outside = clearly_outside(goal, program, guess, [BENEFIT_OF_THE_DOUBT] if start.rates else WEAKENINGS)
    return outside is not None and not goal.holds(program, outside.number)


def _finding(start: StartingPoint, sizes: Mapping[str, Exact], point: Mapping[str, Exact]) -> str:
    statement = start.statement
    # A parameter that the user did not fix is part of the point.
    open_names = [*statement.range.free, *(name for name in statement.parameters if f"_{name}" in start.factors)]
    place = [f"{name} = {write_number(value)}" for name, value in sizes.items()]
    place += [f"{name} = {float(statement.parameters[name].at(point)):.6g}" for name in open_names]
    place += ["L = 1"] if open_names or not place else []
    who = "these weights do not give" if start.given else "no potential of the shape searched gives"
    return f"{who} {'this' if start.rates else 'a'} rate at {', '.join(place)}"


def _advice(wanted: Wanted, start: StartingPoint) -> Iterator[str]:
    statement, scope = start.statement, start.statement.range
    if start.given:
        yield "leaving out --weight, so that the weights are searched"
    if start.rates:
        yield "leaving out --rate, to see the best that is found"
    steps = [name for name in statement.method.steps if name in wanted.pins]
    if halved := [f'--pin "{name}={write_formula(statement.parameters[name] / 2, scope)}"' for name in steps]:
        yield f"smaller steps, as in {' '.join(halved)}"
    if tuned := [name for name in statement.parameters if f"_{name}" in start.factors]:
        yield f"pinning {', '.join(tuned)} to a paper's formulas"
    if flags := narrower_ranges(scope):
        yield f"a narrower range, as in {flags}"
    if not start.given:
        terms = ", ".join(term_sets(statement.claim.trace, statement.setting)[0])
        yield f'a potential of your own, with --weight "TERM=FORMULA" for terms such as {terms}'
