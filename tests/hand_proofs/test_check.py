"""`check` on a user's lemmas and proofs."""

import inspect
import json
import re
from fractions import Fraction
from functools import partial
from itertools import product

import pytest
from falsifier.lemmas import LEMMAS
from hand_proofs.papers import ANY, PROOFS, nonconvex_svrg, planted, sq

import lyapunov
from lyapunov import InputError, check
from lyapunov.cli import main

SUM = ["nonconvex", "nonconvex-components"]
BOX = {"L": 10, "n": 100, "eta": (0, 0.05), "beta": (0.01, 10), "c": (0, 10)}
SLIPS = [(proof, name) for proof in PROOFS for name in re.findall(r't\(\s*"(\w+)"', inspect.getsource(proof))]


def descent(f, x, eta):
    return f.gap(x - eta * f.grad(x)), f.gap(x) - eta / 2 * sq(f.grad(x))


def test_the_lemma_of_nonconvex_svrg_holds_for_all_its_numbers():
    result = check(planted(nonconvex_svrg), assume=SUM, eta=ANY, beta=ANY, c=ANY)
    assert (result.status, result.counterexample) == ("proved", None)
    assert result.proofs[0].range == ["0 < L", "0 ≤ η", "0 ≤ c", "0 < β"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("slip", "term", "amount"),
    [
        ("noise", "‖x − x̃‖²", "500·η²"),
        ("young", "‖x − x̃‖²", "β·c·η"),
        ("gain", "‖∇f(x)‖²", "c·η/β"),
        ("power", "‖x − x̃‖²", "400·η²"),
    ],
)
def test_each_slip_in_it_is_refuted_and_its_short_term_named(slip, term, amount):
    result = check(planted(nonconvex_svrg, slip), assume=SUM, **BOX)
    assert result.status == "refuted" and result.counterexample.sides.broken
    assert f"the weight of {term} is short by at most {amount}" in result.lines[0].mends
    assert len(result.counterexample.case.function.centre) == 1


@pytest.mark.slow
@pytest.mark.parametrize("lemma", LEMMAS, ids=lambda lemma: lemma.__name__)
def test_the_lemmas_of_the_field_are_proved(lemma):
    assume, numbers = LEMMAS[lemma]
    assert check(partial(lemma, lambda coefficient, _: coefficient), assume=assume, **numbers)


@pytest.mark.parametrize("proof", PROOFS, ids=lambda proof: proof.__name__)
def test_a_paper_is_proved_line_by_line(proof):
    result = check(planted(proof), **PROOFS[proof])
    assert result and len(result.lines) >= 3


@pytest.mark.slow
@pytest.mark.parametrize(("proof", "slip"), SLIPS, ids=lambda item: getattr(item, "__name__", item))
def test_a_planted_slip_is_blamed_on_its_own_line(proof, slip):
    result = check(planted(proof, slip), **PROOFS[proof])
    assert [(line.name, line.status) for line in result.lines if line.status != "proved"] == [(slip, "refuted")]
    assert result.slips[0].mends


def test_a_slip_that_is_carried_on_is_blamed_once_and_later_ones_are_still_found():
    def proof(f, x, eta, L, mu):
        gap, after, gradient = f.gap(x), f.gap(x - eta * f.grad(x)), sq(f.grad(x))
        yield "descent", after, gap - eta * gradient
        yield "pl", 2 * mu * gap, gradient
        yield "rate", after, (1 - 2 * mu * eta) * gap
        yield "other", gradient, L * gap

    result = check(proof, assume="pl", eta=(0, "1/L"))
    assert [line.status for line in result.lines] == ["refuted", "proved", "refuted", "refuted"]
    assert [line.name for line in result.slips] == ["descent", "other"]
    assert result.lines[2].follows_from == ["descent"]
    assert result.lines[0].mends[0] == "the weight of ‖∇f(x)‖² is short by L·η²/2"


def test_a_missing_side_condition_is_named():
    (line,) = check(descent, assume="nonconvex", eta=ANY).lines
    assert (line.status, line.mends[0]) == ("refuted", "a side condition is missing: it is proved if L·η ≤ 1")
    assert check(descent, assume="nonconvex", where="0 < eta <= 1/L")
    assert check(descent, assume="nonconvex", eta="1/L")
    assert check(descent, assume="nonconvex", L=2, eta=(0.5, 0.5))


def test_a_range_that_is_too_wide_by_a_hair_is_not_proved():
    assert not check(descent, assume="nonconvex", L=1, eta=(0, 1 + Fraction(1, 10**15)))


def test_the_printed_range_has_every_condition_and_every_implied_constant():
    def stepped(f, x, eta, L):
        return f.gap(x - eta * f.grad(x)), f.gap(x) - sq(f.grad(x)) / (2 * L**2)

    assert check(stepped, assume="convex", eta="1/L", where="eta <= 1").proofs[0].range == ["η = 1/L", "0 < L", "η ≤ 1"]
    assert "sigma2 = 0" in check(lambda f, x, sigma2: (f.gap(x) + sigma2, f.gap(x)), assume="convex").proofs[0].range


def test_a_tie_between_the_constants_of_a_game_is_printed():
    def lipschitz(f, x, y, eta):
        slope = f.grad_x(x, y)
        return sq(f.grad_x(x - eta * slope, y) - slope), sq(slope)

    assert "L_yy = L" in check(lipschitz, assume="two-sided-pl", where="0 < eta <= 1/L_yy, mu > 0").proofs[0].range


def test_an_argument_keeps_its_default_unless_it_is_a_constant_of_the_class():
    assert check(lambda f, x, m=10: (m * sq(f.grad(x)), f.gap(x)), assume="convex", L=1).status == "refuted"


def test_a_condition_may_be_copied_as_it_is_printed():
    assert check(descent, assume="convex", where="0 ≤ η ≤ 1/L")


def test_a_last_line_that_is_returned_is_not_dropped():
    def proof(f, x):
        yield "true", 0, f.gap(x)
        return f.gap(x), 0

    result = check(proof, assume="convex")
    assert not result and "cannot return a value" in str(result)


def test_a_short_proof_of_a_sign_is_found_in_any_order_of_the_variables():
    def room(f, x, eta, L, b):
        return 0, sq(x - f.optimum) / (1 - eta * L)

    for ranges in ({"b": (1, None), "eta": ANY}, {"eta": ANY, "b": (1, None)}):
        assert check(room, assume="convex", where="eta <= b/((b + 4)*L)", **ranges)


def test_a_slip_that_only_a_huber_function_shows_is_refuted():
    def nesterov(f, x, z, k, L):
        w = (k * x + 2 * z) / (k + 2)
        x_next, z_next = w - f.grad(w) / L, z - (k + 2) / (2 * L) * f.grad(w)
        before = k * (k + 1) * f.gap(x) + 2 * L * sq(z - f.optimum)
        return (k + 1) * (k + 2) * f.gap(x_next) + 2 * L * sq(z_next - f.optimum), before

    assert check(nesterov, assume="convex", k=ANY).counterexample.case.family == "huber"


@pytest.mark.parametrize(("weight", "mend"), [(Fraction(39, 10), "Δ(x) is short"), (2, "multiplied by 2")])
def test_a_constant_that_only_a_rare_component_needs_is_refuted(weight, mend):
    def variance(f, fi, x, x_snap, L):
        return sq(fi.grad(x) - fi.grad(x_snap) + f.grad(x_snap)), weight * L * (f.gap(x) + f.gap(x_snap))

    (line,) = check(variance, assume=["convex", "convex-components"]).lines
    assert line.status == "refuted" and mend in line.mends[0]


def test_a_divisor_of_no_fixed_sign_asks_for_a_condition():
    def lemma(f, x, eta, L):
        return f.gap(x), f.gap(x) / (1 - L * eta)

    (line,) = check(lemma, assume="convex", eta=ANY).lines
    assert (line.status, line.mends) == ("refuted", ["a side condition is missing: it is proved if L·η < 1"])
    assert "0 < 1 − L·η" in check(lemma, assume="convex", eta=(0, "1/L")).proofs[0].range


def test_an_undecided_line_says_at_how_many_points_it_was_proved():
    def lemma(f, x, a, b):
        return 0, (a**4 * b**2 + a**2 * b**4 - 3 * a**2 * b**2 + 1) * f.gap(x)  # Motzkin's, which is no sum of squares

    (line,) = check(lemma, assume="convex", L=1, a=(None, None), b=(None, None)).lines
    assert line.status == "undecided" and "proved at 10 of the 10 points" in line.notes[0]


def test_a_line_that_the_kernel_cannot_express_can_still_be_refuted():
    def proof(f, x):
        yield "true", 0, f.gap(x) * f.gap(x)
        yield "false", f.gap(x), f.gap(x) * f.gap(x)

    result = check(proof, assume="convex", L=1)
    assert [line.status for line in result.lines] == ["undecided", "refuted"]
    assert "no proof was tried" in result.lines[0].notes[0]


def test_a_counterexample_is_saved_and_replayed(tmp_path):
    def proof(f, x, w, eta, L):
        yield "true", 0, f.gap(w)
        yield "false", *descent(f, w, eta)

    check(proof, assume="convex", w=lyapunov.Point(), where="0 < eta < 3/L", out=tmp_path / "slip.json")
    assert lyapunov.falsify(tmp_path / "slip.json", bound=proof).counterexample.statement == "the line 'false'"
    saved = json.loads((tmp_path / "slip.json").read_bytes())
    with pytest.raises(InputError, match="outside their range"):
        lyapunov.falsify(saved | {"numbers": saved["numbers"] | {"eta": "1e9"}}, bound=proof)
    assert lyapunov.falsify(proof, assume="convex", w=lyapunov.Point(), L=1, eta=ANY).status == "refuted"


@pytest.mark.parametrize(
    ("lemma", "options", "cause"),
    [
        (descent, {}, "give the argument eta a range"),
        (descent, {"eta": ANY, "etta": 1}, "did you mean eta"),
        (descent, {"eta": ANY, "where": "eta < 0"}, "no numbers were found"),
        (descent, {"eta": ANY, "where": "eta = 1"}, "a condition compares"),
        (descent, {"eta": (0, 1, 2)}, "a pair of numbers"),
        (descent, {"eta": (0, "1/sqrt(L)")}, "no root"),
        (descent, {"eta": "1/M"}, "names `M`"),
        (descent, {"eta": ANY, "L": -1}, "L must be positive"),
        (descent, {"eta": ANY, "mu": 1}, "not a constant here"),
        (descent, {"eta": ANY, "assume": "convx"}, "did you mean convex"),
        (descent, {"eta": ANY, "misprint": "d-term"}, "does not apply"),
        (lambda f, fi, x: (0, 0), {}, "assume something of the components"),
        (lambda f, x: (0, 0.5 * f.gap(x)), {}, r"line \d+.*0\.5"),
        (lambda f, x: (0, f(x)), {}, r"use f.grad\(x\), f.gap"),
        (lambda f, x, mu: (0, mu), {}, "mu is no constant of these assumptions; assume"),
        (lambda f, x: (0, f.gaps(x)), {}, r"line \d+.*gaps"),
        (lambda: 0, {}, "first argument is f"),
        (3, {}, "a lemma is a function"),
        (descent, {"eta": ANY, "where": "etta <= 1"}, "etta is in a condition"),
        (lambda f, x, b, batch: (0, b), {"b": ANY}, "printed alike"),
        (descent, {"eta": "(10^200)^30"}, "more than 4000 digits"),
    ],
)
def test_bad_input_is_named(lemma, options, cause):
    with pytest.raises(InputError, match=cause):
        check(lemma, **{"assume": "nonconvex", **options})


def test_the_command_takes_a_file_and_keeps_names_as_text(tmp_path, capsys):
    (path := tmp_path / "paper.py").write_text(
        "def proof(f, w, a):\n    yield '<b>(1)', 0, a * f.gap(w)\n    yield '(2)', f.gap(w), a * f.gap(w)\n"
    )
    arguments = ["check", f"{path}:proof", "--assume", "convex", "--point", "w", "--where"]
    assert main([*arguments, "a >= 1, a <= 2"]) == 0
    capsys.readouterr()
    assert main([*arguments, "a >= 0", "--json"]) == 1
    answer = json.loads(capsys.readouterr().out)
    assert (answer["status"], answer["slips"]) == ("refuted", ["(2)"])
    assert [line["status"] for line in answer["lines"]] == ["proved", "refuted"]
    assert "&lt;b&gt;" in check(f"{path}:proof", assume="convex", w=lyapunov.Point(), a=1)._repr_html_()
    assert main(["check", f"{path}:missing"]) == 2


def test_a_prox_with_no_h_is_not_taken_for_the_identity(tmp_path, monkeypatch):
    def ascent(f, x, eta):
        return f.gap(x), f.gap(f.prox(x, eta))

    def contraction(f, x, eta, mu):
        return (1 + eta * mu) ** 2 * sq(f.prox(x, eta) - f.optimum), sq(x - f.optimum)

    def with_a_branch(f, x, eta):
        return ascent(f, x, min(eta, 1))[::-1]

    options = {"assume": "strongly-convex", "eta": (1, 2), "L": 2, "mu": 1}
    of_f = lyapunov.Recursion(
        "proximal-point", assume=["strongly-convex"], potential={"gap(x)": 1}, formulas={}, rate="1/2", proof=ascent
    )
    for lemma, command in (of_f, check), *product((ascent, contraction, with_a_branch), (check, lyapunov.falsify)):
        with pytest.raises(InputError, match=r"assume composite; the prox of f itself is f\.resolvent"):
            command(lemma, **options)
    assert check(ascent, **options | {"assume": "strongly-convex,composite"}).status == "refuted"
    with monkeypatch.context() as patch:  # a counterexample that took it so can still be replayed
        patch.setattr("lyapunov.falsifier.bounds.inequality._WithNoProx", lambda f: f)
        lyapunov.falsify(contraction, **options).counterexample.save(tmp_path / "saved.json")
    assert lyapunov.falsify(tmp_path / "saved.json", bound=contraction).counterexample


def test_the_assumptions_are_given_in_words():
    def of_a_game(f, fi, x, y, y2, L):
        return sq(fi.grad_x(x, y) - fi.grad_x(x, y2)), 2 * L**2 * sq(y - y2)

    assert "for each block w, mean_i" in str(check(of_a_game, assume="two-sided-pl,nonconvex-components", L=2, mu=1))


def test_a_counterexample_names_the_optimum_that_its_formula_does_not_show():
    def bounded_optimum(f, x, L):
        return sq(x - f.optimum), 100 * L * f.gap(x) + sq(x)

    rows = dict(check(bounded_optimum, assume="convex").counterexample.lines())
    assert (rows["function"], rows["optimum"], rows["point"], rows["left side"]) == ("f = 0", "x*=1", "x=0", "= 1")


def test_a_minimum_in_a_condition_and_a_rate_of_zero_are_refused_by_name():
    with pytest.raises(InputError, match="a condition cannot take min"):
        check(descent, assume="nonconvex", where="0 < eta <= min(1/L, 1)")
    with pytest.raises(InputError, match="the rate is zero"):
        check(lyapunov.Recursion("gd", assume=["nonconvex"], potential={"gap(x)": 1}, formulas={}, rate="0"))


def test_a_point_of_a_lemma_is_not_taken_for_a_family():
    def drift(f, x):
        return sq(f.mean(f.grads(x)) - f.grad(f.mean(x))), 0

    def at_one_point(f, x):
        return sq(f.mean(f.grads(x)) - f.grad(x)), 0

    with pytest.raises(InputError, match="all nodes share each point"):
        check(drift, assume="convex,convex-components,nodes")
    assert "x (shared by all nodes)" in str(check(at_one_point, assume="convex,convex-components,nodes"))


def test_a_constant_of_the_variance_that_is_taken_as_zero_is_stated():
    def variance(f, fi, x, sigma2):
        return sq(fi.grad(x) - f.grad(x)), sigma2

    result = check(variance, assume="nonconvex,variance")
    assert result and "v_A = 0" in result.proofs[0].range


def test_the_header_states_each_restriction():
    def in_a_batch(f, fi, x, share=1, **k):
        return sq(fi.grad(x) - f.grad(x)), share * k["sigma2"] / k["batch"] ** 2

    def of_scaffnew(f, h):
        return sq(f.mean(h) - f.mean(f.mean(h))) + sq(f.mean(h)), 0

    def of_descent(f, x, eta):
        return sq(f.prox(x, eta) - x), 0

    assert {"b = 1", "share = 1"} <= set(check(in_a_batch, assume="nonconvex,variance").proofs[0].range)
    scaffnew = lyapunov.Recursion(
        "scaffnew",
        assume=["strongly-convex-components", "nodes"],
        potential={"|x-x*|^2": 1, "|dev(h-grads(x*))|^2": "eta^2/p^2"},
        rate=["eta*mu", "p^2"],
        where="eta <= 1/L",
        proof=of_scaffnew,
    )
    result = check(scaffnew)
    assert result and result.proofs[0].points == ["x", "h (of mean zero)"]
    gd = lyapunov.Recursion(
        "gd", assume=["pl"], potential={"gap(x)": 1}, rate="eta*mu", where="eta <= 1/L", proof=of_descent
    )
    assert "h = 0 (so f.prox is the identity)" in check(gd).proofs[0].range
