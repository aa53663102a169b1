"""Where a method with named parts comes to rest: the state that a step leaves as it is, at a solution."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from ..language.errors import InputError, Rejected
from ..language.oracle import STATE, Shape
from ..language.step import Combination, StepDescription
from .algebra import Atom, Vector
from .space import Space


def resting_state(space: Space, steps: Sequence[StepDescription], name: str) -> dict[str, Vector]:
    """At rest each operator is taken where the optimality condition has it. That is a linear system in the state.

    Every step must keep the same state. A piece that they leave open rests at the solution or, if a direction, at zero.
    """
    slots, zero = steps[0].state, Vector("x", {})
    unknowns = {piece: Atom(-1 - i, "rest", "x") for i, piece in enumerate(slots)}
    state = {piece: Vector("x", {atom: 1}) for piece, atom in unknowns.items()}
    equations = [each for step in steps for each in _must_vanish(space, step, state)]
    for piece, atom in unknowns.items():
        usual = space.optimum["x"] if slots[piece].is_position else zero
        pivot = next(_solved_for(atom, [*equations, Vector("x", {atom: 1}) - usual]))
        equations = [each - pivot * each.terms.get(atom, 0) for each in equations]
        state = {other: rest - pivot * rest.terms.get(atom, 0) for other, rest in state.items()}
    if any(each.terms for each in equations):
        raise InputError(
            f"no state of {name} stays as it is at a solution, where the vectors of its functions and operators sum "
            "to zero; check the signs and the steps of the update, which may vary only if that state does not"
        )
    return state


def _must_vanish(space: Space, step: StepDescription, state: Mapping[str, Vector]) -> Iterator[Vector]:
    (path,), outputs = step.paths, list[Vector]()

    def vector(parts: Combination) -> Vector:
        return sum((outputs[index] * coefficient for index, coefficient in parts), Vector("x", {}))

    for call in path.operations:
        if call.operator == STATE:
            outputs.append(state[call.name])
            continue
        home, optimal = space.home(call.operator), space.optimal[call.operator, "x"]
        yield vector(call.at[0]) - home - optimal * call.step
        outputs.append(home if call.shape is Shape.BACKWARD else optimal)
    yield from (vector(parts) - state[piece] for piece, parts in path.result.items())


def _solved_for(atom: Atom, equations: list[Vector]) -> Iterator[Vector]:
    """Those whose coefficient on this unknown is shown not to vanish, divided by it."""
    for equation in equations:
        if coefficient := equation.terms.get(atom):
            with suppress(Rejected):
                yield equation / coefficient
