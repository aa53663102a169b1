"""One certificate, as the export sees it. Each chaining takes from here what its theorem needs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple, cast

from ...classes.minimax import MINIMAX
from ...classes.minimisation import MINIMISATION
from ...classes.rules import Fact
from ...guarantees.claim import Checked
from ...guarantees.obligations import Obligation
from ...kernel.terms import quantity
from ...language.oracle import H
from ...proofs.searched import Searched
from .declarations import Declarations
from .inequalities import Inequalities, Multipliers
from .minimax import GameHypotheses
from .minimisation import MinimisationHypotheses
from .names import Names
from .oracle import Dialect, Function, PenalisedFunction, PenaltyKind
from .points import Labels
from .problem import Hypotheses
from .statement import Printer
from .syntax import ZERO, Coefficient, CoqForm, CoqVector, Phrase
from .update import State, Update, sort_of

PROBLEMS: Mapping[object, type[Hypotheses]] = {MINIMISATION: MinimisationHypotheses, MINIMAX: GameHypotheses}
_COUNTS = {"N": "steps in an epoch", "T": "epochs between restarts"}
Measure = Callable[[State], CoqForm]


class Potential(NamedTuple):
    """A function of the state, by its name in Coq and on the oracle."""

    name: str
    at: Measure


class Exporter:
    """`penalty` says what to assume of h, where the problem has one."""

    def __init__(self, checked: Checked, penalty: PenaltyKind) -> None:
        self.claim, self._identities = (claim := checked.claim), checked.identities
        self.proof = cast(Searched, claim.proof)
        setting, self.varying = claim.setting, claim.guarantee.diminishing
        blocks, batch = setting.problem_class.blocks, int(claim.parameters.get("batch", 1))
        dialect = Dialect(
            blocks, batch, penalty if H in setting.operators else None, len(blocks) > 1 and not setting.uniform
        )
        self.declare, self.names = Declarations(), Names(claim.method, [*setting.constants, *claim.bounds, "rows"])
        self.problem = PROBLEMS[setting.problem_class](setting, dialect, self.declare)
        self.update = Update(claim, self._numbers())
        self.bounds = {name: self.declare.constant(name, number) for name, number in claim.bounds.items()}
        for name in claim.guarantee.loop_parameters:
            if name in _COUNTS:
                self.declare.count(name, int(claim.parameters[name]), _COUNTS[name])
            else:
                self.declare.constant(name, claim.parameters[name])
        self.markers = {name: self.names.marker(name) for name in self.update.step.state}
        self.printer = Printer(self.update, dialect, self.markers)
        self.origin = " ".join(f"{block}0" for block in dialect.blocks)
        self.iterates = " ".join(f"({self.markers[name]} s)" for name in claim.method.iterates.values())

        self.f = dialect.oracle()
        self.variables = {name: f"state{place + 1}" for place, name in enumerate(self.markers)}
        self._opened = f"let ({', '.join(self.variables.values())}) := s in"
        self.state = self.update.arbitrary_state(self.f, {name: Phrase(v) for name, v in self.variables.items()})
        self._feasible = self.update.feasible_slots() if dialect.penalty is PenaltyKind.CONSTRAINED else []
        for place, name in enumerate(self._feasible):
            inside = f"(proj1 {'(proj2 ' * place}inside{')' * place})"
            cast(PenalisedFunction, self.f).inside[cast(CoqVector, self.state[name]).key] = inside
        self.constrained_blocks = dict.fromkeys(claim.method.block(name) for name in self._feasible)
        self.feasible_start = "".join(f"domain{dialect.suffix(b)} {b}0 -> " for b in self.constrained_blocks)
        self.outcomes = self.update.outcomes(self.f, self.state, self.f.unknowns.point)
        self._labels = Labels(claim.ledger.trace, self.f, self.state, self.outcomes)
        types = {self.variables[name]: sort_of(slot) for name, slot in self.update.step.state.items()}
        self.inequalities = Inequalities(self.f, types, self.update.step.samples, self.varying)

    def _numbers(self) -> dict[str, Coefficient]:
        claim, numbers = self.claim, {}
        for name in claim.numbers.keys() & {"L", "mu"}:
            numbers[name] = Coefficient.of(claim.numbers[name]).named(self.problem.number(name))
        if "n" in claim.setting.constants:
            numbers["n"] = self.declare.constant("rows", claim.setting.constants["n"])
        for name in claim.method.parameters:
            numbers[name] = self.declare.constant(self.names.marker(name), claim.parameters[name])
        return numbers

    @property
    def started(self) -> State:
        return self.update.begun(self.update.step.start, self.f, self.state)

    def error(self, state: State, name: str = "", f: Function | None = None) -> CoqForm:
        """The claim's own quantity, unless another is named."""
        return quantity(self.claim.method, name or self.claim.quantity)(f or self.f, state)

    def first(self, name: str) -> CoqForm:
        """A quantity at the start, as the statement writes it."""
        return self.error(self.printer.started, name, self.printer.f)

    def weighed(self, weights: Mapping[str, Fraction], state: State, f: Function) -> dict[str, CoqForm]:
        terms, arguments = self.claim.terms, {**self.claim.numbers, **state}
        return {name: terms[name](f, arguments) * weight for name, weight in weights.items() if weight}

    def potential(self, knot: int = 0) -> Potential:
        weights = self.proof.potential[knot]

        def evaluate(state: State) -> CoqForm:
            return total(self.weighed(weights, state, self.f))

        source = evaluate(self.state).raw.source
        self.declare.abbreviate(f"potential{knot} (s : State) := {self._opened}\n  {source}")
        return Potential(f"potential{knot}", evaluate)

    def after_step(self, measure: Measure) -> CoqForm:
        values = list(map(measure, self.outcomes))
        return self.update.over_coins(values, lambda chance, heads, tails: heads * chance + tails * (1 - chance))

    def multipliers(self, named: Mapping[Fact, Fraction]) -> Multipliers:
        return [
            (self.problem.fact(fact, self.f, [self._labels[label] for label in fact.at]), fact.scale * multiplier)
            for fact, multiplier in named.items()
        ]

    def prove(self, obligation: Obligation, statement: str, smaller: CoqForm, larger: CoqForm, name: str = "") -> str:
        """A lemma, from the certificate's multipliers for an obligation."""
        multipliers = self.multipliers(self._identities[obligation].multipliers)
        return self.inequalities.prove(name or str(obligation), statement, smaller, larger, multipliers)

    def declare_method(self) -> None:
        """With the invariant `within`, which says that the points that must be feasible are."""
        declare, dialect, slots = self.declare, self.f.dialect, self.update.step.state
        self.printer.declare(declare, self.problem.draw, self.varying)
        declare.define(f"error (s : State) := {self.error(self.printer.fields, f=self.printer.f).raw.source}")
        feasible = [f"domain{dialect.suffix(slots[name].block)} {self.variables[name]}" for name in self._feasible]
        declare.abbreviate(f"within (s : State) := {self._opened} " + " /\\ ".join([*feasible, "True"]))
        proximal = (f"apply (prox_feasible is_prox{dialect.suffix(b)}); arithmetic" for b in self.constrained_blocks)
        stays = f"repeat split; first [{' | '.join(['tauto', *proximal])}]"
        scale, t, scaled = ("forall t, 0 <= t <= 1 -> ", "t ", "t in_range ") if self.varying else ("", "", "")
        declare.lemma(
            f"step_within : {scale}forall s, within s -> distribution within (step {t}s)",
            f"intros {scaled}[] inside; unfold step; follow_step (draw_distribution sampler).\n"
            f"  all: simpl in inside; {stays}",
        )
        declare.lemma("renew_within : forall s, within s -> within (renew s)", "intros []; simpl; tauto")
        declare.lemma(f"start_within {self.origin} : {self.feasible_start}within (start {self.origin})", "simpl; tauto")


def total(terms: Mapping[str, CoqForm]) -> CoqForm:
    return sum(terms.values()) or ZERO
