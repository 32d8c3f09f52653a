import dataclasses

import numpy as np
import pytest

from ser_bench import InputError
from ser_bench.core.predictions import Predictions
from ser_bench.results.prediction_file import predictions_text, read_predictions
from ser_bench.tasks.classes import Classes, by_class


def awkward(seed):
    random = np.random.default_rng(seed)

    def words(count):
        return np.array(["".join(random.choice(list("a1 ,;\t\n\r\"'#=-_é\u2028"), 4)) + str(i) for i in range(count)])

    n = int(random.integers(1, 9))
    classes = words(3).tolist()
    extra = by_class("detected", classes, random.integers(2, size=(n, 3))) | {"margin": random.normal(size=n)}
    labels = random.integers(3, size=(2, n))
    return Predictions(classes, words(n), words(n), words(n), *labels, random.normal(size=(n, 3)), extra)


def test_any_text_reads_back_unchanged(tmp_path):
    for written in map(awkward, range(100)):
        (tmp_path / "p.csv").write_bytes(predictions_text(Classes(), written).encode())
        np.testing.assert_equal(
            dataclasses.asdict(read_predictions(tmp_path / "p.csv", Classes(), written.classes)),
            dataclasses.asdict(written),
        )


@pytest.mark.parametrize("rows", [None, "", "a.wav,s,1,x,y,1\n", "a.wav,s,1,x,y,1,high\n", "a.wav,s,1,x,z,1,0\n"])
def test_a_damaged_file_is_refused(tmp_path, rows):
    header = "file,speaker,fold,label,predicted,score_x,score_y\n"
    (tmp_path / "p.csv").write_text("" if rows is None else header + rows)
    with pytest.raises(InputError, match=r"p\.csv"):
        read_predictions(tmp_path / "p.csv", Classes(), ["x", "y"])
