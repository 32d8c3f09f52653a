"""scikit-learn's classifiers under short names, with the papers' defaults."""

from typing import Any, Literal

import numpy as np
from scipy.special import expit, softmax

from ser_bench.classifiers.base import Probabilistic, Weighted
from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.settings import component, setting

_ACTIVATIONS: dict[str, Any] = {"relu": lambda values: np.maximum(values, 0), "sigmoid": expit, "tanh": np.tanh}


class _Trees(Probabilistic):
    stored = ("model_",)

    def _probabilities(self, X: Array) -> Array:
        return self.model_.predict_proba(X)


def _from_logits(logits: Array) -> Array:
    """For two classes, scikit-learn has one column: the second's log odds."""
    return softmax(logits, axis=1) if logits.shape[1] > 1 else expit(np.hstack([-logits, logits]))


@component
class Knn(Probabilistic):
    """Nearest neighbours with equal votes."""

    k: int = setting(10, "Neighbours, or all training rows if there are fewer.", ge=1)
    metric: Literal["cosine", "euclidean", "manhattan"] = setting("cosine", "The distance.")

    traits = Traits(needs_scaling=True)
    stored = ("rows_", "labels_")

    def _fit(self, X: Array, y: Array) -> None:
        self.rows_, self.labels_ = X, y

    def _probabilities(self, X: Array) -> Array:
        from sklearn.neighbors import KNeighborsClassifier

        model = KNeighborsClassifier(min(self.k, len(self.rows_)), metric=self.metric, algorithm="brute")
        return model.fit(self.rows_, self.labels_).predict_proba(X)


@component
class Logistic(Weighted, Probabilistic):
    """Logistic regression with a ridge penalty."""

    C: float = setting(1.0, "The inverse of the penalty.", gt=0)
    max_iter: int = setting(1000, "L-BFGS iterations at most.", ge=1)

    traits = Traits(needs_scaling=True)
    stored = ("coef_", "intercept_")

    def _fit(self, X: Array, y: Array) -> None:
        from sklearn.linear_model import LogisticRegression

        self._keep(LogisticRegression(C=self.C, max_iter=self.max_iter, class_weight=self._library_weight).fit(X, y))

    def _keep(self, fitted: Any) -> None:
        self.coef_, self.intercept_, self.n_iter_ = fitted.coef_, fitted.intercept_, fitted.n_iter_

    def _probabilities(self, X: Array) -> Array:
        return _from_logits(X @ self.coef_.T + self.intercept_)


@component
class Mlp(Weighted, Probabilistic):
    """A network with one hidden layer."""

    units: int = setting(100, "Hidden units.", ge=1)
    activation: Literal["relu", "sigmoid", "tanh"] = setting("relu", "Their activation.")
    alpha: float = setting(0.0, "The L2 penalty.", ge=0)
    solver: Literal["lbfgs", "adam"] = setting("lbfgs", "The optimiser.")
    max_iter: int = setting(1000, "Iterations (with Adam, epochs) at most.", ge=1)
    random_state: int = 0

    traits = Traits(shares_gil=True, needs_scaling=True)
    stored = ("coefs_", "intercepts_")

    def _fit(self, X: Array, y: Array) -> None:
        from sklearn.neural_network import MLPClassifier

        activation = "logistic" if self.activation == "sigmoid" else self.activation
        model = MLPClassifier((self.units,), activation, solver=self.solver, alpha=self.alpha)
        model.set_params(max_iter=self.max_iter, random_state=self.random_state)
        self._keep(model.fit(X, y, sample_weight=self._class_weights(y)[y] if self._library_weight else None))

    def _keep(self, fitted: Any) -> None:
        self.coefs_, self.intercepts_, self.n_iter_ = fitted.coefs_, fitted.intercepts_, fitted.n_iter_

    def _probabilities(self, X: Array) -> Array:
        hidden = _ACTIVATIONS[self.activation](X @ self.coefs_[0] + self.intercepts_[0])
        return _from_logits(hidden @ self.coefs_[1] + self.intercepts_[1])


@component
class RandomForest(Weighted, _Trees):
    """A random forest."""

    trees: int = setting(100, "Trees.", ge=1)
    max_depth: int | None = setting(None, "Their depth at most.", ge=1)
    random_state: int = 0
    n_jobs: int = 1

    def _fit(self, X: Array, y: Array) -> None:
        from sklearn.ensemble import RandomForestClassifier

        self.model_ = RandomForestClassifier(self.trees, max_depth=self.max_depth, class_weight=self._library_weight)
        self.model_.set_params(random_state=self.random_state, n_jobs=self.n_jobs).fit(X, y)
        self.model_.n_jobs = 1  # in threads, the trees' votes would be summed in any order


@component
class GradientBoosting(Weighted, _Trees):
    """Histogram gradient boosting."""

    rounds: int = setting(100, "Boosting rounds.", ge=1)
    learning_rate: float = setting(0.1, "The shrinkage.", gt=0)
    max_depth: int | None = setting(None, "The trees' depth at most.", ge=1)
    random_state: int = 0

    traits = Traits(holds_gil=True)

    def _fit(self, X: Array, y: Array) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        # Its own early stopping splits rows at random, which would put a clip's copies on both sides.
        self.model_ = HistGradientBoostingClassifier(early_stopping=False, class_weight=self._library_weight)
        self.model_.set_params(max_iter=self.rounds, learning_rate=self.learning_rate, max_depth=self.max_depth)
        self.model_.set_params(random_state=self.random_state).fit(X, y)
