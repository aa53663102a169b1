"""Runs a method on simulated nodes, which compress by rand-k or top-k, and counts the numbers that they send."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from lyapunov.language.calls import full_gradients, sampled_gradients
from lyapunov.language.loops import Loop
from lyapunov.language.messages import vectors_by_path
from lyapunov.language.oracle import CHOSEN_NODES, COORDINATES, F, Operator
from lyapunov.language.step import StepDescription

from .description import State, value_at
from .driver import Driver, RandomOracle
from .gradients import Point, SampleOracle, family, protected
from .problems.base import Array, Problem
from .runner import Parameters, Seed


def kept_shares(constants: Mapping[str, Any], width: int) -> dict[str, Fraction]:
    """The ω of rand-k and the α of top-k, for the fewest coordinates that meet those of the constants."""
    shares = {"omega": Fraction(1, 1 + constants.get("omega", 0)), "contraction": constants.get("contraction", 1)}
    kept = {name: Fraction(math.ceil(share * width), width) for name, share in shares.items()}
    return {"omega": 1 / kept["omega"] - 1, "contraction": kept["contraction"]}


class _Draw(SampleOracle[Array]):
    """One draw: of components, of a compressor at each node, or of a mask."""

    def __init__(self, f: _NetworkOracle, components: SampleOracle[Array]) -> None:
        super().__init__(components.compute, components.drawn, components.known)
        self._f, self._random = f, f.random
        self._mask: Array | None = None

    def apply(self, operator: Operator, block: str, at: Point) -> Array:
        if operator == F:
            return self.gradient(block, at)
        vector, shares = np.asarray(at[0]), self._f.shares
        share = float(shares["contraction"] if operator.biased else 1 / (1 + shares["omega"]))
        order = np.argsort(-abs(vector) if operator.biased else self._random.random(vector.shape), kind="stable")
        kept = np.zeros(vector.shape)
        np.put_along_axis(kept, order[..., : round(share * vector.shape[-1])], 1 if operator.biased else 1 / share, -1)
        return at[0] * kept

    def masked(self, operator: Operator, vector: Array, share: Any) -> Array:
        n = self._f.problem.n
        if self._mask is None and operator == CHOSEN_NODES:
            self._mask = self._random.permutation(n) < round(share * n)
        elif self._mask is None:
            self._mask = self._random.random(vector.shape[-1] if operator == COORDINATES else n) < share
        return vector * (self._mask if operator == COORDINATES else family(self._mask[:, None], n))


class _NetworkOracle(RandomOracle):
    shares: Mapping[str, Fraction]
    random: np.random.Generator

    def sample(self) -> _Draw:
        return _Draw(self, super().sample())


class NetworkDriver(Driver):
    """Every node is simulated, but only the gradients that the step needs are counted.

    `constants` holds any omega, contraction and mixing. Gossip keeps that share of each node's deviation from the mean.
    """

    def __init__(
        self,
        problem: Problem,
        parameters: Parameters,
        seed: Seed,
        step: StepDescription,
        loop: Loop,
        constants: Mapping[str, Any],
    ) -> None:
        self._constants, self._width = constants, len(problem.points(problem.start)[0])
        super().__init__(problem, parameters, seed, step, loop)
        step, n = step.map(value_at), problem.n
        alone = [step._replace(paths=(path._replace(probability=1),)) for path in step.paths]
        full = [n * sum(asked for asked, _ in full_gradients(each)) for each in alone]
        self._gradients = [
            value_at(g + sampled_gradients(each) * self.batch) for g, each in zip(full, alone, strict=True)
        ]
        self._vectors = [value_at(sent) for sent in vectors_by_path(step, kept_shares(constants, self._width))]
        self._counted, self.numbers_sent = float(self._f.work), float(self._width * len(step.renewal.result))

    def _oracle(self) -> RandomOracle:
        f = _NetworkOracle(self.problem, self._sampler, self.batch, self._coins)
        f.shares, f.random = kept_shares(self._constants, self._width), self._coins.spawn(1)[0]
        f.mixing = float(self._constants.get("mixing", 0))
        return f

    @property
    def gradients(self) -> int:
        return round(self._counted) if self._description.has_nodes else super().gradients

    def _follow(self, step: StepDescription, path: int) -> State:
        self._counted += self._gradients[path]
        self.numbers_sent += self._vectors[path] * self._width
        return super()._follow(step, path)

    def _move(self, changed: State) -> None:
        slots, n = self._description.state, self.problem.n
        super()._move({name: family(protected(v), n) if slots[name].each else v for name, v in changed.items()})
