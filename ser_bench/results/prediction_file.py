"""predictions.csv, out and in."""

import csv
import hashlib
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ser_bench.core.predictions import Predictions
from ser_bench.errors import InputError, some
from ser_bench.tables.cells import restore_all
from ser_bench.tables.write import csv_text

_TEXT = ("file", "speaker", "fold", "label", "predicted")
_BLOCKS = {"score": float, "detected": int, "detector_score": float}  # each has a column a label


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


def read_cells(path: Path) -> list[list[str]]:
    """A small CSV file that serbench wrote, with its header as the first row."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [restore_all(row) for row in csv.reader(file, strict=True) if row]
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{path} is missing or damaged.") from error
    if len({len(row) for row in rows}) != 1:
        raise InputError(f"{path} is damaged: it is empty, or its rows differ in length.")
    return rows


def read_rows(path: Path, columns: Sequence[str] = ()) -> list[dict[str, str]]:
    """As `read_cells`, by column name. The file must have `columns`."""
    header, *rows = read_cells(path)
    _require(path, columns, header)
    return [dict(zip(header, row)) for row in rows]


def read_predictions(path: Path, classes: list[str]) -> Predictions:
    table = _read_table(path)
    detected = f"detected_{classes[0]}" in table.columns
    prefixes = list(_BLOCKS) if detected else ["score"]
    _require(path, [*_TEXT, *(f"{prefix}_{name}" for prefix in prefixes for name in classes)], table.columns)
    if table.empty:
        raise InputError(f"{path} was changed after the run, and has no rows.")
    text = {column: restore_all(table[column].tolist()) for column in _TEXT}
    codes = {name: code for code, name in enumerate(classes)}
    if unknown := {*text["label"], *text["predicted"]} - codes.keys():
        raise InputError(f"{path} has labels that metrics.json lacks: {some(sorted(unknown))}.")
    file, speaker, fold = (np.array(text[column]) for column in ("file", "speaker", "fold"))
    label, predicted = (np.array([codes[name] for name in text[column]]) for column in ("label", "predicted"))
    try:
        # Converted here, as pandas' own parser can miss a score's last bit, which the checksum needs.
        blocks = [table[[f"{prefix}_{name}" for name in classes]].to_numpy(_BLOCKS[prefix]) for prefix in prefixes]
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} is damaged: a score is missing, or is no number.") from error
    return Predictions(classes, file, speaker, fold, label, predicted, *blocks)


def _read_table(path: Path) -> Any:
    import pandas

    try:
        return pandas.read_csv(path, dtype=object, na_filter=False)  # "NA" can be a speaker
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is missing or damaged.") from error


def _require(path: Path, columns: Sequence[str], header: Container[str]) -> None:
    if missing := [column for column in columns if column not in header]:
        raise InputError(f"{path} is damaged: it has no column {some(missing)}.")
