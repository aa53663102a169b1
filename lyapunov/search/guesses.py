"""Where the tuning starts: the orders of magnitude that the theory suggests."""

from fractions import Fraction
from math import sqrt

from ..certificates.numbers import shorten
from ..checker.probing import probe
from ..guarantees.claim import Claim
from ..language.declarations import Probability, Ratio, Step, Table
from ..language.loops import AveragedEpochs, GrowingEpochs
from ..language.numbers import Exact
from .question import Question


def first_guess(question: Question) -> dict[str, Exact]:
    """The pins, and a value for each other parameter of the method and for N or the growth."""
    method, guess = question.method, dict(question.pins)
    k = {name: float(value) for name, value in question.setting.expanded.items()}
    n, batch = k.get("n", 1.0), float(guess.get("batch", 1))
    if isinstance(method.loop, GrowingEpochs):
        guess.setdefault("growth", Fraction(2))
    for name, kind in method.parameters.items():
        if isinstance(kind, Ratio):
            guess.setdefault(name, Fraction(1, 4))
        elif isinstance(kind, Probability):
            guess.setdefault(name, shorten(min(0.5, batch / n), 3))
    if "N" in question.guarantee.loop_parameters:
        useful = n / 4 if method.minimax else 4 * k["L"] / k.get("mu", k["L"])
        guess.setdefault("N", max(1, round(useful / batch)))
    chances = [float(guess[name]) for name, kind in method.parameters.items() if isinstance(kind, Probability)]
    stale = float(guess.get("N", 1 / min(chances, default=1 / n))) if probe(method).samples else 0.0
    steps = (_minimax_steps if method.minimax else _minimisation_steps)(question, k, stale, batch)
    for name, kind in method.parameters.items():
        if isinstance(kind, Step):
            guess.setdefault(name, shorten(steps[kind.block], 3))
    return guess


def _minimisation_steps(question: Question, k: dict[str, float], stale: float, batch: float) -> dict[str, float]:
    if "variance" in question.setting.names:
        return {"x": 0.5 / (k["L_f"] + k["v_A"] / (k.get("mu", k["L_f"]) * batch))}
    if not stale:
        return {"x": 1 / k["L_f"]}
    spread = 3 if k["m_i"] >= 0 else 2 * stale ** (2 / 3)
    return {"x": 1 / (k["L_f"] + spread * k["L"] / batch)}


def _minimax_steps(question: Question, k: dict[str, float], stale: float, batch: float) -> dict[str, float]:
    """Each step is at most the reciprocal of the curvature, and of what the noise adds to it."""
    L_x, coupling = max(k["L_g"], k["L_xx"]), (k["mu_y"] / k["L_xy"]) ** 2
    load = {"x": L_x, "y": k["L_yy"]}
    if "variance" in question.setting.names:
        load["x"] += L_x * (k["v_A"] / k["mu_g"] + k["v_B"] / k["mu_y"] * coupling) / batch
        load["y"] += k["L_yy"] * (k["v_B_y"] / k["mu_y"] + k["v_A_y"] / k["mu_g"] / coupling) / batch
    elif stale:
        load["x"] += 2 * (stale**2 * k["v_xx"] * L_x / batch) ** (1 / 3)
        load["y"] += 1.5 * (stale**2 * k["v_yy"] * k["L_yy"] / batch) ** (1 / 3)
    if "strongly-convex-strongly-concave" in question.setting.names:
        step = min(k["mu"] / k["L"] ** 2 / 2, 1 / load["y"], 1 / (k["L"] * sqrt(stale or 1)))
        return {"x": step, "y": step}
    pinned = {
        kind.block: float(question.pins[p])
        for p, kind in question.method.parameters.items()
        if isinstance(kind, Step) and p in question.pins
    }
    beta = pinned.get("y") or min(1 / load["y"], 4 * pinned.get("x", float("inf")) / coupling)
    return {
        "x": min(
            1 / load["x"], (0.6 if stale > 1 and "variance" not in question.setting.names else 0.3) * beta * coupling
        ),
        "y": beta,
    }


def step_rate(claim: Claim) -> float:
    """The least product of a step and its block's μ, which no rate can much exceed."""
    k = claim.known
    mu = {"x": k["mu_g"], "y": k["mu_y"]} if claim.method.minimax else {"x": k.get("mu", k["L"])}
    steps = {name: kind for name, kind in claim.method.parameters.items() if isinstance(kind, Step)}
    return min([0.5, *(float(k[name] * mu[kind.block]) for name, kind in steps.items())])


def rate_guess(claim: Claim) -> float:
    """Roughly the γ, or for growing epochs the θ, that these parameters might give."""
    method, k = claim.method, claim.known
    if isinstance(method.loop, GrowingEpochs | AveragedEpochs):
        return 0.5
    refreshes = [float(k[name]) for name, kind in method.parameters.items() if isinstance(kind, Probability)]
    refreshes += [float(1 / k["n"]) for kind in method.state.values() if isinstance(kind, Table)]
    return min([step_rate(claim), 1 / k.get("N", 1), *(chance / 2 for chance in refreshes)])
