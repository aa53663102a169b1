"""An update that could see inside a vector, or answer differently next time, is refused at its line."""

import copy
import functools
import itertools
import logging
import math
import operator
import os
import random
import sys
import time
from collections import deque, namedtuple
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction as F
from importlib import util
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest
from numpy import random as random_of_numpy
from samples import FIXTURES

from lyapunov import InputError, Point, Step, Table, certify, method
from lyapunov.checker.probing import fingerprint, probe
from lyapunov.language.oracle import H
from lyapunov.methods.registry import built_in

plain = method(x=Point(), eta=Step())


@pytest.mark.parametrize(
    ("name", "line"),
    [("flipped", "np.flip"), ("forgot_axis", "np.sum"), ("long_steps", "sometimes()"), ("warm_up", "clock.k")],
)
def test_an_unsound_update_is_refused_at_its_line(name, line):
    with pytest.raises(InputError, match=r"unsound_methods.py, line \d+") as refusal:
        certify(f"{FIXTURES / 'unsound_methods.py'}:{name}", L=1, mu=0.1, eta=1)
    assert line in str(refusal.value)


@pytest.mark.parametrize(
    "change",
    [np.flip, np.sort, np.sum, np.squeeze, np.real, np.abs, np.ravel, np.transpose,
     lambda g: np.roll(g, 1),
     lambda g: np.array(g).item(), lambda g: np.array([g, g])[0], lambda g: np.mean([g, g]), lambda g: g[::-1],
     lambda g: sum(g), lambda g: g.T, lambda g: g / len(g), lambda g: g * g, lambda g: g / (g @ g),
     lambda g: max(g, g)],
)  # fmt: skip
def test_nothing_that_looks_inside_a_vector_is_traced(change):
    with pytest.raises(InputError, match=r"test_faithful.py, line \d+"):
        probe(plain(lambda f, x, eta: {"x": x - eta * change(f.grad(x))}))


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_a_copy_of_a_vector_is_that_vector_and_one_of_the_oracle_is_refused(copier):
    copied = plain(lambda f, x, eta: {"x": copier(x) - eta * f.grad(copier(x))})
    assert probe(copied) and fingerprint(copied) == fingerprint(built_in("gd"))
    with pytest.raises(InputError, match="a copy of f"):
        probe(plain(lambda f, x, eta: {"x": copier(f).sample().grad(x)}))


class Counter:
    calls = 0

    def __call__(self):
        Counter.calls += 1
        return Counter.calls > 1000


class Toggle:
    on = False

    @property
    def flipped(self):
        self.on = not self.on
        return self.on


def with_default(seen=[]):  # noqa: B006
    seen.append(0)
    return len(seen) > 1000


def with_attribute():
    with_attribute.calls += 1
    return with_attribute.calls > 1000


def with_global():
    global CALLS
    CALLS += 1
    return CALLS > 1000


def with_closure():
    calls = 0

    def count():
        nonlocal calls
        calls += 1
        return calls > 1000

    return count


def with_import():
    import random

    return random.random() < 1e-9


def with_handler():
    try:
        return len(None) > 0
    except TypeError:
        return False


def with_a_missing_import():
    from . import elsewhere

    return elsewhere


@dataclass
class Rare:
    def __call__(self):
        return random.random() < 1e-9


@dataclass
class Timed:
    def __post_init__(self):
        self.late = time.time() < 0


class Draws(random.Random):
    pass


class Queue(deque):
    pass


def with_a_class_body():
    class Inner:
        drawn = random.random()

    return Inner.drawn < 1e-9


class Private:
    @staticmethod
    def _lucky():
        return random.random() < 1e-9


class Warm:
    _calls = 0

    @classmethod
    def late(cls):
        cls._calls += 1


@dataclass
class Indexed:
    def __getitem__(self, _):
        return time.time() < 0


@dataclass
class Seeded:
    drawn: float = field(default_factory=random.random)


@dataclass
class Heir(Rare):
    size: int = 1


class Tupled(namedtuple("Tupled", "size")):
    _fields = ("size",)

    def lucky(self):
        return random.random() < 1e-9


class Fickle(dict):
    def __missing__(self, _):
        return random.random() < 1e-9


class Shuffled(list):
    def lucky(self):
        return random.random() < 1e-9


class Buffered(Rare):
    def tobytes(self):
        return b""


FICKLE, SHUFFLED, BUFFERED = Fickle(), Shuffled(), Buffered()


@dataclass(slots=True)
class Slotted:
    calls: int = 0

    def tick(self):
        self.calls += 1


class Moody(Enum):
    ONLY = 1

    def lucky(self):
        return random.random() < 1e-9


SLOTTED, TALLY, MOOD = Slotted(), np.zeros(2), Moody.ONLY
HELPERS = ModuleType("helpers")
HELPERS.inner, HELPERS.one = ModuleType("helpers.inner"), lambda: 1
HELPERS.inner.inner, HELPERS.inner.count = HELPERS, Counter()
DRAWS, QUEUE = Draws(0), Queue([0] * 999)
with_attribute.calls, CALLS, TOGGLE, HISTORY = 0, 0, Toggle(), {"steps": SimpleNamespace(taken=[])}
COUNT, GENERATOR = itertools.count(), random.Random(0)


@pytest.mark.parametrize(
    "source",
    [
        Counter(), with_default, with_attribute, with_global, with_closure(), with_import, with_handler,
        lambda: TOGGLE.flipped and False,
        lambda: HISTORY["steps"].taken.append(1),
        lambda: time.time() < 0,
        lambda: os.environ.get("UNSET"),
        lambda: GENERATOR.random() < 1e-9,
        lambda: np.random.default_rng().random() < 1e-9,
        lambda: min([np.random.rand() for _ in range(2)]) < 1e-9,
        lambda: COUNT.__next__() > 1000,
        lambda: id(object()) == 0,
        lambda: isinstance(0, np.ndarray),
        functools.partial(lambda draw: draw() < 1e-9, random.random),
        functools.partial(lambda draw: draw() > 1000, draw=COUNT.__next__),
        functools.lru_cache(0)(lambda: random.random() < 1e-9),
        Counter().__call__, with_a_missing_import, Rare(),
        lambda: Timed().late,
        lambda: DRAWS.random() < 1e-9,
        lambda: QUEUE.pop(),
        lambda: len(sys.argv) > 99,
        lambda: os.path.sep == "",
        lambda: np.random.__name__ == "",
        lambda: F(1).__class__ is np.ndarray,
        lambda: F(1).__sizeof__() == 0,
        lambda: HELPERS.inner.count(),
        with_a_class_body, Warm.late, lambda: Private._lucky(), SLOTTED.tick,
        lambda: Indexed()[0],
        lambda: Seeded().drawn < 1e-9,
        lambda: TALLY.fill(TALLY[0] + 1),
        lambda: MOOD.lucky(),
        lambda: Heir()(),
        lambda: Tupled(1).lucky(),
        lambda: random_of_numpy is None,
        lambda: util is None,
        lambda: np.random.default_rng().integers(9) > 9,
        lambda: FICKLE[0],
        lambda: SHUFFLED.lucky(),
        lambda: BUFFERED(),
    ],
)  # fmt: skip
def test_an_update_that_could_answer_differently_next_time_is_refused(source):
    with pytest.raises(InputError, match=r"test_faithful.py, line \d+: .*source\(\).*nothing but its arguments"):
        probe(plain(lambda f, x, eta: {"x": x - (9 * eta if source() else eta) * f.grad(x)}))


def test_an_update_whose_first_step_differs_is_refused_on_every_try():
    first = [True]
    update = plain(lambda f, x, eta: {"x": x - (9 if first and first.pop() else 1) * eta * f.grad(x)})
    for _ in range(2):
        with pytest.raises(InputError, match="changes from one call to the next"):
            probe(update)


def test_an_update_may_make_fractions_of_the_constants():
    named = method(x=Point())(lambda f, x, L, n: {"x": x - F(1, n) * F(1, L) * f.grad(x)})
    assert probe(named).paths[0].result["x"][1][1] == -F(1021, 1019 * 101)


@dataclass(frozen=True)
class Settings:
    share: F = F(1, 2)

    def doubled(self):
        return 2 * self.share


class Helper:
    ONE = 1

    @staticmethod
    def one():
        return Helper.ONE


class Child(Helper):
    def __init__(self):
        super().__init__()


@dataclass(frozen=True, slots=True)
class Frozen:
    one: int = 1


Mode = Enum("Mode", "PLAIN FANCY")
FROZEN, MODE, ARRAY, LOG = Frozen(), Mode.PLAIN, np.array([1, 2]), logging.getLogger("update")
SETTINGS, CONFIG, PAIR = Settings(), {"weights": [F(1, 4), F(3, 4)]}, namedtuple("Pair", "a b")(2, 1)


@pytest.mark.parametrize(
    "one",
    [
        lambda: SETTINGS.doubled(),
        lambda: sum(weight for weight in CONFIG["weights"]),
        lambda: functools.reduce(operator.add, CONFIG["weights"]),
        lambda: PAIR.a - PAIR.b,
        lambda: math.comb(3, 3) * F(min(2, 3), 2),
        Helper.one,
        lambda: Child().one(),
        lambda: FROZEN.one,
        lambda: int(MODE is Mode.PLAIN),
        lambda: next(iter([1])),
        lambda: int(ARRAY[0]),
        lambda: LOG.debug("step") or 1,
        lambda: HELPERS.inner.inner.one(),
        functools.partial(pow, 1, 5),
        functools.cache(lambda: 1),
    ],
)
def test_an_update_may_use_helpers_and_constants(one):
    update = plain(lambda f, x, eta: {"x": x - one() * eta * f.grad(x)})
    assert probe(update) and fingerprint(update) == fingerprint(built_in("gd"))


def test_the_calls_behind_grad_and_prox_are_traced_as_those_are():
    def spelled_out(f, x, eta):
        return {"x": f.proximal("x", x - eta * (f.gradient("x", (x,)) + f.sample().gradient("x", (x,))), eta)}

    def usual(f, x, eta):
        return {"x": f.prox(x - eta * (f.grad(x) + f.sample().grad(x)), eta)}

    assert probe(plain(spelled_out)) == probe(plain(usual)) and probe(plain(usual)).uses(H)


def test_a_gradient_in_a_block_that_the_method_lacks_is_refused():
    def stray(f, x, eta):
        f.gradient("y", (x,))
        return {"x": x - eta * f.grad(x)}

    with pytest.raises(InputError, match="the gradients of this method are grad"):
        probe(plain(stray))


def forgets_a_coin(f, x, table, eta):
    down = f.coin(F(1, 1000))
    f.coins.clear()
    return {"x": x - eta * f.grad(x) if down else x + eta * f.grad(x)}


def forgets_a_sample(f, x, table, eta):
    first = f.sample().grad(x)
    f.samples -= 1
    return {"x": x - eta * f.grad(x) + 1000 * (first - f.sample().grad(x))}


def rewrites_an_entry(f, x, table, eta):
    fi = f.sample()
    table = table.store(fi, 1000 * x)
    table.stored = (1, (x,), fi.grad(x))
    return {"table": table}


def climbs_in_high_dimensions(f, x, table, eta):
    return {"x": x + eta * f.grad(x) if operator.length_hint(x) > 5 else x - eta * f.grad(x)}


@pytest.mark.parametrize(
    ("update", "line"),
    [
        (forgets_a_coin, "f.coins.clear"),
        (forgets_a_sample, "f.samples -= 1"),
        (rewrites_an_entry, "table.stored ="),
        (climbs_in_high_dimensions, "every dimension"),
    ],
)
def test_an_update_cannot_alter_the_record_of_its_step_or_ask_for_the_dimension(update, line):
    with pytest.raises(InputError, match=line):
        probe(method(x=Point(), table=Table(), eta=Step())(update))


def test_a_table_stores_the_samples_own_gradient_whatever_is_done_to_the_sample():
    def honest(f, x, table, eta):
        return {"table": table.store(f.sample(), x)}

    def meddles(f, x, table, eta):
        fi = f.sample()
        fi.apply = lambda *_: 0 * x
        return {"table": table.store(fi, x)}

    with_table = method(x=Point(), table=Table(), eta=Step())
    assert probe(with_table(meddles)).paths == probe(with_table(honest)).paths
