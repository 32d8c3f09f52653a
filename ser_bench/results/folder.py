"""Writing results folders. A folder appears whole or not at all, and is never overwritten."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from ser_bench.core.recipe import Recipe
from ser_bench.errors import InputError
from ser_bench.evaluation.comparable import why_apart
from ser_bench.evaluation.provenance import clip_rows
from ser_bench.evaluation.record import Record
from ser_bench.options import Options
from ser_bench.report import heat, views
from ser_bench.report import page as report
from ser_bench.results.prediction_file import checksum, predictions_text
from ser_bench.results.stored import FORMAT, score_of
from ser_bench.runtime.files import publish_folder, staged
from ser_bench.tables.write import csv_text
from ser_bench.tasks.counts import confusion

Files = dict[str, str | bytes]
_IN_A_CELL = (
    "protocol",
    "corpus",
    "accuracy",
    "uar",
    "macro_f1",
    "chance",
    "confidence_intervals",
    "one_vs_rest",
)


def check_writable(folder: Path) -> None:
    """Find out before the long work that the results would have nowhere to go."""
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.path.exists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Results cannot be written under {nearest}. Choose another --out.")


def write_run(record: Record, out: Path) -> Path:
    return _publish(out / record.recipe.name, _run_files(record).items())


def write_study(
    kind: str, recipe: Recipe, values: Sequence[dict[str, Any]], records: Sequence[Record], options: Options
) -> Path:
    cells = [_cell(number, own, record) for number, (own, record) in enumerate(zip(values, records), 1)]
    summary = {
        "format": FORMAT,
        "kind": kind,
        "name": recipe.name,
        "paper": records[0].metrics["paper"],
        "cells": cells,
    }
    if kind == "sweep":
        summary |= _ranking(cells, records)

    def files() -> Iterator[tuple[str, str | bytes]]:
        for done, (cell, record) in enumerate(zip(cells, records), 1):
            yield from ((f"{cell['folder']}/{name}", content) for name, content in _run_files(record).items())
            options.progress.update("Writing", done, len(cells))
        picture: bytes | None
        if kind == "audit":
            from ser_bench.report.charts import audit_chart

            name, picture = "audit.png", audit_chart(summary)
        else:
            name, picture = "heatmap.png", heat.sweep_map(summary)
        if picture:
            yield name, picture
        yield "study.json", _json(summary)
        yield f"{kind}.csv", csv_text(*views.study_csv(summary))
        yield "recipe.yaml", _yaml(recipe)
        yield "provenance.json", _json(records[0].provenance)
        yield "report.html", report.study_page(summary, records, picture, _yaml(recipe))

    return _publish(options.out / (recipe.name if kind == "sweep" else f"{recipe.name}_audit"), files())


def _cell(number: int, values: dict[str, Any], record: Record) -> dict[str, Any]:
    metrics = record.metrics
    cell = {"folder": f"cells/{number:03}", "values": values, "features": metrics["features"][-1]["mean"]}
    cell |= {key: metrics[key] for key in _IN_A_CELL if key in metrics}
    if sets := views.test_sets(metrics):
        cell["tested_on"] = sets
    return cell


def _ranking(cells: Sequence[dict[str, Any]], records: Sequence[Record]) -> dict[str, Any]:
    """The place of a sweep's highest score, or the reason why its cells cannot be ranked."""
    first = records[0].basis()
    for number, record in enumerate(records[1:], 2):
        if reason := why_apart(first, record.basis(), least_overlap=1):
            return {
                "best_on_test_data": None,
                "apart": f"No best is named. Cells 1 and {number} cannot be ranked: {reason}.",
            }
    metric = views.sweep_metric(cells)
    scores = [score_of(cell, metric)[0] for cell in cells]
    return {"best_on_test_data": scores.index(max(scores))}


def _run_files(record: Record) -> Files:
    p, outcomes, recipe = record.predictions, record.outcomes, _yaml(record.recipe)
    matrix = confusion(p.label, p.predicted, len(p.classes))
    counts = ((fold, *row) for fold, outcome in outcomes.items() for row in outcome.counts)
    files: Files = {
        "metrics.json": _json(record.metrics),
        "predictions.csv": predictions_text(p),
        "clips.csv": csv_text(*views.flat(clip_rows(record.clips, record.digests))),
        "confusion.csv": csv_text(
            ["label", *p.classes], ([name, *row] for name, row in zip(p.classes, matrix.tolist()))
        ),
        "confusion.png": heat.confusion_map(matrix, p.classes, record.recipe.name, record.protocol["description"]),
        "feature_counts.csv": csv_text(["fold", "step", "features_in", "features_out", "branch"], counts),
        "selected_features.csv": csv_text(
            ["feature", "share"], zip(record.feature_names, record.kept_shares.round(4).tolist())
        ),
        "recipe.yaml": recipe,
        "provenance.json": _json(record.provenance | {"predictions_checksum": checksum(p)}),
    }
    scores = [
        (fold, record.feature_names[column], name, float(values[column]))
        for fold, outcome in outcomes.items()
        for name, values in outcome.feature_scores.items()
        for column in np.flatnonzero(~np.isnan(values))
    ]
    if scores:
        files["feature_scores.csv"] = csv_text(["fold", "feature", "score", "value"], scores)
    if skipped := record.provenance["skipped"]:
        files["skipped_clips.csv"] = csv_text(*views.flat(skipped))
    if record.metrics["tuned"]:
        files["tuning.csv"] = csv_text(*views.flat(record.metrics["tuned"]))
    picture = None
    if curves := [{"fold": fold} | epoch for fold, outcome in outcomes.items() for epoch in outcome.curves]:
        from ser_bench.report.charts import training_chart

        files["training_curves.csv"] = csv_text(*views.flat(curves))
        files["training_curves.png"] = picture = training_chart(curves)
    return files | {"report.html": report.run_page(record, picture, recipe)}


def _publish(parent: Path, files: Iterable[tuple[str, str | bytes]]) -> Path:
    with staged(parent.parent) as work:
        for name, content in files:
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        parent.mkdir(exist_ok=True)
        stamp = datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")
        names = (parent / (stamp if attempt == 1 else f"{stamp}-{attempt}") for attempt in count(1))
        return next(target for target in names if publish_folder(work, target))


def _json(content: dict[str, Any]) -> str:
    return json.dumps(content, indent=1, ensure_ascii=False, default=str) + "\n"


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # YAML 1.1 leaves 08 and 1e5 bare, and other readers take them for numbers.
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="'" if data[:1].isdigit() else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def _yaml(recipe: Recipe) -> str:
    return yaml.dump(
        recipe.plain(),
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
        width=110,
    )
