"""Exact expectations after many steps.

A short run is summed over all its outcomes. On a quadratic every outcome is a linear map A of the state, so a step
takes a quadratic form W to Σ p·AᵀWA. That is a linear operator on second moments, and it is raised to a power.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from ..arithmetic.interval_matrices import IntervalMatrix
from ..arithmetic.intervals import DOWN, Interval, Real, enclose
from ..arithmetic.matrices import Amount, Array, Vector, identity, total
from ..errors import OutOfReach
from ..functions.quadratic import Quadratic
from .stages import Move, Repeat, Stage
from .stepping import Run, State, Vectors
from .tables import GradientTable

Value = Callable[[Quadratic, State], Amount]
MAX_LISTED_MOVES = 12
# A function is left out if its powers would take more multiplications than this, unless it is among the simplest.
MAX_PRODUCTS = 120_000
# The long run is this many times as long as the claim takes to gain a factor e.
HORIZON = 10**10


def expect(run: Run, value: Value, stage: Stage, state: State, reads_tables: bool = True) -> Amount:
    """The expectation of a value after the stage: a number, or a form if the state is made of maps.

    Only a convex value that reads no table is followed through a long run with one, and it may then be a lower bound.
    """
    if stage.length <= (1 if run.f.is_lifted else MAX_LISTED_MOVES) and run.has_few_batches:
        with suppress(OutOfReach):
            return total(p * value(run.f, after) for p, after in stage.listed(run, [(Fraction(1), state)]))
    if not run.f.is_linear or (run.tables and reads_tables):
        raise OutOfReach
    moments = Moments(run, value, stage, state)
    return moments.at_start(moments.pull(stage, moments.value))


def unknowns(f: Quadratic, rest: Callable[[Quadratic], Vectors]) -> tuple[Quadratic, Vectors]:
    """The function lifted, and vectors whose column j lies one unit from rest in coordinate j. The last is at rest.

    An affine map is known by its values at these points, and a quadratic by the inner products of such values.
    """
    size = sum(map(len, rest(f).values())) + 1
    lifted, rows = f.lifted(size), iter(identity(size))
    return lifted, {name: (at + np.array([next(rows) for _ in at])).view(Vector) for name, at in rest(lifted).items()}


def affine_map(values: Array) -> Array:
    """From its values at the points of `unknowns`, its matrix on (z, 1), where z is the distance from rest."""
    return np.column_stack([values[:, :-1] - values[:, -1:], values[:, -1]])


def quadratic_form(values: Amount, size: int) -> Array:
    """The same for an amount, which is affine in each side of its inner products."""
    return affine_map(affine_map(np.broadcast_to(np.asarray(values), (size, size))).T)


class Moments:
    """Forms in the state's distance from rest, each held as its upper triangle.

    A table enters through the mean entry of each kind of component, and the deviation of a drawn entry from that mean.
    A deviation has mean zero whatever the state, so its only moments are those with itself. Where `Run.scattered`
    offers no deviations, Jensen's inequality makes each second moment a lower bound.
    """

    def __init__(self, run: Run, value: Value, stage: Stage, state: State, repeats: int = 1) -> None:
        deviations = run.scattered
        given = run.vectors(state)
        for table in run.tables.values():
            given |= dict.fromkeys(deviations.values(), run.f.centre[run.f.blocks[table.block]] * 0)
        plain = replace(run, f=run.f.plain)

        def rest(f: Quadratic) -> Vectors:
            own = replace(run, f=f).at_rest()
            return {name: own.get(name, f.centre[: len(at)] * 0) for name, at in given.items()}

        def distance(on: Run, vectors: Vectors, origin: Vectors) -> Array:
            one = on.f.centre[0] * 0 + 1
            return np.concatenate([*(vectors.get(name, at) - at for name, at in origin.items()), [one]])

        f, vectors = unknowns(plain.f, rest)
        free, origin = replace(run, f=f), rest(f)
        anywhere = free.state(vectors)
        form = quadratic_form(value(f, anywhere), f.centre.shape[1])

        def linear_maps(move: Move) -> Iterator[tuple[Fraction, Array]]:
            for p, after in move.outcomes(free, anywhere):
                yield p, distance(free, free.vectors(after), origin)
                for table in (part for part in after.values() if isinstance(part, GradientTable)):
                    for kind, weight, v in table.scatter():
                        yield p * weight, distance(free, {deviations[kind]: v}, origin) - distance(free, {}, origin)

        maps = {move: [(p, affine_map(A)) for p, A in linear_maps(move)] for move in set(stage.moves())}
        used = _influences(form, [A for outcomes in maps.values() for _, A in outcomes])
        group = np.array([*(name * (name in deviations.values()) for name, at in origin.items() for _ in at), ""])
        i, j = (used[index] for index in np.triu_indices(len(used)))
        self._i, self._j = i[group[i] == group[j]], j[group[i] == group[j]]
        self.size = len(self._i)
        products = self.size**3 * (stage.length * repeats).bit_length()
        is_simple = len(f.centre) == len(f.blocks) and (len(run.tables) < 2 or len(f.counts) < 3)
        if products > MAX_PRODUCTS and not is_simple:
            raise OutOfReach
        self._start = distance(run, given, rest(run.f))
        self.value = IntervalMatrix.of(self._folded(form[self._i, self._j], form[self._j, self._i])[:, None])
        self._operators = {move: IntervalMatrix.of(total(self._operator(p, A) for p, A in maps[move])) for move in maps}

    def _folded(self, upper: Array, lower: Array) -> Array:
        """The coefficient of each product z_i·z_j, from those of (i, j) and (j, i)."""
        apart = self._i != self._j
        upper[apart] += lower[apart]
        return upper

    def _operator(self, p: Fraction, A: Array) -> Array:
        first, second, i, j = (p * A)[self._i].T, A[self._j].T, self._i, self._j
        return self._folded(first[i] * second[j], first[j] * second[i])

    def pull(self, stage: Stage, form: IntervalMatrix) -> IntervalMatrix:
        """From a form in the state after the stage to its expectation, as a form in the state before."""
        if isinstance(stage, Move):
            return self._operators[stage] @ form
        if stage.count == 1 and not stage.anywhere:
            for part in reversed(stage.stages):
                form = self.pull(part, form)
            return form
        once = self.operator(Repeat(stage.stages))
        return (once.mean_after if stage.anywhere else once.after)(stage.count, form)

    def operator(self, stage: Stage) -> IntervalMatrix:
        return self.pull(stage, IntervalMatrix.of(identity(self.size)))

    def at_start(self, form: IntervalMatrix) -> Amount:
        products = [np.multiply.outer(self._start[i], self._start[j]) for i, j in zip(self._i, self._j, strict=True)]
        by_entry = np.moveaxis(np.array(products, dtype=object), 0, -1)
        return (IntervalMatrix.of(by_entry) @ form).intervals()[..., 0][()]


def _influences(form: Array, maps: list[Array]) -> NDArray[np.intp]:
    """The coordinates on which the form depends, now or after any number of these maps."""
    feeds = sum(A != 0 for A in maps) > 0
    used = (form != 0).any(axis=0) | (form != 0).any(axis=1)
    used[0] = True
    for _ in used:
        used = used | feeds[used].any(axis=0)  # type: ignore[index]
    return np.flatnonzero(used)


def long_run(run: Run, value: Value, stage: Stage, state: State, claimed: Real) -> Interval:
    """The long-run factor of a value per stage, just below the truth. It is a lower bound if it exceeds `claimed`.

    The expectations q_k obey a linear recurrence of order D. If its roots are at most r in size, then Newton's
    interpolation formula gives q_k ≤ r^k·(1 + 2k)^(D − 1)·max(q_i/r^i for i < D). This is solved for r at a large k.
    """
    if not run.f.is_linear:
        raise OutOfReach
    enough = int(HORIZON / (float(1 - claimed) or 1))
    moments = Moments(run, value, stage, state, enough)
    power, form, early = moments.operator(stage), moments.value, Decimal(0)
    for i in range(moments.size):
        early, form = max(early, abs(moments.at_start(form) / enclose(claimed) ** i).high), power @ form
    k = 1
    while k < enough and (square := power @ power).is_usable:
        power, k = square, 2 * k
    late = moments.at_start(power @ moments.value)
    if not late > 0:
        return enclose(0)
    rate = (late / Interval(early, early) / (1 + 2 * k) ** (moments.size - 1)).low
    for _ in range(k.bit_length() - 1):
        rate = DOWN.next_minus(DOWN.sqrt(rate))
    return Interval(rate, rate)
