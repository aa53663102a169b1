"""Turns obligations into blocks: each says that one form, linear in the unknowns, has no negative remainder."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from ..guarantees.claim import Claim
from ..guarantees.obligations import Kind, Obligation, Obligations
from ..guarantees.steps import RANGES
from ..kernel.algebra import Atom, Form, Value
from ..kernel.prover import coefficients
from ..language.numbers import Number
from .increments import Increments, Key, moves_with_steps
from .sizes import Sizes
from .unknowns import Column, Linear
from .visited import visited_facts

Build = Callable[[Fraction], Obligations]  # the obligations, affine in the one number that is to be made best
Entry = tuple[Column, Number, Number, Form]  # a column, its coefficient at 0, that coefficient's slope, and a form
Rows = dict[Key, dict[Column, tuple[float, float]]]


@dataclass(frozen=True)
class Multiplier:
    obligation: Obligation
    fact: str


@dataclass
class Block:
    """After `prune`, `equalities` are the rows that must vanish, and the other rows can all have a margin."""

    name: Obligation
    basis: Increments
    entries: list[Entry]
    rows: Rows = field(default_factory=dict)
    equalities: set[Key] = field(default_factory=set)

    def __post_init__(self) -> None:
        scaled: dict[int, list[tuple[Key, float]]] = {}
        for column, constant, slope, form in self.entries:
            if id(form) not in scaled:
                scaled[id(form)] = [
                    (key, float(c) * self.basis.unit(key)) for key, c in self.basis.rewrite(form).items()
                ]
            a, b = float(constant), float(slope)
            for key, c in scaled[id(form)]:
                row = self.rows.setdefault(key, {})
                old = row.get(column, (0.0, 0.0))
                row[column] = (old[0] + a * c, old[1] + b * c)
        self.remove(())

    def remove(self, columns: Collection[Column]) -> None:
        rows = {key: {c: e for c, e in row.items() if any(e) and c not in columns} for key, row in self.rows.items()}
        self.rows = {key: row for key, row in rows.items() if row}
        self.equalities = {key for key in self.rows if self._must_vanish(key)}

    def _must_vanish(self, key: Key) -> bool:
        if isinstance(key, Value):
            return len(self.basis.line[key]) > 1  # an increment has no sign
        return any((atom, atom) not in self.rows for atom in key)

    @property
    def is_step(self) -> bool:
        return self.name.kind is Kind.STEP

    @property
    def atoms(self) -> list[Atom]:
        return sorted(
            (key[0] for key in self.rows if isinstance(key, tuple) and key[0] is key[1]), key=lambda a: a.index
        )

    def exact_row(self, key: Key, number: Fraction) -> dict[Column, Fraction]:
        row: dict[Column, Fraction] = {}
        for column, constant, slope, form in self.entries:
            if c := self.basis.rewrite(form).get(key):
                row[column] = row.get(column, 0) + (constant + slope * number) * c
        return row


def make_blocks(claim: Claim, build: Build) -> list[Block]:
    at_zero, at_one, sizes, blocks = build(Fraction(0)), build(Fraction(1)), Sizes(claim), []
    for is_step in (True, False):
        names = [name for name in at_zero if (name.kind is Kind.STEP) == is_step]
        forms = list({id(form): form for name in names for _, form in at_zero[name]}.values())
        facts = visited_facts(claim.trace, claim.setting, forms)
        ranged = is_step and claim.guarantee.scale != 1
        if ranged:
            facts = [prefix + fact for fact in facts for prefix in RANGES]
        known = {fact: claim.facts[fact] for fact in facts}
        basis = Increments(claim, sizes, [*forms, *known.values()])
        for name in names:
            # In the handover of a built-in minimax potential only drift is left, which can pay for no fact.
            bare = name.kind is Kind.HANDOVER and claim.method.minimax and claim.method.potential is None
            entries = list(_entries(name, at_zero, at_one, {} if bare else known))
            blocks += _ranged_blocks(name, basis, entries) if ranged else [Block(name, basis, entries)]
    return blocks


def _entries(name: Obligation, at_zero: Obligations, at_one: Obligations, facts: Mapping[str, Form]) -> Iterator[Entry]:
    for (first, form), (second, _) in zip(at_zero[name], at_one[name], strict=True):
        constant, slope = Linear.of(first).coefficients, (Linear.of(second) - first).coefficients
        for column in constant | slope:
            yield column, constant.get(column, 0), slope.get(column, 0), form
    for fact, form in facts.items():
        yield Multiplier(name, fact), -1, 0, form


def _ranged_blocks(name: Obligation, basis: Increments, entries: list[Entry]) -> list[Block]:
    """One block for each Bernstein coefficient, as the kernel checks a claim about a range of steps."""
    split = [
        [(column, 1 - is_slope, is_slope, part) for part in coefficients(form * coefficient, ranged=True)]
        for column, constant, slope, form in entries
        for is_slope, coefficient in enumerate((constant, slope))
        if coefficient != 0
    ]
    blocks = [Block(name, basis, list(case)) for case in zip(*split, strict=True)]
    # A step of size zero gains nothing, so there it cannot pay for a fact about what does not move.
    unaffordable = {
        column
        for key, row in blocks[0].rows.items()
        if not all(map(moves_with_steps, key if isinstance(key, tuple) else (key,)))
        for column in row
        if isinstance(column, Multiplier)
    }
    for block in blocks:
        block.remove(unaffordable)
    return blocks


def prune(blocks: list[Block], free: Collection[Column]) -> set[Column]:
    """Remove the unknowns that can only be zero, and return them. With them, no solution would have a margin."""
    removed: set[Column] = set()
    while forced := {column for block in blocks for column in _forced_to_zero(block, free)}:
        removed |= forced
        for block in blocks:
            block.remove(forced)
    return removed


def _forced_to_zero(block: Block, free: Collection[Column]) -> Iterator[Column]:
    for key, row in block.rows.items():
        equality = key in block.equalities
        if equality or isinstance(key, Value) or key[0] is key[1]:
            signs = {0 if column in free or a * b < 0 else 1 if a + b > 0 else -1 for column, (a, b) in row.items()}
            if signs == {-1} or (equality and (signs == {1} or len(row) == 1)):
                yield from row
