import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

from helpers import planted
from ser_bench.classifiers import Ridge


@pytest.mark.parametrize("rows", [10, 39, 40, 41, 200])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("weight", ["none", "balanced"])
def test_wide_square_and_tall_rows_match_scikit_learn(rows, classes, weight):
    X, y = planted(rows + 20, 37, classes + 1)
    y = np.minimum(y, classes - 1)
    expected = RidgeClassifier(class_weight={"none": None}.get(weight, weight)).fit(X[:rows], y[:rows])
    ours = Ridge(class_weight=weight).fit(X[:rows], y[:rows])
    assert ours.decision_function(X[rows:]) == pytest.approx(expected.decision_function(X[rows:]), abs=1e-9)
