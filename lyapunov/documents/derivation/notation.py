"""The symbols in which a document is written: the plain or the per-block form, and the names of the steps."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from types import SimpleNamespace

import sympy
from sympy import Symbol

from ...certificates.symbols import distinct
from ...certificates.units import step_units
from ...classes.catalogue import CONSTANTS
from ...classes.setting import Setting
from ...guarantees.claim import Claim
from ...hand_proofs.catalogue import PAPERS
from ...hand_proofs.lemma import constants_of
from ...hand_proofs.paper import Paper
from ...hand_proofs.recursion import Recursion
from ...language.declarations import Table
from ...language.errors import InputError
from ...language.formulas import Reader, names_in
from ...language.method import Method
from ...language.numbers import Number
from ...methods.registry import HAND_PROOFS
from ...proofs.recursion import Backward
from ..printer.expressions import in_symbols, to_sympy
from ..printer.names import EFFECTIVE_BATCH, name_tex, parameter_name

# A user's name that is among these gets a hat, or it would cancel against the document's own symbol.
OF_THE_DOCUMENT: tuple[str, ...] = (
    "gamma",
    "theta",
    "ell",
    "Delta",
    "m0",
    "L_prime",
    EFFECTIVE_BATCH,
    *"ABCJKPQRUVbfgijkstxy",
)
OF_THE_DOCUMENT += ("constant", "lower", "upper", "noise", "start", "one")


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
    recursion: Recursion | None = None  # with its lines
    backward: Backward = field(default_factory=Backward)
    uses_gaps: bool = True

    @staticmethod
    def of_recursion(
        recursion: Recursion, per_block: bool = False, k_steps: bool = False, tied: bool = False
    ) -> Notation:
        method, scope = recursion.defined, recursion.lemma().scope
        names = [name for name in scope.variables if name in CONSTANTS]
        names = names if per_block else constants_of(scope.problem_class, scope.assumptions, ["L"], ())
        setting = Setting(scope.problem_class, scope.assumptions, {name: Symbol(name) for name in names})
        if k_steps and not step_units(method, setting):
            raise InputError(f"--k-steps does not apply to {method.name}, which has no steps α and β")
        if tied and not recursion.ties:
            raise InputError(f"--fixed-lambdas does not apply to {method.name}, whose proof has no λ1 and λ2")
        batches = "batch" in scope.variables and all(paper.recursion is not recursion for paper in PAPERS.values())
        return Notation(method, setting, batches, k_steps, tied, recursion, recursion.backward)

    @staticmethod
    def of_claim(claim: Claim) -> Notation:
        notation = Notation(claim.method, claim.setting, batches=claim.parameters.get("batch", 1) != 1)
        if not isinstance(claim.proof, Backward):
            return notation
        recursion = PAPERS[claim.method].recursion if claim.proof == HAND_PROOFS.get(claim.method) else None
        return replace(
            notation, recursion=recursion if recursion and recursion.covers(claim) else None, backward=claim.proof
        )

    @property
    def paper(self) -> Paper | None:
        return next((paper for paper in PAPERS.values() if paper.recursion is self.recursion), None)

    @cached_property
    def hats(self) -> dict[str, Symbol]:
        """The names in a user's recursion for which the document has its own use."""
        own = *self.backward.formulas, *self.backward.varying, *self.backward.parameters(self.method, self.setting)
        of_the_method = *self.method.state, *self.method.parameters, *(("k1", "k2") if self.k_steps else ())
        taken = set(map(name_tex, (*OF_THE_DOCUMENT, *of_the_method, *CONSTANTS)))
        chosen = {} if self.paper else distinct(own, name_tex, taken.__contains__)
        return {name: Symbol(symbol) for name, symbol in chosen.items() if symbol != name}

    @cached_property
    def own_symbols(self) -> dict[str, Symbol]:
        """For those names, and for the parameters of the recursion's method."""
        is_own = self.backward.potential and not self.paper
        return self.hats | {name: Symbol(parameter_name(name)) for name in self.method.parameters if is_own}

    @cached_property
    def _symbolic(self) -> Setting:
        return replace(self.setting, constants={name: Symbol(name) for name in self.setting.constants})

    @cached_property
    def abbreviations(self) -> dict[str, sympy.Expr]:
        """In the plain form of a game, the smoothness of g is shown as L′, and not through L and μ."""
        plain_game = self.uses_gaps and "primal-descent" in self.setting.rules and not self.setting.per_block
        return {"L_prime": self._symbolic.expanded["L_g"]} if plain_game else {}

    @cached_property
    def steps(self) -> dict[str, sympy.Expr]:
        """The parameters that this notation writes through others."""
        units = step_units(self.method, self._symbolic) if self.k_steps else {}
        steps = {step: Symbol(name) * unit for name, (step, unit) in units.items()}
        ties = self.recursion.ties if self.recursion and self.tied else {}
        meanings = {Symbol(name): meaning for name, meaning in (self.own_symbols | steps).items()}
        return steps | {name: in_symbols(text).xreplace(meanings) for name, text in ties.items()}

    @cached_property
    def substitution(self) -> dict[Symbol, sympy.Expr]:
        given = {Symbol(name): to_sympy(value) for name, value in self.setting.constants.items()}
        found = {}
        for name, general in self._symbolic.expanded.items():
            # A setting may weaken a constant at special values, as it does at μ = L; then its number is shown.
            actual = to_sympy(self.setting.expanded[name])
            found[name] = general if sympy.cancel(to_sympy(general).xreplace(given) - actual) == 0 else actual
        found |= {"L_g": Symbol("L_prime")} if self.abbreviations else {}
        # The rate and the lower bound get a bar only while a user's name is in the way.
        barred = self.recursion.lemma().bounds.values() if self.recursion else ()
        found |= {name: Symbol(name.partition("_")[0]) for name in barred}
        found |= self.own_symbols | self.steps | ({} if self.batches else {"batch": 1})
        return {Symbol(name): to_sympy(value) for name, value in found.items() if value != Symbol(name)}

    def __call__(self, number: Number) -> sympy.Expr:
        return to_sympy(to_sympy(number).xreplace(self.substitution))

    @property
    def distinct_batches(self) -> bool:
        """With a table, no component comes twice in a mini-batch."""
        return self.batches and bool(self.method.named(Table))

    @property
    def names(self) -> SimpleNamespace:
        """The `k` of rules."""
        constants = {name: self.named(name) for name in self._symbolic.expanded}
        return SimpleNamespace(**constants, batch=self.named(EFFECTIVE_BATCH if self.distinct_batches else "batch"))

    def named(self, name: str) -> sympy.Expr:
        return self(Symbol(name))

    def formulas(self) -> dict[str, sympy.Expr]:
        """The hand proof's formulas, with its abbreviations kept."""
        return {name: self.read(text) for name, text in self.backward.formulas.items()}

    def read(self, text: str) -> sympy.Expr:
        return Reader({name: self.named(name) for name in names_in(text)}, sympy.Rational)(text)
