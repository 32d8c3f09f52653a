"""predictions.csv, out and in."""

import csv
import hashlib
import warnings
from pathlib import Path

import numpy as np

from ser_bench.arrays import Array
from ser_bench.errors import InputError
from ser_bench.evaluation.predictions import Predictions
from ser_bench.tables.cells import protect, restore, restore_all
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
    table = _read_table(path)
    return [dict(zip(table.dtype.names or (), map(restore, cells))) for cells in table.tolist()]


def read_predictions(path: Path, classes: list[str]) -> Predictions:
    table = _read_table(path, score=float, detected=int, detector=float)
    codes = {protect(name): code for code, name in enumerate(classes)}
    if not len(table):
        raise InputError(f"{path} was changed after the run, and has no rows.")

    def block(prefix: str) -> Array:
        return np.column_stack([table[f"{prefix}_{name}"] for name in classes])

    try:
        file, speaker, fold = (np.array(restore_all(table[name].tolist())) for name in ("file", "speaker", "fold"))
        label, predicted = (np.fromiter(map(codes.__getitem__, table[name]), int) for name in ("label", "predicted"))
        detected = f"detected_{classes[0]}" in (table.dtype.names or ())
        detectors = (block("detected"), block("detector_score")) if detected else ()
        return Predictions(classes, file, speaker, fold, label, predicted, block("score"), *detectors)
    except (KeyError, ValueError) as error:
        raise InputError(f"{path} was changed after the run, and cannot be read: {error}") from error


def _read_table(path: Path, **kinds: type) -> Array:
    """A structured array. Columns are text, unless `kinds` has the first word of their name."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file, warnings.catch_warnings(action="ignore"):
            columns = [(name, kinds.get(name.partition("_")[0], object)) for name in next(csv.reader(file), [])]
            return np.loadtxt(file, columns, comments=None, delimiter=",", quotechar='"', ndmin=1)
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{path} is missing or damaged.") from error
