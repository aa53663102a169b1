"""Each algorithm of AutoLyap, with its rate beside the one that we certify."""

import sys
import warnings
from collections import Counter

from autolyap_rows import ROWS, after_steps
from figures import AGREES, FAILS, LOWER, compare

# Near the best rate Clarabel misjudges feasibility, so the bisection ends about this far from it.
BISECTION_ACCURACY = 1e-4


def verdict(row):
    name, theirs = f"{type(row.algorithm).__name__}, {row.setting}", row.theirs(row.algorithm, row.parts)
    is_bisected = getattr(row.theirs, "func", None) is not after_steps
    outcome = compare(name, row.ours, "AutoLyap", theirs, "", row.lower, BISECTION_ACCURACY if is_bisected else 0)
    if outcome == LOWER:
        print(f"{'':<7}with one step of history, AutoLyap has {row.theirs(row.algorithm, row.parts, history=1):.7g}")
    return outcome


def main():
    warnings.simplefilter("ignore")
    counts = Counter(verdict(row) for row in ROWS)
    print(
        f"Of {len(ROWS)} rows for {len({type(row.algorithm) for row in ROWS})} algorithms, "
        f"{counts[AGREES]} agree, {counts[LOWER]} are lower and {counts[FAILS]} fail."
    )
    return counts[FAILS] > 0


if __name__ == "__main__":
    sys.exit(main())
