"""What a hand proof claims, with or without a misprint, as a bound whose parameters are searched too."""

from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace
from typing import cast

import numpy as np

from ..classes.catalogue import class_of
from ..classes.setting import Setting
from ..guarantees.claim import Claim
from ..hand_proofs.argument import Example, Misprint
from ..hand_proofs.checking import NO_MISPRINT, hand_proof_of
from ..language.errors import InputError, Rejected
from ..language.method import Method
from ..language.numbers import Exact
from ..methods.svrg_plus import SNAPSHOT
from ..methods.vr_agda import TERMS, row
from ..proofs.recursion import Recursion, evaluate
from .arithmetic.matrices import fractions, vector, zeros
from .bounds.bound import OfFunctions, Sides
from .bounds.cases import Case, Numbers
from .bounds.of_runs import growing_epoch, potential
from .dynamics.moments import Value, expect
from .dynamics.stages import STEP
from .dynamics.stepping import Stepper, Vectors
from .functions.quadratic import Quadratic

MAX_STEPS = 64


def _ladder(text: str) -> list[Fraction]:
    return [Fraction(number) for number in text.split()]


class HandBound(OfFunctions):
    """The numbers are the constants and the parameters, at L = 1 and for as many components as the function has."""

    def __init__(self, method: Method, proof: Recursion, misprint: Misprint) -> None:
        super().__init__(self.statement, ladders=self.ladders)
        kept = {name: load for name, load in proof.conditions.items() if name != misprint.dropped}
        self._proof = replace(proof, conditions=kept, formulas={**proof.formulas, **misprint.formulas})
        self._method, self.misprint = misprint.method or method, misprint

    def setting(self, numbers: Numbers) -> Setting:
        constants = {name: numbers[name] for name in ("L", "mu") if name in numbers}
        return Setting(class_of(self._method), self.misprint.assumptions or self._proof.assumptions, constants)

    def _claim(self, numbers: Numbers) -> Claim:
        return Claim(self._method, self.setting(numbers), numbers, self._proof.guarantee, self._proof)

    def refusal(self, numbers: Numbers) -> str | None:
        if any(value <= 0 for name, value in numbers.items() if name != "k"):
            return "the constants and the parameters must be positive"
        try:
            self._proof.check_conditions(self._claim(numbers).known)
        except Rejected as error:
            return str(error)
        return None

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        return Stepper(self._method, numbers, f).at_rest()


class RecursionStep(HandBound):
    statement = "E R_(k+1) ≤ R_k − m1·A − m2·λB, where R_k = A + λB + c_k‖x − x̃‖² + d_k‖y − ỹ‖²"
    ladders = {  # noqa: RUF012
        "L": _ladder("1"),
        "mu": _ladder("1 1/2 1/4 1/10"),
        "alpha": _ladder("1/10 1/100 1/1000 1/10000 1/100000"),
        "beta": _ladder("1 1/2 2 3 3/4 1/4 1/10"),
        "lam": _ladder("1 1/10 1/100 1/1000"),
        "lam1": _ladder("1 10 100 1000"),
        "lam2": _ladder("1 10 100 1000"),
        "N": [1, 2, 3],
        "k": [0, 0, 1],
    }

    def _row(self, numbers: Numbers, k: int) -> SimpleNamespace:
        return row(self._claim(numbers).known, int(numbers["N"]), k, self._proof.formulas)

    def refusal(self, numbers: Numbers) -> str | None:
        if not 0 <= numbers["k"] < numbers["N"] <= MAX_STEPS:
            return f"k must be a step of the epoch, and N at most {MAX_STEPS}"
        if reason := super().refusal(numbers):
            return reason
        rows = (self._row(numbers, k) for k in range(int(numbers["N"])))
        return None if all(min(v.m1, v.m2) > 0 for v in rows) else "γ is not positive, so the proof claims nothing"

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        claim, v = self._claim(numbers), self._row(numbers, int(numbers["k"]))

        def weighing(a: Exact, b: Exact, c: Fraction, d: Fraction) -> Value:
            return potential(claim, dict(zip(TERMS, (a, b * v.lam, c, d), strict=True)))

        run = Stepper(self._method, numbers, f)
        state = run.state(point)
        claimed, now = weighing(1 - v.m1, 1 - v.m2, v.c_k, v.d_k), weighing(1, 1, v.c_k, v.d_k)
        return Sides(expect(run, weighing(1, 1, v.c, v.d), STEP, state), claimed(f, state), now(f, state))


class SnapshotEpoch(HandBound):
    statement = "E V⁺ ≤ max(θ, 1/2)·V over an epoch of m steps, V = Δ(x̃) + Δ(x)/m + ‖x − x*‖²/(2ηqm)"
    ladders = {"L": _ladder("1"), "eta": _ladder("1/7 1/6 1/10 1/100"), "m": [1, 2, 3, 10]}  # noqa: RUF012

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        known, m = self._claim(numbers).known, numbers["m"]
        v = evaluate({**SNAPSHOT, **self._proof.formulas}, known | {"m_s": Fraction(m)})
        claim = self._claim({**numbers, "growth": 2})
        value = potential(claim, cast(Numbers, claim.weights()))
        epoch = growing_epoch(claim, value, v.theta, max(v.theta, Fraction(1, 2)))
        return epoch.sides(f, point, {"m": m, "count": int(v.count), "share": v.share})


HAND_BOUNDS: dict[str, type[HandBound]] = {"vr-agda": RecursionStep, "svrg++": SnapshotEpoch}


def hand_bound(method: Method, misprint: str | None = None) -> HandBound:
    proof, argument = hand_proof_of(method)
    misprints = argument.misprints
    if misprint is not None and misprint not in misprints:
        raise InputError(f"{method.name} has no misprint {misprint!r}; choose from {', '.join(misprints)}")
    return HAND_BOUNDS[method.name](method, proof, misprints[misprint] if misprint else NO_MISPRINT)


def recheck_example(bound: HandBound, example: Example) -> Sides:
    """A component is (a, b, c) for a·x²/2 + b·xy − c·y²/2, or a for a·(x − optimum)²/2."""
    rows = fractions(example.components).reshape(len(example.components), -1)
    hessians = np.array([[[a, rest[0]], [rest[0], -rest[1]]] if rest else [[a]] for a, *rest in rows])
    n, size, _ = hessians.shape
    f = Quadratic((1,) * n, 1, zeros(size) + example.optimum, hessians, zeros(n, size))
    numbers = {name: Fraction(value) for name, value in example.numbers.items()}
    return bound.recheck(Case(f, {name: vector([x]) for name, x in example.at.items()}, numbers))
