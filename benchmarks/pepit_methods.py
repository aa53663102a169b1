"""The methods of PEPit's examples that are not built in."""

from lyapunov import Direction, Function, Given, LinearMap, Operator, Point, Step, method


def squared(v):
    return v @ v


@method(x=Point(), y=Point(), eta=Step())
def fista(f, x, y, eta, theta, theta_next):
    x_new = f.prox(y - eta * f.grad(y), eta)
    return {"x": x_new, "y": x_new + (theta - 1) / theta_next * (x_new - x)}


@method(
    x=Point(),
    y=Point(),
    eta=Step(),
    momentum=Given(),
    measures={"energy": lambda f, x, mu: f.gap(x) + mu / 2 * squared(x - f.optimum)},
)
def constant_momentum(f, x, y, eta, momentum):
    x_new = y - eta * f.grad(y)
    return {"x": x_new, "y": x_new + momentum * (x_new - x)}


@method(y=Point(), x=Point(), momentum=Given(), correction=Given())
def optimized_gradient(f, y, x, momentum, correction, L):
    x_new = y - f.grad(y) / L
    return {"y": x_new + momentum * (x_new - x) + correction * (x_new - y), "x": x_new}


@method(z=Point(), x=Point(), beta=Given(), delta=Given())
def item(f, z, x, beta, delta, L, mu):
    y = z + beta * (x - z)
    return {"z": z + delta / L * (mu * (y - z) - f.grad(y)), "x": y - f.grad(y) / L}


@method(x=Point(), x_prev=Point(), eta=Step(), momentum=Given(), ahead=Given())
def robust_momentum(f, x, x_prev, eta, momentum, ahead):
    return {"x": x + momentum * (x - x_prev) - eta * f.grad(x + ahead * (x - x_prev)), "x_prev": x}


@method(output=Point(), x=Point(), x_prev=Point(), rho=Given())
def triple_momentum(f, output, x, x_prev, rho, L):
    move = rho**2 / (2 - rho) * (x - x_prev)
    x_new = x + move - (1 + rho) / L * f.grad(x + move / (1 + rho))
    return {"output": x_new + rho**2 / (1 - rho**2) * (x_new - x), "x": x_new, "x_prev": x}


@method(f=Function("convex", "lipschitz"), x=Point(), eta=Step())
def subgradient(f, x, eta):
    return {"x": x - eta * f.grad(x)}


@method(g=Function("smooth", "strongly-convex", of="M"), M=LinearMap(), x=Point(), eta=Step())
def composed_descent(g, M, x, eta):
    return {"x": x - eta * M.T(g.grad(M(x)))}


@method(
    A=Function("convex"),
    x=Point(),
    v=Point(),
    eta=Step(),
    share=Given(),
    weight=Given(),
    measures={"energy": lambda f, x, weight: f.gap(x) + weight / 2 * squared(x - f.optimum)},
)
def guler(A, x, v, eta, share, weight):
    y = x + share * (v - x)
    x_new = A.prox(y, eta)
    return {"x": x_new, "v": v + (x_new - y) / share}


SHADOW = {"shadow": lambda f, A, z, eta: squared(A.prox(z, eta) - f.optimum)}


@method(
    A=Function("smooth", "convex"),
    B=Function("convex"),
    y=Point(),
    z=Point(),
    eta=Step(),
    relax=Given(1),
    measures=SHADOW,
)
def douglas_rachford(A, B, y, z, eta, relax):
    x = A.prox(z, eta)
    y = B.prox(2 * x - z, eta)
    return {"y": y, "z": z + relax * (y - x)}


SMOOTH_PLUS_CONVEX = {"A": Function("smooth", "strongly-convex"), "B": Function("convex")}
FROM_REST = {"from_rest": lambda f, z: squared(z - f.rest("z"))}


@method(**SMOOTH_PLUS_CONVEX, y=Point(), z=Point(), w=Point(), eta=Step(), measures=FROM_REST)
def fast_douglas_rachford(A, B, y, z, w, eta, k, L):
    x = A.prox(z, eta)
    y = B.prox(2 * x - z, eta)
    w_new = z + (1 - eta * L) / (1 + eta * L) * (y - x)
    return {"y": y, "z": w_new + max(k - 1, 0) / (k + 2) * (w_new - w), "w": w_new}


@method(
    A=Operator("monotone"),
    B=Operator("monotone"),
    C=Function("smooth", "convex"),
    z=Point(),
    eta=Step(),
    relax=Given(1),
)
def davis_yin(A, B, C, z, eta, relax):
    x = A.resolvent(z, eta)
    y = B.resolvent(2 * x - z - eta * C.grad(x), eta)
    return {"z": z + relax * (y - x)}


@method(T=Operator("nonexpansive"), x=Point(), share=Given(), quantity="residual")
def krasnoselskii_mann(T, x, share):
    return {"x": x + share * (T(x) - x)}


@method(T=Operator("contractive"), x=Point(), anchor=Point(), pull=Given(), quantity="residual")
def contractive_halpern(T, x, anchor, pull):
    return {"x": pull * anchor + (1 - pull) * T(x)}


LAST_MOVE = {"last_move": lambda f, x, before: squared(x - before)}


@method(A=Operator("monotone"), x=Point(), y=Point(), before=Point(), eta=Step(), measures=LAST_MOVE)
def accelerated_resolvent(A, x, y, before, eta, k):
    x_new = A.resolvent(y, eta)
    return {"x": x_new, "y": x_new + k / (k + 2) * (x_new - 2 * x + before), "before": y}


@method(A=Operator("strongly-monotone"), x=Point(), y=Point(), before=Point(), measures=LAST_MOVE)
def optimal_resolvent(A, x, y, before, k, mu):
    past, now, following = (((1 + 2 * mu) ** (2 * (k + i)) - 1) / (4 * mu * (1 + mu)) for i in range(3))
    x_new = A.resolvent(y, 1)
    move = (now - 1) * (x_new - x) + 2 * mu * now * (x_new - y) + (1 + 2 * mu) * past * (before - x)
    return {"x": x_new, "y": x_new + move / following, "before": y}


INCLUSION = {"F": Operator("monotone", "lipschitz"), "h": Function("convex")}


@method(**INCLUSION, x=Point(), z=Point(), before=Point(), eta=Step(), measures=LAST_MOVE)
def optimistic_gradient(F, h, x, z, before, eta):
    x_new = h.prox(z - eta * F(x), eta)
    return {"x": x_new, "z": x_new + eta * (F(x) - F(x_new)), "before": x}


@method(**INCLUSION, x=Point(), trial=Point(), before=Point(), eta=Step(), measures=LAST_MOVE)
def past_extragradient(F, h, x, trial, before, eta):
    trial = h.prox(x - eta * F(trial), eta)
    return {"x": h.prox(x - eta * F(trial), eta), "trial": trial, "before": x}


TWO_SETS = {"P": Function("indicator"), "Q": Function("indicator")}
BETWEEN_SETS = {
    "apart": lambda f, P, Q, x: squared(P.prox(x, 1) - Q.prox(x, 1)),
    "outside": lambda f, P, x: squared(P.prox(x, 1) - x),
    "from_solution": lambda f, x: squared(x - f.optimum),
}


@method(**TWO_SETS, x=Point(), measures=BETWEEN_SETS)
def alternate_projections(P, Q, x):
    return {"x": Q.prox(P.prox(x, 1), 1)}


@method(**TWO_SETS, x=Point(), measures=BETWEEN_SETS)
def averaged_projections(P, Q, x):
    return {"x": (P.prox(x, 1) + Q.prox(x, 1)) / 2}


@method(**TWO_SETS, x=Point(), p=Direction(), q=Direction(), measures=BETWEEN_SETS)
def dykstra(P, Q, x, p, q):
    y = P.prox(x + p, 1)
    x_new = Q.prox(y + q, 1)
    return {"x": x_new, "p": x + p - y, "q": y + q - x_new}
