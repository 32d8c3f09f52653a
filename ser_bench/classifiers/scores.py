"""Labels and one score a class, from any classifier."""

from typing import Any

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.errors import InputError


def labels_and_scores(classifier: Any, X: Array, classes: int) -> tuple[Array, Array]:
    """Scores are probabilities where the model has them, else decision values, else 1 for the predicted class."""
    if hasattr(classifier, "predict_with_scores"):
        labels, scores = classifier.predict_with_scores(X)
    else:
        labels = _checked_labels(classifier, classifier.predict(X.copy()), len(X), classes)  # it may work in place
        scores = _scores(classifier, X)
    if scores is None:
        return labels, np.eye(classes)[labels]
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    return labels, _in_class_order(classifier, scores, classes)


def _checked_labels(classifier: Any, predicted: Any, rows: int, classes: int) -> Array:
    labels = np.ravel(predicted)
    strays = labels[~np.isin(labels, np.arange(classes))]
    if len(labels) != rows or len(strays):
        gave = f"{strays[0]}" if len(strays) else f"{len(labels)} labels for {rows} rows"
        raise InputError(
            f"{type(classifier).__name__}.predict gave {gave}. A classifier gives each row one of the labels that "
            f"it was fitted on, 0 to {classes - 1}. Is this a regressor?"
        )
    return labels.astype(int)


def _scores(classifier: Any, X: Array) -> Array | None:
    if hasattr(classifier, "predict_proba"):
        return np.asarray(classifier.predict_proba(X))
    for_pairs = getattr(classifier, "decision_function_shape", None) == "ovo"  # scikit-learn's, and not one a class
    if hasattr(classifier, "decision_function") and not for_pairs:
        return np.asarray(classifier.decision_function(X))
    return None


def _in_class_order(classifier: Any, scores: Array, classes: int) -> Array:
    """Its columns follow its `classes_`. A class that an inner fold did not train on gets the lowest score."""
    order = np.asarray(getattr(classifier, "classes_", range(scores.shape[1])), dtype=int)
    if len(order) != scores.shape[1] or len(order) > classes:
        raise InputError(f"{type(classifier).__name__} gave {scores.shape[1]} scores a row, for {classes} labels.")
    ordered = np.full((len(scores), classes), scores.min(), dtype=float)
    ordered[:, order] = scores
    return ordered
