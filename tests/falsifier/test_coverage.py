"""Each class and hand proof can be tested, what cannot is refused, and a finding can be shown."""

from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import pytest

import lyapunov
from lyapunov.classes import node_rules
from lyapunov.classes.catalogue import CLASSES
from lyapunov.classes.setting import Setting
from lyapunov.falsifier.bounds.of_runs import in_long_run
from lyapunov.falsifier.claimed_factor import bare_claim
from lyapunov.falsifier.dynamics.stages import STEP
from lyapunov.falsifier.hunt import Search, hunt
from lyapunov.falsifier.investigation import Effort, investigate
from lyapunov.falsifier.misprints import HAND_BOUNDS
from lyapunov.falsifier.problem_classes.catalogue import FUNCTION_CLASSES, functions_of, named_class
from lyapunov.falsifier.problem_classes.function_class import COMMON_ASSUMPTIONS
from lyapunov.falsifier.statements import bounds_of_certificate
from lyapunov.kernel.terms import quantity
from lyapunov.language.oracle import F, Operator
from lyapunov.methods.registry import HAND_PROOFS


def test_each_hand_proof_has_a_bound():
    assert set(HAND_BOUNDS) == {method.name for method in HAND_PROOFS}


# The falsifier has no compressors and no nodes. Exact second moments test these instead.
REFUSED = {"compression", "contraction", "strong-growth", *node_rules.ASSUMPTIONS}


def test_each_class_has_functions_and_a_test_for_each_assumption():
    assert set(FUNCTION_CLASSES) == set(map(type, CLASSES))
    for problem_class in CLASSES:
        # Data sets are drawn for the last, and not functions.
        decided = FUNCTION_CLASSES[type(problem_class)].assumptions | COMMON_ASSUMPTIONS | {"least-squares"}
        assert decided == problem_class.assumptions.keys() - REFUSED


def test_progress_rises_through_every_bound():
    shares = []
    lyapunov.falsify(lyapunov.certify("gd", L=1, mu="1/2", eta=1), cases=10, progress=shares.append)
    assert shares == sorted(shares) and shares[0] == 0 and 0.8 < shares[-1] <= 1


def test_a_notebook_gets_a_table_in_which_names_stay_text():
    def bound(f, x):
        return f.gap(x), f.gap(x) / 2

    bound.__name__ = "<script>&"
    finding = lyapunov.falsify(bound, assume="convex", L=1)
    for shown in (finding._repr_html_(), finding.counterexample._repr_html_()):
        assert "<table>" in shown and "&lt;script&gt;&amp;" in shown and "<script>" not in shown
    assert repr(finding) == str(finding)


OTHER = Operator("g", backward="other-backward", drawn="other-noise")


@pytest.mark.parametrize(
    "operation",
    [
        lambda f, x, eta: f.backward(OTHER, "x", x, eta),
        lambda f, x, eta: f.backward(F, "x", x, eta),
        lambda f, x, eta: f.sample().apply(OTHER, "x", (x,)),
        lambda f, x, eta: f.apply(OTHER, "x", (x,)),
    ],
    ids=["backward", "backward in f", "drawn", "forward"],
)
def test_an_operation_that_it_does_not_know_is_refused(operation):
    own = lyapunov.method(x=lyapunov.Point(), eta=lyapunov.Step())(lambda f, x, eta: {"x": operation(f, x, eta)})
    claim = bare_claim(own, named_class(["strongly-convex"], {"L": 1, "mu": "1/2"}), {"eta": Fraction(1)}, "gap")
    bound = in_long_run(claim, "it converges", quantity(own, "gap"), STEP, Fraction(1))
    with pytest.raises(lyapunov.InputError, match="cannot be carried out here"):
        hunt(Search(bound), 1, 0)


def test_an_assumption_or_a_class_that_it_does_not_know_is_refused():
    constants = {"L": 1, "sigma_min": 1, "sigma_max": 1, "R": 1}
    with pytest.raises(lyapunov.InputError, match="no functions for the assumption least-squares"):
        lyapunov.falsify(lambda f, x: (0, f.gap(x)), assume="least-squares", **constants)
    with pytest.raises(lyapunov.InputError, match="no functions for a saddle problem"):
        functions_of(Setting(SimpleNamespace(name="saddle"), ("smooth",), {"L": 1}))


def test_a_chaining_or_a_period_that_it_does_not_know_is_refused():
    claim = lyapunov.certify("gd", L=1, mu="1/2", eta=1).checked.claim
    with pytest.raises(lyapunov.InputError, match="how the steps of this guarantee chain"):
        bounds_of_certificate(replace(claim, guarantee=replace(claim.guarantee, chaining=None)))
    with pytest.raises(lyapunov.InputError, match="cannot follow the period 'round'"):
        bounds_of_certificate(replace(claim, guarantee=replace(claim.guarantee, period="round")))


@pytest.mark.parametrize(("by", "status"), [(1, "not refuted"), (4, "refuted")])
def test_a_guarantee_is_tested_by_its_fields_though_no_row_has_them_together(by, status):
    claim = lyapunov.certify("svrg", L=1, mu="1/2", n=3, eta="0.1", N=3).checked.claim
    bounds = {**claim.bounds, "gamma": claim.bounds["gamma"] * by, "noise": Fraction(1, 100)}
    noisy = replace(claim, guarantee=replace(claim.guarantee, noisy=True), bounds=bounds)
    finding = investigate("it", {}, bounds_of_certificate(noisy), Effort(12, 0, lambda share: None))
    assert finding.status == status and "E V_k ≤ ((1 − γ)^N)^k·V_0 + noise/γ" in str(finding)
