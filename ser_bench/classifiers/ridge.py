"""Ridge regression as a classifier, solved from one Gram matrix that every penalty can share."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ser_bench.classifiers.base import Classifier, Weighted
from ser_bench.core.algebra import centred_gram, gram_block_size
from ser_bench.core.arrays import Array
from ser_bench.core.inputs import in_batches
from ser_bench.core.moments import Moments
from ser_bench.core.traits import Traits
from ser_bench.core.validation import new_rows
from ser_bench.settings import component, setting


@component
class Ridge(Weighted, Classifier):
    """Ridge regression on the labels, coded as -1 and 1."""

    alpha: float = setting(1.0, "The penalty.", gt=0)

    traits = Traits(fits_moments=True)
    stored = ("coef_", "intercept_")

    def memory(self, rows: int, features: int) -> int:
        if rows < features:
            return 8 * rows * (2 * rows + gram_block_size(rows))  # their Gram matrix, its copy, and a block of X
        return Moments.bytes_for(features) + 8 * features**2

    def weights_for(self, counts: Array) -> Array:
        """The weight of a row of each class, of which some may be absent."""
        if self.class_weight != "balanced":
            return np.ones(len(counts))
        return counts.sum() / (np.count_nonzero(counts) * np.maximum(counts, 1))

    def fit(self, X: Any, y: Any, memo: dict[Any, Any] | None = None) -> Self:
        """`memo` is shared by fits on the same rows and labels."""
        X, codes = self._checked(X, y)
        memo, key = {} if memo is None else memo, ("ridge", self.class_weight)
        weights = self.weights_for(np.bincount(codes))
        if len(X) >= X.shape[1]:
            if key not in memo:
                memo[key] = _moments_of(X, codes, weights)
            self._fit_by_features(memo[key])
        else:
            if key not in memo:
                mean = weights[codes] @ X / weights[codes].sum()
                memo[key] = mean, centred_gram(X, mean, np.sqrt(weights[codes]))
            self._fit_by_rows(X, codes, weights[codes], *memo[key])
        return self

    def fit_moments(self, moments: Moments) -> Self:
        """`moments` must be weighted as `weights_for` says."""
        self.n_features_in_, self.classes_ = moments.width, np.flatnonzero(moments.counts)
        self._fit_by_features(moments)
        return self

    def decision_function(self, X: Any) -> Array:
        scores = new_rows(self, X) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        return self.predict_with_scores(X)[0]

    def predict_with_scores(self, X: Any) -> tuple[Array, Array]:
        scores = self.decision_function(X)
        best = (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        return self.classes_[best], scores

    def _fit_by_features(self, moments: Moments) -> None:
        """The primal form: one equation a feature."""
        present = moments.counts > 0
        masses, means = (moments.weights * moments.counts)[present], moments.means[present]
        mean = masses @ means / masses.sum()
        codes = self._class_codes()
        offsets = masses @ codes / masses.sum()
        covariances = (means - mean).T @ (masses[:, None] * (codes - offsets))
        self.coef_ = self._solve(lambda: moments.gram(mean), covariances).T
        self.intercept_ = offsets - self.coef_ @ mean

    def _fit_by_rows(self, X: Array, y: Array, weights: Array, mean: Array, gram: Array) -> None:
        """The dual form: one equation a row."""
        targets = self._class_codes()[y]
        offsets = weights @ targets / weights.sum()
        roots = np.sqrt(weights)[:, None]
        duals = roots * self._solve(gram.copy, roots * (targets - offsets))
        self.coef_ = duals.T @ X - np.outer(duals.sum(axis=0), mean)
        self.intercept_ = offsets - self.coef_ @ mean

    def _class_codes(self) -> Array:
        """Each class's targets. Two classes need only the second's column."""
        codes = 2 * np.eye(len(self.classes_)) - 1
        return codes[:, 1:] if len(self.classes_) == 2 else codes

    def _solve(self, new_gram: Callable[[], Array], right: Array) -> Array:
        """Only the Gram matrix's lower half is read, and it is factored in place."""

        def penalized() -> Array:
            gram = new_gram()
            gram.flat[:: len(gram) + 1] += self.alpha
            return gram

        try:
            return cho_solve(cho_factor(penalized().T, overwrite_a=True, check_finite=False), right, check_finite=False)
        except np.linalg.LinAlgError:  # unscaled features can be so large that the penalty is lost in rounding
            lower = np.tril(penalized())
            return np.linalg.lstsq(lower + np.tril(lower, -1).T, right)[0]


def _moments_of(X: Array, y: Array, weights: Array) -> Moments:
    moments = Moments.empty(weights, X.shape[1])
    for rows in in_batches(np.arange(len(X)), X.shape[1]):
        moments.add(X[rows], y[rows])
    return moments
