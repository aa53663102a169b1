"""Holds an exported statement against its certificate. It reads only the text, and shares no code with the exporter."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from ...guarantees.claim import Claim
from ...language.declarations import Table
from ...language.errors import Rejected
from ...language.oracle import Proximal
from ...language.step import Replay
from ..printer.formulas import to_sympy
from .declarations import without_comments
from .reading import ROW, applied, constants, definitions, read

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
_N, _Q, _PAIRING = sympy.symbols("n q pairing")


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
    yield from (f"{name} : {says}" for name, says in stated.items() if name not in given)
    if any(re.match(r"domain\w* :=", field) for field in fields(statement)):
        yield "the penalty is finite everywhere, so there is no constraint"
    if claim.step.samples and "nonconvex-components" not in setting.implied:
        yield "a sampled gradient takes one of finitely many values"


def require_same_claim(claim: Claim, statement: str) -> None:
    """Raise Rejected unless the statement has the certificate's numbers and its step."""
    stated, bodies = constants(statement), definitions(statement)
    loop = {name: claim.parameters[name] for name in claim.parameters.keys() - claim.method.parameters.keys()}
    rate = claim.guarantee.rate
    for name, number in {**claim.setting.constants, **loop, "rows": claim.setting.constants.get("n")}.items():
        if name in stated and stated[name] != number:
            raise Rejected(f"the export has {name} = {stated[name]}, and the certificate has {number}")
    if (stated[rate] - claim.bounds[rate]) * (1 if rate == "gamma" else -1) < 0:
        raise Rejected(f"the export has {rate} = {stated[rate]}, which is worse than the certificate's")
    opened = re.fullmatch(r"let \((.*?)\) := s in (.*)", bodies["step"])
    scope = {"zero": sympy.S.Zero, **stated}
    try:
        same = opened and sympy.expand(read(opened[2], scope) - _step(claim, opened[1].split(", "))) == 0
    except ValueError:
        same = False
    if not same:
        raise Rejected("the step of the export is not that of the certificate")


def _step(claim: Claim, names: Sequence[str]) -> sympy.Expr:
    """The step that was checked, as `read` gives a step whose state has these names."""
    step, total = claim.step.map(to_sympy), sympy.S.Zero
    f, spelled = _CoqFunction(claim), dict(zip(step.state, names, strict=True))
    before = {name: sympy.Symbol(spelled[name]) for name in step.state}
    slots = {name: step.state[name] for name in claim.method.named(Table)}
    tables = {name: _CoqTable(before[name], slot.block, slot.shift) for name, slot in slots.items()}
    for path in step.paths:
        samples = [_CoqFunction(claim, time + 1) for time in range(path.samples)]
        after = before | Replay(path, f, before | tables, samples).changed()
        state = applied("State", *(applied(spelled[name], piece) for name, piece in after.items()))
        total += path.probability * applied("surely", state)
    return total


@dataclass(frozen=True)
class _CoqFunction(Proximal[Any]):
    """The sample drawn at `time`; at time 0, f itself."""

    claim: Claim
    time: int = 0

    def _named(self, word: str, block: str) -> str:
        return f"{word}_{block}" if self.claim.setting.problem_class.blocks[1:] else word

    @property
    def _paired(self) -> bool:
        return len(self.claim.setting.problem_class.blocks) > 1 and not self.claim.setting.uniform

    @property
    def drawn(self) -> sympy.Expr:
        law = applied("uniform", _N) if self.claim.setting.uniform else applied("weighted", _N, _Q)
        law, batch = applied("two_rows", _PAIRING) if self._paired else law, self.claim.parameters.get("batch", 1)
        return applied("draw", law if batch == 1 else applied("minibatch", batch, law), self.time)

    def gradient(self, block: str, at: tuple[Any, ...]) -> sympy.Expr:
        if not self.time:
            return applied(self._named("grad", block), *at)
        single = self.claim.parameters.get("batch", 1) == 1
        row = self.drawn if single else ROW
        row = applied(f"row_{block}", _PAIRING, row) if self._paired else row
        component = applied(self._named("grad", block) + "_", row, *at)
        return component if single else applied("average", self.drawn, component)

    def proximal(self, block: str, point: Any, step: Any) -> sympy.Expr:
        return applied(self._named("prox", block), step, point)


@dataclass(frozen=True)
class _CoqTable:
    name: sympy.Symbol
    block: str
    shift: Any

    def __getitem__(self, fi: Any) -> sympy.Expr:
        return applied(self.name, fi.drawn)

    def mean(self) -> sympy.Expr:
        return applied("vmean", _N, self.name)

    def store(self, fi: Any, *at: Any) -> sympy.Expr:
        entry = fi.gradient(self.block, at) - self.shift * at["xy".index(self.block)]
        return applied("store", self.name, fi.drawn, entry)
