"""How well each feature classifies together with one other: the SoRV of `ttest_fitness`.

The loops run over many pairs at once in their innermost index, so that they compile to vector instructions.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.neural_network import MLPClassifier

from ser_bench.arrays import Array
from ser_bench.kernels import kernel

UNITS, BATCH, LEARNING_RATE = 10, 32, 0.02
_LANES = 64
_ZERO, _ONE = np.float32(0), np.float32(1)


def _class_model(X: Array, y: Array) -> tuple[Array, Array, Array, Array]:
    """The classes present, their means, their log priors, and residuals whose product is the pooled covariance."""
    present, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    means = np.stack([X[codes == k].mean(axis=0) for k in range(len(present))])
    return present, means, np.log(counts / len(y)), (X - means[codes]) / np.sqrt(len(y))


def lda_pair_hits(X: Array, y: Array, check: Array, y_check: Array) -> Iterator[tuple[int, Array]]:
    """For each feature i: the validation rows that LDA gets right on (i, j), for every j after i."""
    present, means, priors, residuals = _class_model(X, y)
    variances = np.einsum("ij,ij->j", residuals, residuals) + 1e-9
    known = np.isin(y_check, present)
    rows, truth = np.ascontiguousarray(check[known]), np.searchsorted(present, y_check[known])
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
    own, other, constant = (
        np.empty((classes, _LANES)),
        np.empty((classes, _LANES)),
        np.empty((classes, _LANES)),
    )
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


def network_fitness(
    X: Array, y: Array, check: Array, y_check: Array, floor: float, partners: int, epochs: int, seed: int
) -> Array:
    count = X.shape[1]
    ring = np.random.default_rng(seed).permutation(count)  # each feature pairs with its neighbours on a shuffled ring
    offsets = range(1, min((partners + 1) // 2, max(count // 2, 1)) + 1)
    pairs = np.hstack([np.stack([ring, np.roll(ring, offset)]) for offset in offsets])
    accuracy = network_pair_accuracies(X, y, check, y_check, pairs, epochs, seed)
    accuracy[accuracy < floor] = 0
    return np.bincount(pairs.ravel(), np.tile(accuracy, 2)) / np.bincount(pairs.ravel())


def network_pair_accuracies(
    X: Array, y: Array, check: Array, y_check: Array, pairs: Array, epochs: int, seed: int
) -> Array:
    """Validation accuracy of a ReLU network, trained by Adam, on each column of `pairs`. All start alike."""
    random = np.random.default_rng(seed)
    classes = int(max(y.max(), y_check.max())) + 1
    start = np.concatenate([random.uniform(-0.7, 0.7, 3 * UNITS), random.uniform(-0.6, 0.6, (UNITS + 1) * classes)])
    order = np.stack([random.permutation(len(y)) for _ in range(epochs)])
    rows, labels = np.vstack([X, check]).astype(np.float32), np.concatenate([y, y_check])
    padded = np.pad(pairs, ((0, 0), (0, -pairs.shape[1] % _LANES)))
    blocks = (rows.take(padded[:, i : i + _LANES], axis=1) for i in range(0, padded.shape[1], _LANES))
    hits = [_train_pairs(block, labels, classes, order, start.astype(np.float32)) for block in blocks]
    return np.concatenate(hits)[: pairs.shape[1]] / len(y_check)


@kernel
def _train_pairs(rows: Array, y: Array, classes: int, order: Array, start: Array) -> Array:
    """Weights are rows: 3 for each hidden unit, then UNITS + 1 for each class. Each lane is one network."""
    weights = np.empty((len(start), _LANES), np.float32)
    for w in range(len(start)):
        weights[w] = start[w]
    gradient, first, second = np.zeros_like(weights), np.zeros_like(weights), np.zeros_like(weights)
    hidden, scores = np.ones((UNITS + 1, _LANES), np.float32), np.empty((classes, _LANES), np.float32)
    lane = np.empty(_LANES, np.float32)
    n, step = order.shape[1], 0
    for epoch in range(len(order)):
        for place in range(n):
            row = order[epoch, place]
            _forward(rows[row], weights, hidden, scores)
            _softmax(scores, lane)
            for p in range(_LANES):
                scores[y[row], p] -= _ONE
            _backward(rows[row], weights, hidden, scores, gradient, lane)
            if (place + 1) % BATCH == 0 or place == n - 1:
                step += 1
                rate = np.float32(LEARNING_RATE * np.sqrt(1 - 0.999**step) / (1 - 0.9**step))
                share = np.float32(1 / (place % BATCH + 1))
                for w in range(len(weights)):
                    for p in range(_LANES):
                        g = gradient[w, p] * share + np.float32(
                            1e-12
                        )  # keeps a dead unit's moments from going subnormal
                        first[w, p] += np.float32(0.1) * (g - first[w, p])
                        second[w, p] += np.float32(0.001) * (g * g - second[w, p])
                        weights[w, p] -= rate * first[w, p] / (np.sqrt(second[w, p]) + np.float32(1e-8))
                        gradient[w, p] = _ZERO
    hits = np.zeros(_LANES)
    for row in range(n, len(rows)):
        _forward(rows[row], weights, hidden, scores)
        for p in range(_LANES):
            winner = 0
            for k in range(1, classes):
                winner = k if scores[k, p] > scores[winner, p] else winner
            hits[p] += winner == y[row]
    return hits


@kernel
def _forward(x: Array, weights: Array, hidden: Array, scores: Array) -> None:
    for u in range(UNITS):
        for p in range(_LANES):
            total = weights[3 * u, p] * x[0, p] + weights[3 * u + 1, p] * x[1, p] + weights[3 * u + 2, p]
            hidden[u, p] = max(total, _ZERO)
    for k in range(len(scores)):
        base = 3 * UNITS + k * (UNITS + 1)
        scores[k] = _ZERO
        for u in range(UNITS + 1):
            for p in range(_LANES):
                scores[k, p] += weights[base + u, p] * hidden[u, p]


@kernel
def _softmax(scores: Array, lane: Array) -> None:
    lane[:] = np.float32(-1e30)
    for k in range(len(scores)):
        for p in range(_LANES):
            lane[p] = max(lane[p], scores[k, p])
    for k in range(len(scores)):
        for p in range(_LANES):
            # exp(z) as a short series for exp(z / 32), squared five times: libm's exp would not vectorise.
            z = max(scores[k, p] - lane[p], np.float32(-16)) * np.float32(1 / 32)
            e = _ONE + z * (_ONE + z * (np.float32(1 / 2) + z * (np.float32(1 / 6) + z * np.float32(1 / 24))))
            for _ in range(5):
                e *= e
            scores[k, p] = e
    lane[:] = _ZERO
    for k in range(len(scores)):
        for p in range(_LANES):
            lane[p] += scores[k, p]
    for k in range(len(scores)):
        for p in range(_LANES):
            scores[k, p] /= lane[p]


@kernel
def _backward(x: Array, weights: Array, hidden: Array, errors: Array, gradient: Array, lane: Array) -> None:
    for u in range(UNITS + 1):
        lane[:] = _ZERO
        for k in range(len(errors)):
            w = 3 * UNITS + k * (UNITS + 1) + u
            for p in range(_LANES):
                gradient[w, p] += errors[k, p] * hidden[u, p]
                lane[p] += errors[k, p] * weights[w, p]
        if u < UNITS:
            for p in range(_LANES):
                lane[p] = lane[p] if hidden[u, p] > _ZERO else _ZERO
            for j in range(3):
                for p in range(_LANES):
                    gradient[3 * u + j, p] += lane[p] * (x[j, p] if j < 2 else _ONE)


def prefix_accuracies(
    X: Array, y: Array, check: Array, y_check: Array, sizes: Sequence[int], fitness: str, seed: int
) -> Iterator[float]:
    """Validation accuracy of the fitness function's model on the first columns, for each of `sizes`."""
    if fitness == "network":
        for size in sizes:
            network = MLPClassifier((UNITS,), solver="lbfgs", alpha=1.0, max_iter=50, random_state=seed)
            yield float(network.fit(X[:, :size], y).score(check[:, :size], y_check))
        return
    present, means, priors, residuals = _class_model(X, y)
    done = 0
    for size in sizes:
        if (
            size > done
        ):  # a Cholesky factor's leading block is the factor of the leading columns, so one serves many sizes
            done = max(2 * size, 256)
            covariance = residuals[:, :done].T @ residuals[:, :done]
            factor = np.linalg.cholesky(
                covariance + 0.1 * np.eye(len(covariance))
            )  # shrunk, as features near the rows in number
            centres, rows = (solve_triangular(factor, part[:, :done].T, lower=True) for part in (means, check))
        scores = rows[:size].T @ centres[:size] - 0.5 * (centres[:size] ** 2).sum(axis=0) + priors
        yield float(np.mean(present[scores.argmax(axis=1)] == y_check))
