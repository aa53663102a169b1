"""PEPit's own examples beside our certified figures, and then times. Our times include the exact check."""

import io
import sys
import warnings
from collections import Counter
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from unittest.mock import patch

from figures import AGREES, FAILS, LOWER, compare
from PEPit import PEP
from pepit_rows import COMPOSITE, FIXED_POINT, ROWS, UNCONSTRAINED
from timing import alternate

TARGET = 49
TIMED = {
    "gd": f"{UNCONSTRAINED}/gradient_descent",
    "Nesterov": f"{UNCONSTRAINED}/accelerated_gradient_convex",
    "FISTA": f"{COMPOSITE}/accelerated_proximal_gradient",
    "Halpern": f"{FIXED_POINT}/halpern_iteration",
}


def pepit(example, arguments):
    module = import_module(f"PEPit.examples.{example.replace('/', '.')}")
    (worst_case,) = (function for name, function in vars(module).items() if name.startswith("wc_"))
    with redirect_stdout(io.StringIO()):
        return worst_case(**arguments, verbose=-1)[0]


def accurate_pepit(example, arguments):
    """With Clarabel, which not every example lets us ask for, and with no search for a worst case of low dimension."""
    solve = PEP.solve
    with patch.object(PEP, "solve", lambda problem, **_: solve(problem, solver="CLARABEL", verbose=0)):
        return pepit(example, arguments)


def verdict(row):
    theirs = accurate_pepit(row.example, row.arguments)
    return compare(row.example, partial(row.ours, **row.arguments), "PEPit", theirs, row.note, row.lower, accuracy=1e-7)


def report_time(name, horizon):
    """Against PEPit as it comes, with its default solver."""
    (row,) = (row for row in ROWS if row.example == TIMED[name])
    arguments = row.arguments | {"n": horizon}
    jobs = partial(row.ours, **arguments), partial(pepit, row.example, arguments)
    (our_time, ours), (their_time, theirs) = alternate(*jobs, runs=3)
    print(
        f"{name}, {horizon} steps: ours {ours:.7g} in {our_time:.2f} s; PEPit {theirs:.7g} in {their_time:.2f} s; "
        f"{their_time / our_time:.1f} times as fast",
        flush=True,
    )


def main():
    warnings.simplefilter("ignore")
    counts = Counter(verdict(row) for row in sorted(ROWS, key=lambda row: row.example))
    print(f"Of {len(ROWS)} examples, {counts[AGREES]} agree, {counts[LOWER]} are lower and {counts[FAILS]} fail.")
    for name in TIMED:
        for horizon in (10, 30):
            report_time(name, horizon)
    return counts[AGREES] + counts[LOWER] < TARGET


if __name__ == "__main__":
    sys.exit(main())
