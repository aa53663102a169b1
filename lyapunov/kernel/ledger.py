"""The terms of a potential at each state that a proof speaks of."""

from collections.abc import Mapping
from functools import cached_property

from ..language.errors import InputError
from ..language.numbers import Number
from ..language.step import StepDescription
from .algebra import Form, combine
from .domains import as_argument
from .terms import STEP, Term
from .trace import State, Trace
from .views import Measures


class Ledger:
    """Each term `now`, its expected `drop` in one step, and its value after the `reset` that begins an epoch."""

    def __init__(self, trace: Trace, terms: Mapping[str, Term], quantity: Term, numbers: Mapping[str, Number]) -> None:
        self.trace, self._terms = trace, terms
        self._numbers = {name: as_argument(number) for name, number in numbers.items()}
        self.now, renewed = self.at(trace.state), trace.reset()
        is_same = all(renewed[name] is part for name, part in trace.state.items())
        self.reset = self.now if is_same else self.at(renewed)
        after = [(-outcome.probability, self.at(outcome.state, trace.next_step)) for outcome in trace.outcomes]
        self.drop = {}
        for term in terms:
            self.drop[term] = combine([(1, self.now[term]), *((chance, forms[term]) for chance, forms in after)])
        self.quantity = measured(quantity, trace, trace.state)
        self.next_quantity = combine((o.probability, measured(quantity, trace, o.state)) for o in trace.outcomes)
        trace.label_all()

    @cached_property
    def start(self) -> dict[str, Form]:
        """Each term as a run begins."""
        forms = self.at(self.trace.start(), self.trace.first_step)
        self.trace.label_all()
        return forms

    def at(self, state: State, step: StepDescription | None = None) -> dict[str, Form]:
        """`step` is the one that is taken from this state."""
        f, known = Measures(self.trace.space), {**self._numbers, **state, STEP: step}
        forms = {name: term(f, known) for name, term in self._terms.items()}
        for name, form in forms.items():
            if not isinstance(form, Form):
                raise InputError(f"the term {name!r} of the potential must be a gap or an inner product")
        return forms


def measured(quantity: Term, trace: Trace, state: State) -> Form:
    """A measure of the user's may read the constants and the parameters that are the same at every step."""
    form = quantity(Measures(trace.space), {**trace.steady, **state})
    if not isinstance(form, Form):
        raise InputError("a measure must be a gap or an inner product")
    return form
