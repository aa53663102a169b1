"""Certified costs of VR-AGDA, how the time to certify grows with n, and the time of `verify`.

Usage: python benchmarks/certifying.py [CSV ...]
"""

import subprocess
import sys
from fractions import Fraction
from functools import partial
from pathlib import Path

from timing import alternate

import lyapunov

PROOFS = ("recursion", "sdp")
ROWS = ((2, 100), (10, 10**3), (10, 10**6), (100, 10**6), (10**4, 10**8), (10**6, 10**9))
SAVED = Path(__file__).parents[1] / "tests" / "fixtures" / "format-1"


def certify(kappa, n, proof, L=1):
    return lyapunov.certify("vr-agda", L=L, mu=Fraction(L) / kappa, n=n, proof=proof)


def costs():
    print("gradients for each factor e: the worst of L = 1e-6, 1 and 1e6")
    for kappa, n in ROWS:
        found = [max(certify(kappa, n, p, L).guarantee["cost"] for L in (Fraction(1, 10**6), 1, 10**6)) for p in PROOFS]
        scaled = found[1] / (n ** (2 / 3) * kappa**3)
        print(f"  κ = {kappa:g}, n = {n:g}: recursion {found[0]:.4g}, sdp {found[1]:.4g} = {scaled:.2f}·n^(2/3)κ³")
    print("passes for each factor e, on robust least squares")
    for data in (None, *sys.argv[1:]):
        found = [lyapunov.certify("vr-agda", data, problem="robust-least-squares", proof=proof) for proof in PROOFS]
        passes = [certificate.guarantee["cost"] / certificate.constants["n"] for certificate in found]
        print(f"  {found[0].data['source']}: recursion {passes[0]:.4g}, sdp {passes[1]:.4g}")


def times():
    for proof in PROOFS:
        (small, _), (large, _) = alternate(*(partial(certify, 10, n, proof) for n in (10**3, 10**9)), runs=3)
        print(f"tuning the {proof}: {small:.2f} s at n = 1e3, and {large / small:.2f} times that at n = 1e9")
    run = partial(subprocess.run, check=True, capture_output=True)
    for proof in PROOFS:
        verify = [Path(sys.executable).with_name("lyapunov"), "verify", SAVED / f"vr-agda-{proof}.json"]
        (ours, _), (sympy, _) = alternate(
            partial(run, verify), partial(run, [sys.executable, "-c", "import sympy"]), runs=11
        )
        print(f"verifying the {proof}: {ours:.2f} s, {ours / sympy:.2f} times as long as importing sympy")


if __name__ == "__main__":
    times()
    costs()
