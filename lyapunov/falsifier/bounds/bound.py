"""An inequality to be tested."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple, cast

import numpy as np

from ...certificates.numbers import shorten
from ...classes.setting import Setting
from ...language.errors import InputError
from ...language.numbers import Exact
from ..arithmetic.intervals import Real, enclose, scaled_floats
from ..arithmetic.matrices import Amount, Array, ExactVector, fractions
from ..dynamics.moments import quadratic_form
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


@dataclass
class Bound:
    """An inequality that is claimed for every function of a class, at every point, for all admissible numbers."""

    statement: str
    _: KW_ONLY
    # The values that are tried for whatever else the claim leaves free, such as the length of an epoch.
    ladders: Mapping[str, Sequence[Exact]] = field(default_factory=dict)
    # Whether on a quadratic both sides are quadratic forms in the point, so that the worst point can be solved for.
    forms: bool = True
    guesses_point: bool = False  # whether that is only hoped, so that points are drawn too
    effort: float = 1  # Its share of the search, beside other bounds. With none, only its suggestions are tried.
    suggestions: Callable[[], Iterable[Case]] = tuple  # cases that no random search would come upon
    remark: Callable[[Sides], str] = lambda sides: ""  # what two sides show beyond the bound itself
    if_untried: str = "no case could be tried"
    caveat: str = ""  # why it says less than the claim that it tests, if it does

    def draw_numbers(self, choices: Choices) -> Numbers:
        return {name: choices.pick(name, ladder) for name, ladder in self.ladders.items()}

    def refusal(self, numbers: Numbers) -> str | None:
        """Why nothing is claimed for these numbers."""
        return None

    def setting(self, numbers: Numbers) -> Setting:
        raise NotImplementedError

    def rest(self, f: Quadratic, numbers: Numbers) -> Vectors:
        """The vectors that make up a point, each as it is at the optimum."""
        raise NotImplementedError

    def sides(self, f: Quadratic, point: Vectors, numbers: Numbers) -> Sides:
        raise NotImplementedError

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
        lifted, vectors = self._as_claimed(f, numbers).unknowns(lambda g: self.rest(g, numbers))
        sides = self.sides(lifted, vectors, numbers)
        forms = Sides(*(quadratic_form(side, lifted.centre.shape[1]) for side in sides if side is not None))
        scale = forms.larger if forms.start is None else forms.start - forms.larger
        z = _top_direction(np.asarray(forms.smaller - forms.larger), np.asarray(scale))
        entries, rest = iter(z), self.rest(f, numbers)
        point = {name: (at + [next(entries) for _ in at]).view(ExactVector) for name, at in rest.items()}
        return Case(f, point, numbers), Sides(*(z.dot(np.asarray(form)).dot(z) for form in forms if form is not None))


def _top_direction(exact_excess: Array, exact_scale: Array) -> Array:
    """The z, with last coordinate 1, that about maximises zᵀ·excess·z over |zᵀ·scale·z|."""
    excess, scale = (form + form.T for form in map(scaled_floats, (exact_excess, exact_scale)))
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
