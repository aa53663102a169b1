"""A theorem whose epoch has N = 9/10, so that its one step is that from k = 9/10 to 19/10 of the weights."""

from fractions import Fraction

from lyapunov import Direction, Epochs, Point, Snapshot, Step, method
from lyapunov.checker.probing import fingerprint

RATE, HORIZON = "1/(100*kappa)", Fraction(19, 10)


@method(loop=Epochs(), x=Point(), z=Point(), s=Snapshot("z"), d=Direction(), eta=Step())
def remembering(f, x, z, s, d, eta):
    move = eta * f.grad(x)
    return {"x": x - move, "d": move, "z": s + move}


def square(scale, **vector):
    names = {"now": "gradient_x(x)", "next": "gradient_x(x+)", **{name: f"state_x({name})" for name in "dzs"}}
    return {"scale": scale, "rows": [{"vector": {names[k]: str(c) for k, c in vector.items()}, "entries": ["1"]}]}


def memory(k, share):
    return [square(f"{share}*L*({HORIZON - k})/3", d=1, z=-1, s=1), square(f"{share}*L*({k})/3", d=1)]


def step(k):
    gradients = [
        square(f"(1/2 + ({k})/4*(1 - {RATE}) - ({k + 1})/3 - 1/200)/L", now=1),
        square(f"(1/2 - ({k + 1})/4)/L", next=1),
    ]
    multipliers = {"interpolation(x,x+)": "1/(2*L)", "pl(x)": "1/(200*L)"}
    return {"multipliers": multipliers, "squares": gradients + memory(k, f"(1 - {RATE})")}


def bound(k):
    return {"multipliers": {}, "squares": [square(f"({k})/(4*L)", now=1), *memory(k, 1)]}


WEIGHTS = {"gap(x)": "1", "|grad(x)|^2": "0", "|d|^2": "19*L/30", "<d,z-s>": "-19*L/15", "|z-s|^2": "19*L/30"}
SLOPES = {"|grad(x)|^2": "1/(4*L)", "<d,z-s>": "2*L/3", "|z-s|^2": "-L/3"}
THEOREM = {
    "format": 2,
    "method": "remembering",
    "update": fingerprint(remembering),
    "proof": "range",
    "range": {"kappa": {"least": "1", "root": 1}},
    "parameters": {"eta": "1/L", "N": "9/10"},
    "guarantee": {"variant": "last-iterate", "quantity": "gap", "lower": "1", "cost": "100*kappa"},
    "assumptions": [{"name": name} for name in ("smooth", "convex", "pl")],
    "potential": [{"rate": RATE, "weights": WEIGHTS, "slopes": SLOPES}],
    "inequalities": {
        "step 0": step(0),
        "step N-1": step(HORIZON - 1),
        "bound 0": bound(0),
        "bound N": bound(HORIZON),
        "handover N": {"multipliers": {}, "squares": [square(f"({HORIZON})/(4*L)", now=1)]},
    },
}
