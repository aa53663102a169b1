"""A sum of a user's own functions and operators, for a method that names its parts. Their constants are declared."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lyapunov.language.oracle import STATE, Shape
from lyapunov.language.step import Replay, StepDescription

from ..arrays import Array, as_vector
from ..errors import InputError, Numeral, exact
from ..gradients import ArrayOracle
from .base import Problem
from .declared import apart, require_declared
from .estimates import ROUNDING

MAX_STEPS, AT_REST = 200_000, 1e-14
BELOW_TANGENT = 1e-6  # how far an estimated solution can put a value below its tangent there


class DeclaredPart:
    """A convex function if it has a `value(x)`, and otherwise a monotone operator.

    Give `prox(v, step)`, `grad(x)` or both, as the method needs. `mu` is its strong convexity or monotonicity, and `L`
    the Lipschitz constant of `grad`, if it has one.
    """

    def __init__(
        self,
        *,
        value: Callable[..., Any] | None = None,
        grad: Callable[..., ArrayLike] | None = None,
        prox: Callable[..., ArrayLike] | None = None,
        mu: Numeral = 0,
        L: Numeral | None = None,
    ) -> None:
        self.value, self._calls = value, {"grad": grad, "prox": prox}
        self.constants = {"mu": exact("mu", mu)} if exact("mu", mu) else {}
        self.constants |= {} if L is None else {"L": exact("L", L, positive=True)}
        if not (grad or prox):
            raise InputError("a part needs its grad or its prox")

    @property
    def classes(self) -> tuple[str, str]:
        curvature = ("strongly-" if "mu" in self.constants else "") + ("convex" if self.value else "monotone")
        smoothness = "smooth" if self.value else "lipschitz"
        return curvature, smoothness if "L" in self.constants else "nonsmooth"

    def call(self, name: str, x: Array, *step: float) -> Array:
        if (function := self._calls[name]) is None:
            raise InputError(f"the method takes the {name} of a part that was declared with none")
        return as_vector(f"the result of {name}", function(np.array(x, dtype=float), *step), len(x))

    def pair(self, x: Array) -> tuple[Array, Array]:
        """A point at x or near it, and the part's vector there."""
        if not self._calls["prox"]:
            return x, self.call("grad", x)
        return (result := self.call("prox", x, 1.0)), x - result


class DeclaredSum(Problem[Array]):
    """Find a zero of the sum of the `parts`, which have the names that the method gives them."""

    kind, n = "sum", 1

    def __init__(
        self, *, start: ArrayLike, objective: str = "the sum of the user's parts", **parts: DeclaredPart
    ) -> None:
        if not parts or not all(isinstance(part, DeclaredPart) for part in parts.values()):
            raise InputError("a sum needs one or more parts, as in A=DeclaredPart(prox=...)")
        self.start, self.objective, self.parts = as_vector("the start", start), objective, parts
        self.provenance = {"constants": "declared", "optimum": "estimated"}
        self._rest: dict[str, Array] = {}
        self._optimal: dict[str, Array] = {}

    @property
    def constants(self) -> dict[str, Fraction]:
        return {f"{name}_{A}": number for A, part in self.parts.items() for name, number in part.constants.items()}

    def at_rest_under(self, step: StepDescription) -> DeclaredSum:
        """A copy that knows its solution, and where this step rests, from repeating the step until nothing moves."""
        state = {name: self.start if slot.is_position else 0 * self.start for name, slot in step.state.items()}
        for _ in range(MAX_STEPS):
            before, state = state, state | Replay(step.paths[0], ArrayOracle(self), state).changed()
            size = max(np.abs(part).max() for part in (*state.values(), self.start))
            if max(np.abs(state[name] - before[name]).max() for name in state) <= AT_REST * size:
                break
        else:
            raise InputError(f"the method does not come to rest in {MAX_STEPS:,} steps, so the solution is not known")
        found, replay = copy(self), Replay(step.paths[0], ArrayOracle(self), state)
        found._rest, found._optimal = state, {}
        for index, call in enumerate(step.paths[0].operations):
            if call.operator != STATE:
                (point,), output = replay.points(call.at), replay.output(index)
                is_backward = call.shape is Shape.BACKWARD
                found.optimum = output if is_backward else point
                found._optimal[call.operator.symbol] = (point - output) / call.step if is_backward else output
        return found

    def rest(self, name: str) -> Array:
        return self._rest[name]

    def optimal(self, name: str) -> Array:
        return self._optimal[name]

    def part_gap(self, name: str, x: Array) -> float:
        value: Any = self.parts[name].value
        at, least, rise = float(value(x)), float(value(self.optimum)), self._optimal[name] @ (x - self.optimum)
        if not at - least - rise >= -BELOW_TANGENT * (1 + abs(at) + abs(least)):
            raise InputError(f"the value of {name} is not that of a convex function with this prox or gradient")
        return float(at - least - rise)

    def gap(self, x: Array) -> float:
        return sum(self.part_gap(name, x) for name in self.parts)

    def spot_check(self, before: tuple[Array, ...], after: tuple[Array, ...]) -> None:
        for name, part in self.parts.items():
            (a, u), (b, v) = part.pair(*before), part.pair(*after)
            if apart((a,), (b,)):
                distance, change = float(np.linalg.norm(b - a)), np.linalg.norm(v - u)
                curving, slack = (v - u) @ (b - a) / distance, ROUNDING * max(map(np.linalg.norm, (a, b, u, v)))
                require_declared(f"the mu of {name}", part.constants.get("mu", 0) * distance, curving, slack)
                require_declared(f"the L of {name}", change, part.constants.get("L", np.inf) * distance, slack)
