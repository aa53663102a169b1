"""What `check` says of each line, as text, as JSON and for a notebook."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from inspect import signature
from typing import Any, cast

import sympy

from ..certificates.wording import vanishing_constants
from ..classes.catalogue import CONSTANTS
from ..falsifier.finding import Counterexample, html_table
from ..falsifier.review import PROVED, REFUTED, UNDECIDED, Review, Verdict
from ..falsifier.wording import Lines
from ..hand_proofs.lemma import Function, arguments_of, names_among
from ..kernel.algebra import Value
from ..kernel.trace import Trace
from ..language.numbers import Exact
from ..proofs.lemmas.argument import Argument
from ..proofs.lemmas.scope import Condition, Scope
from ..proofs.recursion import Backward
from ..search.lemmas.attempt import Attempt
from ..search.lemmas.shortfalls import Shortfall
from ..search.lemmas.writing import expanded, expression
from .printer.atoms import meaning_of, written_out
from .printer.expressions import in_symbols
from .printer.names import point_tex
from .printer.oracle import PrintingOracle
from .printer.text import formula_text, tex_as_text


@dataclass(frozen=True)
class CheckedLine:
    """`uses` names the facts and lines of its proof. One that `follows_from` failed lines has no slip of its own."""

    name: str
    status: str
    uses: Sequence[str] = ()
    follows_from: Sequence[str] = ()
    mends: Sequence[str] = ()
    counterexample: Counterexample | None = None
    notes: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"counterexample": self.counterexample and self.counterexample.to_json()}

    def rows(self) -> Lines:
        rows = [
            (
                self.status if self.status == PROVED else self.status.upper(),
                self.name + (f", by {'; '.join(self.uses)}" if self.uses else ""),
            )
        ]
        if self.follows_from:
            return [
                *rows,
                ("", f"it would follow from {' and '.join(map(repr, self.follows_from))}, so look there first"),
            ]
        rows += [("or" if i else "mend", text) for i, text in enumerate(self.mends)]
        found = self.counterexample.lines()[1:] if self.counterexample else []
        return [*rows, *found, *(("note", note) for note in self.notes)]

    def __str__(self) -> str:
        return "\n".join(f"  {label:<12}{text}" for label, text in self.rows())


@dataclass(frozen=True)
class CheckedProof:
    subject: str
    assumptions: Sequence[str]
    range: Sequence[str]
    points: Sequence[str]
    lines: Sequence[CheckedLine]
    meanings: Sequence[str]  # each assumption in words

    def rows(self) -> Lines:
        rows = [("" if i else "assuming", text) for i, text in enumerate(self.meanings)]
        rows += [(label, ", ".join(texts)) for label, texts in (("for", self.range), ("at any", self.points)) if texts]
        return [*rows, *(row for line in self.lines for row in line.rows())]


@dataclass(frozen=True)
class Check:
    """True if every line is proved."""

    proofs: Sequence[CheckedProof]

    @property
    def lines(self) -> list[CheckedLine]:
        return [line for proof in self.proofs for line in proof.lines]

    @property
    def slips(self) -> list[CheckedLine]:
        """The lines that are not proved, but for those that only carry on an earlier slip."""
        return [line for line in self.lines if line.status != PROVED and not line.follows_from]

    @property
    def status(self) -> str:
        return min((line.status for line in self.lines), key=(REFUTED, UNDECIDED, PROVED).index)

    @property
    def counterexample(self) -> Counterexample | None:
        return next((line.counterexample for line in self.lines if line.counterexample), None)

    @property
    def summary(self) -> str:
        if self:
            return "proved: every line holds on the whole range"
        return f"{self.status}: look at {', '.join(repr(line.name) for line in self.slips)}"

    def __bool__(self) -> bool:
        return self.status == PROVED

    def to_json(self) -> dict[str, Any]:
        proofs = [vars(proof) | {"lines": [line.name for line in proof.lines]} for proof in self.proofs]
        found = {"status": self.status, "slips": [line.name for line in self.slips], "proofs": proofs}
        lines = [line.to_json() for line in self.lines]
        return found | {"lines": lines, "counterexample": self.counterexample and self.counterexample.to_json()}

    def __str__(self) -> str:
        parts = ([proof.subject, *(f"  {label:<12}{text}" for label, text in proof.rows())] for proof in self.proofs)
        return "\n".join([*(line for part in parts for line in part), self.summary])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        tables = (html_table(proof.subject, proof.rows()) for proof in self.proofs)
        return "".join([*tables, f'<p class="tex2jax_ignore mathjax_ignore">{escape(self.summary)}</p>'])


def reviewed(subject: str, review: Review) -> CheckedProof:
    attempt, scope = review.attempt, review.attempt.lemma.scope
    pins = {name: in_symbols(str(x)) for name, x in attempt.lemma.stated.get("constants", {}).items()}
    values = [f"{formula_text(sympy.Symbol(name))} = {formula_text(value)}" for name, value in pins.items()]
    values += [*_implied_constants(attempt), *_left_unsaid(attempt)]
    fixed = {name for name, value in pins.items() if value.is_number}
    conditions = [each for each in scope.conditions if set(names_among([each])) - fixed and not _is_pin(each, scope)]
    divisors = [
        f"0 < {formula_text(expanded(attempt.signs.field, attempt.signs.field.poly(each)))}"
        for each in attempt.signs.domain.divisors
    ]
    written = [text for text in map(condition_text, conditions) if text.replace("≤", "<") not in divisors]
    lines = [_line(attempt, verdict) for verdict in review.verdicts]
    argument, ranges = attempt.argument, list(dict.fromkeys([*values, *written, *divisors]))
    worded = argument.claim.statements if argument.claim else argument.setting.worded(distinct=False)
    meanings = [f"{name}: {text}" for name, text in worded.items()]
    points = [name + _restriction(argument, name) for name in scope.points]
    return CheckedProof(subject, scope.assumptions, ranges, points, lines, meanings)


def _restriction(argument: Argument, point: str) -> str:
    if argument.trace.step.state[point].mean_zero:
        return " (of mean zero)"
    is_shared = "nodes" in argument.setting.implied and point not in argument.trace.method.families
    return " (shared by all nodes)" if is_shared else ""


def _left_unsaid(attempt: Attempt) -> Iterator[str]:
    """What the lines were checked at, though neither the assumptions nor the user's ranges fix it."""
    function, argument, scope = attempt.lemma.function, attempt.argument, attempt.lemma.scope
    if function and scope.may_lack_h and not argument.setting.composite:
        yield "h = 0 (so f.prox is the identity)"
    if "**" in arguments_of(function) and "batch" not in (*scope.variables, *scope.formulas):
        yield "b = 1"
    is_own = function and "built-in" not in attempt.lemma.stated  # a built-in proof has defaults for its misprints
    for name, each in signature(cast(Function, function)).parameters.items() if is_own else ():
        if isinstance(each.default, Exact | float) and name not in argument.numbers:
            yield f"{formula_text(sympy.Symbol(name))} = {each.default}"


def _implied_constants(attempt: Attempt) -> list[str]:
    """Those that it reads, and that follow from the others, as L_yy = L does."""
    lemma, argument = attempt.lemma, attempt.argument
    weights = cast(Backward, lemma.claim.proof).potential.values() if lemma.claim else ()
    read = [
        *arguments_of(lemma.function),
        *names_among([*lemma.scope.conditions, *lemma.scope.formulas.values(), *weights]),
    ]
    read += vanishing_constants(argument.setting)
    equal: dict[str, list[str]] = {}
    for name in CONSTANTS:
        if name in argument.numbers and name not in argument.setting.constants and {name, "**"} & set(read):
            value = formula_text(expression(attempt.signs.field.of(argument.numbers[name]), {}))
            equal.setdefault(value, []).append(formula_text(sympy.Symbol(name)))
    return [" = ".join([*names, value]) for value, names in equal.items()]


def _is_pin(condition: Condition, scope: Scope) -> bool:
    """It says only that a number is at most, or at least, its own formula."""
    sides = condition[:2]
    return not condition.strict and any(scope.formulas.get(name) == text for name, text in (sides, sides[::-1]))


def condition_text(condition: Condition) -> str:
    return f" {'<' if condition.strict else '≤'} ".join(formula_text(in_symbols(side)) for side in condition[:2])


def _line(attempt: Attempt, verdict: Verdict) -> CheckedLine:
    if verdict.status == PROVED:
        used = attempt.argument.proved[verdict.name].multipliers
        return CheckedLine(verdict.name, PROVED, [attempt.name_of(each) for each in used])
    mends = [shortfall_text(attempt, each) for each in verdict.shortfalls]
    if verdict.conditions:
        text = f"a side condition is missing: it is proved if {' and '.join(map(condition_text, verdict.conditions))}"
        named = set(names_among(verdict.conditions))
        mends.insert(len(mends) if verdict.conditions[1:] or named <= set(CONSTANTS) else 0, text)
    notes = list(verdict.notes)
    if verdict.status == UNDECIDED and verdict.points[1]:
        proved, tried = verdict.points
        notes.insert(0, f"it was proved at {proved} of the {tried} points tried, and no counterexample was found")
    return CheckedLine(verdict.name, verdict.status, (), verdict.follows_from, mends, verdict.counterexample, notes)


def shortfall_text(attempt: Attempt, shortfall: Shortfall) -> str:
    f, term = PrintingOracle(attempt.argument.trace), shortfall.term
    if term is None:
        factor = formula_text(expression(shortfall.amount + 1, attempt.abbreviations))
        return f"it is proved with its larger side multiplied by {factor}"
    if isinstance(term, Value):
        subject = f"the weight of {tex_as_text(f.value(term).tex)}" if term.at else "the larger side"
    else:
        subject = f"the weight of {tex_as_text((written_out(f, term[0]) @ written_out(f, term[1])).tex)}"
    amount = formula_text(expression(shortfall.amount, attempt.abbreviations))
    legend = ", ".join(_points_named(f, attempt.argument.trace))
    text = f"{subject} is short by {'' if shortfall.exact else 'at most '}{amount}"
    return f"{text}, where {legend}" if legend else text


def _points_named(f: PrintingOracle, trace: Trace) -> Iterator[str]:
    """Those that were printed, and that the user did not name."""
    known = {*trace.state, *(f"{block}*" for block in trace.space.blocks)}
    while waiting := sorted(f.mentioned - known):
        known.add(waiting[0])
        yield f"{tex_as_text(point_tex(waiting[0]))} = {tex_as_text(meaning_of(f, trace.points[waiting[0]]).tex)}"
