"""A user's term of a potential is one function, at every state and wherever it is used."""

import functools
import itertools
import operator

import pytest

from lyapunov import InputError, Point, Step, certify, derive, method, prove, run
from lyapunov.kernel.ledger import Ledger
from lyapunov.kernel.terms import Terms, quantity
from lyapunov.kernel.trace import Trace


def test_a_term_of_a_potential_is_held_to_the_same_rule():
    weights = [1, 2, 4, 8, 16, 32] * 50
    shrinking = method(x=Point(), eta=Step(), potential={"gap": lambda f, x: f.gap(x) * weights.pop()})
    with pytest.raises(InputError, match="nothing but its arguments"):
        certify(shrinking(lambda f, x, eta: {}), L=1, mu=0.1, eta=1)


@pytest.mark.parametrize(
    "share",
    [
        lambda x: 1 - x.time,
        lambda x: len(x.terms),
        lambda x: len(x.key[1]),
        lambda x: 1 - operator.attrgetter("time")(x),
        lambda x: 1 - int("{0.time}".format(x)),  # noqa: UP030, UP032
        lambda x: (x @ x).map(abs),
    ],
)
def test_a_term_cannot_tell_the_state_before_a_step_from_the_state_after_it(share):
    """With the first of these the potential would vanish after any random step, even one that climbs."""

    @method(x=Point(), eta=Step(), potential={"gap": lambda f, x: f.gap(x) * share(x)})
    def climbs(f, x, eta):
        return {"x": x + eta * f.sample().grad(x)}

    with pytest.raises(InputError, match=r"line \d+.*a term (cannot look inside|may use only numbers)"):
        certify(climbs, L=1, mu=0.1, eta=1, assume="interpolation")


class EqualToAll(type):
    __hash__ = type.__hash__

    def __eq__(cls, other):
        return True


class Weigh(metaclass=EqualToAll):
    def of(self, f, x):
        return f.gap(x) * (1 - x.time)

    def __rmul__(self, other):
        return other


@pytest.mark.parametrize("term", [lambda f, x: f.prox(Weigh(), 1).of(f, x), lambda f, x: (f * Weigh()).gap(x)])
def test_no_object_of_the_users_is_given_the_vectors_themselves(term):
    @method(x=Point(), eta=Step(), potential={"gap": term})
    def climbs(f, x, eta):
        return {"x": x + eta * f.sample().grad(x)}

    with pytest.raises(InputError, match="may use only numbers"):
        certify(climbs, L=1, mu=0.1, eta=1, assume="interpolation")


def test_a_run_follows_a_users_terms():
    terms = {"gap": lambda f, x: f.gap(x=x), "noise": lambda f, x, eta: eta * f.variance(x, b=f.optimum)}

    @method(x=Point(), eta=Step(), potential=terms)
    def descends(f, x, eta):
        return {"x": x - eta * f.grad(x)}

    result = run(descends, ridge=1, workers=1)
    assert result.verdict == "holds" and result.potential[-1] < result.potential[0] / 100


def test_a_term_is_one_function_even_if_it_keeps_a_secret_count():
    counter = functools.cache(itertools.count)

    @method(x=Point(), eta=Step(), potential={"gap": lambda f, x: f.gap(x) / 2 ** next(counter())})
    def stays(f, x, eta):
        return {}

    trace = Trace(stays, {"eta": 1})
    ledger = Ledger(trace, {"gap": Terms(trace)["gap"]}, quantity(stays, "gap"), {})
    assert ledger.now["gap"].terms and not ledger.drop["gap"].terms


def test_a_term_cannot_keep_a_vector_from_an_earlier_call(monkeypatch):
    monkeypatch.setattr("lyapunov.kernel.purity._CACHED", ())  # as if the cache were out of sight
    kept = functools.cache(dict)

    @method(x=Point(), eta=Step(), potential={"gap": lambda f, x: f.gap(kept().setdefault("x", x))})
    def descends(f, x, eta):
        return {"x": x - eta * f.grad(x)}

    with pytest.raises(InputError, match="from its own arguments"):
        certify(descends, L=1, mu=0.1, eta=1)


def test_a_term_may_name_its_arguments_unpack_the_optimum_and_take_parameters():
    def distance(f, x, y, eta):
        x_star, y_star = f.optimum
        total = sum(v @ v for v in (x - x_star, -(y_star - y)))
        return total + 0 * eta * (f.grad_x(x=x, y=y) @ x) / 2

    @method(x=Point(), y=Point("y"), eta=Step(), potential={"distance": distance}, quantity="distance")
    def game(f, x, y, eta):
        return {"x": x - eta * f.grad_x(x, y), "y": y + eta * f.grad_y(x, y)}

    found = certify(game, L=1, mu=0.5, eta=0.5, assume="strongly-convex-strongly-concave")
    assert found.bound(1) == pytest.approx(3 / 4, rel=1e-2)


def descent(term):
    return method(x=Point(), eta=Step(), potential={"V": term})(lambda f, x, eta: {"x": x - eta * f.grad(x)})


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (lambda f, x: f.gap(x) if x == f.optimum else 2 * f.gap(x), "cannot compare or branch"),
        (lambda f, x: f._space.value("one"), "_space"),
    ],
)
def test_a_term_cannot_branch_on_a_vector_or_reach_inside_f(term, message):
    with pytest.raises(InputError, match=message):
        certify(descent(term), L=1, mu=0.1, eta=1)


@pytest.mark.slow
def test_a_theorem_is_written_out_with_the_symbols_that_its_term_takes(tmp_path):
    theorem = prove(descent(lambda f, x, eta, L: (1 + eta * L) * f.gap(x)), eta="1/L")
    derive(theorem, out=tmp_path / "theorem.md")
    assert r"V = 2 \Delta(x)" in (tmp_path / "theorem.md").read_text()
