import os
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pytest
from scipy import sparse

import solvers
from solvers import Algorithm, InputError, loops
from solvers.units import Units


def vr_agda(f, x, y, x_snap, y_snap, alpha, beta):
    fi, fj = f.sample(), f.sample()
    x = x - alpha * (fi.grad_x(x, y) - fi.grad_x(x_snap, y_snap) + f.grad_x(x_snap, y_snap))
    return {"x": x, "y": y + beta * (fj.grad_y(x, y) - fj.grad_y(x_snap, y_snap) + f.grad_y(x_snap, y_snap))}


def stochastic_agda(f, x, y, alpha, beta):
    x = x - alpha * f.sample().grad_x(x, y)
    return {"x": x, "y": y + beta * f.sample().grad_y(x, y)}


def svrg(f, x, x_snap, eta):
    fi = f.sample()
    x -= eta * (fi.grad(x) - fi.grad(x_snap) + f.grad(x_snap))  # In place, as users write it.
    return {"x": f.prox(x, eta)}


def l_svrg(f, x, w, eta, p):
    return svrg(f, x, w, eta) | {"w": x if f.coin(p) else w}


def saga(f, x, table, eta, ridge):
    fi = f.sample()
    stored = table.store(fi, x)
    return {"table": stored, "x": f.prox(x - eta * (fi.grad(x) - table[fi] + table.mean()), eta)}


X, Y, SNAP = {"x": ("point", "x")}, {"y": ("point", "y")}, {"x_snap": ("snapshot", "x")}
PLAIN = {
    loops.VrAgda: Algorithm(vr_agda, X | Y | SNAP | {"y_snap": ("snapshot", "y")}, "epochs"),
    loops.StochasticAgda: Algorithm(stochastic_agda, X | Y, step_sizes=("alpha", "beta")),
    loops.Svrg: Algorithm(svrg, X | SNAP, "epochs"),
    loops.SvrgAveraged: Algorithm(svrg, X | SNAP, "averaged-epochs"),
    loops.SvrgPlusPlus: Algorithm(svrg, X | SNAP, "growing-epochs"),
    loops.LSvrg: Algorithm(l_svrg, X | {"w": ("point", "x")}),
    loops.Saga: Algorithm(saga, X | {"table": ("table", "ridge")}),
}
STEPS = {"alpha": 0.01, "beta": 0.02, "eta": 0.05, "ridge": 2}
CASES = [
    (loops.VrAgda, {"N": 1}, 40),
    (loops.VrAgda, {"N": 7, "batch": 3}, 6),
    (loops.VrAgda, {"N": 5, "T": 3}, 6),
    (loops.StochasticAgda, {}, 90),
    (loops.StochasticAgda, {"decay": 0.1, "batch": 4}, 90),
    (loops.Svrg, {"N": 100}, 3),
    (loops.Svrg, {"N": 5, "T": 3, "batch": 3}, 4),
    (loops.Svrg, {"N": 4, "eta": 0.5}, 3),  # eta·ridge = 1, so the lazy scale is zero.
    (loops.SvrgAveraged, {"N": 30, "batch": 2}, 3),
    (loops.SvrgPlusPlus, {"m0": 30, "growth": 1.5}, 4),
    (loops.SvrgPlusPlus, {"m0": 2, "growth": 2, "batch": 2}, 4),
    (loops.LSvrg, {"p": 0.2, "batch": 2}, 50),
    (loops.LSvrg, {"p": 1}, 9),
    (loops.Saga, {}, 120),
]


def problems(loop, layout):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(20, 6)) * (rng.random((20, 6)) < 0.4)
    rows[3] = 0
    target, extras = rng.normal(size=20), {"weights": rng.random(20), "start": rng.normal(size=6)}
    drawn = extras | {"sampling": "uniform" if loop is loops.Saga else "importance"}
    with_ones, classes = np.column_stack([rows[:, 1:], np.ones(20)]), drawn | {"start": rng.normal(size=18)}
    every = [
        solvers.LeastSquares(layout(rows), target, 2, **extras),
        solvers.Logistic(layout(rows), target > 0, 2, **extras),
        solvers.RobustLeastSquares(layout(rows), target, 3, **extras),
        solvers.NonconvexPL(),
        solvers.RobustLeastSquares(layout(rows), target, 3, **drawn),
        solvers.LeastSquares(layout(rows), target, 2, l1=0.02, lower=-2, upper=0.05, sampling=drawn["sampling"]),
        solvers.Huber(layout(rows), target, 2, delta=0.5, **drawn),
        solvers.Logistic(layout(with_ones), target > 0.5, 2, units=Units(intercept=True), **drawn),
        solvers.Multinomial(layout(with_ones), np.digitize(target, [0, 1]), 2, units=Units(intercept=True), **classes),
        solvers.Multinomial(layout(rows), np.digitize(target, [0, 1]), 2, l1=0.01, **classes),
    ]
    return [problem for problem in every if loop.supports(problem)]


def numbers(runner):
    parts = [v if isinstance(v, np.ndarray) else [*v.mean(), v.spread()] for _, v in sorted(runner.state.items())]
    return np.concatenate([*parts, [runner.gradients, runner.steps, runner.periods, runner.epoch_length]])


def advanced(build, problem, parameters, periods, seed=5):
    runner = build(problem, STEPS | parameters, seed)
    runner.advance(periods)
    return runner


@pytest.mark.parametrize(("loop", "parameters", "periods"), CASES)
def test_sparse_loop_dense_loop_and_driver_agree(loop, parameters, periods):
    pairs = list(zip(problems(loop, np.array), problems(loop, sparse.csr_matrix), strict=True))
    assert len(pairs) >= 3
    for dense, thin in pairs:
        expected = numbers(advanced(PLAIN[loop], dense, parameters, periods))
        for build, problem in ((loop, dense), (loop, thin), (PLAIN[loop], thin)):
            assert numbers(advanced(build, problem, parameters, periods)) == pytest.approx(expected, 1e-9, 1e-12)


@pytest.mark.parametrize(("loop", "parameters", "periods"), CASES)
def test_chunks_and_pickling_change_nothing(loop, parameters, periods):
    problem = problems(loop, np.array)[0]
    for build in (loop, PLAIN[loop]):
        runner = build(problem, STEPS | parameters, 5)
        runner._chunk = 3
        for _ in range(periods):
            runner.advance(1)
            runner = pickle.loads(pickle.dumps(runner))
        assert np.array_equal(numbers(runner), numbers(advanced(build, problem, parameters, periods)))
    assert not np.array_equal(numbers(runner), numbers(advanced(build, problem, parameters, periods, seed=6)))


@pytest.mark.parametrize(
    ("loop", "parameters", "periods", "count"),
    [
        (loops.VrAgda, {"N": 5, "T": 3, "batch": 2}, 2, 2 * 3 * (20 + 2 * 2 * 5)),
        (loops.SvrgPlusPlus, {"m0": 10, "growth": 1.1}, 3, 3 * 20 + 2 * (10 + 11 + 13)),
        (loops.Saga, {}, 7, 20 + 7),
    ],
)
def test_gradient_counts(loop, parameters, periods, count):
    assert advanced(loop, problems(loop, np.array)[0], parameters, periods).gradients == count


@pytest.mark.slow
def test_a_runner_resumes_from_read_only_maps(tmp_path):
    problem = problems(loops.Saga, np.array)[0]
    for name, build in enumerate((loops.Saga, PLAIN[loops.Saga])):
        joblib.dump(advanced(build, problem, {}, 5), tmp_path / str(name))
        runner = joblib.load(tmp_path / str(name), mmap_mode="r")
        runner.advance(5)
        assert numbers(runner) == pytest.approx(numbers(advanced(build, problem, {}, 10)))


def test_a_restart_is_uniform_over_the_points_at_which_a_step_began():
    walk = Algorithm(lambda f, x, x_snap: {"x": x + 1}, X | SNAP, "epochs")
    problem = solvers.LeastSquares([[1.0]], [0.0])
    ends = [int(advanced(walk, problem, {"N": 2, "T": 2}, 1, seed).state["x_snap"][0]) for seed in range(400)]
    assert np.bincount(ends) == pytest.approx([100] * 4, abs=30)


def test_a_restart_begins_every_vector_again():
    kinds = X | SNAP | {"before": ("point", "x"), "m": ("direction", "x")}
    walk = Algorithm(lambda f, x, x_snap, before, m: {"x": x + 1, "before": x, "m": m + 1}, kinds, "epochs")
    state = advanced(walk, solvers.LeastSquares([[1.0]], [0.0]), {"N": 5, "T": 2}, 1).state
    assert state["x"] == state["x_snap"] == state["before"] and state["m"] == 0


@pytest.mark.parametrize("loop", PLAIN)
def test_divergence_stops_a_run(loop):
    parameters = {"alpha": 50, "beta": 50, "eta": 50, "N": 10, "m0": 10, "growth": 2, "p": 0.1}
    for build in (loop, PLAIN[loop]):
        runner = advanced(build, problems(loop, np.array)[0], parameters, 10**9)
        assert runner.diverged and runner.steps < 10**5


@pytest.mark.parametrize(
    ("loop", "parameters", "message"),
    [
        (loops.Svrg, {}, "N is missing"),
        (loops.Svrg, {"N": 0}, "N must be a whole number"),
        (loops.Svrg, {"N": 2, "eta": float("nan")}, "eta must be"),
        (loops.Svrg, {"N": 2, "eta": "1e-999999999"}, "eta must be"),
        (loops.Svrg, {"N": 2, "decay": 1}, "without epochs"),
        (loops.LSvrg, {"p": 2}, "probability"),
        (loops.Saga, {"batch": 2}, "takes none"),
        (loops.Saga, {"ridge": 0}, "own ridge"),
    ],
)
def test_bad_parameters(loop, parameters, message):
    with pytest.raises(InputError, match=message):
        loop(problems(loop, np.array)[0], STEPS | parameters)


def test_a_problem_of_the_wrong_kind_is_refused():
    for build in (loops.Svrg, PLAIN[loops.Svrg]):
        with pytest.raises(InputError):
            build(solvers.NonconvexPL(), {"eta": 0.1, "N": 2})


@pytest.mark.slow
def test_the_loops_run_where_numba_has_nowhere_to_cache():
    # With no folder named, this locator finds none, as all of them do in a read-only install with no home.
    environment = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    script = (
        "import numpy, solvers.loops, solvers.sampling as s; s.alias_table(numpy.ones(1)); print(s.alias_table.stats)"
    )
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and "cache_path=None" in done.stdout, done.stderr
