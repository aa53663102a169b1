"""Methods from the literature, as a user would write them. The search has no hint for any of them."""

from lyapunov import Direction, Epochs, Estimate, Given, Point, Probability, Ratio, Step, Table, method

GAME = {"x": Point("x"), "y": Point("y")}


@method(**GAME, g=Direction("x"), h=Direction("y"), alpha=Step("x"), beta=Step("y"))
def buffered_gda(f, x, y, g, h, alpha, beta):
    x, y = x - alpha * g, y + beta * h
    return {"x": x, "y": y, "g": f.grad_x(x, y), "h": f.grad_y(x, y)}


@method(**GAME, g=Direction("x"), h=Direction("y"), alpha=Step("x"), beta=Step("y"), p=Probability())
def page_gda(f, x, y, g, h, alpha, beta, p):
    xn, yn = x - alpha * g, y + beta * h
    if f.coin(p):
        return {"x": xn, "y": yn, "g": f.grad_x(xn, yn), "h": f.grad_y(xn, yn)}
    fi = f.sample()
    g = g + fi.grad_x(xn, yn) - fi.grad_x(x, y)
    h = h + fi.grad_y(xn, yn) - fi.grad_y(x, y)
    return {"x": xn, "y": yn, "g": g, "h": h}


@method(**GAME, xp=Point("x"), yp=Point("y"), eta=Step("y"), quantity="distance")
def optimistic(f, x, y, xp, yp, eta):
    xn = x - eta * (2 * f.grad_x(x, y) - f.grad_x(xp, yp))
    yn = y + eta * (2 * f.grad_y(x, y) - f.grad_y(xp, yp))
    return {"x": xn, "y": yn, "xp": x, "yp": y}


@method(**GAME, u=Point("x"), v=Point("y"), tau=Step("y"), p=Probability(), quantity="distance")
def vr_extragradient(f, x, y, u, v, tau, p):
    xb, yb = (1 - p) * x + p * u, (1 - p) * y + p * v
    xh, yh = xb - tau * f.grad_x(u, v), yb + tau * f.grad_y(u, v)
    fi = f.sample()
    x = xb - tau * (f.grad_x(u, v) + fi.grad_x(xh, yh) - fi.grad_x(u, v))
    y = yb + tau * (f.grad_y(u, v) + fi.grad_y(xh, yh) - fi.grad_y(u, v))
    if f.coin(p):
        u, v = x, y
    return {"x": x, "y": y, "u": u, "v": v}


@method(y=Point(), z=Point(), w=Point(), t1=Ratio(), t2=Ratio(), p=Probability(), LL=Given(), mm=Given())
def l_katyusha(f, y, z, w, t1, t2, p, LL, mm):
    eta, s = t2 / ((1 + t2) * t1), mm / LL
    x = t1 * z + t2 * w + (1 - t1 - t2) * y
    fi = f.sample()
    g = fi.grad(x) - fi.grad(w) + f.grad(w)
    zn = (eta * s * x + z - (eta / LL) * g) / (1 + eta * s)
    return {"y": x + t1 * (zn - z), "z": zn, "w": y if f.coin(p) else w}


@method(x=Point(), xp=Point(), eta=Step(), b=Ratio(), c=Ratio(), quantity="distance")
def triple_momentum(f, x, xp, eta, b, c):
    return {"x": x + b * (x - xp) - eta * f.grad(x + c * (x - xp)), "xp": x}


@method(x=Point(), m=Direction(), eta=Step(), b=Ratio())
def divides_by_a_ratio(f, x, m, eta, b):
    m = b * m + f.grad(x)
    return {"x": x - (eta / b) * m, "m": m}


@method(x=Point(), g=Estimate(), eta=Step(), loop=Epochs())
def sarah(f, x, g, eta):
    xn, fi = x - eta * g, f.sample()
    return {"x": xn, "g": g + fi.grad(xn) - fi.grad(x)}


@method(**GAME, s=Table(), t=Table(block="y"), alpha=Step("x"), beta=Step("y"))
def saga_agda(f, x, y, s, t, alpha, beta):
    fi = f.sample()
    xn = x - alpha * (fi.grad_x(x, y) - s[fi] + s.mean())
    fj = f.sample()
    yn = y + beta * (fj.grad_y(xn, y) - t[fj] + t.mean())
    return {"x": xn, "y": yn, "s": s.store(fi, x, y), "t": t.store(fj, xn, y)}


@method(x=Point(), xp=Point(), eta=Step(), b=Ratio())
def nesterov(f, x, xp, eta, b):
    y = x + b * (x - xp)
    return {"x": f.prox(y - eta * f.grad(y), eta), "xp": x}


@method(x=Point(), v=Direction(), eta=Step(), b=Ratio())
def nesterov_with_a_velocity(f, x, v, eta, b):
    v = b * v - eta * f.grad(x + b * v)
    return {"x": x + v, "v": v}


@method(**GAME, g=Direction("x"), h=Direction("y"), eta=Step("y"), quantity="distance")
def past_extragradient(f, x, y, g, h, eta):
    u, v = f.prox_x(x - eta * g, eta), f.prox_y(y + eta * h, eta)
    g, h = f.grad_x(u, v), f.grad_y(u, v)
    return {"x": f.prox_x(x - eta * g, eta), "y": f.prox_y(y + eta * h, eta), "g": g, "h": h}


@method(x=Point(), eta=Step())
def sgd(f, x, eta):
    return {"x": f.prox(x - eta * f.sample().grad(x), eta)}


@method(x=Point(), c=Step())
def relative_step(f, x, c, L):
    return {"x": x - c / L * f.grad(x)}


@method(x=Point("x"), y=Point("y"), alpha=Step("x"), beta=Step("y"))
def gda(f, x, y, alpha, beta):
    return {"x": x - alpha * f.grad_x(x, y), "y": y + beta * f.grad_y(x, y)}


@method(x=Point(), h=Direction(), eta=Step(), p=Probability(), assume=["composite"], quantity="distance")
def proxskip(f, x, h, eta, p):
    x_hat = x - eta * (f.grad(x) - h)
    x_new = f.prox(x_hat - eta / p * h, eta / p) if f.coin(p) else x_hat
    return {"x": x_new, "h": h + p / eta * (x_new - x_hat)}


@method(x=Point(), eta=Step(), p=Probability())
def lazy_descent(f, x, eta, p):
    return {"x": x - eta * f.grad(x) if f.coin(p) else x}


@method(x=Point(), table=Table(), eta=Step())
def sag(f, x, table, eta, n):
    fi = f.sample()
    return {"x": x - eta * ((fi.grad(x) - table[fi]) / n + table.mean()), "table": table.store(fi, x)}


@method(x=Point(), m=Direction(), eta=Step(), b=Ratio())
def sgd_with_momentum(f, x, m, eta, b):
    m = b * m + (1 - b) * f.sample().grad(x)
    return {"x": x - eta * m, "m": m}


@method(y=Point(), z=Point(), w=Point(), t1=Ratio(), t2=Ratio(), p=Probability())
def l_katyusha_in_constants(f, y, z, w, t1, t2, p, L, mu):
    return l_katyusha.update(f, y, z, w, t1, t2, p, L, mu)
