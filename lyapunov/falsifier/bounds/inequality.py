"""A line of a user's own lemma or proof, written as a Python function."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import islice, product
from math import prod
from types import GeneratorType
from typing import Any, cast

from ...classes.setting import Setting
from ...guarantees.claim import Claim
from ...guarantees.obligations import Obligation
from ...hand_proofs.lemma import Lemma, arguments_of
from ...hand_proofs.recursion import Measured, sides_of, weights_around
from ...kernel.purity import MAX_YIELDS
from ...kernel.terms import quantity
from ...language.errors import InputError
from ...language.numbers import COUNTS, Exact
from ...proofs.lemmas.argument import name_of
from ...proofs.lemmas.scope import SAMPLES, Line, NoProx, Values, filled, lines_of
from ..arithmetic.intervals import Real
from ..arithmetic.matrices import total
from ..dynamics.moments import expect
from ..dynamics.stages import STEP
from ..dynamics.stepping import State, Stepper, Vectors
from ..errors import OutOfReach
from ..functions.quadratic import Quadratic
from ..problem_classes.choices import Choices, between
from .bound import OfFunctions, Sides
from .cases import FunctionCase, Numbers
from .of_runs import potential

MAX_DRAWS = 40


class _WithNoProx:
    """A function with no h, as a line sees it."""

    def __init__(self, f: Quadratic) -> None:
        self._f = f

    def __getattr__(self, name: str) -> Any:
        if name in ("prox", "prox_x", "prox_y"):
            raise NoProx
        return getattr(self._f, name)


class Inequality(OfFunctions):
    """The line of that `name`, with both sides averaged over any samples. Its numbers are among any `choices`."""

    def __init__(self, lemma: Lemma, name: str, choices: Sequence[Numbers] = ()) -> None:
        whole = lemma.function is not None and name == name_of(lemma.function)
        statement = f"the bound {name}" if whole else f"the line {name!r}"
        super().__init__(statement, guesses_point=True, shrinks_numbers=True)
        self.lemma, self.name, self.choices = lemma, name, choices
        self._read = lru_cache(maxsize=256)(self._work_out)

    def _work_out(self, variables: tuple[tuple[str, Exact], ...]) -> tuple[Setting, dict[str, Exact]] | str:
        """The class and every number, or why nothing is claimed for these."""
        values = Values(self.lemma.scope, {name: Fraction(number) for name, number in variables})
        try:
            for condition, margin in values.margins():
                if not condition.holds(margin):
                    return f"the numbers are outside their range: they fail {condition}"
            numbers = values.numbers()
            if any(numbers[name].denominator != 1 for name in ("n", "batch") if name in numbers):
                return "n and batch must be whole numbers"
            return values.setting().validate(), numbers
        except (ZeroDivisionError, InputError) as error:
            return f"the numbers are outside their range: {error}"

    def refusal(self, numbers: Numbers) -> str | None:
        found = self._read(tuple(numbers.items()))
        return found if isinstance(found, str) else None

    def known(self, numbers: Numbers) -> tuple[Setting, dict[str, Exact]]:
        return cast(tuple[Setting, dict[str, Exact]], self._read(tuple(numbers.items())))

    def setting(self, numbers: Numbers) -> Setting:
        return self.known(numbers)[0]

    def draw_numbers(self, choices: Choices) -> Numbers:
        if self.choices:
            numbers = {name: Fraction(x) for name, x in choices.pick("numbers", self.choices).items()}
            alone = numbers | {name: Fraction(choices.pick(name, [1, 1, 1, 2])) for name in numbers.keys() & {"batch"}}
            return numbers if self.refusal(alone) else alone
        drawn = {name: between(choices, name, high, low) for name, (low, high) in self.lemma.ranges.items()}
        return drawn | {name: Fraction(round(drawn[name])) for name in COUNTS if name in drawn}

    def _run(self, f: Quadratic, numbers: Numbers) -> Stepper:
        return Stepper(cast(Claim, self.lemma.claim).method, self.known(numbers)[1], f)

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        if self.lemma.claim:
            return self._run(f, numbers).at_rest()
        return {name: f.centres["xy".index(block)] for name, block in self.lemma.scope.points.items()}

    def each_line(self, f: Quadratic, point: Vectors, numbers: Numbers) -> list[tuple[Fraction, list[Line]]]:
        """The lines for each draw of the samples, with its probability."""
        function, known = cast(Any, self.lemma.function), self.known(numbers)[1]
        state: State = self._run(f, numbers).state(point) if self.lemma.claim else dict(point)
        samples, found = [name for name in SAMPLES if name in arguments_of(function)], []
        size, scope = int(known["batch"]), self.lemma.scope
        seen = f if scope.may_lack_h or "composite" in scope.assumptions else _WithNoProx(f)
        if f.batch_count(size) ** len(samples) > MAX_DRAWS:
            raise OutOfReach(f"the samples can fall in more than {MAX_DRAWS} ways")
        for draws in product(f.batches(size) if samples else [], repeat=len(samples)):
            given = filled(function, known, state | {name: fi for name, (_, fi) in zip(samples, draws, strict=True)})
            try:
                result = function(seen, **given)
                result = list(islice(result, MAX_YIELDS)) if isinstance(result, GeneratorType) else result
            except ZeroDivisionError:
                raise OutOfReach from None
            found.append((prod((p for p, _ in draws), start=Fraction(1)), lines_of(result, name_of(function))))
        return found

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        draws = self.each_line(f, point, numbers)
        found = [(p, line) for p, lines in draws for line in lines if line.name == self.name]
        if len(found) != len(draws):
            raise OutOfReach(f"there is no line {self.name!r} here")
        is_exact = all(isinstance(side, int | Real) for _, line in found for side in (line.smaller, line.larger))
        if not (is_exact or f.is_lifted):
            raise InputError("each side must be one exact number: write x / 2 or Fraction(1, 2) * x, and not 0.5 * x")
        return Sides(total(p * line.smaller for p, line in found), total(p * line.larger for p, line in found))

    def worst_case(self, f: Quadratic, numbers: Numbers) -> tuple[FunctionCase, Sides]:
        """The sides may be no quadratic forms, so the point that they give as forms is only a guess."""
        case = self.somewhere(f, numbers)
        with suppress(Exception):  # Whatever the user's code raises on forms; a true error recurs at a point.
            case = super().worst_case(f, numbers)[0]
        return case, self.measure(case)

    def somewhere(self, f: Quadratic, numbers: Numbers) -> FunctionCase:
        return FunctionCase(f, {name: at + 1 for name, at in self.rest(f, numbers).items()}, numbers)


class PotentialLine(Inequality):
    """One that a recursion adds: that a weight is not negative, or an obligation of its potential."""

    def __init__(self, lemma: Lemma, name: str, choices: Sequence[Numbers], asked: Obligation | str) -> None:
        super().__init__(lemma, name, choices)
        self._asked = asked

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        (setting, known), lemma = self.known(numbers), self.lemma
        if isinstance(self._asked, str):
            return Sides(Fraction(0), known[self._asked])
        run, claim = self._run(f, numbers), cast(Claim, lemma.claim)
        parameters = {name: known[name] for name in (*claim.method.parameters, "batch")}
        claim = Claim(claim.method, setting, parameters, claim.guarantee, claim.proof, claim.quantity)
        now, after, last = (potential(claim, weights) for weights in weights_around(lemma, known))
        state, measure = run.state(point), quantity(claim.method, claim.quantity)
        stale = f.gap(state[min(claim.method.snapshots)]) if claim.guarantee.grows else 0
        values = now(f, state), expect(run, after, STEP, state), last(f, state), last(f, run.reset(state))
        is_ahead = claim.guarantee.grows or claim.guarantee.iterates == "new"
        at = Measured(*values, measure(f, state), expect(run, measure, STEP, state) if is_ahead else 0, stale)
        rate, lower = (known.get(lemma.bounds.get(name, ""), 0) for name in ("rate", "lower"))
        return Sides(*sides_of(self._asked, claim.guarantee, at, rate, lower))
