"""How often a step asks for gradients. A full gradient is paid for only if it is asked for and its point has moved."""

from collections.abc import Hashable

from .numbers import Number
from .oracle import COMPONENT, STATE, F, H, Shape
from .step import Combination, Path, StepDescription


def sampled_gradients(step: StepDescription) -> Number:
    """The expected number in a step, with a mini-batch counted once."""
    return sum(
        path.probability * sum(o.operator in (F, COMPONENT) and o.sample > 0 for o in path.operations)
        for path in step.paths
    )


def full_gradients(step: StepDescription) -> list[tuple[Number, Number]]:
    """For each, the chance that a step asks for it, and the chance that a step moves its point.

    Those at the same pieces of state are one. Any other, as in a backward step, is at a new point each time.
    """
    paths = [path for path in step.paths if path.probability != 0]
    found: dict[Hashable, tuple[Number, Number]] = {}
    for index, path in enumerate(paths):
        for call in (o for o in path.operations if o.operator.value and o.operator != H and not o.sample):
            names = [_state_name(path, parts) if call.shape is Shape.FORWARD else None for parts in call.at]
            moving = [other for other in paths if any(_moves(other, name) for name in names)]
            key: Hashable = (call.operator, call.block, *names) if all(names) else (index, call)
            asked = path.probability + (found[key][0] if key in found else 0)
            found[key] = asked, sum(other.probability for other in moving)
    return list(found.values())


def refreshed_gradients(step: StepDescription) -> int:
    """The full gradients that begin an epoch: those that a step may reuse, and one for each table and estimate."""
    reused = sum(moved != 1 for _, moved in full_gradients(step))
    return reused + len(step.start.stores) + sum(step.state[name].source is None for name in step.renewal.result)


def _state_name(path: Path, parts: Combination) -> str | None:
    """The piece of state that a combination is, if it is one."""
    if len(parts) != 1 or parts[0][1] != 1:
        return None
    operation = path.operations[parts[0][0]]
    return operation.name if operation.operator == STATE else None


def _moves(path: Path, name: str | None) -> bool:
    return name is None or (name in path.result and _state_name(path, path.result[name]) != name)
