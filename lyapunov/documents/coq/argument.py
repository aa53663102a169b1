"""One certificate, ready to be argued in Coq. Each guarantee takes from here what its theorem needs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple, cast

from ...classes.minimax import MINIMAX
from ...classes.minimisation import MINIMISATION
from ...classes.rules import Fact
from ...guarantees.claim import Claim
from ...guarantees.obligations import Obligation
from ...kernel.terms import Term, quantity
from ...proofs.searched import Searched
from .declarations import Declarations
from .inequalities import Inequalities, Multipliers
from .minimax import Minimax
from .minimisation import Minimisation
from .names import Names
from .oracle import Dialect, Function
from .points import Labels
from .problem import Problem
from .statement import Printer, sorts
from .syntax import SCALE, ZERO, Coefficient, Form, Phrase, Vector
from .update import Coin, State, Tree, Update, expected

PROBLEMS: Mapping[object, type[Problem]] = {MINIMISATION: Minimisation, MINIMAX: Minimax}
_COUNTS = {"N": "steps in an epoch", "T": "epochs between restarts"}
Measure = Callable[[State], Form]


class Potential(NamedTuple):
    """A function of the state, by its name in Coq and on the oracle."""

    name: str
    at: Measure


class Argument:
    """With `finite`, the penalty has no constraint."""

    def __init__(self, claim: Claim, finite: bool) -> None:
        self.claim, self.proof = claim, cast(Searched, claim.proof)
        setting, self.varying = claim.setting, claim.guarantee.scale != 1
        blocks, batch = setting.problem_class.blocks, int(claim.parameters.get("batch", 1))
        dialect = Dialect(blocks, batch, setting.composite, finite, paired=len(blocks) > 1 and not setting.uniform)
        self.declare, self.names = Declarations(), Names(claim.method, [*setting.constants, *claim.bounds, "rows"])
        self.problem = PROBLEMS[setting.problem_class](setting, dialect, self.declare)
        self.update = Update(claim, self._numbers(), SCALE if self.varying else None)
        self.markers = {name: self.names.marker(name) for name in self.update.step.state}
        self.printer = Printer(self.update, dialect, self.markers)
        self.origin = " ".join(f"{block}0" for block in dialect.blocks)
        self.iterates = " ".join(f"({self.markers[name]} s)" for name in claim.method.iterates.values())

        self.f = Function(dialect)
        self.variables = {name: f"state{place + 1}" for place, name in enumerate(self.markers)}
        self._opened = f"let ({', '.join(self.variables.values())}) := s in"
        self.state = self.update.arbitrary_state(self.f, {name: Phrase(v) for name, v in self.variables.items()})
        self._feasible = self.update.feasible_slots() if setting.composite and not finite else []
        for place, name in enumerate(self._feasible):
            self.f.assume_feasible(cast(Vector, self.state[name]), f"(proj1 {'(proj2 ' * place}inside{')' * place})")
        self.outcomes = self.update.outcomes(self.f, self.state, self.f.unknowns.point)
        self._labels = Labels(claim.ledger.trace, self.f, self.state, _leaves(self.outcomes))
        types = {self.variables[name]: sort for name, sort in sorts(self.update).items()}
        self.inequalities = Inequalities(self.f, types, self.update.step.samples, self.varying)

    def _numbers(self) -> dict[str, Coefficient]:
        claim, numbers = self.claim, {}
        for name in ("L", "mu"):
            if name in claim.setting.constants:
                numbers[name] = Coefficient.of(claim.setting.constants[name]).named(name)
            elif name in claim.numbers:
                numbers[name] = Coefficient.of(claim.numbers[name])
        if "n" in claim.setting.constants:
            numbers["n"] = self.declare.constant("rows", claim.setting.constants["n"])
        for name in claim.method.parameters:
            numbers[name] = self.declare.constant(self.names.marker(name), claim.parameters[name])
        for name, number in claim.bounds.items():
            self.declare.constant(name, number)
        for name in claim.guarantee.loop_parameters:
            if name in _COUNTS:
                self.declare.count(name, int(claim.parameters[name]), _COUNTS[name])
            else:
                self.declare.constant(name, claim.parameters[name])
        return numbers

    def bound(self, name: str) -> Coefficient:
        """A field of the guarantee, as a constant of the statement."""
        return Coefficient.of(self.claim.bounds[name]).named(name)

    @property
    def renewed(self) -> State:
        return self.update.begun(self.update.step.renewal, self.f, self.state)

    @property
    def started(self) -> State:
        return self.update.begun(self.update.step.start, self.f, self.state)

    def measure(self, name: str, f: Function | None = None) -> Measure:
        """The "gap", the squared "distance" or the squared "gradient"."""
        term = quantity(self.claim.method, name)
        return lambda state: cast(Form, term(f or self.f, state))

    def error(self, state: State) -> Form:
        return self.measure(self.claim.quantity)(state)

    def weighed(self, weights: Mapping[str, Fraction], state: State, f: Function) -> dict[str, Form]:
        terms: Mapping[str, Term] = self.claim.terms
        arguments = {**self.claim.numbers, **state}
        return {name: terms[name](f, arguments) * weight for name, weight in weights.items() if weight}

    def potential(self, knot: int = 0) -> Potential:
        weights = self.proof.potential[knot]

        def evaluate(state: State) -> Form:
            return total(self.weighed(weights, state, self.f))

        source = evaluate(self.state).raw.source
        self.declare.abbreviate(f"potential{knot} (s : State) := {self._opened}\n  {source}")
        return Potential(f"potential{knot}", evaluate)

    def after_step(self, measure: Measure) -> Form:
        return expected(self.outcomes, measure)

    def multipliers(self, named: Mapping[Fact, Fraction]) -> Multipliers:
        found: Multipliers = []
        for fact, multiplier in named.items():
            rule, labels, sample, _ = fact
            fi = self.f.component(sample) if sample else None
            proved = self.problem.fact(self.claim.setting.rules[rule], fi, self.f, [self._labels[at] for at in labels])
            found.append((proved, multiplier * Coefficient.of(fact.scale).value))
        return found

    def prove(self, obligation: Obligation, statement: str, smaller: Form, larger: Form, name: str = "") -> str:
        """A lemma, from the certificate's multipliers for an obligation. It is about a step if it begins with one."""
        multipliers = self.multipliers(self.proof.multipliers.get(obligation, {}))
        stepped = statement.startswith("step ")
        return self.inequalities.prove(name or str(obligation), statement, smaller, larger, multipliers, stepped)

    @property
    def feasible_start(self) -> str:
        """What the statement asks of the first point."""
        blocks = dict.fromkeys(self.update.step.state[name].block for name in self._feasible)
        return "".join(f"{self.f.dialect.name('domain', block)} {block}0 -> " for block in blocks)

    def declare_method(self) -> None:
        declare, printer = self.declare, self.printer
        declare.definitions["State"] = printer.declaration()
        scale = "(t : R) " * self.varying
        remark = "One step, with the step sizes scaled by t." if self.varying else ""
        declare.define(f"step {scale}(s : State) : Random State :=\n{printer.step(self.problem.draw)}", remark)
        origins = " ".join(f"({block}0 : {block.upper()})" for block in self.f.dialect.blocks)
        declare.define(f"start {origins} :=\n  " + printer.record(printer.started).replace("\n", "\n  "))
        renewed = printer.record(self.update.begun(self.update.step.renewal, printer.f, printer.fields))
        declare.define("renew (s : State) :=\n  " + renewed.replace("\n", "\n  "), "The state as an epoch begins.")
        declare.define(
            f"error (s : State) := {self.measure(self.claim.quantity, printer.f)(printer.fields).raw.source}"
        )
        self._declare_invariant()

    def _declare_invariant(self) -> None:
        declare, dialect, slots = self.declare, self.f.dialect, self.update.step.state
        feasible = [f"{dialect.name('domain', slots[name].block)} {self.variables[name]}" for name in self._feasible]
        declare.abbreviate(f"within (s : State) := {self._opened} " + " /\\ ".join([*feasible, "True"]))
        blocks = dict.fromkeys(slots[name].block for name in self._feasible)
        proximal = "".join(f" | apply (prox_feasible {dialect.name('is_prox', block)}); arithmetic" for block in blocks)
        stays = f"repeat split; first [tauto{proximal}]"
        scale, t = ("forall t, 0 <= t <= 1 -> ", "t ") if self.varying else ("", "")
        declare.lemma(
            f"step_within : {scale}forall s, within s -> distribution within (step {t}s)",
            f"intros {'t in_range ' * self.varying}[] inside; unfold step; follow_step (draw_distribution sampler).\n"
            f"  all: simpl in inside; {stays}",
        )
        declare.lemma("renew_within : forall s, within s -> within (renew s)", "intros []; simpl; tauto")
        declare.lemma(f"start_within {self.origin} : {self.feasible_start}within (start {self.origin})", "simpl; tauto")


def total(terms: Mapping[str, Form]) -> Form:
    return sum(terms.values()) or ZERO


def _leaves(tree: Tree) -> list[State]:
    return _leaves(tree.heads) + _leaves(tree.tails) if isinstance(tree, Coin) else [tree]
