"""What minimisation and games share: components, penalties, and the way that a rule becomes a lemma."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import sub
from typing import NamedTuple, cast

from ...classes.rules import Fact, Rule
from ...classes.setting import Setting
from .declarations import Declarations
from .errors import not_covered
from .oracle import Dialect, Function, PenalisedFunction, PenaltyKind
from .syntax import Coefficient, CoqForm, CoqVector, Phrase, call, spelled
from .tables import WrittenTable
from .unknowns import Known

Arguments = Sequence[CoqVector | WrittenTable]
_SUBGRADIENTS = {"subgradient", "y-subgradient"}
POSITIVE = "ltac:(arithmetic)"


class Follows(NamedTuple):
    """A rule that follows by arithmetic from these lemmas, at the points that the rule's function names.

    For a rule about a sample, they bound the variance of the noise in `block`: at one place, or between two.
    """

    lemmas: str
    block: str = "x"
    places: tuple[str, ...] = ()

    def script(self, f: Function, points: Mapping[str, CoqVector]) -> str:
        arithmetic = f"generalize {self.lemmas}; arithmetic"
        if not self.places:
            return arithmetic
        places = [tuple(points[name] for name in place.split()) for place in self.places]
        noise = reduce(sub, (f.component(1).gradient(self.block, at) - f.gradient(self.block, at) for at in places))
        variance, lemma = (
            ("variance_of_change", "sample_variance_between") if places[1:] else ("variance_at", "sample_variance")
        )
        bounded = call(variance + f.dialect.suffix(self.block), *self.places).source
        spare = f"fun a => {bounded} - {(f.dialect.batch * (noise @ noise)).raw.source}"
        reason = call(lemma, "sampler" + f.dialect.suffix(self.block), *(f.family(self.block, at) for at in places))
        return f"apply (by_variance sampler _ ({spare}) {reason}); intros a.\n  {arithmetic}"


class Hypotheses(ABC):
    """Declares the class Problem for a setting, and proves the rules of that setting from it."""

    proofs: Mapping[str, Follows]

    def __init__(self, setting: Setting, dialect: Dialect, declarations: Declarations) -> None:
        self.setting, self.dialect, self.declare = setting, dialect, declarations
        self.constants = setting.namespace(dialect.batch)
        unstated = {"n"}.union(*(entry.needs + entry.takes for entry in setting.entries if entry.role == "extra"))
        for name, number in setting.constants.items():
            if name not in unstated:
                declarations.constant(name, number)

    @abstractmethod
    def state(self, sampled: bool) -> None:
        """Declare the functions and the hypotheses. Unless `sampled`, nothing speaks of components."""

    def number(self, name: str) -> str:
        """A constant by its name if the user gave it, and else by its value."""
        return name if name in self.setting.constants else str(Coefficient.of(self.setting.expanded[name]).text)

    def _weighted(self, block: str) -> bool:
        """Importance sampling is for the rows of x. Those of y stay uniform."""
        return block == "x" and not self.setting.uniform

    @property
    def draw(self) -> str:
        one = "two_rows pairing" if self.dialect.paired else "weighted n q" if self._weighted("x") else "uniform n"
        return one if self.dialect.batch == 1 else f"minibatch batch ({one})"

    def mean(self, term: str, block: str = "x") -> str:
        return f"{'weighted n q' if self._weighted(block) else 'mean n'} (fun i => {term})"

    def vector_mean(self, term: str, block: str = "x") -> str:
        return f"vsum n (fun i => q i · {term})" if self._weighted(block) else f"vmean n (fun i => {term})"

    def state_sampling(self, sampled: bool) -> None:
        """The proof draws from `sampler`. In a game, `sampler_x` and `sampler_y` are what each block sees of it."""
        declare, dialect = self.declare, self.dialect
        if not sampled:
            declare.abbreviate("sampler := singly (uniformly (le_n 1))")
            return
        declare.field("n : nat", "the number of components")
        declare.field("some_components : (0 < n)%nat")
        declare.field("counted : INR n = rows")
        declare.field("q : nat -> R", "component i is drawn with probability q i, and is already divided by n * q i")
        declare.field("chances : probabilities n q")
        declare.field("pairing : Pairing (weighted n q) (uniform n)", "that is for x; the row for y is uniform")
        for block in dialect.blocks:
            rows = "by_importance some_components chances" if self._weighted(block) else "uniformly some_components"
            declare.abbreviate(f"population{dialect.suffix(block)} := {rows}")
        population = "(paired pairing)" if dialect.paired else "population" + dialect.suffix("x")
        if (size := dialect.batch) == 1:
            declare.abbreviate(f"sampler := singly {population}")
        else:
            declare.count("batch", size, "components in a mini-batch")
            counting = f"(count_positive {size} eq_refl) (count_value {size} eq_refl)"
            declare.abbreviate(f"sampler := in_batches {population} batch {size} {counting}")
        for block in dialect.blocks if dialect.blocks[1:] else ():
            marginal = f"marginal sampler population_{block} (row_{block} pairing) (law_{block} _ _ pairing)"
            declare.abbreviate(f"sampler_{block} := {marginal if dialect.paired else 'sampler'}")

    def state_variance(self, block: str, at: str, bound: str) -> None:
        declare, b = self.declare, self.dialect.suffix(block)
        variance = self.mean(f"‖grad{b}_ i {at} ⊖ grad{b} {at}‖²", block)
        declare.field(f"bounded_variance{b} : forall {at},\n  {variance} <= {bound}")
        declare.define(f"variance_at{b} {at} := {variance}")
        declare.lemma(f"variance_bounded{b} {at} : variance_at{b} {at} <= {bound}", f"exact (bounded_variance{b} {at})")

    def state_penalty(self, block: str) -> None:
        """The convex h of one block."""
        field, space, b = self.declare.field, block.upper(), self.dialect.suffix(block)
        if self.dialect.penalty is PenaltyKind.FINITE:
            field(f"domain{b} := fun _ : {space} => True", "no constraint: the penalty is finite everywhere")
        else:
            field(f"domain{b} : {space} -> Prop", "the constraint, and the penalty on it")
        field(f"penalty{b} : {space} -> R")
        field(f"penalty_convex{b} : convex_on domain{b} penalty{b}")
        field(f"prox{b} : R -> {space} -> {space}")
        field(f"is_prox{b} : proximal_map domain{b} penalty{b} prox{b}")

    def state_penalty_gap(self, block: str, slope: str, smooth: str) -> None:
        """The penalty less its tangent at the optimum. `smooth` proves that the block's part of f is smooth."""
        b, star = self.dialect.suffix(block), f"{block}_star"
        self.state_gap(
            f"penalty_gap{b} u",
            f"penalty{b} u - penalty{b} {star} - ⟨{slope}, u ⊖ {star}⟩",
            "intros inside; "
            f"generalize (optimum_subgradient penalty_convex{b} {smooth} optimal{b} u inside); arithmetic",
            star,
            f"domain{b} u -> ",
        )

    def state_gap(
        self, head: str, meaning: str, nonnegative: str, optimum: str, premise: str = "", remark: str = ""
    ) -> None:
        """Define a value, with the lemmas that it is zero at the optimum and never negative."""
        name, arguments = head.split(" ", 1)
        self.declare.define(f"{head} := {meaning}", remark, unfolded=True)
        self.declare.lemma(f"{name}_zero : {name} {optimum} = 0", "arithmetic")
        self.declare.lemma(f"{name}_nonneg {arguments} : {premise}0 <= {head}", nonnegative)

    def fact(self, fact: Fact, f: Function, arguments: Arguments) -> Known:
        """A rule at some points, with its proof."""
        rule, time = self.setting.rules[fact.rule], fact.sample
        form = self._margin(rule, f, arguments, time)
        name, (first, *points) = "rule_" + rule.name.replace("-", "_"), cast(Sequence[CoqVector], arguments)
        if isinstance(first, WrittenTable):
            return Known(form, first.spread_reason(tuple(points)), exactly=True, time=time)
        if rule.name in _SUBGRADIENTS:
            self._prove_subgradient(name, rule, first.block)
            step, argument = cast(PenalisedFunction, f).proximal_steps[points[0].key]
            inside = cast(PenalisedFunction, f).feasible(first)
            return Known(form, call(name, first.text, step.text, argument.text, inside, POSITIVE).source)
        self._prove(name, rule)
        return Known(form, call(name, first.text, *(point.text for point in points)).source, time=time)

    def _prove(self, name: str, rule: Rule) -> None:
        if rule.name not in self.proofs:
            raise not_covered(f"the rule {rule.name}")
        f = self.dialect.oracle(lambda time: "a")
        names = list(inspect.signature(rule.sides).parameters)[-len(rule.blocks) :]
        points = {name: _variable(f, name, name[0]) for name in names}
        margin = self._margin(rule, f, list(points.values())).raw
        claim = f"draw sampler (fun a => {margin.source})" if rule.sampled else margin.source
        binders = " ".join(f"({name} : {point.sort})" for name, point in points.items())
        self.declare.lemma(f"{name} {binders} :\n  0 <= {claim}", self.proofs[rule.name].script(f, points))

    def _prove_subgradient(self, name: str, rule: Rule, block: str) -> None:
        f = Dialect(self.dialect.blocks, penalty=PenaltyKind.FINITE).oracle()
        result = f.proximal(block, _variable(f, "v", block), Coefficient.of(1).named("length"))
        margin, b = self._margin(rule, f, [_variable(f, "u", block), result]).raw, self.dialect.suffix(block)
        self.declare.lemma(
            f"{name} u length v : domain{b} u -> 0 < length ->\n  0 <= {margin.source}",
            "intros inside positive; "
            f"generalize (prox_subgradient penalty_convex{b} is_prox{b} length v positive u inside).\n  arithmetic",
        )

    def _margin(self, rule: Rule, f: Function, arguments: Arguments, time: int = 1) -> CoqForm:
        """The larger side of the rule less the smaller. Its sample, if it has one, is that of the draw `time`."""
        sample = [f.component(time)] if rule.sampled else []
        smaller, larger = cast(tuple[CoqForm, CoqForm], rule.sides(f, self.constants, *sample, *arguments))
        return larger - smaller


def _variable(f: Function, name: str, block: str) -> CoqVector:
    return f.unknowns.vector(spelled(block.upper(), Phrase(name)))
