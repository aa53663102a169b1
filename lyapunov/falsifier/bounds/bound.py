"""An inequality to be tested."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ...certificates.numbers import shorten
from ...classes.setting import Setting
from ...language.errors import InputError
from ...language.fields import Fields
from ...language.numbers import Exact
from ..arithmetic.intervals import enclose, scaled_floats
from ..arithmetic.matrices import Amount, Array, ExactVector, fractions
from ..dynamics.moments import quadratic_form
from ..dynamics.stepping import Vectors
from ..errors import OutOfReach
from ..functions.quadratic import Quadratic
from ..problem_classes.catalogue import functions_of
from ..problem_classes.choices import Choices, Genes, draw_near
from ..problem_classes.drawing import draw_member
from ..wording import Lines, assignments, vector_text
from .cases import FunctionCase, Numbers, read_case

C = TypeVar("C")


class Sides(NamedTuple):
    """The claim is smaller ≤ larger. `start` is the value from which both are meant to have fallen a little."""

    smaller: Amount
    larger: Amount
    start: Amount | None = None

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


class TriedCase(NamedTuple):
    case: Any
    sides: Sides
    ratio: float  # more than 1 where the claim is broken
    meaning: str


@dataclass
class Bound(Generic[C]):
    """An inequality that is claimed for every case of some kind, such as a function of a class with a point."""

    statement: str
    _: KW_ONLY
    effort: float = 1  # Its share of the search, beside other bounds. With none, only its suggestions are tried.
    suggestions: Callable[[], Iterable[C]] = tuple  # cases that no random search would come upon
    leads: list[Genes] = field(default_factory=list)  # choices to try before any are drawn
    remarks: Callable[[Sides], tuple[str, ...]] = lambda sides: ()  # what two sides show beyond the bound itself
    if_untried: str = "no case could be tried"
    caveat: str = ""  # why it says less than the claim that it tests, if it does

    def propose(self, choices: Choices) -> C | None:
        """The case that these choices make, if they make one. What will be solved for is left empty."""
        raise NotImplementedError

    def judge(self, case: C) -> TriedCase | None:
        """None if its sides cannot be worked out."""
        raise NotImplementedError

    def recheck(self, case: C) -> Sides:
        """Both sides, from scratch. Raises InputError unless the bound speaks of this case."""
        raise NotImplementedError

    def read(self, document: Fields) -> C:
        raise NotImplementedError

    def lines(self, case: C) -> Lines:
        raise NotImplementedError


@dataclass(kw_only=True)
class OfFunctions(Bound[FunctionCase]):
    """It is claimed for every function of a class, at every point, for all admissible numbers."""

    # The values that are tried for whatever else the claim leaves free, such as the length of an epoch.
    ladders: Mapping[str, Sequence[Exact]] = field(default_factory=dict)
    # Whether on a quadratic both sides are quadratic forms in the point, so that the worst point can be solved for.
    forms: bool = True
    guesses_point: bool = False  # whether that is only hoped, so that points are drawn too
    shrinks_numbers: bool = False  # whether any shorter numbers may be tried, and not only those that are drawn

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

    def propose(self, choices: Choices) -> FunctionCase | None:
        numbers = self.draw_numbers(choices)
        if self.refusal(numbers):
            return None
        members = functions_of(self.setting(numbers))
        if not (f := draw_member(choices, members, choices.pick("family", members.family_choices))):
            return None
        solved = self.solves_for_point(f) and not (self.guesses_point and choices.pick("drawn", [0, 0, 0, 1]))
        return FunctionCase(f, {} if solved else draw_near(choices, self.rest(f, numbers), f.knots), numbers)

    def judge(self, case: FunctionCase) -> TriedCase | None:
        try:
            case, sides = (case, self.measure(case)) if case.point else self.worst_case(case.function, case.numbers)
        except OutOfReach:
            return None
        meaning = "left side over right side" if sides.start is None else "fall claimed over fall found"
        return TriedCase(case, sides, sides.ratio, meaning)

    def read(self, document: Fields) -> FunctionCase:
        return read_case(document, self.draw_numbers(Choices()))

    def lines(self, case: FunctionCase) -> Lines:
        setting = self.setting(case.numbers)
        numbers = {name: value for name, value in case.numbers.items() if name not in setting.constants}
        f, optimum = case.function, []
        if f.is_flat and f.centre.any() and not setting.linear:  # the formula does not show which optimum is meant
            optimum = [
                ("optimum", assignments({f"{b}*": vector_text(at) for b, at in zip("xy", f.centres, strict=False)}))
            ]
        return [
            ("class", f"{', '.join(setting.names)}; {assignments(setting.constants)}"),
            *(("" if i else "function", line) for i, line in enumerate(f.lines(setting.uniform))),
            *optimum,
            *([("with", assignments(numbers))] if numbers else []),
            ("point", assignments({name: vector_text(at) for name, at in case.point.items()})),
        ]

    def flaw(self, case: FunctionCase) -> str | None:
        """Why the bound does not speak of this case."""
        if reason := self.refusal(case.numbers):
            return reason
        unmet = functions_of(self.setting(case.numbers)).objection(case.function)
        return unmet and f"the function is not shown to be in the class: it fails {unmet}"

    def recheck(self, case: FunctionCase) -> Sides:
        if reason := self.flaw(case):
            raise InputError(reason)
        sizes = {name: len(at) for name, at in self.rest(case.function, case.numbers).items()}
        if {name: len(at) for name, at in case.point.items()} != sizes:
            raise InputError("the point must give " + ", ".join(f"{size} numbers for {n}" for n, size in sizes.items()))
        return self.measure(case)

    def measure(self, case: FunctionCase) -> Sides:
        return self.sides(self._as_claimed(case.function, case.numbers), case.point, case.numbers)

    def _as_claimed(self, f: Quadratic, numbers: Numbers) -> Quadratic:
        """With a μ, x* means the optimum nearest the iterate. With none, any optimum may be taken for it."""
        return replace(f, names_optimum=False) if self.setting(numbers).linear and f.is_flat else f

    def solves_for_point(self, f: Quadratic) -> bool:
        return self.forms and f.is_linear

    def worst_case(self, f: Quadratic, numbers: Numbers) -> tuple[FunctionCase, Sides]:
        """The point at which a quadratic comes nearest to breaking the bound. Floats choose it, and only choose."""
        lifted, vectors = self._as_claimed(f, numbers).unknowns(lambda g: self.rest(g, numbers))
        sides = self.sides(lifted, vectors, numbers)
        forms = Sides(*(quadratic_form(side, lifted.centre.shape[1]) for side in sides if side is not None))
        scale = forms.larger if forms.start is None else forms.start - forms.larger
        top = top_direction(scaled_floats(forms.smaller - forms.larger), scaled_floats(scale))
        z = fractions([shorten(entry, 12) for entry in top])
        entries, rest = iter(z), self.rest(f, numbers)
        point = {name: (at + [next(entries) for _ in at]).view(ExactVector) for name, at in rest.items()}
        return FunctionCase(f, point, numbers), Sides(*(z @ form @ z for form in forms if form is not None))


def top_direction(excess: Array, scale: Array) -> Array:
    """The z, with last coordinate 1, that about maximises zᵀ·excess·z over |zᵀ·scale·z|."""
    excess, scale = excess + excess.T, scale + scale.T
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
    return np.append(z[:-1] / (z[-1] or least) if affine else z / z[abs(z).argmax()], 1)
