"""All the scores of `metrics.json`, from the predictions."""

from typing import Any

import numpy as np

from ser_bench.evaluation.metrics import HEADLINE, binary, tallies
from ser_bench.evaluation.predictions import Predictions
from ser_bench.evaluation.statistics import interval


def summarize(p: Predictions, by_speaker: bool) -> dict[str, Any]:
    units, clips = p.units(by_speaker), int(p.units(False).max()) + 1
    counted = tallies(p.label, p.predicted, units, len(p.classes))
    per_class = {name: binary(p.label == k, p.predicted == k, p.scores[:, k]) for k, name in enumerate(p.classes)}
    intervals: dict[str, Any] = {name: interval(score, counted, clips) for name, score in HEADLINE.items()}
    summary: dict[str, Any] = {name: float(score(counted.sum(axis=1))) for name, score in HEADLINE.items()}
    summary |= {name: _mean(per_class, name) for name in ("precision", "specificity", "auc")}
    summary |= {
        "n_predictions": len(p.label),
        "per_class": per_class,
        "per_fold": [{"fold": fold} | scores for fold, scores in scores_by(p, p.fold).items()],
        "chance": {
            "accuracy": float(np.bincount(p.label).max() / len(p.label)),
            "uar": 1 / len(np.unique(p.label)),
        },
        "confidence_intervals": {"level": 0.95, "unit": "speaker" if by_speaker else "clip"} | intervals,
    }
    if p.detected is not None and p.detector_scores is not None:
        hits, detectors = p.detector_hits(), {}
        for k, name in enumerate(p.classes):
            own, share = (
                binary(p.label == k, p.detected[:, k] == 1, p.detector_scores[:, k]),
                float(np.mean(p.label == k)),
            )
            detectors[name] = {
                "accuracy": float(hits[:, k].mean()),
                "majority": max(share, 1 - share),
                "tpr": own["recall"],
                "fnr": None if own["recall"] is None else 1 - own["recall"],
                "auc": own["auc"],
            }
        shares = np.stack([np.bincount(units, hits.mean(axis=1)), np.bincount(units)])
        summary["one_vs_rest"] = {
            name: _mean(detectors, name) for name in ("accuracy", "majority", "tpr", "fnr", "auc")
        }
        summary["one_vs_rest"] |= {
            "interval": interval(lambda t: t[0] / t[1], shares, clips),
            "per_class": detectors,
        }
    return summary


def scores_by(p: Predictions, groups: Any) -> dict[str, dict[str, Any]]:
    """The headline scores within each group of rows, in order of appearance."""
    places = {name: place for place, name in enumerate(dict.fromkeys(groups))}
    counted = tallies(p.label, p.predicted, np.array([places[name] for name in groups]), len(p.classes))
    scores = {name: score(counted) for name, score in HEADLINE.items()}
    return {
        str(group): {"n": int(counted[1, i].sum())} | {name: float(values[i]) for name, values in scores.items()}
        for group, i in places.items()
    }


def _mean(per_class: dict[str, dict[str, Any]], name: str) -> float | None:
    values = [scores[name] for scores in per_class.values() if scores[name] is not None]
    return float(np.mean(values)) if values else None
