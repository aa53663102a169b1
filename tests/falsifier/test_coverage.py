"""Each class and hand proof can be tested, what cannot is refused, and a finding can be shown."""

import lyapunov
from lyapunov.classes.catalogue import CLASSES
from lyapunov.falsifier.misprints import HAND_BOUNDS
from lyapunov.falsifier.problem_classes.catalogue import FUNCTION_CLASSES
from lyapunov.falsifier.problem_classes.function_class import COMMON_ASSUMPTIONS
from lyapunov.methods.registry import HAND_PROOFS


def test_each_hand_proof_has_a_bound():
    assert set(HAND_BOUNDS) == {method.name for method in HAND_PROOFS}


def test_each_class_has_functions_and_a_test_for_each_assumption():
    assert set(FUNCTION_CLASSES) == set(map(type, CLASSES))
    for problem_class in CLASSES:
        # Data sets are drawn for the last, and not functions.
        decided = FUNCTION_CLASSES[type(problem_class)].assumptions | COMMON_ASSUMPTIONS | {"least-squares"}
        assert decided == problem_class.assumptions.keys()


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
