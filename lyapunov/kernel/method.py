"""How a method is declared: an update, what each of its arguments is, and an outer loop."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .errors import InputError


@dataclass(frozen=True)
class Point:
    """An iterate that begins at the start point. The first one of each block is the one that is reported."""

    block: str = "x"


@dataclass(frozen=True)
class Direction:
    """A vector that begins at zero, such as a momentum buffer."""

    block: str = "x"


@dataclass(frozen=True)
class Snapshot:
    """A copy of the point named `of`, which only the outer loop moves."""

    of: str


@dataclass(frozen=True)
class Table:
    """One stored gradient per component. If `shift` names a parameter r, an entry is ∇f_i(x) − r·x."""

    shift: str | None = None


@dataclass(frozen=True)
class Step:
    """A positive step size for one block."""

    block: str = "x"


@dataclass(frozen=True)
class Ratio:
    """A number in [0, 1), such as a momentum."""


@dataclass(frozen=True)
class Probability:
    """A number in (0, 1], for `f.coin`."""


@dataclass(frozen=True)
class Given:
    """A non-negative number that is never searched: its pin, or the problem's attribute of that name, or `default`."""

    default: int | str = 0


@dataclass(frozen=True)
class Steps:
    """Repeat the update."""


@dataclass(frozen=True)
class Epochs:
    """Epochs of N steps whose last iterate is the next snapshot.

    With `restart`, every T epochs the method may start again from one of the N·T points at which a step began.
    """

    restart: bool = False


@dataclass(frozen=True)
class GrowingEpochs:
    """Epochs that lengthen by `growth`. The next snapshot is the mean of the new iterates; the iterate carries on."""


State = Point | Direction | Snapshot | Table
Parameter = Step | Ratio | Probability | Given
Loop = Steps | Epochs | GrowingEpochs
RESERVED = ("N", "T", "growth", "batch", "lam", "k1", "k2", "n", "L", "mu", "eps", "m0", "decay", "sigma2")


@dataclass(frozen=True, eq=False)
class Method:
    """An update with its declarations. Make one with the `method` decorator."""

    name: str
    update: Callable[..., Any]
    state: Mapping[str, State]
    parameters: Mapping[str, Parameter]
    loop: Loop = field(default_factory=Steps)
    assume: tuple[str, ...] = ()
    potential: Mapping[str, Callable[..., Any]] | None = None
    quantity: str = "gap"

    def __post_init__(self) -> None:
        problem = next(self._problems(), None)
        if problem:
            raise InputError(f"method {self.name}: {problem}")

    @property
    def iterates(self) -> dict[str, str]:
        """The name of the reported point of each block."""
        points = [(kind.block, name) for name, kind in self.state.items() if isinstance(kind, Point)]
        return dict(sorted(dict(reversed(points)).items()))

    @property
    def minimax(self) -> bool:
        return "y" in self.iterates

    @property
    def snapshots(self) -> dict[str, str]:
        return {name: kind.of for name, kind in self.state.items() if isinstance(kind, Snapshot)}

    def block(self, name: str) -> str:
        kind = self.state[name]
        return self.block(kind.of) if isinstance(kind, Snapshot) else getattr(kind, "block", "x")

    def _problems(self) -> Any:
        arguments = list(inspect.signature(self.update).parameters)[1:]
        kinds = [*self.state.values(), *self.parameters.values()]
        for name in sorted(set(arguments) ^ {*self.state, *self.parameters}):
            yield f"`{name}` must be both an argument of the update, after f, and declared, as in {name}=Point()"
        for name in set(arguments) & set(RESERVED):
            yield f"the name `{name}` is reserved; choose another"
        blocks = {getattr(kind, "block", "x") for kind in kinds} | {"x"}
        if not blocks <= {"x", "y"} & {*self.iterates}:
            yield 'it needs a Point of block "x", and one of block "y" if it uses that block; there are no others'
        if not isinstance(self.loop, Loop):
            yield "loop must be Steps(), Epochs() or GrowingEpochs()"
        if isinstance(self.loop, Steps) == bool(self.snapshots):
            yield "a Snapshot needs loop=Epochs() or GrowingEpochs(), and those loops need a Snapshot"
        for name, source in self.snapshots.items():
            if not isinstance(self.state.get(source), Point):
                yield f"`{name}` must be the snapshot of a Point"
        for kind in kinds:
            if isinstance(kind, Table) and (self.minimax or not isinstance(self.loop, Steps)):
                yield "a Table is for minimisation with loop=Steps()"
            if isinstance(kind, Table) and kind.shift and not isinstance(self.parameters.get(kind.shift), Given):
                yield "the shift of a Table must name a Given parameter"
        if isinstance(self.loop, GrowingEpochs) and (
            self.minimax or self.quantity != "gap" or list(self.snapshots.values()) != [self.iterates["x"]]
        ):
            yield "GrowingEpochs bounds the gap of a minimisation, with one Snapshot, of the first Point"
        if self.loop == Epochs(restart=True) and len(self.state) != len(self.snapshots) + len(self.iterates):
            yield "a restart keeps one Point per block and their snapshots, and no other state"
        if self.quantity not in ("gap", "distance"):
            yield 'quantity must be "gap" or "distance"'


def method(
    *,
    name: str | None = None,
    loop: Loop | None = None,
    assume: Sequence[str] = (),
    potential: Mapping[str, Callable[..., Any]] | None = None,
    quantity: str = "gap",
    **arguments: State | Parameter,
) -> Callable[[Callable[..., Any]], Method]:
    """Turn `update(f, ...)` into a method. Declare each of its other arguments as a state or a parameter.

    The update returns a dict of the state that changed. `potential` maps names to terms, functions of `f` and any of
    the update's arguments, whose weights are searched. `quantity` is what the potential must bound: the "gap"
    (f − min f, or A + B) or the squared "distance" to the optimum.
    """

    def declare(update: Callable[..., Any]) -> Method:
        state = {key: kind for key, kind in arguments.items() if isinstance(kind, State)}
        parameters = {key: kind for key, kind in arguments.items() if isinstance(kind, Parameter)}
        names = (assume,) if isinstance(assume, str) else tuple(assume)
        return Method(name or update.__name__, update, state, parameters, loop or Steps(), names, potential, quantity)

    return declare
