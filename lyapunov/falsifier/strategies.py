"""Hypothesis strategies for functions of a class, their points, and a method's states and parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from hypothesis import strategies as st

from ..language.errors import InputError
from ..language.method import Method
from ..language.numbers import read_input
from ..methods.registry import built_in
from .functions import Quadratic
from .inequality import named_class
from .layout import layout_of
from .matrices import Array
from .members import draw_member, draw_offset, families_of
from .stepping import Outcomes, Run, State

T = TypeVar("T")
_SHARES = st.sampled_from([0, 60]) | st.integers(0, 60)


class _Drawn:
    """Choices made by Hypothesis. A name that is asked for again gets the same answer."""

    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw
        self._made: dict[str, int] = {}

    def _once(self, name: str, strategy: st.SearchStrategy[int]) -> int:
        if name not in self._made:
            self._made[name] = self._draw(strategy)
        return self._made[name]

    def pick(self, name: str, options: Sequence[T]) -> T:
        return options[self._once(name, st.integers(0, len(options) - 1))]

    def share(self, name: str) -> Fraction:
        return Fraction(self._once(name, _SHARES), 60)


def functions(*assume: str, family: str | None = None, **constants: Any) -> st.SearchStrategy[Quadratic]:
    """Smooth functions that meet the assumptions with these constants, as in `functions("pl", L=1, mu=0.1)`.

    `family` keeps to "quadratic", "huber", "logistic" or "nonconvex-pl".
    """
    setting = named_class(assume, constants)
    families = families_of(setting)
    if family not in (None, *families):
        raise InputError(f"this class has no members of the family {family!r}; it has {', '.join(families)}")

    @st.composite
    def members(draw: st.DrawFn) -> Any:
        choices = _Drawn(draw)
        return draw_member(choices, setting, family or choices.pick("family", families))

    return members().filter(lambda f: f is not None)


@st.composite
def points(draw: st.DrawFn, f: Quadratic, block: str = "x") -> Array:
    """Points of the block "x" or "y", from near the optimum to far from it."""
    optimum = f.optima["xy".index(block)]
    return optimum + draw_offset(_Drawn(draw), block, len(optimum))


@st.composite
def parameters(draw: st.DrawFn, method: Method | str, largest_step: Any = 1) -> dict[str, Fraction]:
    """Values for a method's parameters: steps up to `largest_step`, and ratios and probabilities in (0, 1)."""
    defined, largest = _defined(method), read_input(largest_step, "largest_step")
    values = {}
    for name, kind in defined.parameters.items():
        if hasattr(kind, "default"):
            values[name] = Fraction(kind.default)
        elif name in layout_of(defined).step_sizes:
            values[name] = largest * (1 - Fraction(draw(_SHARES), 61))
        else:
            values[name] = Fraction(draw(st.integers(1, 19)), 20)
    return values


@st.composite
def states(draw: st.DrawFn, method: Method | str, f: Quadratic, parameters: Mapping[str, Any]) -> State:
    """Arbitrary states of a method on f: its points, snapshots, directions and tables."""
    run, choices = _run(method, f, parameters), _Drawn(draw)
    return run.state({name: at + draw_offset(choices, name, len(at)) for name, at in run.at_rest().items()})


def outcomes(method: Method | str, f: Quadratic, parameters: Mapping[str, Any], state: State) -> Outcomes:
    """Each (probability, next state) of one step, so that an expectation is an exact sum."""
    return _run(method, f, parameters).step(state)


def _defined(method: Method | str) -> Method:
    return built_in(method) if isinstance(method, str) else method


def _run(method: Method | str, f: Quadratic, parameters: Mapping[str, Any]) -> Run:
    return Run(_defined(method), {name: read_input(value, name) for name, value in parameters.items()}, f)
