"""What is said of speakers, leaks and comparability follows from the folds that ran."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import soundfile
import yaml
from sklearn.linear_model import RidgeClassifier

import ser_bench
from helpers import (
    SMALL,
    Notices,
    designed,
    feature_recipe,
    invoke,
    planted,
    read_table,
    save,
    stored_predictions,
    write_table,
)
from ser_bench import InputError
from ser_bench.corpora.clips import Clip
from ser_bench.evaluation.splits import inner_folds

X, Y = planted(180, 5, strength=1.5)
SPEAKERS = np.arange(180) // 30


def partitioned(parts, **evaluation):
    rows = [[f"{i:03}.wav", f"class{Y[i]}", f"s{SPEAKERS[i]}", parts[i], *X[i]] for i in range(180)]
    recipe = write_table(rows, "t.csv", ["file", "label", "speaker", "split", *(f"x{i}" for i in range(8))])
    method = {"extractor": {"name": "table", "path": "t.csv"}, "selectors": [], "classifier": "ridge"}
    return recipe | method | {"evaluation": {"split": "column"} | evaluation}


@pytest.mark.parametrize(
    "words",
    [
        "Train Train Train Development Test1 Test2",
        "training TRAIN train-clean valid eval_a Eval_B",
        "trainset train_set trn Devel held-out test",
    ],
)
def test_a_partition_trains_on_its_training_part_alone(here, words):
    parts = np.array(words.split())[SPEAKERS]
    run = ser_bench.run(partitioned(parts))
    expected = RidgeClassifier().fit(X[:90], Y[:90]).decision_function(X[120:])
    assert run.predictions.scores == pytest.approx(expected, abs=1e-4)
    assert [(fold["fold"], fold["n"]) for fold in run.metrics["per_fold"]] == [
        (w.lower(), 30) for w in words.split()[4:]
    ]
    assert run.metrics["protocol"]["description"] == "the table's partition, unseen speakers"
    printed = invoke("run", save(partitioned(parts))).stdout
    assert "60 clips tested (of 180), from 2 of 6 speakers" in printed and words.split()[-1].lower() in printed
    assert ser_bench.verify(run.folder).passed


@pytest.mark.parametrize(
    ("words", "tested"), [("train train train extra test test", 60), ("train train train train devel devel", 60)]
)
def test_an_unclear_partition_stops_with_the_line_that_settles_it(here, words, tested):
    recipe = partitioned(np.array(words.split())[SPEAKERS])
    with pytest.raises(InputError, match="roles") as stop:
        ser_bench.run(recipe)
    line = yaml.safe_load(str(stop.value).splitlines()[-1])
    assert ser_bench.run(recipe | line).metrics["n_predictions"] == tested


@pytest.mark.parametrize("words", ["1 1.0 2 2.0 3 3", "test1 test1 test2 test2 test3 test3", "A A B B C C"])
def test_a_column_of_folds_tests_each_in_turn(here, words):
    protocol = ser_bench.run(partitioned(np.array(words.split())[SPEAKERS])).metrics["protocol"]
    assert protocol["description"] == "the table's folds, unseen speakers, 3 folds"


def test_a_partition_that_is_not_used_gets_a_note(here):
    run = ser_bench.run(partitioned(np.where(SPEAKERS < 4, "train", "test"), split="speaker"))
    assert "split of its own (test, train)" in run.provenance["notices"][0]


def test_speakers_on_both_sides_are_counted(here):
    parts = np.where(SPEAKERS < 4, "train", "test")
    parts[:6] = "test"
    run = ser_bench.run(partitioned(parts))
    assert run.metrics["protocol"]["trained_share"] == pytest.approx(6 * 0.8 / 66, abs=1e-4)
    words = "1 of 3 speakers on both sides (9% of test clips)"
    assert not run.metrics["protocol"]["unseen_speakers"] and run.metrics["confidence_intervals"]["unit"] == "clip"
    assert words in (run.folder / "report.html").read_text("utf-8") and words in invoke("compare", run.folder).stdout


@pytest.mark.parametrize(
    ("speakers", "words"),
    [(np.arange(180), "stratified, unseen speakers"), (SPEAKERS, "stratified, 6 of 6 speakers on both sides (100%")],
)
def test_the_splits_name_does_not_decide(here, speakers, words):
    run = ser_bench.run(feature_recipe(X, Y, speakers, evaluation={"split": "stratified"}))
    assert run.metrics["protocol"]["description"].startswith(words)


def test_without_speakers_none_is_called_unseen(recordings):
    recipe = write_table([row[:2] for row in recordings], header=["file", "label"])
    protocol = ser_bench.run(recipe | {"evaluation": {"split": "holdout"}}).metrics["protocol"]
    assert protocol["description"] == "hold-out 80/20, speakers unknown" and not protocol["unseen_speakers"]


def test_identical_repeats_count_once(here):
    recipe = feature_recipe(X, Y, SPEAKERS)
    run = ser_bench.run(recipe, ["evaluation.repeats=3"])
    assert stored_predictions(run) == stored_predictions(ser_bench.run(recipe))
    assert run.metrics["protocol"]["description"] == "unseen speakers, 6 folds"
    assert "each speaker has a fold" in run.provenance["notices"][0] and ser_bench.verify(run.folder).passed
    assert ser_bench.run(recipe, ["evaluation.repeats=3", "evaluation.folds=3"]).metrics["n_predictions"] == 540


@pytest.mark.parametrize(("split", "seed"), list(product(["speaker", "stratified", "holdout", "column"], range(4))))
def test_segments_that_overlap_are_never_on_both_sides(split, seed):
    random = np.random.default_rng(seed)
    clips = []
    for i in range(300):
        start = float(random.uniform(0, (30, 8)[seed % 2]))
        span = (None, None) if i % 60 == 0 else (start, start + float(random.uniform(0.2, 3)))
        who, fold = str(random.integers(6)), str(random.integers(4))
        clips.append(Clip(str(i), Path(f"{random.integers(40)}.wav"), "abc"[i % 3], who, "", *span, fold))
    starts, ends = np.array([(clip.start or 0, clip.end or 99) for clip in clips]).T
    files = np.array([str(clip.path) for clip in clips])
    overlap = (np.minimum.outer(ends, ends) - np.maximum.outer(starts, starts) > 0.02) & (files[:, None] == files)
    design, folds = designed(clips, split=split, seed=seed, folds=4, validation=0.2, inner_folds=3)
    for outer in folds:
        for fold in (outer, *inner_folds(design, design.targets, outer)):
            assert not overlap[np.ix_(fold.train, np.concatenate([fold.validation, fold.test]))].any()
        if split in ("stratified", "holdout"):
            assert len(outer.train) + len(outer.validation) + len(outer.test) == 300 and 45 < len(outer.test) < 90
        else:  # only what overlaps is given up
            assert len(outer.train) >= 0.98 * (~overlap[outer.test].any(axis=0)).sum()


def test_segments_that_only_meet_are_apart():
    clips = [
        Clip(str(i), Path("a.wav"), "ab"[i % 2], start=i * 0.333, end=round(i * 0.333 + 0.335, 2)) for i in range(40)
    ]
    assert len(set(designed(clips, split="holdout")[0].samples.source)) == 40


def test_overlapping_windows_score_chance_on_random_labels(recordings):
    labels = np.random.default_rng(0).permutation([label for _, label, _ in recordings])
    rows = [[row[0], label, "", k / 50, 0.6 + k / 50] for row, label in zip(recordings, labels) for k in range(3)]
    recipe = write_table(rows, header=["file", "label", "speaker", "start", "end"])
    nearest = {"classifier": {"name": "knn", "k": 1}, "evaluation": {"split": "stratified", "folds": 4}}
    assert ser_bench.run(recipe | nearest).metrics["uar"] < 0.4


def test_speakers_who_share_recordings_are_one_person(recordings):
    Path("copies").mkdir()
    again = [[f"copies/{Path(file).name}", label, "x" + who] for file, label, who in recordings[:45:3]]
    for (file, *_), (copy, *_) in zip(recordings[:45:3], again):
        Path(copy).write_bytes(Path(file).read_bytes())
    run = ser_bench.run(write_table(recordings + again))
    assert run.metrics["n_speakers"] == 4 and "xs01 is s01" in run.provenance["notices"][0]


def test_run_says_what_check_says(recordings):
    Path(recordings[0][0]).write_bytes(Path(recordings[5][0]).read_bytes())
    soundfile.write(recordings[20][0], np.zeros(8000), 16000)
    recipe = write_table(recordings)
    notices = ser_bench.run(recipe).provenance["notices"]
    assert notices == ser_bench.check(recipe)["notices"] and len(notices) == 2
    assert "audio/s01_anger_00.wav (anger) = audio/s01_fear_02.wav (fear)" in notices[0] and "Silent" in notices[1]
    by_voice = write_table([[file, f"c{int(who[1:]) % 2}", who] for file, _, who in recordings[6:]])
    assert any("speaker alone predicts" in text for text in ser_bench.run(by_voice).provenance["notices"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("evaluation.folds=[[s2, s3]]", "no test clip in common"),
        ("evaluation.folds=[[s1, s2]]", "they test 60 and 60 clips, with 30 in common"),
        ("labels.drop=class2", "only one has the label class2"),
        ("labels.rename={class1: class2, class2: class1}", "they give other labels to 0001.wav"),
        ("evaluation.shuffle_labels=true", "only one has shuffled labels"),
    ],
)
def test_other_tests_are_not_ranked_together(here, change, reason):
    recipe = feature_recipe(X, Y, SPEAKERS, evaluation={"folds": [["s0", "s1"]]})
    runs = [ser_bench.run(recipe), ser_bench.run(recipe, [change, "name=other"])]
    rows = ser_bench.compare(runs)
    assert [(row["group"], row["rank"], row["p"]) for row in rows] == [(1, 1, None), (2, 1, None)]
    assert reason in rows[1]["apart"] and reason in " ".join(
        invoke("compare", *(r.folder for r in runs)).stdout.split()
    )
    key, _, value = change.partition("=")
    study = ser_bench.run(recipe | {"sweep": [{"classifier.C": [1]}, {key: [yaml.safe_load(value)]}]})
    assert study.summary["best_on_test_data"] is None and reason in study.summary["apart"]


def test_a_run_gains_no_rank_by_lacking_hard_clips(here):
    recipe = feature_recipe(X, Y, SPEAKERS, classifier="ridge")
    whole = ser_bench.run(recipe)
    hard = set(whole.predictions.file[whole.predictions.label != whole.predictions.predicted][::5][:8])
    rows = [list(row.values()) for row in read_table("features.csv") if row["file"] not in hard]
    write_table(rows, "features.csv", list(read_table("features.csv")[0]))
    fewer = ser_bench.run(recipe | {"name": "fewer"})
    first, second = ser_bench.compare([whole, fewer], "accuracy")
    hits = {"small": whole.metrics["accuracy"] * 180, "fewer": fewer.metrics["accuracy"] * 172}
    assert [row["shared_score"] for row in (first, second)] == pytest.approx(
        sorted(hits[name] / 172 for name in hits)[::-1]
    )
    assert second["gap"] == pytest.approx(-abs(hits["small"] - hits["fewer"]) / 172)
    assert "On the 172 shared clips" in invoke("compare", whole.folder, fewer.folder).stdout


def test_labels_that_are_never_tested_are_named(here):
    parts = np.where((SPEAKERS > 3) & (Y < 2), "test", np.where(SPEAKERS > 3, "dev", "train"))
    (notice,) = ser_bench.run(partitioned(parts)).provenance["notices"]
    assert 'No test clip has the label "class2"' in notice and "33.3%" in notice


def test_the_same_folds_are_comparable_however_they_were_asked_for(here):
    runs = [ser_bench.run(partitioned(SPEAKERS, split=split) | {"name": split}) for split in ("column", "speaker")]
    assert [(row["group"], row["gap"]) for row in ser_bench.compare(runs)] == [(1, 0), (1, 0)]


def test_a_sweep_describes_each_cell(here):
    datasets = [SMALL["dataset"], feature_recipe(X, Y)["dataset"]]
    cells = [{"dataset": [datasets[0]]}, {"dataset": [datasets[1]], "extractor": [datasets[1]]}]
    printed = invoke("run", save(SMALL | {"sweep": cells})).stdout
    assert re.search(r"sweep on demo \(synthetic\), \S*features.csv", printed)
    assert "20.0 and 20.0" in printed and "33.3 and 33.3" in printed and "No best is named" in printed


def test_each_direction_between_corpora_is_shown(here):
    corpora = [SMALL["dataset"] | {"seed": seed} for seed in (0, 1)]
    study = ser_bench.run(
        SMALL | {"dataset": corpora, "evaluation": {"split": "corpus"}, "sweep": {"classifier.C": [1, 9]}}
    )
    directions = {fold["fold"]: fold["uar"] for fold in study.runs[0].metrics["per_fold"]}
    assert float(read_table(study.folder / "sweep.csv")[0]["uar_on_demo_2"]) == round(directions["demo_2"], 5)
    assert directions in [row["tested_on"] for row in ser_bench.compare([study])]
    assert "UAR on demo_1" in (study.folder / "report.html").read_text("utf-8")
    assert "On demo_2" in invoke("compare", study.folder).stdout


@pytest.mark.parametrize("fit_on", ["train", "all"])
@pytest.mark.parametrize(
    "writer",
    [
        {"selectors": [["standardize", {"name": "sklearn.preprocessing.Binarizer", "threshold": 2.0, "copy": False}]]},
        {"classifier": [{"name": "sklearn.linear_model.RidgeClassifier", "copy_X": False, "class_weight": "balanced"}]},
    ],
)
def test_an_estimator_that_works_in_place_leaves_other_cells_alone(here, writer, fit_on):
    recipe = feature_recipe(X[20:], Y[20:] % 2, evaluation={"fit_on": fit_on, "folds": 3})
    study = ser_bench.run(recipe | {"sweep": [writer, {"classifier.C": [1]}]}, jobs=1)
    assert stored_predictions(study.runs[1]) == stored_predictions(ser_bench.run(recipe))


@pytest.mark.parametrize(
    ("selectors", "classifier", "noted"),
    [
        ([], "svm", True),
        (["f_test", "pca"], "knn", True),
        ([], "sklearn.neighbors.KNeighborsClassifier", True),
        (["standardize"], "svm", False),
        (["sklearn.preprocessing.RobustScaler"], "svm", False),
        ([], {"name": "random_forest", "trees": 3}, False),
    ],
)
def test_unscaled_features_are_named_before_the_folds(here, selectors, classifier, noted):
    class UntilTheFolds(Notices):
        def update(self, stage, done, total):
            if stage == "Folds":
                raise KeyboardInterrupt

    notices = UntilTheFolds()
    with pytest.raises(KeyboardInterrupt):
        wide = X * np.where(np.arange(8) == 5, 1e4, 1)
        ser_bench.run(feature_recipe(wide, Y, selectors=selectors, classifier=classifier), progress=notices)
    assert ("unscaled: x5 has an SD" in notices) == noted
