"""One certificate, or one case of a theorem, as the export sees it. Each chaining takes from here what it needs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from ...classes.rules import Fact
from ...guarantees.claim import Checked
from ...kernel.prover import Identity, Squares
from ...kernel.terms import STEP, quantity
from ...language.oracle import H
from ...proofs.ranged.formulas import SMOOTHNESS, Formula, Region
from ...proofs.ranged.statement import Statement
from .declarations import Declarations, rendered
from .inequalities import Inequalities, Justification
from .names import Names
from .oracle import CoqOracle, Dialect, PenalisedOracle, PenaltyKind
from .points import Labels
from .problem import CoqProblem
from .scope import CoqScope
from .statement import Printer
from .syntax import ONE, CoqForm, CoqNumber, CoqVector, Phrase, Value
from .update import State, Update, sort_of

_STEPS = {"0 <= t": "Step number t, counted from 0.", "0 <= t <= 1": "One step, with the step sizes scaled by t."}


class Exporter:
    """`theorem` is None for a certificate. `penalty` says what to assume of h, where the problem has one."""

    def __init__(self, checked: Checked, theorem: Statement | None, penalty: PenaltyKind) -> None:
        self.claim, self.identities, self.theorem = (claim := checked.claim), checked.identities, theorem
        self.declare, self.names = Declarations(), Names(claim.method, claim.setting.constants)
        self.scope = CoqScope(self.declare, claim.domain, claim.guarantee)
        given = self.scope.take(theorem.range, self.names.marker) if theorem else {}
        constants = {name: given.get(name, number) for name, number in claim.setting.constants.items()}
        setting = replace(claim.setting, constants=cast(Mapping[str, Value], constants))
        self.parameters: dict[str, Value] = {**claim.parameters, **(theorem.parameters if theorem else {})}
        blocks, penalised = setting.problem_class.blocks, penalty if H in setting.operators else None
        dialect = Dialect(blocks, self._batch(given), penalised, len(blocks) > 1 and not setting.uniform)
        self.problem = CoqProblem(setting, dialect, self.declare)
        self.numbers = self._numbers(given)
        self.update = Update(claim, self.scope, self.numbers)
        bounds = theorem.bounds if theorem else claim.bounds
        self.bounds = {name: self.scope.constant(name, number) for name, number in bounds.items() if name != "order"}
        self.markers = {name: self.names.marker(name) for name in self.update.step.state}
        self.printer = Printer(self.update, dialect, self.markers)
        self.origin = " ".join(f"{block}0" for block in dialect.blocks)
        self.iterates = " ".join(f"({self.markers[name]} s)" for name in claim.method.iterates.values())
        self._open_state(dialect)
        # Such a theorem is proved at L = 1, and each of its terms is given the power of L that it lacks.
        self._unit = given[SMOOTHNESS] if theorem and claim.guarantee.follows_a_run else 1
        self._labels = Labels(claim.ledger.trace, self.f, [self.state, *self.outcomes], self.scope, self._unit)
        types = {self.variables[name]: sort_of(slot) for name, slot in self.update.step.state.items()}
        self.inequalities = Inequalities(self.f, self.scope, types, self.update.step.samples)

    def _batch(self, given: Mapping[str, CoqNumber]) -> CoqNumber | int:
        if "batch" in given:
            self.declare.whole_number("batch", f"INR batch = {given['batch'].text}", "components in a mini-batch")
        elif self.parameters.get("batch", 1) != 1:
            self.declare.count("batch", self.parameters["batch"], "components in a mini-batch")
            return CoqNumber.of(self.parameters["batch"])
        return given.get("batch", 1)

    def _numbers(self, given: Mapping[str, CoqNumber]) -> dict[str, CoqNumber]:
        """The constants and parameters that an update or a term may take."""
        setting, numbers = self.problem.setting, {}
        for name in self.claim.numbers.keys() & {"L", "mu"}:
            numbers[name] = CoqNumber.of(setting.expanded[name]).named(self.problem.number(name))
        if "n" in setting.constants:
            numbers["n"] = given.get("n") or self.scope.constant("rows", setting.constants["n"])
        for name in self.claim.method.parameters:
            numbers[name] = given.get(name) or self.scope.constant(self.names.marker(name), self.parameters[name])
        return numbers

    def _open_state(self, dialect: Dialect) -> None:
        self.f = dialect.oracle()
        self.variables = {name: f"state{place + 1}" for place, name in enumerate(self.markers)}
        self.opened = f"let ({', '.join(self.variables.values())}) := s in"
        self.state = self.update.arbitrary_state(self.f, {name: Phrase(v) for name, v in self.variables.items()})
        self._feasible = self.update.feasible_slots() if dialect.penalty is PenaltyKind.CONSTRAINED else []
        for place, name in enumerate(self._feasible):
            inside = f"(proj1 {'(proj2 ' * place}inside{')' * place})"
            cast(PenalisedOracle, self.f).inside[cast(CoqVector, self.state[name]).key] = inside
        self.constrained_blocks = dict.fromkeys(self.claim.method.block(name) for name in self._feasible)
        self.feasible_start = "".join(f"domain{dialect.suffix(b)} {b}0 -> " for b in self.constrained_blocks)
        self.outcomes = self.update.outcomes(self.f, self.state, self.f.unknowns.point)

    @property
    def started(self) -> State:
        return self.update.begun(self.update.step.start, self.f, self.state)

    def error(self, state: State, name: str = "", f: CoqOracle | None = None) -> CoqForm:
        """The claim's own quantity, unless another is named."""
        return quantity(self.claim.method, name or self.claim.quantity)(f or self.f, state)

    def first(self, name: str) -> CoqForm:
        """A quantity at the start, as the statement writes it."""
        return self.error(self.printer.started, name, self.printer.f)

    def weighed(self, weights: Mapping[str, Value], state: State, f: CoqOracle, scope: CoqScope) -> dict[str, CoqForm]:
        """The terms of a potential, at the step of this `scope`."""
        ranged = isinstance(self.claim.domain, Region)
        known = {**self.numbers, STEP: self.update.step.map(scope.coefficient)} if ranged else self.claim.numbers
        forms = {name: self.claim.terms[name](f, {**known, **state}) for name, weight in weights.items() if weight}
        lacking = {name: self._lacking(self.claim.terms[name], known) for name in forms}
        return {name: form * (scope.coefficient(weights[name]) * lacking[name]) for name, form in forms.items()}

    def _lacking(self, term: object, known: Mapping[str, object] | None = None) -> CoqNumber | int:
        """The power of the unit by which a form falls short of the error's."""
        if self._unit == 1:
            return 1
        form = term(self.f, {**(known or {}), **self.state}) if callable(term) else term
        return self._unit ** (self._degree(self.error(self.state)) - self._degree(cast(CoqForm, form)))

    def _degree(self, form: CoqForm) -> int:
        """The power of c by which it grows when f and L are both multiplied by c."""
        key, number = next(iter(form.parts.items()), (ONE, 0))
        own = max(number.above.powers(SMOOTHNESS)) if isinstance(number, Formula) else 0
        if isinstance(key, str):
            return own + (key != ONE)
        return own + sum(self.f.unknowns.atoms[index].kind.startswith("grad") for index in key)

    def argument(self, identity: Identity) -> Justification:
        """The kernel's proof of an obligation, in the terms of this oracle."""
        facts = {fact: self._fact(fact) for fact in identity.multipliers}
        lacking = {fact: CoqNumber.of(self._lacking(known.form)).value for fact, known in facts.items()}
        multipliers = [(facts[fact], fact.scale * m * lacking[fact]) for fact, m in identity.multipliers.items()]
        if not isinstance(self.claim.domain, Region):
            return Justification(multipliers)
        unit = CoqNumber.of(self._unit ** self._degree(self.error(self.state))).value
        squares = [
            replace(block, scale=block.scale * unit, vectors=[self._labels.vector(v).parts for v in block.vectors])
            for block in cast(list[Squares[Value]], identity.squares)
        ]
        return Justification(multipliers, squares)

    def _fact(self, fact: Fact) -> Value:
        return self.problem.fact(fact, self.f, [self._labels[label] for label in fact.at])

    def declare_method(self) -> None:
        """With the invariant `within`, which says that the points that must be feasible are."""
        declare, dialect, slots = self.declare, self.f.dialect, self.update.step.state
        self.printer.declare(declare, self.problem.draw, _STEPS[self.scope.condition] if self.scope.varying else "")
        declare.define(f"error (s : State) := {self.error(self.printer.fields, f=self.printer.f).raw.source}")
        feasible = [f"domain{dialect.suffix(slots[name].block)} {self.variables[name]}" for name in self._feasible]
        declare.read(rendered("within", exporter=self, feasible=feasible))
