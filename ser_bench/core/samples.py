"""The rows that folds are made of, and the rule that keeps held-out sound away from training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.sections import Evaluation
from ser_bench.core.sources import Sources
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.partitions import Role


@dataclass(frozen=True)
class Fold:
    name: str
    seed: int
    train: Array
    validation: Array
    test: Array
    test_sets: Array | None = None  # the name of each test row's set, where one fit is tested on several

    @property
    def test_names(self) -> Array:
        return np.full(len(self.test), self.name) if self.test_sets is None else self.test_sets

    @classmethod
    def of_all(cls, rows: int, seed: int) -> "Fold":
        """Every row is trained on, and none is tested."""
        return cls("all", seed, np.arange(rows), np.arange(0), np.arange(0))


@dataclass(frozen=True)
class Rows:
    """What is known of each row of the feature matrix: first the clips, then each set of augmented copies."""

    y: Array
    speakers: Array
    clips: Array  # the clip that the row is, or is a copy of
    copies: Array  # 0 for an original
    sources: Sources  # of the clips
    by_speaker: bool  # whether inner splits keep speakers apart
    leaky: bool
    shuffled: bool

    @classmethod
    def of(cls, clips: Sequence[Clip], twins: Array, classes: list[str], copies: int, evaluation: Evaluation) -> "Rows":
        codes = {label: code for code, label in enumerate(classes)}
        y = np.array([codes[clip.label] for clip in clips])
        if evaluation.shuffle_labels:
            y = np.random.default_rng(evaluation.seed).permutation(y)
        speakers = [clip.speaker for clip in clips]
        one_fold_each = len({(clip.speaker, clip.fold) for clip in clips}) == len(set(speakers))
        apart = evaluation.split in ("speaker", "corpus") or (evaluation.split == "column" and one_fold_each)
        return cls(
            y=np.tile(y, copies + 1),
            speakers=np.tile(speakers, copies + 1),
            clips=np.tile(np.arange(len(clips)), copies + 1),
            copies=np.repeat(np.arange(copies + 1), len(clips)),
            sources=Sources.of(clips, twins),
            by_speaker=apart and all(speakers),
            leaky=evaluation.fit_on == "all",
            shuffled=evaluation.shuffle_labels,
        )

    def groups(self, train: Array) -> Array:
        """What an inner split keeps together: speakers if the outer split does and there are several, else sources."""
        speakers = self.speakers[train]
        if self.by_speaker and (speakers != speakers[0]).any():
            return speakers
        return self.sources.groups[self.clips[train]]

    def fold(self, name: str, seed: int, rows: Array, roles: Array) -> Fold:
        """Originals are held out, and no row is trained or validated on that shares sound with a held-out one."""
        original = self.copies[rows] == 0
        test = rows[(roles == Role.TEST) & original]
        validation = self._apart_from(test, rows[(roles == Role.VALIDATION) & original])
        train = self._apart_from(np.concatenate([validation, test]), rows[roles == Role.TRAIN])
        return Fold(name, seed, train, validation, test)

    def _apart_from(self, held: Array, rows: Array) -> Array:
        if not len(rows):
            return rows
        heard = self.sources.heard_in(self.clips[held])
        return rows[~heard[self.clips[rows]]]
