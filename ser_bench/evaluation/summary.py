"""All the scores of `metrics.json`, from the predictions."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.predictions import Predictions
from ser_bench.evaluation.statistics import interval, speaker_interval
from ser_bench.tasks.counts import HEADLINE, binary, tallies


def summarize(p: Predictions, by_speaker: bool, capped: bool = True) -> dict[str, Any]:
    """Without `capped`, intervals treat speakers as they treat clips, as in folders written before 0.3.0."""
    units = p.units(by_speaker)
    clips = p.units(False) if by_speaker else units
    cautious = by_speaker and capped
    totals = tallies(p.label, p.predicted, np.zeros_like(p.label), len(p.classes)).sum(axis=1)
    per_class = {name: binary(p.label == k, p.predicted == k, p.scores[:, k]) for k, name in enumerate(p.classes)}
    summary: dict[str, Any] = {name: float(score(totals)) for name, score in HEADLINE.items()}
    summary |= {name: _mean(per_class, name) for name in ("precision", "specificity", "auc")}
    summary |= {
        "n_predictions": len(p.label),
        "per_class": per_class,
        "per_fold": [{"fold": fold} | scores for fold, scores in scores_by(p, p.fold).items()],
        "chance": {
            "accuracy": float(np.bincount(p.label).max() / len(p.label)),
            "uar": 1 / len(np.unique(p.label)),
        },
        "confidence_intervals": {
            "level": 0.95,
            "unit": "speaker" if by_speaker else "clip",
            **_headline_intervals(p, units, clips, cautious),
        },
    }
    if p.detected is not None and p.detector_scores is not None:
        detectors = _detectors(p, p.detected, p.detector_scores)
        means = {name: _mean(detectors, name) for name in ("accuracy", "majority", "tpr", "fnr", "auc")}
        ends = _detector_interval(p, units, clips, cautious)
        summary["one_vs_rest"] = means | {"interval": ends, "per_class": detectors}
    return summary


def score_of(metrics: dict[str, Any], name: str) -> tuple[float, float, float]:
    """A headline score, and the two ends of its interval."""
    if name == "one_vs_rest":
        return (metrics[name]["accuracy"], *metrics[name]["interval"])
    return (metrics[name], *metrics["confidence_intervals"][name])


def scores_by(p: Predictions, groups: Any) -> dict[str, dict[str, Any]]:
    """The headline scores within each group of rows, in order of appearance."""
    places = {name: place for place, name in enumerate(dict.fromkeys(groups))}
    counted = tallies(p.label, p.predicted, np.array([places[name] for name in groups]), len(p.classes))
    scores = {name: score(counted) for name, score in HEADLINE.items()}
    return {
        str(group): {"n": int(counted[1, i].sum())} | {name: float(values[i]) for name, values in scores.items()}
        for group, i in places.items()
    }


def funnel(extracted: int, folds: Iterable[Sequence[Any]]) -> list[dict[str, Any]]:
    """The features after each step, over the folds. A fold has a row a step: its name, features in, out, and branch."""
    steps: dict[tuple[int, str, str], list[int]] = {(-1, "extracted", ""): [extracted]}
    for rows in folds:
        for place, (step, _, count, branch) in enumerate(rows):
            steps.setdefault((place, step, branch), []).append(count)
    return [
        {"step": step, "branch": branch, "mean": float(np.mean(counts)), "min": min(counts), "max": max(counts)}
        for (_, step, branch), counts in sorted(steps.items(), key=lambda item: item[0][0])
    ]


def _headline_intervals(p: Predictions, units: Array, clips: Array, cautious: bool) -> dict[str, list[float]]:
    n_clips = int(clips.max()) + 1
    by_unit = tallies(p.label, p.predicted, units, len(p.classes))
    if not cautious:
        return {name: interval(score, by_unit, n_clips) for name, score in HEADLINE.items()}
    by_clip = tallies(p.label, p.predicted, clips, len(p.classes))
    sizes = np.bincount(units)
    label_shares = np.bincount(units, 1 / np.bincount(p.label)[p.label])  # UAR and macro F1 weigh labels equally
    return {
        name: speaker_interval(score, by_unit, by_clip, sizes if name == "accuracy" else label_shares, n_clips)
        for name, score in HEADLINE.items()
    }


def _detectors(p: Predictions, detected: Array, scores: Array) -> dict[str, dict[str, Any]]:
    hits, detectors = p.detector_hits(), {}
    for k, name in enumerate(p.classes):
        own = binary(p.label == k, detected[:, k] == 1, scores[:, k])
        share = float(np.mean(p.label == k))
        detectors[name] = {
            "accuracy": float(hits[:, k].mean()),
            "majority": max(share, 1 - share),
            "tpr": own["recall"],
            "fnr": None if own["recall"] is None else 1 - own["recall"],
            "auc": own["auc"],
        }
    return detectors


def _detector_interval(p: Predictions, units: Array, clips: Array, cautious: bool) -> list[float]:
    def accuracy(counted: Array) -> Array:
        return counted[0] / counted[1]

    right = p.detector_hits().mean(axis=1)
    by_unit, by_clip = (np.stack([np.bincount(groups, right), np.bincount(groups)]) for groups in (units, clips))
    n_clips = by_clip.shape[1]
    if not cautious:
        return interval(accuracy, by_unit, n_clips)
    return speaker_interval(accuracy, by_unit, by_clip, np.bincount(units), n_clips * len(p.classes))


def _mean(per_class: dict[str, dict[str, Any]], name: str) -> float | None:
    values = [scores[name] for scores in per_class.values() if scores[name] is not None]
    return float(np.mean(values)) if values else None
