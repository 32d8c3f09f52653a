"""What the engine does for any task, shown on one that reads another column and has its own rule."""

import numpy as np
import pytest

import ser_bench
from helpers import SMALL, write_table
from ser_bench import InputError
from ser_bench.core.predictions import Answers
from ser_bench.core.task import Targets
from ser_bench.tasks.classes import Classes

RECIPE = SMALL | {"evaluation": {"split": "stratified", "folds": 3}}


@pytest.fixture
def by_gender(monkeypatch):
    monkeypatch.setattr(Classes, "encode", lambda self, samples: Targets(*samples.coded("gender")))


def test_the_control_shuffles_whatever_the_task_predicts(here, by_gender):
    assert ser_bench.run(RECIPE).metrics["uar"] > 0.85
    assert ser_bench.run(RECIPE, ["evaluation.shuffle_labels=true"]).metrics["uar"] < 0.7


def test_a_row_without_a_class_stops(recordings, by_gender):
    rows = [[*row, ("f", "m", "")[place // 25]] for place, row in enumerate(recordings)]
    with pytest.raises(InputError, match="has no class for audio/s04"):
        ser_bench.run(write_table(rows, header=["file", "label", "speaker", "gender"]))


def test_a_stored_model_answers_by_its_tasks_rule(recordings, monkeypatch):
    model = ser_bench.train(write_table(recordings))
    monkeypatch.setattr(Classes, "answer", lambda self, model, X, targets: Answers(np.full(len(X), 1), X[:, :5]))
    assert {row["predicted"] for row in ser_bench.predict(model, "audio")} == {"fear"}
