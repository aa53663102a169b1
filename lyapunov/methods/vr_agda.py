"""The backward recursion for R_k = A + λB + c_k‖x − x̃‖² + d_k‖y − ỹ‖², in the per-block form.

The formulas are plain arithmetic. At large κ and N, 1 − φ1 and 1 + αλ1 lose every digit of a double, so the search
runs them on long decimals and `confirm` on long intervals.
"""

from collections.abc import Mapping
from fractions import Fraction
from types import SimpleNamespace

from ..guarantees.catalogue import PER_RESTART
from ..kernel.intervals import enclose, surely_at_most
from ..language.errors import Rejected
from ..language.numbers import Exact, Number
from ..proofs.recursion import Conditions, Formulas, Known, Recursion, evaluate

# c and d stand for c_(k+1) and d_(k+1).
FORMULAS: Formulas = {
    "s": lambda v: v.d * v.beta**2 + v.lam * v.beta**2 * v.L_yy / 2,
    "C": lambda v: v.c + v.s * v.v_yx / v.batch,
    "phi1": lambda v: 1 - v.mu_y * v.beta + 2 * v.mu_y * v.d / v.lam * (v.beta**2 + v.beta / v.lam2),
    "phi2": lambda v: v.C * (v.alpha**2 + v.alpha / v.lam1) + v.lam * v.phi1 * (v.alpha + v.alpha**2 * v.L_xx / 2),
    "phi3": lambda v: v.alpha**2 * (v.C + v.L_g / 2 + v.lam * v.phi1 * (v.L_xx + v.L_g) / 2),
    "c_k": lambda v: v.C * (1 + v.alpha * v.lam1) + v.phi3 * v.v_xx / v.batch,
    "d_k": lambda v: v.d * (1 + v.beta * v.lam2) + v.s * v.v_yy / v.batch + v.phi3 * v.v_xy / v.batch,
    "m1": lambda v: v.mu_g * (v.alpha * (1 + v.lam * v.phi1) - 4 * v.phi2),
    "m2": lambda v: 1 - v.phi1 - v.L_xy**2 / (v.mu_y * v.lam) * (v.alpha * (1 + v.lam * v.phi1) + 4 * v.phi2),
}

CONDITIONS: Conditions = {
    "α ≤ 1/L_g": lambda v: v.alpha * v.L_g,
    "β ≤ 1/L_yy": lambda v: v.beta * v.L_yy,
    "β ≤ 1/μ_y": lambda v: v.beta * v.mu_y,
}

TERMS = ("A", "B", "|x_snap-x|^2", "|y_snap-y|^2")
Affine = list[list[Number]]  # two rows, acting on (c, d, 1)


def _after(first: Affine, second: Affine) -> Affine:
    return [[a * first[0][j] + b * first[1][j] + (shift if j == 2 else 0) for j in range(3)] for a, b, shift in second]


def weights_back(known: Known, steps: int, formulas: Formulas = FORMULAS) -> tuple[Number, Number]:
    """(c, d) that many steps before the end of an epoch, by O(log steps) products of the affine map of one step."""
    zero = known["alpha"] * 0
    origin, at_c, at_d = (
        evaluate(formulas, {**known, "c": zero + c, "d": zero + d}) for c, d in ((0, 0), (1, 0), (0, 1))
    )
    power = [
        [at_c.c_k - origin.c_k, at_d.c_k - origin.c_k, origin.c_k],
        [at_c.d_k - origin.d_k, at_d.d_k - origin.d_k, origin.d_k],
    ]
    c = d = zero
    while steps:
        if steps & 1:
            c, d = (a * c + b * d + shift for a, b, shift in power)
        steps >>= 1
        if steps:
            power = _after(power, power)
    return c, d


def row(known: Known, N: int, k: int, formulas: Formulas = FORMULAS) -> SimpleNamespace:
    """Every formula at step k of an epoch of N steps."""
    c, d = weights_back(known, N - 1 - k, formulas)
    return evaluate(formulas, {**known, "c": c, "d": d})


def enclosed_row(known: Mapping[str, Exact], k: int) -> SimpleNamespace:
    return row({name: enclose(value) for name, value in known.items()}, int(known["N"]), k)


def confirm(known: Mapping[str, Exact], gamma: Fraction) -> None:
    """m1 and m2 are least at k = 0, as the hand proof shows."""
    first = enclosed_row(known, 0)
    for name, value in (("m1", first.m1), ("m2", first.m2)):
        if not surely_at_most(enclose(gamma), value):
            raise Rejected(f"{name} = {float(value.a):.6g} at k = 0 is less than γ = {float(gamma):.6g}")


def weights(known: Mapping[str, Exact], k: int) -> dict[str, Exact | float]:
    step = enclosed_row(known, k) if k < known["N"] else None
    distances = (float(step.c_k.a), float(step.d_k.a)) if step else (0, 0)
    return dict(zip(TERMS, (1, known["lam"], *distances), strict=True))


PROOF = Recursion(
    PER_RESTART,
    assumptions=("smooth", "two-sided-pl", "nonconvex-components"),
    own_parameters=("lam", "lam1", "lam2"),
    terms=TERMS,
    formulas=FORMULAS,
    conditions=CONDITIONS,
    confirm=confirm,
    weights_at=weights,
    ties={"lam1": lambda v: 1 / v.alpha, "lam2": lambda v: 1 / v.beta},
)
