"""Variance-reduced alternating gradient descent ascent (Yang, Kiyavash and He, arXiv 2002.09621)."""

from typing import Any

from ...kernel.method import Epochs, Point, Snapshot, Step, method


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
def vr_agda(f: Any, x: Any, y: Any, x_snap: Any, y_snap: Any, alpha: Any, beta: Any) -> dict[str, Any]:
    fi = f.sample()
    G = fi.grad_x(x, y) - fi.grad_x(x_snap, y_snap) + f.grad_x(x_snap, y_snap)
    x = x - alpha * G
    fj = f.sample()
    H = fj.grad_y(x, y) - fj.grad_y(x_snap, y_snap) + f.grad_y(x_snap, y_snap)
    y = y + beta * H
    return {"x": x, "y": y}
