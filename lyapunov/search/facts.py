"""Which facts a proof may want: each rule, at the points that the step and the potential visit."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..classes.rules import Fact
from ..classes.setting import Setting
from ..kernel.algebra import Form
from ..kernel.space import Points
from ..kernel.trace import Trace
from ..language.errors import Rejected
from .classes import advice_for
from .classes.visits import Visits


def visited_facts(trace: Trace, setting: Setting, forms: Iterable[Form]) -> list[Fact]:
    """The facts about whatever occurs in `forms`."""
    forms = list(forms)
    visits = Visits(trace, forms)
    # A fact about a table brings in sampled gradients, which want facts of their own.
    if of_tables := dict(_table_facts(visits, setting)):
        visits = Visits(trace, [*forms, *of_tables.values()])
    rules = setting.rules
    candidates = advice_for(setting).facts(visits)
    names = (Fact(rule.name, at, sample) for rule, at, sample in candidates if rule.name in rules)
    return list(dict.fromkeys([*names, *of_tables]))


def _table_facts(visits: Visits, setting: Setting) -> Iterator[tuple[Fact, Form]]:
    """For each table and each sample that reads it, how far the entry is from the gradient at each place."""
    trace, rule = visits.trace, advice_for(setting).table_rule()
    if not trace.tables or rule.name not in setting.rules:
        return
    facts = setting.facts(trace)
    reads = dict.fromkeys((atom.name, atom.time) for atom in visits.atoms if atom.kind == "table-noise")
    for label, table in trace.tables.items():
        entries = table.name + "+" * bool(table.stored)
        places = [visits.home, *(tuple(map(trace.label, at)) for at in _stored_at(trace, table.name))]
        for sample in (time for name, time in reads if name == entries):
            for place in dict.fromkeys(places + [visits.optimum] * setting.convex):
                name = Fact(rule.name, (label, *place), sample)
                with suppress(Rejected):  # the place may depend on the sample
                    if facts[name].terms:
                        yield name, facts[name]


def _stored_at(trace: Trace, table: str) -> Iterator[Points]:
    for other in trace.tables.values():
        if other.name == table and other.stored:
            yield from (
                atom.at for atom in other.stored[1].terms if atom.kind == "noise" and atom.time == other.stored[0].time
            )
