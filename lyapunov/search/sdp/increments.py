"""Rewrites forms, exactly, so that each vector or value near another is that one plus an increment.

Large terms then cancel in fractions, before a float is made of anything.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain, product
from math import lcm
from typing import cast

import numpy as np

from ...guarantees.claim import Claim
from ...kernel.algebra import Atom, Form, Key, Value, Vector, orthogonal
from ...kernel.polynomials import Polynomial
from ...language.declarations import Point, Snapshot
from ...language.oracle import STATE, F, H
from ..classes.visits import GRADIENTS, NODE_GRADIENTS, Item, atoms_in, taken_at
from ..guesses import magnitude
from ..numerics.playback import Tape
from ..numerics.solver import Floats, Integers
from .sizes import Sizes

NEAR = 0.3


def moves_with_steps(item: Item) -> bool:
    """Whether it is taken at a point that depends on the scale of diminishing steps."""
    return any(isinstance(c, Polynomial) for vector in item.at for c in vector.terms.values())


class Increments:
    """An item stands for its own increment. `line[item]` lists the increments that add up to it.

    With no μ, a method can rest at any minimiser or, without convexity, at any value of f, where V does not fall.
    So with `may_rest`, the items that say where it rests are `resting`, and must drop out of every remainder.
    """

    def __init__(self, claim: Claim, sizes: Sizes, forms: Iterable[Form], may_rest: bool) -> None:
        self._claim, self._sizes, self._any_level = claim, sizes, may_rest and not claim.setting.convex
        self.line: dict[Item, tuple[Item, ...]] = {}
        self.size: dict[Item, float] = {}
        self._parts = cache(self._expand)
        self._rewritten: dict[int, tuple[Form, dict[Key, int], int]] = {}
        self._matrices: dict[tuple[int, ...], tuple[list[Key], Floats]] = {}
        self._places: dict[Hashable, Integers] = {}
        keys = dict.fromkeys(key for form in forms for key in form.terms)
        iterates = claim.method.iterates.values()
        atoms = sorted(atoms_in(keys), key=lambda a: (a.kind != STATE.forward, a.name not in iterates, a.time))
        values = [value for value in claim.trace.space.values.values() if value in keys]
        for item in chain[Item](atoms, values):
            self._place(item)
        roots = [item for item, line in self.line.items() if len(line) == 1 and may_rest]
        positions = {root for root in roots if isinstance(root, Atom) and root.name in iterates and not root.deviation}
        self.resting = {root for root in roots if isinstance(root, Value) and root.at} if self._any_level else positions

    def _place(self, item: Item) -> None:
        whole = self._sizes.whole(item)
        if isinstance(item, Atom) and item.at and item.time:
            whole = self._sizes.of_an_error(item, self._length(item.at[0])[1]) or whole
        parent = self._nearest(item, whole)
        self.line[item] = (*self.line[parent], item) if parent else (item,)
        self.size[item] = (self._change(item, parent) or whole) if parent else whole

    def _nearest(self, item: Item, whole: float) -> Item | None:
        changes = {other: self._change(item, other) for other in self.line if self._may_follow(item, other)}
        parent = min(changes, key=changes.__getitem__, default=None)
        # Only differences of noise are bounded, and of points translation leaves nothing else.
        must = (isinstance(item, Atom) and (item.centred or not item.at)) or self._any_level or moves_with_steps(item)
        must |= item.kind in NODE_GRADIENTS and not self._claim.setting.convex
        return parent if parent and (must or changes[parent] < NEAR * whole) else None

    def _may_follow(self, item: Item, other: Item) -> bool:
        """Whether some fact keeps the two near each other at nearby points."""
        method = self._claim.method
        if isinstance(item, Value) or isinstance(other, Value):
            return item.kind == other.kind != H.value and not method.parts
        if (item.block, item.deviation) != (other.block, other.deviation):
            return False
        if item.kind == other.kind == F.drawn:
            # To first order in a diminishing step, a variance at x* is no help, and only the difference is bounded.
            by_difference = self._claim.guarantee.diminishing and "noise-at-optimum" in self._claim.setting.names
            return item.time == other.time and (by_difference or not self._claim.setting.noisy)
        trails = other.name == method.iterates[item.block] and item.name in method.named(Point, Snapshot)
        if item.deviation and item.kind in NODE_GRADIENTS:
            return other.kind in NODE_GRADIENTS
        return trails or (item.kind in GRADIENTS and other.kind in GRADIENTS)

    def _change(self, item: Item, other: Item) -> float:
        if isinstance(item, Atom) and not item.at:
            return self._sizes.lag(item.name)
        pairs = zip(taken_at(item, self._claim.trace), taken_at(other, self._claim.trace), strict=True)
        return self._sizes.change(item, {a.block: self._length(a - b) for a, b in pairs})

    def _length(self, vector: Vector) -> tuple[float, float]:
        """Roughly the length of its mean, and its root mean square."""
        total: dict[Item, Fraction] = defaultdict(Fraction)
        for atom, c in self._sizes.substitution.vector(vector).terms.items():
            for part in self.line.get(atom, (atom,)):
                total[part] += cast(Fraction, c)
        lengths = {a: magnitude(c) * (self.size.get(a) or self._sizes.whole(a)) for a, c in total.items()}
        return sum(size for a, size in lengths.items() if not getattr(a, "centred", False)), sum(lengths.values())

    def coefficient(self, form: Form, key: Key) -> Fraction:
        numerators, denominator = self._rewrite(form)
        return Fraction(numerators.get(key, 0), denominator)

    def matrix(self, forms: Sequence[Form]) -> tuple[list[Key], Floats]:
        """The keys that occur, and a column for each form, with each increment measured in its natural size."""
        which = tuple(map(id, forms))
        if which not in self._matrices:
            columns = [self._rewrite(form) for form in forms]
            row = {key: i for i, key in enumerate(dict.fromkeys(key for column, _ in columns for key in column))}
            matrix = np.zeros((len(row), len(forms)))
            for j, (numerators, denominator) in enumerate(columns):
                matrix[[row[key] for key in numerators], j] = [c / denominator for c in numerators.values()]
            self._matrices[which] = list(row), matrix * np.array([self.unit(key) for key in row])[:, None]
        return self._matrices[which]

    def places(self, tape: Tape, forms: Sequence[Form], keys: Sequence[Key]) -> Integers:
        """Where on the tape each coefficient is, by key and by form, or −1 if there is none."""
        which = (*map(id, forms), *keys)
        if which not in self._places:
            self._places[which] = found = np.full((len(keys), len(forms)), -1)
            row = {key: i for i, key in enumerate(keys)}
            for j, form in enumerate(forms):
                summands, remaining = defaultdict(list), self._rewrite(form)[0]
                for key, c in form.terms.items():
                    for part in self._parts(key):
                        summands[part].append(tape.place_of(cast(Fraction, c)))
                for part in (key for key in remaining if key in row):
                    found[row[part], j] = tape.place_of_sum(summands[part])
        return self._places[which]

    def _rewrite(self, form: Form) -> tuple[dict[Key, int], int]:
        if id(form) not in self._rewritten:
            # Integers over one denominator, because this is where the search spends its time.
            terms = cast(dict[Key, Fraction], form.terms)
            common = lcm(*(c.denominator for c in terms.values()))
            total: dict[Key, int] = defaultdict(int)
            for key, c in terms.items():
                numerator = c.numerator * (common // c.denominator)
                for part in self._parts(key):
                    total[part] += numerator
            self._rewritten[id(form)] = form, {key: c for key, c in total.items() if c}, common
        return self._rewritten[id(form)][1:]

    def _expand(self, key: Key) -> Sequence[Key]:
        """The increments that add up to a value, or the products of increments that add up to an inner product."""
        if isinstance(key, Value):
            return cast(Sequence[Value], self.line[key])
        pairs = product(*cast(Iterable[Sequence[Atom]], (self.line[atom] for atom in key)))
        return [(a, b) if a.index <= b.index else (b, a) for a, b in pairs if not orthogonal(a, b)]

    def unit(self, key: Key) -> float:
        """What a coefficient is multiplied by to give an entry of the scaled matrix."""
        if isinstance(key, tuple):
            return self.size[key[0]] * self.size[key[1]] / (1 if key[0] is key[1] else 2)
        return self.size[key]
