"""The terms of a potential at each state that a proof speaks of."""

from collections.abc import Mapping
from functools import cached_property

from ..language.errors import InputError
from ..language.numbers import Number
from .algebra import Form, combine
from .domains import as_argument
from .space import Measures
from .terms import Term
from .trace import State, Trace


class Ledger:
    """Each term `now`, its expected `drop` in one step, and its value after the `reset` that begins an epoch."""

    def __init__(self, trace: Trace, terms: Mapping[str, Term], quantity: Term, numbers: Mapping[str, Number]) -> None:
        self.trace, self._terms = trace, terms
        self._numbers = {name: as_argument(number) for name, number in numbers.items()}
        self.now, renewed = self.at(trace.state), trace.reset()
        is_same = all(renewed[name] is part for name, part in trace.state.items())
        self.reset = self.now if is_same else self.at(renewed)
        after = [(-outcome.probability, self.at(outcome.state)) for outcome in trace.outcomes]
        self.drop = {}
        for term in terms:
            self.drop[term] = combine([(1, self.now[term]), *((chance, forms[term]) for chance, forms in after)])
        self.quantity: Form = quantity(trace.f, trace.state)
        self.next_quantity = combine((o.probability, quantity(trace.f, o.state)) for o in trace.outcomes)
        trace.label_all()

    @cached_property
    def start(self) -> dict[str, Form]:
        """Each term as a run begins."""
        forms = self.at(self.trace.start())
        self.trace.label_all()
        return forms

    def at(self, state: State) -> dict[str, Form]:
        f = Measures(self.trace.space)
        forms = {name: term(f, {**self._numbers, **state}) for name, term in self._terms.items()}
        for name, form in forms.items():
            if not isinstance(form, Form):
                raise InputError(f"the term {name!r} of the potential must be a gap or an inner product")
        return forms
