"""Linear models with scikit-learn's interface."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from fractions import Fraction
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit, log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from solvers.arrays import Array, Matrix, MatrixLike, as_matrix, as_vector, as_weights, with_column_of_ones
from solvers.errors import InputError, exact, whole
from solvers.problems.linear import LeastSquares, LinearModel, Logistic
from solvers.units import Units

from .fitting import Fit, certificate_for, run


class CertifiedModel(BaseEstimator):
    """The parameters and the fitting that both estimators share."""

    def __init__(
        self,
        ridge: float | None = None,
        *,
        l1: float = 0.0,
        tol: float = 1e-8,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.ridge = ridge
        self.l1 = l1
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _read(self, X: MatrixLike, y: ArrayLike, weights: ArrayLike | None) -> tuple[Matrix, Array, Array | None]:
        if self.fit_intercept not in (True, False):
            raise InputError(f"fit_intercept must be True or False, not {self.fit_intercept!r}")
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, order="C")
        rows, target = as_matrix(X), np.asarray(y)
        if weights is None:
            return rows, target, None
        weights = np.full(len(target), weights) if np.isscalar(weights) else np.asarray(weights)
        as_weights(weights, len(target))  # Bad weights are refused before anything is averaged with them.
        return rows, target, as_vector("the weights", weights)

    def _fit(
        self, model: type[LinearModel], rows: Matrix, targets: Iterable[Array], weights: Array | None, intercept: bool
    ) -> tuple[Array, Array]:
        """A row of coefficients and an intercept for each target. They share their rows, and so a certificate."""
        tol, max_iter = float(exact("tol", self.tol)), whole("max_iter", self.max_iter)
        # A weight of 2 is a repeated row, so it is the total weight that stands for n.
        total = Fraction(rows.shape[0]) if weights is None else exact("the total weight", f"{weights.sum():.12g}")
        ridge = 1 / total if self.ridge is None else self.ridge
        rows, units = with_column_of_ones(rows) if intercept else rows, Units(intercept=intercept)
        seeds = check_random_state(self.random_state)
        fits: list[Fit] = []
        unfinished: list[float] = []
        for target in targets:
            problem = model(rows, target, ridge, weights=weights, l1=self.l1, units=units)
            problem.require_minimiser()
            certificate = certificate_for(problem)
            # A target in tiny units would meet an absolute tolerance before the first step.
            tolerance = tol * min(1.0, 2 * problem.mean_loss(np.zeros(problem.n)))
            fit = run(problem, certificate, tolerance, max_iter, int(seeds.randint(2**31 - 1)))
            fits.append(fit)
            unfinished += [fit.gap_bound] if fit.gap_bound > tolerance else []
        self.certificate_ = certificate
        self.gap_bound_ = max(fit.gap_bound for fit in fits)
        self.n_iter_ = max(fit.passes for fit in fits)
        if unfinished:
            warnings.warn(
                f"after max_iter={max_iter} passes the gap is only known to be at most {max(unfinished):.2g}, with "
                f"tol={tol:g}. Standardise the features, or raise ridge or max_iter.",
                ConvergenceWarning,
                stacklevel=3,
            )
        solutions = np.array([fit.x for fit in fits])
        return (solutions[:, :-1], solutions[:, -1]) if intercept else (solutions, np.zeros(len(fits)))

    def _scores(self, X: MatrixLike) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", reset=False) @ self.coef_.T + self.intercept_


class CertifiedClassifier(ClassifierMixin, CertifiedModel):
    """Logistic regression: it minimises the mean logistic loss + ridge·‖w‖²/2 + l1·‖w‖₁.

    With more than two classes, each is fitted against the rest.

    Parameters
    ----------
    ridge : float, default 1/n
        The default is scikit-learn's C = 1. It also applies to the intercept, so that the certificate covers that.
    l1 : float, default 0
        It does not apply to the intercept.
    tol : float, default 1e-8
        The fit stops once the objective is known to be within `tol` of its minimum.
    fit_intercept : bool, default True
    max_iter : int, default 1000
        The most passes over the data. A fit that ends there gives a ConvergenceWarning.
    random_state : int, RandomState or None
        It decides the order in which rows are drawn.

    Attributes
    ----------
    coef_, intercept_, classes_ : as in scikit-learn's LogisticRegression
    certificate_ : the Certificate of the step
    gap_bound_ : a bound on how far the objective is above its minimum, for the worst class
    n_iter_ : the passes taken, for the slowest class
    """

    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, labels, weights = self._read(X, y, sample_weight)
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"a classifier needs at least two classes, and y has only one class, {classes[0]!r}")
        positives = [1] if len(classes) == 2 else range(len(classes))
        targets = (codes == positive for positive in positives)
        self.coef_, self.intercept_ = self._fit(Logistic, rows, targets, weights, self.fit_intercept)
        self.classes_ = classes
        return self

    def decision_function(self, X: MatrixLike) -> Array:
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: MatrixLike) -> Array:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def predict_log_proba(self, X: MatrixLike) -> Array:
        """With more than two classes, their probabilities against the rest are scaled to sum to 1."""
        scores = self.decision_function(X)
        return log_softmax(log_expit(np.column_stack([-scores, scores]) if scores.ndim == 1 else scores), axis=1)

    def predict_proba(self, X: MatrixLike) -> Array:
        return np.exp(self.predict_log_proba(X))


class CertifiedRegressor(RegressorMixin, CertifiedModel):
    """Ridge, the lasso or the elastic net: it minimises mean (X·w − y)²/2 + ridge·‖w‖²/2 + l1·‖w‖₁.

    The parameters and attributes are those of CertifiedClassifier, and the default ridge is scikit-learn's alpha = 1.
    Dense data is centred, which leaves the intercept free of the ridge. Sparse data cannot be, so there the intercept's
    distance from the mean of y is under the ridge.
    """

    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, target, weights = self._read(X, y, sample_weight)
        target, centre = as_vector("y", target), np.zeros(rows.shape[1])
        offset = np.average(target, weights=weights) if self.fit_intercept else 0.0
        needs_column = self.fit_intercept and not isinstance(rows, np.ndarray)
        if self.fit_intercept and not needs_column:
            centre = as_weights(weights, len(target)) @ rows / len(target)
            rows = rows - centre
        (self.coef_,), (constant,) = self._fit(LeastSquares, rows, [target - offset], weights, needs_column)
        self.intercept_ = float(offset + constant - centre @ self.coef_)
        return self

    def predict(self, X: MatrixLike) -> Array:
        return self._scores(X)
