"""A printed cost counts the work that begins a run, and says how a game's gradients are counted."""

from fractions import Fraction

import pytest
from samples import saved_path

import lyapunov
from lyapunov.api.stored import path_of, stored_theorem
from lyapunov.cli import main

HALF = "one of the two blocks counts a half"


def printed(capsys, *arguments):
    assert main([str(argument) for argument in arguments]) == 0
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.slow
def test_page_on_a_nonconvex_function_pays_for_its_first_estimate(capsys):
    assert "cost at most n + (" in printed(capsys, "prove", "page", "--assume", "nonconvex")


def test_a_theorem_with_no_mu_bounds_the_gradients_of_its_plans():
    theorem = stored_theorem("saga-convex")
    assert theorem.cost.startswith(f"at most n + ({theorem.guarantee['cost']})·S/ε gradients")
    assert theorem.cost in theorem.to_json()["statement"]
    n, eps = 1000, 100
    plan = lyapunov.certify(theorem, L=1, n=n, eps=eps, Theta=1).plan
    growing = theorem.cases[0].cost_formula.at({"L": 1, "n": Fraction(1, n)}) / eps
    assert growing < plan["gradients"] <= n + growing + 1


@pytest.mark.parametrize(
    ("path", "first", "halves"),
    [
        (path_of("gd"), None, False),
        (path_of("saga"), "n", False),
        (path_of("page-gda"), "n", True),
        (saved_path("saga"), "{n}", False),
        (saved_path("l-svrg"), "{n}", False),
        (saved_path("agda"), None, True),
        (saved_path("vr-agda-recursion"), None, True),  # each epoch pays for its own snapshot
    ],
    ids=lambda value: getattr(value, "stem", None),
)
def test_a_cost_says_what_begins_a_run_and_what_counts_a_half(path, first, halves, capsys):
    text, found = printed(capsys, "verify", path), lyapunov.verify(path)
    if first:
        assert f"plus {first.format(**getattr(found, 'constants', {}))} to begin a run" in text
    for shown in (text, found._repr_markdown_()):
        assert ("to begin a run" in shown, HALF in shown) == (first is not None, halves)


def test_a_plan_with_no_cost_says_what_counts_a_half(capsys):
    assert HALF in printed(capsys, "verify", saved_path("stochastic-agda-diminishing"))


def test_a_ranking_of_games_says_what_counts_a_half(capsys):
    assert HALF in printed(capsys, "compare", "--L", 1, "--mu", 0.5, "--only", "--method", "agda")
