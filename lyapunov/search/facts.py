"""Which facts a proof may want: each rule, at the points that the step and the potential visit."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations_with_replacement, product

from ..classes.rules import Fact
from ..classes.setting import Setting
from ..kernel.algebra import Form
from ..kernel.trace import Trace
from ..language.errors import Rejected
from ..language.oracle import F
from .classes import advice_for
from .classes.advice import Candidate
from .classes.visits import Visits


def visited_facts(trace: Trace, setting: Setting, forms: Iterable[Form]) -> list[Fact]:
    """The facts about whatever occurs in `forms`."""
    forms = list(forms)
    visits = Visits(trace, forms)
    # A fact about a table brings in sampled gradients, which want facts of their own.
    if of_tables := dict(_table_facts(visits, setting)):
        visits = Visits(trace, [*forms, *of_tables.values()])
    candidates = [*advice_for(setting).facts(visits), *_drawn_facts(visits, setting)]
    rules = setting.rules
    facts = (Fact(rule.name, at, sample) for rule, at, sample in candidates if rule.name in rules)
    return list(dict.fromkeys([*facts, *of_tables]))


def _drawn_facts(visits: Visits, setting: Setting) -> Iterator[Candidate]:
    """The rules of an assumption that brings a random operator, wherever that operator was applied."""
    for entry, sample in product(setting.entries, visits.samples):
        places = visits.places(*(operator.drawn for operator in entry.operators), sample=sample)
        for rule in (rule for rule in entry.rules if rule.sampled and places):
            yield from ((rule, sum(at, ()), sample) for at in combinations_with_replacement(places, len(rule.blocks)))


def _table_facts(visits: Visits, setting: Setting) -> Iterator[tuple[Fact, Form]]:
    """For each table and each sample that reads it, how far the entry is from the gradient at each place."""
    trace = visits.trace
    if not trace.tables or (rule := advice_for(setting).table_rule).name not in setting.rules:
        return
    facts, optimum = setting.facts(trace), [visits.optimum] if setting.convex else []
    for label, table in trace.tables.items():
        entries = f"{table.name}+" if table.stored else table.name
        samples = dict.fromkeys(atom.time for atom in visits.atoms if atom.centred and atom.name == entries)
        stores = [other.stored for other in trace.tables.values() if other.name == table.name and other.stored]
        noises = [a for fi, entry in stores for a in entry.terms if a.kind == F.drawn and a.time == fi.time]
        places = dict.fromkeys([visits.home, *(tuple(map(trace.label, noise.at)) for noise in noises), *optimum])
        for sample, place in product(samples, places):
            with suppress(Rejected):  # the place may depend on the sample
                if facts[fact := Fact(rule.name, (label, *place), sample)].terms:
                    yield fact, facts[fact]
