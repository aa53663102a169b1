"""How much a step sends from each node, in whole vectors. What comes back to the nodes is not counted.

A compressor is taken to keep the share of the coordinates that rand-k or top-k would, 1/(1 + ω) or α.
"""

from collections.abc import Mapping
from fractions import Fraction

from .numbers import Number
from .oracle import AT_EACH_NODE, COMPONENT, COMPRESSOR, CONTRACTOR, GOSSIP, MASKS, MEAN, STATE, F
from .step import Combination, Path, StepDescription

_UNBIASED, _BIASED = ((operator, AT_EACH_NODE[operator]) for operator in (COMPRESSOR, CONTRACTOR))


def vectors_sent(step: StepDescription, constants: Mapping[str, Number]) -> Number:
    """The expected number."""
    return sum(path.probability * sent for path, sent in zip(step.paths, vectors_by_path(step, constants), strict=True))


def vectors_by_path(step: StepDescription, constants: Mapping[str, Number]) -> list[Number]:
    """A mean costs one, unless it follows from compressed or masked vectors alone."""
    paths = [_Messages(step, path, constants) for path in step.paths]
    # The mean of such state can be kept up to date from the messages that change it.
    kept = {name for name, slot in step.state.items() if slot.each and all(path.is_light(name) for path in paths)}
    read = {name for path in paths for name in path.states_in_means()} & kept
    return [path.total(read) for path in paths]


class _Messages:
    def __init__(self, step: StepDescription, path: Path, constants: Mapping[str, Number]) -> None:
        self._step, self._path, self._operations = step, path, path.operations
        self._families: set[int] = set()
        self._sizes: dict[int, Number] = {}  # of each output that is shorter than a whole vector
        for index, (_, operator, _, at, _, name, share) in enumerate(path.operations):
            is_given_one = any(self._held(parts) for parts in at) and operator != MEAN
            if operator.spreads or is_given_one or (operator == STATE and step.state[name].each):
                self._families.add(index)
            if operator in _UNBIASED:
                self._sizes[index] = Fraction(1) / (1 + constants["omega"])
            elif operator in _BIASED:
                self._sizes[index] = constants["contraction"]
            elif operator in MASKS.values():
                self._sizes[index] = share * (self._sizes.get(at[0][0][0], 1) if len(at[0]) == 1 else 1)

    def _held(self, parts: Combination) -> set[int]:
        return {index for index, _ in parts} & self._families

    def _heavy(self, parts: Combination, states: set[str]) -> set[int]:
        return {i for i in self._held(parts) - self._sizes.keys() if self._operations[i].name not in states}

    def is_light(self, name: str) -> bool:
        return not self._heavy(self._path.result.get(name, ()), {name})

    @property
    def _means(self) -> list[Combination]:
        return [operation.at[0] for operation in self._operations if operation.operator == MEAN]

    def states_in_means(self) -> set[str]:
        return {self._operations[index].name for parts in self._means for index in self._held(parts)}

    def _is_sent_whole(self, index: int) -> bool:
        """What f gives is a mean over the nodes. A single node need not send what only its compressors read."""
        if self._operations[index].operator not in (F, COMPONENT):
            return False
        uses = [parts for i, operation in enumerate(self._operations) if i not in self._sizes for parts in operation.at]
        uses += [*self._path.result.values(), *(store.entry for store in self._path.stores.values())]
        return self._step.has_nodes or any(index in dict(parts) for parts in uses)

    def total(self, kept: set[str]) -> Number:
        whole = sum(bool(self._heavy(parts, kept)) for parts in self._means)
        whole += sum(o.operator == GOSSIP or self._is_sent_whole(index) for index, o in enumerate(self._operations))
        wanted = [parts for parts in self._means if not self._heavy(parts, kept)]
        wanted += [parts for name, parts in self._path.result.items() if name in kept]
        light = {index for parts in wanted for index in self._held(parts)}
        return whole + sum(size for i, size in self._sizes.items() if i in light or i not in self._families)
