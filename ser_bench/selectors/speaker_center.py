"""Removing what is constant in a speaker."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import OneToOneFeatureMixin

from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.errors import InputError
from ser_bench.selectors.base import Step
from ser_bench.settings import component


@component
class SpeakerCenter(OneToOneFeatureMixin, Step):
    """Subtract each speaker's mean.

    A new speaker's mean comes from that speaker's unlabelled test clips, so the scores are marked as using them.
    A stored model takes it from reference recordings. Without `speakers`, all rows count as one speaker's.
    """

    traits = Traits(uses_test_audio=True)
    stored = ("speakers_", "means_")

    def fit(self, X: Any, y: Any = None, speakers: Array | None = None) -> Self:
        X, _ = self._checked(X, y)
        self.speakers_, _, self.means_ = _means(X, speakers)
        return self

    def transform(self, X: Any, speakers: Array | None = None) -> Array:
        X = super().transform(X)
        names, codes, means = _means(X, speakers)
        known = dict(zip(self.speakers_, self.means_))
        for name, count in zip(names, np.bincount(codes)):
            if name not in known and count < 2:
                raise InputError(f"speaker_center needs several clips of each new speaker, and {name} has one.")
        means = np.array([known.get(name, mean) for name, mean in zip(names, means)])
        centres = means[codes]
        return np.subtract(X, centres, out=centres)

    def enrol(self, X: Any, speaker: str) -> None:
        """Take a new speaker's mean from these rows, and no longer from the rows that are transformed."""
        mean = super().transform(X).mean(axis=0)
        self.means_ = np.vstack([self.means_, mean])
        self.speakers_ = np.append(self.speakers_, speaker)

    def _transform(self, X: Array) -> Array:
        return X


def _means(X: Array, speakers: Array | None) -> tuple[Array, Array, Array]:
    """The speakers, each row's place among them, and each one's mean."""
    who = np.full(len(X), "") if speakers is None else np.asarray(speakers, dtype=str)
    names, codes, counts = np.unique(who, return_inverse=True, return_counts=True)
    shares = 1 / counts[codes]
    averaging = csr_array((shares, (codes, np.arange(len(X)))))  # speakers by rows
    return names, codes, averaging @ X
