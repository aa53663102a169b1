"""Holds an exported statement against its certificate. It reads only the text, and shares no code with the exporter."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import sympy

from ...guarantees.claim import Claim
from ...guarantees.guarantee import Guarantee, Numbers
from ...language.errors import Rejected
from ...language.numbers import Number
from ...language.oracle import Proximal
from ...language.step import Path, Replay, Slot
from ...proofs.every_step import COUNTS
from ...proofs.ranged.formulas import Region
from ...proofs.ranged.statement import Statement
from ..printer.expressions import to_sympy
from .declarations import without_comments
from .reading import ROW, applied, definitions, numbers, read

# The hypotheses that restate each assumption. Those of "smooth" include what every problem has.
_RESTATED = {
    "smooth": "f_smooth smooth_in_x smooth_in_y x_against_y optimal optimal_x optimal_y some_components counted",
    "convex": "f_convex",
    "strongly-convex": "f_strongly_convex",
    "pl": "f_PL",
    "nonconvex-components": "components_smooth components_x components_y",
    "convex-components": "components_convex",
    "strongly-convex-components": "components_strongly_convex",
    "two-sided-pl": "PL_in_x PL_in_y primal_PL best_answer",
    "convex-concave": "convex_in_x concave_in_y whole_lipschitz",
    "variance": "bounded_variance bounded_variance_x bounded_variance_y",
    "composite": "penalty_convex penalty_convex_x penalty_convex_y is_prox is_prox_x is_prox_y",
    "importance": "chances pairing",
}
_DATA = re.compile(r"((Space|nat|R|X|Y|Prop)( -> |$))+")
_GUARANTEE = (
    r"(forall [\w ]+, |domain\w* [xy]0 -> |\(0 < [KkT]\)%nat -> |forall \(m : nat -> nat\) k, \(0 < m 0\)%nat -> "
    r"\(forall e, growth \* INR \(m e\) <= INR \(m \(S e\)\)\) -> )+"
    r"(mean K \(fun \w => )?expect \(run[^>]*(=> )?{period}\b[^>]*\) (error\w*\)?|gap|\(fun s => gap \(\w+ s\)\)) "
    r"<= (?P<bound>.*)"
)
_DIGITS = 60
_ROUNDING = 1 + sympy.Rational(1, 10**30)  # of the comparison itself
_OF_THE_RANGE = re.compile(r"\w+_range|N_value|batch_value")
_N, _Q, _PAIRING = sympy.symbols("n q pairing")
Valuation = Callable[[Any], sympy.Expr]  # of a formula, at one point


def fields(statement: str) -> list[str]:
    """Those of the class Problem, each on one line."""
    body = without_comments(statement).partition("Class Problem := {")[2].partition("}.")[0]
    return [" ".join(field.split()) for field in body.split(";")]


def hypotheses(statement: str) -> dict[str, str]:
    declared = (field.split(" : ", 1) for field in fields(statement) if field.split()[1:2] == [":"])
    return {name: says for name, says in declared if not _DATA.fullmatch(says)}


def added_hypotheses(claim: Claim, statement: str) -> Iterator[str]:
    """What the theorem asks of a problem, and the certificate does not."""
    setting, stated = claim.setting, hypotheses(statement)
    given = {name for assumption in setting.implied for name in _RESTATED.get(assumption, "").split()}
    given.add("assumed_primal_smooth" if setting.per_block else "y_against_x")
    given.update(filter(_OF_THE_RANGE.fullmatch, stated))
    yield from (f"{name} : {says}" for name, says in stated.items() if name not in given)
    if any(re.match(r"domain\w* :=", field) for field in fields(statement)):
        yield "the penalty is finite everywhere, so there is no constraint"
    if claim.step.samples and "nonconvex-components" not in setting.implied:
        yield "a sampled gradient takes one of finitely many values"


def require_same_claim(claim: Claim, theorem: Statement | None, statement: str) -> None:
    """Raise Rejected unless the statement has the claim's numbers, method and error, and a bound no worse.

    Formulas are compared at two points of their range: where the sizes are least, and at an arbitrary one.
    """
    region, points = claim.domain, list[Valuation]([to_sympy])
    if isinstance(region, Region):
        points = [partial(_at_least_sizes, region), lambda number: to_sympy(region.at_arbitrary_point(number))]
    try:
        for at in points:
            _require_at(claim, theorem, statement, at)
    except (ValueError, TypeError) as error:
        raise Rejected(f"the statement of the export cannot be read back: {error}") from None


def _at_least_sizes(region: Region, number: Number) -> sympy.Expr:
    return to_sympy(region.formula(number).at(region.inside))


def _require_at(claim: Claim, theorem: Statement | None, statement: str, at: Valuation) -> None:
    loop = {name: at(x) for name, x in claim.parameters.items() if name not in claim.method.parameters}
    given = {name: at(x) for name, x in claim.setting.constants.items()}
    if theorem and "N" in loop and not theorem.range.is_whole(theorem.parameters["N"]):
        loop["N"] = sympy.ceiling(loop["N"])
    stated, bodies = numbers(statement, _variables(theorem, statement, given | loop, at)), definitions(statement)
    for name, number in {**given, **loop, "rows": given.get("n")}.items():
        if name in stated and stated[name] != number:
            raise Rejected(f"the export has {name} = {stated[name]}, and the certificate has {number}")
    for name, says in hypotheses(statement).items():
        if _OF_THE_RANGE.fullmatch(name) and not _holds(says, stated):
            raise Rejected(f"the export is not for the whole range of the theorem, since it asks that {says}")
    opened, _, bodies["step"] = bodies["step"].removeprefix("let (").partition(") := s in ")
    known = {**stated, "zero": sympy.S.Zero, "n": _N} | ({"t": at(COUNTS["k"][0])} if claim.guarantee.counter else {})
    for name, meaning in _meanings(claim, dict(zip(claim.step.state, opened.split(", "), strict=True)), at).items():
        if name in bodies and sympy.expand(read(bodies[name], known) - meaning) != 0:
            raise Rejected(f"the {name} of the export is not that of the certificate")
    bounds = {name: at(x) for name, x in (claim.bounds or (theorem.bounds if theorem else {})).items()}
    if rates := [at(part.rate) for part in (theorem.parts if theorem else ()) if part.rate]:
        bounds["gamma"] = min(rates)
    for guarantee, says in _conclusions(claim.guarantee, bodies["guarantee"]):
        _require_bound(guarantee, says.replace("scale_at k", f"({bodies.get('scale_at')})"), loop | bounds, stated)


def _variables(theorem: Statement | None, statement: str, given: Numbers, at: Valuation) -> Numbers:
    """The reals of the problem, which come in the order of the range, and its whole numbers."""
    if not theorem:
        return {}
    scope, names = theorem.range, [field.split()[0] for field in fields(statement) if field.endswith(" : R")]
    values = [given[name] for name in ("L", "sigma2") if name in given]
    values += [*(1 / at(scope.variable(size)) for size in scope.sizes), *(at(scope.symbols[n]) for n in scope.free)]
    return {name: given[name] for name in given.keys() & {"n", "N", "batch"}} | dict(zip(names, values, strict=True))


def _holds(comparisons: str, stated: Numbers) -> bool:
    sides = [read(side, stated) for side in re.split(" (?:<=|<|=) ", comparisons)]
    signs = re.findall(" (<=|<|=) ", comparisons)
    return all(sympy.Rel(*pair, {"=": "=="}.get(sign, sign)) for sign, pair in zip(signs, pairwise(sides), strict=True))


def _meanings(claim: Claim, names: Mapping[str, str], at_point: Valuation) -> dict[str, sympy.Expr]:
    """What the certificate has for each definition, as `read` would give it. `names` spells the state."""
    step, batch = claim.step.map(at_point), at_point(claim.parameters.get("batch", 1))
    f = _CoqFunction(claim, batch)

    def after(path: Path, before: Mapping[str, sympy.Expr]) -> sympy.Expr:
        tables = {name: _CoqTable(before[name], slot) for name, slot in step.state.items() if slot.is_table}
        replay = Replay(path, f, {**before, **tables}, [replace(f, time=time + 1) for time in range(path.samples)])
        changed = replay.changed(lambda name, at: tables[name].filled(f, at))
        return applied("State", *(applied(names[name], changed.get(name, before[name])) for name in step.state))

    opened = {name: sympy.Symbol(spelled) for name, spelled in names.items()}
    of_s = {name: applied(spelled, sympy.Symbol("s")) for name, spelled in names.items()}
    at = tuple(of_s[name] for name in step.iterates.values())
    errors = {
        "gap": applied("primal_gap", at[0]) + applied("dual_gap", *at) if at[1:] else applied("gap", *at),
        "distance": sum((of_s[name] - sympy.Symbol(f"{block}_star")) ** 2 for block, name in step.iterates.items()),
        "gradient": sum(f.gradient(block, at) ** 2 for block in step.iterates),
    }
    return {
        "step": sum(path.probability * applied("surely", after(path, opened)) for path in step.paths),
        "start": after(step.start, opened | {name: sympy.Symbol(f"{block}0") for block, name in step.iterates.items()}),
        "renew": after(step.renewal, of_s),
        "error": errors[claim.quantity],
    }


def _conclusions(guarantee: Guarantee, says: str) -> Iterator[tuple[Guarantee, str]]:
    """A method that can restart has two."""
    if not guarantee.has_restarts:
        yield guarantee, says
    elif both := re.fullmatch(r"(forall [\w ]+, [^(]*)\((.*)\) /\\ \((.*)\)", says):
        yield replace(guarantee, period="epoch"), both[1] + both[2]
        yield replace(guarantee, period="restart"), both[1] + both[3]
    else:
        raise Rejected("the export does not bound the expected error after each epoch and each restart")


def _require_bound(guarantee: Guarantee, says: str, fields: Numbers, stated: Numbers) -> None:
    """It must bound an expected error after each period. The two bounds are compared from a start of size 1."""
    found = re.fullmatch(_GUARANTEE.format(period=guarantee.period), says)
    if not found:
        raise Rejected(f"the export does not bound the expected error after each {guarantee.period}")
    bound = re.sub(r"\(gap x0 \+ initial x0 / INR \(m 0%nat\)\)|initial x0( y0)?|gap x0", "1", found["bound"])
    # Growing epochs state their factor, which may be above θ.
    theta = {"theta": fields.get("factor", fields["theta"])} if guarantee.grows else {}
    fields = {"T": sympy.Integer(7), **fields, **theta}
    ours, theirs = ({name: x.evalf(_DIGITS) for name, x in each.items()} for each in (fields, stated))
    lower = ours.get("lower", 1)
    for periods in (sympy.Float(10**power, _DIGITS) for power in (0, 3, 12)):
        exported = read(bound, theirs | {"k": periods, "K": periods, "T": ours["T"]})
        if not exported <= _ROUNDING * guarantee.bound(ours, periods, lower, sympy.Max) / lower:
            raise Rejected("the bound of the export is worse than the certificate's")


@dataclass(frozen=True)
class _CoqFunction(Proximal[Any]):
    """The sample drawn at `time`; at time 0, f itself."""

    claim: Claim
    batch: sympy.Expr
    time: int = 0

    def named(self, word: str, block: str) -> str:
        return f"{word}_{block}" if self.claim.setting.problem_class.blocks[1:] else word

    @property
    def _paired(self) -> bool:
        return len(self.claim.setting.problem_class.blocks) > 1 and not self.claim.setting.uniform

    @property
    def _single(self) -> bool:
        return self.claim.parameters.get("batch", 1) == 1

    @property
    def drawn(self) -> sympy.Expr:
        law = applied("uniform", _N) if self.claim.setting.uniform else applied("weighted", _N, _Q)
        law = applied("two_rows", _PAIRING) if self._paired else law
        return applied("draw", law if self._single else applied("minibatch", self.batch, law), self.time)

    def gradient(self, block: str, at: tuple[Any, ...]) -> sympy.Expr:
        if not self.time:
            return applied(self.named("grad", block), *at)
        row = self.drawn if self._single else ROW
        row = applied(f"row_{block}", _PAIRING, row) if self._paired else row
        component = applied(self.named("grad", block) + "_", row, *at)
        return component if self._single else applied("average", self.drawn, component)

    def proximal(self, block: str, point: Any, step: Any) -> sympy.Expr:
        return applied(self.named("prox", block), step, point)


@dataclass(frozen=True)
class _CoqTable:
    name: sympy.Symbol
    slot: Slot

    def __getitem__(self, fi: Any) -> sympy.Expr:
        return applied(self.name, fi.drawn)

    def mean(self) -> sympy.Expr:
        return applied("vmean", _N, self.name)

    def store(self, fi: Any, *at: Any) -> sympy.Expr:
        return applied("store", self.name, fi.drawn, fi.gradient(self.slot.block, at) - self._shift(at))

    def filled(self, f: _CoqFunction, at: tuple[Any, ...]) -> sympy.Expr:
        return applied(f.named("grad", self.slot.block) + "_", ROW, *at) - self._shift(at)

    def _shift(self, at: tuple[Any, ...]) -> sympy.Expr:
        return self.slot.shift * at["xy".index(self.slot.block)]
