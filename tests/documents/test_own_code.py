"""A user's update, terms and lines are run again to be printed, and must then say what was checked."""

import re
from dataclasses import replace

import pytest

import lyapunov
from lyapunov import Given, Point, Recursion, Step, Table, method
from lyapunov.documents.printer.oracle import PrintingOracle


def printed(source, **options):
    return lyapunov.derive(source, **options).markdown()


def height(f, x, L, scaled):
    return f.gap(x) * L if scaled else f.gap(x)


@method(x=Point(), eta=Step(), scaled=Given(0), potential={"height": height}, measures={"size": height})
def flagged(f, x, eta, scaled, L):
    return {"x": x - (eta / L if scaled else eta) * f.grad(x)}


def descent(f, x, eta, L, scaled):
    g, step = f.grad(x), eta / L if scaled else eta
    yield "descent", f.gap(x - step * g), f.gap(x) - step / 2 * (g @ g)


FLAGGED = Recursion(flagged, assume="nonconvex", potential={"height": 1}, rate="eta/2", where="eta<=1/L", proof=descent)


def test_a_term_and_a_line_take_the_branch_that_was_checked():
    text = printed(FLAGGED)
    assert r"V = \Delta(x)" in text and r"\Delta(x - \eta \nabla f(x))" in text
    assert r"L \Delta" not in text and r"\frac{\eta}{L}" not in text


def test_so_does_a_term_in_the_certificate_of_a_recursion():
    assert re.search(r"V = \\frac\{\d+\}\{\d+\} \\Delta\(x\)", printed(FLAGGED, L=0.01))


@pytest.mark.parametrize(("scaled", "quantity"), [(0, r"\Delta(x)"), (1, r"3 \Delta(x)")])
def test_so_does_a_measure(scaled, quantity):
    options = {"eta": "1/3", "scaled": scaled, "horizon": 1, "quantity": "size"}
    trace = lyapunov.certify(flagged, L=3, **options).checked.claim.trace
    assert PrintingOracle(trace).quantity("size").tex.replace("⟦x|x⟧", "x") == quantity


@method(x=Point(), gamma=Step(), inner=Given(2))
def repeated(f, x, gamma, inner):
    for _ in range(int(inner)):
        x = x - gamma * f.grad(x)
    return {"x": x}


def descents(f, x, gamma, inner):
    for j in range(int(inner)):
        g = f.grad(x)
        yield f"descent {j}", f.gap(x - gamma * g), f.gap(x) - gamma / 2 * (g @ g)
        x = x - gamma * g


def test_an_update_that_loops_keeps_its_step_apart_from_the_rate():
    options = {"potential": {"gap(x)": 1}, "rate": "mu*gamma", "where": "gamma <= 1/L", "proof": descents}
    text = printed(Recursion(repeated, assume="pl", **options))
    assert r"x' = x - \hat{\gamma} \nabla f(x)" in text and r"\gamma \le \mu \hat{\gamma}" in text
    assert "S2. descent 1" in text


def test_a_term_may_multiply_its_numbers():
    terms = {"far": lambda f, x: (x - f.optimum) @ (x - f.optimum), "high": lambda f, x, eta: 2 * eta * f.gap(x)}

    @method(x=Point(), eta=Step(), potential=terms, quantity="distance")
    def own(f, x, eta):
        return {"x": x - eta * f.grad(x)}

    options = {"potential": dict.fromkeys(terms, 1), "rate": "mu*eta/2", "where": "eta <= 1/L"}
    assert r"2 \eta \Delta(x)" in printed(Recursion(own, assume="strongly-convex", **options))


def test_two_names_that_print_alike_are_not_both_defined():
    def named(f, x, let):
        first, second = let("w1", f.grad(x)), let("w_1", f.grad(x) * 2)
        yield "longer", first @ first, second @ second

    assert printed(replace(FLAGGED, proof=named)).count("w_{1} = ") == 1


GDA = Recursion(
    "gda",
    assume="strongly-convex-strongly-concave",
    quantity="distance",
    potential={"|x-x*|^2": "1/alpha", "|y-y*|^2": "1/beta"},
    rate="mu*alpha",
    where="alpha <= beta, beta <= mu/L^2",
)


def test_the_conditions_are_on_the_steps_as_the_algorithm_writes_them():
    text = printed(GDA, k_steps=True)
    assert r"y + \frac{k_{2}}{L} \nabla" in text and r"\frac{k_{2}}{L} \le \frac{\mu}{L ^{2}}" in text
    assert r"\hat" not in text


def test_a_constant_called_k1_is_not_the_step():
    text = printed(replace(GDA, rate="k1", where=[GDA.where, "k1 <= mu*alpha"]), k_steps=True)
    assert r"\gamma \le \hat{k}_{1}" in text


def test_a_tie_names_the_step_as_the_algorithm_does():
    tied = Recursion(
        "gd", assume="pl", potential={"gap(x)": "beta"}, rate="mu*eta", where="eta <= 1/L", ties={"beta": "1/eta"}
    )
    text = printed(tied, fixed_lambdas=True)
    assert r"\beta = \frac{1}{\eta}" in text and r"x - \eta \nabla" in text and r"\hat" not in text


@pytest.mark.parametrize(("batch", "term"), [(1, r"\mathrm{Var}_{i}("), (10, r"b \mathrm{Var}_{i}(")])
def test_a_variance_is_that_of_one_component(batch, term):
    claim = lyapunov.certify("l-svrg", L=1, mu=0.1, n=100, batch=batch, eta=0.2, p=0.1).checked.claim
    f = PrintingOracle(claim.trace)
    assert f.term("variance(w)").tex.replace(r"\,", "").startswith(term)
    assert r"\mathrm{Var}_{i}" not in f.variance(f.point("x+"), f.optimum).tex


@method(x=Point(), table=Table(), eta=Step(), quantity="distance")
def with_a_table(f, x, table, eta):
    fi = f.sample()
    return {"x": x - eta * (fi.grad(x) - table[fi] + table.mean()), "table": table.store(fi, x)}


@pytest.mark.slow
def test_a_line_may_store_in_a_table():
    def stores(f, fi, x, table):
        change = fi.grad(x) - fi.grad(f.optimum)
        yield "store", table.store(fi, x).spread(), table.spread() + change @ change

    options = {"potential": {"|x-x*|^2": 1, "spread(table)": "4*n*eta^2"}, "rate": ["mu*eta", "1/(2*n)"]}
    recursion = Recursion(
        with_a_table, assume="strongly-convex,convex-components", where="eta <= 1/(6*L)", proof=stores, **options
    )
    assert r"\mathrm{spread}(({\mathrm{table}}[i] \leftarrow \nabla f_{i}(x)))" in printed(recursion)
