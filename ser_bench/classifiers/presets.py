"""scikit-learn's classifiers under short names, with the papers' defaults."""

from typing import Any, Literal

import numpy as np
from scipy.special import expit, softmax

from ser_bench.classifiers.base import TYPICAL_CLASSES, Probabilistic, Weighted
from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.settings import component, setting

_ACTIVATIONS: dict[str, Any] = {"relu": lambda values: np.maximum(values, 0), "sigmoid": expit, "tanh": np.tanh}
_BINNING_ROWS = 200_000  # past it, gradient boosting finds its bins from a copy of this many
_QUERIES = 256  # rows whose neighbours are sought at a time


class _Trees(Probabilistic):
    stored = ("model_",)

    def _probabilities(self, X: Array) -> Array:
        return self.model_.predict_proba(X)


def _from_logits(logits: Array) -> Array:
    """For two classes, scikit-learn has one column: the second's log odds."""
    if logits.shape[1] == 1:
        return expit(np.hstack([-logits, logits]))
    return softmax(logits, axis=1)


@component
class Knn(Probabilistic):
    """Nearest neighbours with equal votes."""

    k: int = setting(10, "Neighbours, or all training rows if there are fewer.", ge=1)
    metric: Literal["cosine", "euclidean", "manhattan"] = setting("cosine", "The distance.")

    traits = Traits(needs_scaling=True)
    stored = ("rows_", "labels_")

    def memory(self, rows: int, features: int) -> int:
        if self.metric != "cosine":
            return 0  # scikit-learn keeps only the nearest as it goes
        distances = 8 * min(_QUERIES, rows) * rows
        unit_rows = 8 * rows * features
        return distances + max(distances, unit_rows)  # the distances' order, after the unit rows are let go

    def _fit(self, X: Array, y: Array) -> None:
        self.rows_, self.labels_ = X, y

    def _probabilities(self, X: Array) -> Array:
        from sklearn.neighbors import KNeighborsClassifier

        model = KNeighborsClassifier(min(self.k, len(self.rows_)), metric=self.metric, algorithm="brute")
        model.fit(self.rows_, self.labels_)
        blocks = [X[start : start + _QUERIES] for start in range(0, len(X), _QUERIES)]
        return np.vstack([model.predict_proba(block) for block in blocks])


@component
class Logistic(Weighted, Probabilistic):
    """Logistic regression with a ridge penalty."""

    C: float = setting(1.0, "The inverse of the penalty.", gt=0)
    max_iter: int = setting(1000, "L-BFGS iterations at most.", ge=1)

    traits = Traits(needs_scaling=True)
    stored = ("coef_", "intercept_")

    def _fit(self, X: Array, y: Array) -> None:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(C=self.C, max_iter=self.max_iter, class_weight=self._library_weight)
        model.fit(X, y)
        self.coef_ = model.coef_
        self.intercept_ = model.intercept_
        self.n_iter_ = model.n_iter_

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

    def memory(self, rows: int, features: int) -> int:
        weights = 8 * (features + TYPICAL_CLASSES) * self.units
        activations = 8 * rows * self.units
        if self.solver == "adam":
            return 8 * weights + activations // 2  # it trains on batches, and predicts a part of the rows
        return 40 * weights + 3 * activations  # L-BFGS remembers ten steps and their gradients

    def _fit(self, X: Array, y: Array) -> None:
        from sklearn.neural_network import MLPClassifier

        activation = "logistic" if self.activation == "sigmoid" else self.activation
        model = MLPClassifier(
            hidden_layer_sizes=(self.units,),
            activation=activation,
            solver=self.solver,
            alpha=self.alpha,
            max_iter=self.max_iter,
            random_state=self.random_state,
        )
        row_weights = self._class_weights(y)[y] if self._library_weight else None
        model.fit(X, y, sample_weight=row_weights)
        self.coefs_ = model.coefs_
        self.intercepts_ = model.intercepts_
        self.n_iter_ = model.n_iter_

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

    def memory(self, rows: int, features: int) -> int:
        nodes = rows // 2  # of a full tree, on classes that overlap as emotions do
        if self.max_depth is not None:
            nodes = min(nodes, 2 ** min(self.max_depth + 1, 40))
        node_bytes = 64 + 8 * TYPICAL_CLASSES
        return 4 * rows * features + self.trees * nodes * node_bytes

    def _fit(self, X: Array, y: Array) -> None:
        from sklearn.ensemble import RandomForestClassifier

        self.model_ = RandomForestClassifier(
            n_estimators=self.trees,
            max_depth=self.max_depth,
            class_weight=self._library_weight,
            random_state=self.random_state,
            n_jobs=self.n_jobs,
        )
        self.model_.fit(X, y)
        self.model_.n_jobs = 1  # in threads, the trees' votes would be summed in any order


@component
class GradientBoosting(Weighted, _Trees):
    """Histogram gradient boosting."""

    rounds: int = setting(100, "Boosting rounds.", ge=1)
    learning_rate: float = setting(0.1, "The shrinkage.", gt=0)
    max_depth: int | None = setting(None, "The trees' depth at most.", ge=1)
    random_state: int = 0

    traits = Traits(holds_gil=True)

    def memory(self, rows: int, features: int) -> int:
        binned = rows * features
        sample = 8 * _BINNING_ROWS * features if rows > _BINNING_ROWS else 0
        gradients = 50 * TYPICAL_CLASSES * rows
        histogram = 20 * 256 * features
        growing_leaves = min(16, rows // 80 + 1)  # each holds a histogram
        return max(sample, binned + gradients + growing_leaves * histogram)

    def _fit(self, X: Array, y: Array) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        # Its own early stopping splits rows at random, which would put a clip's copies on both sides.
        self.model_ = HistGradientBoostingClassifier(
            max_iter=self.rounds,
            learning_rate=self.learning_rate,
            max_depth=self.max_depth,
            early_stopping=False,
            class_weight=self._library_weight,
            random_state=self.random_state,
        )
        self.model_.fit(X, y)
