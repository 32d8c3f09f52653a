import numpy as np
import pytest
import scipy.stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neural_network import MLPClassifier

from helpers import planted
from ser_bench.selectors import TTestFitness, pair_lda, pair_network
from ser_bench.selectors.inner import assign_folds


def test_qopv_counts_scipys_t_tests():
    X, y = planted(60, 12)
    X += np.linspace(0, 2, 15)
    rejects = np.array([[scipy.stats.ttest_ind(a, b).pvalue < 0.05 for b in X.T] for a in X.T])
    assert np.array_equal(TTestFitness().fit(X, y).qopv_, 2 * rejects.sum(axis=1) - 14)


def test_pair_lda_matches_scikit_learn():
    X, y = planted(300, 70, 7)
    y[:20] = 0
    hits = dict(pair_lda.lda_pair_hits(X[:200], y[:200], X[200:], y[200:]))
    for i, j in [(0, j) for j in range(1, 73, 5)] + [(1, 2), (2, 70), (71, 72)]:
        model = LinearDiscriminantAnalysis(solver="lsqr").fit(X[:200, [i, j]], y[:200])
        assert hits[i][j - i - 1] == np.sum(model.predict(X[200:, [i, j]]) == y[200:])


@pytest.mark.filterwarnings("ignore")
def test_pair_networks_learn_as_scikit_learns_do():
    X, _ = planted(600, 3)
    y = 2 * (X[:, 3] * X[:, 4] > 0) + (X[:, 3] > 0)
    pairs = np.array([[3, 3, 0], [4, 5, 1]])
    ours = pair_network.network_pair_accuracies(X[:400], y[:400], X[400:], y[400:], pairs, 20, 0)
    network = MLPClassifier((10,), batch_size=32, learning_rate_init=0.02, max_iter=20, random_state=0)
    expected = [network.fit(X[:400, pair], y[:400]).score(X[400:, pair], y[400:]) for pair in pairs.T]
    assert ours[0] > 0.9 and np.allclose(ours, expected, atol=0.08)


def test_a_pair_that_is_informative_only_together_is_found():
    random = np.random.default_rng(0)
    y, X = np.arange(420) % 7, random.normal(size=(420, 200))
    shared = random.normal(0, 30, 420)
    X[:, 50], X[:, 150] = shared + y + random.normal(0, 0.2, 420), shared
    X += random.normal(0, 5, 200)
    assert scipy.stats.f_oneway(*(X[y == k][:, [50, 150]] for k in range(7))).pvalue.min() > 0.01
    fitted = TTestFitness(fitness="lda").fit(X, y)
    assert set(np.argsort(-fitted.feature_scores()["final_weight"])[:2]) == {50, 150}
    assert fitted.support_[[50, 150]].all()


@pytest.mark.parametrize("fitness", ["lda", "network"])
def test_planted_features_are_found(fitness):
    X, y = planted(300, 200, strength=4)
    fitted = TTestFitness(fitness=fitness).fit(X - X.mean(axis=0), y)
    assert fitted.support_[:3].all() and fitted.support_.sum() < 100


@pytest.mark.parametrize("seed", range(5))
def test_inner_splits_keep_groups_together(seed):
    random = np.random.default_rng(seed)
    groups = random.integers(12, size=90)
    for y in (groups % 3, random.integers(3, size=90)):
        folds = assign_folds(y, groups, 4, seed)
        assert len(set(zip(groups, folds))) == len(set(groups)) and set(folds) == {0, 1, 2, 3}
