"""A program that is traced once is the program that would be built at other parameters."""

import functools
from fractions import Fraction

import numpy as np
import pytest

import lyapunov
from lyapunov import Point, Step
from lyapunov.search.numerics.playback import Tape
from lyapunov.search.numerics.solver import Constraint
from lyapunov.search.numerics.working_set import WorkingSet
from lyapunov.search.sdp.parametric import ParametricProgram


def test_large_terms_cancel_before_a_float_is_made():
    tape = Tape([Fraction(1, 3), 2])
    x, y = tape.inputs
    player = tape.player([tape.place_of(number) for number in ((1 + x) ** 2 - 1, 2 / y - abs(-x), x**-1)])
    assert list(player([Fraction(1, 10**30), 4])) == pytest.approx([2e-30, 0.5, 1e30], rel=1e-15, abs=0)
    assert list(player([Fraction(1, 10**30), 8])) == pytest.approx([2e-30, 0.25, 1e30], rel=1e-15, abs=0)


def test_a_comparison_with_another_outcome_gives_nothing():
    tape = Tape([Fraction(1, 3)])
    player = tape.player([tape.place_of(min(tape.inputs[0], Fraction(1, 2)) * 3)])
    assert player([1]) is None and list(player([Fraction(1, 6)])) == [0.5]


def test_a_division_by_zero_leaves_the_player_right():
    tape = Tape([2, 3])
    x, y = tape.inputs
    player = tape.player([tape.place_of(1 / (x - 1) + x * y)])
    assert list(player([2, 3])) == [7]
    with pytest.raises(ZeroDivisionError):
        player([1, 5])
    assert list(player([2, 5])) == [11]


@pytest.mark.parametrize(
    ("method", "options"),
    [("heavy-ball", {"mu": 0.1}), ("page", {"mu": 0.01, "n": 100}), ("agda", {"mu": 0.1})],
)
def test_a_moved_program_has_the_rate_of_one_built_there(method, options, monkeypatch):
    moved, conic = [], ParametricProgram.conic
    monkeypatch.setattr(ParametricProgram, "conic", lambda self, at: moved.append((self, at)) or conic(self, at))
    gamma = float(lyapunov.certify(method, L=1, **options).guarantee["gamma"])
    traced, template = next(pair for pair in moved[::-1] if pair[0] is moved[0][0])
    built = template.goal.estimate(template.goal.program(gamma), gamma, 1e3)
    traced.program.conic = conic(traced, template)
    assert template.goal.estimate(traced.program, gamma, 1e3).number == pytest.approx(built.number, rel=3e-3)


def test_an_update_that_branches_on_its_step_is_still_tuned():
    @lyapunov.method(x=Point(), eta=Step())
    def kinked(f, x, eta):
        return {"x": x - min(eta, (eta + 1) / 2) * f.grad(x)}

    assert lyapunov.certify(kinked, L=1, mu=0.1).guarantee["factor"] == pytest.approx((9 / 11) ** 2, rel=1e-3)


def test_a_working_set_gives_the_answer_of_the_whole_program():
    """The greatest x with every [[1, x·c], [x·c, 1]] semidefinite."""
    slopes = np.random.default_rng(0).uniform(-3, 3, 200)
    squares = np.array([[[0, k], [k, 0]] for k in range(1, 201)])
    rows, offset = np.r_[0, slopes][:, None], np.eye(1, 201)[0]
    cones = WorkingSet([], {2: squares}, at_once=False)
    found = cones.minimise(np.array([-1.0]), rows, offset, Constraint.between([0], [10]), 1e-9)
    assert found.point[0] == pytest.approx(1 / abs(slopes).max())


@pytest.mark.slow
def test_a_slow_loop_points_to_a_faster_one():
    (note,) = lyapunov.certify("svrg", L=1, mu=1e-4, n=30_000).notes
    cheaper = float(note.partition("certified here at ")[2].split()[0])
    assert lyapunov.certify("l-svrg", L=1, mu=1e-4, n=30_000).guarantee["cost"] <= cheaper
    assert not lyapunov.certify("svrg", L=1, mu=1e-4, n=30_000, assume="pl").notes


@functools.cache
def half(number):
    return number / 2


@lyapunov.method(x=Point(), eta=Step())
def with_a_cache(f, x, eta):
    return {"x": x - 2 * half(eta) * f.grad(x)}


def test_a_cache_does_not_carry_a_recorded_number_into_the_next_search():
    assert [lyapunov.certify(with_a_cache, L=1, mu=0.5).guarantee["factor"] < 0.112 for _ in range(2)] == [True, True]


def test_a_cache_does_not_carry_a_number_into_the_check():
    class Short(Fraction):
        __hash__ = Fraction.__hash__

        def __truediv__(self, other):
            return Fraction(1, 2)

    assert 2 * half(Short(5)) == 2 * half(Fraction(5)) == 1
    with pytest.raises(lyapunov.Rejected, match="no certificate found"):
        lyapunov.certify(with_a_cache, L=1, mu=0.5, eta=5)
