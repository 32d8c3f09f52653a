"""Labels and one score a class, from any classifier."""

from typing import Any

import numpy as np

from ser_bench.core.arrays import Array


def labels_and_scores(classifier: Any, X: Array, classes: int) -> tuple[Array, Array]:
    """Scores are probabilities where the model has them, else decision values, else 1 for the predicted class."""
    if hasattr(classifier, "predict_with_scores"):
        labels, scores = classifier.predict_with_scores(X)
    else:
        labels = np.asarray(classifier.predict(X.copy()), dtype=int)  # it may work in place
        method = getattr(classifier, "predict_proba", None) or getattr(classifier, "decision_function", None)
        scores = np.asarray(method(X)) if method else np.eye(classes)[labels]
    return labels, np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
