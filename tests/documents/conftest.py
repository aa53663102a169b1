from functools import cache

import pytest

import lyapunov

CONVEX = {"L": 1, "mu": "1/10"}
GAME = {"L": 1, "mu": "1/2", "n": 100}
QUESTIONS = {
    "by-hand": ("vr-agda", GAME | {"proof": "recursion", "N": 50, "batch": 2, "eps": "1e-3"}),
    "searched": ("vr-agda", GAME | {"proof": "sdp", "alpha": "0.004", "beta": "0.04", "lam": 1, "N": 4}),
    "svrg++-by-hand": ("svrg++", {"L": 1, "n": 100, "proof": "recursion"}),
    "svrg++": ("svrg++", {"L": 1, "n": 100, "eta": "0.2", "proof": "sdp"}),
    "svrg": ("svrg", CONVEX | {"n": 10, "eta": "0.1", "N": 2}),
    "saga": ("saga", CONVEX | {"n": 10, "eta": "1/4"}),
    "l-svrg": ("l-svrg", CONVEX | {"n": 10, "eta": "1/6", "p": "1/10"}),
    "heavy-ball": ("heavy-ball", CONVEX | {"eta": 1, "momentum": "1/2"}),
    "noisy": ("stochastic-agda", {"L": 1, "mu": "1/2", "sigma2": 1, "alpha": "0.001", "beta": "0.05", "lam": 1}),
}
QUESTIONS |= {
    "gd-short": ("gd", CONVEX | {"eta": 1, "short": True}),
    "l-svrg-short": ("l-svrg", QUESTIONS["l-svrg"][1] | {"short": True}),
    "proximal-short": ("gd", CONVEX | {"eta": 1, "assume": ["composite"], "short": True}),
    "proximal-saga": ("saga", QUESTIONS["saga"][1] | {"assume": ["composite"]}),
    "projected-game": ("extragradient", CONVEX | {"eta": "1/2", "assume": ["composite"]}),
    "importance": ("l-svrg", QUESTIONS["l-svrg"][1] | {"assume": ["importance"]}),
    "averaged": ("svrg-averaged", CONVEX | {"n": 10, "eta": "0.1", "N": 500}),
    "page": ("page", {"L": 1, "n": 100, "eta": "1/11", "p": "1/101", "assume": ["nonconvex"]}),
    "mean-over-epochs": ("svrg", {"L": 1, "n": 10, "eta": "0.05", "N": 2, "assume": ["nonconvex"]}),
    "monotone": ("extragradient", {"L": 1, "eta": "1/2", "assume": ["convex-concave"]}),
    "page-gda": ("page-gda", GAME | {"alpha": "0.004", "beta": "0.04", "p": "0.02", "lam": 1}),
}
SMOOTHED = {"L": 1, "mu": "1/10", "n": 100, "alpha": "0.05", "beta": "0.05", "eta": "0.001", "tau": "0.2", "p": "0.02"}
QUESTIONS |= {
    "nodes": ("diana", CONVEX | {"n": 10, "omega": 9, "eta": "0.3", "a": "0.1"}),
    "envelope": ("smoothed-page-gda", SMOOTHED),
}
QUESTIONS["diminishing"] = ("stochastic-agda", QUESTIONS["noisy"][1] | {"variant": "diminishing"})


@pytest.fixture(scope="session")
def certified():
    return cache(lambda name: lyapunov.certify(QUESTIONS[name][0], **QUESTIONS[name][1]))


@pytest.fixture(params=QUESTIONS)
def each_certificate(request, certified):
    return certified(request.param)


@pytest.fixture(scope="session")
def for_a_pencil():
    return cache(lambda method, **options: lyapunov.prove(method, short=True, **options))
