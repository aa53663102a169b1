"""What a user asks, parsed once from the keyword arguments that the commands share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from ..classes.catalogue import CONSTANTS, OWN_CONSTANTS
from ..hand_proofs.recursion import Recursion
from ..language.errors import InputError, did_you_mean, flag
from ..language.method import Method
from ..language.numbers import Exact, read_input, read_number
from .options import COMMAND_ARGUMENTS, OPTIONS, RESERVED, Group

Names = str | Sequence[str]
SHORT_SHARE = Fraction(1, 20)
MAX_WORKERS = 1024


@dataclass(frozen=True)
class Request:
    """`data`, `problem` and `reading` say what to load. `short` is the share of the rate to give up for brevity."""

    constants: Mapping[str, Exact] = field(default_factory=dict)
    pins: Mapping[str, Exact] = field(default_factory=dict)
    target: Mapping[str, Exact] = field(default_factory=dict)
    assume: tuple[str, ...] = ()
    quantity: str | None = None
    proof: str | None = None
    variant: str | None = None
    fixed_lambdas: bool = False
    short: Fraction | None = None
    has_problem: bool = False
    data: object = None
    problem: Mapping[str, object] = field(default_factory=dict)
    reading: Mapping[str, object] = field(default_factory=dict)
    recursion: Recursion | None = None
    lists: Mapping[str, tuple[Exact, ...]] = field(default_factory=dict)
    initial: str | None = None
    cost: str | None = None

    @staticmethod
    def parse(method: Method | None, data: object, options: Mapping[str, object], *, bundled: bool = False) -> Request:
        """With `bundled`, there is a problem even if no data is given. An option that is None is one not given."""
        given = {name: value for name, value in options.items() if value is not None}
        has_problem = bundled or data is not None or "problem" in given
        groups = _by_group(method, given, has_problem)
        if has_problem and (measured := [name for name in groups[Group.CONSTANT] if name not in OWN_CONSTANTS]):
            raise InputError(f"{flag(measured[0])} is measured from the problem, so it cannot be given as well")
        if not has_problem and (stray := [*groups[Group.READING], *groups[Group.PROBLEM]]):
            raise InputError(f"the option {stray[0]} describes data, and none was given")
        words = groups[Group.ASSUME] | groups[Group.CHOICE]
        names = {name: str(word).lower() for name, word in words.items()}
        pins = with_pins(groups[Group.PIN], words.get("pin", ()))
        constants = groups[Group.CONSTANT] | {name: pins.pop(name) for name in _of_parts(method) if name in pins}
        lists = {name: items for name in pins if (items := _read_list(name, pins[name]))}
        if lists and "horizon" not in pins:
            raise InputError(f"{min(lists)} takes one number, as in 0.5, or with --horizon one for each step")
        return Request(
            constants=read_numbers(constants),
            pins=read_numbers({name: value for name, value in pins.items() if name not in lists}),
            lists=lists,
            initial=names.get("initial"),
            cost=names.get("cost"),
            target=read_numbers(groups[Group.TARGET]),
            assume=assumption_names(words.get("assume", ())),
            quantity=names.get("quantity"),
            proof=names.get("proof"),
            variant=names.get("variant"),
            fixed_lambdas=bool(words.get("fixed_lambdas")),
            short=_share(words.get("short", False)),
            has_problem=has_problem,
            data=data,
            problem=groups[Group.PROBLEM],
            reading=groups[Group.READING],
        )

    def by(self, recursion: Recursion | None) -> Request:
        """For a user's recursion, if there is one: its proof, and unless others are given, its assumptions."""
        if recursion is None:
            return self
        assume = self.assume or tuple(name for name in recursion.assumptions if name != "smooth")
        return replace(self, recursion=recursion, proof=self.proof or recursion.backward.name, assume=assume)

    def with_numbers(self, numbers: Mapping[str, Exact | None]) -> Request:
        """With these constants and pins in place of any others of the same names. None frees a pin."""
        merged = {name: x for name, x in {**self.constants, **self.pins, **numbers}.items() if x is not None}
        constants = {name: value for name, value in merged.items() if name in CONSTANTS and name not in self.pins}
        return replace(self, constants=constants, pins={name: merged[name] for name in merged if name not in constants})


def _by_group(method: Method | None, given: Mapping[str, object], has_problem: bool) -> dict[Group, dict[str, object]]:
    own = list(method.parameters) if method else []
    if method and (clash := RESERVED & set(own)):
        raise InputError(f"method {method.name}: the name `{min(clash)}` is reserved; choose another")
    groups: dict[Group, dict[str, object]] = {group: {} for group in Group}
    for name, value in given.items():
        if name in _of_parts(method):
            groups[Group.CONSTANT][name] = value
        elif name in own and not (name == "ridge" and has_problem):  # a table's shift is then the problem's ridge
            groups[Group.PIN][name] = value
        elif name in OPTIONS:
            groups[OPTIONS[name].group][name] = value
        else:
            known = [*own, *OPTIONS, *COMMAND_ARGUMENTS - {name}]
            raise InputError(f"{flag(name)} is not an option here{did_you_mean(name, known)}")
    return groups


def _of_parts(method: Method | None) -> list[str]:
    """The constants that a named part may have of its own."""
    return [f"{constant}_{part}" for part in (method.parts if method else ()) for constant in ("L", "mu")]


def _read_list(name: str, value: object) -> tuple[Exact, ...]:
    """Empty unless it has a number for each step."""
    items = value.split(",") if isinstance(value, str) and "," in value else value
    return (
        () if isinstance(items, str) or not isinstance(items, Iterable) else tuple(read_input(x, name) for x in items)
    )


def with_pins(named: Mapping[str, object], pin: object) -> dict[str, object]:
    """`pin` is a mapping, or texts of the form NAME=X."""
    pins = dict(named)
    pairs: Iterable[tuple[object, object]]
    if isinstance(pin, Mapping):
        pairs = pin.items()
    else:
        pairs = [(name.strip(), value) for name, _, value in (text.partition("=") for text in _texts(pin, "pin"))]
    for name, value in pairs:
        if not isinstance(name, str) or value == "" or name in pins or name in RESERVED:
            raise InputError(f"--pin takes NAME=X for a parameter that is not given elsewhere, not {name!r}")
        pins[name] = value
    return pins


def read_numbers(numbers: Mapping[str, object]) -> dict[str, Exact]:
    return {name: read_input(value, name) for name, value in numbers.items() if value is not None}


def read_count(value: object, name: str, least: int, most: int) -> int:
    number = read_number(value, flag(name))
    if number.denominator != 1 or not least <= number <= most:
        raise InputError(f"{flag(name)} must be a whole number from {least} to {most}")
    return int(number)


def read_workers(workers: int | None) -> int | None:
    """As in joblib, −1 is every core, and None leaves the choice to `joblib.parallel_config`."""
    return workers if workers in (None, -1) else read_count(workers, "workers", 1, MAX_WORKERS)


def assumption_names(assume: object) -> tuple[str, ...]:
    return tuple(name.strip().lower() for text in _texts(assume, "assume") for name in text.split(","))


def _texts(value: object, name: str) -> list[str]:
    texts = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{flag(name)} takes text, or a list of texts")
    return list(map(str, texts))


def _share(short: object) -> Fraction | None:
    if isinstance(short, bool):
        return SHORT_SHARE if short else None
    share = Fraction(read_input(short, "short"))
    if not 0 < share < 1:
        raise InputError("short is True, or the share of the rate to give up, between 0 and 1")
    return share
