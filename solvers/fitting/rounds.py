"""Rounds of up to n steps of L-SVRG. Between two of them, the point moves further if that lowers the objective.

That move is a Newton step within the span of the latest rounds' moves, as in sequential subspace optimisation. It does
for the rounds what conjugate gradients do for gradient steps. Scores are linear, so it needs no pass over the data.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..arrays import EPSILON, Array
from ..loops import LSvrg
from ..problems.curvature import Curvature
from ..runner import Parameters, Seed
from .duality import l1_weights
from .subproblems import Subproblem

# A round ends at the mean of its iterates after the last few eighths of its steps, if an eighth is this long or more.
LEAST_EIGHTH = 1200
# After this many times L/μ steps, what is left of a round's error is mostly noise.
SETTLING = 2.5
FEWEST_MOVES, MOST_MOVES = 5, 40
# More moves are kept where their Hessian takes at most this many multiplications, which is lost in a round's overhead.
CHEAP_WORK = 1e6
# A change of the scores is computed afresh once it could have this many times the rounding error of one product.
MOST_ERROR = 1e3
# A curvature, with L = 1, that keeps rounding from moving the point far in a direction in which the loss is flat.
DAMPING = 1e-13


class Position(NamedTuple):
    z: Array
    scores: Array
    slopes: Array
    loss: float


class Rounds:
    def __init__(self, subproblem: Subproblem, x: Array, parameters: Parameters, seed: Seed) -> None:
        self._subproblem, model, scales = subproblem, subproblem.model, subproblem.scales
        self._model, self._ridges, self._l1 = model, subproblem.ridges, l1_weights(model)
        self._kinks = np.flatnonzero(self._l1)
        self.rows = model.rows
        self._runner = LSvrg(model, parameters, seed)
        z = np.divide(x[subproblem.coordinates], scales, out=np.zeros(len(scales)), where=scales > 0)
        scores = model.scores(z)
        self._go_to(Position(z, scores, model.slopes_at(scores), model.mean_loss(scores)))
        # A step with a prox costs twice as much.
        most_steps = min(model.n / (2 if len(self._kinks) else 1), SETTLING / model.ridge_value)
        self._steps = self._most_steps = math.ceil(most_steps)
        kept = int(np.clip(np.sqrt(CHEAP_WORK / max(self._at.scores.size, len(z))), FEWEST_MOVES, MOST_MOVES))
        # The latest moves, and what each does to the scores.
        self._moves, self._changes = np.zeros((kept, len(z))), np.zeros((kept, *self._at.scores.shape))
        self._errors = np.zeros(kept)  # Bounds on the rounding errors of those changes, in units of EPSILON.
        self._count, self.gain = 0, np.inf  # By how much the latest round lowered the objective.

    @property
    def residual(self) -> float:
        """The gap, if the curvature were μ in every direction."""
        return float(self._slope @ self._slope) / (2 * self._model.ridge_value)

    @property
    def rough_bound(self) -> float:
        """About what the cheap bound on the gap would be. It is infinite with neither a ridge nor an l1 norm."""
        slope, kinks, bounds = self._slope, self._kinks, [np.inf]
        if self._ridges.any():
            bounds.append(slope @ (slope / np.where(self._ridges > 0, self._ridges, self._model.ridge_value)) / 2)
        if len(kinks):
            overshoot = np.abs(slope[kinks] / self._l1[kinks]).max()
            bounds.append(overshoot * (self._l1 @ np.abs(self._at.z) + overshoot * self._at.loss) + self.residual)
        return float(min(bounds))

    @property
    def slopes(self) -> Array:
        return self._at.slopes

    def write(self, x: Array) -> None:
        x[self._subproblem.coordinates] = self._at.z * self._subproblem.scales

    def advance(self) -> None:
        model, start = self._model, self._at
        anchor = (1 - self._ridges / model.ridge_value) * start.z
        self._runner.begin_again(start.z, anchor, start.slopes, self._gradient)
        z, slot = self._late_mean(), self._count % len(self._moves)
        self._moves[slot], self._changes[slot] = z - start.z, model.scores(z - start.z)
        self._count += 1
        self._go_to(self._extrapolated(z, slot))
        self.gain = start.loss - self._at.loss + self._penalty(start.z) - self._penalty(self._at.z)

    def _late_mean(self) -> Array:
        """Take the steps. The mean of some late iterates is less noisy than the last, whose zeros it keeps."""
        eighth, iterates = self._steps // 8, []
        for steps in [self._steps - 3 * eighth, eighth, eighth, eighth] if eighth >= LEAST_EIGHTH else [self._steps]:
            self._runner.take_steps(steps)
            iterates.append(self._runner.state["x"])
        return np.where(iterates[-1] == 0, 0.0, sum(iterates) / len(iterates))

    def _penalty(self, z: Array) -> float:
        return float(self._ridges @ z**2 / 2 + self._l1 @ np.abs(z))

    def _go_to(self, position: Position) -> None:
        self._at, self._gradient = position, self._model.mean_row(position.slopes)
        self._slope = self._gradient + self._ridges * position.z
        if self._model.penalty is not None:
            self._slope = self._model.penalty.least_subgradient(position.z, self._slope)

    def _extrapolated(self, z: Array, slot: int) -> Position:
        """A point no worse than z, with its zeros and signs under an l1 norm. The curvature is that at the start."""
        model, start, kinks = self._model, self._at, self._kinks
        moves, changes = self._moves[: self._count], self._changes[: self._count]
        curvature, own = model.curvature_at(start.scores), changes[slot].copy()
        slopes = start.slopes / model.n + curvature.times(own)  # Those at z, by the quadratic model.
        zeros = kinks[z[kinks] == 0]
        for k in np.flatnonzero(moves[:, zeros].any(axis=1)):
            moves[k, zeros] = 0.0
            changes[k] = model.scores(moves[k])
        flat = changes.reshape(len(moves), -1)
        hessian = curvature.between(changes) + moves * (self._ridges + DAMPING) @ moves.T
        shares = -_solve(hessian, flat @ slopes.ravel() + moves @ (self._ridges * z + self._l1 * np.sign(z)))
        whole, whole_change = shares @ moves, (shares @ flat).reshape(own.shape)
        # Each change is a combination of earlier ones, so its error would grow geometrically if it were never renewed.
        self._errors[slot] = np.linalg.norm(own)
        error = np.abs(shares) @ self._errors[: self._count]
        if error > MOST_ERROR * np.linalg.norm(whole_change):
            whole_change = model.scores(whole)
            error = np.linalg.norm(whole_change)
        self._errors[slot] += error
        # A round that gets only a small part of the way gives a direction that a shorter one would give too.
        self._steps = int(
            np.clip(self._steps * (1 / 2 if shares[slot] > 4 else 2), self._most_steps // 4 + 1, self._most_steps)
        )
        falling = kinks[z[kinks] * whole[kinks] < 0]
        room = -z[falling] / whole[falling]
        for length in sorted({1, 1 / 2, 1 / 8, room.min(initial=1), 0}, reverse=True):
            move, change = length * whole, length * whole_change
            if len(stopped := falling[room <= length]):
                move[stopped] = -z[stopped]
                change = model.scores(move)
            trial, rise = self._tried(z + move, own, change, slopes, curvature)
            if rise + self._penalty(trial.z) <= self._penalty(z) + 64 * EPSILON * (start.loss + self._penalty(z)):
                break
        moves[slot] += move
        changes[slot] += change
        return trial

    def _tried(
        self, z: Array, own: Array, change: Array, at_end: Array, curvature: Curvature
    ) -> tuple[Position, float]:
        """The position at which the scores have moved by `own` and then `change`, and what `change` adds to the loss.

        Logarithms are dear, so the loss is taken from its quadratic model where the move is short and that model
        foresees the new slopes.
        """
        model, start, total = self._model, self._at, own + change
        scores = start.scores + total
        slopes, first, turn = model.slopes_at(scores), start.slopes / model.n, curvature.times(change)
        foreseen, found = np.vdot(at_end + turn - first, total), np.vdot(slopes / model.n - first, total)
        if abs(found - foreseen) <= foreseen / 8 and found <= start.loss / 100:
            rise = float(np.vdot(at_end + turn / 2, change))
            return Position(z, scores, slopes, float(start.loss + np.vdot(first, total) + found / 2)), rise
        loss = model.mean_loss(scores)
        return Position(z, scores, slopes, loss), loss - model.mean_loss(start.scores + own)


def _solve(hessian: Array, gradient: Array) -> Array:
    """The moves may be dependent, so the diagonal is raised a little."""
    scales = 1 / np.sqrt(np.maximum(hessian.diagonal(), 1e-200))
    return scales * np.linalg.solve(hessian * scales * scales[:, None] + 1e-10 * np.eye(len(scales)), scales * gradient)
