import numpy as np
import pytest
import scipy.stats
from sklearn import decomposition, feature_selection, preprocessing
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline, make_union

from helpers import deep, planted
from ser_bench import selectors as s
from ser_bench.selectors import nca, pca

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(params=range(3))
def awkward(request):
    """Seeded rows of any shape, with ties, a constant column and wild scales."""
    random = np.random.default_rng(request.param)
    X, y = planted(int(random.integers(40, 200)), int(random.integers(10, 90)), 4, request.param)
    X[:, 3], X[:, 4], X[:, 5], X[:, 6] = 0.1, X[:, 0].round(), X[:, 1] > 0, np.exp(3 * X[:, 6])
    return X * 10.0 ** random.integers(-3, 4, X.shape[1]), y


def test_scalers_and_variance(awkward):
    X, _ = awkward
    assert np.allclose(s.Standardize().fit_transform(X), preprocessing.StandardScaler().fit_transform(X))
    assert np.allclose(s.MinMax().fit_transform(X), preprocessing.minmax_scale(X))
    for norm, scaled in (
        ("none", X),
        ("l2", preprocessing.normalize(X, axis=0)),
        ("minmax", preprocessing.minmax_scale(X)),
    ):
        fitted = s.Variance(norm=norm).fit(X)
        assert np.allclose(fitted.variances_, scaled.var(axis=0)) and not fitted.support_[3]


def test_kruskal_wallis(awkward):
    X, y = awkward
    fitted, varying = s.KruskalWallis().fit(X, y), np.arange(X.shape[1]) != 3
    expected = np.array([scipy.stats.kruskal(*(column[y == k] for k in range(4))) for column in X.T[varying]])
    assert np.allclose(fitted.scores_[varying], expected[:, 0]) and np.allclose(
        fitted.pvalues_[varying], expected[:, 1]
    )
    assert not fitted.support_[3]


def test_normality(awkward):
    X, _ = awkward
    fitted, varying = s.Normality().fit(X), np.arange(X.shape[1]) != 3
    assert np.allclose(fitted.scores_[varying], [scipy.stats.anderson(column).statistic for column in X.T[varying]])
    assert not fitted.support_[[3, 5, 6]].any() and fitted.support_[7:].mean() > 0.8
    assert s.Normality().fit(np.resize(X, (535, 2))).critical_value_ == 0.781


def test_f_test_f_score_and_correlation(awkward):
    X, y = awkward
    X = np.delete(X, 3, axis=1)
    assert np.allclose(s.FTest().fit(X, y).scores_, feature_selection.f_classif(X, y)[0])
    parts = [X[y == k] for k in range(4)]
    fisher = sum((part.mean(0) - X.mean(0)) ** 2 for part in parts) / sum(part.var(0, ddof=1) for part in parts)
    assert np.allclose(s.FScore().fit(X, y).scores_, fisher)
    by_class = np.abs([feature_selection.r_regression(X, 1.0 * (y == k)) for k in range(4)])
    assert np.allclose(s.Correlation().fit(X, y).scores_, by_class.max(axis=0))
    assert np.allclose(
        s.Correlation(target="class_number").fit(X, y).scores_, abs(feature_selection.r_regression(X, y))
    )


def test_mutual_info(awkward):
    X, y = awkward
    y[0] = 9  # a class of one
    assert np.allclose(s.MutualInfo().fit(X, y).scores_, feature_selection.mutual_info_classif(X, y, random_state=0))


@pytest.mark.parametrize("shape", [(30, 200), (200, 30)])
@pytest.mark.parametrize("components", [8, 0.7])
def test_pca_in_both_forms(shape, components):
    X, new = np.random.default_rng(0).normal(size=(2, *shape)) * np.linspace(1, 3, shape[1]) + 5
    expected = decomposition.PCA(components, whiten=True, svd_solver="full").fit(X).transform(new)
    assert np.allclose(s.Pca(components=components, whiten=True).fit(X).transform(new), expected)


def test_pca_on_hard_input(monkeypatch):
    X = np.random.default_rng(0).normal(size=(60, 40)) * np.r_[1e9, 0.8 ** np.arange(39)]
    assert np.allclose(
        s.Pca(components=5).fit(X).explained_variance_,
        decomposition.PCA(5, svd_solver="full").fit(X).explained_variance_,
    )
    assert s.Pca().fit_transform(np.tile(X[:, 1:4], 3)).shape == (60, 3)
    exact = s.Pca(components=4).fit_transform(X[:, 1:])
    monkeypatch.setattr(pca, "_LARGEST_EXACT", 10)
    assert np.allclose(s.Pca(components=4).fit_transform(X[:, 1:]), exact, atol=1e-6)


def test_ica_is_fastica():
    random = np.random.default_rng(0)
    sources = random.laplace(size=(1000, 4))
    X = sources @ random.normal(size=(4, 20))
    ours = s.Ica(components=4).fit_transform(X)
    expected = decomposition.FastICA(4, algorithm="deflation", max_iter=500, random_state=0).fit_transform(X)
    assert np.allclose(ours, expected, atol=1e-5)
    assert (np.abs(np.corrcoef(ours.T, sources.T)[:4, 4:]).max(axis=0) > 0.98).all()


@pytest.mark.parametrize(("n", "step"), [(200, 1), (40, 1), (40, 7)])
def test_rfe(n, step):
    X, y = planted(n, 97)
    expected = feature_selection.RFE(RidgeClassifier(), n_features_to_select=10, step=step).fit(X, y).support_
    assert np.array_equal(s.Rfe(k=10, step=step).fit(X, y).support_, expected)


def test_cfs_reports_the_merit_of_equation_10():
    X, y = planted()
    fitted = s.Cfs().fit(X, y)
    kept, k = X[:, fitted.support_], fitted.support_.sum()
    between = np.abs(np.corrcoef(kept.T))[np.triu_indices(k, 1)].mean()
    assert fitted.merit_ == pytest.approx(
        k * s.Correlation().fit(kept, y).scores_.mean() / np.sqrt(k + k * (k - 1) * between)
    )


def test_union_matches_feature_union():
    X, y = planted()
    branches = [[s.MinMax(), s.Pca(components=3)], [s.FTest(k=2)]]
    expected = make_union(*(make_pipeline(*branch) for branch in branches)).fit_transform(X, y)
    assert np.allclose(s.Union(branches=branches).fit_transform(X, y), expected)


def test_nca_gradient_matches_finite_differences():
    X, y = planted(70, 5)
    weights = np.random.default_rng(0).uniform(0.3, 1, 8)
    values = [[nca.objective(weights + h * step, X, y, 1.5, 0.7)[0] for h in (1e-6, -1e-6)] for step in np.eye(8)]
    assert np.allclose(nca.objective(weights, X, y, 1.5, 0.7)[1], -np.diff(values).ravel() / 2e-6, rtol=1e-5, atol=1e-6)
    chance = np.exp(-(np.abs(X[:, None] - X) @ weights**2) / 1.5) * (1 - np.eye(70))
    expected = ((chance * (y[:, None] == y)).sum(1) / chance.sum(1)).sum() - 0.7 * weights @ weights
    assert nca.objective(weights, X, y, 1.5, 0.7)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    "selector",
    [
        s.KruskalWallis(alpha=1e-6),
        s.FTest(k=3),
        s.FScore(k=3),
        s.Correlation(threshold=0.4),
        s.Cfs(),
        s.MutualInfo(k=3),
        s.Rfe(k=3),
        s.Nca(),
    ],
    ids=lambda selector: type(selector).__name__,
)
def test_planted_features_are_found_among_500(selector):
    X, y = planted(240, 500)
    support = make_pipeline(s.Standardize(), selector).fit(X, y)[-1].get_support()
    assert support[:3].all() and support.sum() < (75 if isinstance(selector, s.Nca) else 5)
    assert not hasattr(selector, "scores_") or set(np.argsort(-selector.scores_)[:3]) == {0, 1, 2}


def test_speaker_center():
    X, who = np.random.default_rng(0).normal(size=(12, 2)), np.repeat(["a", "b", "c"], 4)
    fitted = s.SpeakerCenter().fit(X[:6], speakers=who[:6])
    out = fitted.transform(X[6:], who[6:])
    assert np.allclose(out[:2], X[6:8] - X[4:6].mean(0)) and np.allclose(out[2:], X[8:] - X[8:].mean(0))


@deep
def test_dense_head_learns():
    X, y = planted()
    fitted = s.DenseHead(units=16, epochs=30, learning_rate=0.01).fit(X, y)
    assert fitted.transform(X).shape == (150, 16) and fitted.history_[-1]["loss"] < fitted.history_[0]["loss"] / 3
