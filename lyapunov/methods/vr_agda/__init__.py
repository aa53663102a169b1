"""Variance-reduced alternating gradient descent ascent (Yang, Kiyavash and He, arXiv 2002.09621)."""

from ...language.declarations import Point, Snapshot, Step
from ...language.loops import Epochs
from ...language.method import method
from ...language.numbers import Number
from ...language.oracle import Linear as Vec
from ...language.oracle import Oracle


@method(
    name="vr-agda",
    loop=Epochs(restart=True),
    x=Point("x"),
    y=Point("y"),
    x_snap=Snapshot("x"),
    y_snap=Snapshot("y"),
    alpha=Step("x"),
    beta=Step("y"),
)
def vr_agda(f: Oracle[Vec], x: Vec, y: Vec, x_snap: Vec, y_snap: Vec, alpha: Number, beta: Number) -> dict[str, Vec]:
    fi = f.sample()
    G = fi.grad_x(x, y) - fi.grad_x(x_snap, y_snap) + f.grad_x(x_snap, y_snap)
    x = f.prox_x(x - alpha * G, alpha)
    fj = f.sample()
    H = fj.grad_y(x, y) - fj.grad_y(x_snap, y_snap) + f.grad_y(x_snap, y_snap)
    y = f.prox_y(y + beta * H, beta)
    return {"x": x, "y": y}
