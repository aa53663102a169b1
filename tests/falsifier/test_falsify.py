"""The command and its function, on certificates, claimed factors, users' bounds and saved counterexamples."""

import json
import re
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lyapunov
from lyapunov import strategies
from lyapunov.checker.reading import FORMAT, read_claim
from lyapunov.cli import main
from lyapunov.falsifier.arithmetic.matrices import fractions
from lyapunov.falsifier.functions.quadratic import Quadratic

PLAIN = {"L": 1, "mu": "0.1"}
NOISY = {"L": 1, "mu": "0.5", "sigma2": 1, "alpha": "0.001", "beta": "0.02"}
VR_STEPS = PLAIN | {"n": 1000, "alpha": "0.000138", "beta": "0.0181", "N": 232}
QUESTIONS = {
    "vr-agda": ("vr-agda", VR_STEPS | {"lam": 1}),
    "recursion": ("vr-agda", {"L": 1, "mu": "0.5", "n": 100, "proof": "recursion"}),
    "svrg++": ("svrg++", {"L": 1, "n": 101, "eta": "0.26"}),
    "svrg++ by hand": ("svrg++", {"L": 1, "n": 100, "eta": "1/7", "proof": "recursion"}),
    "svrg": ("svrg", PLAIN | {"n": 50, "eta": "0.01", "N": 20}),
    "l-svrg": ("l-svrg", PLAIN | {"n": 10, "eta": "1/6", "p": "0.1", "batch": 3}),
    "saga": ("saga", PLAIN | {"n": 11, "eta": "0.25"}),
    "heavy-ball": ("heavy-ball", PLAIN | {"eta": 1, "momentum": "0.5"}),
    "floor": ("stochastic-agda", NOISY),
    "diminishing": ("stochastic-agda", NOISY | {"variant": "diminishing"}),
}
GD = ["gd", "--L", "1", "--mu", "0.1", "--eta", "1"]
OWN_METHOD = """
import lyapunov

@lyapunov.method(x=lyapunov.Point(), eta=lyapunov.Step())
def twice(f, x, eta):
    x = x - eta * f.grad(x)
    return {"x": x - eta * f.grad(x)}
"""


@cache
def certified(name):
    method, options = QUESTIONS[name]
    return lyapunov.certify(method, **options)


def scaled(name, field, by):
    document = certified(name).to_json()
    document["guarantee"][field] = str(Fraction(document["guarantee"][field]) * Fraction(by))
    return document


def run(capsys, *arguments):
    status = main(["falsify", *map(str, arguments)])
    return status, "".join(capsys.readouterr())


@pytest.mark.slow
@pytest.mark.parametrize("name", QUESTIONS)
def test_an_honest_certificate_stands(name):
    finding = lyapunov.falsify(certified(name), cases=24)
    assert (finding.status, finding.cases) == ("not refuted", 24)
    assert 0 < finding.worst_ratio <= 1


@pytest.mark.parametrize(
    ("name", "field", "by", "statement"),
    [
        ("vr-agda", "gamma", "1.05", "(1 − γ)^N"),
        ("vr-agda", "factor", "0.5", "factor·V over one restart"),
        ("vr-agda", "lower", "1.01", "lower"),
        ("recursion", "gamma", 1000, "1/(NTγ)"),
        ("svrg++", "factor", "0.99", "m steps"),
        ("svrg", "gamma", 3, "one epoch"),
        ("l-svrg", "factor", "0.99", "factor"),
        ("saga", "gamma", "1.05", "one step"),
        ("heavy-ball", "gamma", "1.05", "one step"),
        ("floor", "noise", "0.01", "noise/γ"),
        ("diminishing", "gamma", 20, "t_k"),
    ],
)
def test_an_overstated_certificate_is_refuted_and_the_counterexample_replays(name, field, by, statement, tmp_path):
    finding = lyapunov.falsify(scaled(name, field, by), cases=30, out=tmp_path / "found.json")
    assert statement in finding.counterexample.statement
    assert (
        sum(finding.counterexample.case.function.counts) == QUESTIONS[name][1].get("n", 0)
        or "n" not in QUESTIONS[name][1]
    )
    assert lyapunov.falsify(tmp_path / "found.json").counterexample.sides == finding.counterexample.sides


def test_a_true_claim_with_a_broken_proof_is_not_refuted():
    document = certified("saga").to_json() | {"multipliers": {}}
    with pytest.raises(lyapunov.Rejected):
        lyapunov.verify(document)
    assert lyapunov.falsify(document, cases=10).status == "not refuted"


def test_steps_that_diverge_over_a_long_restart_are_refuted():
    document = certified("recursion").to_json()
    document["parameters"] |= {"beta": "3", "N": 10**6, "T": 10**6}
    assert re.search(r"left side   ≈ [\d.]+e\+\d{9}", str(lyapunov.falsify(document)))


@given(st.data(), st.sampled_from([0, 1, 57, 100, 230, 231]))
def test_each_step_of_a_searched_epoch_holds_from_any_state(data, k):
    claim = read_claim(certified("vr-agda").to_json())
    f = data.draw(strategies.functions("two-sided-pl", "nonconvex-components", **claim.setting.constants))
    state = data.draw(strategies.states("vr-agda", f, claim.parameters))

    def potential(step, at):
        return sum(weight * claim.terms[name](f, at) for name, weight in claim.weights(step).items())

    after = sum(p * potential(k + 1, at) for p, at in strategies.outcomes("vr-agda", f, claim.parameters, state))
    assert after <= (1 - claim.bounds["gamma"]) * potential(k, state)


@pytest.mark.parametrize(("claim", "status", "verdict"), [("0.82", 0, "proved"), ("0.809", 1, "refuted")])
def test_a_claim_on_either_side_of_a_tight_rate(capsys, tmp_path, claim, status, verdict):
    found, text = run(capsys, *GD, "--claim", claim, "--json", "--out", tmp_path / "out.json")
    assert (found, json.loads(text)["status"]) == (status, verdict)
    assert main(["verify" if verdict == "proved" else "falsify", str(tmp_path / "out.json")]) == status


def test_a_claim_between_the_proof_and_the_worst_quadratic_is_undecided(capsys):
    status, text = run(capsys, "heavy-ball", *GD[1:], "--momentum", "0.5", "--claim", "0.6", "--cases", 9, "--json")
    document = json.loads(text)
    assert (status, document["status"], document["counterexample"]) == (1, "undecided", None)
    assert float(document["worst_attained"]) == pytest.approx(0.5)
    assert float(document["best_proved"]) == pytest.approx(0.6673, abs=1e-3)


@pytest.mark.parametrize(
    ("method", "steps", "claim", "status", "diverges"),
    [
        ("gd", {"eta": "1.999"}, 1, "proved", False),
        ("gd", {"eta": "1.999"}, "0.9", "refuted", False),
        ("gd", {"eta": 2}, 1, "undecided", False),
        ("gd", {"eta": "2.000001"}, 1, "refuted", True),
        ("saga", {"eta": "1.5", "n": 100}, 1, "refuted", True),
        ("svrg++", {"eta": 2, "n": 10}, "0.5", "undecided", False),
        ("svrg++", {"eta": "2.01", "n": 10}, "0.5", "refuted", True),
    ],
)
def test_only_an_error_that_grows_is_called_divergence(tmp_path, method, steps, claim, status, diverges):
    found = lyapunov.falsify(method, claim=claim, cases=12, out=tmp_path / "saved.json", **PLAIN, **steps)
    assert (found.status, "The method diverges" in str(found)) == (status, diverges)
    assert "9" * 90 not in str(found)
    if status == "refuted":
        assert lyapunov.falsify(tmp_path / "saved.json").status == "refuted"


def test_the_long_run_of_saga_is_as_slow_as_its_table_and_no_slower_than_its_certificate():
    question = PLAIN | {"n": 100, "eta": "0.3", "cases": 20}
    slow = lyapunov.falsify("saga", claim="0.9905", **question).counterexample.sides.smaller
    assert 1 - Fraction(1, 100) < slow < lyapunov.falsify("saga", claim=1, **question).best_proved


def test_equal_components_are_listed_once():
    f = Quadratic((1, 2), 1, fractions([0]), fractions([[[1]], [[1]]]), fractions([[0], [0]]))
    assert f.lines() == ["f = (1/2)·x²"]


def test_a_pinned_potential_is_refuted_where_the_long_run_is_not():
    steps = {"L": 1, "mu": "0.5", "alpha": "0.05", "beta": 1, "claim": "0.99", "cases": 60}
    assert lyapunov.falsify("agda", **steps).status == "proved"
    assert "E V⁺ ≤ claim·V" in lyapunov.falsify("agda", lam="0.0001", **steps).counterexample.statement


def test_the_noise_floor_does_not_refute_the_factor_above_it():
    assert (
        lyapunov.falsify("stochastic-agda", claim="0.99", **NOISY).counterexample.bound.claim.setting.constants[
            "sigma2"
        ]
        == 0
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("period", "true", "false"),
    [({}, "0.994", "0.993"), ({"per": "step"}, "0.99998", "0.99997"), ({"T": 500}, "0.33", "0.25")],
)
def test_a_claim_is_about_the_period_given(period, true, false):
    assert lyapunov.falsify("vr-agda", claim=true, lam=1, **VR_STEPS, **period).status == "proved"
    assert lyapunov.falsify("vr-agda", claim=false, lam=1, **VR_STEPS, **period).status == "refuted"


def test_a_claim_on_data_is_proved_for_the_class_that_is_searched():
    data = [[1, 0], [0, 2], [1, 1], [2, -1]], [1, 2, 2, 0]
    steps = {"eta": "0.02", "N": 10, "claim": "0.999"}
    assert lyapunov.falsify("svrg", data, **steps).certificate.proof == "sdp"
    with pytest.raises(lyapunov.InputError, match="takes no spectral proof"):
        lyapunov.falsify("svrg", data, proof="spectral", **steps)


def test_a_users_method_is_refuted_and_must_be_supplied_again(capsys, tmp_path):
    (tmp_path / "own.py").write_text(OWN_METHOD)
    own, saved = f"{tmp_path}/own.py:twice", tmp_path / "found.json"
    assert run(capsys, own, *GD[1:], "--claim", "0.65", "--out", saved)[0] == 1
    assert run(capsys, saved) == (
        2,
        "error: the counterexample is for a user's method; supply the same one with --method FILE.py:NAME\n",
    )
    status, text = run(capsys, saved, "--method", own)
    assert status == 1 and "≈ 0.6561" in text


def descent(f, x, eta, L):
    g = f.grad(x)
    return f.gap(x - eta * g), f.gap(x) - eta * (g @ g) / 2


def test_a_users_bound_is_shrunk_saved_and_replayed(tmp_path):
    assert lyapunov.falsify(descent, assume="convex", L=1, eta=(0, 1), cases=60).status == "not refuted"
    finding = lyapunov.falsify(descent, assume="convex", L=1, eta=(0, "1.01"), out=tmp_path / "found.json")
    assert "f = (1/2)·x²" in str(finding) and "eta=101/100" in str(finding)
    assert lyapunov.falsify(tmp_path / "found.json", bound=descent).status == "refuted"


def test_a_bound_that_works_in_place_does_not_move_the_point():
    def in_place(f, x):
        before = f.gap(x)
        x -= f.grad(x)
        return before, f.gap(x)

    found = lyapunov.falsify(in_place, assume="strongly-convex", L=1, mu=1, cases=1).counterexample
    assert abs(found.case.point["x"]) == 1


def doubling(f, x):
    return 4 * f.gap(x), f.gap(2 * x - f.optimum)


def doubling_in_y(f, y):
    x, best = f.optimum
    return 4 * f.dual_gap(x, y), f.dual_gap(x, 2 * y - best)


@pytest.mark.parametrize(
    ("bound", "options", "formula"),
    [(doubling, {"assume": "convex"}, "φ(u)"), (doubling_in_y, {"assume": "two-sided-pl", "mu": "1/500"}, "sin²")],
)
def test_a_bound_that_only_quadratics_meet_is_refuted_by_another_family(bound, options, formula, tmp_path):
    assert formula in str(lyapunov.falsify(bound, L=1, out=tmp_path / "found.json", **options))
    assert lyapunov.falsify(tmp_path / "found.json", bound=bound).status == "refuted"


@pytest.mark.parametrize(
    ("bound", "options", "message"),
    [
        (lambda f, x: (0.5 * f.gap(x), f.gap(x)), {}, "exact number"),
        (lambda f, x: f.gap(x) >= 0, {}, "two sides"),
        (lambda f, fi, x: (0, f.gap(x)), {}, "assume something of the components"),
        (descent, {}, "give the argument eta a range"),
        (descent, {"eta": (0, 1), "rho": (0, 1)}, "rho has a value or a range"),
        (lambda f, x: (0, 1 / (0 * f.gap(x))), {"cases": 2}, "no function of this class"),
    ],
)
def test_a_bound_that_cannot_be_tested_is_refused(bound, options, message):
    with pytest.raises(lyapunov.InputError, match=message):
        lyapunov.falsify(bound, assume="convex", L=1, **options)


@pytest.fixture(scope="module")
def saved():
    return json.dumps(lyapunov.falsify("svrg++", misprint="convex-mean").counterexample.to_json())


@pytest.mark.parametrize(
    ("path", "value", "status", "message"),
    [
        (["sides"], {"true": "0", "claimed": "1"}, 1, "refuted: by the saved"),
        (["point", "x_snap"], ["0"], 0, "The claim holds"),
        (["function", "hessians"], [[["2"]], [["-2"]]], 2, "fails nonconvex-components"),
        (["function", "hessians"], [["1"], ["-1"]], 2, "must have the shape"),
        (["function", "counts"], [1] * 99, 2, "1 to 4 distinct components"),
        (["function", "family"], "cubic", 2, "must be one of"),
        (["numbers", "eta"], "1", 2, "the condition"),
        (["numbers", "m"], 0, 2, "whole number"),
        (["numbers", "share"], "2", 2, "must be L, eta, m"),
        (["point"], {"x": ["1"]}, 2, "the point must give"),
        (["against"], None, 2, "malformed"),
        (["refutes"], "worded in another way", 1, "refuted: by the saved"),
        (["inequality"], 1, 2, "no such inequality"),
        (["format"], FORMAT + 1, 2, "upgrade"),
    ],
)
def test_a_saved_counterexample_is_rechecked_and_never_believed(capsys, tmp_path, saved, path, value, status, message):
    document = part = json.loads(saved)
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    (tmp_path / "edited.json").write_text(json.dumps(document))
    found, text = run(capsys, tmp_path / "edited.json")
    assert found == status and message in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gd", "give --misprint NAME or --claim FACTOR"),
        ("gdd --misprint d-term", "unknown method"),
        ("gd --misprint d-term", "has no hand proof"),
        ("vr-agda --misprint typo", "choose from phi1-factor"),
        ("vr-agda --misprint d-term --mu 0.1", "--mu does not apply"),
        ("vr-agda --misprint d-term --cases 0", "--cases"),
        ("vr-agda --L 1 --mu 0.1 --n 9 --claim 0.5", "give --alpha, --beta, --N"),
        ("vr-agda --L 1 --mu 0.1 --n 9 --alpha 1e-4 --beta 0.01 --N 9 --claim 0.5 --per restart", "give --T"),
        ("gd --L 1 --mu 0.1 --eta 1 --claim 0.5 --per epoch", "--per must be step"),
        ("gd --L 1 --mu 0.1 --eta 1 --claim 2", "between 0 and 1"),
        ("missing.json", "cannot read"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, message):
    status, text = run(capsys, *arguments.split())
    assert status == 2 and message in text and text.count("\n") == 1


def test_finding_nothing_is_worded_as_evidence_and_saves_nothing(capsys, tmp_path):
    certified("heavy-ball").save(tmp_path / "certificate.json")
    status, text = run(capsys, tmp_path / "certificate.json", "--cases", 10, "--out", tmp_path / "found.json")
    assert status == 0 and "8 cases tried" in text and "worst ratio" in text and "proves nothing" in text
    assert not (tmp_path / "found.json").exists()
