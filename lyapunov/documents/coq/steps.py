"""The conclusions for a method that repeats one step at a linear rate."""

from __future__ import annotations

from ...guarantees.obligations import BOUND, STEP, Obligation
from .argument import Argument
from .conclusion import Conclusion
from .start import bound_start, rounded_up
from .syntax import SCALE, Coefficient, Form


def _bounds_error(a: Argument, obligation: Obligation) -> tuple[str, str]:
    """The lemmas that the potential bounds the error, and that `initial` bounds the potential at the start."""
    name, potential = a.potential()
    lower = a.declare.constant("lower", a.claim.lower)
    bounds = a.prove(obligation, f"lower * error s <= {name} s", a.error(a.state) * lower, potential(a.state))
    return bounds, f"({bound_start(a, lower)} _ started)"


def linear(a: Argument, obligation: Obligation, within: str, rate: str, shrinks: str) -> str:
    bounds, at_start = _bounds_error(a, obligation)
    return f"refine (linear_rate {within} (rho := {rate}) _ _ {bounds} started {at_start} {shrinks})"


def per_step(a: Argument) -> Conclusion:
    name, potential = a.potential()
    larger = potential(a.state) * (1 - a.bound("gamma"))
    step = a.prove(STEP, f"step s {name} <= (1 - gamma) * {name} s", a.after_step(potential), larger)
    return Conclusion(
        "The expected error after k steps.",
        f"forall k,\n  expect (run k step (start {a.origin})) error <= (1 - gamma) ^ k * initial {a.origin}",
        linear(a, BOUND, "step_within", "1 - gamma", step) + "; arithmetic",
    )


def _floor(a: Argument, times: int) -> Coefficient:
    """Declare the level that noise leaves, and return the noise of one step."""
    noise = a.claim.bounds["noise"]
    a.declare.constant("floor", rounded_up(times * noise / (a.claim.bounds["gamma"] * a.claim.lower)), "due to noise")
    return Coefficient.of(noise)


def constant_noise(a: Argument) -> Conclusion:
    (name, potential), noise = a.potential(), _floor(a, 1)
    larger = potential(a.state) * (1 - a.bound("gamma")) + Form.constant(noise)
    step = a.prove(STEP, f"step s {name} <= (1 - gamma) * {name} s + {noise.text}", a.after_step(potential), larger)
    bounds, at_start = _bounds_error(a, BOUND)
    return Conclusion(
        "The expected error after k steps.",
        f"forall k,\n  expect (run k step (start {a.origin})) error <= (1 - gamma) ^ k * initial {a.origin} + floor",
        f"refine (linear_rate_with_noise step_within _ _ {bounds} started {at_start} _ floor _ _ {step}); arithmetic",
    )


def diminishing(a: Argument) -> Conclusion:
    (name, potential), noise = a.potential(), _floor(a, 2)
    larger = potential(a.state) * (1 - a.bound("gamma") * SCALE) + Form.constant(noise * SCALE * SCALE)
    statement = f"step t s {name} <= (1 - gamma * t) * {name} s + {noise.text} * t * t"
    step = a.prove(STEP, statement, a.after_step(potential), larger)
    bounds, at_start = _bounds_error(a, BOUND)
    a.declare.define("scale_at k := 2 / (2 + gamma * INR k)")
    return Conclusion(
        "The expected error after k steps, whose sizes diminish.",
        f"forall k,\n  expect (run_each k (fun k => step (scale_at k)) (start {a.origin})) error\n"
        f"  <= scale_at k * Rmax (initial {a.origin}) floor",
        f"refine (diminishing_rate (floor := floor) step_within _ _ _ _ {bounds} started {at_start} {step});\n"
        "  arithmetic",
    )
