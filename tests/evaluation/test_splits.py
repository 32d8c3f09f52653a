from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from helpers import designed
from ser_bench import InputError
from ser_bench.corpora.clips import Clip
from ser_bench.evaluation.splits import inner_folds

CLASSES = ["a", "b", "c"]


def corpus(n=240, speakers=12):
    return [
        Clip(
            f"{i}.wav", Path(), CLASSES[i % 3], f"{i // 3 % speakers:02}", fold=str(i // 3 % 4), corpus=f"c{i // 3 % 2}"
        )
        for i in range(n)
    ]


@pytest.mark.parametrize("shuffle", [True, False])
def test_stratified_gives_scikit_learns_folds(shuffle):
    design, folds = designed(corpus(), split="stratified", seed=3, shuffle=shuffle)
    expected = StratifiedKFold(10, shuffle=shuffle, random_state=3 if shuffle else None).split(
        design.targets.values, design.targets.values
    )
    assert [fold.test.tolist() for fold in folds] == [test.tolist() for _, test in expected]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["speaker", "stratified", "holdout", "corpus", "column"])
def test_no_audio_or_copy_is_on_both_sides_in_any_fold(name, seed):
    digests = np.random.default_rng(seed).integers(600, size=240).astype(str).tolist()  # many identical pairs
    design, folds = designed(corpus(), digests, copies=2, split=name, seed=seed, validation=0.15)
    audio = np.tile(digests, 3)
    for outer in folds:
        assert (design.samples.copy[outer.train] > 0).any()
        for fold in (outer, *inner_folds(design, design.targets, outer)):
            held = np.concatenate([fold.validation, fold.test])
            assert not set(audio[fold.train]) & set(audio[held]) and not design.samples.copy[held].any()
            assert fold is outer or not set(audio[np.concatenate([fold.train, held])]) & set(audio[outer.test])
            if name in ("speaker", "corpus", "column"):
                assert not set(design.samples["speaker"][fold.train]) & set(design.samples["speaker"][held])
    if name != "holdout":
        assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(240))


def test_fit_on_all_scatters_copies_as_the_papers_did():
    design, (fold,) = designed(corpus(), copies=2, split="holdout", fit_on="all")
    assert design.samples.copy[fold.test].any() and set(design.samples.clip[fold.train]) & set(
        design.samples.clip[fold.test]
    )


def test_the_kinds_of_folds():
    assert [
        len(designed(corpus(speakers=n), **more)[1]) for n, more in ((12, {}), (4, {}), (12, {"folds": "all"}))
    ] == [
        10,
        4,
        12,
    ]
    design, folds = designed(corpus(), folds=[["00", "03"], ["05"]])
    assert [set(design.samples["speaker"][fold.test]) for fold in folds] == [{"00", "03"}, {"05"}]
    (fold,) = designed(corpus(), split="holdout", test=0.15, validation=0.15)[1]
    assert (len(fold.train), len(fold.validation), len(fold.test)) == (168, 36, 36)
    (fold,) = designed(corpus(), split="resubstitution")[1]
    assert np.array_equal(fold.train, fold.test)
    folds = designed(corpus(), split="stratified", folds=2, repeats=2)[1]
    assert [fold.name for fold in folds] == ["1", "2", "3", "4"] and not np.array_equal(folds[0].test, folds[2].test)
    parts = [Clip(f"{i}", Path(), CLASSES[i % 3], fold=("train", "dev", "test")[i // 6]) for i in range(18)]
    (fold,) = designed(parts, split="column")[1]
    assert (fold.train.max(), fold.validation.max(), fold.test.max()) == (5, 11, 17)


@pytest.mark.parametrize(
    ("clips", "settings", "message"),
    [
        ([Clip(str(i), Path(), CLASSES[i % 3]) for i in range(9)], {}, "names no speakers.*split: stratified"),
        (corpus(speakers=1), {}, "no speaker can be held out"),
        (corpus(12), {"split": "stratified"}, r'"a" \(4\).*Lower evaluation.folds'),
        (corpus(5), {}, 'holds every clip of "c".*labels.drop'),
        (corpus(5), {"split": "corpus"}, "labels: shared"),
        (corpus(), {"folds": [["3"]]}, 'no speaker "3"'),
        (corpus(9), {"split": "holdout"}, "Change evaluation.test"),
    ],
)
def test_impossible_splits_name_the_cause_and_the_mend(clips, settings, message):
    with pytest.raises(InputError, match=message):
        designed(clips, **settings)
