import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import lyapunov
import solvers
from lyapunov.estimators import CertifiedClassifier, CertifiedRegressor

pytestmark = pytest.mark.filterwarnings("error")
PENGUINS = Path(__file__).parents[3] / "shared" / "data" / "penguins.csv"
RNG = np.random.default_rng(0)
X = RNG.normal(1, 1, size=(200, 5))
Y = X @ [2, -1, 0, 0, 0.5] + 7 + RNG.normal(size=200)
LABELS = np.where(Y + 2 * RNG.logistic(size=200) > 9, "high", "low")
WEIGHTS = RNG.integers(4, size=200)
GRADES = np.digitize(Y + RNG.logistic(size=200), [7.5, 10])
# These two want equal predictions to 1e-7 from different random draws, and the default tol gives about 1e-4.
# test_a_weight_is_a_repeated_row tests the same at a smaller tol.
EXCEPTIONS = {
    f"check_sample_weight_equivalence_on_{layout}_data": "needs a smaller tol" for layout in ("dense", "sparse")
}


@parametrize_with_checks([CertifiedClassifier(), CertifiedRegressor()], expected_failed_checks=lambda _: EXCEPTIONS)
def test_the_conventions_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("model", "target"), [(CertifiedClassifier, LABELS), (CertifiedRegressor, Y)])
def test_a_weight_is_a_repeated_row(model, target, layout):
    weighted = model(tol=1e-20, random_state=0).fit(layout(X), target, WEIGHTS)
    repeated = model(tol=1e-20, random_state=1).fit(layout(X.repeat(WEIGHTS, axis=0)), target.repeat(WEIGHTS))
    assert weighted.coef_ == pytest.approx(repeated.coef_) and weighted.intercept_ == pytest.approx(repeated.intercept_)


@pytest.mark.parametrize(
    ("settings", "peer"),
    [
        ({}, Ridge()),
        ({"ridge": 0}, LinearRegression()),
        ({"ridge": 0, "l1": 0.2}, ElasticNet(0.2, l1_ratio=1, tol=1e-12)),
        ({"ridge": 0.1, "l1": 0.3}, ElasticNet(0.4, l1_ratio=0.75, tol=1e-12)),
    ],
)
def test_the_regressor_agrees_with_scikit_learn(settings, peer):
    model = CertifiedRegressor(tol=1e-13, random_state=0, **settings).fit(X, Y, WEIGHTS)
    peer.fit(X, Y, WEIGHTS)
    assert model.predict(X) == pytest.approx(peer.predict(X), abs=1e-5)
    assert np.array_equal(model.coef_ == 0, peer.coef_ == 0)
    compressed = model.fit(sparse.csr_array(X), Y, WEIGHTS)
    assert compressed.predict(X) == pytest.approx(peer.predict(X), abs=1e-5)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("labels", [LABELS, GRADES])
def test_the_classifier_agrees_with_scikit_learn(labels, intercept):
    model = CertifiedClassifier(tol=1e-14, fit_intercept=intercept, random_state=0).fit(X, labels)
    peer = LogisticRegression(fit_intercept=intercept, solver="newton-cholesky", tol=1e-12).fit(X, labels)
    assert model.intercept_ == pytest.approx(peer.intercept_, abs=1e-5)
    assert model.predict_proba(X) == pytest.approx(peer.predict_proba(X), abs=1e-6)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize(("ridge", "l1"), [(0.01, 0), (0.01, 0.03), (0, 0.03), (0, 0)])
def test_the_bound_and_the_certificate_are_true(layout, ridge, l1, tmp_path):
    model = CertifiedClassifier(ridge, l1=l1, random_state=0).fit(layout(X), LABELS)
    problem, _ = solvers.load_problem((X, LABELS), ridge=ridge, l1=l1, intercept=True)
    x = np.append(model.coef_, model.intercept_)
    pull = ridge * (x[-1] - problem.optimum[-1]) ** 2 / 2  # That of the anchor, which the estimator's objective lacks.
    assert problem.gap(x) - pull <= model.gap_bound_ <= 1e-8
    assert np.array_equal(x == 0, problem.optimum == 0)
    pickle.loads(pickle.dumps(model)).certificate_.save(tmp_path / "fit.json")
    certificate = lyapunov.verify(tmp_path / "fit.json")
    assert certificate.constants["n"] == 200 and {"composite", "importance"} <= certificate.assumptions.keys()


def test_a_row_of_weight_zero_may_hold_anything():
    rows, weights = np.vstack([np.full(5, 1e20), X]), np.arange(201).clip(max=1)
    for model, target in ((CertifiedRegressor, np.r_[1e20, Y]), (CertifiedClassifier, np.r_[0, GRADES])):
        expected = model(tol=1e-14, random_state=0).fit(X, target[1:]).coef_
        assert model(tol=1e-14, random_state=0).fit(rows, target, weights).coef_ == pytest.approx(expected, abs=1e-5)


def test_a_fit_that_falls_short_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        model = CertifiedRegressor(max_iter=2).fit(X, Y)
    assert model.n_iter_ == 2 and model.gap_bound_ > 1e-8


def test_the_units_of_the_target_do_not_matter():
    expected = CertifiedRegressor(random_state=0).fit(X, Y).coef_
    for unit in (1e-9, 1e5):
        assert CertifiedRegressor(random_state=0).fit(X, Y * unit).coef_ / unit == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("ridge", [None, 0])
def test_data_with_no_variation(ridge):
    assert CertifiedRegressor(ridge).fit(np.ones((4, 2)), [1, 2, 3, 6]).predict([[5, 5]]) == [3]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"ridge": -1}, "ridge"), ({"l1": "x"}, "l1"), ({"tol": np.nan}, "tol"), ({"max_iter": 0}, "max_iter"),
     ({"fit_intercept": "no"}, "fit_intercept"), ({"ridge": 0}, "separable"), ({"warm_start": "no"}, "warm_start"),
     ({"class_weight": "even"}, "class_weight"), ({"class_weight": {True: -1}}, "non-negative"),
     ({"class_weight": {True: 0, False: 0}}, "not all zero")],
)  # fmt: skip
def test_bad_parameters(settings, message):
    with pytest.raises(ValueError, match=message):
        CertifiedClassifier(**settings).fit(X, X[:, 0] > 1)


@pytest.mark.parametrize("labels", [LABELS, GRADES])
@pytest.mark.parametrize("balanced", [False, True])
def test_class_weights(labels, balanced):
    class_weight = "balanced" if balanced else {labels[0]: 5}
    model = CertifiedClassifier(tol=1e-14, class_weight=class_weight, random_state=0).fit(X, labels, WEIGHTS)
    peer = LogisticRegression(class_weight=class_weight, solver="newton-cholesky", tol=1e-12)
    peer.fit(X.repeat(WEIGHTS, axis=0), labels.repeat(WEIGHTS))
    assert model.predict_proba(X) == pytest.approx(peer.predict_proba(X), abs=1e-6)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize(("labels", "absent"), [(GRADES, 0), (GRADES, 1), (LABELS, "high"), (LABELS, "low")])
def test_a_class_of_weight_zero_is_kept_and_has_no_chance(labels, absent, intercept):
    weights, settings = (labels != absent) * 1.0, {"fit_intercept": intercept, "tol": 1e-12}
    model = CertifiedClassifier(random_state=0, **settings).fit(X, labels, weights)
    peer = LogisticRegression(max_iter=1000, **settings).fit(X, labels, weights)
    assert model.classes_.tolist() == peer.classes_.tolist() and np.isfinite(model.predict_log_proba(X)).all()
    assert model.predict_proba(X) == pytest.approx(peer.predict_proba(X), abs=1e-4)
    by_class = CertifiedClassifier(class_weight={absent: 0}, random_state=0, **settings).fit(X, labels)
    assert np.array_equal(by_class.coef_, model.coef_)


@pytest.mark.parametrize(
    ("model", "target"), [(CertifiedClassifier, LABELS), (CertifiedClassifier, GRADES), (CertifiedRegressor, Y)]
)
def test_a_warm_start(model, target):
    fitted = model(tol=1e-12, warm_start=True, random_state=0).fit(X, target)
    cold, coefficients = fitted.n_iter_, fitted.coef_
    assert fitted.set_params(tol=1e-8).fit(X, target).n_iter_ <= 1 < cold
    assert fitted.coef_ == pytest.approx(coefficients, abs=1e-4)
    assert fitted.fit(X[:, :3], target).coef_.shape[-1] == 3
    assert fitted.set_params(tol=1e-12, warm_start=False).fit(X, target).n_iter_ == cold


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_single_precision_is_kept_and_its_rounding_is_in_the_bound(layout):
    rows = layout((X + 1e4).astype(np.float32))
    classifier = CertifiedClassifier(random_state=0).fit(rows, GRADES)
    assert classifier.coef_.dtype == classifier.intercept_.dtype == classifier.predict_proba(rows).dtype == np.float32
    model = CertifiedRegressor(0, tol=1e-14, random_state=0).fit(rows, Y)
    assert model.coef_.dtype == model.predict(rows).dtype == np.float32
    exact = (X + 1e4).astype(np.float32).astype(float)
    errors = (
        exact @ model.coef_.astype(float) + float(model.intercept_) - LinearRegression().fit(exact, Y).predict(exact)
    )
    assert 1e-12 < np.mean(errors**2) / 2 <= model.gap_bound_ < 1e-5


def test_select_from_model_keeps_what_a_lasso_keeps():
    selector = SelectFromModel(CertifiedRegressor(0, l1=0.2, random_state=0)).fit(X, Y)
    assert selector.get_support().tolist() == (Lasso(0.2).fit(X, Y).coef_ != 0).tolist() == [1, 1, 0, 0, 1]
    assert SelectFromModel(CertifiedRegressor(random_state=0)).fit(X, Y).get_support().tolist() == [1, 1, 0, 0, 0]


def test_a_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), CertifiedClassifier(random_state=0))
    grid = {"certifiedclassifier__ridge": [1, 0.003], "certifiedclassifier__l1": [0, 0.001]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(*load_iris(return_X_y=True))
    assert search.best_score_ > 0.9 and search.best_params_["certifiedclassifier__ridge"] == 0.003


@pytest.mark.skipif(not PENGUINS.exists(), reason="needs ../shared/data")
def test_the_three_species_of_penguin():
    table = pd.read_csv(PENGUINS).dropna()
    encode = make_column_transformer((OneHotEncoder(), ["island", "sex"]), remainder=StandardScaler())
    pipeline = make_pipeline(encode, CertifiedClassifier(random_state=0))
    assert cross_val_score(pipeline, table.drop(columns="species"), table.species).mean() > 0.98
