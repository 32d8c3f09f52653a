from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import ser_bench
from helpers import SMALL, feature_recipe, planted, read_table, save, serbench, stored_predictions
from ser_bench import InputError, SerbenchError, selectors
from ser_bench.classifiers.svm import Svm

UNION = {"name": "union", "branches": [["minmax", {"name": "ica", "components": 3}], [{"name": "f_test", "k": 4}]]}


def test_the_loop_matches_cross_val_predict(here):
    X, y = planted(strength=1.5)
    X = X.astype(np.float32).astype(float)
    recipe = feature_recipe(X, y, selectors=["standardize", UNION], evaluation={"split": "stratified"})
    run = ser_bench.run(recipe)
    union = selectors.Union(branches=[[selectors.MinMax(), selectors.Ica(components=3)], [selectors.FTest(k=4)]])
    pipeline = make_pipeline(selectors.Standardize(), union, SVC())
    expected = cross_val_predict(pipeline, X, y, cv=StratifiedKFold(10, shuffle=True, random_state=0))
    assert np.array_equal(run.predictions.predicted[np.argsort(run.predictions.file)], expected)
    counts = [(row["step"], row["features_in"], row["features_out"], row["branch"]) for row in run.feature_counts[:5]]
    assert counts[2:] == [("ica", "63", "3", "1"), ("f_test", "63", "4", "2"), ("union", "63", "7", "")]


def test_shuffled_labels_score_at_chance_unless_fitted_on_all(here):
    recipe = feature_recipe(*planted(200, 2000, 4), selectors=[{"name": "kruskal_wallis"}, "standardize"])
    sweep = {"evaluation.fit_on": ["train", "all"], "evaluation.seed": [0, 1, 2, 3, 4]}
    study = ser_bench.run(recipe | {"sweep": sweep}, ["evaluation.shuffle_labels=true"])
    scores, leaky = [cell["uar"] for cell in study.cells], study.runs[-1]
    assert np.mean(scores[:5]) == pytest.approx(0.25, abs=0.05) and np.mean(scores[5:]) > 0.42
    assert leaky.metrics["protocol"]["leaky"] and "LEAKY" in (leaky.folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "method",
    [
        {"selectors": [{"name": "ttest_fitness", "floor": 0}]},
        {"selectors": ["f_test"], "tune": {"selectors.f_test.k": [2, 10, 50], "classifier.C": [0.1, 10]}},
    ],
)
def test_tuning_and_fitness_score_at_chance_on_shuffled_labels(here, method):
    run = ser_bench.run(feature_recipe(*planted(240, 300, 4), **method), ["evaluation.shuffle_labels=true"])
    assert run.metrics["uar"] == pytest.approx(0.25, abs=0.08)


def test_a_folds_own_labels_never_reach_its_predictions(here):
    X, y = planted(120, 30, strength=1)
    speakers = np.arange(120) // 3 % 4
    method = {"selectors": ["ttest_fitness", "standardize"], "tune": {"classifier.C": [0.1, 1, 10]}}
    first = ser_bench.run(feature_recipe(X, y, speakers, **method)).predictions
    second = ser_bench.run(feature_recipe(X, np.where(speakers == 0, (y + 1) % 3, y), speakers, **method)).predictions
    assert np.array_equal(first.scores[first.speaker == "s0"], second.scores[second.speaker == "s0"])


def test_tuning_chooses_and_records(here):
    run = ser_bench.run(feature_recipe(*planted(), selectors=["f_test"], tune={"selectors.f_test.k": [1, 3]}))
    assert {row["selectors.f_test.k"] for row in read_table(run.folder / "tuning.csv")} == {"3"}
    shares = {row["feature"]: float(row["share"]) for row in read_table(run.folder / "selected_features.csv")}
    assert [name for name, share in shares.items() if share] == ["x0", "x1", "x2"] and shares["x0"] == 1


def test_predictions_do_not_depend_on_jobs_or_the_cache(here):
    recipe = SMALL | {
        "selectors": ["standardize", UNION],
        "augment": ["noise", "shift"],
        "classifier": {"name": "random_forest", "trees": 9},
    }
    runs = [ser_bench.run(recipe, jobs=jobs, cache=cache) for jobs, cache in ((1, "a"), (9, "b"), (2, "a"))]
    assert len({stored_predictions(run) for run in runs}) == 1
    assert stored_predictions(ser_bench.run(runs[0].folder / "recipe.yaml")) == stored_predictions(runs[0])


def test_many_networks_in_worker_processes_are_quiet_and_predict_the_same(here):
    evaluation = {"split": "stratified", "task": "one_vs_rest"}
    recipe = feature_recipe(*planted(), classifier={"name": "mlp", "max_iter": 3}, evaluation=evaluation)
    result = serbench("run", save(recipe), "--jobs", 2)
    assert result.returncode == 0 and "Warning" not in result.stderr
    assert stored_predictions(ser_bench.open_run("results/small")) == stored_predictions(ser_bench.run(recipe, jobs=1))


@pytest.mark.parametrize("fit_on", ["train", "all"])
def test_a_cell_equals_its_recipe_alone_and_shared_work_is_done_once(here, monkeypatch, fit_on):
    fits, original = [], selectors.Ica._fit
    monkeypatch.setattr(selectors.Ica, "_fit", lambda *arguments: fits.append(1) or original(*arguments))
    recipe = SMALL | {"selectors": ["standardize", UNION], "evaluation": {"fit_on": fit_on}}
    study = ser_bench.run(
        recipe | {"sweep": {"selectors.ica.components": [0, 3], "selectors.f_test.k": [2, 4, 6]}}, jobs=8
    )
    assert len(fits) == (2 * 4 if fit_on == "train" else 2)
    for cell, run in zip(study.cells, study.runs):
        assert stored_predictions(ser_bench.run(recipe, cell["values"])) == stored_predictions(run)
    notes = [row["note"] for row in read_table(study.folder / "sweep.csv")]
    assert notes.count("best, chosen on test data") == 1 and (study.folder / "heatmap.png").exists()


def test_an_interrupted_sweep_resumes(here, monkeypatch):
    recipe, fits, original = SMALL | {"sweep": {"classifier.C": [1, 2, 3]}}, [], Svm._fit
    expected = [stored_predictions(run) for run in ser_bench.run(recipe, out="whole").runs]

    def fit(*arguments):
        fits.append(1)
        if len(fits) == 8:
            raise KeyboardInterrupt
        original(*arguments)

    monkeypatch.setattr(Svm, "_fit", fit)
    with pytest.raises(KeyboardInterrupt):
        ser_bench.run(recipe, jobs=1, cache="cache")
    assert not Path("results").exists()
    assert [stored_predictions(run) for run in ser_bench.run(recipe, jobs=1, cache="cache").runs] == expected
    assert len(fits) == 12 + 1 and not list(Path("cache/checkpoints").iterdir())


def test_one_against_the_rest(here):
    X, y = planted(strength=1.5)
    X = X.astype(np.float32).astype(float)
    run = ser_bench.run(feature_recipe(X, y, selectors=[], evaluation={"split": "stratified", "task": "one_vs_rest"}))
    folds = list(StratifiedKFold(10, shuffle=True, random_state=0).split(X, y))
    answers, scores = cross_val_predict(SVC(), X, y == 1, cv=folds), run.metrics["one_vs_rest"]["per_class"]["class1"]
    assert (scores["accuracy"], scores["tpr"]) == pytest.approx((np.mean(answers == (y == 1)), answers[y == 1].mean()))
    assert run.metrics["one_vs_rest"]["majority"] == pytest.approx(2 / 3)


def test_speaker_center_is_marked(here):
    protocol = ser_bench.run(SMALL | {"selectors": ["speaker_center"]}).metrics["protocol"]
    assert protocol["uses_test_audio"] and "unlabelled audio" in protocol["description"]


def test_users_classes_run_in_any_slot(here):
    Path("my_parts.py").write_text(
        "import numpy as np\n"
        "class Level:\n"
        "    def extract(self, samples, rate): return [samples.std(), len(samples) / rate, samples.max()]\n"
        "class First:\n    def __init__(self, n=1, fill=0): self.n, self.fill = n, fill\n"
        "    def fit(self, X, y): return self\n    def transform(self, X): return X[:, : self.n] + float(self.fill)\n"
    )
    parts = {"extractor": "my_parts.Level", "selectors": [{"name": "my_parts.First", "n": 2}]}
    recipe = SMALL | parts | {"classifier": "sklearn.naive_bayes.GaussianNB"}
    run = ser_bench.run(recipe, jobs=2)
    assert run.metrics["features"][-1]["mean"] == 2 and run.metrics["uar"] > 0.3
    with pytest.raises(SerbenchError, match=r"my_parts\.First gave values that are not finite"):
        ser_bench.run(recipe, ["selectors.first.fill=nan"], jobs=1)


def test_equal_rows_of_coarse_features_are_not_taken_for_one_recording(here):
    X, y = planted(150, 0)
    assert ser_bench.run(feature_recipe((X > 1.25) * 1.0, y)).metrics["uar"] > 0.7


def test_an_empty_selection_is_explained(here):
    with pytest.raises(InputError, match="variance left no features for svm"):
        ser_bench.run(SMALL | {"selectors": [{"name": "variance", "threshold": 1e9}]})


def test_an_empty_branch_or_control_is_no_error(here):
    nothing = {"name": "variance", "threshold": 1e9}
    run = ser_bench.run(SMALL | {"selectors": [{"name": "union", "branches": [[nothing, "pca"], ["minmax"]]}]})
    assert [step["mean"] for step in run.metrics["features"]] == [13, 0, 0, 13, 13]
    assert ser_bench.run(SMALL | {"selectors": [nothing]}, ["evaluation.shuffle_labels=true"]).metrics["uar"] <= 0.25


@pytest.mark.parametrize("fit_on", ["train", "all"])
def test_cells_that_share_a_gram_matrix_equal_runs_of_their_own(here, fit_on):
    recipe = feature_recipe(*planted(90, 200), classifier="ridge", evaluation={"fit_on": fit_on, "folds": 3})
    study = ser_bench.run(recipe | {"sweep": {"classifier.alpha": [1, 1000], "selectors": ["standardize", "minmax"]}})
    for cell, run in zip(study.cells, study.runs):
        assert stored_predictions(run) == stored_predictions(ser_bench.run(recipe, cell["values"]))
