"""The plot of the weights and the rate over an epoch."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..plots import BLUE, GREY, ORANGE, figure_bytes
from ..printer.names import name_tex

_ACROSS = 3


def draw_epoch(rows: Sequence[Mapping[str, float]], weights: Sequence[str], gamma: Fraction | None, kind: str) -> bytes:
    """A panel for each weight, since they differ by orders of magnitude, and one for the rate if there is one."""
    names = [*weights, "m_k"] if "m_k" in rows[0] else weights
    down = math.ceil(len(names) / _ACROSS)
    figure = Figure(figsize=(7, 2.3 * down), layout="constrained")
    for i, name in enumerate(names, 1):
        axes = figure.add_subplot(down, min(_ACROSS, len(names)), i)
        steps, values = zip(*((float(row["k"]), row[name]) for row in rows if name in row), strict=True)
        axes.plot(steps, values, color=BLUE, marker="o" if len(steps) < 20 else "", markersize=3)
        axes.set_title(f"${name_tex(name)}$", loc="right")
        axes.set_xlabel("step $k$")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
        axes.ticklabel_format(scilimits=(-3, 4), useOffset=False, useMathText=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color=GREY, linewidth=0.6)
        axes.set_ylim(min(0, 1.15 * min(values)), 1.15 * max(values) if max(values) > 0 else None)
    if gamma and "m_k" in names:
        axes.axhline(float(gamma), color=ORANGE, linestyle="--", label=r"certified $\gamma$")
        axes.legend(loc="lower right", frameon=False)
    return figure_bytes(figure, kind)
