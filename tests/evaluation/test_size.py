"""Ridge from shared moments, the memory that folds may take, and resuming."""

import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ser_bench
from helpers import SMALL, Notices, designed, feature_recipe, planted, read_table, stored_predictions
from ser_bench import InputError
from ser_bench.classifiers.svm import Svm
from ser_bench.core.folds import Fold
from ser_bench.core.moments import Moments
from ser_bench.corpora.clips import Clip
from ser_bench.evaluation import memory, shared_moments
from ser_bench.recipe.load import load
from ser_bench.runtime import memory as machine
from ser_bench.runtime.memory import Memory

X, Y = planted(2400, 9, strength=1)
X, Y = (100 + X * np.logspace(-2, 2, 12)).astype(np.float32).astype(float), np.minimum(Y + np.arange(2400) % 2, 2)
SPEAKERS = np.arange(2400) // 480


def ridge(**more):
    return feature_recipe(X, Y, SPEAKERS, classifier="ridge") | more


@pytest.fixture
def rows_added(monkeypatch):
    """Small parts are shared too, and the rows that go into any sum are counted."""
    counts, add = [], Moments.add
    monkeypatch.setattr(shared_moments, "_LEAST_ROWS", 1)
    monkeypatch.setattr(Moments, "add", lambda self, X, *rest: counts.append(len(X)) or add(self, X, *rest))
    return counts


@pytest.mark.parametrize("weight", ["none", "balanced"])
def test_folds_and_penalties_read_each_row_once_and_match_scikit_learn(here, rows_added, weight):
    study = ser_bench.run(ridge(sweep={"classifier.alpha": [1, 3000]}), [f"classifier.class_weight={weight}"])
    assert sum(rows_added) == 2400
    for alpha, run in zip([1, 3000], study.runs):
        for speaker in range(5):
            test = speaker == SPEAKERS
            plain = make_pipeline(
                StandardScaler(), RidgeClassifier(alpha, class_weight={"none": None}.get(weight, weight))
            )
            expected = plain.fit(X[~test], Y[~test]).decision_function(X[test])
            assert run.predictions.scores[test] == pytest.approx(expected, abs=1e-5)


def test_tuning_shares_its_inner_folds_and_chooses_as_on_whole_matrices(here, rows_added):
    tuned = ridge(tune={"classifier.alpha": [1, 1e3, 1e5]}, evaluation={"inner_folds": 4})
    run = ser_bench.run(tuned)
    assert sum(rows_added) == 2400 + 5 * 1920
    whole = ser_bench.run(tuned | {"selectors": ["variance", "standardize"]})
    assert read_table(run.folder / "tuning.csv") == read_table(whole.folder / "tuning.csv")


def test_a_test_row_never_touches_its_own_folds_model(here, rows_added):
    before = ser_bench.run(ridge()).predictions.scores
    changed = X.copy()
    changed[0] = 1e30
    after = ser_bench.run(feature_recipe(changed, Y, SPEAKERS, classifier="ridge")).predictions.scores
    assert np.array_equal(after[1:480], before[1:480]) and not np.allclose(after[480:], before[480:])


def test_sums_kept_on_disk_or_not_at_all_give_the_same_predictions(here, rows_added, monkeypatch):
    expected = stored_predictions(ser_bench.run(ridge(), jobs=1))
    monkeypatch.setattr(shared_moments, "_IN_MEMORY", 0)
    assert stored_predictions(ser_bench.run(ridge(), jobs=4)) == expected and sum(rows_added) == 2 * 2400
    Path("a file").touch()
    assert stored_predictions(ser_bench.run(ridge(), cache="a file/cache")) == expected
    assert sum(rows_added) == 2 * 2400 + 5 * 1920


def test_ridge_never_reads_a_whole_fold(here, monkeypatch):
    monkeypatch.setattr("ser_bench.evaluation.chains.Transformed.read", None)
    assert ser_bench.run(ridge()).metrics["uar"] > 0.4
    assert ser_bench.train(ridge()).exists()


def test_a_thousand_folds_take_a_bit_a_row():
    clips = [Clip(str(i), Path(), "ab"[i % 2], str(i // 8)) for i in range(8000)]
    tracemalloc.start()
    _, folds = designed(clips, folds="all")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(folds) == 1000 and peak < 1000 * 8000  # a list of rows would take eight times that


def test_what_cannot_fit_is_refused_before_extraction(here, monkeypatch):
    monkeypatch.setattr(memory, "memory", lambda: Memory(10_000, 10_000))
    with pytest.raises(
        InputError, match=r"nca needs about .* GB of memory for 45 training clips.*Replace it with f_test"
    ):
        ser_bench.run(SMALL | {"selectors": ["standardize", "nca"]}, cache="cache")
    assert not Path("cache/features").exists()
    assert "nca needs" in ser_bench.check(SMALL | {"selectors": ["nca"]})["errors"][0]


def test_nca_is_refused_on_50000_clips_however_much_memory_there_is(monkeypatch):
    monkeypatch.setattr(memory, "memory", lambda: Memory(10**13, 10**13))
    rows = np.arange(50_000)
    fold = Fold.of("1", 0, rows[5000:], rows[:0], rows[:5000])
    with pytest.raises(InputError, match=r"nca takes at most 30,000 .* For 45,000 it would need about 1\d\.\d GB"):
        memory.refuse_what_cannot_fit(load(SMALL | {"selectors": ["nca"]}).methods, [fold])


def test_folds_run_one_at_a_time_when_memory_is_short(here, monkeypatch):
    running, most, fit = set(), [], Svm._fit

    def watched(*arguments):
        running.add(threading.get_ident())
        time.sleep(0.02)
        most.append(len(running))
        fit(*arguments)
        running.remove(threading.get_ident())

    sweep, notices = SMALL | {"sweep": {"classifier.C": [1, 2]}}, Notices()
    expected = list(map(stored_predictions, ser_bench.run(sweep).runs))
    monkeypatch.setattr(Svm, "_fit", watched)
    monkeypatch.setattr(memory, "memory", lambda: Memory(10**12, 1000))
    assert list(map(stored_predictions, ser_bench.run(sweep, jobs=4, progress=notices).runs)) == expected
    assert max(most) == 1 and "Folds run 1 at a time" in notices


@pytest.mark.parametrize(
    ("groups", "folder", "files"),
    [
        ("0::/jobs/7/step\n", "jobs/7", {"memory.max": "5000", "memory.stat": "anon 1200\nfile 3000"}),
        ("0::/outside/the/container\n", ".", {"memory.max": "5000", "memory.stat": "anon 1200"}),
        ("3:cpu:/\n2:memory:/a\n", "memory/a", {"memory.limit_in_bytes": "5000", "memory.stat": "total_rss 1200"}),
    ],
)
def test_a_containers_limit_counts(tmp_path, monkeypatch, groups, folder, files):
    (tmp_path / "jobs/7/step").mkdir(parents=True)
    (tmp_path / "jobs/7/step/memory.max").write_text("max\n")
    (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (tmp_path / folder / name).write_text(text + "\n")
    (tmp_path / "own").write_text(groups)
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(machine, "_PROCESS_GROUPS", tmp_path / "own")
    assert machine.memory() == Memory(5000, 3800)


@pytest.mark.parametrize(("task", "fits"), [("multiclass", 4), ("one_vs_rest", 24)])
def test_a_single_run_resumes_from_its_finished_folds(here, monkeypatch, task, fits):
    recipe, calls, fit = SMALL | {"evaluation": {"task": task}}, [], Svm._fit
    expected = stored_predictions(ser_bench.run(recipe))

    def stopped_once(*arguments):
        calls.append(1)
        if len(calls) == fits - 1:
            raise KeyboardInterrupt
        fit(*arguments)

    monkeypatch.setattr(Svm, "_fit", stopped_once)
    with pytest.raises(KeyboardInterrupt):
        ser_bench.run(recipe, jobs=1, cache="cache")
    assert stored_predictions(ser_bench.run(recipe, jobs=1, cache="cache")) == expected
    assert len(calls) == fits + 1 and not list(Path("cache/checkpoints").iterdir())
