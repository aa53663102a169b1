"""What the file says, and how the export refuses."""

import random
import re
from dataclasses import replace
from fractions import Fraction
from importlib.resources import files
from types import SimpleNamespace

import numpy as np
import pytest
from coq_cases import FAMILIES, THEOREMS, certified, exported
from samples import FIXTURES, of_format_5

import lyapunov
from lyapunov import InputError
from lyapunov.classes.minimax import MINIMAX
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.documents.coq import coq_source
from lyapunov.documents.coq.declarations import identifiers
from lyapunov.documents.coq.export import END_OF_STATEMENT, MODELLED, export
from lyapunov.documents.coq.problem import PROOFS
from lyapunov.documents.coq.squares import NotSquaresError, sum_of_squares
from lyapunov.documents.coq.syntax import combined, product

PROVED_DIRECTLY = {"table-spread", "subgradient", "y-subgradient"}  # they are not about arbitrary points


def test_each_rule_has_its_proof():
    for problem_class in (MINIMISATION, MINIMAX):
        modelled = [entry for name, entry in problem_class.assumptions.items() if name in MODELLED]
        rules = {rule.name for entry in modelled for rule in entry.rules}
        assert rules - PROVED_DIRECTLY - {"compression", "component-monotonicity"} == PROOFS[problem_class.name].keys()


@pytest.mark.parametrize("name", [*FAMILIES, *(pytest.param(name, marks=pytest.mark.slow) for name in THEOREMS)])
def test_the_statement_comes_first_and_is_short(name):
    read, rest = coq_source(certified(name)).split(END_OF_STATEMENT)
    assert "Definition statement" in read and "Theorem convergence : statement." in rest
    assert not {"Proof", "Lemma", "Ltac", "potential0"} & identifiers(read)
    assert not {"Admitted", "admit", "Axiom", "Lyapunov"} & identifiers(rest)
    lines = [line for line in read.splitlines() if line.strip()]
    longest = 155 if name == "two-rows" else 145  # it also defines weighted and paired draws
    assert len(lines) <= longest and max(map(len, lines)) <= 120


def test_the_update_reads_as_it_was_written():
    statement = exported("coin").statement
    assert "x ⊖ eta · (grad_ i x ⊖ grad_ i w ⊕ grad w)" in statement and "heads <- coin p" in statement
    assert "Definition eta := 1 / 6." in statement
    assert "x ⊖ (2 / (L + mu)) · grad x" in exported("best-step").statement


@pytest.mark.parametrize("name", ["steps", "coin", "table", "epochs"])
def test_the_bound_is_a_multiple_of_the_first_gap(name):
    (initial,) = re.findall(r"Definition initial .* := (.*)\.", exported(name).statement)
    assert re.fullmatch(r"[\d.]+ \* (gap x0|\(primal_gap x0 \+ dual_gap x0 y0\))", initial)


def test_a_theorem_states_its_range_and_has_formulas_for_its_steps_and_rate():
    statement = exported("format-2/theorem-l-svrg").statement
    assert "kappa_range : 1 <= kappa;" in statement and "mu := L / kappa;" in statement
    assert "Definition eta := 1 / (6 * L)." in statement and "Definition gamma := Rmin gamma1 gamma2." in statement
    assert "counted : INR n = rows" in statement


@pytest.mark.parametrize(
    ("file", "what"),
    [
        ("format-6/theorem-ef21", "nodes"),
        ("format-6/theorem-smoothed-page-gda", "the assumption envelope"),
        ("format-5/theorem-douglas-rachford", "named functions or operators"),
        ("format-5/silver-steps", "a bound of a horizon"),
    ],
)
def test_what_is_not_covered_is_refused_by_name(file, what):
    with pytest.raises(InputError, match=f"the export to Coq does not cover .*{what}"):
        coq_source(lyapunov.verify(FIXTURES / f"{file}.json"))


def test_steps_from_nesterovs_sequence_are_refused():
    with pytest.raises(InputError, match="does not cover steps that follow Nesterov's sequence"):
        coq_source(lyapunov.verify(*of_format_5("ogm")))


def test_only_games_assume_what_is_not_a_definition():
    assert "assumed_" not in "".join(exported(name).statement for name in ("steps", "coin", "growing-epochs"))
    assert re.findall(r"assumed_\w+", exported("epochs").statement) == ["assumed_primal_smooth", "assumed_growth"]


def test_a_users_names_stay_inert():
    export = exported("awkward-names")
    assert export.preamble.count("*)") == 1 and '"' not in export.preamble
    assert not {"Axiom", "Admitted"} & identifiers(export.source) and "β" not in export.statement
    assert "Record State := { fun_hat : X; gap_hat : X }." in export.statement


def test_the_hand_proof_is_searched_again_at_its_own_steps():
    certificate, export = certified("released svrg++-recursion"), exported("released svrg++-recursion")
    constants = dict(re.findall(r"Definition (eta|factor) := ([\d./ ]+)\.", export.statement))
    assert Fraction(constants["eta"].replace(" ", "")) == certificate.parameters["eta"]
    assert Fraction(constants["factor"]) <= certificate.guarantee["factor"]
    assert "hand proof" in export.preamble


def test_a_hand_proof_of_a_mean_is_searched_again_with_a_constant_no_worse():
    certificate = lyapunov.verify(FIXTURES / "format-4" / "own-recursion.json")
    constant = re.search(r"Definition constant := ([\d.]+)\.", export(certificate).statement)[1]
    assert Fraction(constant) <= certificate.guarantee["constant"]
    claim = replace(certificate.checked.claim, bounds={"constant": Fraction(1)})
    with pytest.raises(InputError, match="none as good at these steps"):
        export(SimpleNamespace(checked=replace(certificate.checked, claim=claim)))


def with_bounds(name, **bounds):
    checked = certified(name).checked
    claim = replace(checked.claim, bounds={**checked.claim.bounds, **bounds})
    return SimpleNamespace(checked=replace(checked, claim=claim))


def test_a_hand_proof_that_the_search_cannot_match_is_refused():
    with pytest.raises(InputError, match="none as good at these steps; certify with --proof sdp"):
        export(with_bounds("released svrg++-recursion", factor=Fraction(1, 100)))


def test_the_spectral_proof_is_refused_and_derive_avoids_it(tmp_path):
    features = np.random.default_rng(0).normal(size=(30, 2))
    data, pins = (features, features @ [1.0, -1.0]), {"eta": "0.01", "N": 2}
    with pytest.raises(InputError, match=r"does not cover .*spectral.*; certify with --proof sdp"):
        coq_source(lyapunov.certify("svrg", data, proof="spectral", **pins))
    lyapunov.derive("svrg", data, out=tmp_path / "proof.v", **pins)
    assert END_OF_STATEMENT in (tmp_path / "proof.v").read_text("utf-8")


def test_a_false_rate_has_no_squares():
    with pytest.raises(InputError, match="no sum of squares"):
        export(with_bounds("steps", gamma=Fraction(99, 100)))


@pytest.mark.parametrize(("size", "rank"), [(3, 3), (9, 12), (9, 4)])
def test_squares_add_up_exactly(size, rank):
    generator, form = random.Random(size + rank), {}
    for _ in range(rank):
        vector = {a: Fraction(generator.randrange(-(10**9), 10**9), 10 ** (3 * a)) for a in range(size)}
        form = combined(form, product(vector, vector))
    basis = [SimpleNamespace(time=0, centred=False, deviation=False)] * size
    rest = form
    for square in sum_of_squares(form, basis):
        assert square.scale > 0
        rest = combined(rest, product(*square.vectors, *square.vectors), -square.scale)
    assert rest == {}
    with pytest.raises(NotSquaresError):
        sum_of_squares(form | {(0, 0): Fraction(0)}, basis)


def test_a_game_draws_by_weight_only_the_row_for_x():
    statement = exported("two-rows").statement
    assert "pairing : Pairing (weighted n q) (uniform n)" in statement and "j <- two_rows pairing" in statement
    assert "grad_x_ (row_x pairing i) x y" in statement and "grad_y_ (row_y pairing j) x1 y" in statement
    assert "grad_x x y := vsum n (fun i => q i · grad_x_ i x y)" in statement
    assert "grad_y x y := vmean n (fun i => grad_y_ i x y)" in statement
    assert "mean n (fun i => ‖grad_y_ i x y ⊖ grad_y_ i x' y'‖²) <=" in statement


def test_the_manual_quotes_the_statement_as_it_is_exported():
    manual = (files("lyapunov.documents.coq") / "trusted.md").read_text("utf-8")
    quoted = "".join(re.findall(r"```coq\n(.*?)```", manual, re.DOTALL)).splitlines()
    assert len(quoted) > 20 and set(quoted) <= set(exported("released vr-agda-sdp").statement.splitlines())
