"""Methods and parameters that the tests of a step share."""

from fractions import Fraction as F

from lyapunov import (
    Direction,
    Epochs,
    Estimate,
    Point,
    Snapshot,
    Step,
    Table,
    method,
)
from lyapunov.kernel.trace import Trace
from lyapunov.language.oracle import STATE, TABLE, H, Shape
from lyapunov.language.oracle import F as F_OPERATOR
from lyapunov.language.step import Operation
from lyapunov.methods.registry import built_in

ETA, BETA, P, RIDGE = F(1, 3), F(1, 5), F(1, 7), F(1, 11)
VALUES = {"eta": ETA, "alpha": ETA, "beta": BETA, "p": P, "ridge": RIDGE, "momentum": P, "n": 13}
plain = method(x=Point(), eta=Step())


def same(first, second):
    return not (first - second).terms


def trace_of(name, composite=False, **values):
    return Trace(built_in(name) if isinstance(name, str) else name, VALUES | values, operators=operators(composite))


@method(x=Point("x"), y=Point("y"), u=Table(), v=Table(block="y"), alpha=Step("x"), beta=Step("y"))
def saga_agda(f, x, y, u, v, alpha, beta):
    fi, fj = f.sample(), f.sample()
    x_new = x - alpha * (fi.grad_x(x, y) - u[fi] + u.mean())
    y_new = y + beta * (fj.grad_y(x_new, y) - v[fj] + v.mean())
    return {"x": x_new, "y": y_new, "u": u.store(fi, x, y), "v": v.store(fj, x_new, y)}


@method(loop=Epochs(), x=Point(), old=Point(), w=Snapshot("old"), m=Direction(), g=Estimate(), eta=Step())
def everything(f, x, old, w, m, g, eta):
    ahead = x + 2 * (x - old)
    return {"x": x - eta * (f.grad(ahead) + m), "old": x, "m": g, "g": g + f.sample().grad(w)}


def operators(composite=True):
    return (F_OPERATOR, H) if composite else (F_OPERATOR,)


def operation(kind, *details, **named):
    """One of the operations that every interpreter knows, by a short name."""
    return Operation(*KINDS[kind], *details, **named)


KINDS = {
    "state": (Shape.FORWARD, STATE),
    "gradient": (Shape.FORWARD, F_OPERATOR),
    "sampled": (Shape.DRAWN, F_OPERATOR),
    "entry": (Shape.DRAWN, TABLE),
    "mean": (Shape.FORWARD, TABLE),
    "prox": (Shape.BACKWARD, H),
}
