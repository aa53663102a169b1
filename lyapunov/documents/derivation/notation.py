"""The symbols in which a document is written: the plain or the per-block form, and the names of the steps."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from types import SimpleNamespace

import sympy
from sympy import Symbol

from ...certificates.units import step_units
from ...classes.catalogue import class_of
from ...classes.setting import Setting
from ...guarantees.claim import Claim
from ...hand_proofs.checking import hand_proof_of
from ...language.errors import InputError
from ...language.method import Method
from ...language.numbers import Number
from ..printer.formulas import to_sympy


@dataclass(frozen=True)
class Notation:
    """Calling it rewrites a formula of the general, per-block form. `setting` may hold numbers or symbols.

    With `k_steps` the steps go by their other names, and with `tied` a hand proof's parameters follow from the steps.
    """

    method: Method
    setting: Setting
    batches: bool = False
    k_steps: bool = False
    tied: bool = False

    @staticmethod
    def of_method(method: Method, per_block: bool = False, k_steps: bool = False, tied: bool = False) -> Notation:
        hand, argument = hand_proof_of(method)
        names = argument.constants if per_block else argument.plain_constants
        setting = Setting(class_of(method), hand.assumptions, {name: Symbol(name) for name in names})
        if k_steps and not step_units(method, setting):
            raise InputError(f"--k-steps does not apply to {method.name}, which has no steps α and β")
        if tied and not hand.ties:
            raise InputError(f"--fixed-lambdas does not apply to {method.name}, whose proof has no λ1 and λ2")
        return Notation(method, setting, k_steps=k_steps, tied=tied)

    @staticmethod
    def of_claim(claim: Claim) -> Notation:
        return Notation(claim.method, claim.setting, batches=claim.parameters.get("batch", 1) != 1)

    @cached_property
    def _symbolic(self) -> Setting:
        return replace(self.setting, constants={name: Symbol(name) for name in self.setting.constants})

    @cached_property
    def abbreviations(self) -> dict[str, sympy.Expr]:
        """In the plain form of a game, the smoothness of g is shown as L′, and not through L and μ."""
        plain_game = "primal-descent" in self.setting.rules and not self.setting.per_block
        return {"L_prime": self._symbolic.expanded["L_g"]} if plain_game else {}

    @cached_property
    def steps(self) -> dict[str, sympy.Expr]:
        """The parameters that this notation writes through others."""
        units = step_units(self.method, self._symbolic) if self.k_steps else {}
        steps = {step: Symbol(name) * unit for name, (step, unit) in units.items()}
        ties = hand_proof_of(self.method)[0].ties if self.tied else {}
        return steps | {name: tie(_Meanings(lambda name: steps.get(name, Symbol(name)))) for name, tie in ties.items()}

    @cached_property
    def substitution(self) -> dict[Symbol, sympy.Expr]:
        given = {Symbol(name): to_sympy(value) for name, value in self.setting.constants.items()}
        found = {}
        for name, general in self._symbolic.expanded.items():
            # A setting may weaken a constant at special values, as it does at μ = L; then its number is shown.
            actual = to_sympy(self.setting.expanded[name])
            found[name] = general if sympy.cancel(to_sympy(general).xreplace(given) - actual) == 0 else actual
        found |= {"L_g": Symbol("L_prime")} if self.abbreviations else {}
        found |= self.steps | ({} if self.batches else {"batch": 1})
        return {Symbol(name): to_sympy(value) for name, value in found.items() if value != Symbol(name)}

    def __call__(self, number: Number) -> sympy.Expr:
        return to_sympy(to_sympy(number).xreplace(self.substitution))

    @property
    def names(self) -> SimpleNamespace:
        """The `v` of formulas and the `k` of rules."""
        return _Meanings(lambda name: self(Symbol(name)))

    def formulas(self) -> dict[str, sympy.Expr]:
        """The hand proof's formulas, with its abbreviations kept."""
        hand, _ = hand_proof_of(self.method)
        return {name: formula(self.names) for name, formula in hand.formulas.items()}


class _Meanings(SimpleNamespace):
    def __init__(self, meaning: Callable[[str], sympy.Expr]) -> None:
        self._meaning = meaning

    def __getattr__(self, name: str) -> sympy.Expr:
        return self._meaning(name)
