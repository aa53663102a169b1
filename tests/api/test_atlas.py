"""The atlas: each stored proof verifies, is found by its command, and passes the checks that it lists."""

import json
import shlex
import shutil
from fractions import Fraction

import numpy as np
import pytest

import lyapunov
from lyapunov import InputError, Theorem
from lyapunov.api.stored import ATLAS, ENTRIES, PREFIX, entries_of, path_of, stored_theorem
from lyapunov.api.stored.updates import editable
from lyapunov.certificates.limits import MAX_WORK, limited_work
from lyapunov.checker.theorems import case_documents, check_theorem, read_theorem
from lyapunov.cli import main
from lyapunov.language.fields import Fields
from lyapunov.methods.registry import BUILT_IN
from lyapunov.pages import published

THEOREMS = [name for name, entry in ENTRIES.items() if not entry.certify]
CONSTANTS = {
    "L": 3,
    "mu": Fraction(3, 64),
    "n": 4096,
    "sigma2": 2,
    "omega": 3,
    "contraction": "1/4",
    "strong_growth": 2,
}
FREE = {"p": "1/100", "q": "1/10", "ridge": 0, "batch": 256, "eta": "1/3000", "alpha": "1/100000"}


def listing(check):
    return [name for name, entry in ENTRIES.items() if check in entry.also]


def test_each_built_in_method_has_a_proof_and_each_file_an_entry():
    assert ATLAS.keys() == BUILT_IN.keys() and all(map(entries_of, ATLAS))
    assert sum(len(entries_of(method)) for method in ATLAS) == sum(len(table) - 2 for table in ATLAS.values())
    assert {file.stem for file in path_of("gd").parent.glob("*.json")} == ENTRIES.keys()
    assert all({*entry.also} <= {"coq", "falsifier"} for entry in ENTRIES.values())


@pytest.mark.parametrize("name", ENTRIES)
def test_a_stored_proof_verifies_and_is_for_its_method(name):
    proof = lyapunov.verify(PREFIX + name)
    assert (proof.method, isinstance(proof, Theorem)) == (ENTRIES[name].method, name in THEOREMS)


@pytest.mark.parametrize("name", ["saga", "vr-agda", "page-gda", "l-svrg"])
def test_an_ordinary_theorem_is_far_under_the_limit_of_work(name):
    (case,) = case_documents(Fields(json.loads(path_of(name).read_bytes()), "theorem"))
    with limited_work("theorem", MAX_WORK // 8):
        assert check_theorem(*read_theorem(case, None))


@pytest.mark.slow
@pytest.mark.parametrize("name", THEOREMS)
def test_a_stored_theorem_gives_a_certificate(name):
    scope = stored_theorem(name).whole_range
    numbers = {key: CONSTANTS[key] for key in scope.constants}
    numbers |= {key: FREE[key] for key in (*scope.free, *scope.sizes) if key in FREE}
    assert lyapunov.verify(lyapunov.certify(PREFIX + name, **numbers).to_json()).method == ENTRIES[name].method


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("coqc"), reason="coqc is not on the PATH")
@pytest.mark.parametrize("name", listing("coq"))
def test_coq_accepts_a_proof_that_lists_it(name):
    assert any("Coq" in note for note in lyapunov.verify(PREFIX + name, coq=True).notes)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in ENTRIES if name not in listing("coq")])
def test_the_export_refuses_each_other_proof(name, tmp_path):
    with pytest.raises(InputError, match="does not cover"):
        lyapunov.derive(PREFIX + name, out=tmp_path / "proof.v")


@pytest.mark.parametrize(
    "cases", [pytest.param(30, marks=pytest.mark.slow), pytest.param(None, marks=pytest.mark.long)]
)
@pytest.mark.parametrize("name", listing("falsifier"))
def test_the_falsifier_leaves_standing_a_proof_that_lists_it(name, cases):
    assert lyapunov.falsify(PREFIX + name, cases=cases).status == "not refuted"


@pytest.mark.parametrize("name", ["gd", "sgd-nonconvex", *(pytest.param(n, marks=pytest.mark.long) for n in ENTRIES)])
def test_the_command_finds_the_proof_again(name, tmp_path):
    assert main([*shlex.split(ENTRIES[name].command)[1:], "--out", str(tmp_path / "found.json")]) == 0
    found, stored = lyapunov.verify(tmp_path / "found.json"), lyapunov.verify(PREFIX + name)
    assert found.assumptions == stored.assumptions
    if name in THEOREMS and "cost" in stored.guarantee:
        for ours, kept in zip(found.cases, stored.cases, strict=True):
            scope = ours.asserted.range
            assert scope.region.is_nonnegative(scope.parse(f"({kept.guarantee['cost']})*11/10") - ours.cost_formula)


@pytest.mark.parametrize("name", ["coordinate-descent", "resolvent"])
def test_prove_first_tries_the_steps_of_the_atlas(name):
    assert lyapunov.prove(name).guarantee == stored_theorem(name).guarantee


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_update_that_is_shown_can_be_pasted_and_is_the_same_method(name):
    defined = {}
    exec(editable(BUILT_IN[name]), defined)
    copy, own = list(defined.values())[-1], BUILT_IN[name]
    assert (copy.loop, copy.assume, copy.cost, copy.parameters) == (own.loop, own.assume, own.cost, own.parameters)
    assert [vars(part) for part in copy.parts.values()] == [vars(part) for part in own.parts.values()]
    assert ": Vec" not in editable(own) and copy.update.__code__.co_code == own.update.__code__.co_code


def test_methods_lists_every_method_and_shows_one(capsys):
    assert main(["methods"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines() if line[2] != " " == line[0]] == [*ATLAS]
    assert main(["methods", "SAGA", "--json"]) == 0
    (shown,) = json.loads(capsys.readouterr().out)["methods"]
    assert shown["proofs"][0]["command"] == "lyapunov prove saga --pin 'eta=1/(3*L)'"
    assert lyapunov.verify(shown["proofs"][0]["file"]).method == "saga"
    assert main(["methods", "sagga"]) == 2 and "did you mean saga" in capsys.readouterr().err


def test_a_proof_that_the_atlas_lacks_is_named():
    for name in ("sagga", "../stored/saga", ""):
        with pytest.raises(InputError, match="the atlas has no proof named"):
            lyapunov.verify(PREFIX + name)


def test_a_document_names_the_stored_file():
    assert "lyapunov verify gd.json" in lyapunov.derive("atlas:gd").markdown()


@pytest.mark.parametrize(
    ("name", "figures", "expected"),
    [
        ("gd", {"rate": "1-(1-1/kappa)^2"}, published.SAME),
        ("gd", {"rate": "1/kappa"}, published.BETTER),
        ("gd", {"rate": "2/kappa"}, published.WEAKER),
        ("gd", {"rate": "3/(2*kappa)"}, published.MIXED),
        ("gd", {"figure": "linear"}, None),
        ("saga", {"rate": ["1/(3*kappa)", "1/(4*n)"]}, published.BETTER),
        ("saga", {"rate": ["1/(3*kappa)", "1/(3*n)"]}, published.MIXED),
        ("sag", {"rate": ["1/(16*kappa)", "1/(8*n)"]}, published.BETTER),
        ("sag", {"rate": ["1/(12*kappa)", "1/(6*n)"]}, published.MIXED),
        ("halpern", {"constant": "4", "offset": "1"}, published.NEARLY),
        ("halpern", {"constant": "3.99", "offset": "1"}, published.WEAKER),
        ("halpern", {"constant": "5", "offset": "2"}, published.MIXED),
        ("sgd-nonconvex", {"constant": "2/eta", "floor": "2*L*eta*sigma2"}, published.BETTER),
        ("sgd-noise-at-optimum", {"rate": "eta*mu", "floor": "eta*sigma2/mu"}, published.WEAKER),
    ],
)
def test_a_verdict_holds_on_the_whole_range(name, figures, expected):
    assert published.verdict(stored_theorem(name), figures) == expected


def test_a_large_norm_with_a_subscript_reaches_html(tmp_path):
    lyapunov.derive("atlas:sgd-strong-growth", out=tmp_path / "proof.html")
    assert "Vert" not in (tmp_path / "proof.html").read_text("utf-8")


def test_a_statement_alone_says_how_the_state_begins():
    assert r"At the start, $\mathbf{h} = \nabla f_{\bullet}(x)$" in stored_theorem("ef21")._repr_markdown_()


def test_a_method_with_several_proofs_names_them_and_a_proof_is_no_method():
    with pytest.raises(InputError, match="sgd-noise-at-optimum or sgd-interpolation"):
        lyapunov.verify("atlas:sgd")
    with pytest.raises(InputError, match="is a proof, and this takes a method"):
        lyapunov.prove("atlas:gd")


@pytest.mark.parametrize("L", [1, 16])
def test_a_theorem_about_named_parts_has_instances(L):
    assert lyapunov.certify("atlas:douglas-rachford", L=L, mu=1).guarantee["gamma"] >= Fraction(16, 25)


def test_a_theorem_takes_data_whose_mu_is_rounded_below_its_ridge():
    rows = np.random.default_rng(0).normal(size=(299, 3))
    found = lyapunov.certify("atlas:saga", (rows, np.sign(rows[:, 0] + rows[:, 1] ** 3)))
    assert found.constants["mu"] < found.parameters["ridge"] == Fraction(1, 299)
