"""What classifiers share: input checks, and labels counted from 0."""

from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ser_bench.arrays import Array
from ser_bench.errors import InputError
from ser_bench.settings import check_settings, component, setting


class Classifier(ClassifierMixin, BaseEstimator):
    """Subclasses write `_fit`, which gets checked float64 rows and labels counted from 0."""

    def fit(self, X: Any, y: Any) -> Self:
        self._fit(*self._checked(X, y))
        return self

    def _checked(self, X: Any, y: Any) -> tuple[Array, Array]:
        check_settings(self)
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"{type(self).__name__} needs two classes or more, and got one class.")
        return X, codes

    def _rows(self, X: Any) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _fit(self, X: Array, y: Array) -> None:
        raise NotImplementedError


class Probabilistic(Classifier):
    """Predicts the most probable class. Subclasses write `_probabilities`."""

    def predict_proba(self, X: Any) -> Array:
        return self._probabilities(self._rows(X))

    def predict(self, X: Any) -> Array:
        return self.predict_with_scores(X)[0]

    def predict_with_scores(self, X: Any) -> tuple[Array, Array]:
        scores = self.predict_proba(X)
        return self.classes_[scores.argmax(axis=1)], scores

    def _probabilities(self, X: Array) -> Array:
        raise NotImplementedError


@component
class Weighted:
    class_weight: Literal["none", "balanced"] = setting("none", "`balanced` makes every class count the same.")

    def _class_weights(self, y: Array) -> Array:
        counts = np.bincount(y)
        return len(y) / (len(counts) * counts) if self.class_weight == "balanced" else np.ones(len(counts))

    def _log_priors(self, y: Array) -> Array:
        return np.log(np.bincount(y) * self._class_weights(y) / len(y))

    @property
    def _library_weight(self) -> str | None:
        return "balanced" if self.class_weight == "balanced" else None
