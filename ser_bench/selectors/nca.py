"""Neighbourhood component feature selection (Yang, Wang and Zuo, Journal of Computers 7(1), 2012).

This weights features, as Algorithm 1 of the VGG paper does. It is not scikit-learn's NCA, which projects.
"""

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.runtime.kernels import kernel
from ser_bench.selectors.base import Filter
from ser_bench.settings import component, setting

_TILE = 64  # rows that stay in cache while all others pass by


@component
class Nca(Filter):
    """Weight features to help a soft nearest-neighbour rule, and keep the heavy ones. Scale first."""

    sigma: float = setting(1.0, "The kernel's width.", gt=0)
    penalty: float = setting(1.0, "Lambda, the cost of each squared weight.", ge=0)
    step: float = setting(0.1, "The first step length.", gt=0)
    tol: float = setting(1e-5, "Eta: stop when the objective, divided by the rows, moves by less.", gt=0)
    max_iter: int = setting(200, "Iterations at most.", ge=1)
    threshold: float = setting(0.02, "Keep features with at least this share of the largest weight.", ge=0, le=1)

    supervised = True

    def _fit(self, X: Array, y: Array) -> None:
        X = np.ascontiguousarray(X - X.mean(axis=0), dtype=np.float32)
        weights, step = np.ones(X.shape[1]), self.step
        value, gradient = objective(weights, X, y, self.sigma, self.penalty)
        for iteration in range(1, self.max_iter + 1):
            self.n_iter_ = iteration
            trial = weights + step * gradient
            reached, slope = objective(trial, X, y, self.sigma, self.penalty)
            gain = reached - value
            step *= 1.01 if gain > 0 else 0.4
            if gain > 0:  # a step that loses is taken back
                weights, value, gradient = trial, reached, slope
            if abs(gain) < self.tol * len(y):
                break
        self.scores_ = np.abs(weights)
        self.support_ = self.scores_ >= self.threshold * self.scores_.max()


def objective(weights: Array, X: Array, y: Array, sigma: float, penalty: float) -> tuple[float, Array]:
    """The sum of p_i less the penalty, and its gradient, in the precision of `X`."""
    chance = _distances(X * (weights**2 / sigma).astype(X.dtype))
    np.fill_diagonal(chance, np.inf)
    np.subtract(chance.min(axis=1, keepdims=True), chance, out=chance)  # or exp would underflow for whole rows
    negligible = chance < -30
    np.exp(np.maximum(chance, -30, out=chance), out=chance)
    chance[negligible] = 0
    chance /= chance.sum(axis=1, keepdims=True)
    same = y[:, None] == y
    right = (chance * same).sum(axis=1)
    chance *= right[:, None] - same
    pull = _weighted_differences(X, chance + chance.T)
    return float(right.sum(dtype=float) - penalty * weights @ weights), 2 * (pull / sigma - penalty) * weights


@kernel
def _distances(X: Array) -> Array:
    """Manhattan distances, four rows at a time so that each load serves four sums."""
    n, d = X.shape
    result = np.zeros((n, n), X.dtype)
    for tile in range(0, n, _TILE):
        for i in range(tile, n, 4):
            i1, i2, i3 = min(i + 1, n - 1), min(i + 2, n - 1), min(i + 3, n - 1)
            for j in range(tile, min(tile + _TILE, i3)):
                a = b = c = e = X[0, 0] - X[0, 0]
                for f in range(d):
                    value = X[j, f]
                    a += abs(X[i, f] - value)
                    b += abs(X[i1, f] - value)
                    c += abs(X[i2, f] - value)
                    e += abs(X[i3, f] - value)
                result[i, j], result[i1, j], result[i2, j], result[i3, j] = a, b, c, e
                result[j, i], result[j, i1], result[j, i2], result[j, i3] = a, b, c, e
    return result


@kernel
def _weighted_differences(X: Array, factors: Array) -> Array:
    """For each feature, the sum over pairs of the pair's factor times its absolute difference."""
    n, d = X.shape
    total, part = np.zeros(d), np.zeros(d, X.dtype)
    for tile in range(0, n, _TILE):
        for i in range(tile, n):
            for j in range(tile, min(tile + _TILE, i)):
                factor = factors[i, j]
                if factor != 0:
                    for f in range(d):
                        part[f] += factor * abs(X[i, f] - X[j, f])
            for f in range(d):
                total[f] += part[f]
                part[f] = 0
    return total
