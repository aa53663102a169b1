"""The least bound after exactly K steps: one semidefinite program over the whole run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np
from scipy import linalg, sparse
from threadpoolctl import threadpool_limits

from ...certificates.numbers import shorten
from ...certificates.plans import start_option
from ...classes.rules import Fact
from ...guarantees.claim import Claim
from ...kernel.algebra import Atom, Form, Value, Vector
from ...language.arithmetic import Scalable
from ...language.errors import InputError
from ...proofs.horizon import MAX_FACTS, Horizon, run_forms
from ..classes.visits import Place, items_of
from ..facts import visited_facts
from ..failures import Infeasible
from ..numerics.interior import DenseProgram, Iterate, iterates
from ..numerics.solver import Floats
from ..question import Question
from .coordinates import Converted
from .parameters import choices
from .units import unit_of, usual_curvature

GAP, DIGITS, MULTIPLIER_DIGITS = 2e-7, 7, 17
TOLERANCE = 1e-6  # the share of the bound that a proof from few facts may give up
MOST_ROUNDS, SMALL = 6, 20_000  # with fewer facts times vectors than that, to take them all is quicker
DENSE = 200  # with fewer unknowns than this, a sparse matrix costs more than it saves
MOST_ENTRIES = 2e7  # of all the matrices of the facts


class _Floats(Scalable):
    """A vector's coordinates or, for a form, its matrix as one row and then its coefficients of the values."""

    def __init__(self, array: Floats, values: int = 0) -> None:
        self.array, self._values = array, values

    def __add__(self, other: Any) -> _Floats:
        return _Floats(self.array + other.array, self._values) if isinstance(other, _Floats) else self

    def __sub__(self, other: Any) -> _Floats:
        return _Floats(self.array - other.array, self._values)

    def __mul__(self, factor: Any) -> _Floats:
        return _Floats(self.array * float(factor), self._values)

    def __truediv__(self, divisor: Any) -> _Floats:
        return self * (1 / float(divisor))

    def __matmul__(self, other: _Floats) -> _Floats:
        size = len(self.array)
        found = np.zeros(size * size + self._values)
        np.multiply(self.array[:, None], other.array, out=found[: size * size].reshape(size, size))
        return _Floats(found)


class RunProgram:
    """Its unknowns are the constant, any noise, the shares of the iterates, and a multiplier for each fact.

    Each atom is measured in a `unit`, so that the program does not depend on the scale of the problem.
    """

    def __init__(self, claim: Claim, size: float = 1.0) -> None:
        self.claim, (self.start, self.bounded), self._size = claim, run_forms(claim), size
        self.facts = visited_facts(claim.trace, claim.setting, [self.start, *self.bounded.values()])
        entries = len(self.facts) * len(claim.trace.space.atoms) ** 2
        if len(self.facts) > MAX_FACTS or entries > MOST_ENTRIES:
            raise InputError(
                f"this horizon has {len(self.facts):,} facts about {len(claim.trace.space.atoms)} vectors, which is "
                "past the limit; take a shorter one, or use --variant last-iterate for every k"
            )
        self.atoms, self.values = _items(claim, self.facts)
        self.unit = cache(partial(unit_of, claim, usual_curvature(claim)))
        self._place = {item: i for items in (self.atoms, self.values) for i, item in enumerate(items)}
        f = Converted(claim, self._vector, self._form, float)
        self._bounds = {"constant": self.start} | ({"noise": claim.trace.f.one} if claim.guarantee.noisy else {})
        self._fixed = [*self._bounds.values(), *(-quantity for quantity in self.bounded.values())]
        forms = np.array([form.array for form in (*map(self._form, self._fixed), *(-f.slack(x) for x in self.facts))])
        self._norms = np.maximum(abs(forms).max(axis=1), 1e-300)
        forms /= self._norms[:, None]
        side = len(self.atoms)
        matrices = forms[:, : side * side].reshape(-1, side, side)
        self._matrices, self._scalars = (matrices + matrices.transpose(0, 2, 1)) / 2, forms[:, side * side :]
        self._shares = slice(len(self._bounds), len(self._fixed))
        self._diagonals = np.hstack([np.einsum("mii->mi", self._matrices), self._scalars])
        self._reach = np.hstack([abs(self._matrices).max(axis=1), abs(self._scalars)])

    def _vector(self, vector: Vector) -> _Floats:
        array = np.zeros(len(self.atoms))
        for atom, coefficient in vector.terms.items():
            if atom in self._place:
                array[self._place[atom]] = float(coefficient) * self.unit(atom)  # type: ignore[arg-type]
        return _Floats(array, len(self.values))

    def _form(self, form: Form) -> _Floats:
        matrix, values = np.zeros((len(self.atoms),) * 2), np.zeros(len(self.values))
        for key, coefficient in form.terms.items():
            places = tuple(self._place[item] for item in items_of(key))
            (values if isinstance(key, Value) else matrix)[places] = float(coefficient) * self.unit(key)  # type: ignore[arg-type]
        return _Floats(np.concatenate([matrix.ravel(), values]))

    def usable(self, facts: Sequence[int]) -> list[int]:
        """The unknowns with these facts, less those that leave the program no interior.

        Where no unknown is positive on the square of an atom, as when the start ignores it, each must ignore it.
        """
        kept = np.array([*range(len(self._fixed)), *(len(self._fixed) + i for i in facts)])
        while True:
            flat = self._diagonals[kept].max(axis=0) < 1e-14
            if not (forced := (self._reach[kept][:, flat] > 1e-14).any(axis=1)).any():
                return kept.tolist()
            kept = kept[~forced]

    def program(self, kept: Sequence[int]) -> tuple[DenseProgram, list[list[int]], list[int]]:
        """For these unknowns. It comes with the atoms of each matrix, and the values that have a row."""
        matrices, scalars, count = self._matrices[kept], self._scalars[kept], len(kept)
        blocks = _blocks(self.atoms, matrices)
        values = np.flatnonzero(abs(scalars).max(axis=0) > 1e-14).tolist()
        cost, total = np.zeros((2, len(self._norms)))  # the second is the sum of the shares
        cost[: len(self._bounds)] = [self._size if name == "constant" else 1 for name in self._bounds]
        total[self._shares] = 1
        cost, total = (cost / self._norms)[kept], (total / self._norms)[kept]
        rows = np.vstack([np.eye(count), scalars[:, values].T, total / max(total.max(), 1e-300)])
        stacks = [np.ascontiguousarray(matrices[:, block][:, :, block]) for block in blocks]
        offset = np.r_[np.zeros(count + len(values)), -1]
        packed = rows if count < DENSE else sparse.csr_array(rows)
        return (
            DenseProgram(cost / cost.max(), offset, packed, [stack[0] * 0 for stack in stacks], stacks),
            blocks,
            values,
        )

    def solved(self, kept: Sequence[int], gap: float) -> list[Iterate]:
        """The iterates that are proofs in floats, with the best last."""
        program, found = self.program(kept)[0], []
        with threadpool_limits(1), np.errstate(all="ignore"):
            for iterate in iterates(program, gap / 2) if program.rows[[-1]].sum() else ():
                scalars, matrices = program.slacks(iterate.y)
                if scalars.min() > 0 and all(map(_is_definite, matrices)):
                    found.append(iterate)
                is_settled = iterate.gap < gap * abs(program.cost @ iterate.y) and iterate.error < 1e-14
                if is_settled or abs(iterate.y).max() > 1e14:
                    break
        return found

    def worst_case(self, kept: Sequence[int], iterate: Iterate) -> tuple[Floats, Floats]:
        """The dual of a solution: the Gram matrix of the atoms, and the values, each in its unit."""
        _, blocks, rows = self.program(kept)
        gram, values = np.zeros((len(self.atoms),) * 2), np.zeros(len(self.values))
        for block, part in zip(blocks, iterate.grams, strict=True):
            gram[np.ix_(block, block)] = part
        values[rows] = iterate.scalars[len(kept) : -1]
        # Where there is noise, the facts are not homogeneous: the number one must be 1.
        fixed, size = (1, 1.0) if self.claim.guarantee.noisy else (0, self._size)
        scale = size / (self._norms[fixed] * (np.vdot(self._matrices[fixed], gram) + self._scalars[fixed] @ values))
        return gram * scale, values * scale

    def rounds(self, gap: float, tolerance: float) -> Iterator[tuple[list[int], list[Iterate]]]:
        """Solutions with ever more facts, until the worst case breaks none by more than that share of the bound."""
        every, kept = self.usable(range(len(self.facts))), self.usable(self.neighbourly())
        for attempt in count():
            yield kept, (solved := self.solved(kept, gap))
            broken = sorted({*every} - {*kept})
            if solved:
                gram, values = self.worst_case(kept, solved[-1])
                excess = (np.tensordot(self._matrices, gram, 2) + self._scalars @ values) * self._norms
                least = tolerance * self.cost(self.claim_from(kept, solved[-1]))
                broken = sorted((i for i in broken if excess[i] > least), key=lambda i: -excess[i])
            if not broken:
                return
            takes_all = not solved or attempt >= MOST_ROUNDS or len(every) * len(self.atoms) < SMALL
            kept = every if takes_all else sorted(kept + broken[: len(kept)])

    def claim_from(self, kept: Sequence[int], iterate: Iterate) -> Claim:
        y = np.zeros(len(self._norms))
        y[kept] = iterate.y / self._norms[kept]
        exact = [shorten(value, MULTIPLIER_DIGITS) for value in y / y[self._shares].sum()]
        shares = dict(zip(self.bounded, exact[self._shares], strict=True))
        shares[max(shares, key=shares.__getitem__)] += 1 - sum(shares.values())
        bounds = {name: shorten(exact[i], DIGITS, 1) for i, name in enumerate(self._bounds)}
        multipliers = {fact: value for fact, value in zip(self.facts, exact[len(self._fixed) :], strict=True) if value}
        return replace(self.claim, bounds=bounds, proof=Horizon({k: s for k, s in shares.items() if s}, multipliers))

    def cost(self, claim: Claim) -> float:
        return float(claim.bounds["constant"] * Fraction(self._size) + claim.bounds.get("noise", 0))

    def neighbourly(self) -> list[int]:
        """The facts that compare a place with the solution, or with the one before it. They are often enough."""
        points, ranks = self.claim.trace.points, dict[str, dict[Place, int]]()

        def ages(place: Place) -> list[int]:
            return [max((atom.index for atom in points[label].terms), default=0) for label in place]

        for fact in sorted(self.facts, key=lambda fact: max(ages(fact.at))):
            rank = ranks.setdefault(fact.rule, {})
            for place in sorted(_places(fact), key=ages):
                rank.setdefault(place, len(rank))

        def is_near(fact: Fact) -> bool:
            first, second = sorted(ranks[fact.rule][place] for place in _places(fact))
            return first == 0 or second - first == 1 or second == len(ranks[fact.rule]) - 1

        return [i for i, fact in enumerate(self.facts) if is_near(fact)]


def _places(fact: Fact) -> tuple[Place, Place]:
    """The two that it compares."""
    return fact.at[: len(fact.at) // 2], fact.at[len(fact.at) // 2 :]


def _is_definite(matrix: Floats) -> bool:
    sizes = np.sqrt(np.maximum(matrix.diagonal(), 1e-300))
    return bool(np.linalg.eigvalsh(matrix / np.outer(sizes, sizes))[0] > 1e-14)


def _items(claim: Claim, facts: Sequence[Fact]) -> tuple[list[Atom], list[Value]]:
    """Every atom and value, with those that only a fact brings in."""
    seen: set[object] = set()
    for fact in facts:
        if not seen.issuperset(places := {(fact.rule, *place) for place in enumerate(_places(fact))}):
            seen |= places
            claim.facts[fact]
    return list(claim.trace.space.atoms.values()), list(claim.trace.space.values.values())


def _blocks(atoms: Sequence[Atom], matrices: Floats) -> list[list[int]]:
    """The atoms of each block. Of those that only occur in fixed combinations, enough are kept to decide the matrix."""
    mixed = np.tensordot(np.random.default_rng(0).standard_normal((4, len(matrices))), matrices, 1)
    found = []
    for block in sorted({atom.block for atom in atoms}):
        members = [i for i, atom in enumerate(atoms) if atom.block == block]
        triangle, order = linalg.qr(mixed[:, members][:, :, members].reshape(-1, len(members)), mode="r", pivoting=True)
        found.append(sorted(members[i] for i in order[: np.count_nonzero(abs(triangle.diagonal()) > 1e-11)]))
    return [members for members in found if members]


def size_of_start(question: Question) -> float:
    """A bound with noise is no multiple of the start, so it is made least for a start of this size."""
    return float(question.target.get(start_option(str(question.guarantee.start)), 1))


def horizon_claims(question: Question, rival: float) -> Iterator[Claim]:
    """The best first. A proof from few facts is preferred, since it is quicker to check and to read."""
    for parameters in choices(question):
        run = RunProgram(question.claim(parameters), size_of_start(question))
        found = [run.claim_from(kept, each) for kept, solved in run.rounds(GAP, TOLERANCE) for each in solved[::-2][:3]]
        least = min(map(run.cost, found), default=0) * (1 + TOLERANCE)
        yield from sorted(found, key=lambda claim: max(run.cost(claim), least))
    raise Infeasible(
        f"no multiple of the {question.guarantee.start} at the start was found to bound the {question.quantity}. "
        "Another --quantity or --initial, or stronger assumptions, may give one"
    )
