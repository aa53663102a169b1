"""Each example of PEPit with the arguments that it runs itself with, and how we get our figure from them."""

from collections.abc import Callable
from fractions import Fraction
from math import sqrt
from typing import NamedTuple

import pepit_lemmas as lemmas
import pepit_methods as methods
import schedules
from figures import factor, proved, worst

COMPOSITE = "composite_convex_minimization"
FIXED_POINT = "fixed_point_problems"
LOW_DIMENSIONAL = "low_dimensional_worst_cases_scenarios"
MONOTONE = "monotone_inclusions_variational_inequalities"
NONCONVEX = "nonconvex_optimization"
POTENTIAL = "potential_functions"
STOCHASTIC = "stochastic_and_randomized_convex_minimization"
UNCONSTRAINED = "unconstrained_convex_minimization"

ONE_RUN = "ours is the distance to a fixed point, and PEPit's that between two runs"
SEARCHED = "our potential is searched, and the example's is fixed"
ANY_H = "ours has any convex h in place of the set, and a start that need not be projected"
TWO_POINTS = "we also use PL between two points, as the example that ends in _expensive does"
GIVEN = "the figure is given, and `check` proves it"


class Row(NamedTuple):
    """`note` says how our setting differs. A lower figure of ours counts only with the reason `lower`."""

    example: str
    arguments: dict[str, object]
    ours: Callable[..., float]
    note: str
    lower: str


ROWS: list[Row] = []


def example(name, note="", lower="", **arguments):
    def register(ours):
        ROWS.append(Row(name, arguments, ours, note, lower))
        return ours

    return register


@example(f"{COMPOSITE}/accelerated_douglas_rachford_splitting", mu=0.1, L=1, alpha=0.9, n=2)
def fast_douglas_rachford(mu, L, alpha, n):
    return worst(methods.fast_douglas_rachford, n, "gap", "from_rest", L=L, mu=mu, eta=alpha)


@example(f"{COMPOSITE}/accelerated_proximal_gradient", mu=0, L=1, n=4)
def fista(mu, L, n):
    return worst(methods.fista, n, "gap", L=L, eta=1 / L, assume=["convex", "composite"])


@example(f"{COMPOSITE}/accelerated_proximal_gradient_simplified", mu=0, L=1, n=4)
def simple_fista(mu, L, n):
    return worst("nesterov", n, "gap", L=L, eta=1 / L, assume=["convex", "composite"])


@example(f"{COMPOSITE}/douglas_rachford_splitting", L=1, alpha=1, theta=1, n=9)
def douglas_rachford_gap(L, alpha, theta, n):
    return worst(methods.douglas_rachford, n, "gap", "shadow", L=L, eta=alpha, relax=theta)


@example(f"{COMPOSITE}/douglas_rachford_splitting_contraction", ONE_RUN, mu=0.1, L=1, alpha=3, theta=1, n=2)
def douglas_rachford_distance(mu, L, alpha, theta, n):
    classes = ["A:convex", "A:nonsmooth", "B:strongly-convex", "B:smooth"]
    return worst("douglas-rachford", n, "distance", L=L, mu=mu, eta=alpha, relax=theta, assume=classes)


@example(f"{COMPOSITE}/proximal_gradient_quadratics", "our f need not be quadratic", L=1, mu=0.1, gamma=1, n=2)
@example(f"{COMPOSITE}/proximal_gradient", L=1, mu=0.1, gamma=1, n=2)
def proximal_gradient(L, mu, gamma, n):
    return worst("gd", n, "distance", L=L, mu=mu, eta=gamma, assume=["composite"])


@example(f"{COMPOSITE}/three_operator_splitting", lower=ONE_RUN, mu1=0.1, L1=10, L3=1, alpha=1, theta=1, n=4)
def davis_yin_on_functions(mu1, L1, L3, alpha, theta, n):
    classes = ["A:convex", "B:strongly-convex", "B:smooth"]
    return worst(methods.davis_yin, n, "distance", mu_B=mu1, L_B=L1, L_C=L3, eta=alpha, relax=theta, assume=classes)


@example(f"{LOW_DIMENSIONAL}/halpern_iteration", n=10)
@example(f"{FIXED_POINT}/halpern_iteration", n=25)
def halpern(n):
    return worst("halpern", n, "residual")


@example(f"{FIXED_POINT}/krasnoselskii_mann_constant_step_sizes", n=3, gamma=3 / 4)
def krasnoselskii_mann(n, gamma):
    """The example measures half of the residual."""
    return worst(methods.krasnoselskii_mann, n, "residual", share=gamma) / 4


@example(f"{FIXED_POINT}/krasnoselskii_mann_increasing_step_sizes", n=3)
def increasing_krasnoselskii_mann(n):
    return krasnoselskii_mann(n, [Fraction(k + 1, k + 2) for k in range(n)])


@example(f"{FIXED_POINT}/optimal_contractive_halpern_iteration", n=10, gamma=1.1)
def contractive_halpern(n, gamma):
    pulls = [1 / sum(gamma ** (2 * i) for i in range(k + 2)) for k in range(n)]
    return worst(methods.contractive_halpern, n, "residual", L=1 / gamma, pull=pulls)


@example(f"{LOW_DIMENSIONAL}/alternate_projections", n=10)
def alternate_projections(n):
    return worst(methods.alternate_projections, n, "outside", "from_solution")


@example(f"{LOW_DIMENSIONAL}/averaged_projections", n=10)
def averaged_projections(n):
    return worst(methods.averaged_projections, n, "apart", "from_solution")


@example(f"{LOW_DIMENSIONAL}/dykstra", n=10)
def dykstra(n):
    return worst(methods.dykstra, n, "outside", "from_solution")


@example(f"{MONOTONE}/accelerated_proximal_point", alpha=2, n=10)
def accelerated_resolvent(alpha, n):
    return worst(methods.accelerated_resolvent, n, "last_move", eta=alpha)


@example(f"{MONOTONE}/douglas_rachford_splitting", ONE_RUN, L=1, mu=0.1, alpha=1.3, theta=0.9)
def douglas_rachford_on_operators(L, mu, alpha, theta, regularity="lipschitz"):
    classes = ["A:strongly-monotone", "A:nonsmooth", "B:monotone", f"B:{regularity}"]
    return worst("douglas-rachford", 1, "distance", L=L, mu=mu, eta=alpha, relax=theta, assume=classes)


@example(f"{MONOTONE}/douglas_rachford_splitting_2", ONE_RUN, beta=1.2, mu=0.1, alpha=0.3, theta=1.5)
def cocoercive_douglas_rachford(beta, mu, alpha, theta):
    return douglas_rachford_on_operators(1 / beta, mu, alpha, theta, "cocoercive")


@example(f"{MONOTONE}/optimal_strongly_monotone_proximal_point", n=10, mu=0.05)
def optimal_resolvent(n, mu):
    return worst(methods.optimal_resolvent, n, "last_move", mu=mu)


@example(f"{MONOTONE}/optimistic_gradient_refined", ANY_H, n=1, gamma=1 / 4, L=1)
@example(f"{MONOTONE}/optimistic_gradient", ANY_H, n=5, gamma=1 / 4, L=1)
def optimistic_gradient(n, gamma, L):
    return worst(methods.optimistic_gradient, n, "last_move", L=L, eta=gamma)


@example(f"{MONOTONE}/optimistic_gradient_refined_cocoercive", ANY_H, n=1, gamma=1 / 4, beta=1 / 4)
def cocoercive_optimistic_gradient(n, gamma, beta):
    return worst(methods.optimistic_gradient, n, "last_move", L=1 / beta, eta=gamma, assume=["F:cocoercive"])


@example(f"{MONOTONE}/past_extragradient", ANY_H, n=5, gamma=1 / 4, L=1)
def past_extragradient(n, gamma, L):
    return worst(methods.past_extragradient, n, "last_move", L=L, eta=gamma)


@example(f"{LOW_DIMENSIONAL}/proximal_point", alpha=2.2, n=11)
@example(f"{MONOTONE}/proximal_point", alpha=2, n=10)
def resolvent(alpha, n):
    """The residual after n − 1 steps is the move of step n."""
    return worst("resolvent", n - 1, "residual", eta=alpha, assume=["A:monotone"])


@example(f"{MONOTONE}/three_operator_splitting", ONE_RUN, L=1, mu=0.1, beta=1, alpha=0.9, theta=1.3)
def davis_yin_on_operators(L, mu, beta, alpha, theta):
    classes = ["A:cocoercive", "C:strongly-convex"]
    return worst(methods.davis_yin, 1, "distance", L_A=1 / beta, L_C=L, mu=mu, eta=alpha, relax=theta, assume=classes)


@example(f"{LOW_DIMENSIONAL}/gradient_descent", GIVEN, L=1, gamma=1, n=5)
@example(f"{NONCONVEX}/gradient_descent", GIVEN, L=1, gamma=1, n=5)
def nonconvex_descent(L, gamma, n):
    bound = Fraction(4 * L, 3 * n)
    return proved(bound, lemmas.nonconvex_descent, L=L, eta=gamma, steps=n, bound=bound, assume=["nonconvex"])


PL = f"{NONCONVEX}/gradient_descent_quadratic_lojasiewicz"


@example(f"{PL}_expensive", L=1, mu=0.2, gamma=1, n=1)
@example(f"{PL}_intermediate", lower=TWO_POINTS, L=1, mu=0.2, gamma=1, n=1, alpha=0.4 / 2.2)
@example(f"{PL}_naive", lower=TWO_POINTS, L=1, mu=0.2, gamma=1, n=1)
def lojasiewicz(L, mu, gamma, n, alpha=None):
    """`alpha` chooses one of PEPit's inequalities, and is no part of the class."""
    return worst("gd", n, "gap", "gap", L=L, mu=mu, eta=gamma, assume=["pl"])


@example(f"{POTENTIAL}/accelerated_gradient_method", f"{GIVEN} for every weight", L=1, gamma=1, lam=10)
def accelerated_potential(L, gamma, lam):
    return proved(0, lemmas.accelerated_potential, L=L, eta=gamma, root=(1, None), assume=["convex"])


@example(f"{POTENTIAL}/gradient_descent_lyapunov_1", GIVEN, L=1, gamma=1, n=10)
def descent_potential(L, gamma, n):
    return proved(0, lemmas.descent_potential, L=L, eta=gamma, steps=n, assume=["convex"])


@example(f"{POTENTIAL}/gradient_descent_lyapunov_2", GIVEN, L=1, gamma=1, n=10)
def descent_potential_with_gradient(L, gamma, n):
    return proved(0, lemmas.descent_potential_with_gradient, L=L, eta=gamma, steps=n, assume=["convex"])


@example(f"{STOCHASTIC}/point_saga", lower=SEARCHED, L=1, mu=0.01, n=10)
def point_saga(L, mu, n):
    return factor("point-saga", L=L, mu=mu, n=n, eta=(sqrt((n - 1) ** 2 + 4 * n * L / mu) - (n - 1)) / (2 * L * n))


@example(f"{STOCHASTIC}/saga", lower=SEARCHED, L=1, mu=0.1, n=5)
def saga(L, mu, n):
    return factor("saga", L=L, mu=mu, n=n, eta=1 / (2 * (mu * n + L)), assume=["composite"])


@example("tutorials/gradient_descent_contraction", ONE_RUN, L=1, mu=0.1, gamma=1, n=1)
def descent_distance(L, mu, gamma, n):
    return worst("gd", n, "distance", L=L, mu=mu, eta=gamma)


@example(f"{UNCONSTRAINED}/accelerated_gradient_convex", mu=0, L=1, n=1)
def nesterov(mu, L, n):
    return worst(methods.fista, n, "gap", L=L, eta=1 / L)


@example(f"{UNCONSTRAINED}/accelerated_gradient_convex_simplified", mu=0, L=1, n=1)
def simple_nesterov(mu, L, n):
    return worst("nesterov", n, "gap", L=L, eta=1 / L)


@example(f"{UNCONSTRAINED}/accelerated_gradient_strongly_convex", mu=0.1, L=1, n=2)
def constant_momentum(mu, L, n):
    momentum = (sqrt(L) - sqrt(mu)) / (sqrt(L) + sqrt(mu))
    return worst(methods.constant_momentum, n, "gap", "energy", L=L, mu=mu, eta=1 / L, momentum=momentum)


@example(f"{UNCONSTRAINED}/accelerated_proximal_point", A0=5, gammas=[1 / 1.1, 2 / 1.1, 3 / 1.1], n=3)
def guler(A0, gammas, n):
    return worst(methods.guler, n, "gap", "energy", eta=gammas, share=schedules.guler(A0, gammas), weight=A0)


@example(f"{UNCONSTRAINED}/gradient_descent", L=3, gamma=1 / 3, n=4)
def descent(L, gamma, n):
    return worst("gd", n, "gap", L=L, eta=gamma)


@example(f"{UNCONSTRAINED}/gradient_descent_lc", mug=0.3, Lg=3, typeM="gen", muM=0.1, LM=1, gamma=1 / 3, n=3)
def composed_descent(mug, Lg, typeM, muM, LM, gamma, n):
    """The example does not use muM for a general M."""
    return worst(methods.composed_descent, n, "gap", mu_g=mug, L_g=Lg, L_M=LM, eta=gamma)


@example(
    f"{UNCONSTRAINED}/gradient_descent_quadratics",
    "ours is for any g(Mx), with ‖M‖ ≤ 1 and g of curvature 0.99999·L to L",
    mu=0.3,
    L=3,
    gamma=1 / 3,
    n=4,
)
def quadratic_descent(mu, L, gamma, n):
    return worst(methods.composed_descent, n, "gap", mu_g=L * 0.99999, L_g=L, L_M=1, eta=gamma)


@example(f"{UNCONSTRAINED}/gradient_descent_silver_stepsize_convex", L=10, n=7)
def silver(L, n):
    return descent(L, schedules.silver(L, n), n)


@example(f"{UNCONSTRAINED}/gradient_descent_silver_stepsize_strongly_convex", L=3.2, mu=0.1, n=8)
def strongly_convex_silver(L, mu, n):
    return descent_distance(L, mu, schedules.strongly_convex_silver(L, mu, n), n)


@example(f"{UNCONSTRAINED}/heavy_ball_momentum", mu=0.1, L=1, alpha=0.5, beta=sqrt(0.95 * 0.5), n=2)
def heavy_ball(mu, L, alpha, beta, n):
    return worst("heavy-ball", n, "gap", "gap", L=L, mu=mu, eta=alpha, momentum=beta)


@example(f"{UNCONSTRAINED}/information_theoretic_exact_method", mu=0.001, L=1, n=15)
def item(mu, L, n):
    return worst(methods.item, n, "distance", L=L, mu=mu, **schedules.item(mu / L, n))


@example(f"{LOW_DIMENSIONAL}/optimized_gradient", L=3, n=4)
@example(f"{UNCONSTRAINED}/optimized_gradient", L=3, n=4)
def optimized_gradient(L, n):
    return worst(methods.optimized_gradient, n, "gap", L=L, **schedules.ogm(n))


@example(f"{UNCONSTRAINED}/optimized_gradient_for_gradient", L=3, n=4)
def optimized_for_gradient(L, n):
    return worst(methods.optimized_gradient, n, "gradient", "gap", L=L, **schedules.ogm_for_gradient(n))


@example(f"{UNCONSTRAINED}/proximal_point", gamma=3, n=4)
def proximal_point(gamma, n):
    return worst("resolvent", n, "gap", eta=gamma, assume=["A:convex"])


@example(f"{UNCONSTRAINED}/robust_momentum", SEARCHED, mu=0.1, L=1, lam=0.2)
def robust_momentum(mu, L, lam):
    rho = 1 - lam * mu / L - (1 - lam) * sqrt(mu / L)
    eta, momentum = (1 - rho) ** 2 * (1 + rho) / mu, rho**3 * L / (L - mu)
    return factor(methods.robust_momentum, L=L, mu=mu, eta=eta, momentum=momentum, ahead=momentum / (eta * L))


@example(f"{UNCONSTRAINED}/subgradient_method", M=2, n=6, gamma=1 / (2 * sqrt(7)))
def subgradient(M, n, gamma):
    return worst(methods.subgradient, n, "gap", L=M, eta=gamma, variant="best-iterate")


@example(f"{UNCONSTRAINED}/triple_momentum", mu=0.1, L=1, n=4)
def triple_momentum(mu, L, n):
    return worst(methods.triple_momentum, n, "gap", L=L, mu=mu, rho=1 - sqrt(mu / L))
