"""predictions.csv, out and in."""

import csv
import hashlib
from pathlib import Path

import numpy as np

from ser_bench.errors import InputError
from ser_bench.evaluation.predictions import Predictions
from ser_bench.tables.cells import restore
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
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [{key: restore(cell) for key, cell in row.items()} for row in csv.DictReader(file, restval="")]
    except (OSError, UnicodeError, csv.Error, AttributeError) as error:
        raise InputError(f"{path} is missing or damaged.") from error


def read_predictions(path: Path, classes: list[str]) -> Predictions:
    rows = read_rows(path)

    def block(prefix: str, kind: type) -> np.ndarray:
        return np.array([[row[f"{prefix}_{name}"] for name in classes] for row in rows]).astype(kind)

    try:
        file, speaker, fold = (np.array([row[name] for row in rows]) for name in ("file", "speaker", "fold"))
        label, predicted = (np.array([classes.index(row[name]) for row in rows]) for name in ("label", "predicted"))
        detectors = (
            (block("detected", int), block("detector_score", float)) if f"detected_{classes[0]}" in rows[0] else ()
        )
        return Predictions(classes, file, speaker, fold, label, predicted, block("score", float), *detectors)
    except (KeyError, IndexError, ValueError) as error:
        raise InputError(f"{path} was changed after the run, and cannot be read: {error}") from error
