"""A method: an update, what each of its arguments is, and an outer loop."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from .declarations import Estimate, Given, Parameter, Point, Snapshot, State, Step, Table
from .errors import InputError
from .loops import AveragedEpochs, Epochs, GrowingEpochs, Loop, Steps

Update = Callable[..., Mapping[str, object]]
NAMED_CONSTANTS = ("L", "mu", "n")
RESERVED = ("N", "T", "growth", "batch", "lam", "k1", "k2", "eps", "m0", "decay", "sigma2")
QUANTITIES = ("gap", "distance", "gradient")


@dataclass(frozen=True, eq=False)
class Method:
    """An update with its declarations. Make one with the `method` decorator."""

    name: str
    update: Update
    state: Mapping[str, State]
    parameters: Mapping[str, Parameter]
    loop: Loop = field(default_factory=Steps)
    assume: tuple[str, ...] = ()
    potential: Mapping[str, Callable[..., object]] | None = None
    quantity: str = "gap"

    def __post_init__(self) -> None:
        if objection := next(self._objections(), None):
            raise InputError(f"method {self.name}: {objection}")

    @property
    def iterates(self) -> dict[str, str]:
        """The name of the reported point of each block."""
        first = {self.block(name): name for name in reversed(self.named(Point))}
        return dict(sorted(first.items()))

    @property
    def minimax(self) -> bool:
        return "y" in self.iterates

    @property
    def snapshots(self) -> dict[str, str]:
        return {name: kind.of for name, kind in self.state.items() if isinstance(kind, Snapshot)}

    @property
    def steps(self) -> dict[str, str]:
        """The block of each step size."""
        return {name: kind.block for name, kind in self.parameters.items() if isinstance(kind, Step)}

    @property
    def constants(self) -> list[str]:
        """The constants of the problem that the update takes as arguments."""
        return [name for name in self._arguments if name in NAMED_CONSTANTS]

    @property
    def _arguments(self) -> list[str]:
        return list(inspect.signature(self.update).parameters)[1:]

    def named(self, *kinds: type[State | Parameter]) -> list[str]:
        """The arguments that are declared as one of these."""
        return [name for name, kind in {**self.state, **self.parameters}.items() if isinstance(kind, kinds)]

    def block(self, name: str) -> str:
        kind = self.state[name]
        return self.block(kind.of) if isinstance(kind, Snapshot) else kind.block

    def _objections(self) -> Iterator[str]:
        declared = {**self.state, **self.parameters}
        for name in declared.keys() & set(NAMED_CONSTANTS):
            yield f"the name `{name}` is reserved for the problem's constant; take it as an argument, undeclared"
        for name in sorted((set(self._arguments) - set(NAMED_CONSTANTS)) ^ declared.keys()):
            yield f"`{name}` must be both an argument of the update, after f, and declared, as in {name}=Point()"
        for name in declared.keys() & set(RESERVED):
            yield f"the name `{name}` is reserved; choose another"
        blocks = ["x", *(getattr(kind, "block", "x") for kind in declared.values())]
        if any(block not in ("x", "y") for block in blocks) or not set(blocks) <= self.iterates.keys():
            yield 'it needs a Point of block "x", and one of block "y" if it uses that block; there are no others'
        for name, source in self.snapshots.items():
            if source not in self.named(Point):
                yield f"`{name}` must be the snapshot of a Point"
        for kind in self.state.values():
            if isinstance(kind, Table) and kind.shift is not None and kind.shift not in self.named(Given):
                yield 'the shift of a Table must name a Given parameter; give its block as Table(block="y")'
        if self.quantity not in QUANTITIES:
            yield 'quantity must be "gap", "distance" or "gradient"'
        terms = {} if self.potential is None else self.potential
        if not isinstance(terms, Mapping) or not all(isinstance(name, str) and callable(terms[name]) for name in terms):
            yield 'potential must map names to functions, as in {"error": lambda f, x: ...}'
        yield from self._objections_to_loop()

    def _objections_to_loop(self) -> Iterator[str]:
        renewed, kind = self.named(Snapshot, Estimate), type(self.loop).__name__
        match self.loop:
            case Steps():
                if self.snapshots:
                    yield "a Snapshot needs a loop with epochs, such as loop=Epochs()"
            case Epochs(restart):
                if not isinstance(restart, bool):
                    yield f"`restart` must be a bool, True or False, and not {restart!r}; pin T for its length"
                if not renewed:
                    yield "Epochs() needs a Snapshot or an Estimate, which each epoch renews"
                if self.named(Table):
                    yield "a Table is for loop=Steps()"
                if restart and len(self.state) != len(renewed) + len(self.iterates):
                    yield "a restart keeps one Point per block, with snapshots and estimates, and no other state"
            case GrowingEpochs() | AveragedEpochs():
                if self.minimax or list(self.snapshots.values()) != [self.iterates["x"]] or self.quantity != "gap":
                    yield f"{kind} bounds the gap of a minimisation, with one Snapshot, of the first Point"
                if self.named(Table, Estimate):
                    yield f"{kind} takes no Table and no Estimate"
            case _:
                yield "loop must be Steps(), Epochs(), GrowingEpochs() or AveragedEpochs()"


def _raise(error: InputError) -> Method:
    raise error


# What the decorator does with a method that is invalid. Whoever reads a file of several can put the error off.
on_invalid: ContextVar[Callable[[InputError], Any]] = ContextVar("on_invalid", default=_raise)


def method(
    *,
    name: str | None = None,
    loop: Loop | None = None,
    assume: Sequence[str] = (),
    potential: Mapping[str, Callable[..., object]] | None = None,
    quantity: str = "gap",
    **arguments: State | Parameter,
) -> Callable[[Update], Method]:
    """Turn `update(f, ...)` into a method. Declare each of its other arguments as a state or a parameter.

    The update returns a dict of the state that changed. It may also take `L`, `mu` and `n`, undeclared. `potential`
    maps names to terms, functions of `f` and any of the update's arguments, whose weights are searched. `quantity` is
    what is bounded: the "gap" (f − min f, or A + B), the squared "distance" to the optimum, or the squared "gradient".
    """

    def declare(update: Update) -> Method:
        state = {key: kind for key, kind in arguments.items() if isinstance(kind, State)}
        parameters = {key: kind for key, kind in arguments.items() if isinstance(kind, Parameter)}
        names = (assume,) if isinstance(assume, str) else tuple(assume)
        try:
            return Method(
                name or update.__name__, update, state, parameters, loop or Steps(), names, potential, quantity
            )
        except InputError as error:
            return on_invalid.get()(error)

    return declare
