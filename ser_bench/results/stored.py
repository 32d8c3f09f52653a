"""Reading results folders."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ser_bench.errors import InputError
from ser_bench.evaluation.predictions import Predictions
from ser_bench.recipe.grid import show
from ser_bench.results.prediction_file import read_predictions, read_rows

FORMAT = 1


def score_of(metrics: dict[str, Any], name: str) -> tuple[float, float, float]:
    """A headline score, and the two ends of its interval."""
    if name == "one_vs_rest":
        return (metrics[name]["accuracy"], *metrics[name]["interval"])
    return (metrics[name], *metrics["confidence_intervals"][name])


@dataclass(frozen=True)
class _Folder:
    folder: Path

    @cached_property
    def provenance(self) -> dict[str, Any]:
        return self._json("provenance.json")

    def _json(self, name: str) -> dict[str, Any]:
        try:
            content = json.loads((self.folder / name).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"{self.folder / name} is missing or damaged.") from error
        if content.get("format", FORMAT) != FORMAT:
            raise InputError(
                f"{self.folder} has format {content['format']}, and this serbench reads {FORMAT}. Upgrade it."
            )
        return content


class Run(_Folder):
    """One evaluated recipe."""

    @cached_property
    def metrics(self) -> dict[str, Any]:
        return self._json("metrics.json")

    @cached_property
    def predictions(self) -> Predictions:
        return read_predictions(self.folder / "predictions.csv", self.metrics["classes"])

    @cached_property
    def clips(self) -> list[dict[str, str]]:
        return read_rows(self.folder / "clips.csv")

    @cached_property
    def feature_counts(self) -> list[dict[str, str]]:
        return read_rows(self.folder / "feature_counts.csv")

    @property
    def by_speaker(self) -> bool:
        return self.metrics["protocol"]["unseen_speakers"]

    def score(self, name: str) -> tuple[float, float, float]:
        return score_of(self.metrics, name)


class Study(_Folder):
    """A sweep or an audit: a run for each cell."""

    @cached_property
    def summary(self) -> dict[str, Any]:
        return self._json("study.json")

    @property
    def kind(self) -> str:
        return self.summary["kind"]

    @property
    def name(self) -> str:
        return self.summary["name"]

    @property
    def cells(self) -> list[dict[str, Any]]:
        return self.summary["cells"]

    @property
    def labels(self) -> list[str]:
        return [cell_label(self.kind, cell["values"]) for cell in self.cells]

    @cached_property
    def runs(self) -> list[Run]:
        return [Run(self.folder / cell["folder"]) for cell in self.cells]


def cell_label(kind: str, values: dict[str, Any]) -> str:
    return values["row"] if kind == "audit" else ", ".join(f"{path}={show(value)}" for path, value in values.items())


def open_run(folder: str | Path) -> Run | Study:
    """Open a results folder. Given `results/<name>`, it opens the latest run of that name."""
    given = Path(folder)
    inside = sorted(
        (path for path in given.glob("[0-9]*") if path.is_dir()),
        key=lambda p: (p.name[:16], len(p.name), p.name),
    )
    for path in (given, *inside[-1:]):
        if (path / "study.json").is_file():
            return Study(path)
        if (path / "metrics.json").is_file():
            return Run(path)
    raise InputError(f"{folder} is not a results folder: it has no metrics.json or study.json.")
