"""The gradients and draws that a step is charged for, from which every cost follows."""

from fractions import Fraction as F

import pytest
from traces import VALUES, P, operators, plain, saga_agda

from lyapunov import Epochs, Estimate, Point, Probability, Snapshot, Table, method
from lyapunov.kernel.recording import describe
from lyapunov.language.calls import full_gradients, refreshed_gradients, sampled_gradients
from lyapunov.methods.registry import built_in

two_points = method(x=Point(), w=Point())
with_a_coin = method(x=Point(), w=Point(), p=Probability())
game = method(x=Point("x"), y=Point("y"), w=Point("x"))
ALWAYS, NEVER_MOVED = (1, 1), (1, 0)


def step_of(declared, **values):
    return describe(built_in(declared) if isinstance(declared, str) else declared, VALUES | values, operators())


@pytest.mark.parametrize(
    ("declared", "asked_and_moved"),
    [
        (two_points(lambda f, x, w: {"x": x - f.grad(x) - f.grad(w)}), [ALWAYS, NEVER_MOVED]),
        (two_points(lambda f, x, w: {"x": x - f.grad(w), "w": w}), [NEVER_MOVED]),
        (two_points(lambda f, x, w: {"x": x - f.grad(w), "w": 2 * w}), [ALWAYS]),
        (two_points(lambda f, x, w: {"x": x - f.grad(2 * w)}), [ALWAYS]),
        (two_points(lambda f, x, w: {"x": f.resolvent(w, 1)}), [ALWAYS]),
        (two_points(lambda f, x, w: {"x": f.resolvent(x, 1) + f.grad(x)}), [ALWAYS, ALWAYS]),
        (method(x=Point(), u=Table())(lambda f, x, u: {"x": f.grad(u.mean()), "u": u.store(f.sample(), x)}), [ALWAYS]),
        (game(lambda f, x, y, w: {"y": y + f.grad_y(x, y)}), [ALWAYS]),
        (game(lambda f, x, y, w: {"w": f.grad_x(x, y), "y": f.grad_y(x, y)}), [ALWAYS, ALWAYS]),
        (game(lambda f, x, y, w: {"x": f.grad_x(2 * x, y) + f.grad_x(3 * x, y)}), [ALWAYS, ALWAYS]),
        (with_a_coin(lambda f, x, w, p: {"x": x - f.grad(w), "w": x if f.coin(p) else w}), [(1, P)]),
        (with_a_coin(lambda f, x, w, p: {"x": f.grad(w) * (1 + f.coin(p))}), [NEVER_MOVED]),
        (with_a_coin(lambda f, x, w, p: {"x": x - f.grad(x) if f.coin(p) else w}), [(P, 1)]),
        (with_a_coin(lambda f, x, w, p: {"x": f.grad(x + w) * (1 + f.coin(p))}), [(P, 1), (1 - P, 1)]),
    ],
)
def test_a_full_gradient_is_reused_only_at_a_piece_of_state_that_stays(declared, asked_and_moved):
    assert full_gradients(step_of(declared)) == asked_and_moved


def test_a_path_that_is_never_taken_asks_for_nothing():
    rare = with_a_coin(lambda f, x, w, p: {"x": x if f.coin(p) else f.grad(w)})
    assert full_gradients(step_of(rare, p=F(1))) == []


@pytest.mark.parametrize(
    ("declared", "sampled", "refreshed"),
    [
        ("gd", 0, 0),
        ("svrg", 2, 1),
        ("l-svrg", 2, 1),
        ("saga", 1, 1),
        ("page", 2 * (1 - P), 1),
        (saga_agda, 2, 2),
        (method(loop=Epochs(), x=Point(), w=Snapshot("x"), g=Estimate())(lambda f, x, w, g: {"x": f.grad(w)}), 0, 2),
    ],
)
def test_sampled_gradients_and_those_that_begin_an_epoch(declared, sampled, refreshed):
    assert (sampled_gradients(step_of(declared)), refreshed_gradients(step_of(declared))) == (sampled, refreshed)


@pytest.mark.parametrize(
    ("declared", "draws", "samples"),
    [
        (plain(lambda f, x, eta: {"x": f.compress(x)}), 1, 0),
        (plain(lambda f, x, eta: {"x": f.compress(f.sample().grad(x))}), 2, 1),
        (plain(lambda f, x, eta: {"x": f.sample().grad(x) if f.coin(eta) else x}), 1, 1),
        (plain(lambda f, x, eta: {"x": x if f.coin(eta) else f.sample().grad(x)}), 1, 1),
        (method(x=Point(), u=Table())(lambda f, x, u: {"x": u[f.sample()]}), 1, 1),
    ],
)
def test_the_most_draws_on_any_path_and_those_that_are_of_components(declared, draws, samples):
    assert (step_of(declared).draws, step_of(declared).samples) == (draws, samples)
