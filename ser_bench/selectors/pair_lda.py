"""The `lda` fitness of `ttest_fitness`: a linear discriminant for every pair of features, in closed form."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import solve_triangular

from ser_bench.core.arrays import Array
from ser_bench.runtime.kernels import kernel

_LANES = 64  # pairs in the innermost loops, which compile to vector instructions


def _class_model(X: Array, y: Array) -> tuple[Array, Array, Array, Array]:
    """The classes present, their means, their log priors, and residuals whose product is the pooled covariance."""
    present, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    means = np.stack([X[codes == k].mean(axis=0) for k in range(len(present))])
    log_priors = np.log(counts / len(y))
    residuals = X - means[codes]
    residuals /= np.sqrt(len(y))
    return present, means, log_priors, residuals


def lda_pair_hits(X: Array, y: Array, check: Array, y_check: Array) -> Iterator[tuple[int, Array]]:
    """For each feature i: the validation rows that LDA gets right on (i, j), for every j after i."""
    present, means, priors, residuals = _class_model(X, y)
    variances = np.einsum("ij,ij->j", residuals, residuals) + 1e-9
    known = np.isin(y_check, present)
    rows = np.ascontiguousarray(check[known])
    truth = np.searchsorted(present, y_check[known])
    for start in range(0, X.shape[1], 256):
        covariances = residuals[:, start : start + 256].T @ residuals
        for i, covariance in enumerate(covariances, start):
            yield i, _lda_hits(i, covariance, variances, means, priors, rows, truth)


def lda_fitness(X: Array, y: Array, check: Array, y_check: Array, floor: float) -> Array:
    totals = np.zeros(X.shape[1])
    for i, hits in lda_pair_hits(X, y, check, y_check):
        accuracy = hits / len(y_check)
        accuracy[accuracy < floor] = 0
        totals[i] += accuracy.sum()
        totals[i + 1 :] += accuracy
    return totals / max(len(totals) - 1, 1)


@kernel
def _lda_hits(
    i: int, covariance: Array, variances: Array, means: Array, priors: Array, check: Array, truth: Array
) -> Array:
    classes, count = len(means), len(variances) - i - 1
    hits = np.zeros(count)
    own = np.empty((classes, _LANES))
    other = np.empty((classes, _LANES))
    constant = np.empty((classes, _LANES))
    top, winner = np.empty(_LANES), np.empty(_LANES)
    for start in range(0, count, _LANES):
        first, width = i + 1 + start, min(_LANES, count - start)
        shared, theirs = covariance[first:], variances[first:]
        for k in range(classes):  # the inverse of a 2 x 2 covariance, times the class's mean
            mean = means[k, first:]
            for p in range(width):
                determinant = variances[i] * theirs[p] - shared[p] * shared[p]
                own[k, p] = (theirs[p] * means[k, i] - shared[p] * mean[p]) / determinant
                other[k, p] = (variances[i] * mean[p] - shared[p] * means[k, i]) / determinant
                constant[k, p] = priors[k] - 0.5 * (own[k, p] * means[k, i] + other[k, p] * mean[p])
        counted = hits[start:]
        for row in range(len(check)):
            value, values = check[row, i], check[row, first:]
            top[:], winner[:] = -1e300, 0.0
            for k in range(classes):
                for p in range(width):
                    score = own[k, p] * value + other[k, p] * values[p] + constant[k, p]
                    winner[p] = k if score > top[p] else winner[p]
                    top[p] = max(score, top[p])
            label = float(truth[row])
            for p in range(width):
                counted[p] += winner[p] == label
    return hits


def lda_growth(X: Array, y: Array, check: Array, y_check: Array, sizes: Sequence[int]) -> Iterator[float]:
    """Validation accuracy on the first columns, for each of `sizes`."""
    present, means, priors, residuals = _class_model(X, y)
    done = 0
    for size in sizes:
        # A Cholesky factor's leading block is the factor of the leading columns, so one serves many sizes.
        if size > done:
            done = max(2 * size, 256)
            covariance = residuals[:, :done].T @ residuals[:, :done]
            shrunk = covariance + 0.1 * np.eye(len(covariance))  # the features may near the rows in number
            factor = np.linalg.cholesky(shrunk)
            centres = solve_triangular(factor, means[:, :done].T, lower=True)
            rows = solve_triangular(factor, check[:, :done].T, lower=True)
        half_norms = 0.5 * (centres[:size] ** 2).sum(axis=0)
        scores = rows[:size].T @ centres[:size] - half_norms + priors
        predicted = present[scores.argmax(axis=1)]
        yield float(np.mean(predicted == y_check))
