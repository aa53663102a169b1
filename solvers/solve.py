"""The compiled methods as functions that run to a budget or a tolerance."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, TypedDict, Unpack

import numpy as np

from . import loops
from .errors import Numeral, exact, whole
from .gradients import Point
from .problems.base import Array, Minimax, Minimisation, Problem
from .runner import Parameters, Runner

# A run that is still finite has diverged if both its point and its gradient have grown by this factor.
BLOW_UP = 1e6
Status = Literal["converged", "finished", "diverged"]
Solved = Minimisation | Minimax


class Settings(TypedDict, total=False):
    seed: int
    batch: int
    stop_at_gradient: float  # Stop once the norm of the full gradient, or least subgradient, is at most this.
    stop_at_gap: float  # Stop once f − min f, or A + B, is at most this. The optimum is computed for it.


@dataclass(frozen=True)
class Result:
    """`status` is "converged" if a tolerance was met, and "finished" if the budget ran out."""

    x: Array
    y: Array | None
    status: Status
    epochs: int
    gradients: int


def svrg(
    problem: Solved,
    *,
    step: Numeral,
    epoch_length: int | None = None,
    epochs: int = 10,
    **settings: Unpack[Settings],
) -> Result:
    """Epochs of n steps by default, whose last iterate is the next snapshot."""
    return _solve(loops.Svrg, problem, {"eta": step, "N": _or_n(epoch_length, problem)}, epochs, 1, settings)


def svrg_plus_plus(
    problem: Solved,
    *,
    step: Numeral,
    epoch_length: int | None = None,
    growth: Numeral = 2,
    epochs: int = 10,
    **settings: Unpack[Settings],
) -> Result:
    """`epoch_length` is that of the first epoch. The answer is the last snapshot."""
    parameters = {"eta": step, "m0": _or_n(epoch_length, problem), "growth": growth}
    return _solve(loops.SvrgPlusPlus, problem, parameters, epochs, 1, settings)


def l_svrg(
    problem: Solved, *, step: Numeral, p: Numeral | None = None, epochs: int = 10, **settings: Unpack[Settings]
) -> Result:
    """An epoch is n steps, and p is 1/n by default."""
    parameters = {"eta": step, "p": Fraction(1, problem.n) if p is None else p}
    return _solve(loops.LSvrg, problem, parameters, epochs, problem.n, settings)


def saga(problem: Solved, *, step: Numeral, epochs: int = 10, **settings: Unpack[Settings]) -> Result:
    """An epoch is n steps."""
    return _solve(loops.Saga, problem, {"eta": step}, epochs, problem.n, settings)


def vr_agda(
    problem: Solved,
    *,
    alpha: Numeral,
    beta: Numeral,
    epoch_length: int | None = None,
    epochs: int = 10,
    restart_every: int | None = None,
    **settings: Unpack[Settings],
) -> Result:
    """With `restart_every`, the epochs are rounded up to a whole number of restarts."""
    parameters = {"alpha": alpha, "beta": beta, "N": _or_n(epoch_length, problem), "T": restart_every}
    per_period = 1 if restart_every is None else whole("restart_every", restart_every)
    result = _solve(loops.VrAgda, problem, parameters, -(-whole("epochs", epochs, 0) // per_period), 1, settings)
    return replace(result, epochs=result.epochs * per_period)


def stochastic_agda(
    problem: Solved,
    *,
    alpha: Numeral,
    beta: Numeral,
    decay: Numeral = 0,
    epochs: int = 10,
    **settings: Unpack[Settings],
) -> Result:
    """An epoch is n steps. Step k is scaled by 2/(2 + decay·k)."""
    parameters = {"alpha": alpha, "beta": beta, "decay": decay}
    return _solve(loops.StochasticAgda, problem, parameters, epochs, problem.n, settings)


def _or_n(length: int | None, problem: Problem) -> int:
    return problem.n if length is None else length


def _solve(
    loop: type[Runner], problem: Solved, parameters: Parameters, epochs: int, periods: int, settings: Settings
) -> Result:
    if unknown := settings.keys() - Settings.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    runner = loop(problem, {**parameters, "batch": settings.get("batch")}, settings.get("seed", 0))
    tolerances = ((problem.stationarity, settings.get("stop_at_gradient")), (problem.gap, settings.get("stop_at_gap")))
    stops = [(measure, float(exact("a tolerance", value))) for measure, value in tolerances if value is not None]
    left, converged = whole("epochs", epochs, least=0), False
    with np.errstate(over="ignore", invalid="ignore"):
        while left and not (converged or runner.diverged):
            count = 1 if stops else left
            runner.advance(count * periods)
            left -= count
            converged = any(measure(*_answer(runner)) <= tolerance for measure, tolerance in stops)
        point = _answer(runner)
        diverged = runner.diverged or _blown_up(problem, point)
    status: Status = "converged" if converged else "diverged" if diverged else "finished"
    return Result(point[0], point[1] if point[1:] else None, status, runner.periods // periods, runner.gradients)


def _answer(runner: Runner) -> Point:
    state = runner.state
    if runner.averages:
        return (state["x_snap"],)
    return tuple(state[block] for block in "xy" if block in state)


def _blown_up(problem: Solved, point: Point) -> bool:
    start = problem.points(problem.start)
    far = np.linalg.norm(np.concatenate(point)) > BLOW_UP * (1 + np.linalg.norm(np.concatenate(start)))
    return bool(far) and problem.stationarity(*point) > BLOW_UP * problem.stationarity(*start)
