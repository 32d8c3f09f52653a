from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

import ser_bench
from helpers import SMALL, write_table
from ser_bench import InputError


def two_tables(first, second, **more):
    tables = [write_table(rows, name)["dataset"] for rows, name in ((first, "day1.csv"), (second, "day2.csv"))]
    return SMALL | {"dataset": [tables[0], tables[1] | more]}


@pytest.mark.parametrize("evaluation", [{}, {"folds": 2}, {"split": "stratified", "folds": 3}])
def test_two_tables_of_the_same_people_predict_as_one_table(recordings, evaluation):
    whole = ser_bench.run(write_table(recordings) | {"evaluation": evaluation})
    second = [[file, label, speaker.upper()] for file, label, speaker in recordings[:45:3]]
    first = [row for row in recordings if row not in recordings[:45:3]]
    parts = ser_bench.run(two_tables(first, second) | {"evaluation": evaluation})
    assert np.array_equal(parts.predictions.scores, whole.predictions.scores)
    assert parts.metrics["n_speakers"] == 4 and "speakers: own" in parts.provenance["notices"][0]


def test_a_dataset_can_keep_its_speakers_to_itself(recordings):
    run = ser_bench.run(two_tables(recordings[::2], recordings[1::2], speakers="own"))
    assert run.metrics["n_speakers"] == 8 and "day2/s01" in run.predictions.speaker


def test_corpora_with_the_same_people_are_not_called_unseen(recordings):
    run = ser_bench.run(two_tables(recordings[::2], recordings[1::2]) | {"evaluation": {"split": "corpus"}})
    assert run.metrics["protocol"]["description"].startswith("one corpus out, 4 of 4 speakers on both sides")


def test_listed_folds_may_name_the_corpus(recordings):
    run = ser_bench.run(two_tables(recordings[::2], recordings[1::2]), ["evaluation.folds=[[day1/s02, day2/s02]]"])
    assert run.predictions.speaker.tolist() == ["s02"] * 15


def test_an_id_that_lost_its_zero_stops(recordings):
    second = [[file, label, speaker.replace("0", "")] for file, label, speaker in recordings[1::2]]
    with pytest.raises(InputError, match=r'(?s)"s01" in day1 the "s1" in day2.*speakers: own'):
        ser_bench.run(two_tables(recordings[::2], second))


@pytest.mark.parametrize("split", ["stratified", "speaker"])
def test_quieter_copies_score_chance_on_random_labels(recordings, split):
    labels = np.random.default_rng(0).permutation([label for _, label, _ in recordings])
    rows = [[file, label, speaker] for (file, _, speaker), label in zip(recordings, labels)]
    for file, label, speaker in list(rows):
        copy = Path(file).with_suffix(".flac")
        soundfile.write(copy, 0.9 * soxr.resample(soundfile.read(file)[0], 16000, 22050), 22050)
        rows.append([copy, label, "q" + speaker])
    nearest = {"classifier": {"name": "knn", "k": 1}, "evaluation": {"split": split, "folds": 4}}
    metrics = ser_bench.run(write_table(rows) | nearest).metrics
    assert metrics["uar"] < 0.4 and metrics["n_speakers"] == 4
