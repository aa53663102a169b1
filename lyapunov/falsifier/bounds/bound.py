"""An inequality to be tested."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, cast

import numpy as np

from ...certificates.numbers import shorten
from ...classes.setting import Setting
from ...language.errors import InputError
from ..arithmetic.intervals import DOWN, Real, enclose
from ..arithmetic.matrices import Amount, Array, Vector, fractions
from ..dynamics.moments import quadratic_form, unknowns
from ..dynamics.stepping import Vectors
from ..functions.quadratic import Quadratic
from ..problem_classes.catalogue import functions_of
from ..problem_classes.choices import Choices
from .cases import Case, Numbers


class Sides(NamedTuple):
    """The claim is smaller ≤ larger. `start` is the value from which both are meant to have fallen a little."""

    smaller: Amount
    larger: Amount
    start: Amount | None = None

    @property
    def numbers(self) -> tuple[Real, Real]:
        """The two sides, where they were worked out at a point."""
        return cast(Real, self.smaller), cast(Real, self.larger)

    @property
    def broken(self) -> bool:
        return bool(self.smaller > self.larger)

    @property
    def ratio(self) -> float:
        """More than 1 where the claim is broken: smaller/larger, or the fall claimed over the fall found."""
        if self.start is None:
            top, bottom = self.smaller, self.larger
        else:
            top, bottom = self.start - self.larger, self.start - self.smaller
        if bottom > 0:
            return float(enclose(top / bottom))
        if top < 0 and bottom < 0:
            return float(enclose(bottom / top))
        return float("inf") if self.broken else 0.0


class Bound:
    """An inequality that is claimed for every function of a class, at every point, for all admissible numbers."""

    statement: str
    # Whether on a quadratic both sides are quadratic forms in the point, so that the worst point can be solved for.
    forms = True
    guesses_point = False  # whether that is only hoped, so that points are drawn too
    # Its share of the search, beside other bounds. With none, only its suggestions are tried.
    effort: float = 1
    if_untried = "no case could be tried"
    # Why it says less than the claim that it tests, if it does.
    caveat = ""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting

    def draw_numbers(self, choices: Choices) -> Numbers:
        """Whatever else the claim leaves free, such as the length of an epoch."""
        return {}

    def refusal(self, numbers: Numbers) -> str | None:
        """Why nothing is claimed for these numbers."""
        return None

    def setting(self, numbers: Numbers) -> Setting:
        return self._setting

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        """The vectors that make up a point, each as it is at the optimum."""
        raise NotImplementedError

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        raise NotImplementedError

    def suggestions(self) -> Iterator[Case]:
        """Cases that no random search would come upon. The first that can be worked out is tried."""
        return iter(())

    def remark(self, sides: Sides) -> str:
        """What these two sides show beyond the bound itself, if anything."""
        return ""

    def flaw(self, case: Case) -> str | None:
        """Why the bound does not speak of this case."""
        if reason := self.refusal(case.numbers):
            return reason
        unmet = functions_of(self.setting(case.numbers)).objection(case.function)
        return unmet and f"the function is not shown to be in the class: it fails {unmet}"

    def recheck(self, case: Case) -> Sides:
        """Both sides, from scratch. Raises InputError unless the bound speaks of this case."""
        if reason := self.flaw(case):
            raise InputError(reason)
        sizes = {name: len(at) for name, at in self.rest(case.function, case.numbers).items()}
        if {name: len(at) for name, at in case.point.items()} != sizes:
            raise InputError("the point must give " + ", ".join(f"{size} numbers for {n}" for n, size in sizes.items()))
        return self.measure(case)

    def measure(self, case: Case) -> Sides:
        return self.sides(self._as_claimed(case.function, case.numbers), case.point, case.numbers)

    def _as_claimed(self, f: Quadratic, numbers: Numbers) -> Quadratic:
        """With a μ, x* means the optimum nearest the iterate. With none, any optimum may be taken for it."""
        return replace(f, names_optimum=False) if self.setting(numbers).linear and f.is_flat else f

    def solves_for_point(self, f: Quadratic) -> bool:
        return self.forms and f.is_linear

    def worst_case(self, f: Quadratic, numbers: Numbers) -> tuple[Case, Sides]:
        """The point at which a quadratic comes nearest to breaking the bound. Floats choose it, and only choose."""
        lifted, vectors = unknowns(self._as_claimed(f, numbers), lambda g: self.rest(g, numbers))
        sides = self.sides(lifted, vectors, numbers)
        forms = Sides(*(quadratic_form(side, lifted.centre.shape[1]) for side in sides if side is not None))
        scale = forms.larger if forms.start is None else forms.start - forms.larger
        z = _top_direction(np.asarray(forms.smaller - forms.larger), np.asarray(scale))
        entries = iter(z)
        point = {name: (at + [next(entries) for _ in at]).view(Vector) for name, at in self.rest(f, numbers).items()}
        return Case(f, point, numbers), Sides(*(z.dot(np.asarray(form)).dot(z) for form in forms if form is not None))


def _floats(form: Array) -> Array:
    """A positive multiple of the form's symmetric part."""
    entries = [enclose(entry).middle if entry > 0 or entry < 0 else Decimal(0) for entry in form.ravel().tolist()]
    largest = max(entry.copy_abs() for entry in entries) or 1
    scaled = np.array([float(DOWN.divide(entry, largest)) for entry in entries]).reshape(form.shape)
    return scaled + scaled.T


def _top_direction(exact_excess: Array, exact_scale: Array) -> Array:
    """The z, with last coordinate 1, that about maximises zᵀ·excess·z over |zᵀ·scale·z|."""
    excess, scale = _floats(exact_excess), _floats(exact_scale)
    affine = excess[-1].any() or scale[-1].any()
    if not affine:
        excess, scale = excess[:-1, :-1], scale[:-1, :-1]
    sizes = np.where(np.diag(scale), abs(np.diag(scale)), abs(np.diag(excess)))
    units = 1 / np.sqrt(np.where(sizes > 1e-200, sizes, 1))
    values, axes = np.linalg.eigh(scale * np.outer(units, units))
    basis = units[:, None] * axes / np.sqrt(abs(values) + 1e-9)
    z = basis @ np.linalg.eigh(basis.T @ excess @ basis)[1][:, -1]
    natural = z / units
    z[abs(natural) < 1e-12 * abs(natural).max()] = 0
    least = 1e-12 * abs(natural).max() * units[-1]
    z = z[:-1] / (z[-1] or least) if affine else z / z[abs(z).argmax()]
    return fractions([*(shorten(float(entry), 12) for entry in z), Fraction(1)])
