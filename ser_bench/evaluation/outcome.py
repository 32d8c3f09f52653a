"""What one method gave in one fold, and its form in a checkpoint."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from ser_bench.core.arrays import Array


@dataclass(frozen=True)
class Outcome:
    predicted: Array
    scores: Array
    kept: Array  # the original features that reached the classifier
    counts: list[Any]
    feature_scores: dict[str, Array]
    curves: list[dict[str, Any]]
    tuned: dict[str, Any]  # the chosen values, and their inner score

    def to_bytes(self) -> bytes:
        return json.dumps(vars(self), default=lambda array: array.tolist()).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Outcome":
        fields = json.loads(data)
        fields["feature_scores"] = {name: np.array(values) for name, values in fields["feature_scores"].items()}
        arrays = {
            name: np.array(fields[name], float if name == "scores" else int) for name in ("predicted", "scores", "kept")
        }
        return cls(**fields | arrays)
