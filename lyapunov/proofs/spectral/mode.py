"""One step in one mode, and the backward recursion through it.

A sampled gradient is the full gradient plus noise. The noise has mean zero given all that came before its draw, so in
a quadratic form it meets only the other noise of the same draw. That square is the one thing that couples the modes:
if its weight is at most p in every mode, it adds at most p·E‖g‖² in all, less each mode's weight on (E g)².
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from ...language.oracle import STATE, Shape, unsupported
from ...language.step import Combination, Path, StepDescription
from .forms import Entry, Linear, Matrix, combine, diagonal, substitute, weighted_sum
from .spectrum import Spectrum


class Channel(NamedTuple):
    """The noise in the difference of two gradients of one block at one draw. It is one more coordinate."""

    number: int  # its place among the channels of all paths
    coordinate: int
    draw: int
    block: str
    residual: Linear


class Branch(NamedTuple):
    probability: Entry
    after: list[Linear]
    channels: list[Channel]


class Pulled(NamedTuple):
    """The expected form before the step, which is a bound provided that each of `spare` is semidefinite."""

    form: Matrix
    spare: list[tuple[list[Channel], Matrix]]


class Mode:
    """The coordinates are the iterates' errors, and each other state's deviation from its value at a fresh start.

    The iterates come first. Then come the others that an epoch carries over, and last those that it resets to zero.
    """

    def __init__(
        self, step: StepDescription, spectrum: Spectrum, blocks: Sequence[str], t: Entry, epochs: bool
    ) -> None:
        self.state, self.spectrum, self.blocks, self.t = step.state, spectrum, blocks, t
        self.gradients = spectrum.gradients(t)
        self.iterates, self._beginnings = step.iterates, (step.start, step.renewal)
        present = [name for name, slot in step.state.items() if slot.block in blocks]
        reset = [name for name in present if epochs and name in step.renewal.result]
        leading = [self.iterates[block] for block in blocks]
        self.names = [*leading, *(name for name in present if name not in leading + reset), *reset]
        self.size, self.carried = len(self.names), len(self.names) - len(reset)
        self.branches: list[Branch] = []
        self.channels: list[Channel] = []
        before = coordinates = {name: cast(Linear, {index: 1}) for index, name in enumerate(self.names)}
        for _ in range(2):  # a snapshot may follow a point that follows the iterate
            before = self._shifted(coordinates, before, 1)
        for path in step.paths:
            changed, channels = self._replay(path, before)
            after = self._shifted(before | changed, before | changed, -1)
            self.branches.append(Branch(path.probability, list(after.values()), channels))
            self.channels += channels

    def gap(self, lam: Entry) -> Matrix:
        """The mode's share of f − min f, or of A + λB, as a form in the iterates."""
        errors = {block: {index: 1} for index, block in enumerate(self.blocks)}
        squares = self.spectrum.gaps(self.t, lam)
        rows = [_mix(residual, errors) for residual, _ in squares]
        return substitute(diagonal([weight for _, weight in squares]), rows, len(self.blocks))

    def pull_back(self, form: Matrix, bounds: Sequence[Entry], share: Entry) -> Pulled:
        """From the form after a step to that before it. `bounds` has each channel's p, and `share` is 1/batch."""
        parts, spare = [], []
        for branch in self.branches:
            size = self.size + len(branch.channels)
            pulled = substitute(form, branch.after, size)
            for draw in sorted({channel.draw for channel in branch.channels}, reverse=True):
                drawn = [channel for channel in branch.channels if channel.draw == draw]
                pulled = weighted_sum([(pulled, 1), (self._noise(pulled, drawn, bounds), share)], size)
                if seen := [channel for channel in drawn if channel.block in self.blocks]:
                    spare.append((seen, self._spare(pulled, seen, bounds)))
            parts.append((pulled, branch.probability))
        return Pulled(weighted_sum(parts, self.size), spare)

    def _noise(self, form: Matrix, drawn: Sequence[Channel], bounds: Sequence[Entry]) -> Matrix:
        """Σ p·E‖g‖², less the form at E g. It is in the state and the earlier draws' noise."""
        gradients = [self.gradients[channel.block] for channel in drawn]
        weights = diagonal([bounds[channel.number] * g.moment for channel, g in zip(drawn, gradients, strict=True)])
        at_mean = _restrict(form, drawn, [gradient.mean for gradient in gradients])
        net = weighted_sum([(weights, 1), (at_mean, -1)], len(drawn))
        return substitute(net, [channel.residual for channel in drawn], len(form))

    def _spare(self, form: Matrix, seen: Sequence[Channel], bounds: Sequence[Entry]) -> Matrix:
        """diag(p/stretch) less the weights of the noise, times the stretches on both sides to clear the fractions."""
        stretches = [self.gradients[channel.block].stretch for channel in seen]
        allowed = diagonal([bounds[channel.number] * s for channel, s in zip(seen, stretches, strict=True)])
        return weighted_sum([(allowed, 1), (_restrict(form, seen, stretches), -1)], len(seen))

    def fresh(self, values: Mapping[str, Linear]) -> dict[str, Linear]:
        """What each piece of state is measured from, given the values of the points."""
        started, renewed = (self._replay(path, values)[0] for path in self._beginnings)
        return started | renewed | {name: {} for name in self.iterates.values()}

    def _shifted(self, values: Mapping[str, Linear], points: Mapping[str, Linear], sign: int) -> dict[str, Linear]:
        fresh = self.fresh(points)
        return {name: combine([(values[name], 1), (fresh[name], sign)]) for name in self.names}

    def _replay(self, path: Path, before: Mapping[str, Linear]) -> tuple[dict[str, Linear], list[Channel]]:
        values: list[Linear] = []
        channels: list[Channel] = []
        first_residuals: dict[tuple[int, str], Linear] = {}

        def value(vector: Combination) -> Linear:
            return combine((values[index], factor) for index, factor in vector)

        for operation in path.operations:
            if (operation.shape, operation.operator) == (Shape.FORWARD, STATE):
                values.append(before.get(operation.name, {}))
                continue
            if not operation.is_gradient:
                raise unsupported(operation.operator, operation.shape)
            gradient = self.gradients[operation.block]
            residual = _mix(gradient.residual, dict(zip(self.gradients, map(value, operation.at), strict=True)))
            result = combine([(residual, gradient.slope)])
            # The gradients of one draw are only ever used in differences, so the first one's noise may be taken off.
            draw = (operation.sample, operation.block)
            if draw in first_residuals:
                index = self.size + len(channels)
                change = combine([(residual, 1), (first_residuals[draw], -1)])
                channels.append(Channel(len(self.channels) + len(channels), index, *draw, change))
                result = {**result, index: 1}
            elif operation.sample:
                first_residuals[draw] = residual
            values.append(result if operation.block in self.blocks else {})
        return {name: value(vector) for name, vector in path.result.items()}, channels


def _mix(coefficients: Mapping[str, Entry], points: Mapping[str, Linear]) -> Linear:
    return combine((points[block], factor) for block, factor in coefficients.items() if block in points)


def _restrict(form: Matrix, channels: Sequence[Channel], scales: Sequence[Entry]) -> Matrix:
    """The form's block on the channels, with each coordinate scaled."""
    scaled = [(channel.coordinate, scale) for channel, scale in zip(channels, scales, strict=True)]
    return [[form[i][j] * (first * second) for j, second in scaled] for i, first in scaled]
