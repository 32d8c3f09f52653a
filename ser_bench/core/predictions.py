"""Out-of-fold predictions: the record that every score, plot and comparison is derived from."""

from dataclasses import dataclass

import numpy as np

from ser_bench.core.arrays import Array


@dataclass(frozen=True)
class Predictions:
    """One row for each tested clip and fold. Labels are places in `classes`."""

    classes: list[str]
    file: Array
    speaker: Array
    fold: Array
    label: Array
    predicted: Array
    scores: Array
    detected: Array | None = None  # with one_vs_rest: each class's detector's answer, 0 or 1
    detector_scores: Array | None = None

    def units(self, by_speaker: bool) -> Array:
        """A number for each independent unit: the speaker, or the clip with its copies and repeats."""
        names = self.speaker if by_speaker else [file.partition("#copy=")[0] for file in self.file]
        return np.unique(names, return_inverse=True)[1]

    def detector_hits(self) -> Array:
        """For each row and class, whether that class's detector was right."""
        return np.asarray(self.detected) == np.eye(len(self.classes), dtype=int)[self.label]
