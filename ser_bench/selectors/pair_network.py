"""The `network` fitness of `ttest_fitness`: a small network for each sampled pair, many trained at once."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.neural_network import MLPClassifier

from ser_bench.core.arrays import Array
from ser_bench.runtime.kernels import kernel

UNITS, BATCH, LEARNING_RATE = 10, 32, 0.02
_LANES = 64  # networks in the innermost loops, which compile to vector instructions
_ZERO, _ONE = np.float32(0), np.float32(1)


def network_fitness(
    X: Array, y: Array, check: Array, y_check: Array, floor: float, partners: int, epochs: int, seed: int
) -> Array:
    count = X.shape[1]
    ring = np.random.default_rng(seed).permutation(count)  # each feature pairs with its neighbours on a shuffled ring
    each_side = min((partners + 1) // 2, max(count // 2, 1))
    offsets = range(1, each_side + 1)
    pairs = np.hstack([np.stack([ring, np.roll(ring, offset)]) for offset in offsets])
    accuracy = network_pair_accuracies(X, y, check, y_check, pairs, epochs, seed)
    accuracy[accuracy < floor] = 0
    members = pairs.ravel()
    totals = np.bincount(members, weights=np.tile(accuracy, 2))
    return totals / np.bincount(members)


def network_pair_accuracies(
    X: Array, y: Array, check: Array, y_check: Array, pairs: Array, epochs: int, seed: int
) -> Array:
    """Validation accuracy of a ReLU network, trained by Adam, on each column of `pairs`. All start alike."""
    random = np.random.default_rng(seed)
    classes = int(max(y.max(), y_check.max())) + 1
    hidden_weights = random.uniform(-0.7, 0.7, 3 * UNITS)
    output_weights = random.uniform(-0.6, 0.6, (UNITS + 1) * classes)
    start = np.concatenate([hidden_weights, output_weights]).astype(np.float32)
    order = np.stack([random.permutation(len(y)) for _ in range(epochs)])
    rows = np.vstack([X, check], dtype=np.float32)
    labels = np.concatenate([y, y_check])
    spare_lanes = -pairs.shape[1] % _LANES
    padded = np.pad(pairs, ((0, 0), (0, spare_lanes)))
    hits = []
    for first in range(0, padded.shape[1], _LANES):
        block = rows.take(padded[:, first : first + _LANES], axis=1)
        hits.append(_train_pairs(block, labels, classes, order, start))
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
                        # The constant keeps a dead unit's moments from going subnormal.
                        g = gradient[w, p] * share + np.float32(1e-12)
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


def network_growth(
    X: Array, y: Array, check: Array, y_check: Array, sizes: Sequence[int], seed: int
) -> Iterator[float]:
    """Validation accuracy on the first columns, for each of `sizes`."""
    for size in sizes:
        network = MLPClassifier((UNITS,), solver="lbfgs", alpha=1.0, max_iter=50, random_state=seed)
        network.fit(X[:, :size], y)
        yield float(network.score(check[:, :size], y_check))
