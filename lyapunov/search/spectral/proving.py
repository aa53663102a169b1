"""From parameters to an exact claim: solves for the weights, reads off the rate that they show, and rounds them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import NamedTuple, cast

import numpy as np
from scipy.linalg import eigvalsh

from ...certificates.numbers import shorten
from ...guarantees.claim import Claim
from ...language.errors import Rejected
from ...proofs.spectral.forms import Matrix
from ...proofs.spectral.proof import Spectral, system_of
from ...proofs.spectral.recursion import BandRecursion, NoiseSchedule, System, Weights
from ...proofs.spectral.witness import Witness
from ..numerics.solver import triangle_size
from .estimate import BACK_OFF, MAX_GAIN, RateEstimate
from .floats import converted, float_system
from .layout import BandLayout, lay_out
from .program import solve

RATIOS = (4.0, 2.5)  # of the layouts tried, the second being finer
NEAR_ENOUGH = 0.85
DIGITS = 14
MAX_WORK = 30_000  # about 20 s


class _Shown(NamedTuple):
    """What some weights show: the rate, and the least and the greatest ratio of V to the gap."""

    gamma: float
    least: float
    greatest: float


def proofs(claim: Claim, estimate: RateEstimate) -> Iterator[Claim]:
    """The claim with its weights and its rate, from each layout that gives any. The best comes first."""
    system, N = float_system(claim), claim.length
    aim = -math.expm1(-BACK_OFF * estimate.gain / N)
    short_of_the_aim = []
    for ratio in RATIOS:
        layout = lay_out(system_of(claim), N, estimate.settling, ratio)
        if _work(system, layout) > MAX_WORK:
            if ratio == RATIOS[0]:
                raise Rejected("its program would be too large; standardise the columns, or pin a smaller N")
            break
        edges = [shorten(edge, 3) for edge in layout.edges]
        edges[0], edges[-1] = claim.setting.expanded["sigma_min"], claim.setting.expanded["sigma_max"]
        layout = layout._replace(edges=[float(edge) for edge in edges])
        if solved := solve(system, layout, estimate, aim, claim.guarantee.has_restarts):
            shown = _shown(claim, system, layout.edges, *solved)
            if shown.gamma >= NEAR_ENOUGH * aim:
                yield _rounded(claim, edges, *solved, shown)
            elif shown.gamma > 0:
                short_of_the_aim.append(_rounded(claim, edges, *solved, shown))
    yield from sorted(short_of_the_aim, key=lambda found: -found.bounds["gamma"])


def _work(system: System, layout: BandLayout) -> int:
    """Roughly in proportion to the solver's time."""
    return (len(layout.edges) - 1) * sum(layout.degrees) * triangle_size(len(system.step.state)) ** 2


def _shown(
    claim: Claim, system: System, edges: Sequence[float], schedule: NoiseSchedule, bands: list[Weights]
) -> _Shown:
    """These conditions are linear in the weights, so each control point across a band is read alone."""
    N, lam = schedule.knots[-1], float(claim.parameters.get("lam", 1))
    rates, least, greatest = [], math.inf, 0.0
    for band, weights in zip(system.spectrum.bands(edges), bands, strict=True):
        for place, across in enumerate(np.linspace(0, 1, len(weights.potential))):
            pieces = [[[curve[place]] for curve in piece] for piece in weights.pieces]
            at = BandRecursion(system, schedule, band, Weights(pieces, [weights.potential[place]]), across)
            size, gap = at.mode.carried, at.mode.gap(lam)
            factor = max(_largest_ratio(at.controls[0][0], at.potential, size), math.exp(-MAX_GAIN))
            rates.append(-math.expm1(math.log(factor) / N))
            if claim.guarantee.has_restarts:
                rates.append(1 / _largest_ratio(at.total, at.contraction(1).matrix, size))
            least = min(least, 1 / _largest_ratio(np.pad(np.array(gap), (0, size - len(gap))), at.potential, size))
            greatest = max(greatest, _largest_ratio(at.potential, gap, len(gap)))
    return _Shown(min(rates) if least > 0 else 0, least, greatest)


def _largest_ratio(form: Matrix | np.ndarray, base: Matrix, size: int) -> float:
    """On the leading coordinates. It is infinite unless the base is definite."""
    try:
        return float(eigvalsh(np.array(form)[:size, :size], np.array(base)[:size, :size])[-1])
    except np.linalg.LinAlgError:
        return math.inf


def _rounded(
    claim: Claim, edges: list[Fraction], schedule: NoiseSchedule, bands: list[Weights], shown: _Shown
) -> Claim:
    """Scaled so that V is just above the gap."""
    scale, N = 1.001 / shown.least, schedule.knots[-1]
    bounds, exact = converted([schedule.bounds, bands], cache(lambda value: shorten(scale * value, DIGITS)))
    # The rate is rounded down by more than the contraction is, so that it still follows.
    gamma = shorten(shown.gamma * (1 - 1e-4), 5, -1)
    lost = -math.expm1(N * math.log1p(-gamma))
    witness = Witness(1 - shorten(lost * (1 + 1e-12), 11, 1), edges, NoiseSchedule(schedule.knots, bounds), exact)
    lower = Fraction(min(1, claim.parameters.get("lam", 1)))
    fields = {"gamma": gamma, "lower": lower, "upper": shorten(1.001 * scale * shown.greatest, 3, 1)}
    return replace(claim, proof=replace(cast(Spectral, claim.proof), witness=witness), bounds=fields)
