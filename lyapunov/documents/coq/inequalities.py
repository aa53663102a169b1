"""Turns each inequality about one step into a lemma that the library's checker proves by computation."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from textwrap import indent
from typing import Any

from ...kernel import algebra
from ...kernel.prover import by_scale
from .errors import not_covered
from .oracle import Function
from .squares import NotSquaresError, Square, sum_of_squares
from .syntax import CoqForm, Key, Value, combined, library_number, product
from .unknowns import Known

Multipliers = list[tuple[Known, Value]]


def _listed(items: list[str], between: str = "; ") -> str:
    return f"[{between.join(items)}]"


def _by_scale(numbers: Mapping[Any, Value], scaled: bool) -> list[dict[Any, Any]]:
    """The kernel's own coefficients of t^j (1 − t)^(d − j), where the numbers are `scaled` by t."""
    return [form.terms for _, form in by_scale(algebra.Form(dict(numbers)), scaled)]


class Inequalities:
    """The state is `variables`, and a `varying` step has its sizes scaled by t."""

    def __init__(self, f: Function, variables: Mapping[str, str], step_draws: int, varying: bool) -> None:
        self._f, self._variables, self._step_draws, self._varying = f, variables, step_draws, varying
        self._facts: dict[str, tuple[int, Known]] = {}
        self._lemmas: list[Callable[[], str]] = []
        self._restated: list[str] = []

    def prove(self, name: str, statement: str, smaller: CoqForm, larger: CoqForm, multipliers: Multipliers) -> str:
        """The name of a lemma that `statement` holds at every state s. It is about a step if it begins with one."""
        stepped = statement.startswith("step ")
        name, margin = name.replace(" ", "_") + "_holds", larger - smaller
        scaled, rest = self._varying and stepped, margin.parts
        for fact, multiplier in multipliers:
            rest = combined(rest, fact.form.parts, -multiplier)
        shares, groups = _by_scale(dict(enumerate(number for _, number in multipliers)), scaled), []
        for j, (share, left) in enumerate(zip(shares, _by_scale(rest, scaled), strict=True)):
            lines = [self._line(multipliers[place][0], number) for place, number in share.items() if number]
            lines += self._remainder(name, left)
            groups.append(f"Scaled {j} {len(shares) - 1 - j} " + _listed(["\n  " + line for line in lines], ";"))
        drawn = self._step_draws if stepped else 0
        self._lemmas.append(
            lambda: (
                f"""Definition {name}_claim := {margin.data}.
Definition {name}_lines := {_listed(groups)}.
Lemma {name}_checked : check facts {name}_claim {name}_lines = true.
Proof. vm_cast_no_check (eq_refl true). Qed.
Lemma {name}_here : let s := state in {statement}.
Proof using All. exact_no_check (in_expectation sampler {drawn} {self._f.draws - drawn}
  (fun w => {smaller.raw.source}) {larger.raw}
  (sound {name}_claim {name}_lines _ {name}_checked (fun w valid_w => {margin.equation}))). Qed."""
            )
        )
        scale, t = ("t, 0 <= t <= 1 -> forall ", "t in_range") if scaled else ("", "0 (conj (Rle_refl 0) Rle_0_1)")
        variables = " ".join(self._variables)
        self._restated.append(
            f"Lemma {name} : forall {scale}s, within s -> {statement}.\n"
            f"Proof. intros {t if scaled else ''} [{variables}]; exact ({name}_here {t} {variables}). Qed."
        )
        return name

    def _remainder(self, name: str, rest: dict[Key, Any]) -> list[str]:
        """The lines for what the facts leave: signs of values, noises that are orthogonal to the past, and squares."""
        pairs = {key: c for key, c in rest.items() if isinstance(key, tuple)}
        try:
            squares = sum_of_squares(pairs, self._f.unknowns.atoms)
        except NotSquaresError:
            raise not_covered(f"this proof: it found no sum of squares for {name}") from None
        for square in squares:
            rest = combined(rest, product(square.vector, square.vector), -square.weight)
        return [
            *(self._line(self._f.unknowns.free_fact(key), c) for key, c in rest.items()),
            *map(self._square, squares),
        ]

    def _line(self, fact: Known, multiplier: Fraction) -> str:
        place, _ = self._facts.setdefault(fact.reason + str(fact.time), (len(self._facts), fact))
        return f"Fact {library_number(multiplier)} {place}"

    def _square(self, square: Square) -> str:
        basis = self._f.unknowns.basis
        terms = (
            basis[index].data if ratio == 1 else f"(VMul (CNum {library_number(ratio)}) {basis[index].data})"
            for index, ratio in square.vector.items()
        )
        total = reduce("(VAdd {} {})".format, terms)
        return f"Square {library_number(square.weight)} In{basis[min(square.vector)].sort} {total}"

    def _reason(self, place: int, fact: Known) -> str:
        exactly, draws = str(fact.exactly).lower(), self._f.draws
        if fact.time:
            holds = f"on_average sampler {fact.time - 1} {draws - fact.time} {exactly} (fun w => {fact.reason})"
        else:
            holds = (
                f"always sampler {draws} {exactly} (h := fun w => {fact.form.raw.source}) (fun w _ => {fact.reason})"
            )
        known = f"fact_known {exactly} fact{place} _ ({holds})\n    (fun w valid_w => {fact.form.equation})"
        return f"apply Forall_cons; [exact ({known})|]."

    def source(self) -> str:
        sources, draws = self._f.unknowns.sources, self._f.draws
        facts = [fact for _, fact in self._facts.values()]
        forms = [f"({str(fact.exactly).lower()}, fact{place})" for place, fact in enumerate(facts)]
        variables = " ".join(f"({name} : {sort})" for name, sort in self._variables.items())
        atoms = "atoms_X atoms_Y atoms_R"
        sorts = {"X": "X", "Y": self._f.dialect.blocks[-1].upper(), "R": "R"}
        unknowns = {sort: _listed(sources[sort], ";\n  ") for sort in sorts}
        lines = [
            f"Variables (t : R) (in_range : 0 <= t <= 1) {variables}.",
            f"Let state := Build_State {' '.join(self._variables)}.",
            "Hypothesis inside : within state.",
            *self._f.unknowns.abbreviations,
            *(f"Let atoms_{s} (w : Draws sampler) : list {sorts[s]} := {unknowns[s]}." for s in sorts),
            *(f"Definition fact{place} := {fact.form.data}." for place, fact in enumerate(facts)),
            f"Definition facts : list (bool * fexp) := {_listed(forms)}.",
            f"Let fact_known e form h := known_as (h := h) (draws_distribution sampler {draws}) t {atoms} e form.",
            f"Lemma facts_known : Forall (known (r := draws sampler {draws}) t {atoms}) facts.\nProof using All.",
            *(f"  {self._reason(place, fact)}" for place, fact in enumerate(facts)),
            "  apply Forall_nil.\nQed.",
            f"Let sound claim groups h := check_sound (h := h) facts (draws_distribution sampler {draws})\n"
            f"  t in_range {atoms} facts_known claim groups.",
            *(lemma() for lemma in self._lemmas),
        ]
        return "\n".join(["Section OneStep.", indent("\n".join(lines), "  "), "End OneStep.", *self._restated])
