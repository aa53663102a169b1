"""The algorithms of AutoLyap that are neither built in nor among PEPit's examples."""

from lyapunov import Direction, Function, Given, Operator, Point, Step, method

STRONG = Function("smooth", "strongly-convex")
LIPSCHITZ_PLUS_STRONG = {"A": Operator("monotone", "lipschitz"), "B": Operator("strongly-monotone")}


@method(f=STRONG, h=STRONG, x=Point(), y=Direction(), tau=Step(), sigma=Step(), extra=Given(1))
def chambolle_pock(f, h, x, y, tau, sigma, extra):
    x_new = f.prox(x - tau * y, tau)
    return {"x": x_new, "y": h.conjugate_prox(y + sigma * (x_new + extra * (x_new - x)), sigma)}


@method(A=Operator("strongly-monotone", "lipschitz"), x=Point(), eta=Step())
def forward(A, x, eta):
    return {"x": x - eta * A(x)}


@method(A=Operator("strongly-monotone", "lipschitz"), x=Point(), trial=Step(), eta=Step())
def extragradient(A, x, trial, eta):
    return {"x": x - eta * A(x - trial * A(x))}


@method(**LIPSCHITZ_PLUS_STRONG, x=Point(), x_prev=Point(), eta=Step())
def forward_reflected_backward(A, B, x, x_prev, eta):
    return {"x": B.resolvent(x - 2 * eta * A(x) + eta * A(x_prev), eta), "x_prev": x}


@method(**LIPSCHITZ_PLUS_STRONG, x=Point(), eta=Step(), relax=Given(1))
def forward_backward_forward(A, B, x, eta, relax):
    y = B.resolvent(x - eta * A(x), eta)
    return {"x": x + relax * (y - x - eta * (A(y) - A(x)))}


@method(x=Point(), x_prev=Point(), eta=Step())
def fast_gradient(f, x, x_prev, eta, theta, theta_next):
    y = x + (theta - 1) / theta_next * (x - x_prev)
    return {"x": y - eta * f.grad(y), "x_prev": x}
