"""Each algorithm of AutoLyap on a class of problems, and how each tool gets its figure."""

from collections.abc import Callable
from functools import partial
from math import sqrt
from typing import NamedTuple

import autolyap_methods as methods
import pepit_methods as shared
import schedules
from autolyap import IterationDependent, IterationIndependent, SolverOptions, algorithms
from autolyap import problemclass as classes
from figures import factor, worst

SOLVER = {"solver_options": SolverOptions(backend="cvxpy", cvxpy_solver="CLARABEL"), "verbosity": 0}
LINEAR = IterationIndependent.LinearConvergence
DISTANCE, GAP = LINEAR.get_parameters_distance_to_solution, LINEAR.get_parameters_function_value_suboptimality
K = 10

STRONG = [classes.SmoothStronglyConvex(mu=0.1, L=1)]
PL = [[classes.GradientDominated(0.5), classes.Smooth(1)]]
LIPSCHITZ = [classes.MaximallyMonotone(), classes.LipschitzOperator(1)]
STRONG_LIPSCHITZ = [classes.StronglyMonotone(0.1), classes.LipschitzOperator(1)]

TWO_POINTS = "we also use PL between two points"


def linear_rate(algorithm, parts, target=DISTANCE, history=0):
    """By bisection, over every potential of AutoLyap's form."""
    found = target(algorithm, h=history)
    forms = dict(zip("PpTt" if len(found) == 4 else "PT", found, strict=True))
    problem = classes.InclusionProblem(parts)
    return LINEAR.bisection_search_rho(problem, algorithm, **forms, h=history, tol=1e-6, **SOLVER)["rho"]


def after_steps(algorithm, parts, start, end, steps=K):
    """The least multiple of `start` that bounds `end`."""
    first, last = start(algorithm, 0), end(algorithm, steps)
    if isinstance(first, tuple):
        forms = {"Q_0": first[0], "q_0": first[1], "Q_K": last[0], "q_K": last[1]}
    else:
        forms = {"Q_0": first, "Q_K": last}
    return IterationDependent.search_lyapunov(classes.InclusionProblem(parts), algorithm, steps, **forms, **SOLVER)[
        "c_K"
    ]


class Row(NamedTuple):
    algorithm: algorithms.Algorithm
    setting: str
    parts: list
    ours: Callable[[], float]
    theirs: Callable[..., float] = linear_rate
    lower: str = ""


on_gap = partial(linear_rate, target=GAP)
second_distance = partial(IterationDependent.get_parameters_state_component_distance_to_solution, ell=2)
next_move = partial(IterationDependent.get_parameters_state_component_cross_iteration_difference, ell=1, ell_prime=2)
distance_at = IterationDependent.get_parameters_distance_to_solution
gap_at = IterationDependent.get_parameters_function_value_suboptimality

ROWS = [
    Row(
        algorithms.AcceleratedProximalPoint(1),
        f"monotone, the move after {K} steps",
        [classes.MaximallyMonotone()],
        partial(worst, shared.accelerated_resolvent, K + 1, "last_move", eta=1),
        partial(after_steps, start=second_distance, end=next_move),
    ),
    Row(
        algorithms.ChambollePock(1.6, 1.6, 0.22),
        "two smooth strongly convex functions",
        [classes.SmoothStronglyConvex(mu=0.05, L=50), classes.SmoothStronglyConvex(mu=0.05, L=50)],
        partial(factor, methods.chambolle_pock, L=50, mu=0.05, tau=1.6, sigma=1.6, extra=0.22),
    ),
    Row(
        algorithms.DavisYin(0.5, 1),
        "smooth + smooth strongly convex + convex",
        [classes.SmoothConvex(1), classes.SmoothStronglyConvex(mu=1, L=2), classes.Convex()],
        partial(
            factor,
            shared.davis_yin,
            L_A=1,
            L_C=2,
            mu=1,
            eta=0.5,
            assume=["A:convex", "A:smooth", "B:convex", "C:strongly-convex"],
        ),
    ),
    Row(
        algorithms.DouglasRachford(3, 1.5, "function"),
        "smooth strongly convex + convex",
        [*STRONG, classes.Convex()],
        partial(factor, "douglas-rachford", L=1, mu=0.1, eta=3, relax=1.5),
    ),
    Row(
        algorithms.DouglasRachford(1, 1),
        "monotone Lipschitz + strongly monotone",
        [LIPSCHITZ, classes.StronglyMonotone(0.1)],
        partial(
            factor, "douglas-rachford", L=1, mu=0.1, eta=1, assume=["A:monotone", "A:lipschitz", "B:strongly-monotone"]
        ),
    ),
    Row(
        algorithms.Extragradient(0.5, 0.4),
        "strongly monotone Lipschitz",
        [STRONG_LIPSCHITZ],
        partial(factor, methods.extragradient, L=1, mu=0.1, trial=0.5, eta=0.4),
    ),
    Row(
        algorithms.ForwardMethod(0.1),
        "strongly monotone Lipschitz",
        [STRONG_LIPSCHITZ],
        partial(factor, methods.forward, L=1, mu=0.1, eta=0.1),
    ),
    Row(algorithms.GradientMethod(1), "smooth strongly convex", STRONG, partial(factor, "gd", L=1, mu=0.1, eta=1)),
    Row(
        algorithms.GradientMethod(1),
        "smooth PL",
        PL,
        partial(factor, "gd", L=1, mu=0.5, eta=1, assume=["pl"]),
        on_gap,
        TWO_POINTS,
    ),
    Row(
        algorithms.GradientNesterovMomentum(1, 0.5),
        "smooth strongly convex",
        STRONG,
        partial(factor, shared.constant_momentum, L=1, mu=0.1, eta=1, momentum=0.5),
    ),
    Row(
        algorithms.GradientNesterovMomentum(1, 0.5),
        "smooth PL",
        PL,
        partial(factor, shared.constant_momentum, L=1, mu=0.5, eta=1, momentum=0.5, assume=["pl"]),
        on_gap,
        TWO_POINTS,
    ),
    Row(
        algorithms.HeavyBallMethod(1, 0.5),
        "smooth strongly convex",
        STRONG,
        partial(factor, "heavy-ball", L=1, mu=0.1, eta=1, momentum=0.5),
    ),
    Row(
        algorithms.HeavyBallMethod(1, 0.5),
        "smooth PL",
        PL,
        partial(factor, "heavy-ball", L=1, mu=0.5, eta=1, momentum=0.5, assume=["pl"]),
        on_gap,
    ),
    Row(
        algorithms.ITEM(mu=1, L=200),
        f"smooth strongly convex, the distance after {K} steps",
        [classes.SmoothStronglyConvex(mu=1, L=200)],
        partial(worst, shared.item, K, "distance", L=200, mu=1, **schedules.item(1 / 200, K)),
        partial(after_steps, start=second_distance, end=second_distance),
    ),
    Row(
        algorithms.MalitskyTamFRB(0.2),
        "monotone Lipschitz + strongly monotone",
        [LIPSCHITZ, classes.StronglyMonotone(1)],
        partial(factor, methods.forward_reflected_backward, L=1, mu=1, eta=0.2),
    ),
    Row(
        algorithms.NesterovConstant(mu=0.1, L=1),
        "smooth strongly convex",
        STRONG,
        partial(factor, shared.constant_momentum, L=1, mu=0.1, eta=1, momentum=(1 - sqrt(0.1)) / (1 + sqrt(0.1))),
    ),
    Row(
        algorithms.NesterovFastGradientMethod(1),
        f"smooth convex, the gap after {K} steps",
        [classes.SmoothConvex(1)],
        partial(worst, methods.fast_gradient, K, "gap", L=1, eta=1),
        partial(after_steps, start=partial(distance_at, j=2), end=partial(gap_at, j=2)),
    ),
    Row(
        algorithms.OptimizedGradientMethod(L=1, K=K),
        f"smooth convex, the gap after {K} steps",
        [classes.SmoothConvex(1)],
        partial(worst, shared.optimized_gradient, K, "gap", L=1, **schedules.ogm(K)),
        partial(after_steps, start=distance_at, end=gap_at),
    ),
    Row(
        algorithms.ProximalPoint(1),
        "strongly convex",
        [classes.StronglyConvex(0.1)],
        partial(factor, "resolvent", mu=0.1, eta=1),
    ),
    Row(
        algorithms.TripleMomentum(mu=0.1, L=1),
        "smooth strongly convex",
        STRONG,
        partial(factor, shared.triple_momentum, L=1, mu=0.1, rho=1 - sqrt(0.1)),
    ),
    Row(
        algorithms.TsengFBF(0.5, 1),
        "monotone Lipschitz + strongly monotone",
        [LIPSCHITZ, classes.StronglyMonotone(0.1)],
        partial(factor, methods.forward_backward_forward, L=1, mu=0.1, eta=0.5),
    ),
]
