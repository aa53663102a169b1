"""The CPU time and the certified cost of tuning, against the release, which is taken from git.

Usage: python benchmarks/tuning.py [RUNS]
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from statistics import median

ROOT = Path(__file__).parents[1]
RELEASE = "b5feafb"
CASES = (("vr-agda", "1/10", "1e3"), ("svrg", "1e-6", "1e9"))
# The first call is only there to do the imports.
PROGRAM = """
import sys, time, lyapunov
lyapunov.certify("vr-agda", L=1, mu=0.5, n=2, N=1, beta=0.5)
start = time.process_time()
certificate = lyapunov.certify(sys.argv[1], L=1, mu=sys.argv[2], n=sys.argv[3])
print(time.process_time() - start, certificate.guarantee["cost"])
"""


def tune(source, case):
    environment = os.environ | {"PYTHONPATH": str(source), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", PROGRAM, *case]
    done = subprocess.run(command, cwd=source, env=environment, check=True, capture_output=True, text=True)
    return tuple(map(float, done.stdout.split()))


def main(runs):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
    with tempfile.TemporaryDirectory() as released, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(released, filter="data")
        for case in CASES:
            pairs = [(tune(released, case), tune(ROOT, case)) for _ in range(runs)]
            before, now = (median(seconds for seconds, _ in side) for side in zip(*pairs, strict=True))
            (_, old_cost), (_, cost) = pairs[0]
            print(
                f"{case[0]} at μ = {case[1]}, n = {case[2]}: {now:.1f} s against {before:.1f} s, "
                f"{before / now:.1f} times as fast; cost {cost:.4g} against {old_cost:.4g}",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
