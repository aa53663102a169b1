"""Every interpreter of a step refuses an operation that it does not know, and none takes it for a gradient.

The documents and the falsifier have such tests beside their others.
"""

from enum import Enum
from fractions import Fraction

import numpy as np
import pytest

import solvers
from lyapunov import InputError, Point, Step, certify, method
from lyapunov.checker.probing import arbitrary_values
from lyapunov.kernel.recording import describe
from lyapunov.kernel.trace import Trace
from lyapunov.language.loops import Steps
from lyapunov.language.oracle import F, Operator, Shape
from lyapunov.methods.registry import built_in
from lyapunov.proofs.spectral import scope
from lyapunov.proofs.spectral.mode import Mode
from lyapunov.proofs.spectral.spectrum import LeastSquares
from lyapunov.runs.solver import for_solvers
from solvers.description import require_runnable
from solvers.driver import Driver
from solvers.loops.general import Interpreted

GD = built_in("gd")
VALUES = arbitrary_values(GD)
OTHER = Operator("g", forward="other", backward="other-backward", drawn="other-noise")
CHANGES = {
    "shape": {"shape": Enum("Later", {"SIDEWAYS": "sideways"}).SIDEWAYS},
    "forward": {"operator": OTHER},
    "backward": {"operator": OTHER, "shape": Shape.BACKWARD, "step": Fraction(1)},
    "drawn": {"operator": OTHER, "shape": Shape.DRAWN, "sample": 1},
}


def changed(change):
    """Gradient descent, with another operation in the place of its gradient."""
    step = describe(GD, VALUES)
    [path] = step.paths
    operations = tuple(o._replace(**change) if o.operator == F else o for o in path.operations)
    return step._replace(paths=(path._replace(operations=operations, samples=change.get("sample", 0)),))


def by_the_kernel(step):
    Trace(GD, VALUES).replay(step.paths[0]).changed()


def by_the_scope_of_spectral_proofs(step):
    if reason := scope.obstacle(step):
        raise InputError(reason)


def in_a_mode(step):
    Mode(step, LeastSquares(1, 2, 3, 0), ["x"], Fraction(1), epochs=False)


def before_a_run(step):
    require_runnable(step, "it")


def on_arrays(kind):
    def run(step):
        problem = solvers.LeastSquares(np.eye(3), np.ones(3))
        kind(problem, {"eta": 0.1}, 0, for_solvers(step), Steps()).advance(2)

    return run


INTERPRETERS = {
    "kernel": by_the_kernel,
    "scope": by_the_scope_of_spectral_proofs,
    "mode": in_a_mode,
    "run": before_a_run,
    "driver": on_arrays(Driver),
    "compiled": on_arrays(Interpreted),
}


@pytest.mark.parametrize("interpret", INTERPRETERS.values(), ids=INTERPRETERS)
def test_only_known_operations_are_interpreted(interpret):
    interpret(changed({}))
    for change in CHANGES.values():
        with pytest.raises(InputError):
            interpret(changed(change))


@pytest.mark.parametrize(
    "operation",
    [
        lambda f, x: f.apply(OTHER, "x", (x,)),
        lambda f, x: f.backward(OTHER, "x", x, 1),
        lambda f, x: f.sample().apply(Operator("J", drawn="jitter"), "x", (x,)),
    ],
    ids=["forward", "backward", "drawn"],
)
def test_an_operator_of_which_no_assumption_speaks_is_not_certified(operation):
    own = method(x=Point(), eta=Step())(lambda f, x, eta: {"x": x - eta * operation(f, x)})
    with pytest.raises(InputError):
        certify(own, L=1, mu=0.1, eta=1)
