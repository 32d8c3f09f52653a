"""How well one class is told from the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.exhibits import Curves


@dataclass(frozen=True)
class Rates:
    """A figure that is undefined, for want of positive or negative rows, is None."""

    support: int
    precision: float
    recall: float | None
    specificity: float | None
    f1: float
    auc: float | None

    @classmethod
    def of(cls, truth: Array, answer: Array, scores: Array) -> "Rates":
        hits, positives, alarms = int((truth & answer).sum()), int(truth.sum()), int(answer.sum())
        negatives = len(truth) - positives
        return cls(
            support=positives,
            precision=hits / max(alarms, 1),
            recall=hits / positives if positives else None,
            specificity=1 - (alarms - hits) / negatives if negatives else None,
            f1=2 * hits / max(positives + alarms, 1),
            auc=_area(*roc(truth, scores)) if positives and negatives else None,
        )


def roc(truth: Array, scores: Array) -> tuple[Array, Array]:
    """False and true positive rates at each distinct threshold."""
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    last_of_each = np.append(np.flatnonzero(ranked[1:] != ranked[:-1]), len(order) - 1)
    true = np.append(0, np.cumsum(truth[order])[last_of_each])
    false = np.append(0, last_of_each + 1) - true
    return false / max(false[-1], 1), true / max(true[-1], 1)


def roc_curves(title: str, classes: Sequence[str], label: Array, scores: Array) -> Curves:
    lines = {}
    for code, name in enumerate(classes):
        truth = label == code
        if truth.any() and not truth.all():
            false, true = roc(truth, scores[:, code])
            lines[f"{name}, AUC {_area(false, true):.3f}"] = false, true
    return Curves(title, "False positive rate", "True positive rate", lines)


def mean_over_classes(per_class: Mapping[str, Mapping[str, Any]], figure: str) -> float | None:
    values = [own[figure] for own in per_class.values() if own[figure] is not None]
    return float(np.mean(values)) if values else None


def _area(false: Array, true: Array) -> float:
    return float(np.trapezoid(true, false))
