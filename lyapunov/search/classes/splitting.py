"""Advice for a sum of named parts: every rule of a part, at each pair of the places where it is taken."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, combinations_with_replacement, permutations, product
from math import sqrt

from ...classes.rules import Rule
from ...language.oracle import Operator, Role, adjoint_of
from .advice import Advice, Candidate, Sampling, Scales
from .visits import Place, Visits

_IMPLIED_BY_INTERPOLATION = ("convexity", "lipschitz")


class SplittingAdvice(Advice):
    def gradient(self, block: str, at: Place) -> str:
        raise NotImplementedError("each part has a vector of its own")

    def values(self, home: Place, others: Sequence[Place]) -> list[str]:
        return []

    def facts(self, visits: Visits) -> Iterator[Candidate]:
        rules = self.setting.rules
        for operator, (name, rule) in product(self.setting.operators, rules.items()):
            part, _, word = name.rpartition(".")
            if part == operator.symbol and not (word in _IMPLIED_BY_INTERPOLATION and f"{part}.interpolation" in rules):
                yield from ((rule, sum(at, ()), 0) for at in _places(visits, operator, rule, word))

    def _sizes(self, letter: str) -> list[float]:
        needed = (name for entry in self.setting.entries for name in entry.needs)
        return [self.constants[name] for name in needed if name.startswith(letter)]

    @property
    def _curvature(self) -> float:
        return max(self._sizes("L") or self._sizes("mu") or [self.constants.get("L", 1.0)])

    def scales(self) -> Scales:
        L, mu = self._curvature, self.growth()["x"]
        values = {operator.value: mu for operator in self.setting.operators}
        return Scales({"x": 1.0}, {"x": sqrt(mu * L)}, values, {"x": L}, {"xx": L}, {"xx": 0.0})

    def growth(self) -> dict[str, float]:
        return {"x": max(self._sizes("mu"), default=self._curvature)}

    def epoch_length(self, last_iterate: bool) -> float:
        return 1

    def steps(self, sampling: Sampling, pinned: Mapping[str, float]) -> dict[str, float]:
        return {"x": 1 / self._curvature}


def _places(visits: Visits, operator: Operator, rule: Rule, word: str) -> Iterator[tuple[Place, ...]]:
    taken = visits.places(operator.forward, operator.backward)
    if word.startswith("adjoint"):
        return product(taken, visits.places(adjoint_of(operator).forward))
    if operator.role in (Role.LINEAR, Role.ADJOINT):
        return combinations_with_replacement(taken, 2)
    home, valued = (visits.trace.label(visits.trace.space.home(operator)),), visits.places(operator.value)
    with_vector = list(dict.fromkeys([*taken, *(valued if operator.forward else ()), home]))
    if len(rule.blocks) == 1:
        return combinations(with_vector, 1)
    if word == "convexity":
        return ((a, b) for a, b in product(dict.fromkeys(with_vector + valued), with_vector) if a != b)
    return permutations(with_vector, 2) if word in ("interpolation", "normal") else combinations(with_vector, 2)
