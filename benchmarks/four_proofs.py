"""What each proof certifies for VR-AGDA on the bundled diabetes data: a table, and a plot of the bounds.

    python benchmarks/four_proofs.py PLOT [CERTIFICATE]

A certificate that was already made for that data, with uniform draws, takes the place of its proof's search.
"""

import sys

import numpy as np

import lyapunov
from lyapunov.documents.plots import BLUE, GREEN, ORANGE, PURPLE, new_axes, save_figure

PROOFS = {
    "recursion": (PURPLE, {"proof": "recursion"}),
    "searched (sdp)": (ORANGE, {"proof": "sdp"}),
    "spectral": (BLUE, {"proof": "spectral"}),
    "spectral, importance": (GREEN, {"proof": "spectral", "sampling": "importance"}),
}
ROW = "{:<22}{:>10}{:>10}{:>6}{:>10}{:>7}  {:<14}{:>8}"
LEAST = 1e-6


def row(name: str, certificate: lyapunov.Certificate) -> str:
    parameters, guarantee = certificate.parameters, certificate.guarantee
    steps = [f"{parameters[k]:.3g}" for k in ("k1", "k2")]
    passes = guarantee["cost"] / certificate.constants["n"]
    loop = parameters["N"], parameters["T"], f"{guarantee['NTgamma']:.2f}", guarantee["variant"]
    return ROW.format(name, *steps, *loop, f"{passes:,.1f}")


def bound(certificate: lyapunov.Certificate) -> tuple[np.ndarray, np.ndarray]:
    """The bound on E(A + B) over its first value, at the end of each period, until it passes LEAST."""
    parameters, guarantee, n = certificate.parameters, certificate.guarantee, certificate.constants["n"]
    epochs = parameters["T"] if guarantee["variant"] == "restart" else 1
    period, cost = epochs * (n + 2 * parameters["N"]) / n, guarantee["cost"] / n
    lam = float(parameters["lam"])
    first = float(guarantee.get("upper", 1)) * max(lam, 1 / lam)
    passes = np.arange(0, cost * np.log(first / LEAST) + 2 * period, period)
    return passes, first * np.exp(-passes / cost)


def main(plot: str, *saved: str) -> None:
    made = {certificate.proof: certificate for certificate in map(lyapunov.verify, saved)}
    figure, axes = new_axes("What each proof certifies for VR-AGDA on the diabetes data", "passes over the data", "")
    print("\nWhat each proof certifies for vr-agda on the diabetes data, in passes for each factor e:")
    print(ROW.format("proof", "k1", "k2", "N", "T", "NTγ", "variant", "passes"), flush=True)
    for name, (colour, options) in PROOFS.items():
        certificate = made.pop(options["proof"], None)
        certificate = certificate or lyapunov.certify("vr-agda", problem="robust-least-squares", **options)
        print(row(name, certificate), flush=True)
        axes.step(*bound(certificate), where="post", color=colour, label=name)
    axes.set(xscale="log", xlim=(1, None), ylim=(LEAST, None), ylabel="bound on E(A + B), over its first value")
    figure.legend(loc="outside lower center", ncols=len(PROOFS), frameon=False)
    save_figure(figure, plot)
    print(f"Each has NTγ > 1, so a restart shrinks the potential. Saved {plot}")


if __name__ == "__main__":
    main(*sys.argv[1:])
