"""Each selector and classifier as a researcher would write it with SciPy, scikit-learn and torch."""

import functools
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
import scipy.special
import scipy.stats
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline, make_union

Array = np.ndarray


def library(path: str, *arguments: Any, **settings: Any) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"sklearn.{module}"), name)(*arguments, **settings)


class Keep(TransformerMixin, BaseEstimator):
    def __init__(self, rule: Callable[[Array, Array], Array]) -> None:
        self.rule = rule

    def fit(self, X: Array, y: Any = None) -> "Keep":
        self.kept_ = self.rule(X, y)
        return self

    def transform(self, X: Array) -> Array:
        return X[:, self.kept_]


class Centre(TransformerMixin, BaseEstimator):
    def fit(self, X: Array, y: Any = None, speakers: Array | None = None) -> "Centre":
        return self

    def transform(self, X: Array, speakers: Array | None = None) -> Array:
        import pandas

        return (
            X
            - pandas.DataFrame(X)
            .groupby(np.zeros(len(X)) if speakers is None else speakers)
            .transform("mean")
            .to_numpy()
        )


class KdeBayes(ClassifierMixin, BaseEstimator):
    def fit(self, X: Array, y: Array) -> "KdeBayes":
        self.classes_, counts = np.unique(y, return_counts=True)
        X = X + np.random.default_rng(0).normal(0, 1e-6, X.shape)
        self.densities_ = [[scipy.stats.gaussian_kde(c, "silverman") for c in X[y == k].T] for k in self.classes_]
        self.priors_ = np.log(counts)
        return self

    def predict(self, X: Array) -> Array:
        joint = [sum(np.log(kde(column) + 1e-300) for kde, column in zip(own, X.T)) for own in self.densities_]
        return self.classes_[(np.transpose(joint) + self.priors_).argmax(axis=1)]


class Network(ClassifierMixin, TransformerMixin, BaseEstimator):
    def __init__(self, kind: str, epochs: int, batch_size: int) -> None:
        self.kind, self.epochs, self.batch_size = kind, epochs, batch_size

    def fit(self, X: Array, y: Array) -> "Network":
        import torch
        from torch import nn

        self.classes_, y = np.unique(y, return_inverse=True)
        layers = [nn.Dropout(0.2), nn.Linear(X.shape[1], 512), nn.ReLU(), nn.Linear(512, len(self.classes_))]
        if self.kind == "cnn1d":
            layers = [nn.Unflatten(1, (1, -1))]
            for into, out in ((1, 256), (256, 256), (256, 128), (128, 64)):
                layers += [
                    nn.Conv1d(into, out, 5, padding=2),
                    nn.ReLU(),
                    nn.MaxPool1d(5, 2, 2),
                    *[nn.Dropout(0.2)] * (out == 128),
                ]
            layers += [nn.Flatten(), nn.LazyLinear(32), nn.ReLU(), nn.Dropout(0.3), nn.Linear(32, len(self.classes_))]
        self.network_, inputs, targets = nn.Sequential(*layers), torch.tensor(X).float(), torch.tensor(y)
        self.network_(inputs[:1])
        adam = torch.optim.Adam(self.network_.parameters())
        for _ in range(self.epochs):
            for batch in torch.randperm(len(y)).split(self.batch_size):
                adam.zero_grad()
                nn.functional.cross_entropy(self.network_(inputs[batch]), targets[batch]).backward()
                adam.step()
        self.network_.eval().requires_grad_(False)
        return self

    def transform(self, X: Array, layers: int | None = 3) -> Array:
        import torch

        return torch.cat([self.network_[:layers](part) for part in torch.tensor(X).float().split(64)]).numpy()

    def predict(self, X: Array) -> Array:
        return self.classes_[self.transform(X, None).argmax(axis=1)]


def pair_network() -> Any:
    return library(
        "neural_network.MLPClassifier", (10,), batch_size=32, learning_rate_init=0.02, max_iter=20, n_iter_no_change=20
    )


def _ttest_fitness(X: Array, y: Array, fitness: str) -> Array:
    from joblib import Parallel, delayed

    d, (mean, sd) = X.shape[1], (X.mean(axis=0), X.std(axis=0) + 1e-12)
    qopv = (scipy.stats.ttest_ind_from_stats(mean[:, None], sd[:, None], len(X), mean, sd, len(X)).pvalue < 0.05).mean(
        axis=1
    )
    a, b, y_a, y_b = train_test_split((X - mean) / sd, y, test_size=0.2, stratify=y, random_state=0)
    pairs = [(i, j % d) for i in range(d) for j in (range(i + 1, d) if fitness == "lda" else range(i + 1, i + 9))]

    def score(columns: Any) -> float:
        model = (
            library("discriminant_analysis.LinearDiscriminantAnalysis", "lsqr") if fitness == "lda" else pair_network()
        )
        return model.fit(a[:, columns], y_a).score(b[:, columns], y_b)

    scores = np.array(Parallel(-1)(delayed(score)(list(pair)) for pair in pairs))
    sorv = np.bincount(np.ravel(pairs), np.repeat(scores * (scores >= 0.37), 2))
    order = np.argsort(-np.exp(sorv / (sorv.max() or 1)) - qopv)
    return order[: max(range(20, 130, 10), key=lambda size: score(order[:size]))]


def _l2_variance(X: Array, y: Any) -> Array:
    return library("preprocessing.normalize", X, axis=0).var(axis=0) > 1e-5


def _kruskal_wallis(X: Array, y: Array) -> Array:
    return scipy.stats.kruskal(*(X[y == k] for k in set(y))).pvalue < 0.01


def _normal(X: Array, y: Any) -> list[bool]:
    return [scipy.stats.anderson(column).statistic < 0.781 for column in X.T]


def _correlation(X: Array, y: Array) -> Array:
    return np.abs([library("feature_selection.r_regression", X, 1.0 * (y == k)) for k in np.unique(y)]).max(axis=0)


def _cfs(X: Array, y: Array) -> list[int]:
    relevance, between = _correlation(X, y), np.nan_to_num(np.abs(np.corrcoef(X.T)), nan=1)
    chosen, merit = [int(relevance.argmax())], 0
    while True:
        merits = (relevance[chosen].sum() + relevance) / np.sqrt(
            between[chosen][:, chosen].sum() + 1 + 2 * between[chosen].sum(0)
        )
        merits[chosen] = 0
        if merits.max() <= merit:
            return chosen
        chosen, merit = [*chosen, int(merits.argmax())], merits.max()


def _nca(X: Array, y: Array, iterations: int) -> Array:
    from scipy.spatial.distance import pdist, squareform

    w, same = np.ones(X.shape[1]), y[:, None] == y
    for _ in range(iterations):
        p = scipy.special.softmax(-squareform(pdist(X * w**2, "cityblock")) - 1e30 * np.eye(len(y)), axis=1)
        factors = p * ((p * same).sum(axis=1, keepdims=True) - same)
        w += 0.2 * w * (sum(factor @ np.abs(X - x) for factor, x in zip(factors, X)) - 1)
    return np.abs(w) >= 0.02 * np.abs(w).max()


def _fisher(X: Array, y: Array) -> Array:
    parts = [X[y == k] for k in np.unique(y)]
    return sum((part.mean(0) - X.mean(0)) ** 2 for part in parts) / sum(part.var(0, ddof=1) for part in parts)


def make(s: dict[str, Any]) -> Any:
    """The plain version of a component, from its settings with defaults filled in."""

    def top(score: Any) -> Any:
        score = getattr(import_module("sklearn.feature_selection"), score) if isinstance(score, str) else score
        return library("feature_selection.SelectKBest", score, k=s["k"])

    cubic = {"kernel": "poly", "coef0": 1} if s.get("kernel") == "cubic" else {"kernel": s.get("kernel")}
    activation = s.get("activation", "").replace("sigmoid", "logistic")
    network = functools.partial(Network, s["name"], s.get("epochs", 0), s.get("batch_size", 0))
    return {
        "variance": lambda: Keep(_l2_variance) if s["norm"] == "l2" else library("feature_selection.VarianceThreshold"),
        "standardize": lambda: library("preprocessing.StandardScaler"),
        "minmax": lambda: library("preprocessing.MinMaxScaler"),
        "kruskal_wallis": lambda: Keep(_kruskal_wallis),
        "normality": lambda: Keep(_normal),
        "pca": lambda: library("decomposition.PCA", s["components"], whiten=s["whiten"], random_state=0),
        "ica": lambda: library(
            "decomposition.FastICA", s["components"], algorithm="deflation", max_iter=500, random_state=0
        ),
        "union": lambda: make_union(
            *(make_pipeline(*map(make, branch)) for branch in s["branches"] if branch[-1].get("components") != 0)
        ),
        "f_test": lambda: top("f_classif"),
        "f_score": lambda: top(_fisher),
        "ttest_fitness": lambda: Keep(functools.partial(_ttest_fitness, fitness=s["fitness"])),
        "correlation": lambda: Keep(lambda X, y: _correlation(X, y) > s["threshold"]),
        "cfs": lambda: Keep(_cfs),
        "mutual_info": lambda: top("mutual_info_classif"),
        "rfe": lambda: library(
            "feature_selection.RFE",
            library("linear_model.RidgeClassifier"),
            n_features_to_select=s["k"],
            step=s["step"],
        ),
        "nca": lambda: Keep(functools.partial(_nca, iterations=s["max_iter"] + 1)),
        "dense_head": network,
        "speaker_center": Centre,
        "svm": lambda: library("svm.SVC", C=s["C"], **cubic),
        "knn": lambda: library("neighbors.KNeighborsClassifier", s["k"], metric=s["metric"]),
        "logistic": lambda: library("linear_model.LogisticRegression", max_iter=s["max_iter"]),
        "kernel_naive_bayes": KdeBayes,
        "subspace_discriminant": lambda: library(
            "ensemble.BaggingClassifier",
            library("discriminant_analysis.LinearDiscriminantAnalysis"),
            30,
            max_features=0.5,
            bootstrap=False,
        ),
        "mlp": lambda: library(
            "neural_network.MLPClassifier",
            (s["units"],),
            activation,
            solver="lbfgs",
            alpha=s["alpha"],
            max_iter=s["max_iter"],
            random_state=0,
        ),
        "cnn1d": network,
        "ridge": lambda: library("linear_model.RidgeClassifier", s["alpha"]),
        "random_forest": lambda: library("ensemble.RandomForestClassifier", s["trees"], random_state=0),
        "gradient_boosting": lambda: library(
            "ensemble.HistGradientBoostingClassifier", max_iter=s["rounds"], early_stopping=False
        ),
    }[s["name"]]()
