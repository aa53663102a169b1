"""SVRG++ (Allen-Zhu and Yuan, arXiv 1506.01972)."""

from ...language.declarations import Point, Snapshot, Step
from ...language.loops import GrowingEpochs
from ...language.method import method
from ...language.numbers import Number
from ...language.oracle import Linear as Vec
from ...language.oracle import Oracle


@method(name="svrg++", loop=GrowingEpochs(), x=Point(), x_snap=Snapshot("x"), eta=Step())
def svrg_plus(f: Oracle[Vec], x: Vec, x_snap: Vec, eta: Number) -> dict[str, Vec]:
    fi = f.sample()
    G = fi.grad(x) - fi.grad(x_snap) + f.grad(x_snap)
    return {"x": f.prox(x - eta * G, eta)}
