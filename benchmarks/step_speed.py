"""The time of one step: a user's method compiled against the plain driver, importance sampling against uniform draws,
and a sparse proximal step as the data grows wider.

    python benchmarks/step_speed.py

Each figure is the least of several alternating runs, in process CPU time.
"""

from __future__ import annotations

import sys
import time
from fractions import Fraction

import numpy as np
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import solvers
from lyapunov import Epochs, Estimate, Given, Point, Probability, Step, Table, method
from lyapunov.kernel.recording import describe
from lyapunov.language.method import Method
from lyapunov.runs.solver import for_solvers
from solvers import loops
from solvers.algorithm import LOOPS
from solvers.loops.general import Interpreted

REPEATS, COMPILED_STEPS, PLAIN_STEPS = 7, 200_000, 2000
# So short that no run converges, since arithmetic on subnormal numbers is slow.
STEP = Fraction(1, 10**7)


@method(loop=Epochs(), x=Point(), g=Estimate(), eta=Step())
def sarah(f, x, g, eta):
    new, fi = x - eta * g, f.sample()
    return {"x": new, "g": g + fi.grad(new) - fi.grad(x)}


@method(x=Point(), table=Table(shift="ridge"), eta=Step(), ridge=Given())
def sag(f, x, table, eta, ridge):
    table = table.store(f.sample(), x)
    return {"x": x - eta * (table.mean() + ridge * x), "table": table}


@method(x=Point("x"), y=Point("y"), g=Estimate("x"), h=Estimate("y"), eta=Step(), p=Probability())
def page_gda(f, x, y, g, h, eta, p):
    u, v = x - eta * g, y + eta * h
    if f.coin(p):
        return {"x": u, "y": v, "g": f.grad_x(u, v), "h": f.grad_y(u, v)}
    fi = f.sample()
    return {"x": u, "y": v, "g": g + fi.grad_x(u, v) - fi.grad_x(x, y), "h": h + fi.grad_y(u, v) - fi.grad_y(x, y)}


def parameters(problem: solvers.Problem) -> dict[str, Fraction | int]:
    steps = dict.fromkeys(("eta", "alpha", "beta"), STEP)
    return steps | {"n": problem.n, "N": 10 * problem.n, "p": Fraction(1, problem.n), "ridge": Fraction(1, problem.n)}


def compiled(defined: Method, problem: solvers.Problem) -> solvers.Runner:
    values = parameters(problem)
    return Interpreted(problem, values, 0, for_solvers(describe(defined, values)), defined.loop)


def plain(defined: Method, problem: solvers.Problem) -> solvers.Runner:
    slots = describe(defined, parameters(problem)).state
    state = {name: (slot.kind, "ridge" if slot.kind == "table" else slot.block) for name, slot in slots.items()}
    loop = next(name for name, loop in LOOPS.items() if type(loop) is type(defined.loop))
    return solvers.Algorithm(defined.update, state, loop)(problem, parameters(problem))


def nanoseconds(*runs: tuple[solvers.Runner, int]) -> list[float]:
    least = [np.inf] * len(runs)
    for _ in range(REPEATS):
        for index, (runner, steps) in enumerate(runs):
            began = time.process_time()
            runner.take_steps(steps)
            least[index] = min(least[index], (time.process_time() - began) / steps * 1e9)
    return least


def users_methods() -> bool:
    cancer, diabetes = load_breast_cancer(), load_diabetes()
    logistic = solvers.Logistic(scale(cancer.data), cancer.target)
    robust = solvers.RobustLeastSquares(scale(diabetes.data), scale(diabetes.target))
    cases = (sarah, logistic), (sag, logistic), (page_gda, robust), (page_gda, solvers.NonconvexPL())
    met = True
    for defined, problem in cases:
        slow, fast = nanoseconds((plain(defined, problem), PLAIN_STEPS), (compiled(defined, problem), COMPILED_STEPS))
        name = f"{defined.name} on {type(problem).__name__}"
        print(f"{name:34} driver {slow:7,.0f} ns, compiled {fast:5,.0f} ns: {slow / fast:.0f} times (needs 30)")
        met &= slow >= 30 * fast
    return met


def importance() -> bool:
    random, met = np.random.default_rng(0), True
    for rows, columns in ((546, 8), (200_000, 50)):
        X = random.normal(size=(rows, columns)) * random.lognormal(size=(rows, 1))
        data = X, random.normal(size=rows)
        builders = {
            "Svrg": (solvers.LeastSquares, lambda problem: loops.Svrg(problem, parameters(problem))),
            "VrAgda": (solvers.RobustLeastSquares, lambda problem: loops.VrAgda(problem, parameters(problem))),
            "sarah": (solvers.LeastSquares, lambda problem: compiled(sarah, problem)),
        }
        for name, (model, build) in builders.items():
            runners = [build(model(*data, sampling=sampling)) for sampling in ("uniform", "importance")]
            uniform, weighted = nanoseconds(*((runner, COMPILED_STEPS) for runner in runners))
            print(
                f"{name:7}{rows:>8,} × {columns:<3} uniform {uniform:4.0f} ns, by importance {weighted:4.0f} ns: "
                f"{weighted / uniform:.2f} times (at most 1.5)"
            )
            met &= weighted <= 1.5 * uniform
    return met


def width() -> bool:
    random, rows, entries, runs = np.random.default_rng(0), 20_000, 20, []
    widths = (10**3, 10**4, 10**5)
    for columns in widths:
        places = np.repeat(np.arange(rows), entries), random.integers(columns, size=rows * entries)
        X = sparse.csr_array((random.normal(size=rows * entries), places), shape=(rows, columns))
        problem = solvers.LeastSquares(X, random.normal(size=rows), l1=1e-4)
        runs.append((loops.Saga(problem, {"eta": 1 / (3 * problem.component_smoothness)}), COMPILED_STEPS))
    times = nanoseconds(*runs)
    for columns, taken in zip(widths, times, strict=True):
        print(f"proximal Saga, {entries} entries in a row of {columns:>7,}: {taken:5,.0f} ns")
    return times[-1] <= 10 * times[0]


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(0 if all([users_methods(), importance(), width()]) else 1)
