import pkgutil
from functools import partial

import numpy as np
import pytest

import solvers
from lyapunov.methods.registry import BUILT_IN
from lyapunov.runs.experiment import plain_driver

PARAMETERS = {"alpha": 0.01, "beta": 0.02, "eta": 0.05, "ridge": 0.5, "p": 0.3, "N": 7, "m0": 3, "growth": 2}


@pytest.mark.parametrize("name", [name for name, entry in BUILT_IN.items() if entry.compiled])
def test_a_compiled_loop_runs_the_update_that_is_proved(name):
    entry, rng = BUILT_IN[name], np.random.default_rng(0)
    data = rng.normal(size=(20, 4)), rng.normal(size=20)
    model = solvers.RobustLeastSquares if entry.method.minimax else partial(solvers.LeastSquares, ridge=0.5)
    problem = model(*data, start=np.ones(4))
    compiled, plain = (
        build(problem, PARAMETERS, 1) for build in (pkgutil.resolve_name(entry.compiled), plain_driver(entry.method))
    )
    for runner in compiled, plain:
        runner.advance(5)
    assert (plain.state["x"] != 1).all()
    for point in entry.method.iterates.values():
        assert compiled.state[point] == pytest.approx(plain.state[point], rel=1e-9, abs=1e-14)
