import re
from fractions import Fraction as F

import pytest
from samples import own, saved

from lyapunov import Epochs, InputError, Point, Rejected, Snapshot, Step, Table, certify, method, verify

TENTH = {"L": 1, "mu": "0.1"}


@pytest.mark.slow
@pytest.mark.parametrize("pins", [{"N": 200000, "k2": "2e-4"}, pytest.param({}, marks=pytest.mark.long)])
def test_retyped_and_simultaneous_vr_agda_come_close_to_the_built_in(pins):
    costs = [
        certify(name, L=1, mu="0.01", n="1e6", proof="sdp", **pins).guarantee["cost"]
        for name in ("vr-agda", own("alternating"), own("simultaneous"))
    ]
    assert costs[1:] == pytest.approx([costs[0]] * 2, rel=0.05)


def test_retyped_svrg_plus_gets_the_same_step():
    assert certify(own("doubling"), L=1, n=100).parameters["eta"] == F(saved("svrg++-sdp")["parameters"]["eta"])


def test_a_buffer_and_a_previous_point_are_the_same_method():
    rate = certify(own("buffered"), eta=1, momentum=0.5, **TENTH).guarantee["gamma"]
    assert rate == pytest.approx(F(saved("heavy-ball")["guarantee"]["gamma"]), rel=1e-3)


def test_a_given_potential_and_quantity_are_used():
    certificate = certify(own("contraction"), eta=1, **TENTH)
    assert list(certificate.to_json()["potential"][0]["weights"]) == ["error"]
    assert certificate.guarantee["factor"] == pytest.approx(0.81, rel=1e-4)


@pytest.mark.parametrize("assume", ["strongly-convex", "pl"])
def test_sgd_has_a_rate_of_one_over_k_but_no_linear_one(assume):
    assert certify(own("sgd"), eta=0.5, sigma2=1, variant="diminishing", assume=assume, **TENTH).guarantee["noise"] > 0
    with pytest.raises(Rejected):
        certify(own("sgd"), eta=0.5, n=10, assume=assume, **TENTH)


def descent(update, **declared):
    return method(name="mine", **{"x": Point(), "eta": Step()} | declared)(update)


def test_a_certificate_needs_its_method_again_and_a_changed_update_fails():
    document = certify(descent(lambda f, x, eta: {"x": x - eta * f.grad(x)}), eta=1, **TENTH).to_json()
    assert verify(document, descent(lambda f, x, eta: {"x": -(f.grad(x) * eta) + x})).method == "mine"
    with pytest.raises(InputError, match="--method"):
        verify(document)
    with pytest.raises(Rejected, match="not the one that was certified"):
        verify(document, descent(lambda f, x, eta: {"x": x - eta * F(10**20 + 1, 10**20) * f.grad(x)}))


def test_a_method_cannot_pass_for_a_built_in():
    impostor = method(name="gd", x=Point(), eta=Step())(lambda f, x, eta: {"x": x - eta * f.grad(x) / 2})
    with pytest.raises(InputError, match="--method"):
        verify(certify(impostor, eta=3, **TENTH).to_json())
    with pytest.raises(Rejected, match="built-in"):
        verify(saved("gd"), impostor)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("x = x if f.grad(x) @ x > 0 else -x", "branch"),
        ("x = x - 0.5 * f.grad(x)", "float"),
        ("x -= eta * f.grad(x)", "overwrite"),
        ("x = x - eta * np.sign(f.grad(x))", "cannot express"),
        ("x = x * x", "scaled by a number"),
        ("x = x - eta * f.grad_x(x, x)", "gradients of this method"),
        ("fi = f.sample(); x = x - eta * fi.grad(x - eta * fi.grad(x))", "its own draw"),
        ("x = x if f.coin(2) else -x", "probability"),
    ],
)
def test_what_cannot_be_expressed_is_reported_at_its_line(tmp_path, line, cause):
    source = "import numpy as np\nfrom lyapunov import *\n@method(x=Point(), eta=Step())\ndef mine(f, x, eta):\n"
    (tmp_path / "m.py").write_text(f"{source}    {line}\n    return {{'x': x}}\n")
    with pytest.raises(InputError, match=rf"m\.py, line 5: `{re.escape(line)}`: .*{cause}"):
        certify(f"{tmp_path / 'm.py'}:mine", n=5, **TENTH)


@pytest.mark.parametrize(
    ("update", "declared", "cause"),
    [
        (lambda f, x, eta, tau: {}, {}, "`tau` must be both"),
        (lambda f, x, eta, N: {}, {"N": Step()}, "reserved"),
        (lambda f, x, eta: {}, {"eta": Step("y")}, "block"),
        (lambda f, x, eta, s: {}, {"s": Snapshot("x")}, "Snapshot needs"),
        (lambda f, x, eta, s: {}, {"s": Snapshot("z"), "loop": Epochs()}, "snapshot of a Point"),
        (lambda f, x, eta, t: {}, {"t": Table(shift="eta")}, "shift"),
        (lambda f, x, eta: {}, {"quantity": "joy"}, "quantity"),
        (lambda f, x, eta: x, {}, "must return a dict"),
        (lambda f, x, eta: {"z": x}, {}, "returns `z`"),
        (lambda f, x, eta: {"x": 1}, {}, "another kind"),
        (lambda f, x, eta: {}, {"potential": {"p": lambda f, x: x}}, "gap or an inner product"),
    ],
)
def test_a_faulty_declaration_is_named(update, declared, cause):
    with pytest.raises(InputError, match=cause):
        certify(descent(update, **declared), eta=1, **TENTH)
