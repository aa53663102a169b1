"""A theorem at given constants is an ordinary certificate."""

import json
import random
from fractions import Fraction

import numpy as np
import pytest
from rounded_epochs import THEOREM, remembering

import lyapunov
import solvers
from lyapunov import InputError, Rejected
from lyapunov.api.stored import ENTRIES, path_of, stored_theorem
from lyapunov.checker.probing import fingerprint
from lyapunov.cli import main

# Those whose range and cost the two helpers below can read.
PLAIN = [name for name, entry in ENTRIES.items() if entry.method in ("gd", "l-svrg", "agda", "vr-agda", "page-gda")]
PLAIN += ["saga", "saga-composite", "saga-convex", "saga-convex-composite", "ogda", "sarah"]


def draw(theorem, rng):
    """Often on an edge of the range."""
    scope = theorem.cases[0].asserted.range
    numbers = {"L": Fraction(rng.randint(1, 9999), 10 ** rng.randint(0, 6))}
    sizes = {name: rng.choice([1, 2, round(10 ** rng.uniform(0, 3)), round(10 ** rng.uniform(0, 9))]) for name in "kn"}
    if "mu" in scope.symbols:
        numbers["mu"] = numbers["L"] / sizes["k"] * rng.choice([1, Fraction(rng.randint(500, 999), 1000)])
    if "n" in scope.symbols:
        numbers["n"] = sizes["n"]
    if "p" in scope.free:
        numbers["p"] = rng.choice([1, Fraction(1, sizes["n"]), Fraction(rng.randint(1, 1000), 1000)])
    if "ridge" in scope.free:
        numbers["ridge"] = numbers["mu"] * rng.choice([0, 1, Fraction(rng.randint(1, 99), 100)])
    return numbers


def stated_cost(theorem, numbers):
    scope = theorem.cases[0].asserted.range
    sizes = {"kappa": numbers["L"] / numbers.get("mu", 1), "n": numbers.get("n", 1)}
    point = {name: Fraction(float(sizes[name]) ** (-1 / root)) for name, (_, root, *_) in scope.sizes.items()}
    return theorem.cases[0].cost_formula.at({"L": numbers["L"], "p": numbers.get("p", 1), **point})


@pytest.mark.parametrize("count", [4, pytest.param(200, marks=pytest.mark.long)])
@pytest.mark.parametrize("name", PLAIN)
def test_instances_verify_and_cost_no_more_than_stated(name, count):
    theorem, rng = stored_theorem(name), random.Random(name)
    for _ in range(count):
        numbers = draw(theorem, rng)
        certificate = lyapunov.verify(json.loads(json.dumps(theorem.at(**numbers).to_json())))
        assert certificate.proof == "sdp" and certificate.constants.get("mu") == numbers.get("mu")
        if "mu" in numbers:
            assert certificate.guarantee["cost"] <= stated_cost(theorem, numbers) * 1.002


@pytest.mark.long
@pytest.mark.parametrize("name", PLAIN)
def test_instances_survive_the_falsifier(name):
    theorem, rng = stored_theorem(name), random.Random(name)
    for seed in range(2):
        assert lyapunov.falsify(theorem.at(**draw(theorem, rng)), seed=seed, cases=30).counterexample is None


def test_an_irrational_root_gives_whole_epochs_and_steps_just_below_the_formula():
    theorem = stored_theorem("vr-agda")
    at_cube, between = (theorem.at(L=1, mu="0.1", n=n).parameters for n in (1000, 1001))
    assert (at_cube["N"], between["N"]) == (1000, 1001)
    assert 1 - 1e-8 < between["beta"] / at_cube["beta"] * 1.001 ** (2 / 3) <= 1


def test_a_cost_that_is_too_low_in_one_corner_is_rejected():
    document = stored_theorem("gd").to_json()
    document["guarantee"]["cost"] += " - 1/(10^9*kappa)"
    with pytest.raises(Rejected, match="cost"):
        lyapunov.verify(document)


def test_other_words_are_not_repeated():
    document = stored_theorem("gd").to_json() | {"statement": "It converges in one step."}
    theorem = lyapunov.verify(document)
    assert theorem.notes and "one step" not in theorem.statement and not stored_theorem("gd").notes


@pytest.mark.parametrize(
    ("options", "error", "reason"),
    [
        ({"L": 1, "n": 5}, InputError, "needs --mu"),
        ({"L": 1, "mu": 2, "n": 5}, InputError, "cannot exceed"),
        ({"L": 1, "mu": 0.1, "n": 5, "eta": 1}, InputError, "--eta does not apply"),
        ({"L": 1, "mu": 0.1, "n": 5, "assume": "pl"}, InputError, "--assume does not apply"),
        ({"L": 1, "mu": 0.1, "n": 5, "ridge": 0.2}, Rejected, "ridge up to mu"),
    ],
)
def test_what_a_theorem_does_not_cover_is_refused(options, error, reason):
    with pytest.raises(error, match=reason):
        lyapunov.certify(path_of("saga"), **options)


def test_a_theorem_gives_steps_on_data():
    rng = np.random.default_rng(0)
    data = rng.normal(size=(40, 3)), rng.normal(size=40)
    ridge = lyapunov.certify(path_of("saga"), data, ridge=0.5, eps=1e-3)
    assert ridge.parameters["ridge"] == Fraction(1, 2) and ridge.data["rows"] == 40 and ridge.plan["steps"] > 0
    assert "composite" in lyapunov.certify(path_of("saga-composite"), data, l1=0.1).assumptions
    assert lyapunov.verify(lyapunov.certify(path_of("vr-agda"), data).to_json()).parameters["N"] == 40
    with pytest.raises(InputError, match="has an h"):
        lyapunov.certify(path_of("saga"), data, l1=0.1)


def test_the_commands_take_a_theorem(tmp_path, capsys):
    theorem, certificate = str(path_of("agda")), str(tmp_path / "certificate.json")
    assert main(["verify", theorem]) == 0 and "kappa^3" in capsys.readouterr().out
    assert main(["certify", theorem, "--L", "1", "--mu", "0.1", "--out", certificate]) == 0
    assert main(["verify", certificate]) == 0
    assert main(["certify", certificate, "--L", "1"]) == main(["recursion", theorem]) == 2


@pytest.mark.parametrize("name", ["l-svrg", "page-gda", "saga-convex-composite"])
def test_a_derivation_states_the_theorem_before_its_proof(name):
    text = lyapunov.derive(stored_theorem(name)).markdown()
    assert text.index("Theorem.") < text.index("Algorithm.") < text.index("Bernstein")
    assert r"\approx" not in text and "Theorem." in stored_theorem(name)._repr_markdown_()


def test_an_epoch_that_is_rounded_up_says_where_its_weights_start():
    theorem = lyapunov.verify(THEOREM, remembering)
    assert "k starts at N + 1 − ⌈N⌉" in theorem.statement and "⌈" not in stored_theorem("vr-agda").statement
    assert theorem.at(L=1, mu=1).checked.claim.weights()["|grad(x)|^2"] == Fraction(9, 10) / 4
    first = lyapunov.derive(theorem).markdown().partition("V_0 ")[2].partition("Each factor")[0]
    assert r"(N + 1 - \lceil N\rceil)" in first and r"\nabla f" in first


def test_a_step_called_gamma_is_not_printed_as_the_rate():
    @lyapunov.method(x=lyapunov.Point(), gamma=lyapunov.Step())
    def descent(f, x, gamma):
        return {"x": x - gamma * f.grad(x)}

    own = {"method": "descent", "update": fingerprint(descent), "parameters": {"gamma": "1/L"}}
    theorem = lyapunov.verify(stored_theorem("gd").to_json() | own, descent)
    for proved in theorem, theorem.at(L=2, mu=1):
        text = lyapunov.derive(proved).markdown().replace(" ", "").replace("&", "")
        assert r"\hat{\gamma}=" in text and r"x-\hat{\gamma}" in text and text.count(r"\gamma=") == 1


def test_a_theorem_refuses_a_constant_that_it_lacks_beside_data():
    with pytest.raises(InputError, match="--omega does not apply to this theorem"):
        lyapunov.certify(stored_theorem("gd"), problem="least-squares", omega=1)


def test_a_theorem_cannot_be_edited():
    theorem = stored_theorem("gd")
    before = theorem.to_json()
    for part in (theorem.parameters, theorem.guarantee, theorem.potential[0]):
        part.clear()
    with pytest.raises(AttributeError, match="cannot be edited"):
        theorem.notes = ("checked by hand",)
    assert theorem.to_json() == before


ROWS = np.random.default_rng(0).normal(size=(30, 2))
TABLE = ROWS, ROWS @ [1, -1] + np.random.default_rng(1).normal(size=30)


def test_a_theorem_with_noise_takes_that_of_the_data():
    instance = lyapunov.certify("atlas:sgd-noise-at-optimum", TABLE, eta="0.01")
    assert instance.constants["sigma2"] == lyapunov.certify("sgd", TABLE, eta="0.01").constants["sigma2"] > 0
    with pytest.raises(InputError, match="needs v_A, and a theorem has only sigma2"):
        lyapunov.certify("atlas:sgd-nonconvex", TABLE, eta="0.01")


@pytest.mark.slow
def test_a_theorem_that_is_pl_in_y_alone_has_an_instance_on_data():
    instance = lyapunov.certify(lyapunov.prove("gda", assume="pl-in-y"), TABLE)
    assert "pl-in-y" in instance.assumptions and "mu_g" not in instance.constants


def test_a_theorem_with_named_parts_takes_no_problem():
    part = solvers.DeclaredPart(value=lambda x: abs(x).sum(), prox=lambda v, step: v - v.clip(-step, step))
    with pytest.raises(InputError, match="takes their constants"):
        lyapunov.certify("atlas:douglas-rachford", solvers.DeclaredSum(start=np.ones(2), A=part, B=part))
