"""Component gradients, counted from the description of a step. The gradient in one of two blocks counts a half."""

import math
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import cast

from ..guarantees.claim import Claim
from ..language.declarations import Estimate, Table
from ..language.errors import InputError
from ..language.numbers import Exact
from ..language.step import Combination, Operation, Path

MAX_GROWING_EPOCHS = 4096


def step_gradients(claim: Claim) -> Fraction:
    """The expected number in a step. A full gradient is paid for only when it is asked for and its point has moved."""
    sampled = sum(_chance(path) * len(_calls(path, "sampled")) for path in claim.step.paths)
    full = sum(min(called, moved) for called, moved in full_calls(claim))
    total = sampled * claim.parameters.get("batch", 1) + claim.setting.constants.get("n", 1) * full
    return total * Fraction(1, len(claim.method.iterates))


def snapshot_gradients(claim: Claim) -> Fraction:
    """The number paid once in each epoch, or once in a run by a method with no epochs."""
    held = sum(moved < 1 for _, moved in full_calls(claim)) + len(claim.method.named(Table, Estimate))
    return claim.setting.constants.get("n", 1) * Fraction(held, len(claim.method.iterates))


def epoch_gradients(claim: Claim, steps: Exact) -> Fraction:
    return snapshot_gradients(claim) + steps * step_gradients(claim)


def first_epoch(L: Exact | float, distance: Exact | float, gap: Exact | float) -> int:
    """m_0 = ⌈LΘ/Δ_0⌉. From a shorter first epoch, the potential would fall through its denominators alone."""
    return max(1, math.ceil(L * distance / gap)) if gap > 0 else 1


def growing_lengths(first: int, growth: Exact) -> Iterator[int]:
    """The steps in each of as many growing epochs as are ever planned."""
    for _ in range(MAX_GROWING_EPOCHS):
        yield first
        first = math.ceil(growth * first)


def growing_gradients(claim: Claim, first: int, epochs: int) -> Fraction:
    """The number in that many growing epochs, of which the first has `first` steps."""
    if epochs > MAX_GROWING_EPOCHS:
        raise InputError(f"reaching --eps takes more than {MAX_GROWING_EPOCHS} epochs; use a larger --growth")
    steps = sum(
        length for _, length in zip(range(epochs), growing_lengths(first, claim.parameters["growth"]), strict=False)
    )
    return epochs * snapshot_gradients(claim) + steps * step_gradients(claim)


def _chance(path: Path) -> Fraction:
    return cast(Fraction, path.probability)


def _calls(path: Path, kind: str) -> list[Operation]:
    return [operation for operation in path.operations if operation.kind == kind]


def full_calls(claim: Claim) -> list[tuple[Fraction, Fraction]]:
    """For each distinct full gradient, the chance that a step asks for it, and the chance that its point moves."""
    paths = [path for path in claim.step.paths if path.probability != 0]
    calls: dict[Hashable, tuple[Fraction, Fraction]] = {}
    for index, path in enumerate(paths):
        for call in _calls(path, "gradient"):
            names = [_state_name(path, parts) for parts in call.at]
            moving = [other for other in paths if any(name is None or _changes(other, name) for name in names)]
            key: Hashable = (call.block, *names) if all(names) else (index, call)
            called = _chance(path) + (calls[key][0] if key in calls else 0)
            calls[key] = called, sum(map(_chance, moving), Fraction(0))
    return list(calls.values())


def _state_name(path: Path, parts: Combination) -> str | None:
    """The piece of state that a combination is, if it is one."""
    if len(parts) != 1 or parts[0][1] != 1:
        return None
    operation = path.operations[parts[0][0]]
    return operation.name if operation.kind == "state" else None


def _changes(path: Path, name: str) -> bool:
    return name in path.result and _state_name(path, path.result[name]) != name
