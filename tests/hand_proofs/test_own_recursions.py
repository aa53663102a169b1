"""A user's backward recursion, through every command."""

import json
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hand_proofs.papers import L_SVRG, PAGE, REDDI, nonconvex_svrg, planted

import lyapunov
from lyapunov import Epochs, GrowingEpochs, InputError, Point, Recursion, Rejected, Snapshot, Step
from lyapunov.checker.reading import FORMAT
from lyapunov.classes.catalogue import CONSTANTS
from lyapunov.cli import main
from lyapunov.documents.derivation import notation

PAPERS = Path(__file__).with_name("papers.py")
SAVED = Path(__file__).parents[1] / "fixtures" / "format-4" / "own-recursion.json"
SHORT = {**REDDI.formulas, "c_k": "c*(1 + eta*beta + 2*eta^2*L^2)"}


@pytest.mark.slow
@pytest.mark.parametrize(("L", "n"), [(1, 10**3), (7, 10**9)])
def test_the_steps_of_nonconvex_svrg_are_of_the_papers_order(L, n):
    certificate = lyapunov.certify(REDDI, L=L, n=n)
    assert 1 < certificate.parameters["eta"] * L * n ** (2 / 3) < 1.5
    assert "a searched proof has" in certificate.notes[0] and "The ratio is 1.6" in certificate.notes[0]
    assert lyapunov.verify(certificate.to_json()).guarantee == certificate.guarantee


def test_its_certificate_needs_no_python_and_a_better_constant_is_rejected():
    document = json.loads(SAVED.read_bytes())
    assert lyapunov.verify(SAVED).to_json() == document | {"format": FORMAT}
    assert lyapunov.falsify(SAVED, cases=20).status == "not refuted"
    document["guarantee"]["constant"] = str(Fraction(document["guarantee"]["constant"]) * Fraction(999, 1000))
    with pytest.raises(Rejected, match="start"):
        lyapunov.verify(document)


def test_its_formulas_and_their_values_are_printed(capsys):
    assert main(["recursion", f"{PAPERS}:REDDI"]) == 0
    assert "From c_N = 0" in (shown := capsys.readouterr().out) and "c_k = L³·η² + c·(1 + β·η + 2·L²·η²)" in shown
    rows, eta = lyapunov.recursion(SAVED), lyapunov.verify(SAVED).parameters["eta"]
    assert [row["c_k"] for row in rows[-2:]] == pytest.approx([eta**2, 0])


def test_it_is_derived_in_symbols_and_at_a_certificates_numbers():
    symbolic, at_a_point = (lyapunov.derive(source).markdown() for source in (REDDI, SAVED))
    assert r"\frac{1}{\gamma K}\,\Delta(x_{0})" in symbolic.replace("K \\gamma", "\\gamma K")
    assert all("backward recursion" in text and "component-interpolation" in text for text in (symbolic, at_a_point))
    assert "corner of that box" in at_a_point


@pytest.mark.slow
def test_a_run_follows_it():
    X = np.random.default_rng(0).normal(size=(60, 3))
    result = lyapunov.run(REDDI, (X, X @ [1, 2, 3]), seeds=2, budget=100)
    assert (result.verdict, result.certificate.proof) == ("holds", "recursion")


@pytest.mark.slow
@pytest.mark.parametrize(("recursion", "constants"), [(L_SVRG, {"mu": 0.01}), (PAGE, {})])
def test_a_potential_with_no_recursion_and_no_lines_is_tuned_too(recursion, constants):
    certificate = lyapunov.certify(recursion, L=1, n=1000, **constants)
    assert certificate.proof == "recursion" and 1e-3 < certificate.parameters["p"] < 1e-2
    assert lyapunov.falsify(certificate, cases=30).status == "not refuted"


@pytest.mark.slow
def test_a_restart_of_your_own_method_under_pl():
    @lyapunov.method(loop=Epochs(restart=True), x=Point(), x_snap=Snapshot("x"), eta=Step())
    def restarted(f, x, x_snap, eta):
        fi = f.sample()
        return {"x": x - eta * (fi.grad(x) - fi.grad(x_snap) + f.grad(x_snap))}

    recursion = replace(REDDI, method=restarted, assume=["pl", "nonconvex-components"], rate="2*mu*gain")
    certificate = lyapunov.certify(recursion, L=1, mu=0.01, n=1000, N=100)
    assert certificate.guarantee["variant"] == "restart"
    assert lyapunov.falsify(certificate, cases=30).status == "not refuted"
    assert r"\gamma V" in lyapunov.derive(certificate).markdown()
    assert lyapunov.run(recursion, seeds=2, budget=20, N=50).certificate.proof == "recursion"


def test_a_slip_in_a_formula_is_found_in_the_line_that_the_recursion_adds():
    wrong = replace(REDDI, formulas=SHORT)
    result = lyapunov.check(wrong, L=1)
    assert [(line.name, line.status) for line in result.slips] == [("The potential falls", "refuted")]
    assert "‖x − x̃‖² is short" in result.slips[0].mends[0]
    assert lyapunov.falsify(result.counterexample.to_json(), bound=wrong).status == "refuted"
    with pytest.raises(Rejected, match="'The potential falls' of the proof is not proved"):
        lyapunov.certify(wrong, L=1, n=100)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("c_k", "mend"),
    [("c*(1 + eta*beta + 2*eta^2*L^2) + eta^2*L^2", "L²·η²·(L − 1)"), ("c*(1 + 2*eta^2*L^2) + eta^2*L^3", "β·c·η")],
)
def test_a_slip_in_a_formula_is_found_over_every_L(c_k, mend):
    (slip,) = lyapunov.check(replace(REDDI, formulas={**REDDI.formulas, "c_k": c_k})).slips
    assert slip.status == "refuted" and mend in slip.mends[0]


def test_a_given_parameter_has_its_default_and_is_printed():
    potential, rates = {"|x-x*|^2": 1, "spread(table)": "4*eta^2*n"}, ["eta*mu", "1/(2*n)"]
    assume = ["strongly-convex", "convex-components"]
    saga = Recursion("saga", assume=assume, quantity="distance", potential=potential, rate=rates, where="6*eta*L <= 1")
    assert (result := lyapunov.check(saga)) and "ridge = 0" in result.proofs[0].range
    assert r"\mathrm{ridge} = 0" in lyapunov.derive(saga).markdown()
    assert "spread(table) has the weight 4*eta^2*n" in lyapunov.recursion(saga).remarks[0]


def test_a_methods_own_terms_may_have_any_names():
    def error(f, x):
        return (x - f.optimum) @ (x - f.optimum)

    @lyapunov.method(x=Point(), eta=Step(), potential={"error": error}, quantity="distance")
    def descent(f, x, eta):
        return {"x": x - eta * f.grad(x)}

    assert lyapunov.check(replace(GD, method=descent, potential={"error": 1}, quantity=None))


def test_a_slip_in_a_line_stops_a_derivation():
    with pytest.raises(Rejected, match="'lemma' of the proof is not proved"):
        lyapunov.derive(replace(REDDI, proof=planted(nonconvex_svrg, "gain")))


def test_a_name_of_the_documents_gets_a_hat():
    formulas = {"c_k": REDDI.formulas["c_k"], "gamma": REDDI.formulas["gain"]}
    text = lyapunov.derive(replace(REDDI, formulas=formulas, rate="gamma")).markdown()
    assert r"\gamma \le \hat{\gamma}" in text and "own gamma is written" in text


GD = Recursion(
    "gd", assume="strongly-convex", potential={"gap(x)": 1}, rate="mu*eta", where="eta <= 1/L", quantity="gap"
)


def test_a_side_condition_on_the_constants_alone_is_printed():
    text = lyapunov.derive(replace(GD, where=["eta <= 1/L", "L - 4*mu >= 0"])).markdown()
    assert r"0 \le L - 4 \mu" in text


@pytest.mark.parametrize(("name", "written"), [("m", "m"), ("k_1", "k_{1}"), ("x", r"\hat{x}"), ("t", r"\hat{t}")])
def test_a_formula_keeps_its_own_symbol(name, written):
    assert rf"\gamma \le {written}" in lyapunov.derive(replace(GD, formulas={name: "mu*eta"}, rate=name)).markdown()


@pytest.mark.parametrize("other", ["gamma_bar", "gamma_hat"])
def test_no_two_names_get_one_symbol(other):
    recursion = replace(GD, formulas={"gamma": "mu*eta", other: "3*gamma"}, rate=f"{other}/3")
    text = lyapunov.derive(recursion).markdown()
    assert r"\gamma = 3" not in text and r"\hat{\gamma} = 3 \hat{\gamma}" not in text
    assert r"\gamma \le \frac{" in text


def test_a_certificates_own_parameter_gets_its_hat_in_the_theorem():
    document = json.loads(SAVED.read_text().replace("beta", "K"))
    assert r"\hat{K} = " in lyapunov.derive(document).markdown().partition("From any start")[0]


def test_a_name_that_has_a_meaning_abbreviates_nothing():
    def proof(f, x, let):
        slope, twice = let("V", f.grad(x)), let("u", 2 * f.grad(x))
        yield "square", slope @ slope, twice @ twice

    text = lyapunov.derive(replace(GD, proof=proof)).markdown()
    assert r"u = 2" in text and r"V = \nabla" not in text


def test_a_weight_that_goes_through_a_formula_is_printed_at_its_own_step():
    formulas = {"w": "L*c", "c_k": "c*(1 + eta*beta + 2*eta^2*L^2) + eta^2*L^2"}
    potential, rate = {"gap(x)": 1, "|x_snap-x|^2": "w"}, "eta - w*eta/beta - eta^2*L - 2*w*eta^2"
    text = lyapunov.derive(replace(REDDI, potential=potential, formulas=formulas, rate=rate)).markdown()
    assert r"R_{k} = \Delta(x) + L c_{k}" in text


def test_a_weight_called_lam_is_counted_once():
    certificate = lyapunov.certify(replace(GD, potential={"gap(x)": "lam"}), L=1, mu=0.1, pin={"lam": 4})
    assert certificate.guarantee["lower"] == 4 <= certificate.guarantee["upper"] < 4.01
    assert lyapunov.falsify(certificate, cases=20).status == "not refuted"


def test_what_a_file_says_of_its_rates_and_no_check_reads_is_only_a_definition():
    document = json.loads(SAVED.with_name("own-restart.json").read_bytes())
    document["recursion"]["rates"] = ["alpha"]
    assert r"Here $m_k = \alpha$" in lyapunov.derive(document).markdown()
    document["recursion"]["formulas"]["big"] = "10^200*10^200"
    with pytest.raises(InputError, match="big is too large"):
        lyapunov.recursion(document)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"formulas": {"c_k": "c + gain", "gain": "eta"}}, "must come before it"),
        ({"formulas": {"eta": "1"}}, "no formula or weight can be called"),
        ({"formulas": {"c_k": "c +"}}, "cannot read the formula"),
        ({"potential": {"gap(x)": 1, "|x-z|^2": "c"}}, "not a term"),
        ({"potential": {"gap(x)": 1, "|x_snap-x|^2": "c_k"}}, "write c for"),
        ({"potential": {"gap(x)": "1 + c"}}, "must vanish"),
        ({"potential": {}}, "dicts"),
        ({"ties": None}, "dicts"),
        ({"assume": None}, "names of assumptions"),
        ({"assume": [1]}, "names of assumptions"),
        ({"potential": {"gap(x)": "k + 1", "|x_snap-x|^2": "c"}}, "cannot name the step k"),
        ({"potential": {"gap(x)": 1, "|x_snap-x|^2": "1/c"}}, "divides by zero, or by a weight"),
        ({"rate": "gain/(c*L)"}, "divides by zero, or by a weight"),
        ({"where": "c > 0"}, "0 < c is asked of every step"),
        ({"where": "c*eta > 0"}, "is asked of every step"),
        ({"where": "c >= 1/10"}, "is asked of every step"),
        ({"rate": "gian"}, "nothing uses the formula gain"),
        ({"rate": "gain*η/eta"}, "printed alike"),
        ({"rate": []}, "needs a rate"),
        ({"method": "sgvr"}, "unknown method"),
        ({"method": "gd", "assume": "nonconvex"}, "needs epochs"),
        ({"method": "svrg-averaged", "assume": "strongly-convex"}, "can still take its lines"),
    ],
)
def test_bad_recursions_are_named(changes, cause):
    with pytest.raises(InputError, match=cause):
        lyapunov.check(Recursion(**{name: getattr(REDDI, name) for name in REDDI.__dataclass_fields__} | changes))


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"assume": ["convex", "composite"]}, "needs the assumption|no h"), ({"quantity": "gap"}, "only the variant")],
)
def test_a_recursion_is_not_used_for_another_claim(options, cause):
    with pytest.raises(InputError, match=cause):
        lyapunov.certify(REDDI, L=1, n=100, **options)


def test_other_commands_ask_for_its_method():
    with pytest.raises(InputError, match="give its method"):
        lyapunov.prove(REDDI)


@lyapunov.method(loop=GrowingEpochs(), x=Point(), x_snap=Snapshot("x"), eta=Step())
def never_moves(f, x, x_snap, eta):
    return {"x": x_snap}


@lyapunov.method(x=Point(), eta=Step())
def drops_the_prox(f, x, eta):
    return {"x": x - eta * f.grad(x) if 2 * eta > 1 else f.prox(x - eta * f.grad(x), eta)}


# The lines of each are true, and do not add up to its guarantee.
MEANINGLESS = {
    "must be gap": Recursion(
        never_moves, assume="convex", potential={"gap(x)": "L"}, rate="3*L", where="L <= 1/10", quantity="gradient"
    ),
    "uniform draws": Recursion(
        "saga",
        assume="strongly-convex-components, importance",
        potential={"|x-x*|^2": 1, "spread(table)": "4*n*eta^2"},
        rate=["eta*mu", "1/(2*n)"],
        where="eta <= 1/(6*L)",
        quantity="distance",
    ),
}


@pytest.mark.parametrize("command", [lyapunov.check, lyapunov.derive])
@pytest.mark.parametrize("cause", MEANINGLESS)
def test_a_recursion_is_refused_where_a_certificate_would_be(command, cause):
    with pytest.raises(InputError, match=cause):
        command(MEANINGLESS[cause])


def test_it_is_the_branch_that_the_proof_takes_which_must_fit():
    potential, assume = {"|x-x*|^2": 1}, "strongly-convex, composite"
    recursion = Recursion(drops_the_prox, assume=assume, potential=potential, rate="eta*mu", quantity="distance")
    with pytest.raises(InputError, match=r"never calls f\.prox"):
        lyapunov.check(recursion, eta=1, L=1, mu="1/10")


def test_a_recursion_for_an_invalid_method_gives_that_methods_error(tmp_path):
    source = "from lyapunov import *\nm = method(x=Point(), eta=Step())(lambda f, x: {})\n"
    (tmp_path / "a.py").write_text(source + "r = Recursion(m, assume='pl', potential={'gap(x)': 1}, rate='mu/L')")
    with pytest.raises(InputError, match=r"line 2.*eta"):
        lyapunov.check(f"{tmp_path / 'a.py'}:r")


@pytest.mark.parametrize("ties", [{"beta": "1 + 100*c"}, {"beta": "-1/eta"}, {"beta": "1/c"}, {"c": "1/eta"}])
def test_a_tie_is_a_positive_constant(ties):
    assert replace(REDDI, ties={"beta": "1/eta"}).ties
    with pytest.raises(InputError, match="the tie of"):
        replace(REDDI, ties=ties)


def test_a_parameter_cannot_pass_for_a_constant_of_the_problem():
    told = lyapunov.method(x=Point(), strong_growth=Step())(lambda f, x, strong_growth: {})
    with pytest.raises(InputError, match="strong_growth is a constant of the problem"):
        Recursion(told, assume="nonconvex, strong-growth", potential={"gap(x)": 1}, rate="1/L")


@lyapunov.method(loop=GrowingEpochs(), x=Point(), x_snap=Snapshot("x"), eta=Step())
def growing_descent(f, x, x_snap, eta):
    return {"x": x - eta * f.grad(x)}


def test_a_formula_does_not_cancel_against_the_length_of_the_first_epoch():
    own = {"formulas": {"m0": "1/(2*eta)"}, "potential": {"|x-x*|^2": "m0"}}
    text = lyapunov.derive(
        Recursion(growing_descent, assume="convex", rate="1/2", where="eta <= 1/L", **own)
    ).markdown()
    assert r"\hat{m" in text.partition("**Assumptions")[0]


def test_a_users_name_is_kept_apart_from_every_symbol_that_a_derivation_makes():
    sources = (Path(notation.__file__).parent).rglob("*.py")
    made = {name for file in sources for name in re.findall(r'Symbol\("(\w+)"\)', file.read_text("utf-8"))}
    assert "m0" in made and made <= {*notation.OF_THE_DOCUMENT, *CONSTANTS, "H", "N"}
