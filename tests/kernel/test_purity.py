"""Each version of Python compiles annotations, class bodies and `super` in its own way. The verdicts are the same."""

import itertools
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import pytest

from lyapunov import InputError, Point, Step, certify, method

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


def damped_by(share):
    @method(x=Point(), eta=Step())
    def damped(f, x, eta):
        return {"x": x - eta * share() * f.grad(x)}

    return damped


@pytest.mark.parametrize("kind", [Frozen, Slotted, Named, Plain])
@pytest.mark.searches
def test_settings_with_annotations_are_certified(kind):
    settings = kind()
    certificate = certify(damped_by(lambda: settings.share), L=1, mu=0.1, eta=1)
    assert float(certificate.guarantee["factor"]) == pytest.approx(0.95**2, rel=1e-4)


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


@pytest.mark.parametrize(
    "hidden",
    [in_an_annotated_class, in_a_closure_that_a_class_body_reads, behind_super, under_a_name_that_named_tuples_have],
)
def test_state_that_changes_a_late_step_is_refused(hidden):
    with pytest.raises(InputError, match="must depend on nothing but its arguments"):
        certify(damped_by(hidden()), L=1, mu=0.1, eta=1)
