"""A user's lines on symbolic vectors and numbers, and the record of those that the kernel has accepted."""

from __future__ import annotations

import inspect
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...guarantees.claim import Claim
from ...guarantees.meaning import check_meaning
from ...kernel.algebra import ONE, Form, Vector
from ...kernel.domains import as_argument
from ...kernel.polynomials import Polynomial
from ...kernel.prover import Identity, Squares, prove
from ...kernel.purity import MAX_YIELDS, call
from ...kernel.space import Points, Space
from ...kernel.trace import Trace
from ...kernel.views import Measures
from ...language.declarations import Point
from ...language.errors import InputError
from ...language.method import Method
from ...language.numbers import Number
from ...language.oracle import GOSSIP, MEAN, H, Operator
from .hypotheses import Hypotheses
from .scope import SAMPLES, Line, NoProx, Scope, Values, filled, lines_of


class _OfALemma(Measures):
    """It refuses calls that would be the identity, since the line would then be another than was meant."""

    def __init__(self, space: Space, may_lack_h: bool, shared: Iterable[Vector]) -> None:
        super().__init__(space)
        self._has_prox, self._shared = may_lack_h or H in space.objective, {point.key for point in shared}

    def apply(self, operator: Operator, block: str, at: Points) -> Vector:
        if operator in (MEAN, GOSSIP) and at[0].key in self._shared:
            raise InputError("all nodes share each point of a lemma; for a family, write a Recursion")
        return super().apply(operator, block, at)

    def backward(self, operator: Operator, block: str, point: Vector, step: Number) -> Vector:
        if operator == H and not self._has_prox:
            raise NoProx
        return super().backward(operator, block, point, step)


class Argument:
    """Given a claim, with no numbers yet, the points are its method's state, and those of a step have their labels."""

    def __init__(self, scope: Scope, domain: Hypotheses, claim: Claim | None = None) -> None:
        self.scope, self.domain = scope, domain
        values = Values(scope, {name: domain.formula(Polynomial.variable(name)) for name in scope.variables})
        with domain.defining():
            for condition, margin in values.margins():
                domain.suppose(margin, condition.strict)
            self.setting, self.numbers = values.setting(), values.numbers()
            # Which rules are sound depends only on the assumptions, and on which constants vanish.
            replace(self.setting, constants={n: int(bool(c)) for n, c in self.setting.constants.items()}).validate()
            if claim:
                parameters = {name: self.numbers[name] for name in (*claim.method.parameters, "batch")}
                claim = replace(claim, setting=self.setting, parameters=parameters, domain=domain, traces={})
                check_meaning(claim)
            self.claim = claim
            self.trace = (
                claim.ledger.trace if claim else Trace(_at_rest(scope), self.numbers, domain, self.setting.operators)
            )
        self.proved: dict[Hashable, Identity] = {}
        self._slacks: dict[Hashable, Form] = {}
        self.facts: Mapping[Any, Form] = ChainMap(self._slacks, self.setting.facts(self.trace))  # type: ignore[arg-type]

    def lines(self, function: Callable[..., object]) -> list[Line]:
        """It is called once, so what is proved is what that call returned."""
        numbers = {name: as_argument(number) for name, number in self.numbers.items()}
        samples = {name: self.trace.f.component(time) for time, name in enumerate(SAMPLES, 1)}
        wanted = filled(function, numbers, {**self.trace.state, **samples})
        shared = [] if self.claim else [self.trace.points[name] for name in self.scope.points]
        f = _OfALemma(self.trace.space, self.scope.may_lack_h, shared)
        with self.domain.defining():
            lines = lines_of(call(function, f, **wanted), name_of(function))
        if len(lines) > MAX_YIELDS:
            raise InputError(f"a proof may have at most {MAX_YIELDS} lines")
        self.trace.label_all()
        return [line._replace(smaller=Form({}) + line.smaller, larger=Form({}) + line.larger) for line in lines]

    def accept(
        self, name: Hashable, slack: Form, multipliers: Mapping[Any, Number], squares: Sequence[Squares[Vector]]
    ) -> None:
        """Raise Rejected unless slack ≥ 0 follows from the facts and from what was accepted before."""
        self.proved[name] = prove(self.domain, slack, multipliers, self.facts, squares, str(name))
        self._slacks[name] = slack
        if slack.terms.keys() == {ONE}:
            self.domain.suppose(slack.terms[ONE])


def name_of(function: Callable[..., object]) -> str:
    return str(getattr(function, "__name__", "given"))


def _at_rest(scope: Scope) -> Method:
    """A method that has the lemma's points for its state, and never moves them."""

    def update(f: object, **points: object) -> dict[str, object]:
        return {}

    blocks = {block: block for block in scope.problem_class.blocks if block not in scope.points.values()}
    state = {name: Point(block) for name, block in {**scope.points, **blocks}.items()}
    arguments = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in ("f", *state)]
    update.__signature__ = inspect.Signature(arguments)  # type: ignore[attr-defined]
    return Method("lemma", update, state, {})
