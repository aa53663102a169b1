"""Turns obligations into blocks: each says that one form, linear in the unknowns, has no negative remainder."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from typing import NamedTuple, cast

import numpy as np

from ...classes.rules import Fact
from ...guarantees.claim import Claim
from ...guarantees.obligations import Kind, Obligation, Obligations, Parts
from ...kernel.algebra import Atom, Form, Key, Value
from ...kernel.prover import by_scale
from ...language.numbers import Number
from ..classes.visits import items_of
from ..facts import visited_facts
from ..unknowns import Column, LinearSum, Multiplier
from .increments import Increments, moves_with_steps
from .sizes import Sizes


class Summand(NamedTuple):
    """The unknown `column` multiplies (constant + number·slope)·form."""

    column: Column
    constant: Number
    slope: Number
    form: Form


class Block:
    """`table[0] + number·table[1]` has a row for each of `keys`, and a column for each of `columns`."""

    def __init__(self, obligation: Obligation, basis: Increments, entries: Sequence[Summand]) -> None:
        self.obligation, self.basis, self.entries = obligation, basis, entries
        forms = list({id(entry.form): entry.form for entry in entries}.values())
        self.columns = list(dict.fromkeys(entry.column for entry in entries))
        form_at = {id(form): i for i, form in enumerate(forms)}
        column_at = {column: j for j, column in enumerate(self.columns)}
        mixture = np.zeros((2, len(forms), len(self.columns)))
        for column, constant, slope, form in entries:
            for power, coefficient in enumerate((constant, slope)):
                if coefficient:
                    mixture[power, form_at[id(form)], column_at[column]] += float(cast(Fraction, coefficient))
        self.keys, matrix = basis.matrix(forms)
        self.table = matrix @ mixture
        # Equal terms that cancel must leave an exact zero, or a row that has to vanish would go unnoticed.
        self.table[abs(self.table) < 1e-15 * (abs(matrix) @ abs(mixture))] = 0
        self._keep_all_but(())

    def without(self, columns: Collection[Column]) -> Block:
        if not any(column in columns for column in self.columns):
            return self
        smaller = copy(self)
        smaller._keep_all_but(columns)
        return smaller

    def _keep_all_but(self, columns: Collection[Column]) -> None:
        present = self.table.any(axis=0) & np.array([column not in columns for column in self.columns], dtype=bool)
        rows, kept = np.flatnonzero(present.any(axis=1)), np.flatnonzero(present.any(axis=0))
        self.table = self.table[:, rows][:, :, kept]
        self.keys, self.columns = [self.keys[i] for i in rows], [self.columns[j] for j in kept]
        self.row = {key: i for i, key in enumerate(self.keys)}
        squared = [key[0] for key in self.keys if isinstance(key, tuple) and key[0] is key[1]]
        resting, line = self.basis.resting, self.basis.line
        self.atoms: list[Atom] = sorted((atom for atom in squared if atom not in resting), key=lambda atom: atom.index)
        # The increment of a value has no sign, and a vector that is never squared can be in no product.
        self.values = [k for k in self.keys if isinstance(k, Value) and len(line[k]) == 1 and k not in resting]
        signed = {*self.values, *self.atoms}
        self.equalities = [k for k in self.keys if not signed.issuperset(items_of(k))]

    @property
    def is_step(self) -> bool:
        return self.obligation.kind is Kind.STEP

    def exact_row(self, key: Key, number: Fraction) -> dict[Column, Fraction]:
        row: dict[Column, Fraction] = {}
        for column, constant, slope, form in self.entries:
            if c := self.basis.coefficient(form, key):
                row[column] = row.get(column, 0) + cast(Fraction, constant + slope * number) * c
        return row


def make_blocks(claim: Claim, at_zero: Obligations, at_one: Obligations) -> list[Block]:
    """The obligations are affine in the number to be made best, and are given at 0 and at 1.

    Those of one kind share their facts and their basis.
    """
    blocks = []
    for kind in dict.fromkeys(obligation.kind for obligation in at_zero):
        obligations = [obligation for obligation in at_zero if obligation.kind is kind]
        forms = list({id(form): form for obligation in obligations for _, form in at_zero[obligation]}.values())
        sizes, facts = Sizes(claim, kind is Kind.STEP), _facts(claim, kind, forms)
        changed = {id(form): sizes.substitution.form(form) for form in (*forms, *facts.values())}
        may_rest = kind in (Kind.STEP, Kind.HANDOVER) and not claim.setting.linear
        basis = Increments(claim, sizes, changed.values(), may_rest)
        for obligation in obligations:
            entries = list(_entries(at_zero[obligation], at_one[obligation]))
            entries += [Summand(Multiplier(obligation, name), -1, 0, form) for name, form in facts.items()]
            entries = [entry._replace(form=changed[id(entry.form)]) for entry in entries]
            blocks += _without_fixed_facts(_blocks_of(claim, obligation, basis, entries))
    return blocks


def _is_ranged(claim: Claim, kind: Kind) -> bool:
    return kind is Kind.STEP and claim.guarantee.diminishing


def _facts(claim: Claim, kind: Kind, forms: Sequence[Form]) -> Mapping[Fact, Form]:
    names = visited_facts(claim.trace, claim.setting, forms)
    if _is_ranged(claim, kind):
        names = [name._replace(power=power) for name in names for power in range(3)]
    return {name: claim.facts[name] for name in names}


def _entries(at_zero: Parts, at_one: Parts) -> Iterator[Summand]:
    for (first, form), (second, _) in zip(at_zero, at_one, strict=True):
        constants, totals = LinearSum.of(first).coefficients, LinearSum.of(second).coefficients
        for column in constants | totals:
            constant, total = constants.get(column, 0), totals.get(column, 0)
            yield Summand(column, constant, 0 if total == constant else total - constant, form)


def _blocks_of(claim: Claim, obligation: Obligation, basis: Increments, entries: Sequence[Summand]) -> list[Block]:
    """One block or, as the kernel checks a claim about a range of steps, one for each Bernstein coefficient."""
    if not _is_ranged(claim, obligation.kind):
        return [Block(obligation, basis, entries)]
    split = []
    for column, constant, slope, form in entries:
        for coefficient, unit in (constant, (1, 0)), (slope, (0, 1)):
            if coefficient != 0:
                split.append([Summand(column, *unit, part) for _, part in by_scale(form * coefficient, always=True)])
    return [Block(obligation, basis, case) for case in zip(*split, strict=True)]


def _without_fixed_facts(blocks: list[Block]) -> list[Block]:
    """In a range of steps both sides are equal at t = 0, so no fact about points that t does not move can be used."""
    if len(blocks) == 1:
        return blocks
    first, fixed = blocks[0], set[Column]()
    for key, i in first.row.items():
        if not all(map(moves_with_steps, items_of(key))):
            fixed |= {first.columns[j] for j in np.flatnonzero(first.table[:, i].any(axis=0))}
    facts = {column for column in fixed if isinstance(column, Multiplier)}
    return [block.without(facts) for block in blocks]
