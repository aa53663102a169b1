"""The plot of c_k, d_k and m_k over an epoch."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...guarantees.claim import Claim
from ...proofs.searched import Searched
from ..plots import BLUE, GREY, ORANGE, figure_bytes
from .epoch import epoch_of
from .names import name_tex

_ACROSS = 3


def draw_epoch(claim: Claim, kind: str) -> bytes:
    """A panel for each weight that changes, since they differ by orders of magnitude, and one for the rate."""
    epoch = epoch_of(claim, 61)
    weights = [name for name in epoch.terms if len({row[name] for row in epoch.rows}) > 1 or name.endswith("_k")]
    names = [*(weights if isinstance(claim.proof, Searched) else ("c_k", "d_k")), "m_k"]
    down = -(-len(names) // _ACROSS)
    figure = Figure(figsize=(7, 2.3 * down), layout="constrained")
    for i, name in enumerate(names, 1):
        axes = figure.add_subplot(down, min(_ACROSS, len(names)), i)
        steps, values = zip(*((float(row["k"]), row[name]) for row in epoch.rows if name in row), strict=True)
        axes.plot(steps, values, color=BLUE, marker="o" if len(steps) < 20 else "", markersize=3)
        axes.set_title(f"${name_tex(name)}$", loc="right")
        axes.set_xlabel("step $k$")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
        axes.ticklabel_format(scilimits=(-3, 4), useOffset=False, useMathText=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color=GREY, linewidth=0.6)
        axes.set_ylim(min(0, 1.15 * min(values)), 1.15 * max(values) if max(values) > 0 else None)
    axes.axhline(float(claim.bounds["gamma"]), color=ORANGE, linestyle="--", label=r"certified $\gamma$")
    axes.legend(loc="lower right", frameon=False)
    return figure_bytes(figure, kind)
