"""Errors in the version of the proof that circulates."""

from ..argument import Misprint

MISPRINTS = {
    "snapshot-mean": Misprint("the snapshot is a sum of m + 1 iterates over m", {"count": lambda v: v.m_s + 1}),
    "convex-mean": Misprint(
        "only f is assumed convex, and not its components", assumptions=("smooth", "convex", "nonconvex-components")
    ),
}
