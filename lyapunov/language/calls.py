"""How often a step asks for gradients. A full gradient is paid for only if it is asked for and its point has moved."""

from collections.abc import Hashable

from .numbers import Number
from .oracle import CHOSEN_NODES, COMPONENT, GOSSIP, MEAN, NODES, STATE, TOSSED_NODES, F, H, Shape
from .step import Combination, Operation, Path, StepDescription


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
        for place, call in enumerate(path.operations):
            if not (call.operator.value or call.operator == NODES) or call.operator == H or call.sample:
                continue
            if call.operator == NODES and (mask := _only_mask(path, place)):
                found[index, call] = (path.probability * mask.step,) * 2
                continue
            names = [_state_name(path, parts) if call.shape is Shape.FORWARD else None for parts in call.at]
            moving = [other for other in paths if any(_moves(other, name) for name in names)]
            key: Hashable = (call.operator, call.block, *names) if all(names) else (index, call)
            asked = path.probability + (found[key][0] if key in found else 0)
            found[key] = asked, sum(other.probability for other in moving)
    return list(found.values())


def _only_mask(path: Path, place: int) -> Operation | None:
    """The mask of nodes through which all uses of an output pass, if there is one. The other nodes need not work."""
    if any(place in dict(parts) for parts in path.result.values()):
        return None
    masks = []
    for index, user in enumerate(path.operations):
        if any(place in dict(parts) for parts in user.at):
            is_mask, joins_nodes = user.operator in (CHOSEN_NODES, TOSSED_NODES), user.operator in (MEAN, GOSSIP)
            masks.append(user if is_mask else None if joins_nodes else _only_mask(path, index))
    return masks[0] if all(masks) and len({mask and mask.sample for mask in masks}) == 1 else None


def backward_steps(step: StepDescription) -> Number:
    """The expected number of proxes in a step. One at each node counts once."""
    return sum(path.probability * sum(o.shape is Shape.BACKWARD for o in path.operations) for path in step.paths)


def refreshed_gradients(step: StepDescription) -> int:
    """The full gradients that begin an epoch: those that a step may reuse, and one for each table and estimate."""
    masked = any(step.uses(mask) for mask in (CHOSEN_NODES, TOSSED_NODES))
    reused = sum(moved != 1 and not (masked and asked == moved) for asked, moved in full_gradients(step))
    return reused + len(step.start.stores) + sum(step.state[name].source is None for name in step.renewal.result)


def _state_name(path: Path, parts: Combination) -> str | None:
    """The piece of state that a combination is, if it is one."""
    if len(parts) != 1 or parts[0][1] != 1:
        return None
    operation = path.operations[parts[0][0]]
    return operation.name if operation.operator == STATE else None


def _moves(path: Path, name: str | None) -> bool:
    return name is None or (name in path.result and _state_name(path, path.result[name]) != name)
