"""The bound that each guarantee gives after k periods."""

from dataclasses import replace
from fractions import Fraction as F

import pytest
import sympy

from lyapunov.guarantees import catalogue as rows
from lyapunov.guarantees.guarantee import Chaining, Guarantee

FIELDS = {"gamma": F(1, 2), "theta": F(1, 3), "noise": F(1, 10), "constant": F(6), "N": 3, "T": 4, "growth": F(2)}


@pytest.mark.parametrize(
    ("guarantee", "by_hand"),
    [
        (rows.PER_STEP, F(5, 4)),
        (rows.CONSTANT_NOISE, F(5, 4) + F(1, 5)),
        (rows.DIMINISHING, F(10, 3)),
        (rows.PER_EPOCH, F(5, 64)),
        (rows.RESTARTABLE, F(5, 64)),
        (rows.PER_RESTART, F(5, 36)),
        (rows.GROWING, F(5, 4)),
        (rows.AVERAGED, F(5, 4)),
        (rows.MEAN_OVER_STEPS, F(15)),
        (replace(rows.MEAN_OVER_EPOCHS, noisy=True), F(5) + F(1, 10)),
    ],
)
def test_each_bound_after_two_periods_from_five_is_the_one_worked_by_hand(guarantee, by_hand):
    assert guarantee.bound(FIELDS, 2, F(5)) == by_hand
    assert guarantee.bound({name: float(value) for name, value in FIELDS.items()}, 2, 5.0) == pytest.approx(by_hand)
    symbols = {name: sympy.Symbol(name) for name in FIELDS}
    assert guarantee.bound(symbols, 2, 5, sympy.Max).subs({symbols[name]: FIELDS[name] for name in FIELDS}) == by_hand


def test_the_larger_of_two_terms_decides_a_bound():
    assert rows.DIMINISHING.bound(FIELDS, 2, F(1, 10)) == F(2, 3) * F(2, 5)
    assert rows.GROWING.bound(FIELDS | {"theta": F(3, 4)}, 2, 1) == F(9, 16)


@pytest.mark.parametrize(
    "row",
    [
        {"loop_parameters": ("N", "T"), "noisy": True},
        {"chaining": Chaining.AVERAGE, "noisy": True},
        {"loop_parameters": ("N",), "diminishing": True},
        {"chaining": Chaining.TELESCOPE, "diminishing": True},
    ],
)
def test_a_row_that_no_chaining_proves_is_refused(row):
    with pytest.raises(ValueError, match="no chaining"):
        Guarantee(**{"variant": "wishful", "chaining": Chaining.CONTRACT} | row)


def test_diminishing_steps_have_no_floor_and_no_fixed_factor():
    assert (rows.DIMINISHING.floor(FIELDS), rows.DIMINISHING.factor_period) == (0, None)


def test_noise_leaves_a_floor_over_epochs_too():
    assert rows.NOISY_EPOCHS.bound(FIELDS, 2, F(5)) == F(5, 64) + F(1, 5)


def test_what_a_guarantee_leaves_out_of_its_inequality_is_zero():
    assert rows.PER_STEP.inequality({"gamma": F(1, 2), "lower": 3}) == (F(1, 2), 0, 0, 0, 0, 3, 0)


@pytest.mark.parametrize(
    ("guarantee", "variant", "fields"),
    [
        (rows.PER_STEP, "last-iterate", "gamma lower"),
        (rows.CONSTANT_NOISE, "constant", "gamma lower noise"),
        (rows.NOISY_EPOCHS, "constant", "gamma lower noise"),
        (rows.DIMINISHING, "diminishing", "gamma lower noise"),
        (rows.GROWING, "average", "theta"),
        (rows.AVERAGED, "averaged-snapshot", "gamma theta"),
        (rows.MEAN_OVER_STEPS, "average", "constant"),
    ],
)
def test_a_file_names_each_guarantee_and_its_exact_fields(guarantee, variant, fields):
    assert (guarantee.labels, [guarantee.rate, *guarantee.searched]) == ({"variant": variant}, fields.split())
