"""How the checker takes a backward recursion at a certificate's own numbers."""

from dataclasses import replace
from fractions import Fraction as F

import pytest

from lyapunov import InputError, Rejected
from lyapunov.checker.check import check
from lyapunov.classes.minimax import MINIMAX
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.classes.setting import Setting
from lyapunov.guarantees.catalogue import GROWING, PER_RESTART, RESTARTABLE, guarantees_of
from lyapunov.guarantees.claim import Claim
from lyapunov.kernel.intervals import iterates_above
from lyapunov.language.fields import Fields
from lyapunov.language.formulas import Reader
from lyapunov.methods import family
from lyapunov.methods.recursions import SVRG_PLUS, VR_AGDA
from lyapunov.proofs.recursion import Backward

TINY = F(1, 10**30)
GAME = Setting(MINIMAX, ("smooth", "two-sided-pl", "nonconvex-components"), {"L": 1, "mu": F(1, 2), "n": 2})
STEPS = {"alpha": F(1, 1000), "beta": F(1, 4), "lam": F(1, 20), "lam1": F(100), "lam2": F(2), "T": 10**9}
SUM = Setting(MINIMISATION, ("smooth", "nonconvex", "nonconvex-components"), {"L": 1, "n": 10})
NOISE = "eta^2*(L + 2*c)/4"
SVRG = Backward(
    {"gap(x)": "1", "|x_snap-x|^2": "c"},
    {"c_k": "c*(1 + eta*beta + 2*eta^2*L^2) + eta^2*L^3"},
    (),
    {"step": {"descent(x+,x)": "1", **{f"component-interpolation[i]({at})": NOISE for at in ("x,x_snap", "x_snap,x")}}},
    scale=20,
)


def game(N=2, gamma=F(1, 10**4), proof=VR_AGDA, **steps):
    bounds = {"gamma": gamma, "factor": F(1, 2)}
    return Claim(family.vr_agda, GAME, STEPS | {"N": N} | steps, PER_RESTART, proof, "gap", bounds)


def svrg(N=3, setting=SUM, **changes):
    guarantee, parameters = guarantees_of(family.svrg, setting)[1], {"eta": F(1, 10), "beta": F(1), "N": N}
    return Claim(family.svrg, setting, parameters, guarantee, replace(SVRG, **changes), "gradient", {"constant": F(20)})


def rows_one_by_one(claim):
    rows, weights = [], {"c": F(0), "d": F(0)}
    for _ in range(claim.length):
        rows.insert(0, row := claim.known | weights)
        for name, text in VR_AGDA.formulas.items():
            row[name] = Reader(row)(text)
        weights = {name: row[name + "_k"] for name in weights}
    return rows


def test_the_reference_values():
    first = rows_one_by_one(game())[0]
    found = [float(first[name]) for name in ("c_k", "d_k", "m1", "m2")]
    assert found == pytest.approx([0.003720245559, 0.004007980627, 0.0004338166836, 0.07031653937], rel=1e-9)


@pytest.mark.parametrize("N", [1, 2, 7, 40])
def test_repeated_squaring_agrees_with_the_recursion_and_is_never_below_it(N):
    for k, row in enumerate(rows_one_by_one(claim := game(N))):
        for exact, found in zip((row["c_k"], row["d_k"]), VR_AGDA.following(claim, k), strict=True):
            assert exact <= found <= exact * (1 + TINY)
        assert list(claim.weights(k).values()) == pytest.approx([1, F(1, 20), row["c_k"], row["d_k"]])


def test_weights_that_explode_are_refused_at_once():
    with pytest.raises(Rejected, match="grow beyond"):
        iterates_above([[2, 1]], 10**100)


@pytest.mark.parametrize(("alpha", "least"), [(F(1, 1000), "m1"), (F(2425, 10**6), "m2")])
def test_gamma_is_accepted_up_to_the_least_rate_at_the_first_step(alpha, least):
    first = rows_one_by_one(game(alpha=alpha))[0]
    assert first[least] == min(first["m1"], first["m2"])
    assert check(game(gamma=first[least], alpha=alpha)).identities
    with pytest.raises(Rejected, match=r"^step k4"):
        check(game(gamma=first[least] + TINY, alpha=alpha))


def test_svrg_plus_plus_halves_at_a_seventh_and_no_better():
    setting = Setting(MINIMISATION, ("smooth", "convex-components"), {"L": 1, "n": 2})
    bounds = {"theta": F(1, 2), "factor": F(1, 2)}
    claim = Claim(family.svrg_plus, setting, {"eta": F(1, 7), "growth": 2}, GROWING, SVRG_PLUS, "gap", bounds)
    assert check(claim).claim.weights() == {"gap(x)": F(1, 2), "|x-x*|^2": F(21, 4)}
    with pytest.raises(Rejected, match=r"^step"):
        check(replace(claim, bounds=bounds | {"theta": F(1, 2) - TINY}))
    with pytest.raises(Rejected, match=r"^step"):
        check(replace(claim, setting=replace(setting, names=("smooth", "convex", "nonconvex-components"))))


def test_the_formulas_of_a_built_in_proof_are_not_trusted():
    short = "d*(1 + beta*lam2) + (d*beta^2*v_yy + phi3*v_xy)/batch"
    with pytest.raises(Rejected, match=r"^step"):
        check(game(proof=replace(VR_AGDA, formulas={**VR_AGDA.formulas, "d_k": short})))


def test_a_restart_says_nothing_of_the_last_iterate():
    with pytest.raises(Rejected, match="only the variant restart"):
        check(replace(game(), guarantee=RESTARTABLE))


def test_a_users_recursion_is_checked_at_its_largest_weight():
    assert check(svrg(3)).identities
    with pytest.raises(Rejected, match=r"^step k2"):
        check(svrg(20))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"formulas": {"c_k": "c^2 + beta"}}, "must be affine"),
        ({"formulas": {"c_k": "beta/c"}}, "must be affine"),
        ({"potential": {"gap(x)": "1", "|x_snap-x|^2": "c^2"}}, "must be affine"),
        ({"formulas": {"c_k": "beta - c"}}, "is negative"),
        ({"formulas": {"c_k": "c - beta"}}, "is negative"),
        ({"formulas": {"c_k": "beta/(1 + c)"}}, "divides by zero, or by a weight"),
        ({"potential": {"gap(x)": "1 + c"}}, "must vanish as an epoch begins"),
        ({"formulas": {"c_k": "c + eta^2*beta/4"}}, "^step"),
        ({"multipliers": {}}, "^step"),
        ({"scale": 21}, "^start"),
        ({"scale": -20}, "^step"),
        ({"formulas": {f"{name}_k": "beta" for name in "abcd"}}, "up to 3 weights"),
    ],
)
def test_a_recursion_that_does_not_give_the_claim_is_rejected(changes, cause):
    with pytest.raises(Rejected, match=cause):
        check(svrg(**changes))


def test_a_recursion_does_not_take_noise():
    noisy = Setting(MINIMISATION, ("smooth", "nonconvex", "variance"), {"L": 1, "n": 10, "sigma2": 1})
    assert "does not show" in SVRG.obstacle(family.svrg, noisy, svrg(setting=noisy).guarantee, "gradient")


@pytest.mark.parametrize(
    ("formulas", "cause"),
    [
        ({"L": "0", "c_k": "beta"}, "no formula or weight can be called"),
        ({"k": "7", "c_k": "beta"}, "can be called 'k'"),
        ({"n_k": "beta", "c_k": "beta"}, "can be called 'n'"),
        ({"a": "(beta + 7)^200", "b": "a^200", "c_k": "b^200"}, "passes a limit"),
        ({"c_k": "(c + beta)^200"}, "passes a limit"),
        ({"c_k": "sqrt(beta)"}, "no root"),
        ({"c_k": "beta + __import__('os')"}, "cannot read"),
    ],
)
def test_bad_formulas_are_refused(formulas, cause):
    with pytest.raises(InputError, match=cause):
        check(svrg(formulas=formulas))


def test_a_long_recursion_is_refused_unread():
    part = {"potential": {}, "formulas": {"a": "1+" * 30_000 + "1"}, "rates": [], "multipliers": {}, "scale": "1"}
    with pytest.raises(InputError, match="longer than"):
        Backward.stated(Fields(part, "certificate"))
