"""The search for a counterexample: from the edges of the class, and then uphill on the ratio of the two sides."""

import random
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ..certificates.numbers import shorten
from .bounds.bound import Bound, TriedCase
from .problem_classes.choices import Choices, Genes

DRAWS_PER_ROUND = 20
CLIMBS_PER_ROUND = 30
EDGE_CHANCES = (1, 0.7, 0.4)  # for one case, the chance that each of its shares is 0 or 1
# Most bounds hold with equality somewhere, such as at a step of zero. A climb would end there, and learn nothing.
TIE = 1 - 1e-9
# Choices that give no case are cheap, and are not counted as cases.
ATTEMPTS_PER_CASE = 10


@dataclass
class Search:
    """How the search for one inequality went. `worst`, which `genes` make, breaks it if anything tried did."""

    bound: Bound
    cases: int = 0
    families: set[str] = field(default_factory=set)
    worst: TriedCase | None = None
    genes: Genes = field(default_factory=dict)

    @property
    def broken(self) -> bool:
        return self.worst is not None and self.worst.sides.broken

    def record(self, trial: TriedCase, genes: Genes) -> None:
        self.cases += 1
        self.families.add(trial.case.family)
        if self.worst is None or trial.sides.broken or trial.ratio > self.worst.ratio:
            self.worst, self.genes = trial, genes

    def __str__(self) -> str:
        if self.worst is None:
            return self.bound.if_untried
        families = ", ".join(sorted(self.families))
        return f"{self.cases} cases tried ({families}); worst ratio {self.worst.ratio:.6g}, {self.worst.meaning}"


def hunt(search: Search, cases: int, seed: int, progress: Callable[[float], None] = lambda share: None) -> Search:
    """Try up to that many more cases, all different, and stop at the first that breaks the bound."""
    rng, bound, before = random.Random(seed), search.bound, search.cases
    if first := next(filter(None, map(bound.judge, bound.suggestions())), None):
        search.record(first, {})
    climb = Search(bound)  # This round's cases, of which the worst is climbed from.
    proposed, seen, leads = 0, set(), [*bound.leads, {}]
    for attempts in range(cases * ATTEMPTS_PER_CASE):
        progress(max(search.cases - before, attempts / ATTEMPTS_PER_CASE) / cases)
        rounds, in_round = divmod(proposed, DRAWS_PER_ROUND + CLIMBS_PER_ROUND)
        if attempts < len(leads):
            choices = Choices(leads[attempts])
        elif climb.worst is None or in_round < DRAWS_PER_ROUND:
            choices = _random({}, rng, rng.choice(EDGE_CHANCES))
        else:
            # Every other climb holds the numbers, since a shorter step brings the ratio nearer to 1 on any function.
            choices = _random(_mutated(climb.genes, climb.worst.case.numbers if rounds % 2 else (), rng), rng, 0.5)
        if (case := bound.propose(choices)) is None:
            continue
        proposed += 1
        if not in_round:
            climb = Search(bound)
        if (key := repr(case.to_json())) not in seen and (trial := bound.judge(case)):
            search.record(trial, choices.genes)
            if trial.ratio < TIE:
                climb.record(trial, choices.genes)
        seen.add(key)
        if search.broken or search.cases >= before + cases:
            break
    return search


def random_cases(bound: Bound, attempts: int) -> Iterator[Any]:
    rng = random.Random(0)
    return filter(None, (bound.propose(_random({}, rng, 0.4)) for _ in range(attempts)))


def _random(inherited: Genes, rng: random.Random, edge_chance: float) -> Choices:
    def new_share() -> Fraction:
        inner = Fraction(rng.randint(1, 9), 10 ** rng.choice([1, 1, 1, 2, 2, 3, 5]))
        distance = Fraction(0) if rng.random() < edge_chance else inner
        return rng.choice([distance, 1 - distance])

    return Choices(inherited, rng.randrange, new_share)


def _mutated(genes: Genes, held: Container[str], rng: random.Random) -> Genes:
    """Redraw or nudge a few of the choices."""
    changed, free = dict(genes), [name for name in genes if name not in held]
    for name in rng.sample(free, min(len(free), rng.choice([1, 1, 2, 3]))):
        value = changed.pop(name)
        if isinstance(value, Fraction) and rng.random() < 0.7:
            step = rng.gauss(0, 1) * rng.choice([0.3, 0.05, float(min(value, 1 - value)) or 0.01])
            changed[name] = min(Fraction(1), max(Fraction(0), shorten(float(value) + step, 3)))
    return changed
