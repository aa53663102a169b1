"""The built-in methods. They use nothing that a user's method cannot."""

from fractions import Fraction

from ..language.declarations import (
    Each,
    Estimate,
    Function,
    Given,
    Operator,
    Point,
    Probability,
    Ratio,
    Smoothing,
    Snapshot,
    Step,
    Table,
)
from ..language.loops import AveragedEpochs, Epochs, GrowingEpochs
from ..language.method import method
from ..language.numbers import Number
from ..language.oracle import Linear as Vec
from ..language.oracle import Named, Oracle, Stored

Changed = dict[str, object]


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
def vr_agda(f: Oracle[Vec], x: Vec, y: Vec, x_snap: Vec, y_snap: Vec, alpha: Number, beta: Number) -> Changed:
    """Yang, Kiyavash and He, arXiv 2002.09621."""
    fi = f.sample()
    G = fi.grad_x(x, y) - fi.grad_x(x_snap, y_snap) + f.grad_x(x_snap, y_snap)
    x = f.prox_x(x - alpha * G, alpha)
    fj = f.sample()
    H = fj.grad_y(x, y) - fj.grad_y(x_snap, y_snap) + f.grad_y(x_snap, y_snap)
    y = f.prox_y(y + beta * H, beta)
    return {"x": x, "y": y}


@method(name="svrg++", loop=GrowingEpochs(), x=Point(), x_snap=Snapshot("x"), eta=Step())
def svrg_plus(f: Oracle[Vec], x: Vec, x_snap: Vec, eta: Number) -> Changed:
    """Allen-Zhu and Yuan, arXiv 1506.01972."""
    fi = f.sample()
    G = fi.grad(x) - fi.grad(x_snap) + f.grad(x_snap)
    return {"x": f.prox(x - eta * G, eta)}


@method(x=Point("x"), y=Point("y"), alpha=Step("x"), beta=Step("y"))
def agda(f: Oracle[Vec], x: Vec, y: Vec, alpha: Number, beta: Number) -> Changed:
    x = f.prox_x(x - alpha * f.grad_x(x, y), alpha)
    y = f.prox_y(y + beta * f.grad_y(x, y), beta)
    return {"x": x, "y": y}


@method(name="stochastic-agda", assume=["variance"], x=Point("x"), y=Point("y"), alpha=Step("x"), beta=Step("y"))
def stochastic_agda(f: Oracle[Vec], x: Vec, y: Vec, alpha: Number, beta: Number) -> Changed:
    x = f.prox_x(x - alpha * f.sample().grad_x(x, y), alpha)
    y = f.prox_y(y + beta * f.sample().grad_y(x, y), beta)
    return {"x": x, "y": y}


@method(
    name="page-gda",
    x=Point("x"),
    y=Point("y"),
    g=Estimate("x"),
    h=Estimate("y"),
    alpha=Step("x"),
    beta=Step("y"),
    p=Probability(),
)
def page_gda(f: Oracle[Vec], x: Vec, y: Vec, g: Vec, h: Vec, alpha: Number, beta: Number, p: Number) -> Changed:
    x_new, y_new = f.prox_x(x - alpha * g, alpha), f.prox_y(y + beta * h, beta)
    if f.coin(p):
        return {"x": x_new, "y": y_new, "g": f.grad_x(x_new, y_new), "h": f.grad_y(x_new, y_new)}
    fi = f.sample()
    g = g + fi.grad_x(x_new, y_new) - fi.grad_x(x, y)
    h = h + fi.grad_y(x_new, y_new) - fi.grad_y(x, y)
    return {"x": x_new, "y": y_new, "g": g, "h": h}


@method(
    name="smoothed-page-gda",
    x=Point("x"),
    y=Point("y"),
    z=Point("x"),
    g=Estimate("x"),
    h=Estimate("y"),
    alpha=Step("x"),
    beta=Step("y"),
    eta=Step("x"),
    tau=Smoothing(),
    p=Probability(),
)
def smoothed_page_gda(
    f: Oracle[Vec],
    x: Vec,
    y: Vec,
    z: Vec,
    g: Vec,
    h: Vec,
    alpha: Number,
    beta: Number,
    eta: Number,
    tau: Number,
    p: Number,
) -> Changed:
    """PAGE-GDA on f + ‖x − z‖²/(2τ), while z descends on the Moreau envelope. After PVR-SGDA, arXiv 2501.05677."""
    pull = (x - z) * (Fraction(1) / tau)
    x_new, y_new = x - alpha * (g + pull), y + beta * h
    if f.coin(p):
        g, h = f.grad_x(x_new, y_new), f.grad_y(x_new, y_new)
    else:
        fi = f.sample()
        g, h = g + fi.grad_x(x_new, y_new) - fi.grad_x(x, y), h + fi.grad_y(x_new, y_new) - fi.grad_y(x, y)
    return {"x": x_new, "y": y_new, "z": z + eta * pull, "g": g, "h": h}


@method(assume=["strongly-convex-strongly-concave"], quantity="distance", x=Point("x"), y=Point("y"), eta=Step("y"))
def extragradient(f: Oracle[Vec], x: Vec, y: Vec, eta: Number) -> Changed:
    u, v = f.prox_x(x - eta * f.grad_x(x, y), eta), f.prox_y(y + eta * f.grad_y(x, y), eta)
    return {"x": f.prox_x(x - eta * f.grad_x(u, v), eta), "y": f.prox_y(y + eta * f.grad_y(u, v), eta)}


svrg, svrg_averaged = (
    method(name=name, loop=loop, x=Point(), x_snap=Snapshot("x"), eta=Step())(svrg_plus.update)
    for name, loop in (("svrg", Epochs()), ("svrg-averaged", AveragedEpochs()))
)


@method(name="l-svrg", x=Point(), w=Point(), eta=Step(), p=Probability())
def l_svrg(f: Oracle[Vec], x: Vec, w: Vec, eta: Number, p: Number) -> Changed:
    fi = f.sample()
    G = fi.grad(x) - fi.grad(w) + f.grad(w)
    return {"x": f.prox(x - eta * G, eta), "w": x if f.coin(p) else w}


@method(x=Point(), table=Table(shift="ridge"), eta=Step(), ridge=Given())
def saga(f: Oracle[Vec], x: Vec, table: Stored[Vec], eta: Number, ridge: Number) -> Changed:
    """The table leaves out the ridge term, so that a linear model stores one number for each row."""
    fi = f.sample()
    G = fi.grad(x) - table[fi] + table.mean()
    return {"x": f.prox(x - eta * G, eta), "table": table.store(fi, x)}


@method(name="point-saga", x=Point(), table=Table(), eta=Step(), quantity="distance")
def point_saga(f: Oracle[Vec], x: Vec, table: Stored[Vec], eta: Number) -> Changed:
    fi = f.sample()
    x = fi.resolvent(x + eta * (table[fi] - table.mean()), eta)
    return {"x": x, "table": table.store(fi, x)}


@method(x=Point(), g=Estimate(), eta=Step(), p=Probability())
def page(f: Oracle[Vec], x: Vec, g: Vec, eta: Number, p: Number) -> Changed:
    x_new = f.prox(x - eta * g, eta)
    if f.coin(p):
        return {"x": x_new, "g": f.grad(x_new)}
    fi = f.sample()
    return {"x": x_new, "g": g + fi.grad(x_new) - fi.grad(x)}


@method(x=Point(), eta=Step())
def gd(f: Oracle[Vec], x: Vec, eta: Number) -> Changed:
    return {"x": f.prox(x - eta * f.grad(x), eta)}


@method(x=Point(), eta=Step())
def sgd(f: Oracle[Vec], x: Vec, eta: Number) -> Changed:
    return {"x": f.prox(x - eta * f.sample().grad(x), eta)}


@method(name="heavy-ball", x=Point(), x_prev=Point(), eta=Step(), momentum=Ratio())
def heavy_ball(f: Oracle[Vec], x: Vec, x_prev: Vec, eta: Number, momentum: Number) -> Changed:
    return {"x": f.prox(x - eta * f.grad(x) + momentum * (x - x_prev), eta), "x_prev": x}


@method(name="proximal-point", x=Point(), eta=Step())
def proximal_point(f: Oracle[Vec], x: Vec, eta: Number) -> Changed:
    return {"x": f.resolvent(x, eta)}


@method(x=Point(), y=Point(), eta=Step())
def nesterov(f: Oracle[Vec], x: Vec, y: Vec, eta: Number, k: Fraction) -> Changed:
    """With an h it is FISTA."""
    x_new = f.prox(y - eta * f.grad(y), eta)
    return {"x": x_new, "y": x_new + k / (k + 3) * (x_new - x)}


@method(T=Operator("nonexpansive"), x=Point(), anchor=Point(), quantity="residual")
def halpern(T: Named, x: Vec, anchor: Vec, k: Fraction) -> Changed:
    return {"x": (anchor + (k + 1) * T(x)) / (k + 2)}


@method(A=Function("strongly-convex"), x=Point(), eta=Step())
def resolvent(A: Named, x: Vec, eta: Number) -> Changed:
    """The proximal point method where there is no smoothness."""
    return {"x": A.prox(x, eta)}


@method(
    name="douglas-rachford",
    A=Function("smooth", "strongly-convex"),
    B=Function("convex"),
    z=Point(),
    eta=Step(),
    relax=Given(1),
)
def douglas_rachford(A: Named, B: Named, z: Vec, eta: Number, relax: Number) -> Changed:
    x = A.prox(z, eta)
    y = B.prox(2 * x - z, eta)
    return {"z": z + relax * (y - x)}


@method(x=Point(), h=Each("gradient"), eta=Step(), a=Probability(), quantity="distance", cost="communication")
def diana(f: Oracle[Vec], x: Vec, h: Vec, eta: Number, a: Number) -> Changed:
    message = f.compress(f.grads(x) - h)
    return {"x": f.prox(x - eta * f.mean(h + message), eta), "h": h + a * message}


@method(x=Point(), h=Each("gradient"), eta=Step(), cost="communication")
def ef21(f: Oracle[Vec], x: Vec, h: Vec, eta: Number) -> Changed:
    x = f.prox(x - eta * f.mean(h), eta)
    return {"x": x, "h": h + f.contract(f.grads(x) - h)}


@method(x=Point(), g=Estimate(), eta=Step(), p=Probability(), cost="communication")
def marina(f: Oracle[Vec], x: Vec, g: Vec, eta: Number, p: Number) -> Changed:
    x_new = f.prox(x - eta * g, eta)
    if f.coin(p):
        return {"x": x_new, "g": f.grad(x_new)}
    return {"x": x_new, "g": g + f.mean(f.compress(f.grads(x_new) - f.grads(x)))}


@method(
    x=Each("point"),
    h=Each("gradient", mean_zero=True),
    eta=Step(),
    p=Probability(),
    quantity="distance",
    cost="communication",
)
def scaffnew(f: Oracle[Vec], x: Vec, h: Vec, eta: Number, p: Number) -> Changed:
    y = x - eta * (f.grads(x) - h)
    if f.coin(p):
        return {"x": f.mean(y), "h": h + (f.mean(y) - y) * (Fraction(1) * p / eta)}
    return {"x": y}
