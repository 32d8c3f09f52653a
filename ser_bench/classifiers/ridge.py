"""Ridge regression as a classifier, solved from one Gram matrix that every penalty can share."""

from typing import Any, Self

import numpy as np
from scipy.linalg import cho_solve

from ser_bench.classifiers.base import Classifier, Weighted
from ser_bench.core.algebra import centred_gram
from ser_bench.core.arrays import Array
from ser_bench.core.validation import new_rows
from ser_bench.settings import component, setting


@component
class Ridge(Weighted, Classifier):
    """Ridge regression on the labels, coded as -1 and 1."""

    alpha: float = setting(1.0, "The penalty.", gt=0)

    stored = ("coef_", "intercept_")

    def memory(self, rows: int, features: int) -> int:
        # The smaller Gram matrix, its penalised copy, and the factor of that.
        return 3 * 8 * min(rows, features) ** 2

    def fit(self, X: Any, y: Any, memo: dict[Any, Any] | None = None) -> Self:
        """`memo` is shared by fits on the same rows and labels."""
        X, codes = self._checked(X, y)
        weights, memo = self._class_weights(codes)[codes], {} if memo is None else memo
        if (key := ("ridge", self.class_weight)) not in memo:
            mean = weights @ X / weights.sum()
            memo[key] = mean, centred_gram(X, mean, np.sqrt(weights))
        mean, gram = memo[key]
        targets = 2 * np.eye(len(self.classes_))[codes, int(len(self.classes_) == 2) :] - 1
        offsets = weights @ targets / weights.sum()
        root = np.sqrt(weights)[:, None]
        targets = root * (targets - offsets)

        def project(values: Array) -> Array:
            """The centred, weighted rows, transposed, times `values`."""
            return ((root * values).T @ X).T - np.outer(mean, (root * values).sum(axis=0))

        wide = X.shape[1] > len(X)
        self.coef_ = (project(self._solve(gram, targets)) if wide else self._solve(gram, project(targets))).T
        self.intercept_ = offsets - self.coef_ @ mean
        return self

    def decision_function(self, X: Any) -> Array:
        scores = new_rows(self, X) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def _solve(self, gram: Array, right: Array) -> Array:
        penalized = gram.copy()
        penalized.flat[:: len(gram) + 1] += self.alpha
        try:
            return cho_solve((np.linalg.cholesky(penalized.T).T, False), right, check_finite=False)
        except np.linalg.LinAlgError:  # unscaled features can be so large that the penalty is lost in rounding
            return np.linalg.lstsq(penalized, right)[0]
