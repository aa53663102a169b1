"""Turns obligations into blocks: each says that one form, linear in the unknowns, has no negative remainder."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from ..assumptions.visited import visited_facts
from ..certificates.claim import RANGES, Claim
from ..kernel.algebra import Atom, Form, Value
from ..kernel.chains import Obligations
from ..kernel.domains import Number, Polynomial
from ..kernel.prover import coefficients
from .increments import Increments, Key
from .sizes import Sizes
from .unknowns import Column, Linear

Build = Callable[[Fraction], Obligations]  # the obligations, affine in the one number that is to be made best
Entry = tuple[Column, Number, Number, Form]  # a column, its coefficient at 0, that coefficient's slope, and a form
Rows = dict[Key, dict[Column, tuple[float, float]]]


@dataclass(frozen=True)
class Multiplier:
    obligation: str
    fact: str


@dataclass
class Block:
    """After `prune`, `equalities` are the rows that must vanish, and the other rows can all have a margin."""

    name: str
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
        self.keep(lambda column, entry: entry != (0.0, 0.0))

    def keep(self, wanted: Callable[[Column, tuple[float, float]], bool]) -> None:
        rows = {key: {c: entry for c, entry in row.items() if wanted(c, entry)} for key, row in self.rows.items()}
        self.rows = {key: row for key, row in rows.items() if row}
        self.equalities = {key for key in self.rows if self._must_vanish(key)}

    def _must_vanish(self, key: Key) -> bool:
        if isinstance(key, Value):
            return len(self.basis.line[key]) > 1  # an increment has no sign
        return any((atom, atom) not in self.rows for atom in key)

    @property
    def is_step(self) -> bool:
        return self.name.startswith("step")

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
        names = [name for name in at_zero if name.startswith("step") == is_step]
        forms = list({id(form): form for name in names for _, form in at_zero[name]}.values())
        facts = visited_facts(claim.trace, claim.setting, forms)
        ranged = is_step and claim.variant == "diminishing"
        if ranged:
            facts = [prefix + fact for fact in facts for prefix in RANGES]
        known = {fact: claim.facts[fact] for fact in facts}
        basis = Increments(claim, sizes, [*forms, *known.values()])
        for name in names:
            entries = list(_entries(name, at_zero, at_one, known))
            blocks += [Block(name, basis, case) for case in (_by_power(entries) if ranged else [entries])]
    return blocks


def _entries(name: str, at_zero: Obligations, at_one: Obligations, facts: Mapping[str, Form]) -> Iterator[Entry]:
    for (first, form), (second, _) in zip(at_zero[name], at_one[name], strict=True):
        constant, slope = Linear.of(first).coefficients, (Linear.of(second) - first).coefficients
        for column in constant | slope:
            yield column, constant.get(column, 0), slope.get(column, 0), form
    for fact, form in facts.items():
        yield Multiplier(name, fact), -1, 0, form


def _by_power(entries: list[Entry]) -> list[list[Entry]]:
    """One case for each Bernstein coefficient, as the kernel checks a claim about a range of steps."""

    def cases(column: Column, coefficient: Number | Polynomial, form: Form, is_slope: int) -> list[Entry]:
        return [(column, 1 - is_slope, is_slope, part) for part in coefficients(form * coefficient, ranged=True)]

    split = [cases(column, c, form, i) for column, *pair, form in entries for i, c in enumerate(pair) if c != 0]  # type: ignore[arg-type]
    return [list(case) for case in zip(*split, strict=True)]


def prune(blocks: list[Block], is_free: Callable[[Column], bool], number: float) -> set[Column]:
    """Remove the unknowns that can only be zero, and return them. With them, no solution would have a margin."""
    removed: set[Column] = set()
    while True:
        forced: set[Column] = set()
        for block in blocks:
            for key, row in block.rows.items():
                equality = key in block.equalities
                if not (equality or isinstance(key, Value) or key[0] is key[1]):
                    continue
                signs = {0 if is_free(column) else 1 if a + b * number > 0 else -1 for column, (a, b) in row.items()}
                if signs == {-1} or (equality and (signs == {1} or len(row) == 1)):
                    forced.update(row)
        if not forced:
            return removed
        removed |= forced
        for block in blocks:
            block.keep(lambda column, _: column not in removed)
