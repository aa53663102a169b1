"""The conditions of a spectral proof, and each way in which a certificate can fail them."""

import json
from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest

from lyapunov import InputError, Rejected, certify, verify
from lyapunov.certificates.wording import potential_text
from lyapunov.checker.check import check, proofs_of
from lyapunov.checker.reading import FORMAT, read_claim
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.classes.setting import Setting
from lyapunov.guarantees.catalogue import CONSTANT_NOISE, GROWING, PER_EPOCH, PER_RESTART, PER_STEP, RESTARTABLE
from lyapunov.guarantees.claim import Claim
from lyapunov.kernel.recording import describe
from lyapunov.methods.registry import built_in
from lyapunov.proofs.spectral import forms, witness
from lyapunov.proofs.spectral.proof import conditions, system_of
from lyapunov.proofs.spectral.recursion import BandRecursion, NoiseSchedule, System, Weights, summed_basis
from lyapunov.proofs.spectral.spectrum import Band, LeastSquares
from lyapunov.proofs.spectral.witness import Witness
from solvers import RobustLeastSquares

SAVED = (Path(__file__).parents[1] / "fixtures" / "spectral.json").read_text()
CLASS = {"sigma_min": F(1), "sigma_max": F(2), "R": F(5)}
TINY = F(1, 10**9)


def scalars(*controls):
    return [[[F(control)]] for control in controls]


def descent(first=(F(1, 4),), potential=(1,), contraction=F(1, 4), eta=F(1, 2), **bounds):
    """Gradient descent with 1 ≤ t ≤ 2, for which V = x² makes each condition an equality somewhere."""
    numbers = Witness(
        contraction, [1, 2], NoiseSchedule([0, 1], [[]]), [Weights([[scalars(*first)]], scalars(*potential))]
    )
    gd, names = built_in("gd"), ("smooth", "strongly-convex", "least-squares")
    setting = Setting(MINIMISATION, names, {"L": 2, "mu": 1, "n": 3, **CLASS})
    bounds = {"gamma": F(3, 4), "factor": F(1, 2), "lower": F(1), "upper": F(2)} | bounds
    proof = replace(proofs_of(gd, PER_STEP, CLASS)["spectral"], witness=numbers)
    return Claim(gd, setting, {"eta": eta}, PER_STEP, proof, bounds=bounds)


def test_a_tight_proof_passes():
    assert check(descent()).identities == {}
    assert check(descent(lower=F(1, 2))).identities == {}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"first": (F(1, 4) - TINY,)}, "does not follow at some k from 0 to 0, in the band of modes from 1 to 2"),
        ({"eta": F(3, 4) + TINY}, "does not follow at some k"),
        ({"first": (F(1, 4), -1, F(1, 4))}, "does not follow at some k"),
        ({"contraction": F(1, 4) - TINY}, "not shown to shrink"),
        ({"gamma": F(3, 4) + TINY}, "does not give the rate"),
        ({"contraction": F(0)}, "does not give the rate"),
        ({"contraction": F(-1)}, "does not give the rate"),
        ({"potential": (1 - TINY,), "first": (F(1, 5),)}, "bound the gap"),
        ({"upper": 2 - TINY}, "at most `upper`"),
        ({"lower": 1 + TINY}, "`lower` must"),
        ({"lower": F(0)}, "`lower` must"),
    ],
)
def test_a_proof_that_is_barely_false_is_rejected(change, reason):
    with pytest.raises(Rejected, match=reason):
        check(descent(**change))


def test_a_condition_that_holds_only_after_halving_passes():
    # The middle coefficient is under the (1 − t/2)² that it must bound, but the curve is not.
    assert check(descent(first=(F(1, 3), F(-1, 100), F(1, 3)), contraction=F(1, 3), gamma=F(2, 3))).identities == {}


def test_the_class_must_be_the_one_that_the_proof_was_made_for():
    claim = descent()
    for name, value in ("R", 4), ("sigma_max", 3), ("ridge", F(1, 2)):
        with pytest.raises(Rejected, match="other constants"):
            check(replace(claim, setting=replace(claim.setting, constants={**claim.setting.constants, name: value})))
    plain = Setting(MINIMISATION, ("smooth", "strongly-convex"), {"L": 2, "mu": 1, "n": 3})
    for setting in plain, replace(claim.setting, constants={"L": 2, "mu": 1, **CLASS}):
        with pytest.raises(Rejected, match="needs the assumption"):
            check(replace(claim, setting=setting))
    impossible = CLASS | {"R": F(1, 2)}
    setting = replace(claim.setting, constants={**claim.setting.constants, **impossible})
    with pytest.raises(InputError, match="at most sigma_max and R"):
        check(replace(claim, setting=setting, proof=replace(claim.proof, constants=impossible)))
    with pytest.raises(InputError, match="no weights"):
        check(replace(claim, proof=replace(claim.proof, witness=None)))


def test_the_step_is_held_to_the_scope_at_its_own_parameters():
    claim = descent()
    sampled = replace(claim, method=built_in("saga"), parameters={"eta": F(1, 9), "ridge": 0})
    with pytest.raises(Rejected, match="at these parameters: it keeps a table"):
        claim.proof.check(sampled)


def test_it_says_where_it_does_not_apply():
    claim = descent()

    def obstacle(name="gd", constants=CLASS, setting=claim.setting, guarantee=claim.guarantee, quantity="gap"):
        proof = proofs_of(built_in(name), PER_EPOCH, constants)["spectral"]
        return proof.obstacle(built_in(name), setting, guarantee, quantity)

    assert [obstacle(guarantee=row) for row in (PER_STEP, PER_EPOCH, RESTARTABLE, PER_RESTART)] == [None] * 4
    assert "needs data" in obstacle(constants=None)
    assert "needs data" in obstacle(setting=replace(claim.setting, names=(*claim.setting.names, "composite")))
    assert "does not apply to saga here: it keeps a table" in obstacle("saga")
    for change in {"guarantee": CONSTANT_NOISE}, {"guarantee": GROWING}, {"quantity": "distance"}:
        assert "only a linear rate for the gap" in obstacle(**change)


def svrg_recursion(across):
    """Two pieces of 3 and 5 steps, of degrees 2 and 1, on the band from 1 to 3."""
    system = System(describe(built_in("svrg"), {"eta": F(1, 10)}), LeastSquares(1, 3, 5, 0), True, F(1, 2))

    def line(a, b, c):
        return [[[F(a), F(b)], [F(b), F(c)]], [[F(2 * a), F(b)], [F(b), F(3 * c)]]]

    weights = Weights([[line(1, 2, 3), line(4, 5, 6)], [line(7, 8, 9)]], scalars(10, 14))
    return BandRecursion(
        system, NoiseSchedule([0, 3, 8], [[[F(1), F(3)]], [[F(2)]]]), Band(1, 3, ("x",)), weights, across
    )


def test_the_weights_are_bezier_curves_that_join():
    recursion = svrg_recursion(F(1, 2))
    assert recursion.form(0, F(0)) == [[F(3, 2), 2], [2, 6]]
    assert recursion.form(0, F(1))[0][1] == F(4 * 2 + 4 * 5 + 8, 9)
    assert recursion.form(0, F(3)) == recursion.form(1, F(0)) == [[F(21, 2), 8], [8, 18]]
    assert recursion.form(1, F(5)) == [[12, 0], [0, 0]]
    assert (recursion.potential, recursion.mode.t) == ([[12]], 2)


@pytest.mark.parametrize(
    ("piece", "along", "taken", "p"), [(0, 0, 0, 1), (0, F(1, 2), 1, 2), (0, 1, 2, 3), (1, 1, 4, 2)]
)
def test_a_piece_runs_from_its_first_step_to_its_last(piece, along, taken, p):
    recursion = svrg_recursion(F(1, 4))
    pulled = recursion.mode.pull_back(recursion.form(piece, F(taken + 1)), [p], F(1, 2))
    noise, drop = recursion.steps(piece, F(along))
    assert noise.matrix == pulled.spare[0][1]
    assert drop.matrix == forms.weighted_sum([(recursion.form(piece, F(taken)), 1), (pulled.form, -1)], 2)
    where = ["at some k from 0 to 2", "at some k from 3 to 7"][piece]
    assert noise.failure.endswith(f"its bound p {where}") and drop.failure.endswith(f"does not follow {where}")


def test_the_conditions_at_the_ends_of_an_epoch():
    recursion = svrg_recursion(F(1, 2))
    total = sum(recursion.form(piece, F(k + 1))[0][0] for piece, length in enumerate((3, 5)) for k in range(length))
    assert recursion.contraction(F(1, 3)).matrix == [[4 - F(3, 2)]]
    assert recursion.restart(F(1, 7)).matrix == [[12 - F(3, 2) - total / 7]]
    assert recursion.floor(1).matrix == [[12 - 1]]
    assert recursion.ceiling(1, 20).matrix == [[20 - 12]]


@pytest.mark.parametrize("count", [1, 2, 3, 5])
@pytest.mark.parametrize("length", [1, 2, 11])
def test_a_sum_over_a_piece_needs_no_loop(count, length):
    columns = zip(*(forms.bernstein_basis(count, F(k + 1, length)) for k in range(length)), strict=True)
    assert summed_basis(count, length) == [sum(column) * length ** (count - 1) for column in columns]


def saved():
    """With nothing derived left to disagree with an edit."""
    document = json.loads(SAVED)
    for section, floats in ("parameters", ("k1", "k2")), ("guarantee", ("NTgamma", "cost")):
        document[section] = {key: value for key, value in document[section].items() if key not in floats}
    return document


def test_a_saved_proof_verifies_and_opens_whole():
    certificate = verify(json.loads(SAVED))
    assert certificate.to_json() == json.loads(SAVED) | {"format": FORMAT}
    assert "V ≥ A + λB, and V_0 ≤ upper·(A + λB), with A = g(x)" in certificate.statement
    assert (certificate.checked.claim.terms, certificate.checked.claim.weights(3)) == ({}, {})
    assert potential_text(descent()).endswith("V ≥ f − min f, and V_0 ≤ upper·(f − min f)")


def test_each_condition_is_asked_for_with_the_claims_own_numbers():
    claim = read_claim(saved())
    numbers, system = claim.proof.numbers, system_of(replace(claim, parameters={**claim.parameters, "batch": 4}))
    assert (system.epochs, system.share, system_of(descent()).epochs) == (True, F(1, 4), False)
    assert system_of(replace(claim, guarantee=PER_EPOCH)).epochs
    recursion = BandRecursion(system, numbers.schedule, Band(1, 2, ("x", "y")), numbers.bands[0], F(1, 3))
    lam, upper = F(1, 2), claim.bounds["upper"]
    ends = [recursion.contraction(numbers.contraction), recursion.floor(lam), recursion.ceiling(lam, upper)]
    assert list(conditions(claim, numbers, recursion))[:4] == [*ends, recursion.restart(claim.bounds["gamma"])]
    assert len(list(conditions(replace(claim, guarantee=PER_EPOCH), numbers, recursion))) == 3 + 3


@pytest.mark.parametrize(
    ("part", "field", "value", "reason"),
    [
        ("guarantee", "gamma", "0.06631", "does not give the rate"),
        ("guarantee", "factor", "0.3", "does not follow"),
        ("guarantee", "lower", "0.51", "`lower` must"),
        ("guarantee", "upper", "5", "at most `upper`"),
        ("parameters", "lam", "1", "bound the gap"),
        ("parameters", "alpha", "0.04", "at some k"),
        ("parameters", "beta", "0.12", "at some k"),
        ("parameters", "N", 11, "factor|from k = 0 to 11"),
        ("constants", "n", 4, "at some k"),
        ("constants", "R", "2.412", "other constants"),
        ("constants", "sigma_max", "0.7", "other constants"),
        ("both", "R", "3.5", "at some k"),
        ("both", "rho", "4", "."),
        ("both", "sigma_max", "0.74", "do not run from"),
        ("both", "sigma_min", "0.34", "do not run from"),
    ],
)
def test_an_edited_certificate_is_rejected(part, field, value, reason):
    document = saved()
    for section in [document["constants"], document["spectral"]["constants"]] if part == "both" else [document[part]]:
        section[field] = value
    with pytest.raises(Rejected, match=reason):
        verify(document)


def test_a_large_lambda_does_not_raise_the_lower_bound():
    document = saved()
    document["parameters"]["lam"], document["guarantee"]["lower"] = "2", "1.5"
    with pytest.raises(Rejected, match="`lower` must"):
        verify(document)


def test_the_last_knot_is_the_end_of_the_epoch():
    document = saved()
    part = document["spectral"]
    part["knots"], part["bounds"] = [0, 12, 13], part["bounds"] * 2
    for band in part["bands"]:
        band["pieces"] *= 2
    with pytest.raises(Rejected, match="do not run from k = 0 to 12"):
        verify(document)


@pytest.mark.parametrize(
    ("knots", "channels", "reason"),
    [([0, 13, 12], 2, "knots that rise"), ([0, -1, 12], 2, "knots that rise"), ([0, 6, 12], 1, "each source of noise")],
)
def test_every_piece_has_its_shape_checked(knots, channels, reason):
    document = saved()
    part = document["spectral"]
    part["knots"], part["bounds"] = knots, [*part["bounds"], part["bounds"][0][:channels]]
    for band in part["bands"]:
        band["pieces"] *= 2
    with pytest.raises(InputError, match=reason):
        verify(document)


def edited(path, change):
    document = saved()
    *parents, last = "spectral", *path
    holder = document
    for key in parents:
        holder = holder[key]
    holder[last] = change(holder[last])
    return document


@pytest.mark.parametrize(
    ("path", "change", "reason"),
    [
        (("bounds", 0, 0), lambda controls: ["0"] * len(controls), "exceeds its bound p"),
        (("bounds", 0, 1, -1), lambda p: str(F(p) / 2), "exceeds its bound p"),
        (("bounds", 0, 1, 0), lambda p: "-1e-30", "is negative"),
        (("bands", 1, "pieces", 0, 2, 0, -1), lambda weight: "0", "from 0 to 0"),
        (("knots",), lambda knots: [1, 12], "do not run from k = 0"),
        (("knots",), lambda knots: [0, 11], "do not run from k = 0"),
    ],
)
def test_edited_weights_are_rejected(path, change, reason):
    with pytest.raises(Rejected, match=reason):
        verify(edited(path, change))


@pytest.mark.parametrize(
    ("path", "change", "reason"),
    [
        (("knots",), lambda knots: [0, 6, 12], "pieces, each with its bounds"),
        (("knots",), lambda knots: [0, 0], "knots that rise"),
        (("knots",), lambda knots: [0, "12"], "'knot' is missing or is not an integer"),
        (("bands",), lambda bands: bands[:1], "weights for each of"),
        (("bands",), lambda bands: bands[::-1], "on the method's state"),
        (("bounds", 0), lambda piece: piece[:1], "each source of noise"),
        (("bounds", 0, 0), lambda controls: [], "control points"),
        (("bounds", 0, 0), lambda controls: ["1"] * 7, "control points"),
        (("bounds", 0, 0), lambda controls: "1", "lacks a list"),
        (("bounds", 0, 0, 0), lambda p: 0.5, "exact numbers"),
        (("bounds", 0, 0, 0), lambda p: "x", "each number of the spectral proof must be a finite"),
        (("bounds", 0, 0), lambda _: [f"1/{base**120}" for base in (101, 103)], "a denominator of"),
        (("bands", 0, "pieces"), lambda pieces: pieces * 2, "weights for each piece"),
        (("bands", 0, "pieces", 0), lambda piece: [], "control points"),
        (("bands", 0, "pieces", 0, 1), lambda curve: [], "control points"),
        (("bands", 0, "pieces", 0, 0, 0), lambda matrix: ["1"], "on the method's state"),
        (("bands", 0, "pieces", 0, -1, -1), lambda matrix: ["1"], "on the method's state"),
        (("bands", -1, "potential"), lambda curve: [], "control points"),
        (("bands", 0, "potential"), lambda curve: [], "control points"),
        (("bands", 0, "potential"), lambda curve: [["1"]], "a potential of that state"),
        (("bands", 0, "potential"), lambda curve: [[f"1/{101**120}", "0", f"1/{103**120}"]], "a denominator of"),
        (("bands", 0, "potential", 0), lambda matrix: matrix[:2], "lower triangle"),
    ],
)
def test_a_malformed_proof_is_bad_input(path, change, reason):
    with pytest.raises(InputError, match=reason):
        verify(edited(path, change))


@pytest.mark.parametrize(
    ("limit", "used"),
    [("MAX_PIECES", 1), ("MAX_BANDS", 2), ("MAX_CONTROL_POINTS", 5), ("MAX_MATRICES", 20)],
)
def test_each_limit_of_size_is_inclusive(monkeypatch, limit, used):
    claim = read_claim(saved())
    modes = [system_of(claim).mode(blocks, F(1)) for blocks in ("xy", "y")]
    monkeypatch.setattr(witness, limit, used)
    claim.proof.numbers.check_shape(12, modes)
    monkeypatch.setattr(witness, limit, used - 1)
    with pytest.raises(InputError, match="must have"):
        claim.proof.numbers.check_shape(12, modes)


def test_a_bound_on_the_gap_of_a_game_pays_for_a_weight_above_one():
    game = RobustLeastSquares(np.ones((2, 1)), np.zeros(2), 2)
    certificate = certify("agda", game, proof="spectral", pin={"lam": 100}, alpha="0.45", beta="1")
    assert certificate.bound(0) == pytest.approx(100 * certificate.guarantee["upper"])
