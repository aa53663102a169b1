"""The search for a counterexample: from the edges of the class, and then uphill on the ratio of the two sides."""

from __future__ import annotations

import random
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from decimal import Overflow
from fractions import Fraction
from typing import TypeVar

from ..certificates.numbers import shorten
from .bounds.bound import Bound, Sides
from .bounds.cases import Case
from .errors import OutOfReach
from .finding import FALL_RATIO, Tally
from .functions.quadratic import Quadratic
from .problem_classes.catalogue import functions_of
from .problem_classes.choices import draw_offset
from .problem_classes.drawing import draw_member

T = TypeVar("T")
Genes = dict[str, Fraction | int]
DRAWS_PER_ROUND = 20
CLIMBS_PER_ROUND = 30
EDGE_CHANCES = (1, 0.7, 0.4)  # for one case, the chance that each of its shares is 0 or 1
# Most bounds hold with equality somewhere, such as at a step of zero. A climb would end there, and learn nothing.
TIE = 1 - 1e-9
# Choices that give no case are cheap, and are not counted as cases.
ATTEMPTS_PER_CASE = 10


class Genome:
    """Choices by name: an index for a pick and a Fraction for a share. Those not inherited are drawn when asked for."""

    def __init__(self, inherited: Genes, rng: random.Random | None = None, edges: float = 0.5) -> None:
        self._inherited, self._rng, self._edges = inherited, rng, edges
        self.genes: Genes = {}

    def pick(self, name: str, options: Sequence[T]) -> T:
        if name not in self.genes:
            self.genes[name] = self._inherited.get(name, self._rng.randrange(len(options)) if self._rng else 0)
        return options[int(self.genes[name]) % len(options)]

    def share(self, name: str) -> Fraction:
        if name not in self.genes:
            self.genes[name] = self._inherited.get(name, self._new_share(self._rng) if self._rng else Fraction(0))
        return Fraction(self.genes[name])

    def _new_share(self, rng: random.Random) -> Fraction:
        if rng.random() < self._edges:
            return Fraction(rng.randrange(2))
        share = Fraction(rng.randint(1, 9), 10 ** rng.choice([1, 1, 1, 2, 2, 3, 5]))
        return rng.choice([share, 1 - share])


@dataclass(frozen=True)
class TriedCase:
    genes: Genes
    case: Case
    sides: Sides
    ratio: float


class Search(Tally):
    """`worst` breaks the bound if anything tried did."""

    def __init__(self, bound: Bound) -> None:
        super().__init__(bound.statement, if_untried=bound.if_untried)
        self.bound = bound
        self.worst: TriedCase | None = None

    @property
    def broken(self) -> bool:
        return self.worst is not None and self.worst.sides.broken

    def record(self, trial: TriedCase) -> None:
        self.cases += 1
        self.families.add(trial.case.function.family)
        if self.worst is None or trial.sides.broken or trial.ratio > self.worst.ratio:
            self.worst, self.worst_ratio = trial, trial.ratio
            self.meaning = Tally.meaning if trial.sides.start is None else FALL_RATIO


def propose(bound: Bound, genome: Genome) -> Case | None:
    """The case that these choices make, if they make one. A point that will be solved for is left empty."""
    numbers = bound.draw_numbers(genome)
    if bound.refusal(numbers):
        return None
    members = functions_of(bound.setting(numbers))
    f = draw_member(genome, members, genome.pick("family", [*[Quadratic.family] * 3, *members.families]))
    if f is None:
        return None
    solved = bound.solves_for_point(f) and not (bound.guesses_point and genome.pick("drawn", [0, 0, 0, 1]))
    rest = {} if solved else bound.rest(f, numbers)
    return Case(f, {name: at + draw_offset(genome, name, len(at)) for name, at in rest.items()}, numbers)


def judge(bound: Bound, case: Case, genes: Genes) -> TriedCase | None:
    try:
        if case.point:
            sides = bound.measure(case)
        else:
            case, sides = bound.worst_case(case.function, case.numbers)
    except (OutOfReach, Overflow):
        return None
    return TriedCase(genes, case, sides, sides.ratio)


def hunt(bound: Bound, cases: int, seed: int, progress: Callable[[float], None] = lambda share: None) -> Search:
    """Try up to that many different cases, and stop at the first that breaks the bound."""
    rng, search = random.Random(seed), Search(bound)
    suggested = (judge(bound, case, {}) for case in bound.suggestions() if not bound.flaw(case))
    if first := next(filter(None, suggested), None):
        search.record(first)
    leader, proposed, seen = None, 0, set()
    for attempts in range(cases * ATTEMPTS_PER_CASE):
        progress(max(search.cases, attempts / ATTEMPTS_PER_CASE) / cases)
        rounds, in_round = divmod(proposed, DRAWS_PER_ROUND + CLIMBS_PER_ROUND)
        if leader is None or in_round < DRAWS_PER_ROUND:
            genome = Genome({}, rng if attempts else None, edges=rng.choice(EDGE_CHANCES))
        else:
            # Every other climb holds the numbers, since a shorter step brings the ratio nearer to 1 on any function.
            held = leader.case.numbers if rounds % 2 else {}
            genome = Genome(_mutated(leader.genes, held, rng), rng)
        case = propose(bound, genome)
        if case is None:
            continue
        proposed += 1
        leader = leader if in_round else None
        if (key := repr(case.to_json())) in seen:
            continue
        seen.add(key)
        if trial := judge(bound, case, genome.genes):
            search.record(trial)
            if trial.ratio < TIE and (leader is None or trial.ratio > leader.ratio):
                leader = trial
        if search.broken or search.cases >= cases:
            break
    return search


def _mutated(genes: Genes, held: Container[str], rng: random.Random) -> Genes:
    """Redraw or nudge a few of the choices."""
    changed, free = dict(genes), [name for name in genes if name not in held]
    for name in rng.sample(free, min(len(free), rng.choice([1, 1, 2, 3]))):
        value = changed.pop(name)
        if isinstance(value, Fraction) and rng.random() < 0.7:
            step = rng.gauss(0, 1) * rng.choice([0.3, 0.05, float(min(value, 1 - value)) or 0.01])
            changed[name] = min(Fraction(1), max(Fraction(0), shorten(float(value) + step, 3)))
    return changed
