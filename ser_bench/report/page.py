"""report.html: one page with no scripts and no outside files. Jinja escapes all text."""

import base64
import functools
from collections.abc import Sequence
from typing import Any

import jinja2
import numpy as np

from ser_bench.evaluation.record import Record
from ser_bench.evaluation.summary import scores_by
from ser_bench.report import views
from ser_bench.results.stored import cell_label
from ser_bench.tasks.counts import HEADLINE, confusion, roc

_LISTED = 15


def run_page(record: Record, curves: bytes | None, recipe: str) -> str:
    return _template().render(title=record.recipe.name, run=_details(record), curves=_embedded(curves), recipe=recipe)


def study_page(summary: dict[str, Any], records: Sequence[Record], picture: bytes | None, recipe: str) -> str:
    labels = [cell_label(summary["kind"], cell["values"]) for cell in summary["cells"]]
    best = summary.get("best_on_test_data")
    place = labels.index("unseen speakers") if "unseen speakers" in labels else best or 0
    study = {
        "table": views.study(summary),
        "picture": _embedded(picture),
        "shown": labels[place],
        "apart": summary.get("apart"),
        "is_best": best is not None,
    }
    return _template().render(
        title=views.study_title(summary),
        study=study,
        run=_details(records[place]),
        recipe=recipe,
    )


@functools.cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("ser_bench.report", "templates")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.get_template("report.html")


def _embedded(png: bytes | None) -> str | None:
    return None if png is None else "data:image/png;base64," + base64.b64encode(png).decode()


def _details(record: Record) -> dict[str, Any]:
    p, metrics = record.predictions, record.metrics
    matrix = confusion(p.label, p.predicted, len(p.classes))
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    genders = {clip.file: clip.gender for clip in record.clips}
    groups: dict[str, Any] = {"Gender": [genders[file.partition("#copy=")[0]] for file in p.file], "Speaker": p.speaker}
    sets = views.test_sets(metrics)
    folds = {views.TITLES[name]: [fold[name] for fold in metrics["per_fold"]] for name in HEADLINE}
    funnel, widest = views.funnel(metrics)[1], max(step["mean"] for step in metrics["features"])
    return {
        "metrics": metrics,
        "provenance": record.provenance,
        "tested": views.tested_clips(metrics),
        "test_sets": views.by_group("Tested on", sets) if sets else None,
        "headline": views.headline(metrics),
        "per_class": views.per_class(metrics),
        "detectors": views.detectors(metrics) if "one_vs_rest" in metrics else None,
        "confusion": [
            (name, list(zip(counts, parts))) for name, counts, parts in zip(p.classes, matrix.tolist(), shares.tolist())
        ],
        "roc": _roc_curves(record),
        "boxes": [
            (name, np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist(), values) for name, values in folds.items()
        ],
        "groups": [views.by_group(title, scores_by(p, names)) for title, names in groups.items() if any(names)],
        "funnel": [(*row, step["mean"] / widest) for row, step in zip(funnel, metrics["features"])],
        "stable": _stable_features(record),
        "errors": _worst_errors(record),
        "tuned": views.flat(metrics["tuned"]) if metrics["tuned"] else None,
    }


def _roc_curves(record: Record) -> list[tuple[str, str, str]]:
    p, metrics = record.predictions, record.metrics
    scores = p.scores if p.detector_scores is None else p.detector_scores
    curves = []
    for k, name in enumerate(p.classes):
        if (auc := metrics.get("one_vs_rest", metrics)["per_class"][name]["auc"]) is not None:
            false, true = roc(p.label == k, scores[:, k])
            points = dict.fromkeys(
                zip(
                    (300 * false).round().astype(int).tolist(),
                    (300 - 300 * true).round().astype(int).tolist(),
                )
            )
            curves.append((name, f"{auc:.3f}", " ".join(f"{x},{y}" for x, y in points)))
    return curves


def _stable_features(record: Record) -> dict[str, Any]:
    shares = record.kept_shares
    rows = [
        [record.feature_names[i], f"{100 * shares[i]:.0f}"]
        for i in np.argsort(-shares, kind="stable")[:_LISTED]
        if shares[i]
    ]
    return {
        "always": int((shares == 1).sum()),
        "all": len(shares),
        "table": (["Feature", "Folds that kept it, %"], rows),
    }


def _worst_errors(record: Record) -> views.Table:
    p = record.predictions
    rows = np.flatnonzero(p.label != p.predicted)
    margins = p.scores[rows, p.predicted[rows]] - p.scores[rows, p.label[rows]]
    return ["File", "Speaker", "Label", "Predicted", "Score margin"], [
        [
            p.file[rows[i]],
            p.speaker[rows[i]],
            p.classes[p.label[rows[i]]],
            p.classes[p.predicted[rows[i]]],
            f"{margins[i]:.3g}",
        ]
        for i in np.argsort(-margins, kind="stable")[:_LISTED]
    ]
