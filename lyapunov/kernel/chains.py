"""From single inequalities to a guarantee.

Each outer loop has a list of obligations. When all of them are proved, the guarantee in its docstring follows. An
obligation is a list of (coefficient, form), built by plain arithmetic on the weights, so that the search can pass
unknowns through the same code.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from .algebra import Form, combine
from .domains import Domain, Number
from .errors import InputError, Rejected
from .oracles import Measures
from .prover import Prover
from .trace import Trace

Weights = Mapping[str, Number]
Parts = list[tuple[Number, Form]]
Obligations = dict[str, Parts]
Evaluate = Callable[[Any, Mapping[str, Any]], Any]


class Ledger:
    """The terms of a potential: now, their expected drop in one step, and with the snapshots moved."""

    def __init__(self, trace: Trace, terms: Mapping[str, Evaluate], quantity: Evaluate, parameters: Weights) -> None:
        self.trace, self._terms, self._parameters = trace, terms, parameters
        self.now = self.at(trace.state)
        self.reset = self.at(trace.reset()) if trace.method.snapshots else self.now
        after = [(-outcome.probability, self.at(outcome.state)) for outcome in trace.outcomes]
        self.drop = {t: combine([(1, self.now[t]), *((p, forms[t]) for p, forms in after)]) for t in terms}
        self.quantity = quantity(trace.f, trace.state)
        self.next_quantity = combine((o.probability, quantity(trace.f, o.state)) for o in trace.outcomes)
        trace.label_all()

    def at(self, state: Mapping[str, Any]) -> dict[str, Form]:
        forms = {
            name: term(Measures(self.trace.space), {**self._parameters, **state}) for name, term in self._terms.items()
        }
        for name, form in forms.items():
            if not isinstance(form, Form):
                raise InputError(f"the term {name!r} of the potential must be a gap or an inner product")
        return forms


def weighted(weights: Weights, forms: Mapping[str, Form], scale: Number = 1) -> Parts:
    return [(weight * scale, forms[term]) for term, weight in weights.items()]


def dominates(ledger: Ledger, weights: Weights, lower: Number) -> Parts:
    return [*weighted(weights, ledger.now), (-lower, ledger.quantity)]


def step_obligations(ledger: Ledger, weights: Weights, gamma: Number, noise: Number, lower: Number) -> Obligations:
    """E V⁺ ≤ (1 − γ)V + noise and V ≥ lower·Q, so E V_k ≤ (1 − γ)^k·V_0 + noise/γ.

    If this holds with γt and noise·t² for the steps scaled by any t in (0, 1], then t_k = 2/(2 + γk) gives
    E V_k ≤ t_k·max(V_0, 2·noise/γ), by induction on k.
    """
    step = [*weighted(weights, ledger.drop), *weighted(weights, ledger.now, -gamma), (noise, ledger.trace.f.one)]
    return {"step": step, "bound": dominates(ledger, weights, lower)}


@dataclass(frozen=True)
class Schedule:
    """The weights of R_k over an epoch: the k at which to check a step, and those at which to check R_k itself."""

    steps: Mapping[Any, tuple[Weights, Weights]]  # k: the weights at k, and their change from k to k + 1
    knots: Mapping[Any, Weights]  # the first is at 0 and the last at N


def piecewise_linear(knots: Sequence[int], weights: Sequence[Weights], length: int) -> Schedule:
    """On a piece [a, b] every obligation is affine in k, so the steps a and b − 1 prove those between."""
    if list(knots[:1]) != [0] or knots[-1] != length or any(a >= b for a, b in pairwise(knots)):
        raise Rejected(f"the knots must rise from 0 to N = {length}, or a step of the epoch is left uncovered")
    steps = {}
    for (a, first), (b, last) in pairwise(zip(knots, weights, strict=True)):
        slope = {term: (last[term] - first[term]) / (b - a) for term in first}
        for k in (a, b - 1):
            steps[k] = ({term: first[term] + slope[term] * (k - a) for term in first}, slope)
    return Schedule(steps, dict(zip(knots, weights, strict=True)))


def epoch_obligations(
    ledger: Ledger, schedule: Schedule, gamma: Number, lower: Number, *, restart: bool, last_iterate: bool
) -> Obligations:
    """Let V be R_0 with the snapshots at the iterate. Every R_k ≥ lower·Q, and R_N ≥ V.

    last_iterate: E R_(k+1) ≤ (1 − γ)R_k, so an epoch gives E V ≤ (1 − γ)^N·V_0.
    restart: R_k ≥ V for every k, and E R_(k+1) ≤ R_k − γV. Summed over T epochs this is γ·Σ E V ≤ V_0, so a uniform
    draw from the N·T points gives E V ≤ V_0/(NTγ).
    """
    first, *_ = schedule.knots.values()
    obligations: Obligations = {}
    for k, (weights, change) in schedule.steps.items():
        paid = weighted(weights, ledger.now, -gamma) if last_iterate else weighted(first, ledger.reset, -gamma)
        after = {term: weights[term] + change[term] for term in weights}
        obligations[f"step {k}"] = [*weighted(after, ledger.drop), *weighted(change, ledger.now, -1), *paid]
    for k, weights in schedule.knots.items():
        obligations[f"bound {k}"] = dominates(ledger, weights, lower)
    for k, weights in list(schedule.knots.items())[0 if restart else -1 :]:
        obligations[f"handover {k}"] = [*weighted(weights, ledger.now), *weighted(first, ledger.reset, -1)]
    return obligations


def averaging_obligations(ledger: Ledger, weights: Weights, theta: Number) -> Obligations:
    """E[P⁺ + Δ(x⁺)] ≤ P + θ·Δ(snapshot), for a P ≥ 0 that does not depend on the snapshot.

    Sum over an epoch of m steps and apply `jensen`. Then V = Δ(snapshot) + P/(θm) has E V⁺ ≤ max(θ, m/m⁺)·V.
    """
    trace = ledger.trace
    if any((ledger.now[term] - ledger.reset[term]).terms for term in weights):
        raise Rejected("the potential of growing epochs must not depend on the snapshot")
    (snapshot,) = trace.method.snapshots
    step = [*weighted(weights, ledger.drop), (theta, trace.f.gap(trace.state[snapshot])), (-1, ledger.next_quantity)]
    return {"step": step, "bound": weighted(weights, ledger.now)}


def jensen(domain: Domain, convex: bool, count: Number, weight: Number) -> None:
    """Allow Δ(Σ weight·x_k) ≤ Σ weight·Δ(x_k), over `count` points."""
    if not convex:
        raise Rejected("a mean of iterates is only as good as they are if f is convex", "Jensen")
    if not (domain.is_nonnegative(weight) and domain.is_zero(count * weight - 1)):
        raise Rejected("the weights of the snapshot are not those of a mean", "Jensen", count * weight - 1)


def conclude(prover: Prover, obligations: Obligations, positive: Weights) -> None:
    """Accept a guarantee: each obligation was proved under its name, and its rate and `lower` are positive."""
    for name, number in positive.items():
        if not prover.domain.is_positive(number):
            raise Rejected(f"{name} is not shown to be positive", leftover=number)
    for name, parts in obligations.items():
        if name not in prover.theorems:
            raise Rejected("this is not proved", name)
        difference = combine(parts) - prover.theorems[name].claim
        if not all(prover.domain.is_zero(c) for c in difference.terms.values()):
            raise Rejected("what was proved is not what the guarantee needs", name, difference)


def restart_factor(N: Number, T: Number, gamma: Number) -> Number:
    return 1 / (N * T * gamma)


def growing_factor(theta: Fraction, growth: Fraction) -> Fraction:
    return max(theta, 1 / growth)
