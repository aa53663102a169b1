"""Linear models with scikit-learn's interface."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit, log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from solvers.arrays import Array, Matrix, MatrixLike, as_matrix, as_vector, as_weights
from solvers.errors import InputError, exact, whole
from solvers.fitting.centring import Centred
from solvers.fitting.duality import Fitted
from solvers.fitting.fit import fit
from solvers.fitting.subproblems import Subproblems
from solvers.problems.linear import LeastSquares, Logistic
from solvers.problems.multinomial import Multinomial

from ..api.certify import certify
from ..api.stored import stored_theorem

# A class whose score is this far below another's has probability zero, in floats.
IMPOSSIBLE = 750.0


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
        warm_start: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.ridge = ridge
        self.l1 = l1
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def penalty(self) -> str:
        """From this, SelectFromModel knows to keep the non-zero coefficients of a lasso."""
        return "l1" if self.l1 else "l2"

    def _read(self, X: MatrixLike, y: ArrayLike, weights: ArrayLike | None) -> tuple[Matrix, Array, Array, np.dtype]:
        for name in ("fit_intercept", "warm_start"):
            if getattr(self, name) not in (True, False):
                raise InputError(f"{name} must be True or False, not {getattr(self, name)!r}")
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=[np.float64, np.float32])
        n, given = np.shape(y)[0], np.asarray(1.0 if weights is None else weights)
        given = given if given.ndim else np.full(n, given)
        as_weights(given, n)  # Bad weights are refused before anything is averaged with them.
        return as_matrix(X), np.asarray(y), as_vector("the weights", given), np.dtype(X.dtype)

    def _fit(self, model: type[Fitted], rows: Matrix, target: Array, weights: Array, dtype: np.dtype) -> Array:
        """A row for each score, with its coefficients and last its intercept."""
        tol, max_iter = float(exact("tol", self.tol)), whole("max_iter", self.max_iter)
        # A weight of 2 is a repeated row, so it is the total weight that stands for n.
        ridge = 1 / exact("the total weight", f"{weights.sum():.12g}") if self.ridge is None else self.ridge
        data = Centred(model, rows, target, weights, ridge, self.l1, bool(self.fit_intercept))
        if self.warm_start and hasattr(self, "coef_"):
            data.start_at(np.column_stack([np.atleast_2d(self.coef_), np.atleast_1d(self.intercept_)]))
        subproblems = Subproblems(data.problem)
        # Every round begins with a new snapshot, so it seldom needs another.
        certificate = certify(stored_theorem("l-svrg-long-step"), subproblems, p=Fraction(1, 8 * len(target)))
        tolerance = tol * data.scale
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        x, bound, rounds = fit(subproblems, certificate.parameters, tolerance, max_iter, seed, data.rank)
        if not bound <= tolerance:
            data.refuse_enormous_row()
            warnings.warn(
                f"after {rounds} rounds, with max_iter={max_iter}, the gap is only known to be at most "
                f"{bound:.2g}, and tol={tol:g} asks for {tolerance:.2g}. Raise max_iter, ridge or tol.",
                ConvergenceWarning,
                stacklevel=3,
            )
        solution, self.gap_bound_ = data.solution(x, bound, dtype)
        self.certificate_, self.n_iter_ = certificate, rounds
        return solution

    def _scores(self, X: MatrixLike) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", reset=False) @ self.coef_.T + self.intercept_


class CertifiedClassifier(ClassifierMixin, CertifiedModel):
    """Logistic regression: it minimises the mean logistic loss + ridge·‖w‖²/2 + l1·‖w‖₁.

    With more than two classes the loss is multinomial. The intercept is under neither penalty.

    Parameters
    ----------
    ridge : float, default 1/n
        The default is scikit-learn's C = 1.
    l1 : float, default 0
    tol : float, default 1e-8
        The fit stops once the objective is known to be within `tol` of its minimum. Where twice the loss of the best
        constant is below 1, as with a rare class, `tol` is multiplied by that.
    fit_intercept : bool, default True
    max_iter : int, default 1000
        The most rounds, each of up to n steps or one Newton step. A fit that ends there gives a ConvergenceWarning.
    class_weight : dict, "balanced" or None
        It multiplies the weight of each row by that of its class.
    warm_start : bool, default False
        Whether a fit begins at the coefficients of the last one.
    random_state : int, RandomState or None
        It decides the order in which rows are drawn.

    Attributes
    ----------
    coef_, intercept_, classes_ : as in scikit-learn's LogisticRegression
    certificate_ : the Certificate of the steps within each round
    gap_bound_ : a bound on how far the objective is above its minimum
    n_iter_ : the rounds taken
    """

    def __init__(
        self,
        ridge: float | None = None,
        *,
        l1: float = 0.0,
        tol: float = 1e-8,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        class_weight: Mapping[Any, float] | str | None = None,
        warm_start: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        settings: dict[str, Any] = {"max_iter": max_iter, "warm_start": warm_start, "random_state": random_state}
        super().__init__(ridge, l1=l1, tol=tol, fit_intercept=fit_intercept, **settings)
        self.class_weight = class_weight

    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, labels, weights, dtype = self._read(X, y, sample_weight)
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"a classifier needs at least two classes, and y has only one class, {classes[0]!r}")
        weights = weights * self._class_weights(classes, labels, np.bincount(codes, weights))[codes]
        as_weights(weights, len(codes))
        # The best intercept of a class of weight zero is −∞, where it leaves the others to themselves.
        kept = (np.bincount(codes, weights) > 0) | (not self.fit_intercept)
        model = Logistic if len(classes) == 2 and kept.all() else Multinomial
        solution = self._fit(model, rows, np.maximum(np.cumsum(kept) - 1, 0)[codes], weights, dtype)
        if not kept.all():
            every = np.zeros((len(classes), solution.shape[1]), dtype)
            every[kept] = solution
            every[~kept, -1] = min((rows @ solution[:, :-1].T + solution[:, -1]).max(axis=1).min(), 0) - IMPOSSIBLE
            solution = np.diff(every, axis=0) if len(classes) == 2 else every
        self.classes_, self.coef_, self.intercept_ = classes, solution[:, :-1].copy(), solution[:, -1].copy()
        return self

    def _class_weights(self, classes: Array, labels: Array, totals: Array) -> Array:
        if isinstance(self.class_weight, str) and self.class_weight == "balanced":
            return np.divide(
                totals.sum() / np.count_nonzero(totals), totals, out=np.zeros(len(totals)), where=totals > 0
            )
        if self.class_weight is None:
            return np.ones(len(classes))
        return compute_class_weight(self.class_weight, classes=classes, y=labels)

    def decision_function(self, X: MatrixLike) -> Array:
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: MatrixLike) -> Array:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def predict_log_proba(self, X: MatrixLike) -> Array:
        scores = self.decision_function(X)
        return log_expit(np.column_stack([-scores, scores])) if scores.ndim == 1 else log_softmax(scores, axis=1)

    def predict_proba(self, X: MatrixLike) -> Array:
        return np.exp(self.predict_log_proba(X))


class CertifiedRegressor(RegressorMixin, CertifiedModel):
    """Ridge, the lasso or the elastic net: it minimises mean (X·w − y)²/2 + ridge·‖w‖²/2 + l1·‖w‖₁.

    The parameters and attributes are those of CertifiedClassifier, but for `class_weight`. The default ridge is
    scikit-learn's alpha = 1, and `tol` is multiplied by the variance of y.
    """

    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, target, weights, dtype = self._read(X, y, sample_weight)
        (solution,) = self._fit(LeastSquares, rows, as_vector("y", target), weights, dtype)
        self.coef_, self.intercept_ = solution[:-1], solution[-1]
        return self

    def predict(self, X: MatrixLike) -> Array:
        return self._scores(X)
