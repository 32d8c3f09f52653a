"""Linear discriminants on random subspaces (Ho, IEEE Transactions on PAMI 20(8), 1998)."""

import numpy as np
from scipy.special import softmax

from ser_bench.classifiers.base import Probabilistic, Weighted
from ser_bench.core.arrays import Array
from ser_bench.settings import component, setting

_RIDGE = 1e-6  # on the correlation matrix, so that collinear features do no harm


@component
class SubspaceDiscriminant(Weighted, Probabilistic):
    """The mean posterior of linear discriminants, each on a random share of the features."""

    learners: int = setting(30, "Discriminants.", ge=1)
    share: float = setting(0.5, "The share of features that each sees.", gt=0, le=1)
    random_state: int = 0

    stored = ("mean_", "coef_", "intercept_")

    def _fit(self, X: Array, y: Array) -> None:
        n, d = X.shape
        means = np.stack([X[y == label].mean(axis=0) for label in range(len(self.classes_))])
        residuals = (X - means[y]) / np.sqrt(n)
        scale = np.linalg.norm(residuals, axis=0)
        scale[scale < 1e-12] = 1
        self.mean_ = X.mean(axis=0)
        residuals, means = residuals / scale, (means - self.mean_) / scale
        size = max(1, round(self.share * d))
        covariance = residuals.T @ residuals if size <= n else None  # one matrix serves every learner
        random = np.random.default_rng(self.random_state)
        self.subspaces_ = np.stack([np.sort(random.choice(d, size, replace=False)) for _ in range(self.learners)])
        self.coef_ = np.zeros((self.learners, len(means), d))
        for coef, columns in zip(self.coef_, self.subspaces_):
            centres = means[:, columns].T
            if covariance is not None:
                solved = np.linalg.solve(covariance[np.ix_(columns, columns)] + _RIDGE * np.eye(size), centres)
            else:  # more features than rows: the pseudo-inverse, through the rows' Gram matrix
                part = residuals[:, columns]
                gram = part @ part.T
                inverse = np.linalg.inv(gram + _RIDGE * np.trace(gram) / n * np.eye(n) + 1e-12 * np.eye(n))
                solved = part.T @ (inverse @ (inverse @ (part @ centres)))
            coef[:, columns] = solved.T
        self.intercept_ = self._log_priors(y) - 0.5 * (self.coef_ * means).sum(axis=2)
        self.coef_ /= scale

    def _probabilities(self, X: Array) -> Array:
        scores = np.tensordot(X - self.mean_, self.coef_, axes=(1, 2)) + self.intercept_
        return softmax(scores, axis=2).mean(axis=1)
