"""Hypothesis strategies for testing your own bounds: exact functions of a class, points, states and parameters."""

from collections.abc import Mapping
from fractions import Fraction

from hypothesis import reject
from hypothesis import strategies as st

from .falsifier.arithmetic.matrices import Array
from .falsifier.dynamics.stepping import Outcomes, State, Stepper
from .falsifier.functions.quadratic import Quadratic
from .falsifier.problem_classes.catalogue import functions_of, named_class
from .falsifier.problem_classes.choices import Choices, draw_near
from .falsifier.problem_classes.drawing import draw_member
from .language.declarations import Given
from .language.errors import InputError
from .language.method import Method
from .language.numbers import read_input
from .methods.registry import built_in

_SHARES = st.sampled_from([0, 60]) | st.integers(0, 60)


def _drawn(draw: st.DrawFn) -> Choices:
    return Choices({}, lambda count: draw(st.integers(0, count - 1)), lambda: Fraction(draw(_SHARES), 60))


def functions(*assume: str, family: str | None = None, **constants: object) -> st.SearchStrategy[Quadratic]:
    """Smooth functions that meet the assumptions with these constants, as in `functions("pl", L=1, mu=0.1)`.

    `family` keeps to "quadratic", "huber", "logistic", "piecewise" or "nonconvex-pl".
    """
    members = functions_of(named_class(assume, constants))
    families = list(members.families)
    if family not in (None, *families):
        raise InputError(f"this class has no members of the family {family!r}; it has {', '.join(families)}")

    @st.composite
    def drawn(draw: st.DrawFn) -> Quadratic:
        choices = _drawn(draw)
        return draw_member(choices, members, family or choices.pick("family", families)) or reject()

    return drawn()


@st.composite
def points(draw: st.DrawFn, f: Quadratic, block: str = "x") -> Array:
    """Points of the block "x" or "y", from near the optimum to far from it."""
    return draw_near(_drawn(draw), {block: f.centres["xy".index(block)]})[block]


@st.composite
def parameters(draw: st.DrawFn, method: Method | str, largest_step: object = 1) -> dict[str, Fraction]:
    """Values for a method's parameters: steps up to `largest_step`, and ratios and probabilities in (0, 1)."""
    defined, largest = _defined(method), read_input(largest_step, "largest_step")
    values = {}
    for name, kind in defined.parameters.items():
        if isinstance(kind, Given):
            values[name] = Fraction(kind.default)
        elif name in defined.steps:
            values[name] = largest * (1 - Fraction(draw(_SHARES), 61))
        else:
            values[name] = Fraction(draw(st.integers(1, 19)), 20)
    return values


@st.composite
def states(draw: st.DrawFn, method: Method | str, f: Quadratic, parameters: Mapping[str, object]) -> State:
    """Arbitrary states of a method on f: its points, snapshots, directions and tables."""
    run = _run(method, f, parameters)
    return run.state(draw_near(_drawn(draw), run.at_rest()))


def outcomes(method: Method | str, f: Quadratic, parameters: Mapping[str, object], state: State) -> Outcomes:
    """Each (probability, next state) of one step, so that an expectation is an exact sum."""
    return _run(method, f, parameters).step(state)


def _defined(method: Method | str) -> Method:
    return built_in(method) if isinstance(method, str) else method


def _run(method: Method | str, f: Quadratic, parameters: Mapping[str, object]) -> Stepper:
    defined = _defined(method)
    numbers = {"n": sum(f.counts)} | {name: read_input(value, name) for name, value in parameters.items()}
    if missing := [name for name in defined.constants if name not in numbers]:
        raise InputError(f"{defined.name} takes the constant {missing[0]}; give it with the parameters")
    return Stepper(defined, numbers, f)
