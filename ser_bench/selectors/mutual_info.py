"""Mutual information between a feature and the label, by nearest neighbours (Ross, PLoS ONE 9(2), 2014)."""

import numpy as np
from scipy.special import digamma

from ser_bench.core.arrays import Array
from ser_bench.runtime.kernels import kernel
from ser_bench.selectors.base import Filter, best, in_blocks
from ser_bench.settings import component, setting


@component
class MutualInfo(Filter):
    """Keep the features with the most mutual information. The estimate is that of `mutual_info_classif`."""

    k: int = setting(100, "At most this many.", ge=1)
    neighbors: int = setting(3, "Neighbours in the estimate.", ge=1)
    random_state: int = 0

    supervised = True

    def memory(self, rows: int, features: int) -> int:
        return 16 * rows * features  # the scaled values and their jitter

    def _fit(self, X: Array, y: Array) -> None:
        X = _jittered(X, self.random_state)
        sizes = np.bincount(y)
        alone = sizes[y] < 2
        if alone.any():
            X, y = X[~alone], y[~alone]
        self.scores_ = np.zeros(X.shape[1])
        if len(y):
            neighbors = np.minimum(self.neighbors, sizes - 1)
            digammas = digamma(np.maximum(np.arange(len(y) + 1), 1))
            crowding = in_blocks(lambda block: _crowding(block, block.argsort(axis=1), y, neighbors, digammas), X)
            class_terms = np.mean(digammas[neighbors[y]] - digammas[sizes[y]])
            self.scores_ = np.maximum(digammas[-1] + class_terms - crowding, 0)
        self.support_ = best(self.scores_, self.k)


def _jittered(X: Array, seed: int) -> Array:
    """The estimator needs distinct values. This is scikit-learn's jitter, so that ties break as they do there."""
    sd = X.std(axis=0)
    scaled = X / np.where(sd > 10 * np.finfo(float).eps, sd, 1)
    magnitudes = np.maximum(1, np.abs(scaled).mean(axis=0))
    jitter = np.random.RandomState(seed).standard_normal(X.shape)
    jitter *= 1e-10 * magnitudes
    scaled += jitter
    return scaled


@kernel
def _crowding(features: Array, order: Array, y: Array, neighbors: Array, table: Array) -> Array:
    """The mean digamma of the number of rows that are nearer than a row's k-th neighbour of its own class."""
    count, n = features.shape
    result, values = np.zeros(count), np.empty(n)
    starts = np.zeros(len(neighbors) + 1, np.int64)
    for i in range(n):
        starts[y[i] + 1 :] += 1
    places, filled = np.empty(n, np.int64), np.empty(len(neighbors), np.int64)
    for f in range(count):
        for label in range(len(neighbors)):
            filled[label] = starts[label]
        for i in range(n):  # each class's places in the sorted column
            values[i] = features[f, order[f, i]]
            places[filled[y[order[f, i]]]] = i
            filled[y[order[f, i]]] += 1
        for label in range(len(neighbors)):
            own, k = places[starts[label] : starts[label + 1]], neighbors[label]
            for j in range(len(own)):
                at = own[j]
                radius, left, right = 1e300, 0, 0
                for first in range(max(j - k, 0), min(j, len(own) - 1 - k) + 1):  # the k nearest form a window
                    reach = max(values[at] - values[own[first]], values[own[first + k]] - values[at])
                    if reach < radius:
                        radius, left, right = reach, own[first], own[first + k]
                left, right = _inside(values, at, left, -1, radius), _inside(values, at, right, 1, radius)
                result[f] += table[right - left + 1]
    return result / n


@kernel
def _inside(values: Array, at: int, edge: int, direction: int, radius: float) -> int:
    """The farthest place on one side of `at` that is nearer than `radius`, searching from `edge`."""
    while edge != at and abs(values[edge] - values[at]) >= radius:
        edge -= direction
    while 0 <= edge + direction < len(values) and abs(values[edge + direction] - values[at]) < radius:
        edge += direction
    return edge
