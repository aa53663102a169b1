"""Turns each inequality about one step into a lemma that the library's checker proves by computation."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import comb
from textwrap import indent

from ...kernel.polynomials import Polynomial
from .errors import not_covered
from .oracle import Function
from .squares import Entries, NotSquaresError, Square, orthogonal, sum_of_squares
from .syntax import Form, Key, Value, combined, library_number, product
from .unknowns import Fact

Multipliers = list[tuple[Fact, Value]]
_DEGREE = 4  # of the Bernstein basis in which the kernel checks diminishing steps


def _listed(items: list[str], between: str = "; ") -> str:
    return f"[{between.join(items)}]"


def _bernstein(number: Value, degree: int, j: int) -> Fraction:
    """The coefficient of t^j (1 − t)^(degree − j)."""
    polynomial = Polynomial.of(number)
    terms = (polynomial.coefficient("t", i).at({}) * comb(degree - i, j - i) for i in range(j + 1))
    return sum(terms, Fraction(0))


class Inequalities:
    """The state is `variables`, and a `varying` step has its sizes scaled by t."""

    def __init__(self, f: Function, variables: Mapping[str, str], step_draws: int, varying: bool) -> None:
        self._f, self._variables, self._step_draws, self._varying = f, variables, step_draws, varying
        self._facts: dict[str, tuple[int, Fact]] = {}
        self._lemmas: list[Callable[[], str]] = []
        self._restated: list[str] = []

    def prove(
        self, name: str, statement: str, smaller: Form, larger: Form, multipliers: Multipliers, stepped: bool
    ) -> str:
        """The name of a lemma that `statement` holds at every state s. If `stepped`, its left is a mean over a step."""
        name, margin = name.replace(" ", "_") + "_holds", larger - smaller
        degree = _DEGREE if self._varying and stepped else 0
        groups = [self._group(name, margin, multipliers, degree, j) for j in range(degree + 1)]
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
        scale, scaled = ("t, 0 <= t <= 1 -> forall ", "t in_range") if degree else ("", "0 (conj (Rle_refl 0) Rle_0_1)")
        variables = " ".join(self._variables)
        self._restated.append(
            f"Lemma {name} : forall {scale}s, within s -> {statement}.\n"
            f"Proof. intros {'t in_range ' * bool(degree)}[{variables}]; exact ({name}_here {scaled} {variables}). Qed."
        )
        return name

    def _group(self, name: str, margin: Form, multipliers: Multipliers, degree: int, j: int) -> str:
        """The lines that account for one Bernstein coefficient of the margin."""
        polynomials = dict(margin.parts)
        for fact, multiplier in multipliers:
            polynomials = combined(polynomials, fact.form.parts, -multiplier)
        rest = combined({}, {key: _bernstein(number, degree, j) for key, number in polynomials.items()})
        basis = self._f.unknowns.basis
        entries: Entries = {}
        for key, number in rest.items():
            if isinstance(key, tuple) and not orthogonal(basis[key[0]], basis[key[1]]):
                entries[key] = Polynomial.of(number).at({})
        try:
            squares = sum_of_squares(entries, basis)
        except NotSquaresError:
            raise not_covered(f"this proof: it found no sum of squares for {name}") from None
        for square in squares:
            rest = combined(rest, product(square.vector, square.vector), -square.weight)
        lines = [self._line(fact, _bernstein(multiplier, degree, j)) for fact, multiplier in multipliers]
        lines += [self._free_line(key, number) for key, number in rest.items()]
        lines += map(self._square, squares)
        return f"Scaled {j} {degree - j} " + _listed(["\n  " + line for line in lines if line], ";")

    def _free_line(self, key: Key, number: Value) -> str:
        return self._line(self._f.unknowns.free_fact(key), Polynomial.of(number).at({}))

    def _line(self, fact: Fact, multiplier: Fraction) -> str:
        if not multiplier:
            return ""
        place, _ = self._facts.setdefault(fact.reason + str(fact.time), (len(self._facts), fact))
        return f"Fact {library_number(multiplier)} {place}"

    def _square(self, square: Square) -> str:
        vectors = {index: self._f.unknowns.basis[index].vector for index in square.vector}
        first, *others = (
            vectors[index].data if ratio == 1 else f"(VMul (CNum {library_number(ratio)}) {vectors[index].data})"
            for index, ratio in square.vector.items()
        )
        for other in others:
            first = f"(VAdd {first} {other})"
        return f"Square {library_number(square.weight)} In{vectors[min(vectors)].sort} {first}"

    def _reason(self, place: int, fact: Fact) -> str:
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
