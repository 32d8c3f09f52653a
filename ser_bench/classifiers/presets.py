"""scikit-learn's classifiers under short names, with the papers' defaults."""

from typing import Any, ClassVar, Literal

from ser_bench.arrays import Array
from ser_bench.classifiers.base import Probabilistic, Weighted
from ser_bench.classifiers.ridge import Ridge  # noqa: F401  (models of format 1 look for it here)
from ser_bench.settings import component, setting


class _Preset(Probabilistic):
    model_: Any

    def _probabilities(self, X: Array) -> Array:
        return self.model_.predict_proba(X)


@component
class Knn(_Preset):
    """Nearest neighbours with equal votes."""

    k: int = setting(10, "Neighbours, or all training rows if there are fewer.", ge=1)
    metric: Literal["cosine", "euclidean", "manhattan"] = setting("cosine", "The distance.")

    def _fit(self, X: Array, y: Array) -> None:
        from sklearn.neighbors import KNeighborsClassifier

        self.model_ = KNeighborsClassifier(min(self.k, len(X)), metric=self.metric, algorithm="brute").fit(X, y)


@component
class Logistic(Weighted, _Preset):
    """Logistic regression with a ridge penalty."""

    C: float = setting(1.0, "The inverse of the penalty.", gt=0)
    max_iter: int = setting(1000, "L-BFGS iterations at most.", ge=1)

    def _fit(self, X: Array, y: Array) -> None:
        from sklearn.linear_model import LogisticRegression

        self.model_ = LogisticRegression(C=self.C, max_iter=self.max_iter, class_weight=self._library_weight).fit(X, y)
        self.n_iter_ = self.model_.n_iter_


@component
class Mlp(Weighted, _Preset):
    """A network with one hidden layer."""

    units: int = setting(100, "Hidden units.", ge=1)
    activation: Literal["relu", "sigmoid", "tanh"] = setting("relu", "Their activation.")
    alpha: float = setting(0.0, "The L2 penalty.", ge=0)
    solver: Literal["lbfgs", "adam"] = setting("lbfgs", "The optimiser.")
    max_iter: int = setting(1000, "Iterations (with Adam, epochs) at most.", ge=1)
    random_state: int = 0

    def _fit(self, X: Array, y: Array) -> None:
        from sklearn.neural_network import MLPClassifier

        activation = "logistic" if self.activation == "sigmoid" else self.activation
        self.model_ = MLPClassifier((self.units,), activation, solver=self.solver, alpha=self.alpha)
        self.model_.set_params(max_iter=self.max_iter, random_state=self.random_state)
        self.model_.fit(X, y, sample_weight=self._class_weights(y)[y] if self._library_weight else None)
        self.n_iter_ = self.model_.n_iter_


@component
class RandomForest(Weighted, _Preset):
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
class GradientBoosting(Weighted, _Preset):
    """Histogram gradient boosting."""

    rounds: int = setting(100, "Boosting rounds.", ge=1)
    learning_rate: float = setting(0.1, "The shrinkage.", gt=0)
    max_depth: int | None = setting(None, "The trees' depth at most.", ge=1)
    random_state: int = 0

    holds_gil: ClassVar = True

    def _fit(self, X: Array, y: Array) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        # Its own early stopping splits rows at random, which would put a clip's copies on both sides.
        self.model_ = HistGradientBoostingClassifier(early_stopping=False, class_weight=self._library_weight)
        self.model_.set_params(max_iter=self.rounds, learning_rate=self.learning_rate, max_depth=self.max_depth)
        self.model_.set_params(random_state=self.random_state).fit(X, y)
