"""The documents of methods with nodes, masks, gossip or an envelope, and what the export to Coq says to them."""

import re
from functools import cache

import node_methods
import numpy as np
import pytest

import lyapunov
from lyapunov import InputError
from lyapunov.documents.coq import coq_source
from lyapunov.pages import pages

CONVEX = {"L": 1, "mu": "1/10"}
GAME = {"L": 1, "mu": "1/2", "n": 100, "alpha": "0.004", "beta": "0.04", "p": "0.02"}
# Each with a formula that its derivation must have.
CASES = {
    "compressed": (
        "diana",
        CONVEX | {"n": 10, "omega": 9, "eta": "0.3", "a": "0.1"},
        r"n \mathbb{E} \Vert \mathrm{mean}(C_{i\bullet}(x') - x') \Vert^{2} \le "
        r"\mathbb{E} \Vert C_{i\bullet}(x') - x' \Vert^{2}",
    ),
    "biased": ("ef21", CONVEX | {"contraction": "0.1", "eta": "0.04"}, r"\le (1 - \alpha) \Vert x' \Vert^{2}"),
    "local": ("scaffnew", CONVEX | {"eta": 1, "p": "0.1"}, r"x^{+} = \mathrm{mean}(x - \eta (\nabla f_{\bullet}(x)"),
    "proxes": (node_methods.masked_point_saga, CONVEX | {"n": 10, "eta": 1}, r"\mathrm{prox}_{\eta f_{\bullet}}"),
    "mask": (node_methods.masked_saga, CONVEX | {"n": 10, "eta": "1/4"}, r"\pi_{i} = \frac{b}{n}"),
    "coordinates": (node_methods.sega, CONVEX | {"eta": "0.025"}, r"\pi_{i} = q"),
    "gossip": (node_methods.tracking, CONVEX | {"mixing": "0.5", "eta": "0.1"}, r"\Vert D_{W}(x) \Vert^{2}"),
    "table": ("saga", CONVEX | {"n": 100, "batch": 10, "eta": 1}, r"b_{\mathrm{eff}} \Vert \nabla f_{i}(x)"),
    "optimum": (
        "sgd",
        CONVEX | {"eta": "1/2", "assume": "noise-at-optimum", "sigma2": 1},
        r"\Vert \nabla f_{i}(x^{*}) \Vert^{2} \le \sigma^{2}",
    ),
    "interpolation": ("sgd", CONVEX | {"eta": 1, "assume": "interpolation"}, r"\nabla f_{i}(x^{*}) \Vert^{2} \le 0"),
    "growth": ("sgd", CONVEX | {"eta": "1/4", "strong_growth": 3}, r"(\rho - 1) \Vert \nabla f(x) \Vert^{2}"),
    "pl-in-y": ("page-gda", GAME | {"assume": "pl-in-y"}, r"imply that $g$ is $L'$-smooth"),
    "envelope": (
        "smoothed-page-gda",
        GAME | {"mu": "1/10", "alpha": "0.05", "beta": "0.05", "eta": "0.001", "tau": "0.2"},
        r"\Vert \xi(z, y) - z + \tau \nabla P(z) \Vert^{2}",
    ),
    "mapping": (
        "gd",
        {"L": 1, "eta": "1/2", "assume": ["nonconvex", "composite"]},
        "of which the second is never negative",
    ),
}


@cache
def certificate_of(name):
    return lyapunov.certify(CASES[name][0], **CASES[name][1])


def squeezed(text):
    return re.sub(r"\s|\\,|\\\\\n&\\qquad \{\}", "", text)


@pytest.mark.parametrize("name", CASES)
def test_the_derivation_has_its_formula_and_explains_its_means(name):
    certificate = certificate_of(name)
    text = lyapunov.derive(certificate).markdown()
    assert squeezed(CASES[name][2]) in squeezed(text)
    has_nodes = certificate.checked.claim.step.has_nodes
    assert text.count("a norm is a root mean square") == has_nodes == (r"\mathrm{mean}( " in text)


@pytest.mark.parametrize("name", CASES)
def test_the_export_to_coq_refuses_it(name):
    with pytest.raises(InputError, match="the export to Coq does not cover"):
        coq_source(certificate_of(name))


def test_a_theorem_names_its_own_sizes():
    text = lyapunov.derive(lyapunov.prove("sgd", assume="strong-growth")).markdown()
    assert r"$\rho \ge 1$" in text and r"\eta = \frac{1}{L \rho}" in text


@pytest.mark.slow
@pytest.mark.parametrize(("method", "extent"), [("diana", r"$\omega \ge 0$"), ("ef21", r"$0 < \alpha \le 1$")])
def test_a_theorem_covers_every_compressor(method, extent):
    text = lyapunov.derive(lyapunov.prove(method)).markdown()
    assert extent in text and "in a step a node sends" in text


@pytest.mark.parametrize(("method", "compresses"), [("diana", True), ("ef21", True), ("scaffnew", False)])
def test_what_a_node_sends_is_said_only_of_the_compressors_that_keep_so_few_numbers(method, compresses):
    theorem = lyapunov.verify(f"atlas:{method}")
    assert theorem.cases[0].cost.endswith("if it compresses by rand-k or top-k") == compresses and not theorem.notes


def test_the_report_of_a_run_on_nodes(tmp_path):
    features = np.random.default_rng(0).normal(size=(30, 2))
    data, page = (features, features @ [1, -1] + 0.1), tmp_path / "r.html"
    lyapunov.run("scaffnew", data, eta="0.05", p="0.2", seeds=2, workers=1, eps=0.5, report=page)
    assert "a norm is a root mean square" in page.read_text("utf-8")


@pytest.mark.slow
def test_the_manual_prints_a_rule_with_no_points_and_each_kind_of_mask():
    text = pages()["trusted.md"]
    assert r"\Vert \nabla f_{\bullet}(x^{*}) \Vert^{2} \le \sigma^{2}" in text
    assert all(rf"\mbox{{{over}:}}" in text for over in ("nodes", "coins", "coordinates"))
