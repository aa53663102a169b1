from fractions import Fraction
from math import comb

import pytest

from lyapunov.kernel.bernstein import coefficients, cover, factorised, matrix_coefficients
from lyapunov.kernel.polynomials import Polynomial

x, y = Polynomial.variable("x"), Polynomial.variable("y")
UNIT = {"x": (0, 1), "y": (0, 1)}
THIRD, TINY = Fraction(1, 3), Fraction(1, 10**30)


def test_the_coefficients_give_the_polynomial_back():
    p, box, degrees = 3 * x**3 * y - x * y**2 + 2 * x - 7, {"x": (-2, THIRD), "y": (2, 5)}, (4, 2)
    s, u = (x + 2) / (THIRD + 2), (y - 2) / 3
    total = 0
    for (i, j), c in coefficients(p, box, degrees).items():
        total += c * comb(4, i) * s**i * (1 - s) ** (4 - i) * comb(2, j) * u**j * (1 - u) ** (2 - j)
    assert total == p


def test_a_matrix_takes_the_least_degrees_that_hold_it():
    assert matrix_coefficients([[x, 2], [None, 0]], UNIT) == {(0, 0): [[0, 2], [2, 0]], (1, 0): [[1, 2], [2, 0]]}
    assert matrix_coefficients([[0]], UNIT) == {(0, 0): [[0]]}


@pytest.mark.parametrize(
    ("matrix", "semidefinite", "definite"),
    [
        ([], True, True),
        ([[TINY]], True, True),
        ([[-TINY]], False, False),
        ([[0, 0], [0, 1]], True, False),
        ([[0, TINY], [TINY, 1]], False, False),
        ([[0, 0], [0, -1]], False, False),
        ([[4, 2], [2, 1]], True, False),
        ([[4, 2], [2, 1 - TINY]], False, False),
        ([[2, 1, 1], [1, 2, -1], [1, -1, 2]], True, False),
        ([[2, 1, 1], [1, 2, -1], [1, -1, 2 + TINY]], True, True),
        ([[2, 1, 1], [1, 2, -1], [1, -1, 2 - TINY]], False, False),
        ([[1, 0, 2], [0, 1, 0], [2, 0, 3]], False, False),
    ],
)
def test_elimination_is_exact(matrix, semidefinite, definite):
    pivots, size = factorised(matrix), range(len(matrix))
    assert (pivots is not None, pivots is not None and len(pivots) == len(matrix)) == (semidefinite, definite)
    if pivots is not None:
        assert [[sum(d * c.get(i, 0) * c.get(j, 0) for d, c in pivots) for j in size] for i in size] == matrix


def test_a_box_is_halved_until_its_coefficients_pass():
    matrix = [[(x - THIRD) ** 2 + (y - THIRD) ** 2 + Fraction(1, 100), x / 20], [x / 20, 1]]
    pieces = cover(matrix, UNIT)
    areas = [(p.box["x"][1] - p.box["x"][0]) * (p.box["y"][1] - p.box["y"][0]) for p in pieces]
    assert len(pieces) > 2 and sum(areas) == 1
    assert cover(matrix, UNIT, halvings=len(pieces) - 1) == pieces
    assert cover(matrix, UNIT, halvings=len(pieces) - 2) is None


def test_the_halves_meet_in_the_middle():
    pieces = cover([[(x - 2) ** 2 + y]], {"y": (0, 1), "x": (1, 3)})
    assert [piece.box for piece in pieces] == [{"y": (0, 1), "x": (1, 2)}, {"y": (0, 1), "x": (2, 3)}]


@pytest.mark.parametrize(
    "entry", [x + y - TINY, 2 - x - y - TINY, 1 - x + y - TINY, (x - THIRD) ** 2 - TINY, (3 * y - 2) ** 2 - TINY]
)
def test_a_sign_that_fails_only_in_a_tiny_part_is_not_accepted(entry):
    assert cover([[entry]], UNIT) is None


def test_the_boundary_is_semidefinite():
    assert cover([[x]], UNIT) and cover([[x - TINY]], UNIT) is None


@pytest.mark.parametrize("entry", [1 / x, x + 1 / x, Polynomial.variable("z")])
def test_what_is_no_polynomial_on_the_box_is_refused(entry):
    with pytest.raises(ValueError, match=r"power|variable"):
        cover([[entry]], UNIT)
