"""The facts that a line may want: every rule, at the points that the line visits."""

from collections.abc import Iterable, Iterator
from itertools import product

from ...classes.rules import Fact, Rule
from ...classes.setting import Setting
from ...kernel.algebra import Form
from ...kernel.trace import Trace
from ...language.oracle import F
from ..classes.visits import Place, Visits


def facts_about(trace: Trace, setting: Setting, forms: Iterable[Form]) -> Iterator[Fact]:
    visits = Visits(trace, forms)
    kinds = dict.fromkeys(item.kind for item in visits.items if item.at)
    for rule in setting.rules.values():
        for sample in visits.samples if rule.sampled else [0]:
            places = visits.places(F.drawn, sample=sample) if sample else visits.places(*kinds)
            places += [visits.home] if "t" in rule.blocks else []
            yield from (Fact(rule.name, at, sample) for at in _arguments(rule, trace, [*places, visits.optimum]))


def _arguments(rule: Rule, trace: Trace, places: list[Place]) -> Iterator[Place]:
    """Different points. In a game they must make up a place that is visited or, if they are two places, both."""
    labels = dict.fromkeys(label for place in places for label in place)
    choices = {block: [label for label in labels if trace.points[label].block == block] for block in "xy"}
    for at in product(*(choices.get(block, list(trace.tables)) for block in rule.blocks)):
        xs, ys = ([label for label in at if label in choices[block]] for block in "xy")
        if len(xs) == len(ys) == 2:
            if at[:2] < at[2:] and {at[:2], at[2:]} <= set(places):  # these rules are symmetric
                yield at
        elif len(set(at)) == len(at) and (not (xs and ys) or set(product(xs, ys)) & set(places)):
            yield at
