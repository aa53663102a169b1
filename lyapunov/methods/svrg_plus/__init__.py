"""SVRG++ (Allen-Zhu and Yuan, arXiv 1506.01972)."""

from typing import Any

from ...kernel.method import GrowingEpochs, Point, Snapshot, Step, method


@method(name="svrg++", loop=GrowingEpochs(), x=Point(), x_snap=Snapshot("x"), eta=Step())
def svrg_plus(f: Any, x: Any, x_snap: Any, eta: Any) -> dict[str, Any]:
    fi = f.sample()
    G = fi.grad(x) - fi.grad(x_snap) + f.grad(x_snap)
    return {"x": x - eta * G}
