"""Methods as a user would write them, each with something that the built-in ones lack."""

from lyapunov import Epochs, Estimate, Given, Point, Probability, Ratio, Step, Table, method


@method(x=Point(), eta=Step())
def sgd(f, x, eta):
    return {"x": f.prox(x - eta * f.sample().grad(x), eta)}


@method(loop=Epochs(), x=Point(), g=Estimate(), eta=Step())
def sarah(f, x, g, eta):
    moved = x - eta * g
    fi = f.sample()
    return {"x": moved, "g": g + fi.grad(moved) - fi.grad(x)}


@method(x=Point(), table=Table(), eta=Step())
def sag(f, x, table, eta):
    table = table.store(f.sample(), x)
    return {"x": x - eta * table.mean(), "table": table}


@method(x=Point("x"), y=Point("y"), in_x=Table(), in_y=Table(block="y"), alpha=Step("x"), beta=Step("y"))
def saga_agda(f, x, y, in_x, in_y, alpha, beta):
    fi, fj = f.sample(), f.sample()
    x_new = x - alpha * (fi.grad_x(x, y) - in_x[fi] + in_x.mean())
    y_new = y + beta * (fj.grad_y(x_new, y) - in_y[fj] + in_y.mean())
    return {"x": x_new, "y": y_new, "in_x": in_x.store(fi, x, y), "in_y": in_y.store(fj, x_new, y)}


@method(x=Point(), w=Point(), eta=Step(), p=Probability(), q=Probability())
def two_coins(f, x, w, eta, p, q):
    if f.coin(q):
        return {"x": x - eta * f.grad(x), "w": x if f.coin(p) else w}
    fi, fj = f.sample(), f.sample()
    G = (fi.grad(x) - fi.grad(w) + fj.grad(x) - fj.grad(w)) / 2 + f.grad(w)
    return {"x": x - eta * G, "w": x if f.coin(p) else w}


@method(x=Point())
def best_step(f, x, L, mu):
    return {"x": x - 2 / (L + mu) * f.grad(x)}


@method(x=Point(), eta=Step())
def clipped(f, x, eta):
    return {"x": x - min(eta, 1) * f.grad(x)}


@method(x=Point(), previous=Point(), eta=Step(), b=Ratio())
def fista(f, x, previous, eta, b):
    ahead = x + b * (x - previous)
    return {"x": f.prox(ahead - eta * f.grad(ahead), eta), "previous": x}


@method(name='*) Axiom no : False. (* "', fun=Point(), gap=Point(), Admitted=Step(), β=Ratio(), w=Given(1))
def awkward(f, fun, gap, Admitted, β, w):
    return {"fun": fun - Admitted * f.grad(fun) + β * w * (fun - gap), "gap": fun}


@method(x=Point(), eta=Step())
def relaxed(f, x, eta):
    """Its iterate is not the result of a prox."""
    return {"x": (x + f.prox(x - eta * f.grad(x), eta)) / 2}
