import re
from collections import Counter

import pytest
import yaml

import ser_bench
from helpers import Notices, feature_recipe, invoke, planted, read_table, save, stored_predictions, write_table
from ser_bench import InputError
from ser_bench.corpora.spelling import confusable_names, likely_misspellings


def labelled(labels, column="label"):
    """A recipe on 120 rows, in which every label has a feature of its own."""
    X, _ = planted(120, len(labels), strength=0)
    X[range(120), [i % len(labels) for i in range(120)]] += 3
    rows = [[f"{i:03}.wav", labels[i % len(labels)], f"s{i // 30}", *X[i]] for i in range(120)]
    recipe = write_table(rows, "t.csv", ["file", column, "speaker", *(f"x{i}" for i in range(X.shape[1]))])
    recipe["dataset"]["columns"] = {"label": column}
    return recipe | {"extractor": {"name": "table", "path": "t.csv"}, "classifier": "ridge"}


@pytest.mark.parametrize("labels", [["0", "1", "0.0", "1.0"], ["0", "1", "-0.0", "01"], ["0", "1", "0,00", "1e0"]])
def test_one_number_is_one_label(here, labels):
    assert ser_bench.run(labelled(labels)).metrics["classes"] == ["0", "1"]
    renamed = labelled(labels) | {"labels": {"rename": {"1.0": "anger", "0": "calm"}}}
    assert ser_bench.run(renamed).metrics["classes"] == ["anger", "calm"]


@pytest.mark.parametrize(
    ("slip", "usual", "clips"),
    [
        *((slip, "anger", 50) for slip in ("angry", "Ang", "angre", "anger?", "agner")),
        *((slip, "happiness", 50) for slip in ("happy", "hapiness", "hapyness", "joy", "hap")),
        *(("sad", "sadness", 50), ("sadnes", "sadness", 50), ("sda", "sad", 2), ("nuetral", "neutral", 50)),
        *(("suprise", "surprise", 50), ("exited", "excited", 9), ("very_happy", "very happy", 50)),
        *(("Fruede", "Freude", 50), ("Arger", "Ärger", 50), ("Trauor", "Trauer", 3), ("радось", "радость", 50)),
    ],
)
def test_a_misspelling_is_found(slip, usual, clips):
    assert likely_misspellings(Counter({usual: 51, slip: clips, "unrelated": 40})) == {slip: usual}


@pytest.mark.parametrize(
    "labels",
    [
        "c1 c2 c10 c11 class1 class2 class10 1 2 10 11 anger1 anger2",
        "classA classB type_a type_b HVHA HVLA LVHA LVLA A+V+ A+V- A-V- A F N S",
        "happy unhappy sad mad glad bad pleasant unpleasant male female high low",
        "anger hot_anger cold_anger fear contempt content calm boredom disgust distress neutral non-neutral",
        "ang hap sad neu exc dis fru fea sur oth xxx",
        "angry anxious apologetic assertive concerned encouraging excited amused sleepy worried sarcastic",
        "愤怒 中性 悲伤 高兴 悲愤 гнев грусть радость Wut Mut Angst Ekel Freude Trauer",
        "+ ++ - -- 0 positive negative very_positive very_negative",
    ],
)
@pytest.mark.parametrize("uneven", [False, True])
def test_labels_that_differ_raise_no_alarm(labels, uneven):
    counts = Counter({label: 100 if place % 2 or not uneven else 10 for place, label in enumerate(labels.split())})
    assert likely_misspellings(counts) == {}


def test_either_printed_line_settles_a_misspelling(here):
    recipe = labelled(["anger", "sadness", "anger", "sadness", "angry", "sadnes"])
    with pytest.raises(InputError, match=r'"angry" \(20\) beside "anger" \(40\)') as stop:
        ser_bench.run(recipe)
    rename, keep = map(yaml.safe_load, re.findall(r"(?m)^  (.*)", str(stop.value)))
    assert ser_bench.run(recipe | rename).metrics["classes"] == ["anger", "sadness"]
    assert len(ser_bench.run(recipe | keep).metrics["classes"]) == 4
    assert "labels: {rename:" in ser_bench.check(recipe)["errors"][0]
    notices = Notices()
    ser_bench.run(recipe | {"labels": ["anger", "sadness"]}, progress=notices)
    assert 'leaves out "angry" (20 clips), which looks like "anger"' in notices


@pytest.mark.parametrize(
    ("labels", "column"),
    [
        (["1", "1.5", "2", "2.5"], "label"),
        (["1", "2", "3", "4", "5"], "Arousal"),
        (["-2", "-1", "0", "1", "2"], "label"),
    ],
)
def test_ratings_stop_unless_the_task_is_named(here, labels, column):
    recipe = labelled(labels, column)
    for job in (ser_bench.run, ser_bench.audit, ser_bench.train):
        with pytest.raises(InputError, match=r"(?s)look like ratings.*task: multiclass"):
            job(recipe)
    run = ser_bench.run(recipe, ["evaluation.task=multiclass"])
    assert len(run.metrics["classes"]) == len(labels)
    assert stored_predictions(ser_bench.run(run.folder / "recipe.yaml")) == stored_predictions(run)


@pytest.mark.parametrize("labels", ["0 1 2 3 4 5 6", "1.0 2.0 3.0", "-1 0 1"])
def test_codes_are_classes(here, labels):
    assert ser_bench.run(labelled(labels.split())).metrics["protocol"]["task"] == "multiclass"


def test_run_prints_the_labels(here):
    recipe = feature_recipe(*planted())
    for each in (recipe, recipe | {"sweep": {"classifier.C": [1, 2]}}):
        assert "Labels: class0, class1, class2" in invoke("run", save(each)).stdout


def test_names_that_a_spreadsheet_may_have_changed():
    assert confusable_names(["03", "3", "4"]) == ("03", "3")
    assert confusable_names(["spk_1", "spk1", "spk2"]) == ("spk1", "spk_1")
    assert confusable_names(["7.0", "7"]) and confusable_names(["anna b", "annb", "anna  b"])
    assert confusable_names(["1_11", "11_1", "01a1", "1a01", "10", "100", "s1", "t1", "甲", "乙"]) is None


def test_rows_without_a_label_are_counted_and_listed(recordings):
    expected = stored_predictions(ser_bench.run(write_table(recordings[3:])))
    recipe = write_table([[file, "", speaker] for file, _, speaker in recordings[:3]] + recordings[3:])
    run = ser_bench.run(recipe)
    assert stored_predictions(run) == expected and "3 clips that have no label" in run.provenance["notices"][0]
    files = [row[0] for row in recordings[:3]]
    assert read_table(run.folder / "skipped_clips.csv") == [{"file": file, "reason": "has no label"} for file in files]
    assert ser_bench.check(recipe)["unlabelled"] == files and ser_bench.verify(run.folder).passed
