"""What classifiers share: input checks, and labels counted from 0."""

from contextlib import AbstractContextManager
from typing import Any, ClassVar, Literal, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin

from ser_bench.core.arrays import Array
from ser_bench.core.validation import labelled_rows, new_rows
from ser_bench.settings import component, setting

# Memory is estimated before the labels are looked at. Few corpora have fewer emotions than this.
TYPICAL_CLASSES = 4


def unchecked() -> AbstractContextManager[None]:
    """For calling scikit-learn with rows and settings that have been checked."""
    return config_context(assume_finite=True, skip_parameter_validation=True)


class Classifier(ClassifierMixin, BaseEstimator):
    """Subclasses write `_fit`, which gets checked float64 rows and labels counted from 0."""

    # The fitted attributes that a model file keeps. A subclass names those that it adds to its bases'.
    stored: ClassVar[tuple[str, ...]] = ("n_features_in_", "classes_")

    def memory(self, rows: int, features: int) -> int:
        """The bytes that fitting and predicting need, besides the input."""
        return 0

    def fit(self, X: Any, y: Any) -> Self:
        X, codes = self._checked(X, y)
        with unchecked():
            self._fit(X, codes)
        return self

    def _checked(self, X: Any, y: Any) -> tuple[Array, Array]:
        X, self.classes_, codes = labelled_rows(self, X, y)
        return X, codes

    def _fit(self, X: Array, y: Array) -> None:
        raise NotImplementedError


class Probabilistic(Classifier):
    """Predicts the most probable class. Subclasses write `_probabilities`."""

    def predict_proba(self, X: Any) -> Array:
        X = new_rows(self, X)
        with unchecked():
            return self._probabilities(X)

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
        if self.class_weight == "balanced":
            return len(y) / (len(counts) * counts)
        return np.ones(len(counts))

    def _log_priors(self, y: Array) -> Array:
        return np.log(np.bincount(y) * self._class_weights(y) / len(y))

    @property
    def _library_weight(self) -> str | None:
        return "balanced" if self.class_weight == "balanced" else None
