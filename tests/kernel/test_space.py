"""The unknowns that each shape of an operator gives, and the shapes that it lacks."""

from fractions import Fraction

import pytest
from traces import same

from lyapunov import InputError
from lyapunov.kernel.domains import POINT
from lyapunov.kernel.space import Space
from lyapunov.kernel.views import Measures
from lyapunov.language.oracle import COMPRESSOR, F, H, Operator

STEP = Fraction(1, 3)
SMOOTH = Operator("g", forward="other-gradient", value="other-gap")


def space_of(*operators, blocks=("x",)):
    space = Space(blocks, 1, (F, *operators), POINT)
    return space, *(space.optimum[block] + space.atom("state", block) for block in blocks)


def test_a_backward_step_on_f_moves_by_the_gradient_at_its_result():
    space, x = space_of(H)
    result = space.backward(F, "x", x, STEP)
    gradient = space.forward(F, "x", (result,))
    assert same(result, x - STEP * gradient) and not same(gradient, space.forward(F, "x", (x,)))
    (pair,) = space.pairs.values()
    assert same(pair.result, result) and same(pair.argument, x) and (pair.operator, pair.step) == (F, STEP)
    with pytest.raises(InputError, match="known only at the result of a prox"):
        space.forward(H, "x", (result,))


def test_a_compressed_vector_is_that_vector_plus_an_error_of_mean_zero():
    space, x = space_of(COMPRESSOR)
    ((error, share),) = (space.drawn(COMPRESSOR, "x", (x,), 2) - x).terms.items()
    assert (error.kind, error.centred, error.time, share) == ("compression-error", True, 2, 1)
    assert not same(space.drawn(COMPRESSOR, "x", (2 * x,), 2) - x, space.drawn(COMPRESSOR, "x", (x,), 2))
    with pytest.raises(InputError, match="its own draw"):
        space.drawn(COMPRESSOR, "x", (space.drawn(COMPRESSOR, "x", (x,), 1),), 1)


def test_a_compressor_is_no_term_of_the_objective():
    space, _ = space_of(COMPRESSOR)
    assert space.objective == [F] and not space.forward(F, "x", (space.optimum["x"],)).terms


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda space, x, y: space.forward(Operator("g", forward="absent"), "x", (x, y)), "known only at"),
        (lambda space, x, y: space.forward(F, "z", (x, y)), "grad_x"),
        (lambda space, x, y: space.backward(F, "x", x, STEP), "grad_x"),
        (lambda space, x, y: space.backward(H, "x", y, STEP), "of block x"),
        (lambda space, x, y: space.backward(Operator("g", backward="absent"), "x", x, STEP), "backward operation of g"),
        (lambda space, x, y: space.drawn(H, "x", (x,), 1), "drawn operation of h"),
        (lambda space, x, y: space.drawn(COMPRESSOR, "x", (y,), 1), "of block x"),
        (lambda space, x, y: Measures(space).backward(COMPRESSOR, "x", x, STEP), "backward operation of C"),
    ],
)
def test_an_operator_is_refused_outside_its_shapes_and_blocks(call, cause):
    with pytest.raises(InputError, match=cause):
        call(*space_of(H, COMPRESSOR, blocks=("x", "y")))


def test_a_term_with_no_backward_shape_takes_no_such_step():
    space, x = space_of(SMOOTH)
    with pytest.raises(InputError, match="backward operation of g"):
        space.backward(SMOOTH, "x", x, STEP)


def test_the_gaps_of_a_game_keep_their_names():
    space, x, y = space_of(blocks=("x", "y"))
    f = Measures(space)
    assert [value.kind for value in (f.primal_gap(x) + f.dual_gap(x, y)).terms] == ["primal-gap", "dual-gap"]
