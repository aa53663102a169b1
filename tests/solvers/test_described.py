"""An update run as Python, its description on the plain driver, and its description compiled, are the same run."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from traces import operators

import solvers
from lyapunov.kernel.domains import T
from lyapunov.kernel.recording import describe
from lyapunov.language.declarations import Direction, Estimate, Given, Point, Probability, Snapshot, Step, Table
from lyapunov.language.loops import AveragedEpochs, Epochs, GrowingEpochs
from lyapunov.language.method import method
from lyapunov.runs.solver import for_solvers
from solvers.algorithm import LOOPS
from solvers.driver import Driver
from solvers.loops.general import Interpreted
from solvers.units import Units

GAME = {"x": Point("x"), "y": Point("y"), "eta": Step("x")}
SVRG = {"x": Point(), "snap": Snapshot("x"), "eta": Step()}


def svrg(f, x, snap, eta):
    fi = f.sample()
    return {"x": f.prox(x - eta * (fi.grad(x) - fi.grad(snap) + f.grad(snap)), eta)}


@method(loop=AveragedEpochs(), **SVRG, before=Point(), m=Direction())
def svrg_with_memory(f, x, snap, before, m, eta):
    new = svrg(f, x + m / 4, snap, eta)["x"]
    return {"x": new, "before": x, "m": (new - before) / 2}


@method(loop=Epochs(restart=True), x=Point(), g=Estimate(), eta=Step())
def sarah(f, x, g, eta):
    new, fi = f.prox(x - eta * g, eta), f.sample()
    return {"x": new, "g": g + fi.grad(new) - fi.grad(x)}


@method(x=Point(), w=Point(), eta=Step(), p=Probability())
def two_coins(f, x, w, eta, p):
    new = svrg(f, x, w, eta)["x"]
    move, stay = f.coin(p), f.coin(p / 2)
    return {"x": x if stay else new - eta * f.sample().grad(new), "w": x if move else w}


@method(x=Point(), w=Point(), m=Direction(), eta=Step())
def swapping(f, x, w, m, eta):
    return {"x": w - eta * m, "w": x, "m": 0 * x if f.coin(Fraction(1, 2)) else f.grad(x)}


@method(x=Point(), table=Table(shift="shift"), eta=Step(), shift=Given())
def saga(f, x, table, eta, shift):
    fi = f.sample()
    stored = table.store(fi, x)
    return {"x": f.prox(x - eta * (fi.grad(x) - table[fi] + (table.mean() + stored.mean()) / 2), eta), "table": stored}


@method(x=Point(), eta=Step())
def sgd(f, x, eta):
    return {"x": x - eta * f.sample().grad(x - eta * f.sample().grad(x))}


@method(**GAME, g=Estimate("x"), h=Estimate("y"), p=Probability())
def page_gda(f, x, y, g, h, eta, p):
    u, v = x - eta * g, y + eta * h
    if f.coin(p):
        return {"x": u, "y": v, "g": f.grad_x(u, v), "h": f.grad_y(u, v)}
    fi = f.sample()
    return {"x": u, "y": v, "g": g + fi.grad_x(u, v) - fi.grad_x(x, y), "h": h + fi.grad_y(u, v) - fi.grad_y(x, y)}


@method(**GAME, s=Table(shift="shift"), t=Table(shift="shift", block="y"), shift=Given())
def saga_agda(f, x, y, s, t, eta, shift):
    fi = f.sample()
    u = x - eta * (fi.grad_x(x, y) - s[fi] + s.mean())
    fj = f.sample()
    v = y + eta * (fj.grad_y(u, y) - t[fj] + t.mean())
    return {"x": u, "y": v, "s": s.store(fi, x, y), "t": t.store(fj, u, y)}


@method(**GAME, u=Point("x"), v=Point("y"))
def optimistic(f, x, y, u, v, eta):
    G, H = 2 * f.grad_x(x, y) - f.grad_x(u, v), 2 * f.grad_y(x, y) - f.grad_y(u, v)
    return {"x": x - eta * G, "y": y + eta * H, "u": x, "v": y}


CASES = [
    (method(loop=Epochs(), **SVRG)(svrg), {"N": 7, "batch": 3}, 4),
    (method(loop=Epochs(restart=True), **SVRG)(svrg), {"N": 1, "T": 5}, 4),
    (method(loop=GrowingEpochs(), **SVRG)(svrg), {"m0": 3, "growth": 2}, 4),
    (svrg_with_memory, {"N": 6}, 4),
    (sarah, {"N": 5, "batch": 2}, 4),
    (sarah, {"N": 4, "T": 2}, 4),
    (two_coins, {}, 40),
    (swapping, {}, 20),
    (saga, {"shift": Fraction(1, 2)}, 50),
    (saga, {"shift": Fraction(0)}, 50),
    (sgd, {"decay": Fraction(1, 5), "batch": 2}, 30),
    (page_gda, {"batch": 2}, 40),
    (saga_agda, {"shift": Fraction(0)}, 40),
    (saga_agda, {"shift": Fraction(1, 3)}, 40),
    (optimistic, {}, 10),
]
each_case = pytest.mark.parametrize(("defined", "given", "periods"), CASES, ids=[case[0].name for case in CASES])


def problems(defined):
    random = np.random.default_rng(0)
    rows = random.normal(size=(20, 6)) * (random.random((20, 6)) < 0.4)
    rows[3] = 0
    target, shared = random.normal(size=20), {"weights": random.random(20), "start": random.uniform(-0.2, 0.2, 6)}
    drawn = shared | {"sampling": "uniform" if defined.named(Table) else "importance"}
    if defined.minimax:
        robust = solvers.RobustLeastSquares
        return [
            robust(rows, target, 3, **drawn),
            robust(sparse.csr_array(rows), target, **shared),
            solvers.NonconvexPL(),
        ]
    return [
        solvers.LeastSquares(rows, target, 0.5, **drawn),
        solvers.Logistic(sparse.csr_array(rows), target > 0, 0.5, l1=0.02, **shared),
        solvers.Huber(rows, target, 0.5, delta=0.3, l1=0.01, lower=-0.2, upper=0.2, **drawn),
        solvers.Logistic(np.column_stack([rows[:, 1:], np.ones(20)]), target > 0.5, 0.5, units=Units(intercept=True)),
    ]


def runner(kind, defined, problem, given, seed=5):
    values = {"eta": Fraction(1, 30), "p": Fraction(1, 4), "n": problem.n} | given
    traced = values | {"eta": values["eta"] * T} if "decay" in given else values
    step = describe(defined, traced, operators(problem.composite))
    if kind is not solvers.Algorithm:
        return kind(problem, values, seed, for_solvers(step), defined.loop)
    details = {name: "shift" if s.kind == "table" else s.source or s.block for name, s in step.state.items()}
    state = {name: (slot.kind, details[name]) for name, slot in step.state.items()}
    loop = next(name for name, loop in LOOPS.items() if type(loop) is type(defined.loop))
    return solvers.Algorithm(defined.update, state, loop, ("eta",))(problem, values, seed)


def numbers(run):
    state, parts = run.state, [[run.steps, run.periods, run.epoch_length, run.gradients]]
    point = [state[block] for block in "xy" if block in state]
    for _, value in sorted(state.items()):
        parts.append(value if isinstance(value, np.ndarray) else [*value.mean(), value.spread(), value.spread(*point)])
    return np.concatenate(parts)


@each_case
def test_the_three_ways_agree(defined, given, periods):
    # An Algorithm's tables are for x alone, and it draws a sample when it is asked for, not when it is first used.
    kinds = [Driver, Interpreted] + [solvers.Algorithm] * (defined not in (saga_agda, sgd))
    for problem in problems(defined):
        runs = [runner(kind, defined, problem, given) for kind in kinds]
        for run in runs:
            run.advance(periods)
        assert not runs[0].diverged and (runs[0].state["x"] != problem.points(problem.start)[0]).any()
        for run in runs[1:]:
            assert numbers(run)[4:] == pytest.approx(numbers(runs[0])[4:], 1e-9, 1e-12)
        if defined is not optimistic:
            assert numbers(runs[1])[:4].tolist() == numbers(runs[0])[:4].tolist()


@each_case
def test_chunks_and_pickling_change_nothing(defined, given, periods):
    problem = problems(defined)[0]
    whole, pieces = (runner(Interpreted, defined, problem, given) for _ in range(2))
    whole.advance(periods)
    pieces._chunk = 3
    for _ in range(periods):
        pieces.advance(1)
        pieces = pickle.loads(pickle.dumps(pieces))
    assert np.array_equal(numbers(pieces), numbers(whole))


def test_diminishing_steps_are_those_of_the_schedule():
    problem = solvers.LeastSquares([[1.0]], [0.0], 0, start=[1.0])
    run = runner(Interpreted, sgd, problem, {"decay": 2, "eta": Fraction(1, 2)})
    run.advance(3)
    steps = [1 / 2, 1 / 4, 1 / 6]
    assert run.state["x"][0] == pytest.approx(np.prod([1 - step * (1 - step) for step in steps]))


@pytest.mark.parametrize("kind", [Driver, Interpreted])
def test_a_full_gradient_is_paid_for_once(kind):
    counts = []
    for defined, given, periods in (CASES[0], CASES[4], CASES[-1]):
        run = runner(kind, defined, problems(defined)[0], given)
        run.advance(periods)
        counts.append(run.gradients)
    assert counts == [4 * (20 + 2 * 3 * 7), 20 + 4 * (20 + 2 * 2 * 5), 11 * 20]


def test_an_averaged_epoch_starts_afresh_at_the_mean_of_the_new_iterates():
    problem = problems(svrg_with_memory)[0]
    run, iterates = runner(Interpreted, svrg_with_memory, problem, {"N": 100}), []
    for _ in range(3):
        run.take_steps(1)
        iterates.append(run.state["x"])
    run = runner(Interpreted, svrg_with_memory, problem, {"N": 3})
    run.advance()
    assert not run.state["m"].any()
    for name in ("x", "snap", "before"):
        assert run.state[name] == pytest.approx(np.mean(iterates, axis=0))


@pytest.mark.parametrize("kind", [Driver, Interpreted])
def test_divergence_stops_a_run(kind):
    run = runner(kind, sarah, problems(sarah)[0], {"N": 10, "eta": Fraction(50)})
    run.advance(10**9)
    assert run.diverged and run.steps < 10**5


@pytest.mark.parametrize("kind", [Driver, Interpreted])
def test_what_cannot_run_is_refused(kind):
    with pytest.raises(solvers.InputError, match="blocks"):
        runner(kind, sarah, solvers.NonconvexPL(), {"N": 2})
    with pytest.raises(solvers.InputError, match="no importance sampling"):
        runner(kind, saga, problems(sarah)[0], {"shift": Fraction(0)})


@pytest.mark.parametrize("kind", [Driver, Interpreted, solvers.Algorithm])
@pytest.mark.parametrize(
    "update",
    [lambda f, x, eta: {"x": f.resolvent(x, eta)}, lambda f, x, eta: {"x": x - eta * f.compress(f.grad(x))}],
    ids=["resolvent", "compress"],
)
def test_an_operation_that_the_solvers_lack_is_refused(kind, update):
    defined = method(x=Point(), eta=Step())(update)
    with pytest.raises(solvers.InputError, match="cannot be carried out"):
        runner(kind, defined, problems(defined)[0], {}).advance()
