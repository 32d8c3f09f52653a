"""One label a clip, with a detector for each label against the rest (Daqrouq et al., 2024)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.exhibits import Exhibit, Table, percent
from ser_bench.core.metrics import Claim, Estimate
from ser_bench.core.predictions import Answers, Predictions
from ser_bench.core.task import Score, Targets
from ser_bench.tasks.classes import Accuracy, Classes, by_class
from ser_bench.tasks.rates import Rates, mean_over_classes, roc_curves

_FIGURES = {"accuracy": "Accuracy", "majority": "Majority baseline", "tpr": "TPR", "fnr": "FNR", "auc": "AUC"}


class DetectorAccuracy(Score):
    """The mean over the detectors. metrics.json keeps it in one entry with their other figures."""

    name, title = "one_vs_rest", "One-against-rest accuracy"
    by_group = False

    def credit(self, predictions: Predictions) -> Array:
        return (_matrix(predictions, "detected") == _truth(predictions)).mean(axis=1)

    def chance(self, predictions: Predictions) -> float:
        shares = _truth(predictions).mean(axis=0)
        return float(np.maximum(shares, 1 - shares).mean())

    def decisions(self, predictions: Predictions) -> int:
        return len(predictions.classes)

    def write(self, estimate: Estimate, metrics: dict[str, Any]) -> None:
        interval = [estimate.low, estimate.high]
        metrics[self.name] |= {"accuracy": estimate.value, "majority": estimate.chance, "interval": interval}

    def read(self, metrics: Mapping[str, Any]) -> Estimate:
        own = metrics[self.name]
        low, high = own["interval"]
        return Estimate(own["accuracy"], low, high, own["majority"])


class Detectors(Classes):
    """As `multiclass`, and the method is fitted once more for each label against the rest."""

    description = "one against the rest"
    scores = (*Classes.scores, DetectorAccuracy())
    ranked_by = DetectorAccuracy()
    in_studies = (DetectorAccuracy(), Accuracy())

    def targets_of_models(self, targets: Targets) -> list[Targets]:
        detectors = [
            Targets(["the rest", name], (targets.values == code).astype(int)) for code, name in enumerate(targets.names)
        ]
        return [targets, *detectors]

    def extra_columns(self, targets: Targets, answers: Sequence[Answers]) -> dict[str, Array]:
        detected = np.column_stack([detector.predicted for detector in answers[1:]])
        scores = np.column_stack([detector.scores[:, 1] for detector in answers[1:]])
        return by_class("detected", targets.names, detected) | by_class("detector_score", targets.names, scores)

    def details(self, predictions: Predictions) -> dict[str, Any]:
        per_class = _per_detector(predictions)
        means = {figure: mean_over_classes(per_class, figure) for figure in _FIGURES}
        return super().details(predictions) | {DetectorAccuracy.name: means | {"per_class": per_class}}

    def exhibits(self, predictions: Predictions) -> list[Exhibit]:
        rows = [
            [label, *(percent(own[figure]) for figure in _FIGURES)] for label, own in _per_detector(predictions).items()
        ]
        table = Table("Detectors", ["Against the rest", *_FIGURES.values()], rows, prominent=True)
        return [table, *super().exhibits(predictions)]

    def roc(self, predictions: Predictions) -> Exhibit:
        scores = _matrix(predictions, "detector_score")
        return roc_curves("ROC curves of the detectors", predictions.classes, predictions.label, scores)

    def claims(self, paper: Claim) -> dict[str, float | None]:
        return {DetectorAccuracy.name: paper["accuracy"], "uar": paper["uar"]}


def _truth(predictions: Predictions) -> Array:
    return predictions.label[:, None] == np.arange(len(predictions.classes))


def _matrix(predictions: Predictions, prefix: str) -> Array:
    return np.column_stack([predictions.extra[f"{prefix}_{name}"] for name in predictions.classes])


def _per_detector(predictions: Predictions) -> dict[str, dict[str, Any]]:
    columns = _truth(predictions).T, _matrix(predictions, "detected").T == 1, _matrix(predictions, "detector_score").T
    per_class = {}
    for name, truth, detected, scores in zip(predictions.classes, *columns):
        rates, share = Rates.of(truth, detected, scores), float(truth.mean())
        per_class[name] = {
            "accuracy": float(np.mean(truth == detected)),
            "majority": max(share, 1 - share),
            "tpr": rates.recall,
            "fnr": None if rates.recall is None else 1 - rates.recall,
            "auc": rates.auc,
        }
    return per_class
