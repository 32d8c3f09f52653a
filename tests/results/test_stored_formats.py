"""What a released version stored still opens."""

from pathlib import Path

import pytest

import ser_bench
from helpers import ROOT, deep
from ser_bench.evaluation.summary import summarize
from ser_bench.recipe.load import load
from ser_bench.results.prediction_file import checksum
from ser_bench.results.stored import Run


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
    results = ser_bench.predict(Path(__file__).with_name("format1.serbench"), [clip.path for clip in small_clips])
    assert sum(row["predicted"] == clip.label for row, clip in zip(results, small_clips)) >= 55
