"""Checking a results folder against itself. Each fault is a sentence that names a file and a figure."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ser_bench.core.predictions import Predictions
from ser_bench.errors import InputError, some
from ser_bench.evaluation.summary import funnel, score_of, summarize
from ser_bench.results.differences import differences, shown
from ser_bench.results.prediction_file import checksum, read_cells, read_rows
from ser_bench.tables.show import show
from ser_bench.tasks.counts import HEADLINE, confusion

Json = dict[str, Any]
Rows = list[dict[str, str]]
_CSV_ROUNDING = 1e-5  # a study's table has five decimals


def prediction_faults(p: Predictions, metrics: Json, provenance: Json, capped: bool) -> Iterator[str]:
    if "predictions_checksum" not in provenance:
        yield "provenance.json lacks predictions_checksum"
    elif checksum(p) != provenance["predictions_checksum"]:
        yield "predictions.csv was changed after the run: it does not have the checksum in provenance.json"
    derived = summarize(p, metrics["protocol"]["unseen_speakers"], capped)
    yield from mismatch("metrics.json", metrics, "predictions.csv", derived)
    protocol = metrics["protocol"]
    counts = {"tested_clips": int(p.units(False).max()) + 1, "tested_speakers": len(set(p.speaker.tolist()) - {""})}
    if (protocol["split"], protocol["n_folds"]) != (
        "column",
        1,
    ):  # a partition is one fold, with any number of test sets
        counts["n_folds"] = len(derived["per_fold"])
    yield from mismatch("metrics.json", protocol, "predictions.csv", counts, "protocol.")
    yield from mismatch("metrics.json", metrics, "provenance.json", {"n_skipped": len(provenance["skipped"])})


def clip_faults(p: Predictions, metrics: Json, clips: Rows) -> Iterator[str]:
    counts = {"n_clips": len(clips), "n_speakers": len({clip["speaker"] for clip in clips} - {""})}
    yield from mismatch("metrics.json", metrics, "clips.csv", counts)

    protocol = metrics["protocol"]
    files = [file.partition("#copy=")[0] for file in p.file.tolist()]
    tested = {"speaker": p.speaker.tolist()}
    if not protocol["shuffle_labels"]:
        tested["label"] = [p.classes[k] for k in p.label]
    for column, values in tested.items():
        if unlisted := set(zip(files, values)) - {(clip["file"], clip[column]) for clip in clips}:
            names = some(sorted({file for file, _ in unlisted}), 3)
            yield f"clips.csv does not have the {column} that predictions.csv has for {names}"

    if protocol["unseen_speakers"] and protocol["split"] in ("stratified", "holdout"):
        clips_of = Counter(clip["speaker"] for clip in clips)
        in_folds = Counter((fold, speaker) for fold, speaker, _ in set(zip(p.fold, p.speaker, files)))
        if divided := {speaker for (_, speaker), count in in_folds.items() if count < clips_of[speaker]}:
            yield f"metrics.json has protocol.unseen_speakers, but predictions.csv divides {some(sorted(divided), 3)}"


def confusion_faults(p: Predictions, path: Path) -> Iterator[str]:
    matrix = confusion(p.label, p.predicted, len(p.classes))
    rows = [[name, *map(str, counts)] for name, counts in zip(p.classes, matrix)]
    if read_cells(path) != [["label", *p.classes], *rows]:
        yield "confusion.csv does not follow from predictions.csv"


def funnel_faults(metrics: Json, feature_counts: Rows) -> Iterator[str]:
    folds = defaultdict(list)
    for row in feature_counts:
        folds[row["fold"]].append((row["step"], int(row["features_in"]), int(row["features_out"]), row["branch"]))
    extracted = int(feature_counts[0]["features_in"]) if feature_counts else metrics["features"][0]["max"]
    yield from mismatch("metrics.json", metrics, "feature_counts.csv", {"features": funnel(extracted, folds.values())})


def tuning_faults(metrics: Json, path: Path) -> Iterator[str]:
    rows, tuned = read_rows(path), metrics["tuned"]
    edited = any(_other_cells(row, dict.fromkeys(row) | values) for row, values in zip(rows, tuned))
    if edited or len(rows) != len(tuned):
        yield "tuned in metrics.json does not follow from tuning.csv"


def recipe_faults(metrics: Json, path: Path) -> Iterator[str]:
    """`metrics` may be a study's summary, which has a paper but no one protocol."""
    try:
        recipe = yaml.safe_load(path.read_bytes())
        settings = {"protocol": dict(recipe.get("evaluation", {})), "paper": dict(recipe.get("paper", {}))}
    except (OSError, yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{path} is missing or damaged.") from error
    if "protocol" not in metrics:
        yield from mismatch("study.json", metrics["paper"], "recipe.yaml", settings["paper"], "paper.")
        return
    # These two are settled by the run: repeats of the same folds count once, and `auto` becomes a task.
    if settings["protocol"].get("repeats") != 1:
        settings["protocol"].pop("repeats", None)
    if settings["protocol"].get("task") == "auto":
        del settings["protocol"]["task"]
    for section, expected in settings.items():
        yield from mismatch("metrics.json", metrics[section], "recipe.yaml", expected, f"{section}.")


def protocol_faults(file: str, scores: Json, prefix: str = "") -> Iterator[str]:
    """The flags, marks and description say one thing three times."""
    protocol = scores["protocol"]
    description, unseen = protocol["description"], protocol["unseen_speakers"]
    leaks = protocol["fit_on"] == "all" or protocol["split"] == "resubstitution"
    consistent = {
        "leaky": protocol["leaky"] == ("LEAKY" in description) and (protocol["leaky"] or not leaks),
        "uses_test_audio": protocol["uses_test_audio"] == ("unlabelled audio" in description),
        "shuffle_labels": protocol["shuffle_labels"] == ("shuffled labels" in description),
        "unseen_speakers": unseen == (scores["confidence_intervals"]["unit"] == "speaker"),
        "shared_speakers": not (unseen and protocol.get("shared_speakers")),
        "shared_share": bool(protocol.get("shared_share")) == bool(protocol.get("shared_speakers")),
        "marks": all(mark in description for mark in protocol["marks"]),
        "description": unseen or "unseen speakers" not in description,
    }
    if at_odds := [f"{prefix}protocol.{name}" for name, holds in consistent.items() if not holds]:
        yield f"{file} has {some(at_odds)} at odds with the rest of the protocol"


def as_cell(metrics: Json) -> Json:
    """A run's figures, under the names that a study's cell can have for them."""
    tested_on = {fold["fold"]: {name: fold[name] for name in ("n", "accuracy", "uar")} for fold in metrics["per_fold"]}
    return metrics | {"features": metrics["features"][-1]["mean"], "tested_on": tested_on}


def cell_faults(place: int, cell: Json, metrics: Json) -> Iterator[str]:
    yield from mismatch("study.json", cell, f"{cell['folder']}/metrics.json", as_cell(metrics), f"cells[{place}].")


def table_faults(summary: Json, path: Path) -> Iterator[str]:
    """A study's CSV against study.json."""
    cells, best = summary["cells"], summary.get("best_on_test_data")
    rows = read_rows(path, ("folder", *HEADLINE))
    if len(rows) != len(cells):
        yield f"{path.name} has {len(rows)} rows, and study.json {len(cells)} cells"
        return
    for place, (row, cell) in enumerate(zip(rows, cells)):
        expected = _table_row(cell)
        columns = _other_cells(row, {name: value for name, value in expected.items() if name in row})
        if row.get("note", "").startswith("best") != (place == best):
            columns.append("note")
        if columns:
            yield f"{path.name} and study.json differ in {some(columns)} of {cell['folder']}"
    if best is not None:
        metric = "one_vs_rest" if all("one_vs_rest" in cell for cell in cells) else "uar"
        scores = [score_of(cell, metric)[0] for cell in cells]
        if best not in range(len(cells)) or scores[best] < max(scores):
            yield "best_on_test_data in study.json is not the cell with the highest score"


def mismatch(file: str, stored: Json, source: str, expected: Json, prefix: str = "") -> Iterator[str]:
    found = differences(stored, expected)
    figures = [f"{prefix}{each.name} is {shown(each.stored)}, not {shown(each.expected)}" for each in found]
    if figures:
        yield f"{file} does not follow from {source}: {some(figures, 3)}"


def _table_row(cell: Json) -> Json:
    row = cell["values"] | {"features": cell["features"], "folder": cell["folder"]}
    row["protocol"] = cell["protocol"]["description"]
    row |= {f"{name}_chance": level for name, level in cell["chance"].items()}
    names = list(HEADLINE)
    if "one_vs_rest" in cell:
        names.append("one_vs_rest")
        row["one_vs_rest_chance"] = cell["one_vs_rest"]["majority"]
    for name in names:
        row[name], row[f"{name}_low"], row[f"{name}_high"] = score_of(cell, name)
    return row


def _other_cells(row: dict[str, str], values: Json) -> list[str]:
    """The columns in which a row of a CSV file does not show these values."""
    return [column for column, value in values.items() if not _shows(row.get(column, ""), value)]


def _shows(text: str, value: Any) -> bool:
    if text == ("" if value is None else show(value)):
        return True
    try:
        return abs(float(text) - value) <= _CSV_ROUNDING
    except (TypeError, ValueError):
        return False
