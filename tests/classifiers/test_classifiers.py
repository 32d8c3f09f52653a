from itertools import product

import numpy as np
import pytest
import scipy.special
import scipy.stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from helpers import deep, planted
from ser_bench import classifiers as c
from ser_bench.classifiers import svm


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("limits", [{}, {"_ALL_AT_ONCE": 10}, {"_ALL_AT_ONCE": 10, "_MOST_ROWS": 10}], ids=str)
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"C": 100}, {"C": 100}),
        ({"kernel": "linear", "class_weight": "balanced"}, {"kernel": "linear", "class_weight": "balanced"}),
        ({"kernel": "cubic"}, {"kernel": "poly", "coef0": 1}),
        ({"kernel": "poly", "degree": 2, "gamma": 0.1}, {"kernel": "poly", "degree": 2, "gamma": 0.1}),
    ],
)
def test_svm_matches_svc(ours, theirs, classes, limits, monkeypatch):
    for name, rows in limits.items():
        monkeypatch.setattr(svm, name, rows)
    X, y = planted(200, classes=classes, strength=1.5)
    y[:30] = 0
    fitted, reference = c.Svm(**ours).fit(X[:140], y[:140]), SVC(**theirs).fit(X[:140], y[:140])
    assert np.array_equal(fitted.predict(X[140:]), reference.predict(X[140:]))
    assert np.allclose(fitted.decision_function(X[140:]), reference.decision_function(X[140:]), atol=1e-3)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("rows", "noise"), [(1500, 10), (160, 1500)])
def test_ridge_matches_scikit_learn_with_a_shared_gram_matrix(classes, rows, noise):
    (X, y), memo = planted(rows, noise, classes), {}
    X, y[:30] = X + 5, 0
    for alpha, weight in product((0.1, 100), (None, "balanced")):
        fitted = c.Ridge(alpha=alpha, class_weight=weight or "none").fit(X[:-40], y[:-40], memo)
        reference = RidgeClassifier(alpha, class_weight=weight).fit(X[:-40], y[:-40])
        assert np.allclose(fitted.decision_function(X[-40:]), reference.decision_function(X[-40:]))
        assert np.array_equal(fitted.predict(X[-40:]), reference.predict(X[-40:]))
    assert len(memo) == 2


def test_ridge_copes_with_huge_collinear_features():
    X, y = planted(90, 2, strength=5)
    X = 1e12 * np.hstack([X, X, X])
    assert c.Ridge().fit(X, y).score(X, y) > 0.95


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (c.Knn(), KNeighborsClassifier(10, metric="cosine")),
        (c.Logistic(C=0.1), LogisticRegression(C=0.1, max_iter=1000)),
        *(
            (
                c.Mlp(units=5, activation=ours),
                MLPClassifier((5,), theirs, solver="lbfgs", alpha=0, max_iter=1000, random_state=0),
            )
            for ours, theirs in (("relu", "relu"), ("sigmoid", "logistic"), ("tanh", "tanh"))
        ),
    ],
)
def test_presets_give_the_librarys_probabilities(ours, theirs, classes):
    X, y = planted(120, 5, classes, strength=1)
    assert np.allclose(ours.fit(X[:90], y[:90]).predict_proba(X[90:]), theirs.fit(X[:90], y[:90]).predict_proba(X[90:]))


def test_kernel_naive_bayes_matches_scipy():
    X, y = planted(90, 2)

    def log_density(rows):
        return sum(scipy.stats.gaussian_kde(a, "silverman").logpdf(b) for a, b in zip(rows.T, X[60:].T))

    expected = scipy.special.softmax([log_density(X[:60][y[:60] == k]) for k in range(3)], axis=0).T
    fitted = c.KernelNaiveBayes(bandwidth=np.sqrt(20 / 19)).fit(X[:60], y[:60])  # SciPy's SD divides by n - 1
    assert np.allclose(fitted.predict_proba(X[60:]), expected, atol=1e-5)


@pytest.mark.parametrize("noise", [10, 400])
def test_subspace_discriminant_averages_discriminants(noise):
    X, y = planted(120, noise)
    fitted = c.SubspaceDiscriminant(learners=5).fit(X[:90], y[:90])
    each = [
        LinearDiscriminantAnalysis().fit(X[:90, part], y[:90]).predict_proba(X[90:, part]) for part in fitted.subspaces_
    ]
    assert np.allclose(fitted.predict_proba(X[90:]), np.mean(each, axis=0), atol=0.02)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["Svm", "Logistic", "Ridge", "KernelNaiveBayes", "SubspaceDiscriminant", "Mlp"])
def test_class_weighting_helps_the_rare_class(name):
    random = np.random.default_rng(0)
    y = (np.arange(600) < 40).astype(int)
    X, rare = random.normal(size=(600, 2)) + y[:, None], random.normal(size=(200, 2)) + 1
    small = {"units": 2} if name == "Mlp" else {}
    plain, balanced = (
        getattr(c, name)(class_weight=w, **small).fit(X, y).predict(rare).mean() for w in ("none", "balanced")
    )
    assert balanced > plain + 0.2


@deep
def test_the_cnn_has_the_papers_layers():
    import torch

    from ser_bench.networks import cnn

    fitted = c.Cnn1d(epochs=1).fit(*planted(16, 117, 8))
    shapes = [weight.shape for weight in fitted.weights_[::2]]
    assert shapes == [(256, 1, 1, 5), (256, 256, 1, 5), (128, 256, 1, 5), (64, 128, 1, 5), (32, 64 * 8), (8, 32)]
    identity = torch.tensor([0.0, 0, 1, 0, 0]).view(1, 1, 1, 5)
    for length in range(1, 12):  # Keras's "same": ceil(length / 2) outputs, the odd padding at the end
        values = np.random.default_rng(length).uniform(size=length).astype(np.float32)
        padded = np.pad(values, (1 + length % 2, 2))
        expected = [padded[start : start + 5].max() for start in range(0, length, 2)]
        assert np.allclose(
            cnn.block(torch.tensor(values).view(1, 1, 1, -1), identity, torch.zeros(1)).ravel(), expected
        )


@deep
def test_the_cnn_learns_the_same_on_any_number_of_threads():
    from ser_bench.runtime.parallel import single_threaded

    X, y = planted(200, 13, strength=5)
    with single_threaded():
        one, two = (c.Cnn1d(epochs=25, n_jobs=jobs).fit(X[:120], y[:120], (X[120:160], y[120:160])) for jobs in (1, 2))
        assert np.array_equal(one.predict_proba(X), two.predict_proba(X)) and one.score(X[160:], y[160:]) > 0.8
    loss = -np.log(one.predict_proba(X[120:160])[np.arange(40), y[120:160]]).mean()
    assert loss == pytest.approx(min(epoch["validation_loss"] for epoch in one.history_), abs=1e-4)
