"""The search for theorems."""

import json

import literature
import pytest

import lyapunov
from lyapunov import InputError, Point, Probability, Ratio, Rejected, Step
from lyapunov.api.stored import stored_theorem
from lyapunov.cli import main
from lyapunov.cli.output import theorem_lines
from lyapunov.search.failures import Infeasible, SolverFailed
from lyapunov.search.theorems import proving
from lyapunov.search.theorems.sampling import RangeSampler


def at_least(theorem, *rates):
    scope, parts = theorem.cases[0].asserted.range, theorem.cases[0].asserted.parts
    return all(
        scope.region.is_nonnegative(part.rate - scope.parse(rate)) for part, rate in zip(parts, rates, strict=True)
    )


def costs_at_most(theorem, bound):
    scope = theorem.cases[0].asserted.range
    return scope.region.is_nonnegative(scope.parse(bound) - theorem.cases[0].cost_formula)


def test_the_stored_theorems_reach_the_known_rates():
    assert at_least(stored_theorem("l-svrg"), "mu/(6*L)", "p/2")
    assert at_least(stored_theorem("saga"), "mu/(3*L)", "1/(4*n)")
    assert costs_at_most(stored_theorem("vr-agda"), "12*n + 12*n^(2/3)*kappa^3")
    assert costs_at_most(stored_theorem("page-gda"), "12*n + 15*sqrt(n)*kappa^3")
    assert costs_at_most(stored_theorem("agda"), "3*kappa^3")


def test_gradient_descent_gets_its_tight_rate(tmp_path, capsys):
    assert main(["prove", "gd", "--pin", "eta=1/L", "--out", str(tmp_path / "gd.json"), "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out) == json.loads((tmp_path / "gd.json").read_text()) and "prove: " in printed.err
    assert at_least(lyapunov.verify(tmp_path / "gd.json"), "1 - (1 - mu/L)^2")


def test_a_false_rate_fails_at_a_named_point():
    with pytest.raises(Rejected, match=r"do not give this rate at kappa = \d"):
        lyapunov.prove("gd", eta="1/(2*L)", rate="mu/L", weight="|x-x*|^2=1")


@pytest.mark.parametrize("options", [{}, {"rate": "mu/L"}, {"rate": "mu/L", "weight": "|x-x*|^2=1"}])
def test_the_sampler_s_word_alone_names_no_point(options, monkeypatch):
    monkeypatch.setattr(RangeSampler, "holds", lambda *_: False)
    monkeypatch.setattr(proving, "with_no_margin", lambda *_: None)
    with pytest.raises(SolverFailed, match="nothing was learnt"):
        lyapunov.prove("gd", eta="1/L", **options)


@pytest.mark.parametrize(
    ("method", "options", "point"),
    [
        ("page", {"eta": "1/(4*L*sqrt(n))", "rate": "mu/L", "range": "n>=2"}, "kappa = 1, n = 2"),
        (literature.proxskip, {"eta": "1/L", "p": "sqrt(mu/L)", "rate": "2*mu/L", "range": "kappa>=3"}, "kappa = 3"),
        ("gd", {"eta": "3/L"}, "kappa = 1"),
        ("gd", {"eta": "1/L", "assume": "nonconvex", "rate": "L"}, "L = 1"),
    ],
)
def test_a_point_that_is_named_lies_in_the_range(method, options, point):
    with pytest.raises(Infeasible, match=rf"rate at {point}\. "):
        lyapunov.prove(method, **options)


def test_advice_narrows_the_range_that_was_asked_for():
    with pytest.raises(InputError, match='--range "kappa>=8"'):
        lyapunov.prove("gd", eta="1/(L - 5*mu)", range="kappa>=4")


@pytest.mark.parametrize("options", [{"weight": "|x-x*|^2=1"}, {}])
def test_a_rate_that_is_tight_on_the_whole_range_is_proved(options):
    theorem = lyapunov.prove("gd", eta="2/(L+mu)", rate="4*kappa/(kappa+1)^2", **options)
    assert theorem.at(L=3, mu=1).guarantee["gamma"] * 4 == 3


@pytest.mark.parametrize("eta", ["2/(L+mu)", "1/(L+mu)", "1/(L+2*mu)"])
def test_the_tight_rate_is_found_for_a_step_that_is_no_monomial(eta):
    certificate = lyapunov.prove("gd", eta=eta).at(L=7, mu=2)
    assert certificate.guarantee["factor"] == (1 - 2 * certificate.parameters["eta"]) ** 2


def test_a_refusal_says_what_to_try_and_that_leads_to_a_theorem():
    with pytest.raises(Rejected, match=r'as in --pin "eta=3/\(2\*L\)".*--range "kappa>=2".*such as \|x-x\*\|\^2, gap'):
        lyapunov.prove("gd", eta="3/L")
    assert at_least(lyapunov.prove("gd", eta="3/(2*L)"), "1/(2*kappa)")


def test_a_printed_potential_can_be_given_back_as_it_stands(tmp_path, capsys):
    (tmp_path / "own.py").write_text(
        "from lyapunov import *\n@method(V=Point(), gamma=Step())\ndef own(f, V, gamma):\n"
        "    return {'V': V - gamma * f.grad(V)}\n"
    )
    command = ["prove", f"{tmp_path / 'own.py'}:own", "--range", "gamma<=1/L"]
    assert main(command) == 0
    (line,) = (text for text in capsys.readouterr().out.splitlines() if text.startswith("  potential"))
    assert "V_hat" in line and main([*command, "--weight", line.removeprefix("  potential")]) == 0


def test_an_invalid_method_does_not_block_the_others_in_its_file(tmp_path):
    (tmp_path / "two.py").write_text(
        "from lyapunov import *\n@method(x=Point())\ndef bad(f, x, eta):\n    return {}\n"
        "@method(x=Point(), eta=Step())\ndef good(f, x, eta):\n    return {'x': x - eta * f.grad(x)}\n"
    )
    assert lyapunov.certify(f"{tmp_path / 'two.py'}:good", L=1, mu=0.5, eta=1).method == "good"
    with pytest.raises(InputError, match=r"two\.py, line 2: .*`eta` must be both"):
        lyapunov.prove(f"{tmp_path / 'two.py'}:bad")
    with pytest.raises(InputError, match="`eta` must be both"):
        lyapunov.method(x=Point())(lambda f, x, eta: {})


@pytest.mark.slow
def test_a_probability_that_is_not_pinned_gets_a_formula():
    assert costs_at_most(lyapunov.prove(literature.lazy_descent, eta="1/L"), "2*kappa")


@pytest.mark.long
def test_a_step_and_a_probability_are_found_together():
    assert costs_at_most(lyapunov.prove(literature.proxskip), "2*kappa")


def test_a_narrower_range_allows_more_and_covers_less():
    theorem = lyapunov.prove("gd", eta="1/(2*L)", range="kappa>=4", rate="9*mu/(10*L)", weight="|x-x*|^2=1")
    assert theorem.at(L=4, mu=1).guarantee["gamma"] * 40 == 9
    with pytest.raises(Rejected, match="kappa ≥ 4"):
        theorem.at(L=3, mu=1)


@pytest.mark.parametrize(
    ("method", "options", "reason"),
    [
        ("gd", {"eta": "1/6"}, "must scale as 1/L"),
        ("gd", {"eta": "1/(L - mu)"}, "narrow the range"),
        ("gd", {"eta": "-1/L"}, "positive"),
        ("gd", {"eta": "open('x')"}, "cannot read"),
        ("gd", {"eta": "1/(n*L)"}, "names `n`"),
        ("gd", {"eta": "eta/2"}, "refer to each other"),
        ("gd", {"etta": "1/L"}, "did you mean eta"),
        ("gd", {"L": 1}, "L"),
        ("gd", {"range": "kappa<=2"}, "--range takes"),
        ("gd", {"range": "n>=2"}, "no n to narrow"),
        ("gd", {"eta": "1/L", "weight": "gap(x)"}, "--weight takes"),
        ("gd", {"eta": "1/L", "weight": "speed=1"}, "not a term"),
        ("gd", {"rate": "mu/L"}, "pin every parameter"),
        ("l-svrg", {"eta": "1/L", "p": "2/n"}, "1 − p"),
        ("stochastic-agda", {"alpha": "1/L", "beta": "1/L", "rate": "min(mu/L, 1/2)"}, "where there is noise"),
        ("svrg++", {"eta": "1/(7*L)", "rate": "L"}, "epochs that average"),
        ("svrg++", {"growth": "3", "eta": "1/(7*L)"}, "double"),
        ("gd", {"eta": "min(1/L, 1e99*kappa^(-1/12)/L)"}, "too far out"),
        ("gd", {"eta": "min(1/L)"}, "two formulas or more"),
        ("gd", {"eta": "min(1/L, max(1/(2*L), mu/L^2))"}, "cannot hold another"),
        ("gd", {"eta": "min(1/(2*L), 1/(L + mu))"}, "a number times powers"),
        ("gd", {"eta": "min(1/(2*L), 3/(L*kappa^2))"}, "plain fraction"),
        ("l-svrg", {"eta": "min(1/(6*L), 1/(L*n), 1/(L*kappa))"}, "one ratio only"),
        ("l-svrg", {"range": "n>=kappa + 1"}, "a number times powers"),
    ],
)
def test_a_question_that_cannot_be_asked_is_bad_input(method, options, reason):
    with pytest.raises(InputError, match=reason):
        lyapunov.prove(method, **options)


@pytest.mark.slow
def test_steps_that_shrink_with_n_are_proved_without_convexity():
    theorem = lyapunov.prove("page", eta="1/(4*L*sqrt(n))")
    assert list(theorem.assumptions) == ["smooth", "pl", "nonconvex-components"]
    assert costs_at_most(theorem, "10*(n + sqrt(n)*kappa)")


@pytest.mark.long
@pytest.mark.parametrize(("name", "cost"), [("svrg", "10*n + 7*n^(2/3)*kappa"), ("page", "7*n + 5*sqrt(n)*kappa")])
def test_a_built_in_method_gets_a_theorem_with_no_pins(name, cost):
    assert costs_at_most(lyapunov.prove(name), cost)


@pytest.mark.long
def test_a_method_of_ones_own_gets_a_theorem():
    @lyapunov.method(x=Point(), w=Point(), eta=Step(), p=Probability())
    def fresh(f, x, w, eta, p):
        fi = f.sample()
        x = x - eta * (fi.grad(x) - fi.grad(w) + f.grad(w))
        return {"x": x, "w": x if f.coin(p) else w}

    theorem = lyapunov.prove(fresh, eta="1/(6*L)", p="1/n")
    assert costs_at_most(theorem, "30*(n + kappa)")
    assert lyapunov.certify(lyapunov.verify(theorem.to_json(), fresh), L=1, mu=0.1, n=100).method == "fresh"
    with pytest.raises(InputError, match="--method"):
        lyapunov.verify(theorem.to_json())


def test_with_noise_a_given_rate_gets_the_least_floor_and_a_false_one_is_refused():
    options = {"assume": "nonconvex,variance", "range": "eta<=1/L"}
    assert lyapunov.prove("sgd", rate="2/eta", **options).guarantee["noise"] == "L*sigma2*eta"
    with pytest.raises(Infeasible, match="this rate at eta = 1, L = 1"):
        lyapunov.prove("sgd", rate="1/(2*eta)", **options)


@pytest.mark.long
def test_an_epoch_whose_formula_is_not_whole_is_rounded_up():
    theorem = lyapunov.prove("svrg", eta="1/(4*L*n^(2/3))", N="n/4", assume="nonconvex")
    lengths = [lyapunov.verify(theorem.at(L=3, n=n).to_json()).parameters["N"] for n in (1, 5, 8, 1001)]
    assert lengths == [1, 2, 2, 251] and "rounded up" in lyapunov.derive(theorem).markdown()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("gd", {"eta": "1/(2*L)", "rate": "mu/L", "weight": "|x-x*|^2=1"}),
        ("gd", {"assume": "nonconvex", "eta": "1/L", "rate": "L", "weight": "gap(x)=1"}),
        (
            "saga",
            {"eta": "1/(3*L)", "ridge": 0, "rate": "mu/(4*L*n)", "weight": ["|x-x*|^2=1", "spread(table)=1/(100*L^2)"]},
        ),
        (
            "svrg",
            {
                "assume": "pl",
                "eta": "1/(4*L*n)",
                "rate": "mu/(4*L*n)",
                "weight": ["gap(x)=1", "|x_snap-x|^2=L*(n-k)/(1000*n^2)"],
            },
        ),
    ],
)
def test_a_potential_that_fails_is_shown_with_its_line_and_a_counterexample(method, options):
    with pytest.raises(lyapunov.Rejected, match=r"these weights do not give(.|\n)*left side") as refusal:
        lyapunov.prove(method, **options)
    assert [(line.name, line.status) for line in refusal.value.check.slips] == [("The potential falls", "refuted")]


def test_weights_are_rescaled_only_with_a_note():
    rescaled = lyapunov.prove("gd", assume="nonconvex", eta="1/L", rate="3*L", weight="gap(x)=1")
    assert f"went from 1 to {rescaled.potential[0]['weights']['gap(x)']}" in rescaled.notes[0]
    kept = lyapunov.prove("gd", eta="1/L", rate="mu/(2*L)", weight="gap(x)=2")
    assert (kept.notes, kept.potential[0]["weights"]) == ((), {"gap(x)": "2"})


def test_a_failed_write_is_reported_and_starts_no_second_search(tmp_path, monkeypatch):
    saved = []

    def fail(theorem, path):
        saved.append(theorem)
        raise InputError("the disk is full")

    monkeypatch.setattr(lyapunov.Theorem, "save", fail)
    with pytest.raises(InputError, match="disk is full"):
        lyapunov.prove("coordinate-descent", out=tmp_path / "theorem.json")
    assert len(saved) == 1


def test_a_term_of_your_own_that_the_proof_does_without_is_not_printed():
    terms = {"error": lambda f, x: (x - f.optimum) @ (x - f.optimum), "idle": lambda f, x: f.grad(x) @ f.grad(x)}

    @lyapunov.method(x=Point(), eta=Step(), potential=terms, quantity="distance")
    def descent(f, x, eta):
        return {"x": x - eta * f.grad(x)}

    theorem = lyapunov.prove(descent, eta="1/L")
    assert theorem.potential[0]["weights"]["idle"] == "0"
    assert "idle:" not in "\n".join(theorem_lines(theorem, "proved"))


@pytest.mark.slow
def test_a_range_that_begins_at_a_large_kappa_is_sampled_within_the_solver_s_precision():
    assert costs_at_most(lyapunov.prove("agda", range="kappa>=30"), "3*kappa^3")


@pytest.mark.slow
def test_a_plain_potential_gives_way_to_one_of_a_better_order():
    @lyapunov.method(x=Point(), before=Point(), eta=Step(), b=Ratio())
    def accelerated_sgd(f, x, before, eta, b):
        ahead = x + b * (x - before)
        return {"x": ahead - eta * f.sample().grad(ahead), "before": x}

    theorem = lyapunov.prove(accelerated_sgd, assume="variance", eta="1/L", b="(sqrt(kappa)-1)/(sqrt(kappa)+1)")
    assert at_least(theorem, "1/(4*sqrt(kappa))")


@pytest.mark.slow
def test_a_potential_that_gave_way_is_taken_up_again_if_no_other_has_a_theorem():
    assert lyapunov.prove(literature.sgd_with_momentum, assume="variance", b="9/10").guarantee["noise"]
