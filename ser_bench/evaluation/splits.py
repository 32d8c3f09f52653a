"""Who is tested in each fold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.samples import Fold, Rows
from ser_bench.core.sections import Evaluation
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.partitions import Role
from ser_bench.errors import InputError, some
from ser_bench.evaluation import given_folds, random_folds
from ser_bench.selectors.inner import assign_folds


def outer_folds(clips: Sequence[Clip], rows: Rows, classes: list[str], evaluation: Evaluation) -> list[Fold]:
    """The folds of all repeats. A repeat that would test the same sets of clips again is left out."""
    everything = np.arange(len(rows.y))
    if evaluation.split == "resubstitution":
        return [Fold("1", evaluation.seed, everything, everything[:0], everything[: len(clips)])]
    folds: list[Fold] = []
    divisions = set()
    for seed in range(evaluation.seed, evaluation.seed + evaluation.repeats):
        repeat = list(_folds(clips, rows, classes, evaluation, seed))
        division = frozenset((fold.test.tobytes(), fold.validation.tobytes()) for fold in repeat)
        if division not in divisions:
            divisions.add(division)
            folds += repeat
    folds = [replace(fold, name=fold.name or str(number)) for number, fold in enumerate(folds, 1)]
    for fold in folds:
        _check(fold, rows, classes, evaluation)
    return folds


def inner_folds(rows: Rows, fold: Fold, count: int) -> list[Fold]:
    """The folds that tuning sees: the validation part if there is one, else a split of the training rows."""
    if len(fold.validation):
        return [Fold("1", fold.seed, fold.train, fold.validation[:0], fold.validation)]
    dealt = assign_folds(rows.y[fold.train], rows.groups(fold.train), count, fold.seed)
    folds = [rows.fold(str(k), fold.seed, fold.train, _testing(dealt == k)) for k in np.unique(dealt)]
    return [inner for inner in folds if len(inner.test)]


def _folds(clips: Sequence[Clip], rows: Rows, classes: list[str], evaluation: Evaluation, seed: int) -> Iterator[Fold]:
    everything = np.arange(len(rows.y))

    def fold(name: str, roles: Array) -> Fold:
        return rows.fold(name, seed, everything, roles[rows.clips])

    if evaluation.split == "speaker":
        for speakers in given_folds.speaker_lists(clips, evaluation, seed):
            yield fold("", _testing(np.isin(rows.speakers[: len(clips)], speakers)))
    elif evaluation.split in ("corpus", "column"):
        values = given_folds.column(clips, evaluation)
        if (roles := given_folds.partition_roles(values, evaluation)) is None:
            names = sorted(set(values.tolist()), key=lambda name: (len(name), name))
            yield from (fold(name, _testing(values == name)) for name in names)
        else:
            yield _with_test_sets(fold("test", roles), values)
    elif rows.leaky and rows.copies.any():
        # As several papers did: copies are made first and then split like any other clip.
        groups = rows.sources.groups[rows.clips] + rows.copies * len(clips)
        for roles in _random_roles(rows.y, groups, classes, evaluation, seed):
            yield Fold("", seed, *(everything[roles == role] for role in (Role.TRAIN, Role.VALIDATION, Role.TEST)))
    else:
        for roles in _random_roles(rows.y[: len(clips)], rows.sources.groups, classes, evaluation, seed):
            yield fold("", roles)


def _random_roles(y: Array, groups: Array, classes: list[str], evaluation: Evaluation, seed: int) -> list[Array]:
    if evaluation.split == "holdout":
        return [random_folds.holdout(y, groups, classes, evaluation, seed)]
    dealt = random_folds.stratified(y, groups, classes, evaluation, seed)
    return [_testing(dealt == k) for k in np.unique(dealt)]


def _testing(tested: Array) -> Array:
    return np.where(tested, Role.TEST, Role.TRAIN)


def _with_test_sets(fold: Fold, values: Array) -> Fold:
    """A partition with Test1 and Test2 is fitted once, and scored on each."""
    test = fold.test[np.argsort(values[fold.test], kind="stable")]
    return replace(fold, test=test, test_sets=values[test]) if len(set(values[test])) > 1 else fold


def _check(fold: Fold, rows: Rows, classes: list[str], evaluation: Evaluation) -> None:
    absent = np.setdiff1d(np.arange(len(classes)), rows.y[fold.train])
    if not len(absent):
        return
    missing = some(f'"{classes[label]}"' for label in absent)
    tested = f" ({some(np.unique(rows.speakers[fold.test]), 3)})" if evaluation.split == "speaker" else ""
    held = np.concatenate([fold.validation, fold.test])
    shared = rows.sources.heard_in(rows.clips[held])
    shared[rows.clips[held]] = False
    if np.isin(rows.y[: len(shared)][shared], absent).any():
        raise InputError(
            f"Fold {fold.name}{tested} has no clip of {missing} to train on: they are copies of its test clips, "
            "or overlap them. Remove the copies, or choose another split."
        )
    mend = "Set labels: shared" if evaluation.split == "corpus" else "Choose another split or other folds"
    raise InputError(
        f"Fold {fold.name}{tested} holds every clip of {missing}, so none is left to train on. "
        f"{mend}, or leave the label out with labels.drop."
    )
