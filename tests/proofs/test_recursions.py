"""How a certificate evaluates the formulas of a hand proof."""

from fractions import Fraction as F

import pytest

from lyapunov import Rejected
from lyapunov.classes.minimax import MINIMAX, plain_form
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.classes.setting import Setting
from lyapunov.guarantees.catalogue import GROWING, PER_RESTART, RESTARTABLE
from lyapunov.methods import svrg_plus, vr_agda
from lyapunov.methods.family import svrg_plus as svrg_method
from lyapunov.methods.family import vr_agda as vr_method
from lyapunov.proofs.recursion import evaluate

TINY = F(1, 10**40)
STEPS = {"alpha": F(1, 1000), "beta": F(1, 4), "lam": F(1, 20), "lam1": F(100), "lam2": F(2), "batch": 1}
KNOWN = plain_form(F(1), F(1, 2)) | STEPS


def rows_one_by_one(known, N, formulas=vr_agda.FORMULAS):
    rows, c, d = [], F(0), F(0)
    for _ in range(N):
        rows.insert(0, evaluate(formulas, known | {"c": c, "d": d}))
        c, d = rows[0].c_k, rows[0].d_k
    return rows


@pytest.mark.parametrize("N", [1, 2, 7, 12])
@pytest.mark.parametrize("formulas", [vr_agda.FORMULAS, vr_agda.FORMULAS | {"s": lambda v: v.d + v.c + 1}])
def test_repeated_squaring_agrees_with_the_recursion_at_every_step(N, formulas):
    assert [vr_agda.row(KNOWN, N, k, formulas) for k in range(N)] == rows_one_by_one(KNOWN, N, formulas)


@pytest.mark.parametrize(("alpha", "least"), [(F(1, 1000), "m1"), (F(25, 10000), "m2")])
def test_gamma_is_confirmed_up_to_the_least_rate_at_the_first_step(alpha, least):
    known = KNOWN | {"alpha": alpha, "N": 2}
    first = rows_one_by_one(known, 2)[0]
    assert getattr(first, least) == min(first.m1, first.m2)
    vr_agda.confirm(known, getattr(first, least) - TINY)
    with pytest.raises(Rejected, match=f"^{least} = "):
        vr_agda.confirm(known, getattr(first, least) + TINY)


def test_the_weights_are_those_of_the_recursion():
    known, rows = KNOWN | {"N": 3}, rows_one_by_one(KNOWN, 3)
    for k, (c, d) in enumerate([*((row.c_k, row.d_k) for row in rows), (0, 0)]):
        assert vr_agda.weights(known, k) == pytest.approx(dict(zip(vr_agda.TERMS, (1, F(1, 20), c, d), strict=True)))


def test_svrg_plus_plus_halves_at_a_seventh_and_no_better():
    known = {"eta": F(1, 7), "L": F(1), "batch": 1}
    svrg_plus.confirm(known, F(1, 2))
    assert svrg_plus.weights(known, 0) == {"gap(x)": F(1, 2), "|x-x*|^2": F(21, 4)}
    with pytest.raises(Rejected, match="more than"):
        svrg_plus.confirm(known, F(1, 2) - TINY)


@pytest.mark.parametrize(
    ("proof", "known", "step"),
    [
        (vr_agda.PROOF, KNOWN | {"alpha": F(1, 3)}, "alpha"),
        (vr_agda.PROOF, KNOWN | {"beta": F(1)}, "beta"),
        (svrg_plus.PROOF, {"eta": F(1, 5), "L": F(1), "batch": 1}, "eta"),
    ],
)
def test_a_step_may_reach_its_limit_and_not_pass_it(proof, known, step):
    proof.check_conditions(known)
    with pytest.raises(Rejected, match="times that limit"):
        proof.check_conditions(known | {step: known[step] + TINY})


def test_a_hand_proof_shows_only_its_own_claim():
    game = Setting(MINIMAX, vr_agda.PROOF.assumptions, {})
    assert vr_agda.PROOF.obstacle(vr_method, game, PER_RESTART, "gap") is None
    assert "only the variant" in vr_agda.PROOF.obstacle(vr_method, game, RESTARTABLE, "gap")
    assert "for the gap" in vr_agda.PROOF.obstacle(vr_method, game, PER_RESTART, "distance")
    for names, cause in [
        (("smooth", "convex"), "needs the assumption"),
        (("smooth", "convex-components", "composite"), "no h"),
    ]:
        assert cause in svrg_plus.PROOF.obstacle(svrg_method, Setting(MINIMISATION, names, {}), GROWING, "gap")


def test_a_hand_proof_lists_the_terms_that_it_weighs():
    assert tuple(svrg_plus.weights({"eta": F(1, 7), "L": F(1), "batch": 1}, 0)) == svrg_plus.PROOF.terms


@pytest.mark.parametrize(
    ("names", "missing"),
    [(("convex-concave", "nonconvex-components"), "two-sided-pl"),
     (("two-sided-pl", "variance"), "nonconvex-components")],
)  # fmt: skip
def test_the_hand_proof_of_a_game_needs_each_of_its_assumptions(names, missing):
    game = Setting(MINIMAX, ("smooth", *names), {})
    assert vr_agda.PROOF.obstacle(vr_method, game, PER_RESTART, "gap").endswith(f"needs the assumption {missing}")


def test_the_tied_lambdas_are_the_reciprocals_of_the_steps():
    tied = evaluate(vr_agda.PROOF.ties, STEPS)
    assert (tied.lam1, tied.lam2) == (1000, 4)
