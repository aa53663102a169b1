"""Which facts a proof of one step may want: each rule, at the points that the step and the potential visit.

Nothing here is trusted. A rule holds at any points, so a poor choice can only lose a proof.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations, permutations

from ..classes import minimax_rules as saddle
from ..classes import minimisation_rules as plain
from ..classes.rules import Rule, fact_name
from ..classes.setting import Setting
from ..kernel.algebra import Atom, Form, Value
from ..kernel.trace import Trace

Place = tuple[str, ...]
Candidate = tuple[Rule, Place, int]


def visited_facts(trace: Trace, setting: Setting, forms: Iterable[Form]) -> list[str]:
    """The names of the facts about whatever occurs in `forms`."""
    keys = dict.fromkeys(key for form in forms for key in form.terms)
    items = list(dict.fromkeys(item for key in keys for item in (key if isinstance(key, tuple) else (key,))))
    for item in items:  # the list grows, to take in what each point was computed from
        items += [atom for atom in dict.fromkeys(a for v in item.at for a in v.terms) if atom not in items]
    visits = _Visits(trace, items)
    if not trace.method.minimax:
        candidates = _minimisation(visits, setting)
    elif setting.convex:
        candidates = _monotone(visits)
    else:
        candidates = _two_sided(visits)
    rules = setting.rules
    return list(dict.fromkeys(fact_name(r, at, sample) for r, at, sample in candidates if r.name in rules))


class _Visits:
    def __init__(self, trace: Trace, items: list[Atom | Value]) -> None:
        self.trace, self._items = trace, items
        self.home: Place = tuple(trace.method.iterates.values())
        self.samples = sorted({item.time for item in items if isinstance(item, Atom) and item.centred})

    def places(self, *kinds: str, block: str = "", sample: int = 0) -> list[Place]:
        items = [item for item in self._items if item.kind in kinds]
        items = [a for a in items if not isinstance(a, Atom) or (block in ("", a.block) and sample in (0, a.time))]
        return list(dict.fromkeys(tuple(self.trace.label(v) for v in item.at) for item in items))


def _minimisation(visits: _Visits, setting: Setting) -> Iterator[Candidate]:
    # Under PL alone no distance to x* is bounded, so facts that hold one would only cost the proof its margin.
    optimum: list[Place] = [("x*",)] if "convex" in setting.implied else []
    places = list(dict.fromkeys([*visits.places("gradient", "gap", "noise"), *optimum]))
    for a, b in permutations(places, 2):
        yield plain.interpolation, a + b, 0
    if "strongly-convex" not in setting.implied:
        yield from ((rule, a, 0) for a in places if a != ("x*",) for rule in (plain.pl, plain.gradient_bound))
    if "variance" in setting.names:  # interpolation implies these, but not in a way that holds for a range of steps
        yield from ((plain.descent, a + visits.home, 0) for a in places if a not in (visits.home, *optimum))
    for sample in visits.samples:
        noisy = visits.places("noise", sample=sample)
        yield from ((plain.noise, a, sample) for a in noisy)
        for a, b in permutations(dict.fromkeys([*noisy, *optimum]), 2):
            yield plain.component_interpolation, a + b, sample


def _sampling(visits: _Visits) -> Iterator[Candidate]:
    for sample in visits.samples:
        for block, noise, variance in (
            ("x", saddle.x_noise, saddle.x_variance),
            ("y", saddle.y_noise, saddle.y_variance),
        ):
            noisy = visits.places("noise", block=block, sample=sample)
            yield from ((noise, a, sample) for a in noisy)
            yield from ((variance, a + b, sample) for a, b in combinations(noisy, 2))


def _two_sided(visits: _Visits) -> Iterator[Candidate]:
    """Values are carried from (x, y) to each other place by a move in x and then a move in y."""
    x, y = visits.home
    in_x, in_y = visits.places("gradient", block="x"), visits.places("gradient", block="y")
    for x2, y2 in dict.fromkeys([*visits.places("dual-gap"), *((a, y) for (a,) in visits.places("primal-gap"))]):
        if x2 != x:
            yield saddle.primal_descent, (x, x2), 0
            yield saddle.x_smooth, (x, x2, y), 0
            in_x.append((x, y))
        if y2 != y:
            yield saddle.y_smooth, (x2, y, y2), 0
            in_y.append((x2, y))
    for a in in_x:
        yield saddle.primal_pl, a[:1], 0
        yield saddle.growth, a, 0
    yield from ((saddle.y_pl, a, 0) for a in in_y)
    for places, along_x, along_y in (
        (in_x, saddle.lipschitz_xx, saddle.lipschitz_xy),
        (in_y, saddle.lipschitz_yx, saddle.lipschitz_yy),
    ):
        for (x1, y1), (x2, y2) in combinations(dict.fromkeys(places), 2):
            if x1 != x2:
                yield along_x, (x1, x2, y1), 0
            if y1 != y2:
                yield along_y, (x2, y1, y2), 0
    yield from _sampling(visits)


def _monotone(visits: _Visits) -> Iterator[Candidate]:
    places = visits.places("gradient", "dual-gap")
    for a, b in combinations([*places, ("x*", "y*")], 2):
        yield saddle.monotone, a + b, 0
        yield saddle.lipschitz, a + b, 0
    for a in visits.places("dual-gap"):
        yield saddle.primal_height, a[:1], 0
        yield saddle.y_pl, a, 0
    yield from _sampling(visits)
