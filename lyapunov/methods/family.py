"""The methods whose proofs are all searched for. They use nothing that a user's method cannot."""

from typing import Any

from ..kernel.method import Epochs, Given, Point, Probability, Ratio, Snapshot, Step, Table, method
from .svrg_plus import svrg_plus

Changed = dict[str, Any]


@method(x=Point("x"), y=Point("y"), alpha=Step("x"), beta=Step("y"))
def agda(f: Any, x: Any, y: Any, alpha: Any, beta: Any) -> Changed:
    x = x - alpha * f.grad_x(x, y)
    y = y + beta * f.grad_y(x, y)
    return {"x": x, "y": y}


@method(name="stochastic-agda", assume=["variance"], x=Point("x"), y=Point("y"), alpha=Step("x"), beta=Step("y"))
def stochastic_agda(f: Any, x: Any, y: Any, alpha: Any, beta: Any) -> Changed:
    x = x - alpha * f.sample().grad_x(x, y)
    y = y + beta * f.sample().grad_y(x, y)
    return {"x": x, "y": y}


svrg = method(name="svrg", loop=Epochs(), x=Point(), x_snap=Snapshot("x"), eta=Step())(svrg_plus.update)


@method(name="l-svrg", x=Point(), w=Point(), eta=Step(), p=Probability())
def l_svrg(f: Any, x: Any, w: Any, eta: Any, p: Any) -> Changed:
    fi = f.sample()
    G = fi.grad(x) - fi.grad(w) + f.grad(w)
    return {"x": x - eta * G, "w": x if f.coin(p) else w}


@method(x=Point(), table=Table(shift="ridge"), eta=Step(), ridge=Given())
def saga(f: Any, x: Any, table: Any, eta: Any, ridge: Any) -> Changed:
    """The table leaves out the ridge term, so that a linear model stores one number for each row."""
    fi = f.sample()
    G = fi.grad(x) - table[fi] + table.mean()
    return {"x": x - eta * G, "table": table.store(fi, x)}


@method(x=Point(), eta=Step())
def gd(f: Any, x: Any, eta: Any) -> Changed:
    return {"x": x - eta * f.grad(x)}


@method(name="heavy-ball", x=Point(), x_prev=Point(), eta=Step(), momentum=Ratio())
def heavy_ball(f: Any, x: Any, x_prev: Any, eta: Any, momentum: Any) -> Changed:
    return {"x": x - eta * f.grad(x) + momentum * (x - x_prev), "x_prev": x}
