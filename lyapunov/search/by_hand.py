"""Tunes the parameters of the two hand proofs."""

import math
from collections.abc import Iterator
from dataclasses import replace
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from ..certificates.numbers import shorten
from ..guarantees.claim import Claim
from ..language.errors import Rejected
from ..language.numbers import Exact
from ..methods import family, svrg_plus, vr_agda
from ..proofs.recursion import evaluate
from .aims import log_cost, with_factor
from .guesses import first_guess
from .question import Question

DIGITS = 4
FAR_BEHIND = 10
# m2 is a small difference of terms of size μβ. This share of μβ is kept back for rounding the parameters.
RESERVE = 2e-3
_LONG_FLOATS = Context(prec=120, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])


def tune_svrg_plus(question: Question, rival: float) -> Iterator[Claim]:
    """The largest step with θ ≤ 1/growth, which is 1/(7L) for growth 2."""
    parameters = {"growth": Fraction(2)} | question.pins
    reach = Fraction(parameters["batch"]) / (1 + parameters["growth"])
    parameters.setdefault("eta", reach / (2 + reach) / question.setting.constants["L"])
    claim = question.claim(parameters)
    svrg_plus.PROOF.check_conditions(claim.known)
    theta = evaluate(svrg_plus.FORMULAS, claim.known).theta
    if theta >= 1:
        raise Rejected("the condition θ < 1 fails: θ = 1 at this step, so lower it.")
    yield with_factor(claim, theta)


def tune_vr_agda(question: Question, rival: float) -> Iterator[Claim]:
    """`rival` is the ln(cost) of another proof. N is not tuned for a proof that is far behind it."""
    tiny = Fraction(1, 10**300)
    vr_agda.PROOF.check_conditions(question.setting.expanded | {"alpha": tiny, "beta": tiny} | question.pins)

    best_at = cache(lambda N: _HandEpoch(question, N).best())

    def cost(N: int) -> float:
        claim, row = best_at(N)
        gamma = min(row.m1, row.m2)
        return log_cost(claim, Fraction(gamma)) if gamma > 0 else 1e6

    def length(u: float) -> int:
        return max(1, round(shorten(math.exp(u), 3)))

    if "N" in question.pins:
        N = int(question.pins["N"])
    else:
        n = float(question.setting.constants["n"] / question.pins["batch"])
        grid = sorted({1, 3, *(length(math.log(n * share)) for share in (1 / 500, 1 / 30, 1 / 4, 2))})
        N = length(math.log(n / 4))
        in_reach = rival == math.inf or cost(N) < rival + math.log(FAR_BEHIND)
        N = min(grid, key=cost) if in_reach else N
        if N > 1 and in_reach:
            around = math.log(grid[grid.index(N) - 1]), math.log(min([M for M in grid if M > N], default=20 * N))
            near = minimize_scalar(lambda u: cost(length(u)), bounds=around, options={"xatol": 0.1})
            N = min(N, length(near.x), key=cost)
    claim, row = best_at(N)
    if min(row.m1, row.m2) <= 0:
        raise Rejected(_shortfall(row))
    yield with_factor(claim, shorten(min(row.m1, row.m2), 6, -1))


def _shortfall(row: SimpleNamespace) -> str:
    name, value = min(("m1", row.m1), ("m2", row.m2), key=lambda pair: pair[1])
    if row.phi1 >= 1:
        remedy = "The noise has outgrown the ascent (φ1 ≥ 1): a smaller β, N or λ2 would help."
    elif name == "m1":
        remedy = "A smaller λ, α or N would help."
    else:
        remedy = "A smaller α beside β, or a larger λ, would help."
    return f"the condition γ > 0 fails: {name} = {value:.4g} at k = 0. {remedy}"


class _HandEpoch:
    """The largest γ for one N, over the logarithms of the parameters that are not pinned."""

    def __init__(self, question: Question, N: int) -> None:
        self._question, self._N = question, N
        self._pins = question.pins | {"N": N}
        self._ties = vr_agda.PROOF.ties if question.fixed_lambdas else {}
        names = (*question.method.steps, *vr_agda.PROOF.own_parameters)
        self._free = [name for name in names if name not in self._pins and name not in self._ties]
        self._largest = {"alpha": 1 / question.setting.expanded["L_g"], "beta": 1 / question.setting.expanded["L_yy"]}
        self._constants = {name: _long(value) for name, value in (question.setting.expanded | self._pins).items()}

    def _row(self, values: dict[str, Decimal]) -> SimpleNamespace:
        with localcontext(_LONG_FLOATS):
            row = vr_agda.row(vars(evaluate(self._ties, self._constants | values)), self._N, 0)
        for name in ("m1", "m2", "phi1"):
            if getattr(row, name).is_nan():
                setattr(row, name, Decimal("Infinity" if name == "phi1" else "-Infinity"))
        return row

    def _start(self, shrink: float) -> dict[str, float]:
        """The shape of the parameters of the complexity theorem."""
        guess = first_guess(replace(self._question, pins=self._pins), always_noisy=True)
        values = {"alpha": float(guess["alpha"]) * shrink / 60, "beta": float(guess["beta"]) * shrink / 2, "lam": 0.05}
        values |= {name: float(self._pins[name]) for name in values if name in self._pins}
        return values | {"lam1": 1 / (self._N * values["alpha"]), "lam2": 1 / (self._N * values["beta"])}

    def _rates(self, point: np.ndarray) -> tuple[float, float, float]:
        row = self._row({name: Decimal(math.exp(u)) for name, u in zip(self._free, point, strict=False)})
        return float(row.m1), float(row.m2), float(row.mu_y * row.beta)

    def _optimum(self) -> dict[str, float]:
        starts = [np.log([self._start(0.3**i)[name] for name in self._free]) for i in range(12)]
        start = next((point for point in starts if min(self._rates(point)) > 0), starts[0])
        alpha = math.exp(start[0]) if "alpha" in self._free else float(self._pins["alpha"])
        unit = float(self._constants["mu_g"]) * alpha

        def margins(point: np.ndarray) -> np.ndarray:
            m1, m2, ascent = self._rates(point)
            gamma = unit * math.exp(point[-1])
            return np.arcsinh(np.clip([m1 / gamma - 1, (m2 - gamma) / ascent - RESERVE], -1e300, 1e300))

        limits = {name: math.log(step) for name, step in self._largest.items()}
        bounds = [(u - 25, min(u + 25, limits.get(name, math.inf))) for name, u in zip(self._free, start, strict=True)]
        found = minimize(
            lambda point: -point[-1],
            np.append(start, -1.0),
            jac=lambda point: -np.eye(len(point))[-1],
            method="SLSQP",
            bounds=[*bounds, (-30, 30)],
            constraints={"type": "ineq", "fun": margins},
            options={"ftol": 1e-5, "maxiter": 60},
        )
        best = max(found.x[:-1], start, key=lambda point: min(self._rates(point)[:2]))
        return dict(zip(self._free, np.exp(best).tolist(), strict=True))

    def best(self) -> tuple[Claim, SimpleNamespace]:
        found = self._optimum() if self._free else {}
        values = {name: shorten(value, DIGITS) for name, value in found.items()}
        for step in values.keys() & self._largest:
            values[step] = min(values[step], shorten(self._largest[step], DIGITS, -1))
        claim = self._question.claim(vars(evaluate(self._ties, self._pins | values)))
        return claim, self._row({name: _long(value) for name, value in values.items()})


def _long(number: Exact) -> Decimal:
    return _LONG_FLOATS.divide(number.numerator, number.denominator)


def hand_claims(question: Question, rival: float) -> Iterator[Claim]:
    return {family.vr_agda: tune_vr_agda, family.svrg_plus: tune_svrg_plus}[question.method](question, rival)
