"""Each call of an update is one operator in one shape, and an oracle that lacks it refuses."""

import pytest
from traces import ETA, VALUES, operators, plain

from lyapunov import InputError
from lyapunov.kernel.recording import describe
from lyapunov.language.oracle import COMPRESSOR, F, H, Operator, Proximal, Shape
from lyapunov.language.step import Operation, Path, Replay

X = ((0, 1),)


@pytest.mark.parametrize(
    ("update", "operation", "is_gradient"),
    [
        (lambda f, x, eta: {"x": f.grad(x)}, Operation(Shape.FORWARD, F, "x", (X,)), True),
        (lambda f, x, eta: {"x": f.sample().grad(x)}, Operation(Shape.DRAWN, F, "x", (X,), 1), True),
        (lambda f, x, eta: {"x": f.prox(x, eta)}, Operation(Shape.BACKWARD, H, "x", (X,), step=ETA), False),
        (lambda f, x, eta: {"x": f.resolvent(x, eta)}, Operation(Shape.BACKWARD, F, "x", (X,), step=ETA), False),
        (lambda f, x, eta: {"x": f.compress(x)}, Operation(Shape.DRAWN, COMPRESSOR, "x", (X,), 1), False),
    ],
)
def test_a_call_is_recorded_as_its_own_operation(update, operation, is_gradient):
    reading, recorded = describe(plain(update), VALUES, operators()).paths[0].operations
    assert (recorded, recorded.is_gradient, reading.is_gradient) == (operation, is_gradient, False)


def test_only_a_term_of_the_objective_may_be_absent():
    other = Operator("B", backward="other")
    (path,) = describe(plain(lambda f, x, eta: {"x": f.backward(other, "x", f.prox(x, eta), eta)}), VALUES).paths
    assert path.operations[1:] == (Operation(Shape.BACKWARD, other, "x", (X,), step=ETA),)


class OnlyFAndH(Proximal):
    def gradient(self, block, at):
        return "gradient", block, at

    def proximal(self, block, point, step):
        return "proximal", block, point, step


class AnyOperator(Proximal):
    def apply(self, operator, block, at):
        return operator, block, at

    def backward(self, operator, block, point, step):
        return operator, block, point, step


def test_either_pair_of_methods_gives_the_other():
    assert OnlyFAndH().grad_y(1, 2) == ("gradient", "y", (1, 2))
    assert OnlyFAndH().prox_y(1, 2) == ("proximal", "y", 1, 2)
    assert AnyOperator().gradient("y", (1, 2)) == (F, "y", (1, 2))
    assert AnyOperator().proximal("y", 1, 2) == (H, "y", 1, 2)


def test_an_oracle_of_f_and_h_refuses_any_other_operation():
    with pytest.raises(InputError, match="uses a backward operation of f"):
        OnlyFAndH().resolvent(1, 2)
    with pytest.raises(InputError, match="uses a forward or drawn operation of C"):
        OnlyFAndH().apply(COMPRESSOR, "x", (1,))


def test_a_replay_refuses_a_shape_that_it_does_not_know():
    path = Path((), 1, 0, (Operation("sideways", F, "x"),), {}, {})
    with pytest.raises(InputError, match="sideways operation of f"):
        Replay(path, AnyOperator(), {}).changed()
