"""For each misprint: where its proof fails, and a function on which its claim is false."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ....falsifier.misprints import recheck_misprint
from ....hand_proofs.checking import check_proof, hand_proof_of
from ....hand_proofs.wording import leftover_terms
from ....language.errors import InputError
from ....methods.registry import BUILT_IN
from ..names import name_tex
from ..tex import rounded


@dataclass(frozen=True)
class _Case:
    components: list[Any]
    numbers: dict[str, Any]
    point: dict[str, int]
    optimum: int = 0


def _game(components: str, numbers: str, point: tuple[int, ...]) -> _Case:
    names = ("L", "mu", "alpha", "beta", "lam", "lam1", "lam2", "N", "k")
    return _Case(
        [component.split() for component in components.split(";")],
        dict(zip(names, numbers.split(), strict=True)),
        dict(zip(("x", "y", "x_snap", "y_snap"), point, strict=True)),
    )


_CASES = {
    "phi1-factor": _game("1 0 1; 1 0 1", "1 1 1/1000 9/10 1/10 10 100 2 0", (0, 1, 0, 1)),
    "m1-mu": _game("1/4 0 1; 1/4 0 1", "1 1/4 1/1000 1/2 1/10 10 1 1 0", (1, 0, 1, 0)),
    "m2-lambda": _game("1/2 1/2 1/2; 1/2 1/2 1/2", "1 1/2 1/10 1/2 1/1000 1 1 1 0", (0, 1, 0, 1)),
    "d-term": _game("1 0 1; 1 0 -4/5", "1 1/10 1/100000 1 1/100 10 1 8 7", (0, 0, 0, 1)),
    "beta-limit": _game("1/4 0 1; 1/4 0 1", "1 1/4 1/1000 3 1/10 10 1 1 0", (0, 1, 0, 1)),
    "ascent-sign": _game("1 0 1; 1 0 1", "1 1 1/100 1/2 1/10 1 1 1 0", (0, 1, 0, 1)),
    "snapshot-mean": _Case(["1", "1"], {"L": 1, "eta": "1/7", "m": 1}, {"x": 1, "x_snap": 1}, optimum=1),
    "convex-mean": _Case(["1", "-49/50"], {"L": 1, "eta": "1/7", "m": 1}, {"x": 0, "x_snap": 1}),
}


def misprints() -> Iterator[dict[str, Any]]:
    """Both sides of each counterexample are worked out here, in fractions."""
    for entry in BUILT_IN.values():
        for name, misprint in hand_proof_of(entry.method)[1].misprints.items() if entry.hand_proof else ():
            record, case = check_proof(entry.method, misprint), _CASES[name]
            inputs = (case.components, case.numbers, case.point, case.optimum)
            true, claimed = recheck_misprint(entry.method, name, *inputs)
            if record.failure is None or not true > claimed:
                raise InputError(f"the misprint {name} is not shown to be an error")
            yield {
                "name": name,
                "method": entry.method.name,
                "summary": misprint.summary,
                "failure": record.failure,
                "leftover": leftover_terms(record),
                "components": _components(case),
                "numbers": _listed(case.numbers),
                "point": _listed(case.point),
                "sides": f"${_number(true)} > {_number(claimed)}$",
            }


def _components(case: _Case) -> str:
    if isinstance(case.components[0], list):
        return "$(a, b, c) = " + "$ and $".join(f"({', '.join(entries)})" for entries in case.components) + "$"
    return f"$a = {'$ and $'.join(case.components)}$, with $x^* = {case.optimum}$"


def _listed(numbers: dict[str, Any]) -> str:
    return ", ".join(f"${name_tex(name)} = {value}$" for name, value in numbers.items())


def _number(number: Fraction) -> str:
    return rounded(number, 7) if number else "0"
