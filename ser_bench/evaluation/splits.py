"""Who is tested in each fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ser_bench.arrays import Array
from ser_bench.corpora.clips import Clip
from ser_bench.errors import InputError, choose, some
from ser_bench.recipe.model import Evaluation
from ser_bench.selectors.inner import deal

TRAIN, VALIDATION, TEST = 0, 1, 2
_ROLES = {"train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST}
_ROLES |= dict.fromkeys(("validation", "valid", "val", "dev", "devel"), VALIDATION)


@dataclass(frozen=True)
class Fold:
    name: str
    seed: int
    train: Array
    validation: Array
    test: Array

    @classmethod
    def of_all(cls, rows: int, seed: int) -> "Fold":
        """Every row is trained on, and none is tested."""
        return cls("all", seed, np.arange(rows), np.arange(0), np.arange(0))


@dataclass(frozen=True)
class Rows:
    """What is known of each row of the feature matrix: first the clips, then each set of augmented copies."""

    y: Array
    speakers: Array
    sources: Array  # equal for identical audio, and for a clip and its copies
    copies: Array  # 0 for an original
    by_speaker: bool
    leaky: bool
    shuffled: bool

    @classmethod
    def of(
        cls,
        clips: Sequence[Clip],
        digests: Sequence[str],
        classes: list[str],
        copies: int,
        evaluation: Evaluation,
    ) -> "Rows":
        y = np.array([classes.index(clip.label) for clip in clips])
        if evaluation.shuffle_labels:
            y = np.random.default_rng(evaluation.seed).permutation(y)
        speakers = [clip.speaker for clip in clips]
        places = {(clip.speaker, clip.fold) for clip in clips}
        apart = evaluation.split in ("speaker", "corpus") or (
            evaluation.split == "column" and len(places) == len(set(speakers))
        )
        _, first, sources = np.unique(digests, return_index=True, return_inverse=True)
        return cls(
            y=np.tile(y, copies + 1),
            speakers=np.tile(speakers, copies + 1),
            sources=np.tile(first[sources], copies + 1),
            copies=np.repeat(np.arange(copies + 1), len(clips)),
            by_speaker=apart and all(speakers),
            leaky=evaluation.fit_on == "all",
            shuffled=evaluation.shuffle_labels,
        )

    def groups(self, train: Array) -> Array:
        """What an inner split keeps together: speakers if the outer split does and there are several, else sources."""
        speakers = self.speakers[train]
        return speakers if self.by_speaker and (speakers != speakers[0]).any() else self.sources[train]

    def fold(self, name: str, seed: int, rows: Array, roles: Array, scatter_copies: bool = False) -> Fold:
        """Originals are held out. No row is trained on whose source is held out, unless copies are scattered."""
        held = (self.copies[rows] == 0) | scatter_copies
        train, validation, test = (
            rows[roles == TRAIN],
            rows[(roles == VALIDATION) & held],
            rows[(roles == TEST) & held],
        )
        if not scatter_copies:
            validation = validation[~np.isin(self.sources[validation], self.sources[test])]
            train = train[~np.isin(self.sources[train], self.sources[np.concatenate([validation, test])])]
        return Fold(name, seed, train, validation, test)


def outer_folds(clips: Sequence[Clip], rows: Rows, classes: list[str], evaluation: Evaluation) -> list[Fold]:
    everything = np.arange(len(rows.y))
    if evaluation.split == "resubstitution":
        return [Fold("1", evaluation.seed, everything, everything[:0], everything[: len(clips)])]
    # As several papers did: copies are made first and then split like any other clip.
    scatter = rows.leaky and evaluation.split in ("stratified", "holdout")
    count = len(everything) if scatter else len(clips)
    twins = (rows.sources + rows.copies * len(clips))[:count]  # the first row with the same audio
    folds: list[Fold] = []
    for seed in range(evaluation.seed, evaluation.seed + evaluation.repeats):
        for name, roles in _roles(clips, rows.y[:count], twins, classes, evaluation, seed):
            folds.append(
                rows.fold(name or str(len(folds) + 1), seed, everything, np.resize(roles, len(everything)), scatter)
            )
    for fold in folds:
        _check(fold, rows, classes, evaluation)
    return folds


def inner_folds(rows: Rows, fold: Fold, count: int) -> list[Fold]:
    """The folds that tuning sees: the validation part if there is one, else a split of the training rows."""
    if len(fold.validation):
        return [Fold("1", fold.seed, fold.train, fold.validation[:0], fold.validation)]
    dealt = deal(rows.y[fold.train], rows.groups(fold.train), count, fold.seed)
    folds = [rows.fold(str(k), fold.seed, fold.train, np.where(dealt == k, TEST, TRAIN)) for k in np.unique(dealt)]
    return [inner for inner in folds if len(inner.test)]


def _roles(
    clips: Sequence[Clip], y: Array, twins: Array, classes: list[str], evaluation: Evaluation, seed: int
) -> Iterator[tuple[str, Array]]:
    """Each fold's name, if it has one, and each clip's role in it."""
    if evaluation.split == "holdout":
        yield "", _holdout(y, classes, evaluation, seed)[twins]
    elif evaluation.split == "stratified":
        from sklearn.model_selection import StratifiedKFold

        count = int(str(evaluation.folds))
        _need_clips(y, classes, count, f"{count} folds. Lower evaluation.folds")
        dealt = np.zeros(len(y), dtype=int)
        splitter = StratifiedKFold(count, shuffle=evaluation.shuffle, random_state=seed if evaluation.shuffle else None)
        for k, (_, test) in enumerate(splitter.split(y, y)):
            dealt[test] = k
        yield from (("", TEST * (dealt[twins] == k)) for k in np.unique(dealt[twins]))
    elif evaluation.split == "speaker":
        speakers = [clip.speaker for clip in clips]
        yield from (("", TEST * np.isin(speakers, tested)) for tested in _speaker_lists(clips, evaluation, seed))
    else:
        values = [clip.corpus if evaluation.split == "corpus" else clip.fold for clip in clips]
        if lacking := [clip.file for clip, value in zip(clips, values) if not value]:
            raise InputError(
                f'split: column needs a "fold" in the table for every clip. It lacks for {some(lacking, 3)}.'
            )
        names = sorted(set(values), key=lambda name: (len(name), name))
        if evaluation.split == "column" and set(names) <= _ROLES.keys():
            yield "test", np.array([_ROLES[value] for value in values])
        else:
            yield from ((name, TEST * (np.array(values) == name)) for name in names)


def _holdout(y: Array, classes: list[str], evaluation: Evaluation, seed: int) -> Array:
    from sklearn.model_selection import train_test_split

    _need_clips(y, classes, 3 if evaluation.validation else 2, "a hold-out split. Add clips")
    roles = np.full(len(y), TRAIN)
    for role, share in ((TEST, evaluation.test), (VALIDATION, evaluation.validation)):
        if share:
            left, size = np.flatnonzero(roles == TRAIN), int(np.ceil(share * len(y)))
            try:
                roles[train_test_split(left, test_size=size, stratify=y[left], random_state=seed)[1]] = role
            except ValueError as error:
                raise InputError(
                    f"Holding out {size} of {len(left)} clips leaves a part without some of the {len(classes)} labels. "
                    "Change evaluation.test or evaluation.validation."
                ) from error
    return roles


def _speaker_lists(clips: Sequence[Clip], evaluation: Evaluation, seed: int) -> list[list[str]]:
    if lacking := [clip.file for clip in clips if not clip.speaker]:
        who = (
            "The corpus names no speakers"
            if len(lacking) == len(clips)
            else f"No speaker is given for {some(lacking, 3)}"
        )
        raise InputError(
            f"{who}, and split: speaker needs them. Add a speaker column or a dataset.speaker pattern, "
            "or set evaluation.split: stratified, which lets a speaker be on both sides."
        )
    speakers = sorted({clip.speaker for clip in clips}, key=str.casefold)
    if len(speakers) < 2:
        raise InputError(
            f"All clips are by {speakers[0]}, so no speaker can be held out. Set evaluation.split: stratified."
        )
    if isinstance(evaluation.folds, list):
        lists = [
            [choose(name, speakers, "evaluation.folds: there is no speaker") for name in fold]
            for fold in evaluation.folds
        ]
        listed = [name for fold in lists for name in fold]
        if not lists or not all(lists) or len(set(listed)) < len(listed):
            raise InputError("evaluation.folds: every fold needs a speaker, and a speaker can be in one fold only.")
        return lists
    if evaluation.folds == "all" or evaluation.folds >= len(speakers):
        return [[speaker] for speaker in speakers]
    order = np.random.default_rng(seed).permutation(speakers) if evaluation.shuffle else np.array(speakers)
    return [part.tolist() for part in np.array_split(order, evaluation.folds)]


def _need_clips(y: Array, classes: list[str], least: int, purpose: str) -> None:
    if small := [f'"{name}" ({count})' for name, count in zip(classes, np.bincount(y)) if count < least]:
        raise InputError(f"Too few clips have the label {some(small)} for {purpose}, or leave it out with labels.drop.")


def _check(fold: Fold, rows: Rows, classes: list[str], evaluation: Evaluation) -> None:
    if not len(fold.test):
        raise InputError(f'Fold {fold.name} has no clips to test. With split: column, mark some as "test".')
    if missing := [f'"{classes[label]}"' for label in np.setdiff1d(np.arange(len(classes)), rows.y[fold.train])]:
        mend = "Set labels: shared" if evaluation.split == "corpus" else "Choose another split or other folds"
        tested = f" ({some(np.unique(rows.speakers[fold.test]), 3)})" if evaluation.split == "speaker" else ""
        raise InputError(
            f"Fold {fold.name}{tested} holds every clip of {some(missing)}, so none is left to train on. "
            f"{mend}, or leave the label out with labels.drop."
        )
