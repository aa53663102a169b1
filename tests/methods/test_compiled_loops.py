from fractions import Fraction

import numpy as np
import pytest
from traces import operators

import solvers
from lyapunov.kernel.recording import describe
from lyapunov.methods.registry import BUILT_IN
from lyapunov.runs.solver import OWN_LOOPS, for_solvers
from solvers.driver import Driver

STEPS = {"alpha": "0.01", "beta": "0.02", "eta": "0.05", "ridge": "0.5", "p": "0.3"}
PARAMETERS = {name: Fraction(value) for name, value in STEPS.items()} | {"n": 20, "N": 7, "m0": 3, "growth": 2}


@pytest.mark.parametrize("name", [method.name for method in OWN_LOOPS])
def test_a_methods_own_loop_runs_the_step_that_is_proved(name):
    method, rng = BUILT_IN[name], np.random.default_rng(0)
    data, start = (rng.normal(size=(20, 4)), rng.normal(size=20)), np.ones(4)
    problems = [solvers.LeastSquares(*data, 0.5, start=start, l1=l1) for l1 in (0, 0.3)]
    for problem in [solvers.RobustLeastSquares(*data, start=start)] if method.minimax else problems:
        step = for_solvers(describe(method, PARAMETERS, operators(problem.composite)))
        compiled = OWN_LOOPS[method](problem, PARAMETERS, 1)
        plain = Driver(problem, PARAMETERS, 1, step, method.loop)
        for runner in compiled, plain:
            runner.advance(5)
        assert (plain.state["x"] != 1).all() and compiled.gradients == plain.gradients
        for point in method.iterates.values():
            assert compiled.state[point] == pytest.approx(plain.state[point], rel=1e-9, abs=1e-14)
