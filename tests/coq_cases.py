"""The certificates and theorems that the tests of the export to Coq share."""

from functools import cache
from pathlib import Path

from samples import SAVED, own, saved_path

import lyapunov
from lyapunov.documents.coq.export import export


def mine(name):
    return f"{Path(__file__).parent / 'documents' / 'coq' / 'methods.py'}:{name}"


# The example problems meet these constants, with two components.
CONVEX = {"L": 1, "mu": "1/2"}
SUM = CONVEX | {"n": 2}
NO_MU = {"L": 1, "n": 2}
GAME = SUM | {"alpha": "0.02", "beta": "0.2", "N": 2, "proof": "sdp"}
NOISY = CONVEX | {"sigma2": 1, "alpha": "0.001", "beta": "0.05"}

# One for each theorem of the library, and for each way of sampling.
FAMILIES = {
    "steps": ("heavy-ball", CONVEX | {"eta": 1, "momentum": "1/10"}),
    "coin": ("l-svrg", SUM | {"eta": "1/6", "p": "1/2"}),
    "table": ("saga", SUM | {"eta": "1/4", "ridge": "1/10"}),
    "mini-batch": ("l-svrg", SUM | {"eta": "1/6", "p": "1/2", "batch": 3, "assume": "importance"}),
    "epochs": ("vr-agda", GAME | {"variant": "last-iterate"}),
    "two-rows": ("vr-agda", GAME | {"assume": "importance"}),
    "restarts": ("vr-agda", GAME | {"variant": "restart", "T": 1000}),
    "growing-epochs": ("svrg++", NO_MU | {"eta": "1/5", "proof": "sdp"}),
    "averaged-epochs": ("svrg-averaged", SUM | {"eta": "1/10", "N": 200}),
    "constant-noise": ("stochastic-agda", NOISY | {"variant": "constant"}),
    "diminishing": ("stochastic-agda", NOISY | {"variant": "diminishing"}),
    "proximal": ("gd", CONVEX | {"eta": 1, "assume": "composite"}),
    "mean-over-steps": ("gd", {"L": 1, "eta": 1, "assume": "convex"}),
    "mean-over-epochs": ("svrg", NO_MU | {"eta": "1/20", "N": 2, "assume": "nonconvex"}),
}
OTHERS = {
    "page": ("page", SUM | {"eta": "1/10", "p": "1/10"}),
    "page-gda": ("page-gda", SUM | {"alpha": "0.005", "beta": "0.1", "p": "1/2"}),
    "two-rows-in-batches": (
        "page-gda",
        SUM | {"alpha": "0.005", "beta": "0.1", "p": "1/2", "batch": 2, "assume": "importance"},
    ),
    "extragradient": ("extragradient", CONVEX | {"eta": "1/4"}),
    "projected-extragradient": ("extragradient", CONVEX | {"eta": "1/4", "assume": "composite"}),
    "convex-concave": ("extragradient", {"L": 1, "eta": "1/2", "assume": "convex-concave"}),
    "proximal-saga": ("saga", SUM | {"eta": "1/4", "assume": "composite"}),
    "proximal-svrg++": ("svrg++", NO_MU | {"eta": "1/7", "assume": "composite", "proof": "sdp"}),
    "nonconvex-page": ("page", {"L": 1, "n": 100, "eta": "1/11", "p": "1/101", "assume": "nonconvex"}),
    "pl-components": ("l-svrg", SUM | {"eta": "1/20", "p": "1/2", "assume": ["pl", "nonconvex-components"]}),
    "pl-interpolation": ("gd", CONVEX | {"eta": 1, "assume": "pl"}),
    "mu-is-L": ("gd", {"L": 1, "mu": 1, "eta": "1/2"}),
    "sgd": (mine("sgd"), CONVEX | {"eta": "1/10", "sigma2": 1, "v_A": "1/2", "batch": 2, "assume": "variance"}),
    "nonconvex-sgd": (mine("sgd"), {"L": 1, "eta": "1/10", "sigma2": 1, "assume": ["nonconvex", "variance"]}),
    "sarah": (mine("sarah"), SUM | {"eta": "1/5", "N": 2}),
    "sag": (mine("sag"), SUM | {"eta": "1/10"}),
    "saga-agda": (mine("saga_agda"), SUM | {"alpha": "0.005", "beta": "0.05"}),
    "two-coins": (mine("two_coins"), SUM | {"eta": "1/5", "p": "1/5", "q": "3/10"}),
    "best-step": (mine("best_step"), CONVEX),
    "clipped": (mine("clipped"), CONVEX | {"eta": 2}),
    "fista": (mine("fista"), CONVEX | {"eta": 1, "b": "1/10", "assume": "composite"}),
    "relaxed": (mine("relaxed"), CONVEX | {"eta": 1, "assume": "composite", "quantity": "distance"}),
    "own-potential": (own("contraction"), CONVEX | {"eta": 1}),
    "awkward-names": (mine("awkward"), CONVEX | {"Admitted": 1, "β": "1/10"}),
}
# Theorems for all sizes, as `prove` finds them or as they were saved.
THEOREMS = {
    **{f"theorem {name}": (name, {}) for name in ("vr-agda", "svrg++", "page-gda", "saga", "l-svrg", "nesterov")},
    "theorem of a user's": (mine("sarah"), {}),
    "theorem with a prox": ("saga", {"assume": "composite"}),
    "theorem for a pencil": ("vr-agda", {"short": True}),
    "theorem of a mean": ("svrg", {"assume": "nonconvex"}),
}
SAVED_THEOREMS = [f"format-4/theorem-{name}" for name in ("averaged", "batch", "cases", "noise")]
SAVED_THEOREMS += ["format-2/theorem-l-svrg", "format-5/nesterov"]
RELEASED = [f"released {name}" for name in SAVED]


@cache
def certified(name):
    if name in THEOREMS:
        return lyapunov.prove(THEOREMS[name][0], **THEOREMS[name][1])
    if name in SAVED_THEOREMS:
        return lyapunov.verify(Path(__file__).parent / "fixtures" / f"{name}.json")
    if name in RELEASED:
        file = name.removeprefix("released ")
        return lyapunov.verify(saved_path(file), own("nesterov") if file == "own-nesterov" else None)
    method, options = (FAMILIES | OTHERS)[name]
    return lyapunov.certify(method, **options)


@cache
def exported(name):
    return export(certified(name))
