"""Which terms a potential is offered. They follow from the trace, and from no knowledge of the method.

The plain terms are squares and gaps, as a proof by hand would have. The rich ones add every inner product of the
state's vectors and of the gradients that the update takes, so they do not depend on how the state was written down.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import cast

from ..classes.setting import Setting
from ..kernel.algebra import Vector
from ..kernel.polynomials import Polynomial
from ..kernel.trace import Trace
from ..language.declarations import Direction, Estimate, Point, Snapshot, Table
from ..language.oracle import F, H, Shape
from ..language.step import Operation
from .classes import advice_for
from .classes.visits import Place, Visits, read_places


@dataclass(frozen=True)
class Freedom:
    """A `signed` weight may be negative, and a `steady` one stays the same through an epoch."""

    signed: bool = False
    steady: bool = False


Terms = dict[str, Freedom]


def term_sets(trace: Trace, setting: Setting) -> list[Terms]:
    """The sets to try, the smallest first. A user's own terms are the only set."""
    if trace.method.potential is not None:
        return [dict.fromkeys(trace.method.potential, Freedom(signed=True))]
    if trace.method.parts:
        vectors, values = visited_terms(trace, setting)["x"], visited_values(trace, setting)
        every = dict.fromkeys([*values, *products(vectors)], Freedom(signed=True))
        return [dict.fromkeys(_squares(vectors[: len(trace.state)]), Freedom()), every]
    names = _TermNames(trace, setting)
    return [names.plain(), names.rich()]


def calls(trace: Trace) -> list[tuple[Operation, Place]]:
    """Each call of a step with no draws, and where it gives its operator's vector."""
    (path,) = trace.step.paths
    replay, found = trace.replay(path), []
    for index, call in enumerate(path.operations):
        points = [replay.output(index)] if call.shape is Shape.BACKWARD else replay.points(call.at)
        found += [(call, tuple(map(trace.label, points)))] if points else []
    return found


def visited_terms(trace: Trace, setting: Setting) -> dict[str, list[str]]:
    """For each block, vectors that vanish at rest, and that span the state and all that a step with no draws finds."""
    method, names = trace.method, _TermNames(trace, setting)
    if method.parts:
        found = (f"{call.operator.symbol}({at[0]})-{call.operator.symbol}*" for call, at in calls(trace))
        return {"x": [*(f"{name}-{name}*" for name in method.state), *found]}
    return {block: names.of_a_whole_step(block) for block in method.iterates}


def visited_values(trace: Trace, setting: Setting) -> list[str]:
    """The gap of each function, where such a step calls it."""
    if trace.method.parts:
        convex = [(call.operator.symbol, at) for call, at in calls(trace)]
        return [f"{name}.gap({at[0]})" for name, at in convex if f"{name}:convex" in setting.implied]
    gaps = {F: "smooth_gap" if H in setting.operators else "gap", H: "penalty_gap"}
    return [f"{gaps[call.operator]}({at[0]})" for call, at in calls(trace) if len(trace.space.blocks) == 1]


def products(vectors: Sequence[str]) -> list[str]:
    return _squares(vectors) + [f"<{u},{v}>" for u, v in combinations(vectors, 2)]


class _TermNames:
    def __init__(self, trace: Trace, setting: Setting) -> None:
        self._trace, self._method, self._setting = trace, trace.method, setting
        self._advice = advice_for(setting)
        self._visits = Visits(trace, ())
        self._home = self._visits.home
        # With an h, the gradient at the optimum is an unknown of its own, and not zero.
        self._off_zero = {atom for vector in trace.space.optimal.values() for atom in vector.terms}
        self._others = [name for name in trace.method.named(Point, Snapshot) if name not in self._home]

    def plain(self) -> Terms:
        # In a game the terms that measure progress keep their weights, which halves the unknowns of an epoch.
        progress = Freedom(steady=len(self._home) > 1)
        terms: Terms = {}
        for block in self._method.iterates:
            terms |= dict.fromkeys(_squares(self._errors(block)), progress)
        stale = self._state_places() if self._setting.convex or self._setting.linear else []
        terms |= dict.fromkeys(self._advice.values(self._home, stale), progress)
        if self._setting.convex:
            far = self._others if len(self._home) == 1 else [n for n in self._others if n not in self._method.snapshots]
            terms |= dict.fromkeys(_squares([f"{name}-{self._method.block(name)}*" for name in far]), Freedom())
        for block in self._method.iterates:
            directions = self._named(block, Direction)
            misses = [self._miss(name) for name in directions if not self._off_zero]
            misses += [self._settled(name, block) for name in directions if self._follows_gradient(name)]
            terms |= dict.fromkeys(_squares(self._lags(block) + misses), Freedom())
        return terms | self._noise_terms()

    def rich(self) -> Terms:
        places = self._gradient_places()
        fixed = self._setting.problem_class.gap_weights(self._setting)
        values = self._advice.values(self._home, self._state_places() + places)
        terms = {name: Freedom(signed=name not in fixed, steady=name in fixed) for name in values}
        for block in self._method.iterates:
            vectors = self._errors(block) + self._lags(block) + self._proximal_moves(block, places)
            vectors += [self._settled(self._advice.gradient(block, place), block) for place in places]
            # With a shift, the mean of a table does not vanish at the optimum.
            unshifted = [name for name in self._named(block, Table) if self._method.state[name] == Table(block=block)]
            vectors += [self._settled(f"mean({name})", block) for name in unshifted]
            terms |= dict.fromkeys(products(vectors), Freedom(signed=True))
        return terms | self._noise_terms()

    def of_a_whole_step(self, block: str) -> list[str]:
        vectors, iterate = self._errors(block) + self._lags(block), self._method.iterates[block]
        for call, at in (found for found in calls(self._trace) if found[0].block == block):
            is_of_f = call.operator == F
            vectors.append(self._settled(self._advice.gradient(block, at), block) if is_of_f else f"{at[0]}-{iterate}")
        return vectors

    def _named(self, block: str, *kinds: type[Point | Snapshot | Direction | Estimate | Table]) -> list[str]:
        return [name for name in self._method.named(*kinds) if self._method.block(name) == block]

    def _errors(self, block: str) -> list[str]:
        """Only with convexity is the distance to one optimum bounded."""
        return [f"{self._method.iterates[block]}-{block}*"] if self._setting.convex else []

    def _lags(self, block: str) -> list[str]:
        """The rest of a block's state, as vectors that vanish when the method is at rest."""
        iterate = self._method.iterates[block]
        points = [f"{name}-{iterate}" for name in self._named(block, Point, Snapshot) if name != iterate]
        directions = [
            self._miss(name) if self._follows_gradient(name) else name for name in self._named(block, Direction)
        ]
        return points + directions + [self._miss(name) for name in self._named(block, Estimate)]

    def _follows_gradient(self, name: str) -> bool:
        """Whether a direction takes in the gradient at the optimum, and so does not come to rest at zero."""
        updated = [cast(Vector, outcome.state[name]) for outcome in self._trace.outcomes]
        return any(self._off_zero.intersection(vector.terms) for vector in updated)

    def _miss(self, name: str) -> str:
        """How far a vector is from the gradient at the iterate."""
        return f"{name}-{self._advice.gradient(self._method.block(name), self._home)}"

    def _settled(self, gradient: str, block: str) -> str:
        """Less the value at which it comes to rest."""
        return f"{gradient}-{self._advice.gradient(block, self._visits.optimum)}" if self._off_zero else gradient

    def _state_places(self) -> list[Place]:
        return [(name,) for name in self._others] if len(self._home) == 1 else []

    def _gradient_places(self) -> list[Place]:
        """The iterate, and where the update takes gradients, if the state alone determines the place."""
        # Where the steps diminish, a lookahead moves with them, and is no function of the state.
        fixed_steps = not any(isinstance(value, Polynomial) for value in self._trace.values.values())
        ahead = self._trace.lookaheads if fixed_steps and self._advice.looks_ahead else {}
        known = {*self._home, *self._others, *ahead}
        return list(dict.fromkeys([self._home, *(at for at in read_places(self._trace) if known.issuperset(at))]))

    def _proximal_moves(self, block: str, places: Sequence[Place]) -> list[str]:
        """A point that a prox gives is no combination of the other vectors."""
        points = {label: self._trace.points[label] for place in places for label in place}
        return [
            f"{label}-{self._method.iterates[block]}"
            for label, point in points.items()
            if point.block == block and point.key in self._trace.space.pairs
        ]

    def _noise_terms(self) -> Terms:
        # Convexity compares a table with the gradients at the optimum. Without it, the iterate is all there is.
        measures = (["spread", "lag"] if len(self._home) > 1 else ["spread"]) if self._setting.convex else ["lag"]
        tables = [f"{measure}({name})" for name in self._method.named(Table) for measure in measures]
        variances = self._advice.variances(self._others) if self._trace.step.samples else []
        return dict.fromkeys(variances + tables, Freedom())


def _squares(vectors: Sequence[str]) -> list[str]:
    return [f"|{vector}|^2" for vector in vectors]
