"""Removing what is constant in a speaker."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from ser_bench.arrays import Array
from ser_bench.errors import InputError
from ser_bench.selectors.base import Step
from ser_bench.settings import component


@component
class SpeakerCenter(OneToOneFeatureMixin, Step):
    """Subtract each speaker's mean.

    A new speaker's mean comes from that speaker's unlabelled test clips, so the scores are marked as using them.
    Without `speakers`, all rows count as one speaker's.
    """

    uses_test_audio: ClassVar = True

    def fit(self, X: Any, y: Any = None, speakers: Array | None = None) -> Self:
        X, _ = self._checked(X, y)
        who = _named(speakers, len(X))
        self.speakers_ = np.unique(who)
        self.means_ = np.stack([X[who == speaker].mean(axis=0) for speaker in self.speakers_])
        return self

    def transform(self, X: Any, speakers: Array | None = None) -> Array:
        X = super().transform(X)
        who, known = _named(speakers, len(X)), dict(zip(self.speakers_, self.means_))
        for speaker in np.unique(who):
            rows = who == speaker
            if speaker not in known and rows.sum() < 2:
                raise InputError(f"speaker_center needs several clips of each new speaker, and {speaker} has one.")
            X[rows] -= known[speaker] if speaker in known else X[rows].mean(axis=0)
        return X

    def _transform(self, X: Array) -> Array:
        return X.copy()


def _named(speakers: Array | None, count: int) -> Array:
    return np.full(count, "") if speakers is None else np.asarray(speakers, dtype=str)
