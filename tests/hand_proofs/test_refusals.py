"""A tempting false proof for each thing that the kernel must refuse, beside the true proof that it resembles."""

from dataclasses import replace

import pytest

import lyapunov
from lyapunov import InputError, Point, Rejected, Step
from lyapunov.guarantees.catalogue import PER_STEP
from lyapunov.guarantees.obligations import STEP, Schedule
from lyapunov.hand_proofs.argument import Record
from lyapunov.hand_proofs.checking import check_proof
from lyapunov.kernel.algebra import combine, squared
from lyapunov.kernel.trace import Trace
from lyapunov.methods.registry import BUILT_IN


@pytest.fixture(scope="module")
def step():
    """One step of SVRG++ on symbols, with a prover that knows its facts and its side condition."""
    record = check_proof(BUILT_IN["svrg++"])
    trace = record.claim.trace
    return Record(record.domain, record.claim), trace.f, trace.points, record.domain.names


def test_a_component_at_a_point_computed_from_its_own_draw(step):
    """It is tempting to bound the gradient of f_i at x⁺, but x⁺ was made from i, so the mean over i is not ∇f(x⁺)."""
    prover, f, points, v = step
    gap, gradient = f.gap(points["x+"]), f.grad(points["x+"])
    with pytest.raises(Rejected, match="computed from its own draw"):
        prover.prove("false", 2 * v.L * gap - squared(gradient), {"component-interpolation[i](x+,x*)": 1}, [])
    prover.prove("true", 2 * v.L_f * gap - squared(gradient), {"gradient-bound(x+)": 1}, [])


def test_an_update_that_reuses_its_draw(step):
    @lyapunov.method(x=Point(), eta=Step())
    def same_sample_extragradient(f, x, eta):
        fi = f.sample()
        return {"x": x - eta * fi.grad(x - eta * fi.grad(x))}

    with pytest.raises(InputError, match="computed from its own draw"):
        Trace(same_sample_extragradient, {"eta": step[3].eta})


def test_noise_is_not_orthogonal_to_what_was_computed_after_it(step):
    prover, f, points, _ = step
    noise = f.component(1).grad(points["x"]) - f.grad(points["x"])
    prover.prove("true", -(noise @ f.grad(points["x"])), {}, [])
    for later in (points["x+"] - points["x*"], f.grad(points["x+"])):
        with pytest.raises(Rejected, match="differ"):
            prover.prove("false", noise @ later, {}, [])


def test_a_potential_that_does_not_bound_the_quantity(step):
    """V = −Δ falls at any rate under gradient ascent on a convex function, and proves nothing."""
    domain, v = step[0].domain, step[3]
    ascent = lyapunov.method(x=Point(), eta=Step())(lambda f, x, eta: {"x": x + eta * f.grad(x)})
    claim = replace(check_proof(BUILT_IN["svrg++"]).claim, method=ascent, parameters={"eta": v.eta})
    obligations = replace(claim, guarantee=PER_STEP).obligations(
        {"gamma": v.q, "lower": v.w}, Schedule.constant({"gap(x)": -1})
    )
    prover, gradient = Record(domain, claim), claim.trace.f.grad(claim.trace.points["x"])
    prover.prove("step", combine(obligations[STEP]), {"convexity(x+,x)": 1}, [(v.eta, gradient)])
    with pytest.raises(Rejected, match=r"bound: .* not shown to be non-negative"):
        prover.discharge(obligations, {STEP: {"step": 1}}, {"γ": v.q})


def test_a_sign_that_the_hypotheses_do_not_give(step):
    """1 − 5ηL ≥ 0 at every allowed step with no mini-batch, and fails with one."""
    prover, f, points, v = step
    gradient = f.grad(points["x"])
    weight = 1 - 5 * v.eta * v.L
    with pytest.raises(Rejected, match="weight of a square is not shown"):
        prover.prove("false", weight * squared(gradient), {}, [(weight, gradient)])
    weight = 1 - v.eta * v.L
    prover.prove("true", weight * squared(gradient), {}, [(weight, gradient)])


def test_only_what_was_proved_can_be_used_later(step):
    prover, f, points, v = step
    bounded = 2 * v.L_f * f.gap(points["x"]) - squared(f.grad(points["x"]))
    prover.prove("first", 2 * bounded, {"gradient-bound(x)": 2})
    with pytest.raises(Rejected):
        prover.prove("false", -f.gap(points["x"]), {})
    with pytest.raises(Rejected, match="not a fact"):
        prover.prove("second", -f.gap(points["x"]), {"false": 1})
    prover.discharge({STEP: [(4, bounded)]}, {STEP: {"first": 2}}, {"η": v.eta})
    with pytest.raises(Rejected, match="rate is not shown to be positive"):
        prover.discharge({}, {}, {"rate": 0})
