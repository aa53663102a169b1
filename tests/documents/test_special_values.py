"""At special values of its numbers a method looks simpler than it is. A document must print the one that was proved."""

import re

import pytest
from samples import FIXTURES

import lyapunov
from lyapunov import Function, Point, Probability, Ratio, Step, method
from lyapunov.cli import main
from lyapunov.cli.output import theorem_lines


def printed(proof):
    return lyapunov.derive(proof).markdown()


@pytest.mark.slow
def test_each_case_has_its_own_algorithm_if_they_differ():
    text = printed(lyapunov.prove("l-svrg", pin=["eta=1/(6*L)", "p=min(1,4/n)"]))
    _, sure, tossed = text.partition("## Case 1")[0].split("With its parameters")
    assert "With probability" not in sure and "With probability $p$" in tossed


def test_cases_share_an_algorithm_that_is_the_same():
    assert printed("atlas:sag").count("**Algorithm.**") == 1


def test_a_list_that_begins_with_zero_keeps_the_shape_of_the_step():
    text = printed(lyapunov.certify("nesterov-constant", L=1, eta=1, horizon=2, momentum=[0, "1/2"]))
    assert r"x^{+} = x' - \eta \nabla f(x')" in text


@method(x=Point(), eta=Step(), ahead=Ratio())
def looking(f, x, eta, ahead):
    return {"x": x - eta * f.grad(x - ahead * eta * f.grad(x))}


@method(x=Point(), eta=Step(), ahead=Ratio())
def slowing(f, x, eta, ahead, k):
    return {"x": x - eta / (k + 1) * f.grad(x - ahead * eta * f.grad(x))}


@pytest.mark.parametrize(("eta", "step"), [(1, r"\frac{1}{1 + k}"), (["3/2", 2, 1], r"\frac{\eta}{1 + k}")])
def test_where_two_calls_are_one_what_changes_keeps_its_name(eta, step):
    text = printed(lyapunov.certify(slowing, L=1, eta=eta, ahead=0, horizon=3))
    assert rf"x^{{+}} = x - {step} \nabla f(x)" in text


@pytest.mark.parametrize(("ahead", "has_numbers"), [("0", True), ("1/2", False)])
def test_a_step_that_is_printed_for_one_L_says_so(ahead, has_numbers):
    text = printed(lyapunov.prove(looking, pin={"eta": "1/L", "ahead": ahead}, horizon=2))
    assert ("That is the method for $L = 1$" in text) == has_numbers == (r"x^{+} = x - \nabla f(x)" in text)


def test_the_last_iterate_is_named_even_if_the_last_step_stays():
    @method(x=Point(), eta=Step())
    def once(f, x, eta, k):
        return {"x": x if k else x - eta * f.grad(x)}

    assert r"x_{2} = x - \nabla f(x)" in printed(lyapunov.certify(once, L=1, eta=1, horizon=2))


def test_a_horizon_defines_each_point_that_it_names():
    text = printed(lyapunov.certify("gd", L=1, eta=1, horizon=1, quantity="residual", assume="composite,convex"))
    proof = text.partition("## Proof")[2]
    named = set(re.findall(r"x'+(?![_'])", proof))
    assert named and all(f"{point} = " in proof for point in named)


def test_the_resting_point_of_a_state_called_y_is_no_optimum():
    def size(f, y):
        return (y - f.rest("y")) @ (y - f.rest("y")) + f.part_gap("A", f.rest("y"))

    measures = {"size": size, "height": lambda f, y: f.part_gap("A", y)}

    @method(A=Function("smooth", "convex"), B=Function("convex"), y=Point(), eta=Step(), measures=measures)
    def splitting(A, B, y, eta):
        u = A.prox(y, eta)
        return {"y": y + B.prox(2 * u - y, eta) - u}

    text = printed(lyapunov.certify(splitting, L=1, eta=1, horizon=1, quantity="height", initial="size"))
    assert r"\Vert y_{0} - y^{*} \Vert^{2} + D_{A}(y^{*})" in text


def test_each_side_of_a_coin_has_its_draw():
    @method(x=Point(), eta=Step(), p=Probability(), quantity="distance")
    def either(f, x, eta, p):
        return {"x": x - eta * (f.sample().grad(x) if f.coin(p) else f.compress(f.grad(x)))}

    numbers = {"L": 1, "mu": 0.5, "n": 10, "omega": 1, "eta": 0.2, "p": 0.5, "batch": 3}
    text = printed(lyapunov.certify(either, assume="interpolation", **numbers))
    assert "a component $i$ (an index stands for the mean of $b$ independent draws) and the random map $C_{i}$" in text


def test_a_constant_that_is_named_and_not_given_is_said_to_be_zero(capsys):
    numbers = {"L": 1, "mu": 0.5, "sigma2": 1, "eta": 0.2}
    assert "$v_{A} = 0$" in printed(lyapunov.certify("sgd", **numbers))
    assert "$v_{A} = 0$" not in printed(lyapunov.certify("sgd", v_A=1, **numbers))
    assert main(["certify", "sgd", *(f"--{name}={number}" for name, number in numbers.items())]) == 0
    assert "sigma2=1  v_A=0" in capsys.readouterr().out


@method(x=Point(), eta=Step(), omega=Probability(), cost="communication")
def relaxed(f, x, eta, omega):
    return {"x": x - omega * eta * f.compress(f.grad(x))}


@pytest.mark.slow
def test_a_parameter_named_like_the_compressors_constant_is_told_from_it():
    theorem = lyapunov.prove(relaxed, pin={"eta": "1/(L*(1+omega))", "omega": "1/2"})
    assert "sends 1/(1 + omega) whole" in theorem.cases[0].cost and r"\hat{\omega} = \frac{1}{2}" in printed(theorem)
    assert "omega_hat = 1/2" in "".join(theorem_lines(theorem, "proved"))
    guarantee = theorem.at(L=1, mu="1/2", omega=0).guarantee
    assert guarantee["cost"] == pytest.approx(1 / guarantee["gamma"], rel=0.25)


def test_a_statement_says_which_state_it_bounds_if_that_is_not_x():
    @method(z=Point(), x=Point(), eta=Step())
    def averaging(f, z, x, eta):
        return {"z": z - eta * f.grad(z), "x": (x + z) / 2}

    assert "x is the method's z" in lyapunov.certify(averaging, L=1, eta=1).statement
    assert "the method's" not in lyapunov.certify("gd", L=1, eta=1).statement


def test_a_mend_writes_small_numbers_and_numbered_points_as_they_are():
    def tiny(f, x, eta):
        after = x - eta * f.grad(x)
        return f.grad(after) @ f.grad(after), f.gap(after)

    def twins(f, x, x1, x_1, L):
        change = f.grad(x) - f.grad(x1)
        return change @ change, L**2 * ((x - x_1) @ (x - x_1)) + L**2 / 2 * ((x - x1) @ (x - x1))

    assert "x − 10⁻⁴∇f(x)" in lyapunov.check(tiny, assume="convex", L=1, eta="1e-4").lines[0].mends[0]
    assert "‖x − x1‖² is short" in lyapunov.check(twins, assume="convex").lines[0].mends[0]


def test_a_spectral_bound_is_for_whole_epochs_in_the_theorems_own_count():
    text = printed(FIXTURES / "format-2" / "svrg-spectral-importance.json")
    assert "after $K$ steps in all" in text and "Here $K$ is a multiple of $N$" in text
