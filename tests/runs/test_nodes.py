"""Runs on simulated nodes, and of the other methods that the compiled loops lack."""

import node_methods
import numpy as np
import pytest

from lyapunov import Epochs, InputError, Point, Snapshot, Step, Table, certify, falsify, method, run

WIDTH = 10


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    X = random.normal(size=(120, WIDTH))
    return X, X @ random.normal(size=WIDTH) + random.normal(size=120)


@pytest.mark.parametrize(
    ("method", "options", "numbers_in_a_step"),
    [
        ("diana", {"omega": 4}, 2),
        ("ef21", {"contraction": "3/10"}, 3),
        (node_methods.scaffold, {}, WIDTH),
        (node_methods.sega, {"q": 1, "nodes": None}, WIDTH),
    ],
)
def test_a_run_holds_and_counts_what_is_sent(data, method, options, numbers_in_a_step):
    options = {name: value for name, value in ({"nodes": 4} | options).items() if value}
    found = run(method, data, ridge=1, seeds=4, **options)
    assert found.verdict == "holds"
    assert found.numbers_sent[-1] - found.numbers_sent[0] == pytest.approx(numbers_in_a_step * found.plan.periods)


@pytest.mark.parametrize(("method", "options"), [("marina", {}), ("scaffnew", {}), ("saga", {"batch": 8})])
def test_a_run_with_coins_or_distinct_rows_holds(data, method, options):
    assert run(method, data, ridge=1, **options).verdict == "holds"


@method(x=Point(), table=Table(), eta=Step())
def compressed_saga(f, x, table, eta):
    fi = f.sample()
    return {"x": x - eta * f.compress(fi.grad(x) - table[fi] + table.mean()), "table": table.store(fi, x)}


@method(x=Point(), w=Snapshot("x"), eta=Step(), loop=Epochs())
def compressed_svrg(f, x, w, eta):
    fi = f.sample()
    return {"x": x - eta * f.compress(fi.grad(x) - fi.grad(w) + f.grad(w))}


@pytest.mark.parametrize(("update", "pins"), [(compressed_saga, {}), (compressed_svrg, {"N": 100})])
def test_a_compressor_runs_beside_a_table_or_epochs(data, update, pins):
    assert run(update, data, ridge=1, omega=1, eta="1/300", seeds=2, eps=0.05, **pins).verdict == "holds"


@pytest.mark.parametrize(
    ("options", "reason"), [({"nodes": 121}, "each needs one"), ({"sampling": "importance"}, "count alike")]
)
def test_nodes_that_the_data_cannot_have_are_refused(data, options, reason):
    with pytest.raises(InputError, match=reason):
        run("diana", data, **options)


@pytest.mark.slow
def test_smoothed_page_gda_holds_on_a_game_that_is_not_convex():
    assert run("smoothed-page-gda", problem="nonconvex-pl").verdict == "holds"


@pytest.mark.long
def test_smoothed_page_gda_holds_on_real_data_and_survives_the_falsifier():
    assert run("smoothed-page-gda").verdict == "holds"
    assert falsify(certify("smoothed-page-gda", L=1, mu=0.1, n=1000)).counterexample is None


def test_several_classes_on_nodes_have_a_solution_for_each(data):
    X, y = data
    options = {"problem": "logistic", "intercept": True, "ridge": 1, "budget": 20}
    on_nodes, plain = (run(name, (X, np.digitize(y, [-1, 1])), **options).optimum for name in ("ef21", "gd"))
    assert on_nodes == plain and len(plain["intercept"]) == 3


def test_the_command_takes_the_constant_of_a_compressor(cli):
    assert "omega=4" in cli("run", "diana", "--omega", "4", "--ridge", "1", "--budget", "20")[1]
