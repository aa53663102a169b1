"""The check of theorems with cases, noise, batches and epochs that average, on saved files and on edits of them."""

import json
from fractions import Fraction
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

import lyapunov
from lyapunov import InputError, Rejected
from lyapunov.api.stored import stored_theorem
from lyapunov.checker.reading import FORMAT
from lyapunov.cli import main
from lyapunov.proofs.ranged.cases import whole_range
from lyapunov.proofs.ranged.ranges import Extent, Free, Range

SAVED = Path(__file__).parents[1] / "fixtures" / "format-4"
SCALED = {"n": {"least": "1", "root": 2, "scale": "4"}, "batch": {"least": "2", "per": "(n/4)^(1/2)", "root": 1}}
KINDS = ["cases", "noise", "batch", "averaged", "svrg++"]


def edited(name, *changes):
    document = json.loads((SAVED / f"theorem-{name}.json").read_text(encoding="utf-8"))
    for *path, last, value in changes:
        parent = reduce(getitem, path, document)
        parent[last] = value(parent[last]) if callable(value) else value
    return document


def times(factor):
    return lambda formula: f"({formula})*({factor})"


@pytest.mark.parametrize("name", KINDS)
def test_a_saved_theorem_verifies_and_is_derived(name):
    theorem = lyapunov.verify(edited(name))
    assert lyapunov.verify(theorem.to_json()).statement == theorem.statement and not theorem.notes
    assert "Theorem." in theorem._repr_markdown_() and "Theorem." in theorem.cases[0]._repr_markdown_()
    assert ("Case 3." in lyapunov.derive(theorem).markdown()) == (name == "cases")


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("cases", ("cases", lambda cases: cases[1:]), "not shown to cover"),
        ("cases", ("cases", lambda cases: cases[::2]), "not shown to cover"),
        ("cases", ("cases", 0, "range", "kappa", "most", "19/10"), "not shown to cover"),
        ("cases", ("cases", 0, "range", "kappa", "most", "20"), "step"),
        ("cases", ("cases", 1, "potential", 0, "rate", times(2)), "step"),
        ("cases", ("cases", 2, "guarantee", "cost", times("0.99")), "cost"),
        ("cases", ("cases", 2, stored_theorem("saga").to_json()), "another method"),
        ("cases", ("cases", 2, stored_theorem("l-svrg-composite").to_json()), "differ in their method, assumptions"),
        ("cases", ("cases", 2, stored_theorem("l-svrg").to_json()), "differ in more than"),
        ("noise", ("guarantee", "noise", times("0.5")), "step"),
        ("noise", ("guarantee", "noise", times("1/sigma2")), "divisor"),
        ("noise", ("guarantee", "noise", times("-1")), "noise"),
        ("batch", ("range", "batch", "per", "1"), "step"),
        ("averaged", ("potential", 0, "rate", times("1.01")), "start"),
        ("averaged", ("parameters", "N", times("0.9")), "start"),
        ("averaged", ("guarantee", "theta", "3/4"), "1 − the rate"),
        ("averaged", ("guarantee", "cost", lambda cost: f"{cost} - 1"), "cost"),
        ("svrg++", ("guarantee", "theta", "0.51"), "1/2 − theta"),
        ("svrg++", ("guarantee", "upper", times("0.9")), "start"),
        ("svrg++", ("guarantee", "cost", times("0.99")), "cost"),
    ],
)
def test_an_edited_theorem_is_rejected(name, change, reason):
    with pytest.raises(Rejected, match=reason):
        lyapunov.verify(edited(name, change))


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("cases", ("cases", lambda cases: cases[:1]), "from 2 to 8"),
        ("cases", ("cases", lambda cases: cases * 3), "from 2 to 8"),
        ("cases", ("format", FORMAT + 1), "newer"),
        ("cases", ("cases", 0, "range", "kappa", "most", "1"), "above its least"),
        ("cases", ("cases", 1, "range", "kappa", "scale", "0"), "must be positive"),
        ("cases", ("cases", 0, "range", "kappa", "per", "1/n"), "powers of other sizes"),
        ("cases", ("cases", 0, "range", "kappa", "root", 2), "a root must be"),
        ("batch", ("range", SCALED), "has a scale"),
        ("batch", ("parameters", "batch", "2*batch"), "no other formula"),
        ("svrg++", ("parameters", "growth", "3"), "double"),
    ],
)
def test_a_malformed_theorem_is_bad_input(name, change, reason):
    with pytest.raises(InputError, match=reason):
        lyapunov.verify(edited(name, change))


UPPER, LOWER = {"n": Extent(root=2), "kappa": Extent(per="n^(1/2)")}, {"kappa": Extent(), "n": Extent(per="kappa^2")}


def test_two_halves_cover_from_the_least_values_of_their_bases():
    halves = Range(UPPER | {"n": Extent(4, 2)}), Range(LOWER | {"kappa": Extent(3)})
    assert [(name, *extent[::2]) for name, extent in whole_range(halves).sizes.items()] == [
        ("kappa", 3, "1", 1),
        ("n", 4, "1", 1),
    ]


@pytest.mark.parametrize(
    "second",
    [
        Range(LOWER | {"n": Extent(per="kappa^3")}),
        Range(LOWER | {"n": Extent(2, per="kappa^2")}),
        Range(LOWER | {"n": Extent(per="kappa^2", most=9)}),
        Range(LOWER | {"kappa": Extent(most=9)}),
        Range(LOWER | {"batch": Extent()}),
        Range(LOWER, {"p": Free("1")}),
        Range(LOWER, noisy=True),
        Range(UPPER),
    ],
)
def test_halves_that_leave_a_gap_are_rejected(second):
    with pytest.raises(Rejected, match="the cases of the theorem"):
        whole_range([Range(UPPER), second])


def test_pieces_of_different_ratios_do_not_join():
    low = Range({"n": Extent(), "kappa": Extent(most=2)})
    with pytest.raises(Rejected, match="not shown to cover"):
        whole_range([low, Range({"n": Extent(), "kappa": Extent(2, per="n")})])
    assert whole_range([Range({"n": Extent(), "kappa": Extent(2)}), low]).sizes["kappa"] == Extent()


@pytest.mark.parametrize(
    ("kappa", "n", "gamma"), [(9, 10, Fraction(1, 45)), (10, 10, Fraction(1, 70)), (72, 9, Fraction(1, 504))]
)
def test_an_instance_takes_the_case_that_holds_its_constants(kappa, n, gamma):
    assert lyapunov.verify(edited("cases")).at(L=kappa, mu=1, n=n).guarantee["gamma"] == gamma


def test_cases_that_cover_less_say_so_and_refuse_the_rest(tmp_path, capsys):
    theorem = lyapunov.verify(edited("cases", ("cases", lambda cases: cases[:2])))
    assert theorem.range == ["L > 0", "n ≥ 1", "kappa ≥ n"]
    with pytest.raises(Rejected, match="for kappa ≥ n, and here kappa = 2"):
        theorem.at(L=2, mu=1, n=3)
    theorem.save(tmp_path / "two.json")
    assert main(["verify", str(tmp_path / "two.json")]) == 0
    assert "case 2 of 2: n ≥ 1 and kappa ≥ 2*n" in capsys.readouterr().out


def test_what_differs_between_cases_is_given_for_each():
    theorem = lyapunov.verify(edited("cases"))
    assert theorem.parameters["p"] == "1/n" and theorem.parameters["eta"].count("if ") == 3
    assert theorem.guarantee["cost"].startswith("max(21*n, ") and "upper" not in theorem.guarantee
    assert [part["case"] for part in theorem.potential] == [case.condition for case in theorem.cases]


def test_a_false_case_is_refuted_where_it_holds():
    found = lyapunov.falsify(edited("cases", ("cases", 1, "potential", 0, "rate", "1/2"))).counterexample
    constants = found.bound.claim.setting.constants
    assert constants["L"] / constants["mu"] >= 2 * constants["n"]
    assert lyapunov.falsify(json.loads(json.dumps(found.to_json()))).counterexample.sides == found.sides


def test_a_theorem_says_what_its_assumption_and_its_cost_leave_out():
    noisy, averaged = lyapunov.verify(edited("noise")), lyapunov.verify(edited("averaged"))
    assert {"v_A = 0", "v_B = 0"} < set(noisy.range) and "$v_B = 0$" in lyapunov.derive(noisy).markdown()
    assert "one epoch more" in averaged.cost and "one epoch more" in lyapunov.derive(averaged).markdown()


def test_doubling_epochs_take_no_more_gradients_than_the_theorem_says():
    theorem = lyapunov.verify(edited("svrg++"))
    assert theorem.cost.startswith("at most n·⌈log₂((126/13)·Δ/ε)⌉ + (252/13)·(Δ + LΘ)/ε")
    plan = lyapunov.certify(theorem, L=2, n=1000, eps=Fraction(1, 1000), delta0=1, Theta=5).plan
    assert plan["gradients"] <= 1000 * 14 + Fraction(252, 13) * 11 * 1000
