"""Rates and times against PEPit and AutoLyap, on the same problems. Our times include the exact check."""

import warnings
from fractions import Fraction
from functools import partial

from autolyap import IterationIndependent, SolverOptions
from autolyap.algorithms import GradientMethod, HeavyBallMethod
from autolyap.problemclass import InclusionProblem, SmoothStronglyConvex
from PEPit.examples.stochastic_and_randomized_convex_minimization import wc_saga
from timing import alternate

import lyapunov

MU = Fraction(1, 10)


def ours(method, **options):
    return float(lyapunov.certify(method, L=1, mu=MU, **options).guarantee["factor"])


def our_saga(n):
    return ours("saga", n=n, eta=1 / (2 * (MU * n + 1)))


def autolyap(algorithm):
    """Bisection to the six digits that we certify, with the same SDP solver."""
    linear = IterationIndependent.LinearConvergence
    P, p, T, t = linear.get_parameters_distance_to_solution(algorithm)
    options = SolverOptions(backend="cvxpy", cvxpy_solver="CLARABEL")
    problem = InclusionProblem([SmoothStronglyConvex(float(MU), 1.0)])
    settings = {"S_equals_T": True, "s_equals_t": True, "remove_C3": True, "tol": 1e-6, "verbosity": 0}
    return linear.bisection_search_rho(problem, algorithm, P, T, p=p, t=t, solver_options=options, **settings)["rho"]


def pepit_saga(n):
    """With SCS, which is far quicker than Clarabel on this program."""
    return wc_saga(L=1, mu=float(MU), n=n, solver="SCS", verbose=-1)[0]


def report(problem, peer, our_result, their_result):
    (our_time, our_rate), (their_time, their_rate) = our_result, their_result
    print(
        f"{problem:<28} ours: ρ = {our_rate} in {our_time:.3f} s; {peer}: ρ = {their_rate} in {their_time:.3f} s; "
        f"{their_time / our_time:.1f} times as fast"
    )


def main():
    warnings.simplefilter("ignore")
    for name, ours_options, algorithm in (
        ("gd", {"eta": 1}, GradientMethod(1.0)),
        ("heavy-ball", {"eta": 1, "momentum": 0.5}, HeavyBallMethod(1.0, 0.5)),
    ):
        report(name, "AutoLyap", *alternate(partial(ours, name, **ours_options), partial(autolyap, algorithm), runs=9))
    small, large = alternate(partial(our_saga, 20), partial(our_saga, 10**9), runs=9)
    print(f"saga at n = 1e9 takes {large[0] / small[0]:.2f} times as long as at n = 20")
    report("saga, n = 20", "PEPit", *alternate(partial(our_saga, 20), partial(pepit_saga, 20), runs=3))


if __name__ == "__main__":
    main()
