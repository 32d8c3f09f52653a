"""predictions.csv, out and in."""

import csv
import hashlib
from pathlib import Path

import numpy as np

from ser_bench.errors import InputError
from ser_bench.evaluation.predictions import Predictions
from ser_bench.tables.cells import protect, restore
from ser_bench.tables.write import csv_text


def predictions_text(p: Predictions) -> str:
    names = np.array(p.classes)
    columns = {
        "file": p.file,
        "speaker": p.speaker,
        "fold": p.fold,
        "label": names[p.label],
        "predicted": names[p.predicted],
    }
    for prefix, block in (
        ("score", p.scores),
        ("detected", p.detected),
        ("detector_score", p.detector_scores),
    ):
        if block is not None:
            columns |= {f"{prefix}_{name}": block[:, k] for k, name in enumerate(p.classes)}
    return csv_text(list(columns), zip(*(column.tolist() for column in columns.values())))


def checksum(p: Predictions) -> str:
    """Of the content, so it survives a checkout that changes line endings."""
    return hashlib.sha256(predictions_text(p).encode()).hexdigest()[:32]


def read_rows(path: Path) -> list[dict[str, str]]:
    """A CSV file that serbench wrote."""
    columns = _read_columns(path)
    return [dict(zip(columns, map(restore, cells))) for cells in zip(*columns.values())]


def read_predictions(path: Path, classes: list[str]) -> Predictions:
    columns, codes = _read_columns(path), {protect(name): code for code, name in enumerate(classes)}

    def block(prefix: str, kind: type) -> np.ndarray:
        return np.column_stack([np.fromiter(map(kind, columns[f"{prefix}_{name}"]), kind) for name in classes])

    try:
        file, speaker, fold = (np.array(list(map(restore, columns[name]))) for name in ("file", "speaker", "fold"))
        label, predicted = (np.array([codes[cell] for cell in columns[name]]) for name in ("label", "predicted"))
        detected = f"detected_{classes[0]}" in columns
        detectors = (block("detected", int), block("detector_score", float)) if detected else ()
        return Predictions(classes, file, speaker, fold, label, predicted, block("score", float), *detectors)
    except (KeyError, ValueError) as error:
        raise InputError(f"{path} was changed after the run, and cannot be read: {error}") from error


def _read_columns(path: Path) -> dict[str, list[str]]:
    """Empty for a file without rows."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            columns = zip(*filter(None, csv.reader(file)), strict=True)
            return {name: cells for name, *cells in columns if cells}
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{path} is missing or damaged.") from error
