"""Errors in the version of the proof that circulates."""

from ..argument import Example, Misprint

_NUMBERS = {"L": "1", "eta": "1/7", "m": "1"}
MISPRINTS = {
    "snapshot-mean": Misprint(
        "the snapshot is a sum of m + 1 iterates over m",
        {"count": lambda v: v.m_s + 1},
        example=Example(["1", "1"], _NUMBERS, {"x": 1, "x_snap": 1}, optimum=1),
    ),
    "convex-mean": Misprint(
        "only f is assumed convex, and not its components",
        assumptions=("smooth", "convex", "nonconvex-components"),
        example=Example(["1", "-49/50"], _NUMBERS, {"x": 0, "x_snap": 1}),
    ),
}
