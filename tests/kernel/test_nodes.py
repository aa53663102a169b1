"""What would make a proof about nodes false is refused, and what nodes send is counted."""

from copy import deepcopy
from fractions import Fraction as F

import node_methods
import pytest
from samples import FORMAT_6, in_newest_format, of_format_6

from lyapunov import (
    Each,
    Estimate,
    InputError,
    Point,
    Probability,
    Rejected,
    Step,
    Table,
    certify,
    falsify,
    method,
    verify,
)
from lyapunov.kernel.recording import describe
from lyapunov.language import oracle
from lyapunov.language.messages import vectors_sent
from lyapunov.methods import nodes

pytestmark = pytest.mark.searches


def masks_its_own_result(f, x, h, eta):
    keep = f.mask(F(1, 2), "coins")
    return {"x": x - eta * keep(f.grads(x - keep(h))).mean()}


def moves_a_mean_that_is_zero(f, x, h, eta):
    return {"x": x - eta * f.grad(x), "h": h + f.grads(x)}


def shares_a_family(f, x, h, eta):
    return {"x": x - eta * f.grads(x)}


def takes_f_where_nodes_differ(f, x, h, eta):
    return {"x": x - eta * f.grad(x - eta * h)}


def keeps_too_much(f, x, h, eta):
    return {"x": x - eta * f.mask(2, "coins")(f.grads(x)).mean()}


def keeps_part_of_a_node(f, x, h, eta):
    return {"x": x - eta * f.mask(F(1, 3))(f.grads(x)).mean()}


def masks_something_else(f, x, h, eta):
    return {"x": x - eta * f.mask(F(1, 2), "rows")(f.grads(x)).mean()}


def draws_by_branch(f, x, h, eta):
    share = F(1, 2) if f.coin(F(1, 2)) else F(1, 4)
    return {"x": x - eta * f.mask(share, "coins")(f.grads(x)).mean()}


def takes_a_prox_backwards(f, x, h, eta):
    return {"x": f.proxes(x, -eta).mean()}


@pytest.mark.parametrize(
    ("update", "reason"),
    [
        (masks_its_own_result, "computed from its own draw"),
        (moves_a_mean_that_is_zero, "does not keep the mean of `h` at zero"),
        (shares_a_family, "a vector for each node; take its .mean"),
        (takes_f_where_nodes_differ, "share"),
        (keeps_too_much, "more than 0 and at most 1"),
        (keeps_part_of_a_node, "must be whole"),
        (masks_something_else, "a mask is over"),
        (draws_by_branch, "different masks"),
        (takes_a_prox_backwards, "shown to be positive"),
    ],
)
def test_an_update_that_the_facts_do_not_cover_is_refused(update, reason):
    with pytest.raises((InputError, Rejected), match=reason):
        declared = method(x=Point(), h=Each("gradient", mean_zero=True), eta=Step())(update)
        certify(declared, L=1, mu="1/10", n=10, eta="1/10")


def test_a_start_that_cannot_have_mean_zero_is_refused():
    with pytest.raises(InputError, match="only the last two"):
        Each("point", mean_zero=True)


def test_nodes_are_for_minimisation_with_no_table():
    def game(f, x, y, eta):
        return {"x": x - eta * f.grads(x).mean()}

    def both(f, x, table, eta):
        fi = f.sample()
        return {"x": x - eta * f.grads(x).mean(), "table": table.store(fi, x)}

    with pytest.raises(InputError, match="are grad_x"):
        certify(method(x=Point("x"), y=Point("y"), eta=Step())(game), L=1, mu="1/10", eta="1/10")
    with pytest.raises(InputError, match="no Table"):
        certify(method(x=Point(), table=Table(), eta=Step())(both), L=1, mu="1/10", n=10, eta="1/10")


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("saga", {"n": 10, "batch": 10, "eta": 1}, "below n"),
        ("point-saga", {"n": 10, "batch": 2, "eta": 1}, "takes no mini-batch"),
        ("scaffnew", {"eta": 1, "p": 1, "horizon": 2}, "a horizon"),
        ("smoothed-page-gda", {"n": 10, "tau": 1, "alpha": "0.01", "beta": "0.01", "eta": "0.01", "p": 1}, "below 1/L"),
        ("page-gda", {"n": 10, "assume": ["two-sided-pl", "envelope"]}, "Smoothing parameter"),
        ("gd", {"quantity": "gradient-mapping", "assume": "composite", "eta": 1}, "only as a mean"),
        ("svrg++", {"n": 10, "cost": "prox", "assume": ["convex", "composite"]}, "counts gradients"),
    ],
)
def test_a_question_that_the_facts_do_not_cover_is_refused(name, options, reason):
    with pytest.raises(InputError, match=reason):
        certify(name, L=1, **({} if name == "svrg++" else {"mu": "1/10"}), **options)


@pytest.mark.parametrize("name", FORMAT_6)
def test_a_saved_file_opens_whole_and_fails_at_twice_its_rate(name):
    document, defined = of_format_6(name)
    expected = deepcopy(in_newest_format(document))
    if name == "gd-gradient-mapping":  # the file gives the minimiser to f, where it is that of f + h
        expected["assumptions"][0]["statement"] = (
            "f + h has a minimiser x*, and ∇f is L-Lipschitz (L_f-Lipschitz, where L_f is given)"
        )
    if name in ("theorem-ef21", "theorem-marina"):  # the file says of every compressor what holds for two
        expected["statement"] = expected["statement"].removesuffix(".") + ", if it compresses by rand-k or top-k."
    assert verify(document, defined).to_json() == expected
    claim = document.get("cases", [document])[-1]
    if "range" in claim:
        claim["potential"][0]["rate"] = f"2*({claim['potential'][0]['rate']})"
    elif "gamma" in (guarantee := claim["guarantee"]):
        gamma = 2 * F(guarantee["gamma"])
        guarantee |= {"gamma": str(gamma), "factor": str(1 - gamma)}
    else:
        guarantee["constant"] = str(F(guarantee["constant"]) / 2)
    with pytest.raises(Rejected, match=r"step|start|the rate"):
        verify(document, defined)


def test_the_falsifier_says_that_it_has_no_nodes():
    with pytest.raises(InputError, match="no functions for the assumption"):
        falsify(verify(of_format_6("theorem-marina")[0]))


@method(x=Point(), g=Estimate(), eta=Step(), p=Probability())
def lone_marina(f, x, g, eta, p):
    x_new = x - eta * g
    return {"x": x_new, "g": f.grad(x_new) if f.coin(p) else g + f.compress(f.grad(x_new) - f.grad(x))}


@pytest.mark.parametrize(
    ("declared", "chance", "sent"),
    [
        (nodes.diana, {}, F(1, 10)),
        (nodes.ef21, {}, F(1, 4)),
        (nodes.marina, {"p": F(1, 5)}, F(1, 5) + F(4, 5) / 10),
        (nodes.scaffnew, {"p": F(1, 5)}, F(1, 5)),
        (node_methods.partial_diana, {"q": F(1, 2)}, F(1, 20)),
        (node_methods.scaffold, {}, 1),
        (node_methods.tracking, {}, 2),
        (node_methods.sega, {"q": F(1, 3)}, F(1, 3)),
        (node_methods.error_feedback, {}, F(1, 4)),
        (lone_marina, {"p": F(1, 5)}, F(1, 5) + F(4, 5) / 10),
    ],
)
def test_what_a_node_sends_is_as_counted_by_hand(declared, chance, sent):
    step = describe(declared, dict.fromkeys(declared.parameters, F(1, 7)) | chance, (oracle.F,))
    assert vectors_sent(step, {"omega": 9, "contraction": F(1, 4)}) == sent
