"""The search for a counterexample: from the edges of the class, and then uphill on the ratio of the two sides."""

from __future__ import annotations

import random
from collections.abc import Callable, Container
from dataclasses import dataclass
from fractions import Fraction

from ..certificates.numbers import shorten
from .bounds.bound import Bound, Sides
from .bounds.cases import Case
from .errors import OutOfReach
from .finding import FALL_RATIO, Tally
from .functions.quadratic import Quadratic
from .problem_classes.catalogue import functions_of
from .problem_classes.choices import Choices, Genes, draw_offset
from .problem_classes.drawing import draw_member

DRAWS_PER_ROUND = 20
CLIMBS_PER_ROUND = 30
EDGE_CHANCES = (1, 0.7, 0.4)  # for one case, the chance that each of its shares is 0 or 1
# Most bounds hold with equality somewhere, such as at a step of zero. A climb would end there, and learn nothing.
TIE = 1 - 1e-9
# Choices that give no case are cheap, and are not counted as cases.
ATTEMPTS_PER_CASE = 10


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


def propose(bound: Bound, choices: Choices) -> Case | None:
    """The case that these choices make, if they make one. A point that will be solved for is left empty."""
    numbers = bound.draw_numbers(choices)
    if bound.refusal(numbers):
        return None
    members = functions_of(bound.setting(numbers))
    f = draw_member(choices, members, choices.pick("family", [*[Quadratic.family] * 3, *members.families]))
    if f is None:
        return None
    solved = bound.solves_for_point(f) and not (bound.guesses_point and choices.pick("drawn", [0, 0, 0, 1]))
    rest = {} if solved else bound.rest(f, numbers)
    return Case(f, {name: at + draw_offset(choices, name, len(at)) for name, at in rest.items()}, numbers)


def judge(bound: Bound, case: Case, genes: Genes) -> TriedCase | None:
    try:
        if case.point:
            sides = bound.measure(case)
        else:
            case, sides = bound.worst_case(case.function, case.numbers)
    except OutOfReach:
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
            choices = _random({}, rng, rng.choice(EDGE_CHANCES)) if attempts else Choices()
        else:
            # Every other climb holds the numbers, since a shorter step brings the ratio nearer to 1 on any function.
            held = leader.case.numbers if rounds % 2 else {}
            choices = _random(_mutated(leader.genes, held, rng), rng, 0.5)
        case = propose(bound, choices)
        if case is None:
            continue
        proposed += 1
        leader = leader if in_round else None
        if (key := repr(case.to_json())) in seen:
            continue
        seen.add(key)
        if trial := judge(bound, case, choices.genes):
            search.record(trial)
            if trial.ratio < TIE and (leader is None or trial.ratio > leader.ratio):
                leader = trial
        if search.broken or search.cases >= cases:
            break
    return search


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
