"""The results do not depend on who does the work."""

import joblib
import pytest
from samples import own

import lyapunov
import solvers


@pytest.fixture(scope="module")
def work(table):
    def everything(workers):
        effort = {"seeds": 2, "eps": 0.05, "workers": workers}
        X, y = table
        data = (X - X.mean(axis=0)) / X.std(axis=0), y
        return [
            lyapunov.run("saga", data, eta="0.1", **effort).to_json(),
            lyapunov.run(own("doubling"), data, eta="0.1", **effort).to_json(),
            lyapunov.sweep(over="n", fixed_lambdas=True, points=2, workers=workers).to_json(),
            lyapunov.sweep(own("contraction"), over="kappa", span=["2:4"], points=2, workers=workers).to_json(),
        ]

    return everything, everything(1)


@pytest.mark.slow
def test_two_workers_agree_with_one(work):
    everything, alone = work
    assert everything(2) == alone


@pytest.mark.slow
def test_a_local_dask_cluster_agrees(work):
    distributed = pytest.importorskip("distributed")
    everything, alone = work
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **local) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        assert everything(None) == alone
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 8


def test_a_bad_number_of_workers_is_refused():
    with pytest.raises(lyapunov.InputError, match="--workers"):
        lyapunov.sweep(workers=0)


@pytest.mark.long
def test_a_users_own_functions_run_the_same_in_other_processes():
    functions = (lambda i, x: (x[0] - i) ** 2 / 2), (lambda i, x: x - i)
    constants = {"component_smoothness": 1, "component_strong_convexity": 1}
    problem = solvers.DeclaredMinimisation(*functions, n=3, start=[5.0], **constants)
    alone, shared = (lyapunov.run("saga", problem, eta="0.2", workers=workers) for workers in (1, 2))
    assert alone.verdict == "holds" and shared.to_json() == alone.to_json()
