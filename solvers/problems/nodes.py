"""A linear model whose rows are dealt out to simulated nodes."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import Array, Index
from ..errors import InputError, Numeral, whole
from ..units import Solution
from .base import Minimisation
from .curvature import scores_of, sum_of_rows
from .model import LinearModel
from .spectrum import SecondMoment
from .widening import up

MAX_NODES = 1000
# What a row's loss and a node's calls take, in entries read, so that a run's length is planned well.
ENTRIES_FOR_A_ROW, ENTRIES_FOR_A_NODE = 15, 40_000


class OverNodes(Minimisation):
    """Each node has a block of consecutive rows, and its f_i is their share of the loss, times the number of nodes,
    plus the ridge. So the mean of the f_i is the model's own f.
    """

    def __init__(self, model: LinearModel, nodes: Numeral) -> None:
        self.model, self.n = model, whole("the number of nodes", nodes)
        if self.n > min(model.n, MAX_NODES):
            raise InputError(f"there can be at most {MAX_NODES} nodes, and each needs one of the {model.n} rows")
        if model.sampling != "uniform":
            raise InputError("nodes all count alike, so their rows cannot be drawn by importance")
        self._spans = [slice(*ends) for ends in pairwise(np.arange(self.n + 1) * model.n // self.n)]
        self._rows, self._scale = [model.rows[span] for span in self._spans], self.n / model.n
        self.entries = model.rows.size * model.outputs + ENTRIES_FOR_A_ROW * model.n + ENTRIES_FOR_A_NODE * self.n
        self.start, self.objective, self.units, self.outputs = model.start, model.objective, model.units, model.outputs
        self.penalty, self.ridge, self.noise = model.penalty, model.ridge, None
        self.strong_convexity = model.strong_convexity
        self.component_strong_convexity = model.component_strong_convexity

    def value(self, x: Array) -> float:
        return self.model.value(x)

    def grad(self, x: Array) -> Array:
        return self.model.grad(x)

    def gap(self, x: Array) -> float:
        return self.model.gap(x)

    def smooth_gap(self, x: Array) -> float:
        return self.model.smooth_gap(x)

    def penalty_gap(self, x: Array) -> float:
        return self.model.penalty_gap(x)

    def component_grad(self, i: Index, x: Array) -> Array:
        return self.node_grads(x)[np.atleast_1d(i)].mean(axis=0)

    def _scores(self, x: Array) -> Array:
        if x.ndim == 1:
            return self.model.scores(x)
        return np.concatenate(list(map(scores_of, self._rows, x)), axis=-1)

    def node_grads(self, x: Array) -> Array:
        model, slopes = self.model, self.model.slopes_at(self._scores(x))
        of_loss = [sum_of_rows(rows, slopes[..., span]) for rows, span in zip(self._rows, self._spans, strict=True)]
        return np.array(of_loss) * self._scale + model.ridge_value * (x - model.anchor)

    def node_gap(self, x: Array) -> float:
        offsets = np.atleast_2d(np.asarray(x) - self.optimum)
        of_ridge = self.model.ridge_value * float(np.vdot(offsets, offsets)) / (2 * len(offsets))
        return self.model.mean_excess(self._scores(np.asarray(x) - self.optimum)) + of_ridge

    def in_user_units(self, x: Array) -> Solution:
        return self.model.in_user_units(x)

    def quality(self, x: Array) -> dict[str, float]:
        return self.model.quality(x)

    def require_minimiser(self) -> None:
        self.model.require_minimiser()

    @cached_property
    def optimum(self) -> Array:
        return self.model.optimum

    @cached_property
    def smoothness(self) -> Fraction:
        return min(self.model.smoothness, self.component_smoothness)

    @cached_property
    def component_smoothness(self) -> Fraction:
        model, parts = self.model, zip(self._rows, self._spans, strict=True)
        largest = max(SecondMoment(rows, model.weights[span]).largest * rows.shape[0] for rows, span in parts)
        return up(model.curvature_range[1] * largest * self._scale + model.ridge_value)

    @cached_property
    def noise_at_optimum(self) -> Fraction:
        return up(float(self.node_grads(self.optimum).var(axis=0).sum()))
