"""All the plots. They use no pyplot, and so need no display and leave no global state."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping, Sequence
from fractions import Fraction
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ..certificates.certificate import Certificate
from ..certificates.files import PathLike, write_atomically
from ..certificates.wording import quantity_name
from .printer.names import name_tex

if TYPE_CHECKING:
    from ..runs.result import Run

Row = Mapping[str, Any]  # a step of an epoch, or a point of a sweep with its parameters and its cost or None
BLUE, ORANGE, GREEN, PURPLE, GREY = "#0072b2", "#d55e00", "#009e73", "#aa4499", "#e4e4e4"
_ACROSS = 3  # panels


def new_axes(title: str, x: str, y: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7, 4.4), layout="constrained")
    axes = figure.subplots()
    # A file or a method may be called anything, so its name is never read as mathematics.
    axes.set_title("".join(c if c.isprintable() else "?" for c in title), parse_math=False, loc="left", fontsize=11)
    axes.set_xlabel(x, parse_math=False)
    axes.set_ylabel(y, parse_math=False)
    axes.set_yscale("log")
    _lighten(axes)
    return figure, axes


def _lighten(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color=GREY, linewidth=0.6)
    axes.set_axisbelow(True)


def figure_bytes(figure: Figure, kind: str) -> bytes:
    content = BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font|Data has no positive values")
        figure.savefig(content, format=kind, dpi=110)
    return content.getvalue()


def save_figure(figure: Figure, path: PathLike) -> None:
    write_atomically(path, figure_bytes(figure, Path(path).suffix[1:].lower()))


def horizon_figure(certificates: Sequence[Certificate]) -> Figure:
    """They are of one run, at several horizons."""
    claim, steps = certificates[-1].checked.claim, [each.parameters["horizon"] for each in certificates]
    bounded = f"{quantity_name(claim)}, where {quantity_name(claim, claim.start)} starts at 1"
    figure, axes = new_axes(f"{claim.method.name}: the certified bound after K steps", "K", bounded)
    axes.plot(steps, [each.bound(K) for each, K in zip(certificates, steps, strict=True)], marker="o", color=BLUE)
    axes.set_xscale("log")
    axes.set_xticks(steps, list(map(str, steps)))
    axes.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)
    return figure


def epoch_figure(rows: Sequence[Row], weights: Sequence[str], gamma: Fraction | None) -> Figure:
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
        _lighten(axes)
        axes.set_ylim(min(0, 1.15 * min(values)), 1.15 * max(values) if max(values) > 0 else None)
    if gamma and "m_k" in names:
        axes.axhline(float(gamma), color=ORANGE, linestyle="--", label=r"certified $\gamma$")
        axes.legend(loc="lower right", frameon=False)
    return figure


def decay_figure(run: Run) -> Figure:
    title = f"{run.method} on {Path(run.data['source']).name[:50]}: {run.verdict}"
    name = run.potential_name if run.bound else run.quantity_name
    work, unit = (
        (run.numbers_sent, "numbers sent by each node") if run.numbers_sent else (run.passes, "passes over the data")
    )
    figure, axes = new_axes(title, unit, name)
    seeds, marker = run.plan.seeds, "." if len(work) < 30 else ""
    if run.bound:
        axes.plot(work, run.bound, "--", color=ORANGE, label="certified bound", zorder=3)
    label = f"{name}, mean of {seeds} seeds" if seeds > 1 else name
    axes.plot(work, run.potential, marker=marker, color=BLUE, label=label)
    if seeds > 1:
        axes.fill_between(work, run.lowest, run.highest, color=BLUE, alpha=0.2, lw=0, label="range of the seeds")
    if not np.allclose(run.quantity, run.potential, rtol=0.2, atol=0):
        axes.plot(work, run.quantity, ":", color=GREEN, label=run.quantity_name)
    axes.legend(frameon=False)
    return figure


def region_figure(title: str, names: tuple[str, ...], cost: str, rows: Sequence[Row], best: Row | None) -> Figure:
    """`rows` fill a grid over the two `names`. If they have NTgamma, its level 1 is drawn too."""
    figure, axes = new_axes(title, *names)
    axes.set_xscale("log")
    axes.grid(False)
    axes.set_facecolor(GREY)
    xs, ys = (np.array(sorted({float(row[name]) for row in rows})) for name in names)
    cells = {tuple(float(row[name]) for name in names): row for row in rows}

    def grid(field: str) -> np.ndarray:
        return np.array([[cells[x, y].get(field) for x in xs] for y in ys], dtype=float)

    costs = np.ma.masked_invalid(grid("cost"))
    legend: list[Artist] = [Patch(facecolor=GREY, label="no certificate found")]
    if costs.count():
        norm = LogNorm(costs.min(), max(costs.max(), 1.1 * costs.min()))
        mesh = axes.pcolormesh(_edges(xs), _edges(ys), costs, norm=norm, cmap="viridis_r", edgecolors="white", lw=0.3)
        figure.colorbar(mesh, label=cost)
    if any("NTgamma" in row for row in rows):
        product = np.nan_to_num(grid("NTgamma"))
        if product.min() < 1 < product.max():
            axes.contour(xs, ys, product / (1 + product), [0.5], colors=ORANGE, linewidths=2)
            legend.append(Line2D([], [], color=ORANGE, linewidth=2, label="NTγ = 1, interpolated"))
    if best:
        legend += _mark_best(axes, float(best[names[0]]), float(best[names[1]]), best["cost"])
    for axis, values in ((axes.xaxis, xs), (axes.yaxis, ys)):
        ticks = values[:: 1 + len(values) // 8]
        axis.set_ticks(ticks, [f"{tick:.3g}" for tick in ticks])
        axis.set_ticks([], minor=True)
    axes.set(xlim=_edges(xs)[[0, -1]], ylim=_edges(ys)[[0, -1]])
    figure.legend(handles=legend, loc="outside lower center", ncols=3, frameon=False)
    return figure


def interval_figure(title: str, name: str, cost: str, rows: Sequence[Row], best: Row | None) -> Figure:
    """The region of a method that has one parameter."""
    figure, axes = new_axes(title, name, cost)
    axes.set_xscale("log")
    points = sorted({float(row[name]): row["cost"] or np.nan for row in [*rows, *([best] if best else [])]}.items())
    axes.plot(*zip(*points, strict=True), "o-", color=BLUE, label="certified")
    if failed := [x for x, y in points if np.isnan(y)]:
        on_the_top = {"transform": axes.get_xaxis_transform(), "clip_on": False}
        axes.plot(failed, [1] * len(failed), "x", color=ORANGE, label="no certificate found", **on_the_top)  # type: ignore[arg-type]
    if best:
        _mark_best(axes, float(best[name]), best["cost"], best["cost"])
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def _mark_best(axes: Axes, x: float, y: float, cost: float) -> list[Line2D]:
    return axes.plot(x, y, "*", color="white", markersize=15, markeredgecolor="black", label=f"best: {cost:.3g}")


def _edges(centres: np.ndarray) -> np.ndarray:
    between = np.sqrt(centres[1:] * centres[:-1])
    return np.array([centres[0] ** 2 / between[0], *between, centres[-1] ** 2 / between[-1]])


def scaling_figure(
    title: str, name: str, cost: str, rows: Sequence[Row], exponents: Mapping[str, float | None]
) -> Figure:
    figure, axes = new_axes(title, name.replace("kappa", "κ"), cost)
    axes.set_xscale("log")
    for (proof, exponent), colour, marker in zip(exponents.items(), (BLUE, ORANGE, GREEN), "os^", strict=False):
        found = [row for row in rows if row["proof"] == proof and row["cost"]]
        label = f"{proof}: " + ("too few certificates to fit" if exponent is None else f"slope {exponent:.2f}")
        axes.plot(
            [float(row[name]) for row in found], [row["cost"] for row in found], marker + "-", color=colour, label=label
        )
    axes.legend(frameon=False)
    return figure
