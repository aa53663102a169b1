"""The places at which some forms speak of the function."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from ...kernel.algebra import Atom, Form, Value
from ...kernel.trace import Trace

Place = tuple[str, ...]  # the label of a point for each block, or for the first
MANY_PLACES = 9


class Visits:
    def __init__(self, trace: Trace, forms: Iterable[Form]) -> None:
        self.trace = trace
        self.home: Place = tuple(trace.method.iterates.values())
        self.optimum: Place = tuple(f"{block}*" for block in trace.method.iterates)
        keys = dict.fromkeys(key for form in forms for key in form.terms)
        self.items: list[Atom | Value] = list(
            dict.fromkeys(item for key in keys for item in (key if isinstance(key, tuple) else (key,)))
        )
        for item in self.items:  # the list grows, to take in what each point was computed from
            sources = dict.fromkeys(atom for point in item.at for atom in point.terms)
            self.items += [atom for atom in sources if atom not in self.items]
        self.atoms = [item for item in self.items if isinstance(item, Atom)]
        self.samples = sorted({atom.time for atom in self.atoms if atom.centred})

    def places(self, *kinds: str, block: str = "", sample: int = 0) -> list[Place]:
        items = [item for item in self.items if item.kind in kinds]
        items = [a for a in items if not isinstance(a, Atom) or (block in ("", a.block) and sample in (0, a.time))]
        return list(dict.fromkeys(tuple(map(self.trace.label, item.at)) for item in items))

    def pairs(self, places: Sequence[Place]) -> Iterator[tuple[Place, Place]]:
        """Of many places, only the pairs that include the optimum, the iterate or a place that the update reads."""
        places = list(dict.fromkeys(places))
        anchors = {self.home, self.optimum, *read_places(self.trace)} if len(places) > MANY_PLACES else set(places)
        return (pair for pair in combinations(places, 2) if anchors.intersection(pair))

    def proximal_pairs(self, block: str) -> Iterator[Place]:
        """Each point at which h is measured, with each other point at which a prox gave a subgradient."""
        trace, met = self.trace, set(self.atoms)
        results = [
            trace.label(result)
            for result, subgradient, *_ in trace.space.pairs.values()
            if result.block == block and any(atom.kind == "subgradient" and atom in met for atom in subgradient.terms)
        ]
        measured = [label for (label,) in self.places("penalty-gap") if trace.points[label].block == block]
        for result in results:
            yield from (
                (other, result) for other in dict.fromkeys([f"{block}*", *results, *measured]) if other != result
            )


def read_places(trace: Trace) -> list[Place]:
    """Those at which the update takes a gradient."""
    places = []
    for path in trace.step.paths:
        replay = trace.replay(path)
        for operation in path.operations:
            if operation.is_gradient:
                points = (replay.vector(parts, block) for parts, block in zip(operation.at, "xy", strict=False))
                places.append(tuple(map(trace.label, points)))
    return list(dict.fromkeys(places))
