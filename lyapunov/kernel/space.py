"""The symbolic function that steps, potentials and rules are applied to."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from ..language.errors import InputError
from ..language.numbers import Number
from ..language.oracle import COMPONENT, F, Gradients, H, Named, Operator, Proximal, Role, Shape, unsupported
from .algebra import ONE, Atom, Form, Value, Vector, squared
from .domains import Domain, exact

Points = tuple[Vector, ...]


class Pair(NamedTuple):
    """A backward step: result = argument − step·vector, where the vector is the operator's at the result."""

    result: Vector
    vector: Vector
    operator: Operator
    argument: Vector
    step: Number


def require_points(operator: Operator, block: str, at: Sequence[object], blocks: tuple[str, ...]) -> None:
    """An operator with a forward shape takes a point of every block, and any other a vector of its own."""
    if operator.forward and (_blocks_of(at) != blocks or block not in blocks):
        wanted = "grad(x)" if len(blocks) == 1 else "grad_x(x, y) and grad_y(x, y)"
        raise InputError(f"the gradients of this method are {wanted}")
    if not operator.forward and _blocks_of(at) != (block,):
        raise InputError(f"{operator.symbol} is applied here to one vector, which must be of block {block}")


class Space:
    """The atoms of one step. Asking twice for the same thing gives the same atom.

    A point, and the vector of each term of the objective, is its value at the optimum plus an atom. The optimality
    condition is that those vectors cancel there, so each is zero only if it is alone.
    """

    def __init__(self, blocks: tuple[str, ...], batch: Number, operators: Sequence[Operator], domain: Domain) -> None:
        self.blocks, self.batch, self._domain = blocks, batch, domain
        self.operators, self.objective = operators, [operator for operator in operators if operator.value]
        self.atoms: dict[Hashable, Atom] = {}
        self.values: dict[Hashable, Value] = {ONE.kind: ONE}
        self.pairs: dict[Hashable, Pair] = {}  # by the key of the result
        self.rest: dict[str, Vector] = {}  # of each piece of state, where the problem has named parts
        # The optimum is an unknown and not the origin, so that shrinking x to zero proves nothing.
        self.optimum = {block: self.atom("optimum", block) for block in blocks}
        self.optimal = self._optimal_vectors()

    def _optimal_vectors(self) -> dict[tuple[Operator, str], Vector]:
        present = [o for o in self.operators if o.value or o.role is not Role.TERM]
        *others, last = [o for o in present if o.role not in (Role.INNER, Role.LINEAR)]
        unknown = [o for o in present if o != last]
        if all(o.normal for o in self.objective):  # at a common point of the sets, zero is normal to each
            unknown = [o for o in present if o.role is Role.LINEAR]
        found = {(o, block): Vector(block, {}) for o in present for block in self.blocks}
        found |= {(o, b): self.atom(f"optimal-{o.forward or o.backward}", b) for o in unknown for b in self.blocks}
        for block in self.blocks:
            total = sum((found[other, block] for other in others), Vector(block, {}))
            # The player y maximises f − h_y, so there the two are equal and not opposite.
            found[last, block] = -total if block == "x" else total
        return found

    def home(self, operator: Operator, block: str = "x") -> Vector:
        """Where an operator is taken in the optimality condition."""
        source = {Role.INNER: Role.LINEAR, Role.ADJOINT: Role.INNER}.get(operator.role)
        vectors = (self.optimal[other, block] for other in self.operators if other.role is source)
        return sum(vectors, Vector(block, {})) if source else self.optimum[block]

    def atom(
        self,
        kind: str,
        block: str,
        at: Points = (),
        sample: int = 0,
        name: str = "",
        detail: Hashable = None,
        known_at: int = 0,
    ) -> Vector:
        key = (kind, block, tuple(v.key for v in at), sample, name, detail)
        if key not in self.atoms:
            time = sample or max([known_at, *(v.time for v in at)])
            self.atoms[key] = Atom(len(self.atoms), kind, block, time, sample > 0, at, name)
        return Vector(block, {self.atoms[key]: 1})

    def value(self, kind: str, at: Points, of: Operator = F) -> Form:
        if self._is_home(of, at):
            return Form({})
        return Form({self.values.setdefault((kind, tuple(v.key for v in at)), Value(kind, at)): 1})

    def forward(self, operator: Operator, block: str, at: Points) -> Vector:
        require_points(operator, block, at, self.blocks)
        if (pair := self.pairs.get(at[0].key)) and pair.operator == operator:
            return pair.vector
        if (operator, block) in self.optimal and self._is_home(operator, at):
            return self.optimal[operator, block]
        if not operator.forward or (operator, block) not in self.optimal:
            raise InputError(f"the vector of {operator.symbol} is known only at the result of a prox")
        return self.optimal[operator, block] + self.atom(operator.forward, block, at)

    def backward(self, operator: Operator, block: str, point: Vector, step: Number) -> Vector:
        """The result is determined as soon as the point is."""
        require_points(operator, block, (point,), self.blocks)
        if not operator.backward or operator not in self.objective:
            raise unsupported(operator, Shape.BACKWARD)
        if not self._domain.is_positive(step):
            raise InputError("a prox needs a step that is shown to be positive")
        vector = self.optimal[operator, block] + self.atom(operator.backward, block, (point,), detail=step)
        result = point - vector * step
        self.pairs[result.key] = Pair(result, vector, operator, point, step)
        return result

    def backward_of_a_component(self, point: Vector, step: Number, time: int) -> Vector:
        """The result depends on the draw. So the gradient there is neither centred, nor on average one of f."""
        require_points(F, "x", (point,), self.blocks)
        if not self._domain.is_positive(step) or point.time > time or time != 1:
            raise InputError("the prox of a component needs a positive step, and is for the first sample of a step")
        change = self.atom(COMPONENT.backward, "x", (point,), detail=step, known_at=time)
        vector = self.drawn(F, "x", (self.optimum["x"],), time) + change
        result = point - vector * step
        self.pairs[result.key] = Pair(result, vector, COMPONENT, point, step)
        return result

    def drawn(self, operator: Operator, block: str, at: Points, time: int) -> Vector:
        require_points(operator, block, at, self.blocks)
        if not operator.drawn:
            raise unsupported(operator, Shape.DRAWN)
        mean = self.forward(operator, block, at) if operator.forward else at[0]
        if any(v.time >= time for v in at):
            raise InputError("a component cannot be used at a point computed from its own draw, or after it")
        return mean + self.atom(operator.drawn, block, at, sample=time)

    def gap(self, operator: Operator, point: Vector) -> Form:
        """A term of the objective less its tangent at the optimum. Where there are several, each is convex."""
        if operator not in self.objective:
            if F not in self.objective:
                raise InputError("with named parts, a gap is f.gap(x) or, for one function, f.part_gap(name, x)")
            return Form({})
        if operator.gapless:
            raise InputError(f"{operator.symbol} is not assumed to be a convex function, so it has no gap")
        return self.value("gap" if self.objective == [F] else operator.value, (point,), operator)

    def height(self, operator: Operator, point: Vector) -> Form:
        """The same term less its value at the optimum, which may be negative."""
        gap, slope = self.gap(operator, point), self.optimal[operator, point.block]
        return gap + slope @ (point - self.home(operator, point.block)) if slope.terms else gap

    def _is_home(self, operator: Operator, at: Points) -> bool:
        return all(v.key == self.home(operator, v.block).key for v in at)


def _blocks_of(at: Sequence[object]) -> tuple[str | None, ...]:
    return tuple(v.block if isinstance(v, Vector) else None for v in at)


def places_of(f: Any, operators: Sequence[Operator], x: Any) -> list[tuple[Operator, Any]]:
    """Each term of a sum of named parts, with the point at which it is taken: x, or Mx."""
    images = [Named(f, operator)(x) for operator in operators if operator.role is Role.LINEAR]
    return [(operator, images[0] if operator.role is Role.INNER else x) for operator in operators if operator.value]


def sum_of_gaps(f: Any, operators: Sequence[Operator], x: Any) -> Any:
    """That of a sum of named functions, since their tangents at the solution add up to a constant."""
    return sum(f.part_gap(operator.symbol, point) for operator, point in places_of(f, operators, x))


class Component(Gradients[Vector]):
    """The mean of `batch` components, drawn independently at `time`."""

    def __init__(self, space: Space, time: int) -> None:
        self._space, self.time = space, time

    def apply(self, operator: Operator, block: str, at: Points) -> Vector:
        return self._space.drawn(operator, block, at, self.time)

    def backward(self, operator: Operator, block: str, point: Vector, step: Number) -> Vector:
        return self._space.backward_of_a_component(point, step, self.time)

    def own_gradient(self, block: str, at: Points) -> Vector:
        pair = self._space.pairs.get(at[0].key)
        return pair.vector if pair and (pair.operator, self.time) == (COMPONENT, 1) else self.gradient(block, at)


class Measures(Proximal[Vector]):
    """The function as a potential sees it, with its optimum and gaps. An update never gets one.

    It has no components: a term that could name the step's own sample could cancel the step's noise.
    """

    def __init__(self, space: Space) -> None:
        self._space = space
        self.optima = tuple(space.optimum.values())
        self.optimum = self.optima[0] if len(self.optima) == 1 else self.optima
        self.one = Form({ONE: 1})

    def apply(self, operator: Operator, block: str, at: Points) -> Vector:
        return self._space.forward(operator, block, at)

    def backward(self, operator: Operator, block: str, point: Vector, step: Number) -> Vector:
        is_absent = operator.value and operator not in self._space.objective
        if is_absent and F not in self._space.objective:
            raise InputError('the f of a term has no prox; take a part as an argument, or use f.part("f") for a part f')
        return point if is_absent else self._space.backward(operator, block, point, exact(step))

    def _require(self, blocks: str, *at: Vector) -> Points:
        """The points of a value that is defined for problems with these blocks."""
        if tuple(blocks) != self._space.blocks:
            raise InputError("gap(x) is for minimisation, and primal_gap(x) and dual_gap(x, y) are for minimax")
        if _blocks_of(at) != self._space.blocks[: len(at)]:
            raise InputError("a gap takes its points in the order x, y")
        return at

    def gap(self, x: Vector) -> Form:
        """(f + h)(x) − min (f + h)."""
        if F not in self._space.objective:
            return sum_of_gaps(self, self._space.operators, x)
        return self.smooth_gap(x) + self.penalty_gap(x)

    def part(self, name: str) -> Named:
        operator = self._operator(name)
        return Named(self, operator, can_be_called=not operator.set_valued)

    def part_gap(self, name: str, x: Vector) -> Form:
        """A named convex function less its tangent at the solution."""
        return self._space.gap(self._operator(name), x)

    def rest(self, name: str) -> Vector:
        """Where that piece of state comes to rest."""
        return self._space.rest[name]

    def optimal(self, name: str) -> Vector:
        """The vector of a named part at the solution."""
        return self._space.optimal[self._operator(name), "x"]

    def _operator(self, name: str) -> Operator:
        return {operator.symbol: operator for operator in self._space.operators}[name]

    def smooth_gap(self, x: Vector) -> Form:
        return self._space.gap(F, *self._require("x", x))

    def penalty_gap(self, point: Vector) -> Form:
        return self._space.gap(H, point)

    def primal_gap(self, x: Vector) -> Form:
        """A = g(x) − min g, where g(x) = max_y f(x, y)."""
        return self._space.value("primal-gap", self._require("xy", x))

    def dual_gap(self, x: Vector, y: Vector) -> Form:
        """B = g(x) − f(x, y)."""
        return self._space.value("dual-gap", self._require("xy", x, y))

    def primal_grad(self, x: Vector) -> Vector:
        """∇g(x)."""
        return self._space.atom("primal-gradient", "x", (x,))

    def variance(self, a: Vector, b: Vector) -> Form:
        """The variance of ∇f_i(a) − ∇f_i(b) over one component i."""
        fi = Component(self._space, max(a.time, b.time) + 1)
        return squared(fi.grad(a) - self.grad(a) - fi.grad(b) + self.grad(b)) * self._space.batch


class Analysis(Measures):
    """The function as a rule sees it."""

    def component(self, time: int) -> Component:
        return Component(self._space, time)

    def smooth_value(self, x: Vector) -> Form:
        return self._space.height(F, x)

    def penalty_value(self, point: Vector) -> Form:
        return self._space.height(H, point)

    def subgradient(self, point: Vector) -> Vector:
        return self.apply(H, point.block, (point,))

    def part_value(self, name: str, x: Vector) -> Form:
        return self._space.height(self._operator(name), x)

    def home(self, name: str) -> Vector:
        return self._space.home(self._operator(name))

    def defect(self, name: str, x: Vector) -> Vector:
        """(L² − MᵀM)^(1/2)·(x − home), for a linear map M with ‖M‖ ≤ L."""
        return self._space.atom("defect", "x", (x,), name=name)
