"""A first guess at how large each vector and value is in a proof.

Measured in these units, the entries of the program are near 1. Unscaled they span κ³n, and a solver reports success on
false statements.
"""

from functools import cache
from math import inf, sqrt

from ...guarantees.claim import Claim
from ...kernel.algebra import Atom, Value, Vector
from ...language.declarations import Direction, Point, Snapshot, Table
from ...language.oracle import NODE_NOISE, STATE, F
from ..classes import advice_for
from ..classes.envelope import centre
from ..classes.visits import GRADIENTS, Item, random_operators, taken_at
from ..guesses import effective_steps, magnitude
from ..substitution import Substitution


class Sizes:
    def __init__(self, claim: Claim, of_a_step: bool) -> None:
        self._claim, self._method = claim, claim.method
        advice, batch = advice_for(claim.setting), float(claim.parameters.get("batch", 1))
        self.substitution = advice.substitution(claim.trace) if of_a_step else Substitution()
        self._constants = advice.constants
        self._scales = scales = advice.scales()
        self._variance = {pair: variance / batch for pair, variance in scales.variance.items()}
        self._noise_cap = scales.noise_cap and scales.noise_cap / sqrt(batch)
        # Noise of this size costs as much in a step as the gradient gains.
        self._tolerable = {
            block: scales.gradient[block] / sqrt(min(1, step * scales.curvature[block]))
            for block, step in effective_steps(claim).items()
        }
        sigma2 = {"x": advice.constants["sigma2"] / batch, "y": advice.constants["sigma2_y"] / batch}
        one = min((size**2 / sigma2[block] for block, size in self._tolerable.items() if sigma2[block]), default=1.0)
        self._values = {**scales.values, "one": one}
        self._tables = [name + mark for name in self._method.named(Table) for mark in ("", "+")]
        self._random = random_operators(claim.trace)
        self.lag = cache(self._lag)

    def whole(self, item: Item) -> float:
        """The size of something that is not measured from a neighbour."""
        space = self._claim.trace.space
        if isinstance(item, Value):
            return self._values[item.kind] * self._staleness(item) ** 2
        gradient, distance = self._scales.gradient[item.block], self._scales.distance[item.block]
        if item in self.substitution.meanings:
            return gradient if item.at else gradient / self._scales.lipschitz["xx"]
        if item.kind in self._scales.vectors:
            return self._scales.vectors[item.kind]
        if item.name in self._method.named(Direction):
            return self.lag(item.name)
        if item.name in self._method.named(Point, Snapshot) or item in space.optimum[item.block].terms:
            return distance
        if item.kind == F.backward:  # however long the step, it moves no farther than the optimum is
            return min(gradient, distance / magnitude(space.pairs[taken_at(item, self._claim.trace)[0].key].step))
        if (item.kind == F.drawn and self._claim.setting.noisy) or (item.name in self._tables and not self._noise_cap):
            return self._tolerable[item.block]
        size = self._noise_cap if self._noise_cap and item.centred else gradient
        return size * self._staleness(item)

    def of_an_error(self, atom: Atom, argument: float) -> float | None:
        """That of a compressor, a mask or the nodes' noise grows with the vector that it is applied to."""
        k, space = self._constants, self._claim.trace.space
        if not (operator := self._random.get(atom.kind)):
            return None
        if operator.biased:
            return argument
        share = magnitude(space.masks[atom.time][1]) if atom.time in space.masks else 0
        size = self._tolerable["x"] if operator == NODE_NOISE else argument * sqrt(share or k.get("omega") or 1)
        return size / sqrt(k.get("n", 1) if operator.spreads and not atom.deviation else 1)

    def _staleness(self, item: Item) -> float:
        """A snapshot acts on a step only through its noise, so its gap may be as large as makes that noise matter."""
        stale = self._noise_cap and len(item.at) == 1 and self._claim.trace.label(item.at[0]) in self._method.snapshots
        return self._tolerable["x"] / self._scales.gradient["x"] if stale else 1.0

    def _lag(self, name: str) -> float:
        """How far a snapshot or a second point trails the iterate, or how large a direction grows."""
        trace, block = self._claim.trace, self._method.block(name)
        is_direction, distance = name in self._method.named(Direction), self._scales.distance[block]
        own = next(atom for atom in trace.space.atoms.values() if (atom.kind, atom.name) == (STATE.forward, name))
        push, kept = 0.0, 0.0
        for outcome in trace.outcomes:
            after, iterate = outcome.state[name], outcome.state[self._method.iterates[block]]
            assert isinstance(after, Vector) and isinstance(iterate, Vector)
            after = after if is_direction else after - iterate
            drift = sum(magnitude(c) for atom, c in after.terms.items() if atom.kind in GRADIENTS)
            push += magnitude(outcome.probability) * drift * self._scales.gradient[block]
            kept += magnitude(outcome.probability) * magnitude(after.terms.get(own, 0))
        if self._method.smoothing and name == centre(trace):
            return distance
        size = push / max(1 - kept, 1 / float(self._claim.parameters.get("N", 1e18)))
        if is_direction:
            return size or self._scales.gradient[block]
        limits = [size or distance, distance]
        if trace.step.samples and not self._noise_cap:
            rates = {other: sqrt(self._variance[other + block]) for other in self._tolerable}
            limits += [self._tolerable[other] / rate for other, rate in rates.items() if rate]
        return min(limits)

    def change(self, item: Item, moves: dict[str, tuple[float, float]]) -> float:
        """How much a gradient, a noise or a value changes when each block moves by (mean, root mean square)."""
        scales = self._scales
        if isinstance(item, Value):
            return sum(scales.gradient[b] * mean + scales.curvature[b] * rms**2 for b, (mean, rms) in moves.items())
        if not item.centred:
            return sum(scales.lipschitz[item.block + b] * rms for b, (_, rms) in moves.items())
        size = sqrt(sum(self._variance[item.block + b] * rms**2 for b, (_, rms) in moves.items()))
        if self._noise_cap:
            return min(size, self.whole(item))
        # A table's entries are measured from the gradients at x*, but only their distance from the current ones counts.
        return min(size or inf, self._tolerable[item.block]) if self._tables or not size else size
