"""The multinomial loss, and the free intercept of a table."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

import lyapunov
from solvers import InputError, Multinomial, ReadOptions, load_problem

RNG = np.random.default_rng(1)
ROWS = RNG.normal(size=(150, 3)) + np.array([0, 2, -1])
CODES = (ROWS @ RNG.normal(size=(3, 3)) + 2 * RNG.gumbel(size=(150, 3))).argmax(axis=1)
RARE = ROWS[:, 0] + RNG.logistic(size=150) > 3
WEIGHTS = RNG.random(150)
TABLE = pd.DataFrame(ROWS, columns=list("abc"))
UNSCALED = ReadOptions(standardise=False)


def peer(rows, labels, ridge):
    return LogisticRegression(C=1 / (150 * ridge), solver="newton-cholesky", tol=1e-13).fit(rows, labels)


def as_array(solution):
    entries = [*solution["coefficients"].values(), solution["intercept"]]
    return np.array([list(entry.values()) if isinstance(entry, dict) else [entry] for entry in entries]).T


@pytest.mark.parametrize("settings", [{}, {"ridge": 0}, {"l1": 0.02, "ridge": 0}, {"lower": -0.1, "l1": 0.01}])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_the_gaps_and_constants_of_several_classes(settings, layout):
    f, _ = load_problem((layout(ROWS), CODES), "logistic", weights=WEIGHTS, intercept=True, **settings)
    best, rng = f.optimum, np.random.default_rng(0)
    assert f.stationarity(best) < 1e-12 and f.gap(best) == 0 and abs(best[f.intercepts].sum()) < 1e-12
    for size in (1e-3, 1, 40):
        x = f.prox(best + size * rng.normal(size=12), 0)
        assert f.smooth_gap(x) == pytest.approx(f.value(x) - f.value(best) - f.grad(best) @ (x - best), rel=1e-7)
        changes = np.array([f.component_grad(i, x) - f.component_grad(i, best) for i in range(f.n)])
        assert changes.mean(axis=0) == pytest.approx(f.grad(x) - f.grad(best))
        assert changes.var(axis=0).sum() == pytest.approx(f.variance(x, best))
        assert np.linalg.norm(changes, axis=1).max() <= f.component_smoothness * np.linalg.norm(x - best)
        assert np.linalg.norm(changes.mean(axis=0)) <= f.smoothness * np.linalg.norm(x - best)


@pytest.mark.parametrize("labels", [RARE, CODES])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize("rows", [ROWS, np.column_stack([ROWS, np.ones(150)]), np.column_stack([ROWS, 1 - ROWS[:, 0]])])
def test_the_intercept_is_under_no_ridge(labels, form, rows):
    options = UNSCALED if form is pd.DataFrame else None
    f, _ = load_problem((form(rows), labels), "logistic", ridge=0.1, intercept=True, options=options)
    expected, found = peer(rows, labels, 0.1), as_array(f.in_user_units(f.optimum))
    assert found[:, :3] == pytest.approx(expected.coef_[:, :3]) and found[:, -1] == pytest.approx(expected.intercept_)
    assert f.stationarity(f.optimum) < 1e-12


@pytest.mark.parametrize("name", ["least-squares", "huber"])
def test_the_intercept_of_a_regression_is_under_no_ridge(name):
    target, delta = ROWS @ [1, 2, -1] + 50, {"delta": 1000} if name == "huber" else {}
    f, _ = load_problem((sparse.csr_array(ROWS), target), name, ridge=0.1, intercept=True, **delta)
    expected = Ridge(15).fit(ROWS, target)
    assert f.optimum == pytest.approx([*expected.coef_, expected.intercept_])


@pytest.mark.slow
@pytest.mark.parametrize(("method", "labels"), [("saga", RARE), ("page", RARE), ("l-svrg", CODES), ("gd", CODES)])
def test_a_run_on_a_table_reaches_the_model_with_a_free_intercept(method, labels):
    rows = (ROWS - ROWS.mean(axis=0)) / ROWS.std(axis=0)
    table = pd.DataFrame(rows, columns=list("abc")).assign(label=np.array(list("uvw"))[labels * 1])
    result, expected = lyapunov.run(method, table, ridge=0.1, eps=1e-12, seeds=2, workers=1), peer(rows, labels, 0.1)
    assert result.verdict == "holds" and "every x₀" in " ".join(result.certificate.data["preprocessing"])
    assert as_array(result.solution) == pytest.approx(np.column_stack([expected.coef_, expected.intercept_]), abs=1e-4)
    assert result.fit["accuracy"] == pytest.approx(expected.score(rows, labels))


def test_a_target_of_text_is_classified_and_one_of_codes_when_asked():
    named = load_problem(TABLE.assign(kind=np.array(["ash", "elm", "oak"])[CODES]))
    assert named[0].classes == ("ash", "elm", "oak") and (named[1]["problem"], named[1]["features"]) == (
        "multinomial",
        3,
    )
    assert load_problem(TABLE.assign(kind=CODES))[1]["problem"] == "least-squares"
    assert load_problem(TABLE.assign(kind=CODES), "logistic")[0].optimum == pytest.approx(named[0].optimum)
    for target in (CODES + 0.5, np.arange(150)):
        with pytest.raises(InputError, match="classes that recur"):
            load_problem((ROWS, target), "logistic")


def test_several_classes_without_a_minimiser_are_refused():
    with pytest.raises(InputError, match="the classes are separable"):
        Multinomial(np.eye(3), [0, 1, 2], 0).require_minimiser()
    with pytest.raises(InputError, match="through the columns '4'"):
        Multinomial(np.column_stack([ROWS, np.arange(150) == 0]), CODES, 0).require_minimiser()
    with pytest.raises(InputError, match="class 1 has weight zero"):
        load_problem((ROWS, CODES), "logistic", weights=CODES != 1, intercept=True)[0].require_minimiser()
