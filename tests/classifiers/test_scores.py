import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC

from helpers import planted
from ser_bench import InputError
from ser_bench.classifiers.scores import labels_and_scores

X, Y = planted(90, 2)


class Reversed:
    classes_ = (2, 1, 0)

    def __init__(self):
        self.model = LogisticRegression().fit(X, Y)

    def predict(self, X):
        return self.model.predict(X)[:, None]

    def predict_proba(self, X):
        return self.model.predict_proba(X)[:, ::-1]


def test_scores_follow_the_classifiers_own_order_of_classes():
    labels, scores = labels_and_scores(Reversed(), X, 3)
    assert np.array_equal(scores, Reversed().model.predict_proba(X)) and np.array_equal(labels, scores.argmax(axis=1))


def test_a_class_that_was_not_trained_on_scores_lowest():
    labels, scores = labels_and_scores(SVC().fit(X[Y != 1], Y[Y != 1]), X, 3)
    assert np.array_equal(labels, scores.argmax(axis=1)) and (scores[:, 1] == scores.min()).all()


def test_decisions_for_pairs_are_not_taken_for_classes():
    labels, scores = labels_and_scores(SVC(decision_function_shape="ovo").fit(X, Y), X, 3)
    assert np.array_equal(scores, np.eye(3)[labels])


def test_a_regressor_is_refused():
    with pytest.raises(InputError, match=r"Ridge\.predict gave .* Is this a regressor"):
        labels_and_scores(Ridge().fit(X, Y), X, 3)
