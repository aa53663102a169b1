"""The places at which some forms speak of the function."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from ...kernel.algebra import Atom, Form, Key, Value
from ...kernel.space import Points
from ...kernel.trace import Trace, Unrolled
from ...language.oracle import AT_EACH_NODE, MASKS, NODE_NOISE, NODES, F, H, Operator

Item = Atom | Value
Place = tuple[str, ...]  # the label of a point for each block, or for the first
GRADIENTS = F.forward, F.backward  # the kinds of atom that are a gradient of f
NODE_GRADIENTS = NODES.forward, NODES.backward
MANY_PLACES = 9


def items_of(key: Key | Atom) -> tuple[Item, ...]:
    """A value, or the two atoms of an inner product."""
    return key if isinstance(key, tuple) else (key,)


def atoms_in(keys: Iterable[Key]) -> list[Atom]:
    return sorted({atom for key in keys if isinstance(key, tuple) for atom in key}, key=lambda atom: atom.index)


def taken_at(item: Item, trace: Trace) -> Points:
    """A backward step gives its operator's vector at its result, and not at the point from which it steps."""
    pairs = (pair for pair in trace.space.pairs.values() if item.kind == pair.operator.backward)
    return next(((pair.result,) for pair in pairs if item in pair.vector.terms), item.at)


def random_operators(trace: Trace) -> dict[str, Operator]:
    """Those that add an error to the vector that they are given, by the kind of that error."""
    operators = *trace.space.operators, NODE_NOISE, *MASKS.values(), *AT_EACH_NODE.values()
    return {operator.drawn: operator for operator in operators if operator.drawn and not operator.forward}


class Visits:
    def __init__(self, trace: Trace, forms: Iterable[Form]) -> None:
        self.trace = trace
        self.home: Place = tuple(trace.method.iterates.values())
        self.optimum: Place = tuple(f"{block}*" for block in trace.method.iterates)
        self.items = list(dict.fromkeys(item for form in forms for key in form.terms for item in items_of(key)))
        seen = set(self.items)
        for item in self.items:  # the list grows, to take in what each point was computed from
            self.items += (sources := list(dict.fromkeys(a for point in item.at for a in point.terms if a not in seen)))
            seen.update(sources)
        self.atoms = [item for item in self.items if isinstance(item, Atom)]
        errors = random_operators(trace)
        self.samples = sorted({atom.time for atom in self.atoms if atom.centred or atom.kind in errors})

    def places(self, *kinds: str, block: str = "", sample: int = 0) -> list[Place]:
        items = [item for item in self.items if item.kind in kinds]
        items = [a for a in items if not isinstance(a, Atom) or (block in ("", a.block) and sample in (0, a.time))]
        return list(dict.fromkeys(tuple(map(self.trace.label, taken_at(item, self.trace))) for item in items))

    def pairs(self, places: Sequence[Place]) -> Iterator[tuple[Place, Place]]:
        """Of many places, only the pairs that include the optimum, the iterate or a place that the update reads."""
        places = list(dict.fromkeys(places))
        are_many = len(places) > MANY_PLACES and not isinstance(self.trace, Unrolled)
        anchors = {self.home, self.optimum, *read_places(self.trace)} if are_many else set(places)
        return (pair for pair in combinations(places, 2) if anchors.intersection(pair))

    def proximal_pairs(self, block: str) -> Iterator[Place]:
        """Each point at which h is measured, with each other point at which a prox gave a subgradient."""
        results = self.places(H.backward, block=block)
        measured = [place for place in self.places(H.value, "gap") if self.trace.points[place[0]].block == block]
        others = dict.fromkeys([(f"{block}*",), *results, *measured])
        return (other + result for result in results for other in others if other != result)


def read_places(trace: Trace) -> list[Place]:
    """Those at which the update takes a gradient."""
    places = []
    for path in trace.step.paths:
        replay = trace.replay(path)
        places += [tuple(map(trace.label, replay.points(o.at))) for o in path.operations if o.is_gradient]
    return list(dict.fromkeys(places))
