"""Methods with named parts, or with steps that depend on k, as a user would write them."""

from lyapunov import Direction, Function, Given, LinearMap, Operator, Point, Step, method


@method(A=Operator("monotone", "lipschitz"), B=Operator("strongly-monotone"), z=Point(), eta=Step(), relax=Given(1))
def operator_splitting(A, B, z, eta, relax):
    x = A.resolvent(z, eta)
    y = B.resolvent(2 * x - z, eta)
    return {"z": z + relax * (y - x)}


@method(
    A=Function("smooth", "convex"),
    B=Function("convex"),
    C=Function("smooth", "strongly-convex"),
    z=Point(),
    eta=Step(),
    relax=Given(1),
)
def davis_yin(A, B, C, z, eta, relax):
    x = A.prox(z, eta)
    y = B.prox(2 * x - z - eta * C.grad(x), eta)
    return {"z": z + relax * (y - x)}


@method(A=Operator("strongly-monotone", "lipschitz"), B=Operator("monotone"), x=Point(), eta=Step())
def forward_backward(A, B, x, eta):
    return {"x": B.resolvent(x - eta * A(x), eta)}


@method(A=Operator("monotone", "lipschitz"), B=Operator("strongly-monotone"), x=Point(), x_prev=Point(), eta=Step())
def reflected(A, B, x, x_prev, eta):
    return {"x": B.resolvent(x - 2 * eta * A(x) + eta * A(x_prev), eta), "x_prev": x}


@method(
    f=Function("smooth", "strongly-convex"),
    h=Function("smooth", "strongly-convex"),
    x=Point(),
    y=Direction(),
    tau=Step(),
    sigma=Step(),
    extra=Given(1),
)
def primal_dual(f, h, x, y, tau, sigma, extra):
    x_new = f.prox(x - tau * y, tau)
    return {"x": x_new, "y": h.conjugate_prox(y + sigma * (x_new + extra * (x_new - x)), sigma)}


@method(
    f=Function("strongly-convex"),
    h=Function("smooth", "convex", of="M"),
    M=LinearMap(),
    x=Point(),
    y=Direction(),
    tau=Step(),
    sigma=Step(),
)
def chambolle_pock(f, h, M, x, y, tau, sigma):
    x_new = f.prox(x - tau * M.T(y), tau)
    return {"x": x_new, "y": h.conjugate_prox(y + sigma * M(2 * x_new - x), sigma)}


@method(f=Function("smooth", "strongly-convex"), h=Function("convex"), z=Point(), u=Direction(), penalty=Step())
def admm(f, h, z, u, penalty):
    x = f.prox(z - u, 1 / penalty)
    z = h.prox(x + u, 1 / penalty)
    return {"z": z, "u": u + x - z}


@method(f=Function("convex", "lipschitz"), x=Point(), eta=Step())
def subgradient(f, x, eta):
    return {"x": x - eta * f.grad(x)}


@method(x=Point(), y=Point(), eta=Step())
def nesterov_theta(f, x, y, eta, theta, theta_next):
    x_new = f.prox(y - eta * f.grad(y), eta)
    return {"x": x_new, "y": x_new + (theta - 1) / theta_next * (x_new - x)}


@method(x=Point(), y=Point(), eta=Step())
def ogm(f, x, y, eta, theta, theta_next):
    x_new = y - eta * f.grad(y)
    return {"x": x_new, "y": x_new + ((theta - 1) * (x_new - x) + theta * (x_new - y)) / theta_next}


@method(x=Point(), x_prev=Point(), eta=Step())
def nesterov_from_the_past(f, x, x_prev, eta, k):
    y = x + (k - 1) / (k + 2) * (x - x_prev)
    return {"x": f.prox(y - eta * f.grad(y), eta), "x_prev": x}


@method(x=Point(), y=Point(), eta=Step())
def too_much_momentum(f, x, y, eta, k):
    x_new = y - eta * f.grad(y)
    return {"x": x_new, "y": x_new + k / (k + 2) * (x_new - x)}


@method(G=Operator("monotone", "lipschitz"), x=Point(), anchor=Point(), alpha=Step(), quantity="gradient")
def eag(G, x, anchor, alpha, k):
    z = x + (anchor - x) / (k + 2)
    return {"x": z - alpha * G(z - alpha * G(x))}


@method(G=Operator("monotone", "lipschitz"), x=Point(), anchor=Point(), alpha=Step(), quantity="gradient")
def feg(G, x, anchor, alpha, k):
    z = x + (anchor - x) / (k + 1)
    return {"x": z - alpha * G(z - k / (k + 1) * alpha * G(x))}


@method(x=Point(), x_prev=Point(), eta=Step())
def slowing_heavy_ball(f, x, x_prev, eta, k):
    return {"x": x - eta / (k + 2) * f.grad(x) + k / (k + 2) * (x - x_prev), "x_prev": x}
