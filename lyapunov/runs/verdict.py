"""Whether the seeds agree with a bound on their expectation."""

from __future__ import annotations

import math

import numpy as np

from .experiment import Experiment
from .plan import Plan
from .seeds import Curves

FALSE_ALARM = 1e-3
STANDARD_ERRORS = 3
# The share of the stake that is bet on each seed. The rest keeps one lucky seed from hiding the others.
STAKE = 0.9
ROUNDING = 1e-9
# A run tests the rate once the bound has fallen by the first of these, or the potential by the second.
BOUND_FALL, POTENTIAL_FALL = 0.1, 0.01


def refuted(values: np.ndarray, bound: np.ndarray, random: bool) -> np.ndarray:
    """The checkpoints at which the seeds, in columns, show that their expectation exceeds the bound.

    Under the bound, the product over seeds of 1 − STAKE + STAKE·V/bound has a mean of at most 1. By Markov's
    inequality a true bound is refuted with probability at most FALSE_ALARM, whatever the distribution of V ≥ 0.
    """
    ratios = np.maximum(values, 0) / bound[:, None]
    if not random:
        return ratios[:, 0] > 1
    return np.log(1 - STAKE + STAKE * ratios).sum(axis=1) > math.log(len(bound) / FALSE_ALARM)


def doubtful(values: np.ndarray, bound: np.ndarray) -> np.ndarray:
    """The checkpoints at which the mean is above the bound by more than sampling explains."""
    seeds = values.shape[1]
    ratios = values / bound[:, None]
    allowance = STANDARD_ERRORS * ratios.std(axis=1, ddof=1) / math.sqrt(seeds)
    # Early on, all seeds may have missed a rare event that the bound counts on, such as a move of the snapshot.
    allowance[:-1] += STANDARD_ERRORS / seeds
    # A spread as large as the mean would excuse anything.
    return ratios.mean(axis=1) > 1 + np.minimum(allowance, 1)


def judge(experiment: Experiment, plan: Plan, curves: Curves) -> tuple[str, str]:
    """The verdict, and its reason."""
    if not experiment.certified:
        return "uncertified", _observation(experiment, plan, curves)
    if experiment.start <= experiment.floor:
        return "inconclusive", "the start is the optimum, to within rounding; give another start"
    mean = curves.potential.mean(axis=1)
    exact = np.array([experiment.bound(period) for period in curves.periods], dtype=float)
    bound = exact * (1 + ROUNDING) + experiment.floor

    def excess(places: np.ndarray) -> str:
        at = int(np.argmax(places))
        return f"after {curves.passes[at]:,.0f} passes the mean potential is {mean[at] / bound[at]:.3g} times its bound"

    if (places := refuted(curves.potential, bound, experiment.random)).any():
        return "violated", excess(places) + (", and the run diverges" if curves.end == "diverged" else "")
    if curves.end == "diverged":
        return "violated", "the run overflows, and the bound is finite"
    if plan.seeds > 1 and (places := doubtful(curves.potential, bound)).any():
        return "inconclusive", f"{excess(places)}, too little to refute it; --seeds {4 * plan.seeds} may settle it"
    needed = experiment.periods_to_shrink(BOUND_FALL)
    if curves.periods[-1] < needed and mean[-1] > POTENTIAL_FALL * mean[0] and curves.end != "floor":
        remedies = [f"--eps {BOUND_FALL:g}"] * (plan.eps > BOUND_FALL)
        remedies += [f"--budget {experiment.budget_for(needed)}"] * (experiment.passes(needed) > plan.budget)
        return "inconclusive", f"the run is too short to test the rate; {' with '.join(remedies)} would settle it"
    if plan.seeds == 1 and experiment.random:
        return "inconclusive", "one seed says nothing of the sampling error; --seeds 8 would settle it"
    where = "under its bound" if (mean <= bound).all() else "under its bound, to within sampling error"
    return "holds", f"the {'mean ' * experiment.random}potential {_change(mean)} and stayed {where}"


def observed_cost(curves: Curves) -> float | None:
    """Passes for each factor e, fitted over the second half of the run. None if the potential is not falling there."""
    mean = curves.potential.mean(axis=1)
    first = min(int(np.searchsorted(curves.passes, curves.passes[-1] / 2)), len(mean) - 2)
    if first < 0 or curves.end == "diverged" or mean.min() <= 0 or mean[-1] >= mean[first]:
        return None
    slope = np.polyfit(curves.passes[first:], np.log(mean[first:]), 1)[0]
    return float(-1 / slope) if slope < 0 else None


def _observation(experiment: Experiment, plan: Plan, curves: Curves) -> str:
    mean, name = curves.potential.mean(axis=1), experiment.quantity_name
    if curves.end == "diverged":
        growth = f"{_change(mean)} in {curves.passes[-1]:,.0f} passes" if mean[-1] > mean[0] else "overflowed"
        return f"the run diverges: {name} {growth}"
    if experiment.start <= experiment.floor:
        return "nothing was run: the start is the optimum, to within rounding"
    if not plan.periods:
        return f"nothing was run: one {plan.period} needs --budget {experiment.budget_for(1)}"
    ending = ", when the budget ran out" if curves.end == "planned" else ""
    return f"{name} {_change(mean)} in {curves.passes[-1]:,.0f} passes{ending}, with no guarantee"


def _change(mean: np.ndarray) -> str:
    if mean[-1] <= 0:
        return "fell to zero"
    ratio = mean[-1] / mean[0]
    fold = max(ratio, 1 / ratio)
    return f"{'rose' if ratio > 1 else 'fell'} {format(fold, ',.0f' if 100 <= fold < 1e6 else '.3g')}-fold"
