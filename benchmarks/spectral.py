"""The CPU time of a spectral certificate, against that of a searched proof, from 10³ to 10⁶ rows."""

import json
import time

import numpy as np

import lyapunov
import solvers


def robust_problem(rows: int) -> solvers.RobustLeastSquares:
    """The same 1,000 rows repeated, so that only n differs. Its constants are measured before any timing."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 8)) * np.geomspace(1, 0.2, 8)
    problem = solvers.RobustLeastSquares(np.tile(X, (rows // 1000, 1)), rng.normal(size=rows))
    assert problem.constants and problem.spectrum
    return problem


def timed(problem: solvers.RobustLeastSquares, proof: str) -> tuple[float, lyapunov.Certificate]:
    start = time.process_time()
    certificate = lyapunov.certify("vr-agda", problem, proof=proof)
    return time.process_time() - start, certificate


def main() -> None:
    lyapunov.certify("vr-agda", robust_problem(1000), proof="spectral", alpha="0.01", beta="0.1", N=2)  # the imports
    print("| rows | spectral | searched | ratio | passes, spectral | passes, searched | size |")
    print("| --- " * 7 + "|")
    for rows in (10**3, 10**5, 10**6):
        problem = robust_problem(rows)
        (spectral, ours), (searched, theirs) = (timed(problem, proof) for proof in ("spectral", "sdp"))
        passes = [f"{certificate.guarantee['cost'] / rows:.1f}" for certificate in (ours, theirs)]
        size = f"{len(json.dumps(ours.to_json())) / 1000:.0f} kB"
        cells = [f"{rows:,}", f"{spectral:.1f} s", f"{searched:.1f} s", f"{spectral / searched:.2f}", *passes, size]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
