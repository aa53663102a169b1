"""A paper's backward recursion, as a user writes it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, cast

from ..certificates.symbols import in_letters
from ..checker.probing import arbitrary_values, probe, unrelated
from ..classes.catalogue import CONSTANTS, class_of
from ..classes.setting import Setting
from ..guarantees.catalogue import guarantees_of
from ..guarantees.claim import Claim
from ..guarantees.guarantee import Chaining, Guarantee
from ..guarantees.obligations import Kind, Obligation
from ..language.declarations import Given, Point, Probability, Ratio, Table
from ..language.errors import InputError
from ..language.formulas import Reader, names_in
from ..language.method import NAMED_CONSTANTS, QUANTITIES, Method
from ..language.oracle import H
from ..methods.registry import built_in
from ..proofs.lemmas.scope import SAMPLES, Values
from ..proofs.recursion import Backward
from .lemma import Function, Lemma, arguments_of, constants_of, lemma_of, names_among, read_conditions

# What is asked of the potential, after the user's own lines. Without epochs there is no k.
FINAL_LINES = {
    Obligation(Kind.STEP, "k"): "The potential falls",
    Obligation(Kind.BOUND, "k"): "The potential is bounded below",
    Obligation(Kind.BOUND, "N"): "It is so at the end of an epoch",
    Obligation(Kind.HANDOVER, "k"): "A restart does not raise it",
    Obligation(Kind.HANDOVER, "N"): "A new epoch does not raise it",
}
_RANGES = {Ratio: "0 <= {} < 1", Probability: "0 < {} <= 1", Given: "0 <= {}"}


class Measured(NamedTuple):
    """R_k, E R_(k+1), R_N and R_0 of a new epoch; the quantity before and after the step; the snapshot's gap."""

    now: Any
    after: Any
    last: Any
    renewed: Any
    quantity: Any
    next_quantity: Any
    stale: Any


def sides_of(obligation: Obligation, guarantee: Guarantee, at: Measured, rate: Any, lower: Any) -> tuple[Any, Any]:
    """A final line as a reader would write it. It is proved from the guarantee's own obligation."""
    potential = at.last if obligation.k == "N" else at.now
    if obligation.kind is not Kind.STEP:
        return at.quantity * lower if obligation.kind is Kind.BOUND else at.renewed, potential
    if guarantee.grows:
        return at.after + at.next_quantity, at.now + at.stale * rate
    if guarantee.chaining is Chaining.TELESCOPE:
        gained = at.next_quantity if guarantee.iterates == "new" else at.quantity
    else:
        gained = at.renewed if guarantee.period == "restart" else at.now
    return at.after, at.now - gained * rate


def weights_around(lemma: Lemma, numbers: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The weights of the terms before a step, after it, and at the end of an epoch."""
    backward = cast(Backward, cast(Claim, lemma.claim).proof)
    variables, found = {name: numbers[name] for name in lemma.scope.variables}, []
    for weight in (lambda name: numbers[name + "_k"], numbers.__getitem__, lambda name: 0):
        weights = {name: weight(name) for name in backward.varying}
        formulas = {name: text for name, text in lemma.scope.formulas.items() if name not in weights}
        values = Values(replace(lemma.scope, formulas=formulas), variables | weights)
        found.append({term: values.read(text) for term, text in backward.potential.items()})
    return found


@dataclass(frozen=True, eq=False)
class Recursion:
    """A hand proof for `method`, which is a built-in name or your own.

    `potential` gives each term its weight. Each of `formulas` may use those before it. One called c_k gives the weight
    c at step k from c at step k + 1, which it calls c; each epoch ends with c = 0. The rate is the least of `rate`,
    over every step. `where` has the side conditions, and `proof` the paper's lines, as `check` takes them. Any other
    name in the formulas is a positive constant that `certify` searches. `ties` set some of those from a step.
    """

    method: Method | str
    _: KW_ONLY
    potential: Mapping[str, object]
    rate: str | Sequence[str]
    assume: str | Sequence[str]
    formulas: Mapping[str, str] = field(default_factory=dict)
    where: str | Sequence[str] = ()
    proof: Function | None = None
    quantity: str | None = None
    ties: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        getattr(self.method, "name", None)  # a method that was declared wrongly raises its own error
        if not isinstance(self.method, Method | str) or not (self.proof is None or callable(self.proof)):
            raise InputError("a Recursion takes a method or its name, and as its proof a function")
        tables = self.potential, self.formulas, self.ties
        if not all(isinstance(part, Mapping) for part in tables) or not self.potential:
            raise InputError('potential, formulas and ties are dicts, as in {"gap(x)": 1, "|x_snap-x|^2": "c"}')
        if not isinstance(self.assume, Iterable) or not all(isinstance(name, str) for name in self.assume):
            raise InputError('assume takes the names of assumptions, as in assume="strongly-convex"')
        if self.quantity not in (None, *QUANTITIES) or self.quantity == "residual" or not self.backward.rates:
            raise InputError('a Recursion needs a rate, and its quantity is "gap", "distance" or "gradient"')
        if clash := {*self.defined.parameters, *self.defined.state} & {*CONSTANTS}:
            raise InputError(f"{min(clash)} is a constant of the problem, so rename that argument of the method")
        self._check_ties()
        names, weights = list(self.formulas), self.backward.varying
        self.backward.require_own_names(self.defined.parameters)
        for place, (name, text) in enumerate(self.backward.formulas.items()):
            if later := [other for other in names_in(text) if other in names[place:]]:
                raise InputError(f"the formula of {name} names {later[0]}, which must come before it")
        if stray := [name for name in weights if name + "_k" in names_among(self.backward.potential.values())]:
            raise InputError(f"in the potential, write {stray[0]} for the weight {stray[0]}_k")
        used = [*names_among(self._texts), *arguments_of(self.proof), *(name + "_k" for name in weights)]
        if "**" not in used and (idle := [name for name in names if name not in used]):
            raise InputError(f"nothing uses the formula {idle[0]}: is a name misspelt? A weight c is given by c_k")
        if "k" in names_among(self._texts) and "k" not in self.defined.parameters:
            raise InputError("a formula cannot name the step k; give a weight c that varies by a formula c_k")
        if weights:
            self._check_last_step()

    def _check_last_step(self) -> None:
        """The weights are zero after it, so a proof that needs one to be positive would be of no epoch."""
        backward, reason = self.backward, "but every weight that varies is zero at the end of an epoch"
        known = unrelated(names_among(self._texts)) | dict.fromkeys(backward.varying, Fraction(0))
        read = Reader(known)
        try:
            for name, text in backward.formulas.items():
                known[name] = read(text)
            for text in (*backward.potential.values(), *backward.rates):
                read(text)
            margins = {each: read(each.larger) - read(each.smaller) for each in read_conditions(self.where)}
        except ZeroDivisionError:
            raise InputError(f"a formula divides by zero, or by a weight, {reason}") from None
        for condition, margin in margins.items():
            is_fixed = not margin or set(names_among([condition])) <= set(backward.varying)
            if is_fixed and not condition.holds(margin):
                raise InputError(f"the condition {condition} is asked of every step, {reason}")

    def _check_ties(self) -> None:
        """A tie is put in after the proof, so it must be what the proof took: a positive number that never varies."""
        free = self.backward.parameters(self.defined, Setting(class_of(self.defined), (), {}))
        for name, text in self.ties.items():
            tie = re.fullmatch(r"[1-9]\d*[*/](\w+)", str(text).replace(" ", ""))
            if name not in free or not tie or tie[1] not in self.defined.steps:
                raise InputError(f'the tie of {name} must set a constant of the proof from one step, as in "1/eta"')

    @property
    def _texts(self) -> list[object]:
        backward, conditions = self.backward, read_conditions(self.where)
        return [*backward.potential.values(), *backward.formulas.values(), *backward.rates, *conditions]

    @property
    def defined(self) -> Method:
        return built_in(self.method) if isinstance(self.method, str) else self.method

    @cached_property
    def backward(self) -> Backward:
        """As a certificate has it, but with no multipliers yet."""
        potential = {str(term): str(weight) for term, weight in self.potential.items()}
        rates = self.rate if isinstance(self.rate, list | tuple) else [self.rate]
        return Backward(potential, {str(name): str(x) for name, x in self.formulas.items()}, tuple(map(str, rates)))

    @cached_property
    def assumptions(self) -> tuple[str, ...]:
        names = self.assume.replace(",", " ").split() if isinstance(self.assume, str) else list(self.assume)
        known = class_of(self.defined).assumptions
        has_sampling = any(name in known and known[name].role == "sampling" for name in names)
        sampling = ["nonconvex-components"] if probe(self.defined).samples and not has_sampling else []
        return tuple(dict.fromkeys(["smooth", *names, *sampling]))

    def lemma(
        self, given: Mapping[str, object] | None = None, where: str | Sequence[str] = (), bounded: bool = True
    ) -> Lemma:
        """Its proof for one step, at any weights that are not negative, and at all numbers but those `given`.

        Unless it is to be `bounded` by a multiple of the quantity, the potential need only not be negative.
        """
        method, backward = self.defined, self.backward
        own, side = read_conditions(self.where), read_conditions(where, method.parameters)
        texts = *self._texts, *side
        defaults = {name: kind.default for name, kind in method.parameters.items() if isinstance(kind, Given)}
        given = {name: x for name, x in defaults.items() if name not in names_among(texts)} | dict(given or {})
        named = [*method.parameters, *method.constants, *names_among(texts), *(["n"] if method.named(Table) else [])]
        wanted = [*named, *(name for name, needed in arguments_of(self.proof).items() if needed)]
        constants = constants_of(class_of(method), self.assumptions, given, wanted)
        claim = self.claim(Setting(class_of(method), self.assumptions, dict.fromkeys(constants, 1)))
        bounds, limits = self._bounds(claim, {*named, *backward.formulas}, bounded)
        known = *CONSTANTS, *backward.formulas, *method.state, *SAMPLES, "let"
        numbers = [name for name in dict.fromkeys([*wanted, *bounds.values()]) if name not in known]
        if stray := [name for name in given if name not in (*numbers, *CONSTANTS, "batch")]:
            raise InputError(f"{stray[0]} is no number of this recursion, which has {', '.join(numbers)}")
        state = {name: Point(method.block(name)) for name in method.state if name not in method.named(Table)}
        every = dict.fromkeys(constants, (None, None)) | state | dict(backward.formulas) | given
        # A number that is given by a formula may need the side conditions to be defined.
        free, pinned = ([name for name in numbers if (name in given) == is_given] for is_given in (False, True))
        conditions = [*map(self._range_of, free), *map(str, own + side), *map(self._range_of, pinned), *limits]
        found = lemma_of(None, self.assumptions, every, conditions, class_of(method))
        stated = {part: {k: x for k, x in found.stated[part].items() if k in given} for part in ("constants", "ranges")}
        more = {"recursion": method.name, "assumptions": self.assumptions, "where": list(map(str, side))}
        scope = replace(found.scope, may_lack_h=probe(method).uses(H))
        return replace(found, function=self.proof, scope=scope, stated=stated | more, claim=claim, bounds=bounds)

    def lemma_at_its_rate(self, given: Mapping[str, object], where: str | Sequence[str]) -> Lemma:
        """With γ at the step's own rate, if that is one formula. A slip then shows as plainly as it can."""
        rate, *others = self.backward.rates
        lemma = self.lemma(given, where)
        if others or (name := lemma.bounds["rate"]) in given:
            return lemma
        return self.lemma({name: rate, **given}, where)

    def _bounds(self, claim: Claim, taken: set[str], bounded: bool) -> tuple[dict[str, str], list[str]]:
        """Names for the rate and for the potential's lower bound, and the conditions that define them."""
        bounds = {"rate": _unused("theta" if claim.guarantee.grows else "gamma", taken)}
        limits = self._rate_limits(claim.guarantee, bounds["rate"])
        if bounded and claim.guarantee.chaining is Chaining.CONTRACT:
            bounds["lower"] = _unused("ell", taken)
            weights = (self.backward.potential[term] for term in self.terms_of(claim.quantity))
            limits += [f"{bounds['lower']} <= {weight}" for weight in weights]
        return bounds, limits

    def _rate_limits(self, guarantee: Guarantee, rate: object) -> list[str]:
        return [f"{rate} {'>=' if guarantee.grows else '<='} {text}" for text in self.backward.rates]

    def obstacle(self, setting: Setting, quantity: str) -> str | None:
        """Why it is not a proof for these problems and this quantity."""
        own, name = Setting(setting.problem_class, self.assumptions, {}), self.defined.name
        if missing := [each for each in self.assumptions if each not in setting.implied]:
            return f"the hand proof of {name} needs the assumption {missing[0]}"
        if others := [operator for operator in setting.operators if operator not in own.operators]:
            return f"the hand proof of {name} is for problems with no {others[0].symbol}"
        claim = self.claim(own)
        if quantity != claim.quantity or claim.guarantee not in guarantees_of(self.defined, setting):
            return f"the hand proof shows only the variant {claim.guarantee.variant}, for the {claim.quantity}"
        return None

    def covers(self, claim: Claim) -> bool:
        """Whether its proof in symbols gives this certificate's rate. The checker may accept more, at a point."""
        limits = self._rate_limits(claim.guarantee, claim.bounds[claim.guarantee.rate])
        readers = [self.backward.reader(claim, corner) for corner in self.backward.corners(claim).values()]
        pairs = product(readers, read_conditions(self.where) + read_conditions(limits))
        holds = all(each.holds((read(each.larger) - read(each.smaller)).at({})) for read, each in pairs)
        return holds and not self.obstacle(claim.setting, claim.quantity)

    def _range_of(self, name: str) -> str:
        default = "0 <= {}" if name in self.backward.varying else "1 <= {}" if name in ("N", "batch") else "0 < {}"
        return _RANGES.get(type(self.defined.parameters.get(name)), default).format(name)

    def claim(self, setting: Setting) -> Claim:
        """With no numbers."""
        method, backward = self.defined, self.backward
        quantities = setting.problem_class.quantities(setting)
        quantity = self.quantity or (quantities[0] if not setting.linear else method.quantity)
        every = guarantees_of(method, setting)
        guarantees = [guarantee for guarantee in every if not guarantee.follows_a_run] or every
        obstacles = [backward.obstacle(method, setting, guarantee, quantity) for guarantee in guarantees]
        if all(obstacles):
            raise InputError(f"{obstacles[-1]}; `check` can still take its lines")
        return Claim(method, setting, {}, guarantees[obstacles.index(None)], backward, quantity)

    def terms_of(self, quantity: str) -> list[str]:
        """Those that add up to it."""
        iterates = self.defined.iterates
        gaps = ["A", "B"] if "y" in iterates else [f"gap({iterates['x']})"]
        terms = {"gap": gaps, "distance": [f"|{name}-{block}*|^2" for block, name in iterates.items()]}.get(quantity)
        if self.defined.potential is not None:
            terms = self._own_terms_of(quantity) or terms
        if not terms or not set(terms) <= self.backward.potential.keys():
            raise InputError(
                f"the potential must weigh the {quantity}, as {' and '.join(terms or gaps)}; or name another quantity"
            )
        return terms

    def _own_terms_of(self, name: str) -> list[str]:
        """A method's own terms may be called anything."""
        setting = Setting(class_of(self.defined), self.assumptions, dict.fromkeys(NAMED_CONSTANTS, 1))
        ledger = replace(self.claim(setting), quantity=name, parameters=arbitrary_values(self.defined)).ledger
        return [term for term, form in ledger.now.items() if form.terms == ledger.quantity.terms][:1]


def _unused(name: str, taken: set[str]) -> str:
    return _unused(name + "_bar", taken) if name in map(in_letters, taken) else name
