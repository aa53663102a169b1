"""Certificates at random constants stand, and tight ones fall when their rate is raised."""

import random
from fractions import Fraction

import pytest

import lyapunov


def decimal(rng, least_power, most_power):
    return Fraction(f"{10 ** rng.uniform(least_power, most_power):.2g}")


def per_block(rng):
    constants = {name: decimal(rng, -0.5, 0.5) for name in ("L_xx", "L_xy", "L_yy", "L_g")}
    constants["mu_y"] = constants["L_yy"] * decimal(rng, -1, 0)
    constants["mu_g"] = min(constants["L_g"], constants["L_xx"]) * decimal(rng, -1.5, 0)
    return constants


def random_question(seed):
    rng = random.Random(seed)
    L, n = decimal(rng, -2, 2), rng.randint(2, 10 ** rng.randint(1, 6))
    plain = {"L": L, "mu": L * decimal(rng, -3, -0.05)}
    summed = plain | {"n": n, "batch": rng.choice([1, 1, 2, 16])}
    blocks = per_block(rng) | {name: decimal(rng, -1, 1) for name in ("v_xx", "v_xy", "v_yx", "v_yy")} | {"n": n}
    noisy = plain | {"sigma2": decimal(rng, -2, 2), "v_A": rng.choice([0, L]), "v_B": rng.choice([0, L])}
    components = rng.choice(["nonconvex-components", "convex-components", "strongly-convex-components"])
    questions = [
        ("vr-agda", summed),
        ("vr-agda", summed | {"proof": "recursion"}),
        ("vr-agda", blocks | {"proof": rng.choice(["sdp", "recursion"]), "variant": "restart"}),
        ("svrg++", {"L": L, "n": n, "batch": summed["batch"], "proof": rng.choice(["sdp", "recursion"])}),
        ("agda", rng.choice([plain, per_block(rng), plain | {"assume": "strongly-convex-strongly-concave"}])),
        ("stochastic-agda", noisy | {"variant": rng.choice(["constant", "diminishing"])}),
        ("svrg", summed | {"assume": components}),
        ("l-svrg", summed | {"assume": components, "L_f": rng.choice([L, (L + plain["mu"]) / 2])}),
        ("saga", plain | {"n": n, "assume": components}),
        (rng.choice(["gd", "heavy-ball"]), plain | {"assume": rng.choice(["strongly-convex", "pl"])}),
    ]
    return questions[seed % len(questions)]


def assert_stands(seed, cases):
    method, options = random_question(seed)
    finding = lyapunov.falsify(lyapunov.certify(method, **options), seed=seed, cases=cases)
    assert finding.status == "not refuted", str(finding)
    assert finding.cases >= cases // 2


@pytest.mark.parametrize("seed", [1, 3, 4, 8, 9])
def test_a_slice_of_the_certificates_at_random_constants_stands(seed):
    assert_stands(seed, cases=20)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(200))
def test_a_certificate_at_random_constants_stands(seed):
    assert_stands(seed, cases=100)


@pytest.mark.long
@pytest.mark.parametrize(("mu", "n"), [("0.1", 10**3), ("0.01", 10**6), ("1e-6", 10**9)])
def test_a_tuned_certificate_falls_when_its_rate_is_raised_by_a_twentieth(mu, n):
    document = lyapunov.certify("vr-agda", L=1, mu=mu, n=n, proof="sdp").to_json()
    assert lyapunov.falsify(document).status == "not refuted"
    document["guarantee"]["gamma"] = str(Fraction(document["guarantee"]["gamma"]) * Fraction(105, 100))
    assert lyapunov.falsify(document).status == "refuted"


@pytest.mark.long
@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("gd", {"eta": 1}),
        ("gd", {"eta": "20/11"}),
        ("gd", {"eta": 1, "assume": "pl"}),
        ("heavy-ball", {"eta": 1, "momentum": "1/2"}),
        *(("saga", {"n": n, "eta": Fraction(5, n + 10)}) for n in (2, 5, 10)),
        *(("l-svrg", {"n": 5, "eta": "1/6", "p": p}) for p in ("1/10", "1/100")),
        ("l-svrg", {"mu": "1/100", "n": 10, "p": "1/10"}),
        ("agda", {}),
        *(("svrg++", {"mu": None, "n": 1000, "eta": eta}) for eta in ("1/4", "0.27")),
    ],
)
def test_a_certificate_at_textbook_parameters_stands(method, options):
    certificate = lyapunov.certify(method, **{"L": 1, "mu": "1/10"} | options)
    assert lyapunov.falsify(certificate).status == "not refuted"
