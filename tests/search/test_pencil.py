"""`prove --short` gives an ordinary theorem, whose proof takes only Young's inequality and comparisons of terms."""

from dataclasses import replace
from fractions import Fraction

import pytest

import lyapunov
from lyapunov.api.stored import stored_theorem
from lyapunov.certificates.pencil import ANY_STEP, NotForAPencilError, is_plainly_nonnegative, read_tallies
from lyapunov.kernel.polynomials import Polynomial

t, nu, L = map(Polynomial.variable, ("kappa", "n", "L"))


def tallies(theorem):
    (case,) = theorem.cases
    return read_tallies(case.asserted, case.checked.identities)[0]


@pytest.fixture(scope="module")
def svrg():
    return lyapunov.prove("svrg", assume="nonconvex", short=True)


@pytest.mark.parametrize("total", [t - t, 1 - t, 2 - t - nu, t + nu - 2 * t * nu, 1 + t - t * nu - nu, L / t - L])
def test_signs_that_show_term_by_term(total):
    assert is_plainly_nonnegative(total)


@pytest.mark.parametrize("total", [t - 1, t - nu, 1 - t - nu, 1 - L, L - 1, (1 - t) * (1 - t), t - 1 / t])
def test_signs_that_do_not(total):
    assert not is_plainly_nonnegative(total)


@pytest.mark.parametrize(
    ("method", "options"), [("svrg", {"assume": "nonconvex"}), pytest.param("vr-agda", {}, marks=pytest.mark.slow)]
)
def test_it_has_the_best_order_and_gives_up_at_most_a_factor_of_eight(method, options):
    best, short = lyapunov.prove(method, **options), lyapunov.prove(method, short=True, **options)
    scope = best.whole_range
    assert scope.region.is_nonnegative(scope.parse(f"8*({best.guarantee['cost']}) - ({short.guarantee['cost']})"))
    assert tallies(lyapunov.verify(short.to_json()))[ANY_STEP].youngs and "is for a pencil" in short.notes[0]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["gd", "agda", "extragradient", "saga", "l-svrg", "page", "page-gda"])
def test_other_methods_have_one_that_gives_certificates(method):
    theorem = lyapunov.prove(method, short=True)
    sizes = {name: number for name, number in {"n": 64, "ridge": 0}.items() if name in theorem.whole_range.symbols}
    assert tallies(theorem) and theorem.at(L=2, mu="1/4", **sizes).guarantee["gamma"] > 0


def test_it_keeps_what_is_pinned():
    theorem = lyapunov.prove("gd", eta="1/(3*L)", rate="mu/(7*L)", short=True)
    assert tallies(theorem) and (theorem.parameters["eta"], theorem.potential[0]["rate"]) == ("1/(3*L)", "1/(7*kappa)")


def test_where_there_is_none_it_says_so():
    theorem = lyapunov.prove("gd", eta="2/(L + mu)", short=True)
    assert "needs a computer" in theorem.notes[-1] and "Bernstein" in lyapunov.derive(theorem).markdown()
    assert not lyapunov.prove("gd", eta="1/L", short=0.05).notes


def test_a_proof_with_matrices_is_not_read_as_one():
    with pytest.raises(NotForAPencilError):
        tallies(stored_theorem("page-gda"))


@pytest.mark.parametrize("change", [{"bound": Fraction(1, 10)}, {"bound": 10}, {"weight": 100}, {"weight": -1}, None])
def test_a_wrong_use_of_youngs_inequality_is_refused(svrg, change):
    proof = tallies(svrg)[ANY_STEP]
    ((pair, young),) = proof.youngs.items()
    youngs = {pair: young._replace(**{name: getattr(young, name) * c for name, c in change.items()})} if change else {}
    with pytest.raises(NotForAPencilError):
        replace(proof, youngs=youngs).check()


def test_the_checker_still_decides(svrg):
    document = svrg.to_json()
    document["guarantee"]["constant"] += "/2"
    with pytest.raises(lyapunov.Rejected):
        lyapunov.verify(document)
