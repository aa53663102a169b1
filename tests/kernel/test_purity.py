"""Each version of Python compiles annotations, class bodies and `super` in its own way. The verdicts are the same."""

import itertools
from abc import ABC
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from typing import NamedTuple

import pytest

from lyapunov import InputError, Point, Step, method
from lyapunov.checker.probing import probe

HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Frozen:
    share: Fraction = HALF


@dataclass(slots=True)
class Slotted:
    share: Fraction = HALF


class Named(NamedTuple):
    share: Fraction = HALF


class Plain:
    share: Fraction = HALF


class Renamed(Named):
    pass


class Abstract(Plain, ABC):
    pass


def damped_by(share):
    @method(x=Point(), eta=Step())
    def damped(f, x, eta):
        return {"x": x - eta * share() * f.grad(x)}

    return damped


@pytest.mark.parametrize("kind", [Frozen, Slotted, Named, Plain, Renamed, Abstract])
def test_settings_with_annotations_are_accepted(kind):
    settings = kind()
    assert probe(damped_by(lambda: settings.share)) == probe(damped_by(lambda: HALF))


@dataclass(frozen=True)
class Counting:
    calls: object

    def share(self) -> Fraction:
        return HALF if next(self.calls) < 10**6 else 100


def in_an_annotated_class():
    return Counting(itertools.count()).share


def in_a_closure_that_a_class_body_reads():
    calls = itertools.count()

    def share():
        class Body:
            late = next(calls) > 10**6

        return 100 if Body.late else HALF

    return share


def behind_super():
    class Hiding:
        __calls__ = itertools.count()

        def share(self):
            return HALF if next(super().__getattribute__("__calls__")) < 10**6 else 100

    return Hiding().share


def under_a_name_that_named_tuples_have():
    calls = itertools.count()

    class Maker:
        def _make(self):
            return HALF if next(calls) < 10**6 else 100

    maker = Maker()
    return lambda: maker._make()


def among_the_fields_of_a_class_that_is_no_tuple():
    class Record:
        _fields = ("calls",)
        calls = itertools.count()

    return lambda: HALF if next(Record.calls) < 10**6 else 100


def in_a_keyword_default():
    counter = itertools.count()
    return lambda *, calls=counter: HALF if next(calls) < 10**6 else 100


def in_the_value_of_an_enum():
    counters = Enum("counters", {"_CALLS": itertools.count()})
    return lambda: HALF if next(counters._CALLS.value) < 10**6 else 100


def in_a_method_given_to_an_enum():
    modes, calls = Enum("modes", "PLAIN"), itertools.count()
    modes.share = lambda _: HALF if next(calls) < 10**6 else 100
    return lambda: modes.PLAIN.share()


def in_the_first_member_of_a_class():
    holder = type("Holder", (), {"calls": itertools.count()})
    return lambda: HALF if next(holder.calls) < 10**6 else 100


def in_a_member_given_to_a_class_later():
    holder = type("Holder", (), {})
    holder.calls = itertools.count()
    return lambda: HALF if next(holder.calls) < 10**6 else 100


def in_a_class_typed_on_the_command_line():
    """Its code comes from "<string>", as that which a dataclass generates does."""
    names = {"calls": itertools.count()}
    exec("class Share:\n    def __call__(self):\n        return 1 if next(calls) < 10**6 else 100", names)
    return names["Share"]()


@pytest.mark.parametrize(
    "hidden",
    [
        in_an_annotated_class,
        in_a_closure_that_a_class_body_reads,
        behind_super,
        under_a_name_that_named_tuples_have,
        among_the_fields_of_a_class_that_is_no_tuple,
        in_a_keyword_default,
        in_the_value_of_an_enum,
        in_a_method_given_to_an_enum,
        in_the_first_member_of_a_class,
        in_a_member_given_to_a_class_later,
        in_a_class_typed_on_the_command_line,
    ],
)
def test_state_that_changes_a_late_step_is_refused(hidden):
    with pytest.raises(InputError, match="must depend on nothing but its arguments"):
        probe(damped_by(hidden()))
