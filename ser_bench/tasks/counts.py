"""Scores from labels and predictions."""

from collections.abc import Callable

import numpy as np

from ser_bench.core.arrays import Array


def confusion(label: Array, predicted: Array, classes: int) -> Array:
    return np.bincount(label * classes + predicted, minlength=classes**2).reshape(classes, classes)


def uar(matrix: Array) -> Array:
    return _mean_ratio(matrix.diagonal(), matrix.sum(axis=1))


def tallies(label: Array, predicted: Array, units: Array, classes: int) -> Array:
    """Hits, true counts and predicted counts, each by unit and class. The headline scores need no more."""
    size = (units.max() + 1) * classes
    counted = ((label, label == predicted), (label, None), (predicted, None))
    return np.stack([np.bincount(units * classes + c, weights, size) for c, weights in counted]).reshape(3, -1, classes)


def _mean_ratio(part: Array, whole: Array) -> Array:
    """The mean of part / whole over the classes that occur."""
    return (part / np.maximum(whole, 1)).sum(axis=-1) / np.maximum((whole > 0).sum(axis=-1), 1)


HEADLINE: dict[str, Callable[[Array], Array]] = {
    "accuracy": lambda t: t[0].sum(axis=-1) / np.maximum(t[1].sum(axis=-1), 1),
    "uar": lambda t: _mean_ratio(t[0], t[1]),
    "macro_f1": lambda t: _mean_ratio(2 * t[0], t[1] + t[2]),
}


def binary(truth: Array, answer: Array, scores: Array) -> dict[str, float | None]:
    """One class against the rest. A figure that is undefined is None."""
    hits, positives, alarms = int((truth & answer).sum()), int(truth.sum()), int(answer.sum())
    negatives = len(truth) - positives
    false_rate, true_rate = roc(truth, scores)
    return {
        "support": positives,
        "precision": hits / max(alarms, 1),
        "recall": hits / positives if positives else None,
        "specificity": 1 - (alarms - hits) / negatives if negatives else None,
        "f1": 2 * hits / max(positives + alarms, 1),
        "auc": float(np.trapezoid(true_rate, false_rate)) if positives and negatives else None,
    }


def roc(truth: Array, scores: Array) -> tuple[Array, Array]:
    """False and true positive rates at each distinct threshold."""
    order = np.argsort(-scores, kind="stable")
    ends = np.append(np.flatnonzero(scores[order][1:] != scores[order][:-1]), len(order) - 1)
    true = np.append(0, np.cumsum(truth[order])[ends])
    false = np.append(0, ends + 1) - true
    return false / max(false[-1], 1), true / max(true[-1], 1)
