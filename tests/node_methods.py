"""Methods on nodes that are not built in, written as a user would."""

from lyapunov import Direction, Each, Estimate, Given, Point, Probability, Step, method


@method(x=Point(), h=Each("gradient"), eta=Step(), b=Given(1), quantity="distance")
def masked_saga(f, x, h, eta, b, n):
    d = f.mask(b / n)(f.grads(x) - h)
    return {"x": x - eta * (h + d * (n / b)).mean(), "h": h + d}


@method(x=Point(), h=Each("gradient"), eta=Step(), b=Given(1), quantity="distance")
def masked_point_saga(f, x, h, eta, b, n):
    z = x + eta * (h - h.mean())
    d = f.mask(b / n)((z - f.proxes(z, eta)) / eta - h)
    return {"x": x - eta * (h + d * (n / b)).mean(), "h": h + d}


@method(x=Point(), h=Each("gradient"), eta=Step(), a=Probability(), q=Given("1/2"), quantity="distance")
def partial_diana(f, x, h, eta, a, q):
    sent = f.compress(f.grads(x) - h)
    m = f.mask(q, "coins")(sent)
    return {"x": x - eta * (h + m / q).mean(), "h": h + a * m}


@method(x=Point(), h=Estimate(), eta=Step(), q=Given("1/10"), quantity="distance")
def sega(f, x, h, eta, q):
    d = f.mask(q, "coordinates")(f.grad(x) - h)
    return {"x": x - eta * (h + d / q), "h": h + d}


@method(x=Point(), eta=Step(), q=Given("1/10"))
def coordinate_descent(f, x, eta, q):
    return {"x": x - eta * f.mask(q, "coordinates")(f.grad(x))}


@method(x=Point(), h=Each("zero", mean_zero=True), eta=Step(), quantity="distance")
def scaffold(f, x, h, eta):
    y = x
    for _ in range(4):
        y = y - eta * (f.grads(y) - h)
    return {"x": y.mean(), "h": h + (y.mean() - y) / (4 * eta)}


@method(x=Each("point"), t=Each("zero", mean_zero=True), eta=Step(), quantity="distance")
def tracking(f, x, t, eta):
    s = t + f.grads(x)
    return {"x": f.mix(x) - eta * s, "t": f.mix(s) - f.grads(x)}


@method(x=Each("point"), eta=Step(), p=Probability(), assume=["noise-at-optimum"], quantity="distance")
def local_sgd(f, x, eta, p):
    y = x - eta * f.noisy(f.grads(x))
    return {"x": y.mean() if f.coin(p) else y}


@method(x=Point(), h=Direction(), eta=Step())
def error_feedback(f, x, h, eta):
    x = x - eta * h
    return {"x": x, "h": h + f.contract(f.grad(x) - h)}
