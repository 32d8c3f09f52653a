"""What a released version stored still opens."""

from pathlib import Path

import pytest

import ser_bench
from helpers import ROOT, deep, feature_recipe, planted
from ser_bench.evaluation.summary import summarize
from ser_bench.recipe.load import load
from ser_bench.results.prediction_file import checksum
from ser_bench.results.stored import Run

MODELS = Path(__file__).parent
# What the version that wrote each model gave for the first two rows of `planted(30, 2, classes)`.
SCORES = {
    "svm_two_classes": [1.78200202, -1.78200202, -1.26646136, 1.26646136],
    "svm_without_matrix": [2.22528129, 0.84453257, -0.18256259, -0.18766991, 2.22718953, 0.84665097],
    "ridge": [1.11298759, -1.06791257, -1.04507502, -1.15719964, 0.84209822, -0.68489858],
    "ridge_two_classes": [1.15425769, -1.15425769, -0.98230802, 0.98230802],
    "knn": [0.66666667, 0.2, 0.13333333, 0.2, 0.6, 0.2],
    "mlp_two_classes": [0.96948598, 0.03051402, 0.04676125, 0.95323875],
    "logistic": [0.95713207, 0.02196053, 0.0209074, 0.00845697, 0.95716181, 0.03438121],
}


@deep
@pytest.mark.parametrize("folder", sorted((ROOT / "results" / "reference").iterdir()), ids=lambda folder: folder.name)
def test_reference_results_open_and_add_up(folder):
    stored, recipe = ser_bench.open_run(folder), load(folder / "recipe.yaml")
    if isinstance(stored, Run):
        assert checksum(stored.predictions) == stored.provenance["predictions_checksum"]
        assert summarize(stored.predictions, stored.by_speaker)["uar"] == pytest.approx(stored.metrics["uar"])
    else:
        assert stored.kind == "audit" or len(stored.cells) == len(recipe.cells)


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_a_format_1_model_predicts(small_clips):
    """It was trained on the small synthetic corpus, with a union of selectors and an SVM."""
    results = ser_bench.predict(MODELS / "format1" / "union_svm.serbench", [clip.path for clip in small_clips])
    assert sum(row["predicted"] == clip.label for row, clip in zip(results, small_clips)) >= 55


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
@pytest.mark.parametrize(
    "model", sorted(p for p in MODELS.glob("format*/*") if p.stem in SCORES), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_stored_models_give_their_scores(here, model):
    feature_recipe(*planted(30, 2, len(SCORES[model.stem]) // 2))
    results = ser_bench.predict(model, "features.csv")[:2]
    assert [score for row in results for score in row["scores"].values()] == pytest.approx(SCORES[model.stem], abs=1e-6)
